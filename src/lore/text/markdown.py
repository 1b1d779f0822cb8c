"""Put recorded text into Markdown so that it stays text."""

import re

from lore.text.plain import one_line

# A code span, or a word that GitHub would turn into a link, a mention or an emoji.
_SET_AS_CODE = re.compile(
    r"(?<!`)`([^`]+)`(?!`)|(?<![^\s`])([^\s`]*(?:@|://|www\.|#[0-9]|:[\w+-]{1,40}:)[^\s`]*)",
    re.IGNORECASE,
)


def as_code(text: str) -> str:
    text = one_line(text) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " if "`" in text else ""
    return f"{fence}{pad}{text}{pad}{fence}"


def as_prose(text: str) -> str:
    """Escape text for use inside a line. Marks that matter only at a line's start are left."""
    text = one_line(text)
    parts, at = [], 0
    for found in _SET_AS_CODE.finditer(text):
        # Backticks that touch would read as one longer fence.
        between = _escaped(text[at : found.start()])
        gap = " " if between.endswith("`") or (at and not between) else ""
        parts += [between, gap, as_code(found[1] or found[2])]
        at = found.end()
    return "".join(parts) + _escaped(text[at:])


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~$]", r"\\\g<0>", text)
