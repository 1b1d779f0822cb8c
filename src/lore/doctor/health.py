"""Find the faults in the records, the documents, the shared sets and the agents' set-up."""

import json
import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from lore.agents.conversation import last_calls
from lore.errors import LoreError
from lore.files import exists, read_text
from lore.git.process import find_program
from lore.git.repo import Repo, is_switched_off
from lore.index import record_rows, statements
from lore.memory.catalog import Catalog, broken_links, only_squashed_into
from lore.memory.contradictions import contradictions
from lore.memory.inventory import DocumentRead, decision_totals, totals_of
from lore.memory.lifecycle import RecordState, newest_first, with_successors
from lore.memory.session import Memory
from lore.platforms import AGENT_FILES, HOOK_COMMAND, Permissions, Platform
from lore.setup.json_settings import fitted, runs_hook, with_part
from lore.setup.shipped import has_stamp, is_lores_script, plain, script_text
from lore.sources.bank.entry import opt_out_name
from lore.sources.dismissals import COMMIT_KEY, key_in, rule_key
from lore.sources.records.record import Link
from lore.sources.records.rules import only_withdraws
from lore.sources.records.vocabulary import WITHDRAWALS
from lore.sources.shared import OPT_OUTS, read_opt_outs
from lore.statement import Statement
from lore.text.plain import counted

READ, LEFT_OUT = DOCUMENT_CHECKS = "Documents", "Documents left out"


class HealthCheck(NamedTuple):
    """One line of `doctor`. `status` is `ok`, `info`, `warning` or `error`."""

    name: str
    status: str
    message: str
    details: tuple[str, ...] = ()


def check_of(name: str, problems: Sequence[str], fine: str, status: str = "warning") -> HealthCheck:
    if not problems:
        return HealthCheck(name, "ok", fine)
    return HealthCheck(name, status, counted(len(problems), "problem"), tuple(problems))


def record_checks(memory: Memory, inactive_too: bool) -> list[HealthCheck]:
    records = newest_first(memory.lifecycle.settle_all())
    catalog = Catalog(memory)
    by_copy = record_rows.links_from(memory.db, (record.shown for record in records))
    links = [
        (record, Link(*link))
        for record in records
        for link in by_copy.get(record.shown.id, ())
        if inactive_too or record.is_active or (record.live and link[0] in WITHDRAWALS)
    ]
    squashed: list[str] = []
    broken: list[str] = []
    for record, link in links:
        for problem in broken_links(catalog, [link]):
            is_squashed = link.kind in WITHDRAWALS and only_squashed_into(catalog, link.target)
            (squashed if is_squashed else broken).append(f"{record.shown.lore_id} {problem}")
    cycles = [
        f"{record.shown.lore_id} is in a cycle, which retires nothing; `lore retire` settles it"
        for record in records
        if record.in_cycle and record.is_active
    ]
    orphans = [problem for record, link in links for problem in _orphaned(memory, record, link)]
    return [
        check_of(
            "Lore-id uniqueness",
            _shared_ids(records),
            f"{counted(len(records), 'record')}, no clash",
        ),
        check_of("Reference resolution", broken, "every reference leads to a decision"),
        check_of("Squashed ids", squashed, "no withdrawal names a squashed decision"),
        check_of("Supersession cycles", cycles, "none"),
        check_of("Orphaned dependencies", orphans, "none"),
        check_of("Contradictions", _contradictions(memory), "none"),
    ]


def document_checks(
    documents: Sequence[DocumentRead], ended: Sequence[Statement] = ()
) -> list[HealthCheck]:
    """Say what was read and left out. Neither is an error, since lore works without documents."""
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
        + (", found only by `lore query`" if (each.genre == "on demand") else "")
        for each in read
        if each.genre != "adr"
    ]
    details += [f"{each.ref} is not in force ({each.ended}): {each.title}" for each in ended]
    checks = [HealthCheck(READ, "ok", totals_of(read) or "no rule or ADR", tuple(details))]
    if faulty := [each for each in documents if each.problems]:
        reasons = tuple(f"{each.file}: {problem}" for each in faulty for problem in each.problems)
        message = f"{counted(len(faulty), 'file')}, in whole or in part"
        checks.append(HealthCheck(LEFT_OUT, "warning", message, reasons))
    return checks if documents else []


def shared_checks(memory: Memory) -> list[HealthCheck]:
    shared, checks = memory.unchecked_bank.shared, []
    for each in shared.sets:
        active = [entry for entry in shared.active if entry.folder == each.folder]
        totals = (
            f"{counted(len(active), 'entry', 'entries')} in force, "
            f"{counted(sum(len(entry.checks) for entry in active), 'check')}, "
            f"{len(each.opted_out)} retired here"
        )
        status = "error" if each.faults else "warning" if each.slips else "ok"
        details = (*each.faults, *each.slips)
        checks.append(HealthCheck("Shared rules", status, f"{each.folder}: {totals}", details))
    used = {opt_out_name(ref).lower() for each in shared.sets for ref in each.opted_out}
    # A dismissed commit counts as used, since a shallow clone may only lack it.
    keys = {COMMIT_KEY + commit for commit in memory.status.dismissed_commits}
    keys.update(map(rule_key, statements.every(memory.db, "document")))
    idle = tuple(
        f"{OPT_OUTS}/{name} names no rule or shared entry that is in force; you can delete it"
        for name in read_opt_outs(memory.repo, None)
        if name.lower() not in used and key_in(name) not in keys
    )
    if idle and not (shared.faults or memory.status.unread_documents):
        message = f"{counted(len(idle), 'file')} without effect"
        checks.append(HealthCheck("Opt-outs", "warning", message, idle))
    return checks


def agent_checks(repo: Repo) -> list[HealthCheck]:
    """Check each agent's hook, whether `setup`, a plugin or the user's own settings run it."""
    calls, checks = last_calls(repo.common_dir), []
    for name, agent in AGENT_FILES.items():
        texts = _files_that_call_lore(repo.root, agent)
        stops = list(_stops(repo, name, texts)) if texts or name in calls else []
        if name in calls:
            when = time.strftime("%Y-%m-%d at %H:%M", time.localtime(calls[name]))
            status, message = "ok", f"{agent.title} last ran it in this clone on {when}"
        elif texts:
            status = "info"
            message = f"{agent.title} is set up, but has not run it in this clone"
            message += "" if stops else f"; {agent.approval}"
        else:
            continue
        faults = (*stops, *(_faults(repo.root, name, texts) if texts else ()))
        checks.append(HealthCheck("Agent hook", "warning" if faults else status, message, faults))
    return checks


def _contradictions(memory: Memory) -> list[str]:
    return [
        f"{_quoted(later)} overturns {_quoted(earlier)}; if that is right, run "
        f"`lore retire {earlier.ref} --reason 'Overturned by {later.ref}'`"
        if earlier.commit
        else f"{_quoted(later)} contradicts {_quoted(earlier)}; retire or reword one of them"
        for earlier, later in contradictions(memory).items()
    ]


def _quoted(line: Statement) -> str:
    lead = "Rejected: " if line.kind == "rejected" else ""
    return f'{line.ref} "{lead}{line.text}"'


def _shared_ids(records: list[RecordState]) -> list[str]:
    commits: dict[str, list[str]] = {}
    for record in records:
        commits.setdefault(record.shown.lore_id, []).append(record.shown.commit[:7])
    return [
        f"{lore_id} is the id of different records, in {', '.join(holders)}; cite them by commit"
        for lore_id, holders in commits.items()
        if len(holders) > 1
    ]


def _orphaned(memory: Memory, record: RecordState, link: Link) -> Iterator[str]:
    lifecycle = memory.lifecycle
    needed = lifecycle.settle(lifecycle.resolve(link.target)) if link.kind == "Depends-on" else []
    for each in needed:
        heirs = [heir for heir in with_successors([each]) if heir.is_active]
        contents = record_rows.contents(memory.db, (heir.shown.id for heir in heirs)).values()
        # A commit that only retires a decision does not count as its successor.
        bare = (only_withdraws({key.lower() for key, _ in c.trailers}) for c in contents)
        with_files = memory.files.changed_by(heir.shown.commit_id for heir in heirs)
        if not each.is_active and all(bare) and not with_files:
            yield (
                f"{record.shown.lore_id} depends on {link.target}, "
                f"which was {each.status} and has no live successor"
            )


def _files_that_call_lore(root: str, agent: Platform) -> dict[str, str]:
    texts = {}
    for file in [agent.hooks.file] if agent.hooks else [each.file for each in agent.scripts]:
        with suppress(LoreError, OSError):
            texts[file] = read_text(root, file) or ""
    return {file: text for file, text in texts.items() if runs_hook(text) or has_stamp(text)}


def _stops(repo: Repo, name: str, texts: dict[str, str]) -> Iterator[str]:
    """Name whatever keeps the hook from running at all."""
    needs_path = any(f'"{HOOK_COMMAND}' in text or has_stamp(text) for text in texts.values())
    if needs_path and not find_program("lore"):
        yield "`lore` is not on PATH; install it with pipx or `uv tool install`"
    if is_switched_off(repo):
        yield "lore.enabled is false in git's config; run `git config lore.enabled true`"
    # The first file that has the setting decides.
    for file in (".claude/settings.local.json", ".claude/settings.json") * (name == "claude"):
        with suppress(LoreError, OSError, ValueError, KeyError, TypeError):
            if json.loads(read_text(repo.root, file) or "")["disableAllHooks"]:
                yield f"{file} sets disableAllHooks, so no hook runs; remove that setting"
            return


def _faults(root: str, name: str, texts: dict[str, str]) -> Iterator[str]:
    agent, advice = AGENT_FILES[name], f"run `lore setup {name}`"
    for part in (part for part in (agent.hooks, agent.permissions) if part):
        try:
            if isinstance(part, Permissions):
                part = fitted(part, lambda file: read_text(root, file))
            text = read_text(root, part.file) or ""
            if with_part(text, part) != text:
                yield f"{part.file} is out of date; {advice}"
        except LoreError as error:
            yield str(error)
    for script in agent.scripts:
        file, text = script.file, texts.get(script.file, "")
        if not exists(root, file):
            yield f"{file} is missing; {advice}"
        elif not text:
            yield f"{file} is your own, and does not call `lore hook`"
        elif is_lores_script(text) and plain(text) != script_text(script):
            yield f"{file} is out of date; {advice}"
        elif script.is_executable and not os.access(os.path.join(root, file), os.X_OK):
            yield f"{file} is switched off; `chmod +x` switches it on"
