"""Ordinary commits, as statements. They are read only when a feature asks for them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lore.git.log import stream_commits
from lore.index import commits, graph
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
from lore.text.plain import iso_day

# The title of a longer pull request says little about one of its commits.
_LONGEST_BRANCH = 8


class PlainCommit(NamedTuple):
    hash: str
    time: int
    message: str


def message_of(memory: Memory, commit: PlainCommit) -> PlainMessage:
    """What the commit says. One with no body takes its pull request's words from its merge."""
    return messages_of(memory, [commit])[0]


def messages_of(memory: Memory, plain: Sequence[PlainCommit]) -> list[PlainMessage]:
    """Like `message_of`, with at most one git process for all the commits."""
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
    """The message of a reverted commit or a withdrawn record may state a rule that ended."""
    memory.lifecycle.load_reverts(rows := commits.rows(memory.db, [commit]))
    is_reverted = any(map(memory.lifecycle.is_reverted, rows))
    return is_reverted or any(not record.is_active or record.withdrawn for record in records)


def revert_message(memory: Memory, commit: PlainCommit) -> PlainMessage | None:
    """For a revert: the name of the change, never that of its merge, and the revert's reason."""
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


def _title_of_merge(memory: Memory, merge: str) -> str | None:
    """Its pull request's title, or else the subject of the first commit that it brought in."""
    node = graph.by_hash(memory.db, merge)
    first, *others = node.parents.split() if node else [""]
    subject, _, body = read_commits(memory, [merge])[0].message.partition("\n")
    if subject.startswith("Merge pull request") and body.strip():
        return body.strip().partition("\n")[0]
    brought = [each.subject for each in graph.only_in(memory.db, others, [first])]
    return next((each for each in reversed(brought) if not each.startswith("Merge ")), None)


def read_commits(memory: Memory, hashes: Sequence[str]) -> list[PlainCommit]:
    batches = stream_commits(memory.repo, ["--no-walk=unsorted", *hashes]) if hashes else ()
    return [PlainCommit(raw[0], int(raw[2] or 0), raw[4]) for batch in batches for raw in batch]


def as_statement(commit: PlainCommit, message: PlainMessage, kind: str = "change") -> Statement:
    day = iso_day(commit.time)
    return Statement(
        commit.hash[:7], "commit", kind, message.told, commit=commit.hash, day=day, layer="DEC"
    )
