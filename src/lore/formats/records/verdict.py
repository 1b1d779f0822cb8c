"""What `validate` says of a commit, and which commits it passes over."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from lore.formats.config import CONFIG_FILE, Config
from lore.text.patterns import compile_pattern


class Issue(NamedTuple):
    """`severity` is `error` or `warning`."""

    severity: str
    rule: str
    message: str


NO_RECORD = Issue("error", "lore-id-present", "the message holds no record, and so no Lore-id")


class Verdict(NamedTuple):
    """`commit` is None for a message that is not committed yet. `exempt` is why it was skipped."""

    commit: str | None
    lore_id: str | None
    subject: str
    issues: tuple[Issue, ...]
    exempt: str | None = None
    # Advice, which counts neither as an error nor as a warning.
    hints: tuple[str, ...] = ()

    @property
    def valid(self) -> bool:
        return all(issue.severity != "error" for issue in self.issues)


class Validation(NamedTuple):
    results: tuple[Verdict, ...]
    warnings: tuple[str, ...] = ()

    @property
    def valid(self) -> bool:
        return all(verdict.valid for verdict in self.results)

    def count_of(self, severity: str) -> int:
        return sum(issue.severity == severity for each in self.results for issue in each.issues)


def hardened(issues: Iterable[Issue], strict: bool) -> tuple[Issue, ...]:
    return tuple(issue._replace(severity="error") if strict else issue for issue in issues)


def exemption(subject: str, is_merge: bool, author: str, config: Config) -> str | None:
    if is_merge or re.match(r"Merge (?:(?:remote-tracking )?branch|pull request|tag) \W", subject):
        return "merge"
    if subject.startswith(('Revert "', 'Reapply "')):
        return "revert"
    if subject.startswith(("fixup! ", "squash! ", "amend! ")) and config.hooks_allow_fixup:
        return "fixup"
    if any(name and name.lower() in author.lower() for name in config.hooks_skip_authors):
        return "author"
    # The regex engine needs valid Unicode, but a message file may hold any bytes.
    readable = subject.encode(errors="replace").decode()
    return "pattern" if any(each.search(readable) for each in skip_patterns(config)) else None


def skip_patterns(config: Config) -> list[Any]:
    where = f"{CONFIG_FILE}, hooks.skip_patterns"
    return [compile_pattern(pattern, where) for pattern in config.hooks_skip_patterns]
