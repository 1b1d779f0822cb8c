"""What `doctor` says of the documents that are read in place."""

from collections import defaultdict
from collections.abc import Sequence

from lore.features.doctor.health import HealthCheck
from lore.memory.document_list import DocumentRead, decision_totals, totals_of
from lore.text.plain import counted

READ, LEFT_OUT = DOCUMENT_CHECKS = "Documents", "Documents left out"


def document_checks(documents: Sequence[DocumentRead]) -> list[HealthCheck]:
    """Neither check is ever an error, since lore works without these files."""
    read = [each for each in documents if not each.is_left_out]
    folders: dict[str, list[DocumentRead]] = defaultdict(list)
    for each in read:
        if each.genre == "adr":
            folders[each.file.rpartition("/")[0]].append(each)
    details = [
        f"{records[0].file if len(records) == 1 else (folder or '.') + '/'}: "
        + decision_totals(records)
        for folder, records in folders.items()
    ]
    details += [
        f"{each.file}: {counted(each.in_force, 'rule')}"
        + ", found only by `lore query`" * (each.genre == "on demand")
        for each in read
        if each.genre != "adr"
    ]
    checks = [HealthCheck(READ, "ok", totals_of(read) or "no rule or ADR", tuple(details))]
    if faulty := [each for each in documents if each.problems]:
        reasons = tuple(f"{each.file}: {problem}" for each in faulty for problem in each.problems)
        message = f"{counted(len(faulty), 'file')}, in whole or in part"
        checks.append(HealthCheck(LEFT_OUT, "warning", message, reasons))
    return checks if documents else []
