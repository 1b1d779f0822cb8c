"""Read ordinary commits and reverts as statements, when a feature asks for them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lore.git.checkout import content_at
from lore.git.diff import commit_patches
from lore.git.log import read_named
from lore.index import commits, graph
from lore.index.commits import RevertCommit
from lore.memory.lifecycle import RecordState
from lore.memory.session import Memory
from lore.sources.commits import (
    PlainMessage,
    is_chore,
    may_be_pull_request,
    read_plain,
    with_pull_request,
)
from lore.statement import Statement
from lore.text.line_prints import is_code, line_print
from lore.text.plain import iso_day

# The title of a longer pull request says little about one of its commits.
_LONGEST_BRANCH = 8
# The share of its lines that must be there again for a reverted change to count as back.
_CAME_BACK = 0.8
_MOST_FILES = 20


class PlainCommit(NamedTuple):
    hash: str
    time: int
    message: str


def message_of(memory: Memory, commit: PlainCommit) -> PlainMessage:
    """Return what a commit says. One with no body takes its pull request's words."""
    return messages_of(memory, [commit])[0]


def messages_of(memory: Memory, plain: Sequence[PlainCommit]) -> list[PlainMessage]:
    """Return what each commit says, with at most one git process for all of them."""
    own = {commit.hash: read_plain(commit.message) for commit in plain}
    merges = {
        commit: merge.hash
        for commit, message in own.items()
        if not (message.reason or is_chore(message.subject))
        and (merge := graph.merge_that_brought(memory.db, commit, _LONGEST_BRANCH))
        and may_be_pull_request(merge.subject)
    }
    texts = {each.hash: each.message for each in read_commits(memory, sorted({*merges.values()}))}
    for commit, merged in merges.items():
        own[commit] = with_pull_request(own[commit], texts[merged])
    return [own[commit.hash] for commit in plain]


def is_withdrawn(memory: Memory, commit: str, records: Iterable[RecordState]) -> bool:
    """Say whether a commit was dismissed or reverted, or its record withdrawn."""
    if commit in memory.status.dismissed_commits:
        return True
    memory.lifecycle.load_reverts(rows := commits.rows(memory.db, [commit]))
    is_reverted = any(map(memory.lifecycle.is_reverted, rows))
    return is_reverted or any(not record.is_active or record.withdrawn for record in records)


def revert_message(memory: Memory, commit: PlainCommit) -> PlainMessage | None:
    """Return the name of the change that a commit reverted, with the reason, if it is a revert."""
    if not (reverted := commits.revert_of(memory.db, commit.hash)):
        return None
    subject, target = reverted
    if subject.startswith(("Revert ", "Reapply ")):
        return None
    if target and subject.startswith("Merge "):
        subject = _title_of_merge(memory, target) or subject
    own, _, body = commit.message.strip().partition("\n")
    message = read_plain(commit.message, subject)
    # A revert with a subject of its own often gives its reason there.
    is_retitled = not (message.reason or own.lower().startswith("revert"))
    return read_plain(f"{subject}\n{own}\n\n{body}", subject) if is_retitled else message


def read_commits(memory: Memory, hashes: Sequence[str]) -> list[PlainCommit]:
    rows = read_named(memory.repo, "%H %at %B", hashes)
    return [PlainCommit(commit, int(time or 0), message) for commit, time, message in rows]


def as_statement(commit: PlainCommit, message: PlainMessage, kind: str = "change") -> Statement:
    day = iso_day(commit.time)
    return Statement(
        commit.hash[:7], "commit", kind, message.told, commit=commit.hash, day=day, layer="DEC"
    )


def reverted_changes(memory: Memory, reverts: list[RevertCommit]) -> list[Statement]:
    """Tell each revert by what it reverted and why, unless that change is back."""
    returned = _came_back(memory, reverts)
    found = []
    for commit in read_commits(memory, [r.hash for r in reverts if r.hash not in returned]):
        message = revert_message(memory, commit)
        if message and (message.reason or not is_chore(message.subject)):
            found.append(as_statement(commit, message, "reverted"))
    return found


def _came_back(memory: Memory, reverts: list[RevertCommit]) -> set[str]:
    """Return the reverts whose removed lines are in their files again, by whichever commit."""
    repo, files, found = memory.repo, memory.files, set()
    patches = commit_patches(repo, [each.hash for each in reverts])
    for revert in reverts:
        tried, there = 0, 0
        for patch in patches.get(revert.hash, [])[:_MOST_FILES]:
            hunks = patch.hunks()
            removed = Counter(line_print(line) for hunk in hunks for line in hunk.removed)
            added = Counter(line_print(line) for hunk in hunks for line in hunk.added)
            path = patch.path or patch.old_path
            before = _prints(content_at(repo, revert.hash, path))
            if path_id := files.id_of(path):
                names = files.with_later_names([files.period_at(path_id, revert.depth)])
                path = files.path_of(max(names, key=lambda t: not files.renamed_to(t)).path_id)
            now = _prints(content_at(repo, repo.head, path))
            # A change that only deleted lines is back if those lines have gone again.
            gone, again = (
                (removed - added, now - before) if removed - added else (added, before - now)
            )
            tried += sum(count for number, count in gone.items() if is_code(number))
            there += sum(count for number, count in (gone & again).items() if is_code(number))
        if tried and there >= _CAME_BACK * tried:
            found.add(revert.hash)
    return found


def _prints(content: bytes) -> Counter[int]:
    return Counter(map(line_print, content.decode(errors="replace").split("\n")))


def _title_of_merge(memory: Memory, merge: str) -> str | None:
    """Return its pull request's title, or else the subject of the first commit that it brought."""
    node = graph.by_hash(memory.db, merge)
    first, *others = node.parents.split() if node else [""]
    subject, _, body = read_commits(memory, [merge])[0].message.partition("\n")
    if subject.startswith("Merge pull request") and body.strip():
        return body.strip().partition("\n")[0]
    brought = [each.subject for each in graph.only_in(memory.db, others, [first])]
    return next((each for each in reversed(brought) if not each.startswith("Merge ")), None)
