"""`review`: what a branch means for the project's memory, in one report."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lore.audit.drift import find_drift
from lore.brief.brief import choose, command_for, subject_of
from lore.brief.render import BriefItem, Draft, Page, render
from lore.brief.subject import Request
from lore.check.change import Change
from lore.check.check import base_named, warn_of_ended_checks
from lore.check.checked_file import Breach
from lore.check.gate import run_gate
from lore.check.judge import distinct
from lore.check.result import Violation, gating
from lore.check.rules import Rule
from lore.errors import GitError, LoreError
from lore.git.commit import current_branch
from lore.git.diff import changed_since, fork_point
from lore.git.repo import Repo
from lore.memory.inventory import for_others
from lore.memory.session import Memory, Session
from lore.project.survey import Survey
from lore.record.squash import squash
from lore.review.document_diff import document_diff, governing
from lore.review.knowledge_diff import (
    AtRisk,
    Counterparts,
    Remark,
    Snapshot,
    fate,
    knowledge_diff,
    snapshot,
    snapshot_at,
)
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import BANK
from lore.text.globs import is_within
from lore.tree import Tree

_GUIDANCE_TOKENS = 1500
_USUAL_BASES = ("origin/main", "main", "origin/master", "master")
_BASE_HINT = "name the branch that this one will be merged into: `lore review BASE`"


class Review(NamedTuple):
    """What a branch means for the project's memory."""

    base: str
    files: tuple[str, ...]
    violations: tuple[Violation, ...]
    allowed: tuple[Violation, ...]
    broken: tuple[str, ...]
    guidance: tuple[BriefItem, ...]
    omitted: int
    stale: tuple[Remark, ...]
    added: tuple[Remark, ...]
    changed: tuple[Remark, ...]
    retired: tuple[Remark, ...]
    at_risk: tuple[AtRisk, ...]
    # The command that saves the lasting guidance of the records at risk.
    promote: str | None
    warnings: tuple[str, ...]
    # The earlier commits whose work the branch takes out. They never fail the review.
    undone: tuple[BriefItem, ...] = ()
    # The rules and ADRs in documents. `governing` are the ADRs whose paths cover a changed file.
    documents_added: tuple[Remark, ...] = ()
    documents_changed: tuple[Remark, ...] = ()
    documents_withdrawn: tuple[Remark, ...] = ()
    governing: tuple[Remark, ...] = ()
    # The lines that keep the branch's records if they end the squash message.
    squash_trailers: str | None = None
    # The refs of the base's rules that the branch withdraws, and a squash would bring back.
    revived: tuple[str, ...] = ()
    # True if the caller asked to fail on a loss, and there is a `promote` or anything `revived`.
    fails_on_loss: bool = False

    @property
    def passed(self) -> bool:
        return not (gating(self.violations) or self.broken or self.fails_on_loss)


class _Base(NamedTuple):
    name: str
    fork: str
    at_fork: Snapshot
    at_tip: Snapshot


def review(session: Session, base: str | None = None, *, fail_on_loss: bool = False) -> Review:
    """Compare the work tree with the commit at which it left `base`."""
    repo = session.repo
    if not repo.head:
        raise LoreError("there is no commit to review", hint="`lore check` needs none")
    name = _base_to_review(repo, base)
    tip, fork = repo.commit(name), fork_point(repo, name)
    session, _ = for_others(session)
    # A first index is built here, with progress shown, and a bank that cannot be read stops it.
    session.ask(lambda memory: memory.bank)
    at_tip = snapshot_at(session, tip)
    at_fork = at_tip if fork == tip else snapshot_at(session, fork)
    found = session.ask(lambda memory: _review(memory, _Base(name, fork, at_fork, at_tip)))
    found = found._replace(fails_on_loss=fail_on_loss and bool(found.promote or found.revived))
    return _with_trailers(session, found, tip) if found.at_risk else found


def _with_trailers(session: Session, found: Review, base: str) -> Review:
    try:
        message = squash(session, f"{base}..{session.repo.head}", body="").message
    except LoreError as error:
        warning = f"there are no trailers for the squash message: {error}"
        return found._replace(warnings=(*found.warnings, warning))
    # The id is random, and would make two reviews of one branch differ. lore derives one instead.
    lines = [line for line in message.splitlines()[2:] if not line.startswith("Lore-id: ")]
    return found._replace(squash_trailers="\n".join(lines) or None)


def _review(memory: Memory, base: _Base) -> Review:
    now, change = snapshot(memory), Change(memory.repo, base.fork)
    # As after a merge: the base's rules, and those that the branch itself wrote.
    inherited = set(map(_rule_key, base.at_fork.rules + base.at_tip.rules))
    own = [rule for rule in now.rules if _rule_key(rule) not in inherited]
    warn_of_ended_checks(memory)
    entries, merged = memory.unchecked_bank.enforced(), base.at_tip.rules + own
    gate = run_gate(memory, entries, change.tree, change.files, change, merged_rules=merged)
    found = list(_with_notes(memory, base, now, gate.judged.breaches))
    # A set that was never fetched is unreadable on the base too, and one next step mends both.
    for fault in () if memory.shared_faults else base.at_tip.broken:
        memory.warn(f"on {base.name}, {fault}")

    undone, guidance = _undone_and_guidance(memory, base.name)
    knowledge = knowledge_diff(memory, base.at_fork, now)
    files = sorted(path for path in {*change.files, *change.deleted} if not is_within(path, BANK))
    stale = _made_stale(memory, change.tree, base.fork) if files else ()
    untrue = {each.ref for each in stale}
    untrue |= base.at_fork.refs - base.at_tip.refs
    return Review(
        base=base.name,
        files=tuple(files),
        violations=distinct(each for each in found if not each.allowed),
        allowed=distinct(each for each in found if each.allowed),
        broken=tuple(dict.fromkeys([*now.broken, *gate.faults])),
        guidance=tuple(item for item in guidance.items if item.ref not in untrue),
        omitted=guidance.omitted,
        stale=stale,
        **knowledge._asdict(),
        warnings=(*memory.warnings(), *gate.warnings),
        undone=undone,
        **document_diff(base.at_fork.documents, now.documents)._asdict(),
        governing=governing(memory, files),
    )


def _undone_and_guidance(memory: Memory, base: str) -> tuple[tuple[BriefItem, ...], Page]:
    """Return the commits that the branch undoes, and the rest of its brief within a budget."""
    subject = subject_of(memory, (), base, Request(is_for_review=True))
    if not subject.targets:
        return (), Page("", (), (), 0)
    draft = choose(subject, command_for((), base))
    others = [item for item in draft.items if not item.undone]
    undone = tuple(item for item in draft.items if item.undone)
    return undone, render(Draft(draft.place, others, draft.command), _GUIDANCE_TOKENS)


def _rule_key(rule: Rule) -> tuple[object, ...]:
    return rule.entry.id, rule.check[:2], rule.globs, rule.source, rule.entry.is_advisory


def _with_notes(
    memory: Memory, base: _Base, now: Snapshot, breaches: list[Breach]
) -> Iterator[Violation]:
    """Yield the violations, with a note on each that `lore check` on the branch would miss."""
    kept, at_fork = set(map(_rule_key, now.rules)), set(map(_rule_key, base.at_fork.rules))
    still_caught = {
        (found[:3], found.advisory) for rule, found in breaches if _rule_key(rule) in kept
    }
    written = Counterparts(memory.bank.entries_and_shared())
    for rule, found in breaches:
        remains = written.of(rule.entry)
        if (found[:3], found.advisory) in still_caught:
            note = None
        elif _rule_key(rule) not in at_fork:
            note = f"{base.name} gained this check after the branch left it"
        elif remains is None:
            note = "this branch deletes the rule that it breaks"
        elif remains in now.entries and remains.is_advisory and not found.advisory:
            note = "this branch makes the rule that it breaks advisory"
        elif remains in now.entries:
            note = "this branch narrows the rule that it breaks"
        else:
            note = f"this branch retires the rule that it breaks ({fate(memory, remains)})"
        yield found._replace(note=note)


def _made_stale(memory: Memory, tree: Tree, fork: str) -> tuple[Remark, ...]:
    """Return the entries that the branch makes untrue. Older drift is for `audit` to report."""
    entries = memory.bank.active
    findings = find_drift(memory, entries, Survey(tree)) if entries else []
    findings = [finding for finding in findings if not finding.is_accepted]
    if not findings:
        return ()
    drifted = list(dict.fromkeys(finding.entry for finding in findings))
    earlier = find_drift(memory, drifted, Survey(Tree(memory.repo, fork)))
    # Evidence holds line numbers, which move, so findings are compared by what they are about.
    gained = Counter((each.entry, each.subjects) for each in findings)
    gained -= Counter((each.entry, each.subjects) for each in earlier)
    causes: dict[Entry, list[str]] = {}
    for each in findings:
        if (each.entry, each.subjects) in gained:
            causes.setdefault(each.entry, []).append(each.evidence)
    return tuple(Remark(e.id, "bank", e.text, "; ".join(own)) for e, own in causes.items())


def _base_to_review(repo: Repo, typed: str | None) -> str:
    """Return the base of a review, or raise if the review would judge nothing."""
    base = _default_base(repo) if typed is None else base_named(repo, typed)
    if repo.commit(base) == repo.head and _is_this_branch(repo, base) and not _has_work(repo):
        cause = (
            f"{base} is what is checked out, and nothing is uncommitted, so nothing was reviewed"
        )
        raise LoreError(cause, hint=f"{_BASE_HINT}; `lore check --all` judges every line")
    return base


def _default_base(repo: Repo) -> str:
    usual = next(filter(repo.find_commit, _USUAL_BASES), None)
    if repo.find_commit("origin/HEAD"):
        default = repo.lines("rev-parse", "--abbrev-ref", "origin/HEAD")[0]
        # A clone takes as origin's default whichever branch its source had checked out.
        is_suspect = default not in _USUAL_BASES and _is_this_branch(repo, default)
        if not (usual and is_suspect and repo.commit(usual) != repo.commit(default)):
            return default
    if usual is None:
        raise GitError(
            "origin has no default branch, and there is no main or master", hint=_BASE_HINT
        )
    return usual


def _is_this_branch(repo: Repo, base: str) -> bool:
    """Say whether the base is the current branch or a remote's copy of it."""
    branch = current_branch(repo)
    # A commit's hash has no such name, and then the commits decide.
    ref = "".join(repo.lines("rev-parse", "--symbolic-full-name", base))
    if branch == "HEAD" or not ref.startswith(("refs/heads/", "refs/remotes/")):
        return repo.commit(base) == repo.head
    if ref.startswith("refs/remotes/"):
        return ref.split("/", 3)[-1] == branch.removeprefix("refs/heads/")
    return ref == branch


def _has_work(repo: Repo) -> bool:
    """Say whether anything is uncommitted, besides an empty new file such as the report's own."""
    files = (repo.on_disk(path) for path in repo.untracked_files())
    empty = sum(os.path.isfile(file) and not os.path.getsize(file) for file in files)
    return len(changed_since(repo, "HEAD")) > empty
