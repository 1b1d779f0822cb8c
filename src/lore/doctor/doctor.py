"""Check everything that lore relies on, and repair what has one right answer."""

from typing import Any, NamedTuple

from lore.check.gate import live_rules
from lore.config import CONFIG_FILE, load_config
from lore.doctor.bank_health import bank_checks, repair_bank
from lore.doctor.health import (
    DOCUMENT_CHECKS,
    HealthCheck,
    agent_checks,
    check_of,
    document_checks,
    record_checks,
    shared_checks,
)
from lore.errors import LoreError
from lore.files import exists, relative_path
from lore.git.repo import Repo
from lore.index import commits, statements
from lore.index.connect import delete_index, index_file
from lore.memory.inventory import DocumentRead, documents_read
from lore.memory.session import Memory, Session
from lore.mirror.mirror import mirror_problems
from lore.record.git_hooks import installed_in
from lore.sources.bank.layout import HOW_TO_SHARE
from lore.sources.records.rules import skip_patterns
from lore.text.plain import counted, one_line
from lore.text.style import Style, totals
from lore.tree import Tree

_DETAILS_SHOWN, _DOCUMENTS_SHOWN = 10, 50


class Diagnosis(NamedTuple):
    checks: tuple[HealthCheck, ...]
    # What `fix` repaired.
    fixed: tuple[str, ...]
    documents: tuple[DocumentRead, ...] = ()

    def count_of(self, status: str) -> int:
        return sum(check.status == status for check in self.checks)


def doctor(session: Session, *, inactive_too: bool = False, fix: bool = False) -> Diagnosis:
    """Run every check. A broken config is a finding, so the session must not depend on it."""
    repo = session.repo
    fixed = []
    if not session.ask(lambda memory: memory.db.is_sound()):
        delete_index(repo)
        fixed.append("rebuilt the damaged index")
    refusals = []
    try:
        fixed += repair_bank(session) if fix else []
    except LoreError as error:
        refusals.append(HealthCheck("Repair", "error", f"the bank is left as it was: {error}"))
    documents = session.ask(documents_read)
    stated = session.ask(lambda m: list(statements.every(m.db, "document"))) if inactive_too else []
    checks = [
        *refusals,
        _config(repo),
        *session.ask(lambda memory: [*record_checks(memory, inactive_too), _index(memory)]),
        *session.ask(bank_checks),
        *session.ask(shared_checks),
        *session.ask(_checks),
        *document_checks(documents, [each for each in stated if each.ended]),
        check_of("Mirrors", mirror_problems(session), "none is out of date"),
        _hook(repo),
        *agent_checks(repo),
        _ignored(repo),
    ]
    return Diagnosis(tuple(checks), tuple(fixed), documents)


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


def _config(repo: Repo) -> HealthCheck:
    try:
        skip_patterns(load_config(repo.root))
    except LoreError as error:
        return HealthCheck("Config file", "error", str(error))
    is_there = exists(repo.root, CONFIG_FILE)
    return HealthCheck(
        "Config file", "ok", f"{CONFIG_FILE} is valid" if is_there else "the defaults hold"
    )


def _checks(memory: Memory) -> list[HealthCheck]:
    entries = memory.unchecked_bank.enforced()
    if not entries:
        return []
    try:
        rules, broken, gaps = live_rules(memory, entries, Tree(memory.repo))
    except LoreError as error:
        return [HealthCheck("Checks", "error", f"none can be run: {error}")]
    unused = {gap.rule for gap in gaps if gap.rule.is_shared and gap.extent == "waiting"}
    faults = [*broken, *dict.fromkeys(gap.warning for gap in gaps if gap.rule not in unused)]
    fine = f"{counted(len(rules) - len(unused), 'check')}, each with files to read"
    return [check_of("Checks", faults, fine, "error" if broken else "warning")]


def _index(memory: Memory) -> HealthCheck:
    if memory.db.is_in_memory():
        cause = f"cannot write {index_file(memory.repo)}, so every call reads the whole history"
        return HealthCheck("Index", "warning", cause)
    if gaps := memory.warnings():
        return HealthCheck("Index", "warning", "part of the history is missing", gaps)
    return HealthCheck("Index", "ok", counted(commits.total(memory.db), "commit"))


def _hook(repo: Repo) -> HealthCheck:
    try:
        path = installed_in(repo)
    except LoreError as error:
        return HealthCheck("Commit hook", "info", str(error))
    if path is None:
        return HealthCheck(
            "Commit hook", "info", "none; `lore hooks install` tidies typed trailers"
        )
    return HealthCheck("Commit hook", "ok", f"in {relative_path(path, repo.root)}")


def _ignored(repo: Repo) -> HealthCheck:
    if rule := repo.ignoring_rule(CONFIG_FILE, ".lore/_global/CONVENTIONS.md"):
        fault = f"git ignores .lore/ ({rule}), so no other clone gets it; {HOW_TO_SHARE}"
        return HealthCheck("Sharing", "warning", fault)
    return HealthCheck("Sharing", "ok", "git does not ignore .lore/")
