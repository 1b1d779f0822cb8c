"""Compare every active entry with the code and with the other entries, and report the findings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from lore.audit.copies import withdrawn_sources
from lore.audit.drift import find_drift
from lore.audit.finding import (
    BROKEN_CHAIN,
    CONFLICT,
    SEVERITIES,
    UNVERIFIED,
    Finding,
    place_of,
)
from lore.audit.lost_anchors import lost_anchors, warn_of_records
from lore.audit.stale import DEFAULT_DAYS, stale_entries
from lore.check.gate import violations_of
from lore.check.rules import warn_of_moves
from lore.errors import LoreError, require_count
from lore.files import LeftOutError
from lore.language.contradiction import overturned, relation, wording
from lore.memory.bank_edit import locked
from lore.memory.session import Memory, Session
from lore.project.survey import Survey
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import BANK, GLOBAL
from lore.sources.bank.reader import as_statement
from lore.statement import Statement
from lore.text.markdown import as_code, as_prose
from lore.text.plain import Document, counted, one_line
from lore.text.style import Style
from lore.tree import Tree

_MOST_UNVERIFIED = 10


class Audit(NamedTuple):
    """The findings of an audit. `checked` counts active entries, and `report` is its file."""

    findings: tuple[Finding, ...]
    checked: int
    day: str
    report: str | None
    warnings: tuple[str, ...]


def audit(memory: Memory, days: int = DEFAULT_DAYS) -> Audit:
    require_count("days", days, least=0)
    bank = memory.bank
    tree = Tree(memory.repo)
    found = list(lost_anchors(memory, tree))
    # A lost symbol's finding already tells what became of its file.
    told = {(each.severity, each.entry, each.subjects) for each in found}
    others = disagreements(memory, Survey(tree))
    found += [each for each in others if (each.severity, each.entry, each.subjects) not in told]
    found += _failed_checks(memory, bank.shared.with_checks(), tree)
    found += _by_tags(memory, days)
    warn_of_records(memory, tree)
    found += withdrawn_sources(memory)
    found.sort(key=lambda each: (SEVERITIES.index(each.severity), each.file, each.entry.line))
    checked = len(bank.active) + len(bank.shared.active)
    return Audit(tuple(found), checked, memory.today, None, memory.warnings())


def audit_existing(memory: Memory, days: int) -> Audit:
    """Run the audit, but raise if there is no bank, so that it does not look like a clean one."""
    if not (memory.bank.exists or memory.bank.shared.sets):
        raise LoreError("there is no bank to audit", hint="`lore init` drafts one")
    return audit(memory, days)


def disagreements(memory: Memory, survey: Survey) -> list[Finding]:
    """Return the CONFLICT and STALE findings of the active entries."""
    warn_of_moves(memory, survey.tree)
    found = [
        *_failed_checks(memory, memory.bank.with_checks(), survey.tree),
        *(each for each in inferred(memory, memory.bank.active, survey) if not each.is_accepted),
    ]
    for warning in survey.warnings:
        memory.warn(warning)
    return found


def inferred(memory: Memory, entries: Sequence[Entry], survey: Survey) -> list[Finding]:
    """Return the findings inferred from the entries' text, even those that `verify` overruled."""
    wanted = {entry.citation for entry in entries}
    found = [each for each in _contradictions(memory) if each.entry.citation in wanted]
    found += find_drift(memory, entries, survey)
    return [each._replace(is_inferred=True) for each in found]


def _failed_checks(memory: Memory, checked: Sequence[Entry], tree: Tree) -> Iterator[Finding]:
    violations, warnings = violations_of(memory, checked, tree)
    for warning in warnings:
        memory.warn(warning)
    for entry in checked:
        if own := [violation for violation in violations if violation.id == entry.id]:
            more = f" (and {counted(len(own) - 1, 'more line')})" if len(own) > 1 else ""
            evidence = f"{own[0].file}:{own[0].line} breaks its check{more}: {own[0].text}"
            yield Finding(
                CONFLICT, entry, evidence, tuple(dict.fromkeys(each.file for each in own))
            )


def _contradictions(memory: Memory) -> Iterator[Finding]:
    """Yield a conflict for each entry that a later one for the same files contradicts.

    An entry with narrower paths is an exception to the other, and no conflict.
    """
    # Sort by the day added. By the day verified, `verify` would just move the finding.
    oldest_first = sorted(memory.bank.active, key=lambda entry: (entry.added or "", entry.line))
    entries = {as_statement(entry): entry for entry in oldest_first}
    by_paths: dict[frozenset[str], list[Statement]] = {}
    for statement, entry in entries.items():
        by_paths.setdefault(frozenset(entry.paths), []).append(statement)
    found: dict[Statement, Statement] = {}
    for paths, group in by_paths.items():
        for scope in sorted({entries[each].scope for each in group}):
            near = [each for each in group if paths or entries[each].scope in (scope, GLOBAL)]
            found |= overturned(near)
    for earlier, later in found.items():
        older, newer = entries[earlier], entries[later]
        # A package may well have another version or limit than the project as a whole.
        reason = relation(wording(older.text), wording(newer.text))
        if older.scope == newer.scope or reason != "numbers differ":
            evidence = f'{place_of(newer)} has {newer.id}, which says "{newer.text}"'
            yield Finding(CONFLICT, older, evidence)


def _by_tags(memory: Memory, days: int) -> Iterator[Finding]:
    by_place = {(entry.file, entry.line): entry for entry in memory.bank.entries}
    found = stale_entries(memory, days)
    for broken in found.broken_chains:
        entry = by_place[broken.entry.file, broken.entry.line]
        yield Finding(BROKEN_CHAIN, entry, f"{place_of(entry)}: {broken.description}")
    for listed in found.stale:
        entry = by_place[listed.file, listed.line]
        when = f"last confirmed on {day}" if (day := entry.last_confirmed) else "never confirmed"
        yield Finding(UNVERIFIED, entry, f"{place_of(entry)} was {when}")


def audit_and_report(session: Session, days: int) -> Audit:
    found = session.ask(lambda memory: audit_existing(memory, days))
    report = f"{BANK}/audit/audit-{found.day}.md"
    try:
        with locked(session) as files:
            files.write(report, _report_text(found))
    except LeftOutError as error:
        return found._replace(warnings=(*found.warnings, f"no report was written: {error}"))
    except OSError as error:
        warning = f"{report} was not written: {error.strerror}"
        return found._replace(warnings=(*found.warnings, warning))
    return found._replace(report=report)


def _report_text(found: Audit) -> str:
    rows, checked = found.findings, found.checked
    totals = Counter(row.severity for row in rows)
    lines = [
        f"# Audit of {found.day}",
        "",
        f"{counted(checked, 'active entry', 'active entries')}, {counted(len(rows), 'finding')}.",
        "",
        "| Severity | Findings |",
        "|---|---|",
        *(f"| {severity} | {totals[severity]} |" for severity in SEVERITIES),
    ]
    by_scope = sorted(rows, key=lambda row: (row.entry.scope != GLOBAL, row.entry.scope))
    for scope, own in groupby(by_scope, lambda row: row.entry.scope):
        lines += ["", "## Global" if scope == GLOBAL else f"## Scope: {as_prose(scope)}", ""]
        for row in own:
            cited = f"{as_code(row.entry.citation)}: {as_prose(row.entry.text)}"
            lines.append(f"- **{row.severity}** {cited}")
            lines.append(f"  - Evidence: {as_prose(row.evidence)}")
    return "\n".join([*lines, ""])


def audit_document(found: Audit) -> Document:
    findings = [
        {name: getattr(each, name) for name in ("severity", "id", "file", "evidence")}
        | {"line": each.entry.line, "text": each.entry.text}
        for each in found.findings
    ]
    totals = {"checked": found.checked, "warnings": found.warnings}
    return {"report": found.report, "findings": findings, **totals}


def audit_text(found: Audit, style: Style) -> str:
    totals = Counter(each.severity for each in found.findings)
    unlisted = max(0, totals[UNVERIFIED] - _MOST_UNVERIFIED)
    lines = []
    for each in found.findings[: len(found.findings) - unlisted]:
        paint = style.faint if each.severity == UNVERIFIED else style.alarm
        lines.append(f"{paint(each.severity)} [{style.ref(each.id)}] {one_line(each.entry.text)}")
        lines.append(f"  {one_line(each.evidence)}")
    if unlisted:
        lines.append(f"and {unlisted:,} more UNVERIFIED")
    if lines:
        lines.append("")
    tally = ", ".join(f"{count:,} {severity}" for severity, count in totals.items())
    checked = counted(found.checked, "active entry", "active entries")
    lines.append(f"{checked}: {tally or 'no finding'}.")
    if found.report:
        lines.append(f"Report: {found.report}")
    if totals:
        lines.append("Correct the code or the entry, or run `lore retire ID`.")
    if any(each.is_cleared_by_verify for each in found.findings):
        advice = "If an entry is right as it stands, `lore verify ID` clears its findings"
        rest = dict.fromkeys(each.id for each in found.findings if not each.is_cleared_by_verify)
        named = ", ".join(list(rest)[:3]) + (" and others" if len(rest) > 3 else "")
        lines.append(f"{advice}, except those of {named}." if rest else f"{advice}.")
    return "\n".join([*lines, ""])
