"""A fast parser for the commonest record: plain prose followed by one block of trailers.

It is several times faster than the full parser, which a first index needs to meet its limit.
It gives the full parser's answer or None, and a property test checks that.
"""

import re

from lore.formats.records.dialects import BY_MARK
from lore.formats.records.record import Record, Trailer
from lore.formats.records.vocabulary import GUIDANCE, KEYS, SCALES

_ODD_ANYWHERE = ("\r", "\\n", "```", "~~~", "evert", "Reapply", "\n\n\n", "\n* ", "\n---")
_KEY_IN_PROSE = re.compile(
    rf"(?:{'|'.join([*KEYS, *BY_MARK])}|author|merge|\)) ?\s*:".lower(), re.ASCII
)
_FREE_TEXT = {*KEYS, "Signed-off-by", "Co-authored-by"} - {"Lore-id", *SCALES}
_LEVELS = {f"{key}: {level}": Trailer(key, level, level) for key in SCALES for level in SCALES[key]}
_ID_LINE = re.compile(r"Lore-id: [0-9a-f]{8}")


def read_tidy(text: str) -> Record | None:
    prose, _, block = text.rstrip("\n").rpartition("\n\n")
    subject, _, body = prose.partition("\n\n")
    if not subject.isprintable() or not subject.strip() or subject.startswith("Merge pull"):
        return None
    if any(map(text.__contains__, _ODD_ANYWHERE)):
        return None
    if ":" in body and _KEY_IN_PROSE.search(body.lower()):
        return None
    if subject.lower().lstrip().startswith(tuple(BY_MARK)):
        return None
    if body and any(line[-1:].isspace() for line in body.split("\n")):
        return None
    trailers = []
    is_record = False
    for line in block.split("\n"):
        key, _, value = line.partition(": ")
        if key in _FREE_TEXT and value and ":" not in value and value.isprintable():
            is_record |= key in GUIDANCE
            if "  " in line or line[-1] == " ":
                value = " ".join(value.split())
            trailers.append(Trailer(key, value, value))
        elif level := _LEVELS.get(line):
            trailers.append(level)
        elif _ID_LINE.fullmatch(line):
            is_record = True
            trailers.append(Trailer(key, value, value))
        else:
            return None
        if not value:
            return None
    return Record(subject.strip(), body, tuple(trailers)) if is_record else None
