"""The results of `validate`, as text and JSON."""

from typing import Any

from lore.formats.records.verdict import Validation
from lore.text.plain import counted, one_line
from lore.text.style import Style, totals


def validation_document(validation: Validation) -> dict[str, Any]:
    return {
        "valid": validation.valid,
        "summary": {
            "errors": validation.count_of("error"),
            "warnings": validation.count_of("warning"),
            "commits_checked": len(validation.results),
        },
        "results": [
            verdict._asdict()
            | {"valid": verdict.valid, "issues": [issue._asdict() for issue in verdict.issues]}
            for verdict in validation.results
        ],
        "warnings": validation.warnings,
    }


def validation_text(validation: Validation, style: Style) -> str:
    lines = []
    for verdict in validation.results:
        if (verdict.issues or verdict.hints) and verdict.commit:
            lines.append(f"{style.ref(verdict.commit[:7])}  {one_line(verdict.subject)}")
        lead = "  " if verdict.commit else "lore: "
        lines += [
            f"{lead}{style.severity(severity)}: {one_line(message)} {style.faint(f'[{rule}]')}"
            for severity, rule, message in verdict.issues
        ]
        lines += [f"{lead}hint: {one_line(hint)}" for hint in verdict.hints]
    if all(verdict.commit for verdict in validation.results):
        exempt = sum(verdict.exempt is not None for verdict in validation.results)
        checked = counted(len(validation.results), "commit")
        checked += f" ({exempt} exempt)" if exempt else ""
        lines.append(f"{checked}: {totals(validation.count_of)}.")
    return "".join(line + "\n" for line in lines)
