"""Find Markdown's code spans in one line.

A regular expression would search the whole rest of the line for each run that never closes.
"""

import re
from collections.abc import Iterator


def span_closers(line: str) -> dict[int, int]:
    """For each run of backticks, where the next run of the same length ends."""
    closers: dict[int, int] = {}
    waiting: dict[int, int] = {}
    for run in re.finditer("`+", line):
        if len(run[0]) in waiting:
            closers[waiting[len(run[0])]] = run.end()
        waiting[len(run[0])] = run.start()
    return closers


def code_spans(line: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends, with its backticks."""
    at = 0
    for start, end in sorted(span_closers(line).items()):
        if start >= at:
            yield start, end
            at = end


def without_code(line: str, word: str = "") -> str:
    """Each code span gives way to `word`, or else to a filler of its length that is no word."""
    pieces, at = [], 0
    for start, end in code_spans(line):
        pieces += [line[at:start], word or "¤" * (end - start)]
        at = end
    return "".join(pieces) + line[at:]
