"""What a check finds."""

from typing import NamedTuple


class Violation(NamedTuple):
    """Code that breaks the entry `id`. Lines and columns count characters from 1."""

    id: str
    file: str
    line: int
    # The code, on one line and cut if it is long.
    text: str
    column: int
    end_line: int
    end_column: int
    citation: str
    # The entry's own words.
    rule: str
    # The reason in the `lore-allow` comment that lets it pass.
    allowed: str | None = None
    # In a review: what the branch did to the rule, if only the base's version catches this.
    note: str | None = None


class Tally(NamedTuple):
    """The `lines` that a new check matches in the `files` it reads. `first` is a `FILE:LINE`."""

    check: str
    value: str
    lines: int
    files: int
    first: str | None


class Check(NamedTuple):
    """`broken` names each check that cannot be run, and each given path that names no file.

    `files` counts the files that a check read, and `idle` the checks that can match in none.
    """

    violations: tuple[Violation, ...]
    allowed: tuple[Violation, ...]
    broken: tuple[str, ...]
    checks: int
    files: int
    warnings: tuple[str, ...]
    idle: int = 0

    @property
    def passed(self) -> bool:
        return not (self.violations or self.broken)
