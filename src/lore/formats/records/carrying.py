"""Keep the records and reverts of a message that a new one takes the place of.

They are quoted as `git merge --squash` quotes commits. So each record keeps its intent, its id and
its line numbers, and stays one decision with its original if the two ever meet.
"""

import re
from typing import NamedTuple

from lore.errors import LoreError
from lore.formats.records.draft import Draft
from lore.formats.records.folding import folded
from lore.formats.records.message import read_message
from lore.formats.records.reverts import Revert
from lore.formats.records.vocabulary import KEYS

# One commit as `git log` prints it: a header, a blank line and the indented message.
_QUOTE = re.compile(
    r"^commit [0-9a-f]{7,64}\b.*\n(?:Author|Merge):.*\n(?:.+\n)*\n(?:(?: {4}.*)?\n)*", re.MULTILINE
)
_QUOTED_TRAILER = re.compile(rf"^((?: {{4}})+)({'|'.join(KEYS)}): (.+)$", re.MULTILINE)
_NO_COMMIT = "0000000 (a message that git had prepared)"


class Carried(NamedTuple):
    """What a new message must keep. `quotes` are commits as `git log` prints them, newest first."""

    quotes: str = ""
    reverts: tuple[Revert, ...] = ()


def quoted(message: str, commit: str | None, author: str) -> str:
    lines = (f"    {line}".rstrip() for line in message.strip("\n").split("\n"))
    return "\n".join([f"commit {commit or _NO_COMMIT}", f"Author: {author}", "", *lines, "", ""])


def split_quotes(message: str) -> tuple[str, str]:
    """Return a message's own text, and the commits that it quotes."""
    text = message.rstrip("\n") + "\n"
    return _QUOTE.sub("", text), "".join(_QUOTE.findall(text))


def message_carrying(draft: Draft, carried: Carried, author: str) -> str:
    """Write the draft's message, with the carried commits between its body and its trailers."""
    for quotes in (_with_folded_trailers(carried.quotes), carried.quotes):
        text = _with_paragraphs(draft, quotes)
        lost = [each for each in carried.reverts if each not in read_message(text).reverts]
        lines = "\n".join(_revert_line(each) for each in lost if each.commit)
        # Once a rebase has changed the reverted commit's hash, only its subject can find it.
        titled = [quoted(_revert_message(each), None, author) for each in lost]
        for text in (
            _with_paragraphs(draft, lines, quotes),
            _with_paragraphs(draft, quotes, *titled),
        ):
            if _keeps_all(text, draft, carried):
                return text
    raise LoreError(
        "this message cannot also keep the records or reverts of the one that it would replace",
        hint="commit with git itself, and then add yours with `lore commit --allow-empty`",
    )


def _with_paragraphs(draft: Draft, *paragraphs: str) -> str:
    parts = (part.strip("\n") for part in (draft.body or "", *paragraphs))
    return draft._replace(body="\n\n".join(filter(None, parts))).text


def _with_folded_trailers(quotes: str) -> str:
    return _QUOTED_TRAILER.sub(lambda found: folded(found[2], found[3], found[1]), quotes)


def _revert_line(revert: Revert) -> str:
    mainline = f", reversing\nchanges made to {revert.mainline}" if revert.mainline else ""
    return f"This reverts commit {revert.commit}{mainline}."


def _revert_message(revert: Revert) -> str:
    title = f'Revert "{revert.subject}"' if revert.subject else "Undo a commit"
    return f"{title}\n\n{_revert_line(revert)}" if revert.commit else title


def _keeps_all(text: str, draft: Draft, carried: Carried) -> bool:
    found, old = read_message(text), read_message(f"Subject\n\n{carried.quotes}")
    wanted = [*read_message(draft.text).records, *old.records]
    said, meant = (
        [(record.intent, record.trailers, record.undone) for record in records]
        for records in (found.records, wanted)
    )
    return said == meant and {*carried.reverts, *old.reverts} <= set(found.reverts)
