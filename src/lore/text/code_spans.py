"""Find Markdown's code spans in one line.

A regular expression would search the whole rest of the line for each run that never closes.
"""

import re
from collections.abc import Iterator


def span_closers(line: str) -> dict[int, int]:
    """Map the start of each run of backticks to the end of the next run of the same length."""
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
