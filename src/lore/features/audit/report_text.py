"""The Markdown file that an audit leaves."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from lore.formats.bank.layout import GLOBAL
from lore.text.markdown import as_code, as_prose
from lore.text.plain import counted


class Row(NamedTuple):
    scope: str
    severity: str
    citation: str
    text: str
    evidence: str


def audit_report(day: str, checked: int, severities: Sequence[str], rows: Sequence[Row]) -> str:
    totals = Counter(row.severity for row in rows)
    lines = [
        f"# Audit of {day}",
        "",
        f"{counted(checked, 'active entry', 'active entries')}, {counted(len(rows), 'finding')}.",
        "",
        "| Severity | Findings |",
        "|---|---|",
        *(f"| {severity} | {totals[severity]} |" for severity in severities),
    ]
    by_scope = sorted(rows, key=lambda row: (row.scope != GLOBAL, row.scope))
    for scope, own in groupby(by_scope, lambda row: row.scope):
        lines += ["", "## Global" if scope == GLOBAL else f"## Scope: {as_prose(scope)}", ""]
        for row in own:
            lines.append(f"- **{row.severity}** {as_code(row.citation)}: {as_prose(row.text)}")
            lines.append(f"  - Evidence: {as_prose(row.evidence)}")
    return "\n".join([*lines, ""])
