"""Find Markdown's code spans, and put recorded text into Markdown so that it stays text."""

import re
from collections.abc import Iterator

from lore.text.plain import one_line

# A code span, or a word that GitHub would turn into a link, a mention or an emoji.
_SET_AS_CODE = re.compile(
    r"(?<!`)`([^`]+)`(?!`)|(?<![^\s`])([^\s`]*(?:@|://|www\.|#[0-9]|:[\w+-]{1,40}:)[^\s`]*)",
    re.IGNORECASE,
)


def span_closers(line: str) -> dict[int, int]:
    """Map the start of each run of backticks to the end of the next run of the same length.

    A regular expression would search the whole rest of the line for each run that never closes.
    """
    closers: dict[int, int] = {}
    waiting: dict[int, int] = {}
    for run in re.finditer("`+", line):
        if len(run[0]) in waiting:
            closers[waiting[len(run[0])]] = run.end()
        waiting[len(run[0])] = run.start()
    return closers


def code_spans(line: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each code span, including its backticks."""
    at = 0
    for start, end in sorted(span_closers(line).items()):
        if start >= at:
            yield start, end
            at = end


def without_code(line: str, word: str = "") -> str:
    """Replace each code span by `word`, or else by non-word filler of the same length."""
    pieces, at = [], 0
    for start, end in code_spans(line):
        pieces += [line[at:start], word or "¤" * (end - start)]
        at = end
    return "".join(pieces) + line[at:]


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
