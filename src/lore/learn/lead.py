"""Define a lead, and name the files that say which leads were answered.

Each answer is a file of its own, `ID.CHECKSUM.md`, so that two branches always merge.
"""

import re
from hashlib import sha256
from typing import NamedTuple

from lore.sources.bank.layout import BANK
from lore.sources.dismissals import key_in
from lore.sources.shared import file_names
from lore.statement import checksum_of
from lore.text.plain import fold, one_line

ANSWERED = f"{BANK}/answered"
# The marks of a quotation, of emphasis, of code, and of a link with its address.
_MARKUP = r"(?m)^ *>|\]\([^()\s]*\)|[*`\[\]]"


class Lead(NamedTuple):
    id: str
    # `document` or `review`.
    kind: str
    # `FILE:LINE`, or the comment's address.
    ref: str
    text: str
    # The file that was commented on, or the globs in which a section holds.
    path: str | None = None


def bare_words(text: str) -> str:
    """Return a text without what quoting or reformatting may change."""
    return " ".join(re.sub(_MARKUP, "", fold(text)).split())


def lead_id(text: str) -> str:
    """Name a lead by its words, so that a copy is the same lead. The recipe must not change."""
    return sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:12]


def answered_ids(root: str) -> set[str]:
    return set(map(key_in, file_names(root, ANSWERED)))


def answer_file(name: str, ref: str) -> tuple[str, str]:
    """Return the path and the text of the file that keeps a lead from returning."""
    text = f"Answered: {one_line(ref)}\n"
    return f"{ANSWERED}/{name}.{checksum_of(text)}.md", text
