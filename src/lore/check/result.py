"""What a check finds, and how it is shown: as alerts, JSON, SARIF or GitHub's annotations."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import Any, NamedTuple
from urllib.parse import quote

from lore import __version__
from lore.text.plain import as_document, counted, json_text, one_line
from lore.text.screen import masked_data

ACTION = "follow the rule. Only the user may override or retire it."
_ADVICE = "follow the rule if it fits here. The check is advisory, and fails no gate."
_MOST_STOPS_SHOWN = 5
WHICH_LINES = (
    "`lore check` and `lore review` judge only new lines. "
    "`lore check --all`, `lore audit` and `lore sync` report the old ones too."
)
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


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
    # True if it is only reported, and fails no gate.
    advisory: bool = False

    @property
    def action(self) -> str:
        return _ADVICE if self.advisory else ACTION

    @property
    def level(self) -> str:
        """Return its level, which SARIF and GitHub spell alike."""
        return "warning" if self.advisory else "error"


class Stop(NamedTuple):
    """A new violation in a past commit."""

    commit: str
    file: str
    line: int
    text: str


class Backtest(NamedTuple):
    """What checks would have stopped in the `commits` tried. `cut_short` says why no more were."""

    commits: int
    stopped: tuple[Stop, ...]
    cut_short: str | None = None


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
        return not (gating(self.violations) or self.broken)


def gating(violations: Iterable[Violation]) -> list[Violation]:
    """Return the violations that fail a gate."""
    return [each for each in violations if not each.advisory]


def alerts_text(violations: Iterable[Violation]) -> str:
    return "\n".join(
        ("[ADVISORY] Possible conflict:\n" if each.advisory else "[ALERT] Conflict detected:\n")
        + f'  Memory [{one_line(each.citation)}]: "{one_line(each.rule)}"\n'
        f"  Current code: {one_line(each.file)}:{each.line} {one_line(each.text)}\n"
        f"  Action: {each.action}\n"
        for each in violations
    )


def check_text(found: Check) -> str:
    if found.violations or found.broken:
        return alerts_text(found.violations)
    if not found.checks:
        return "No entry has a check. `lore add TEXT --forbid PATTERN` writes one.\n"
    allowed = f", {len(found.allowed)} allowed by comment" if found.allowed else ""
    read = f"{counted(found.checks, 'check')}, {counted(found.files, 'file')}"
    idle = f" {counted(found.idle, 'check')} had nothing to judge." if found.idle else ""
    return f"No violations ({read}{allowed}).{idle}\n"


def tallies_text(tallies: Sequence[Tally]) -> str:
    counts = "".join(
        one_line(
            f"  {each.check} {each.value}: {counted(each.lines, 'match', 'matches')} today"
            + (f", first at {each.first}" if each.first else "")
            + f" ({counted(each.files, 'file')} read)"
        )
        + "\n"
        for each in tallies
    )
    broken = [each.lines for each in tallies if each.lines]
    if not broken:
        return counts
    # One line can break several checks, so their counts cannot be added up.
    lines = counted(max(broken), "existing line breaks", "existing lines break")
    return f"{counts}{'At least ' if broken[1:] else ''}{lines} it. {WHICH_LINES}\n"


def backtest_text(found: Backtest | None) -> str:
    if found is None or not (found.commits or found.cut_short):
        return ""
    stopped = len(found.stopped) or "none"
    lines = [f"It would have stopped {stopped} of the last {counted(found.commits, 'commit')}."]
    if found.cut_short:
        lines[0] += f" No more were tried, as {found.cut_short}."
    for each in found.stopped[:_MOST_STOPS_SHOWN]:
        lines.append(f"  {each.commit[:7]} {one_line(f'{each.file}:{each.line} {each.text}')}")
    if rest := found.stopped[_MOST_STOPS_SHOWN:]:
        lines.append(f"  and {len(rest)} more, which --json lists")
    return "\n".join(lines) + "\n"


def by_rule(found: Check) -> list[dict[str, Any]]:
    """Count the violations of each rule that has some, the most broken first."""
    groups: dict[str, list[Violation]] = {}
    for each in found.violations:
        groups.setdefault(each.citation, []).append(each)
    return [
        {
            "id": group[0].id,
            "citation": citation,
            "rule": group[0].rule,
            "violations": len(group),
            "files": len({each.file for each in group}),
        }
        for citation, group in sorted(groups.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    ]


def by_rule_text(found: Check) -> str:
    rows = [
        f"  {row['violations']} in {counted(row['files'], 'file')}  "
        f"{one_line(row['id'])}  {one_line(row['rule'])}\n"
        for row in by_rule(found)
    ]
    return "".join(["\nViolations by rule:\n", *rows]) if rows else ""


def check_document(found: Check) -> dict[str, Any]:
    return as_document(found, omit_none=True) | {"by_rule": by_rule(found)}


def annotations(found: Check) -> str:
    found = masked_data(found)
    lines = []
    for each in found.violations:
        place: dict[str, object] = {"file": each.file, "line": each.line, "endLine": each.end_line}
        # GitHub takes columns only within one line.
        if each.line == each.end_line:
            place |= {"col": each.column, "endColumn": each.end_column}
        message = f"{each.rule}\nFound: {each.text}\nAction: {each.action}"
        lines.append(_command(each.level, place | {"title": f"lore {each.id}"}, message))
    lines += [_command("error", {"title": "lore"}, fault) for fault in found.broken]
    lines += [_command("warning", {"title": "lore"}, warning) for warning in found.warnings]
    return "".join(lines)


def sarif(found: Check) -> str:
    found = masked_data(found)
    by_entry = {violation.id: violation for violation in found.violations}
    notices = [
        {"level": level, "message": _message(text)}
        for level, texts in (("error", found.broken), ("warning", found.warnings))
        for text in texts
    ]
    rules = list(map(_rule, by_entry.values()))
    seen: Counter[str] = Counter()
    run = {
        "tool": {"driver": {"name": "lore", "version": __version__, "rules": rules}},
        "invocations": [
            {"executionSuccessful": not found.broken, "toolExecutionNotifications": notices}
        ],
        "columnKind": "unicodeCodePoints",
        "results": [_result(violation, seen) for violation in found.violations],
    }
    document = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    return json_text(document, indent=2)


def _command(level: str, properties: dict[str, object], message: str) -> str:
    listed = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    return f"::{level} {listed}::{_escaped(message)}\n"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _rule(violation: Violation) -> dict[str, Any]:
    return {
        "id": violation.id,
        # GitHub's limit for a description.
        "shortDescription": {"text": (violation.rule or violation.id)[:1024]},
        "fullDescription": {"text": (violation.rule or violation.id)[:1024]},
        "help": {"text": f"From .lore/{violation.citation}. Action: {violation.action}"},
    }


def _result(violation: Violation, seen: Counter[str]) -> dict[str, Any]:
    """Return a SARIF result. Its fingerprint has no line number, so it outlasts a move."""
    facts = "\n".join([violation.id, violation.file, violation.text])
    seen[digest := sha256(facts.encode()).hexdigest()[:16]] += 1
    region = {
        "startLine": violation.line,
        "startColumn": violation.column,
        "endLine": violation.end_line,
        "endColumn": violation.end_column,
    }
    place = {"artifactLocation": {"uri": quote(violation.file)}, "region": region}
    return {
        "ruleId": violation.id,
        "level": violation.level,
        "message": _message(f"{violation.rule} Found: {violation.text}"),
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"lore/v1": f"{digest}:{seen[digest]}"},
    }


def _message(text: str) -> dict[str, str]:
    """Escape brackets and braces, which SARIF would read as links and placeholders."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", text))}
