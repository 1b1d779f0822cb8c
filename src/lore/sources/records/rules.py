"""Say what makes a record invalid. Each rule is a function that yields findings."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

from lore.config import CONFIG_FILE, Config
from lore.sources.records.record import Record, ids_in
from lore.sources.records.vocabulary import (
    KEY_BY_LOWER,
    KEYS,
    LINKS,
    SCALES,
    SINGLE,
    STATEMENTS,
    is_lore_id,
    split_line_ref,
)
from lore.text.source import compile_pattern

_MOST_OF_A_KEY = 5


class Issue(NamedTuple):
    """One fault of a message. `severity` is `error` or `warning`."""

    severity: str
    rule: str
    message: str


NO_RECORD = Issue("error", "lore-id-present", "the message holds no record, and so no Lore-id")


class Verdict(NamedTuple):
    """The issues of one message. `commit` is None if it is not committed yet."""

    commit: str | None
    lore_id: str | None
    subject: str
    issues: tuple[Issue, ...]
    # Why it was skipped.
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


def record_issues(record: Record, config: Config) -> list[Issue]:
    rules = (_id, _levels, _values, _intent, _required, _references, _counts, _spelling)
    return [issue for rule in rules for issue in rule(record, config)]


def length_issues(message: str, config: Config) -> Iterator[Issue]:
    count, most = len(message.strip().split("\n")), config.validation_max_message_lines
    if count > most:
        yield Issue("warning", "message-length", f"the message has {count} lines, over {most}")


def hidden_issues(records: list[Record], seen_by_git: list[str]) -> Iterator[Issue]:
    """Warn of trailers that are not among the lines which git's own parser found."""
    seen = Counter(" ".join(line.partition(":")[2].split()) for line in seen_by_git)
    # When the first record closes the message, the others are commits that it quotes on purpose.
    if records and records[0].written_id and records[0].written_id in seen:
        records = records[:1]
    ours = [found for record in records if not record.is_foreign for found in record.trailers]
    meant = Counter(found.written for found in ours if found.key in KEYS and found.written)
    if hidden := (meant - seen).total():
        yield Issue(
            "warning",
            "hidden-from-git",
            f"git's own parser misses {hidden} of {meant.total()} trailer lines; "
            "put them together in the last paragraph, one a line",
        )


def only_withdraws(lower_keys: set[str]) -> bool:
    """Say whether a record with these keys is one that `retire` would write."""
    decides = {key.lower() for key in (*STATEMENTS, *SCALES)}
    return bool(lower_keys & {"supersedes", "retires"}) and not lower_keys & decides


def _id(record: Record, config: Config) -> Iterator[Issue]:
    if not record.written_id:
        message = f"there is no Lore-id; lore cites this record as {record.derived_id}"
        yield Issue("error", "lore-id-present", message)
    elif not is_lore_id(record.written_id) and not record.is_foreign:
        message = f"Lore-id {record.written_id!r} is not 8 lower-case hex digits"
        yield Issue("error", "lore-id-format", message)


def _levels(record: Record, config: Config) -> Iterator[Issue]:
    for key, levels in SCALES.items():
        for value in record.values(key):
            if value not in levels:
                message = f"{key} takes {', '.join(levels)}, not {value!r}"
                yield Issue("error", "invalid-enum", message)


def _values(record: Record, config: Config) -> Iterator[Issue]:
    for key, value, _ in record.trailers:
        if not value and key in KEYS:
            yield Issue("error", "trailer-format", f"{key} has no value")
    for key in SINGLE:
        if len(set(record.values(key))) > 1:
            yield Issue("error", "trailer-format", f"{key} is given with different values")
    if any(link[:2] == ("Supersedes", record.lore_id) for link in record.links()):
        yield Issue("error", "trailer-format", f"{record.lore_id} supersedes itself")


def _intent(record: Record, config: Config) -> Iterator[Issue]:
    length, most = len(record.intent), config.validation_intent_max_length
    if length > most:
        yield Issue("warning", "intent-length", f"the intent has {length} characters, over {most}")


def _required(record: Record, config: Config) -> Iterator[Issue]:
    present = {key.lower() for key, value, _ in record.trailers if value}
    if only_withdraws(present):
        return
    severity = "error" if config.validation_strict else "warning"
    for key in config.trailers_required:
        if key.lower() not in present and key.lower() != "lore-id":
            yield Issue(severity, "required-trailer", f"{key} is required by trailers.required")


def _references(record: Record, config: Config) -> Iterator[Issue]:
    for key, value, _ in record.trailers:
        if key not in LINKS or not value:
            continue
        refs = ids_in(value)
        if key == "Retires" and not (refs and all(split_line_ref(ref)[1] for ref in refs)):
            message = f"Retires {value!r} should name one line, such as a1b2c3d4.2"
            yield Issue("warning", "reference-format", message)
        elif not refs:
            yield Issue("warning", "reference-format", f"{key} {value!r} is no Lore-id")


def _counts(record: Record, config: Config) -> Iterator[Issue]:
    for key, count in Counter(found.key for found in record.trailers).items():
        if count > _MOST_OF_A_KEY and key in KEYS and key not in ("Squashes", "Applies-to"):
            message = f"{count} {key} lines; more than {_MOST_OF_A_KEY} suggests several decisions"
            yield Issue("warning", "trailer-count", message)


def _spelling(record: Record, config: Config) -> Iterator[Issue]:
    for key in dict.fromkeys(found.key for found in record.trailers):
        is_ours = key in KEYS or key in config.trailers_custom
        for near in [] if is_ours else get_close_matches(key.lower(), KEY_BY_LOWER, 1, 0.88):
            message = f"{key} is kept as a custom trailer; did you mean {KEY_BY_LOWER[near]}?"
            yield Issue("warning", "key-spelling", message)
