"""The results of `doctor`, as text and JSON."""

from typing import Any

from lore.features.doctor.doctor import Diagnosis
from lore.features.doctor.document_health import DOCUMENT_CHECKS
from lore.text.plain import one_line
from lore.text.style import Style, totals

_DETAILS_SHOWN, _DOCUMENTS_SHOWN = 10, 50


def diagnosis_document(diagnosis: Diagnosis) -> dict[str, Any]:
    counts = {"errors": "error", "warnings": "warning", "info": "info"}
    return {
        "checks": [check._asdict() for check in diagnosis.checks],
        "summary": {name: diagnosis.count_of(status) for name, status in counts.items()},
        "fixed": diagnosis.fixed,
        "documents": [each._asdict() for each in diagnosis.documents],
    }


def diagnosis_text(diagnosis: Diagnosis, style: Style, in_full: bool) -> str:
    lines = [f"{style.good('fixed')}    {one_line(repair)}" for repair in diagnosis.fixed]
    for name, status, message, details in diagnosis.checks:
        padding = " " * (9 - len(status))
        lines.append(f"{style.severity(status)}{padding}{style.strong(name)}: {one_line(message)}")
        most = _DOCUMENTS_SHOWN if name in DOCUMENT_CHECKS else _DETAILS_SHOWN
        shown = details if in_full else details[:most]
        lines += [f"         - {one_line(detail)}" for detail in shown]
        if rest := len(details) - len(shown):
            lines.append(f"         {rest:,} more: lore doctor --all")
    return "\n".join([*lines, "", f"{totals(diagnosis.count_of)}.", ""])
