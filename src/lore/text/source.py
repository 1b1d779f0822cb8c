"""A project's file as text: decoding it and searching it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
# Git looks at this many bytes to decide whether a file is binary.
SNIFFED_BYTES = 8000
_LONGEST_SHOWN = 200


class Hit(NamedTuple):
    """Lines and columns count characters from 1. `end_column` is the first one past it."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str

    @classmethod
    def starting_at(cls, line: int, column: int, text: str) -> "Hit":
        breaks, last_line = text.count("\n"), text.rpartition("\n")[2]
        return cls(line, column, line + breaks, len(last_line) + (1 if breaks else column), text)


def is_binary(content: bytes) -> bool:
    start = content[:SNIFFED_BYTES]
    if start.startswith(_UTF_16_MARKS):
        return "\0" in start.decode("utf-16", "replace")
    if b"\0" in start:
        return True
    return bool(re.search(rb"[\x01-\x08\x0e-\x1a]", start)) and "\ufffd" in as_text(start)[0][:-1]


def as_text(content: bytes) -> tuple[str, str | None]:
    """Return the text with LF line ends and no byte order mark, and any doubt about decoding."""
    try:
        text, doubt = content.decode(), None
    except UnicodeDecodeError as error:
        is_wide = content.startswith(_UTF_16_MARKS)
        text = content.decode("utf-16" if is_wide else "utf-8", "replace")
        line = content.count(b"\n", 0, error.start) + 1
        doubt = f"line {line} is not UTF-8"
    return text.removeprefix("\ufeff").replace("\r\n", "\n"), doubt


def find_text(expression: Any, text: str) -> Iterator[Hit]:
    """Yield matches line by line, as grep does, unless the expression names a line break."""
    if not expression.search(text):
        return
    if re.search(
        r"(?<!\\)(?:\\\\)*\\n|\(\?[imU]*s", re.sub(r"\[\^[^\]]*\]", "", expression.pattern)
    ):
        line, line_start, at = 1, 0, 0
        for found in expression.finditer(text):
            if matched := found[0].strip("\n"):
                start = text.index(matched, found.start())
                line_start = text.rfind("\n", at, start) + 1 or line_start
                line, at = line + text.count("\n", at, start), start
                yield Hit.starting_at(line, start - line_start + 1, matched)
        return
    for number, written in enumerate(text.split("\n"), start=1):
        if found := next((each for each in expression.finditer(written) if each[0]), None):
            shown = written if len(written) <= _LONGEST_SHOWN else found[0]
            yield Hit(number, found.start() + 1, number, found.end() + 1, shown)
