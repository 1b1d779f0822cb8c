"""`audit`, with its report."""

from lore.features.audit.audit import Audit, audit_existing
from lore.features.audit.finding import SEVERITIES
from lore.features.audit.report_text import Row, audit_report
from lore.formats.bank.layout import BANK
from lore.memory.bank_edit import locked
from lore.memory.session import Session
from lore.store.sparse import LeftOutError


def audit_and_report(session: Session, days: int) -> Audit:
    found = session.ask(lambda memory: audit_existing(memory, days))
    rows = [
        Row(each.entry.scope, each.severity, each.entry.citation, each.entry.text, each.evidence)
        for each in found.findings
    ]
    report = f"{BANK}/audit/audit-{found.day}.md"
    try:
        with locked(session) as files:
            files.write(report, audit_report(found.day, found.checked, SEVERITIES, rows))
    except LeftOutError as error:
        return found._replace(warnings=(*found.warnings, f"no report was written: {error}"))
    except OSError as error:
        warning = f"{report} was not written: {error.strerror}"
        return found._replace(warnings=(*found.warnings, warning))
    return found._replace(report=report)
