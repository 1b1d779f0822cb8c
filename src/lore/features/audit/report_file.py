"""Run an audit and write its Markdown report into the bank."""

from collections import Counter
from itertools import groupby

from lore.features.audit.audit import Audit, audit_existing
from lore.features.audit.finding import SEVERITIES
from lore.formats.bank.layout import BANK, GLOBAL
from lore.memory.bank_edit import locked
from lore.memory.session import Session
from lore.store.sparse import LeftOutError
from lore.text.markdown import as_code, as_prose
from lore.text.plain import counted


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
