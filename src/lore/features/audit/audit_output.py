"""An audit, as text and JSON."""

from collections import Counter
from typing import Any

from lore.features.audit.audit import Audit
from lore.features.audit.finding import UNVERIFIED
from lore.text.plain import counted, one_line
from lore.text.style import Style

_MOST_UNVERIFIED = 10


def audit_document(found: Audit) -> dict[str, Any]:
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
    lines += [f"and {unlisted:,} more UNVERIFIED"] * bool(unlisted) + [""] * bool(lines)
    tally = ", ".join(f"{count:,} {severity}" for severity, count in totals.items())
    checked = counted(found.checked, "active entry", "active entries")
    lines.append(f"{checked}: {tally or 'no finding'}.")
    lines += [f"Report: {found.report}"] if found.report else []
    if totals:
        lines.append("Correct the code or the entry, or run `lore retire ID`.")
    if any(each.is_cleared_by_verify for each in found.findings):
        advice = "If an entry is right as it stands, `lore verify ID` clears its findings"
        rest = dict.fromkeys(each.id for each in found.findings if not each.is_cleared_by_verify)
        named = ", ".join(list(rest)[:3]) + (" and others" if len(rest) > 3 else "")
        lines.append(f"{advice}, except those of {named}." if rest else f"{advice}.")
    return "\n".join([*lines, ""])
