"""A fault in a bank file."""

from typing import NamedTuple

from lore.formats.bank.layout import BANK


class Problem(NamedTuple):
    """`severity` is `error` where the file cannot be relied on. `line` is 0 for the whole file."""

    severity: str
    file: str
    line: int
    message: str
    # The text and tags of a line that has a check and no id, so that the gates can name it.
    unnamed_check: str = ""

    def __str__(self) -> str:
        return f"{BANK}/{self.file}{f', line {self.line}' if self.line else ''}: {self.message}"
