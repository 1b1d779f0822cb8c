"""Read ordinary commits and reverts as statements, when a feature asks for them."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple, TypeVar

from lore.git.checkout import content_at
from lore.git.diff import Patch, commit_patches, compare, files_of_commits
from lore.git.log import read_named
from lore.index import commits, graph
from lore.index.commits import RevertCommit
from lore.index.file_history import PastCommit
from lore.language.words import identifiers
from lore.memory.lifecycle import RecordState
from lore.memory.session import Memory
from lore.sources.commits import (
    PlainMessage,
    may_be_pull_request,
    read_plain,
    with_pull_request,
)
from lore.statement import Statement
from lore.text.line_prints import is_code, line_print
from lore.text.plain import iso_day

# The title of a longer pull request says little about one of its commits.
_LONGEST_BRANCH = 8
# The share of its lines or new words that must be there again for a change to count as back.
_CAME_BACK = 0.7
# A pin is overtaken once no more than this share of the lines that the revert restored is left.
_OVERTAKEN = 0.5
# A revert is told unasked while so much of its files, and of the lines it restored, is left.
_LEAST_KEPT = 0.6
# Whatever a revert's body says is likely its reason, so a low chance will do.
_MAY_SAY_WHY = 0.15
# A commit to more files than this is a reason for none of them.
MOST_FILES = 20
T = TypeVar("T")


class PlainCommit(NamedTuple):
    hash: str
    time: int
    message: str


class Reverted(NamedTuple):
    statement: Statement
    # The files of the reverted change, if the revert changed others too.
    paths: list[str] | None
    # Why it is not worth telling unasked. It is empty if it is.
    objection: str


class Worded(NamedTuple):
    statement: Statement
    message: PlainMessage


def worded(
    memory: Memory, past: PastCommit, records: Iterable[RecordState], about: Set[str] = frozenset()
) -> Worded | None:
    """Return what a commit says, unless it is withdrawn. `about` guides the choice of sentences."""
    if is_withdrawn(memory, past.hash, records):
        return None
    commit = PlainCommit(past.hash, past.time, past.message)
    if message := revert_message(memory, commit):
        return Worded(as_statement(commit, message, "reverted"), message)
    (message,) = messages_of(memory, [commit], about)
    return Worded(as_statement(commit, message), message)


def messages_of(
    memory: Memory, plain: Sequence[PlainCommit], about: Set[str] = frozenset()
) -> list[PlainMessage]:
    """Return what each commit says. One with no body takes its pull request's words."""
    own = {commit.hash: read_plain(commit.message, about=about) for commit in plain}
    merges = {
        commit: merge.hash
        for commit, message in own.items()
        if not message.reason
        and (merge := graph.merge_that_brought(memory.db, commit, _LONGEST_BRANCH))
        and may_be_pull_request(merge.subject)
    }
    texts = {each.hash: each.message for each in read_commits(memory, sorted({*merges.values()}))}
    for commit, merged in merges.items():
        own[commit] = with_pull_request(own[commit], texts[merged], about)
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


def reverted_changes(memory: Memory, reverts: list[RevertCommit]) -> list[Reverted]:
    """Tell each revert by what it reverted and why, unless that change is back or overtaken."""
    repo, found = memory.repo, []
    # A commit that reverts several others comes once for each.
    by_hash = {each.hash: each for each in reverts}
    hashes = list(by_hash)
    targets = {own: (commits.revert_of(memory.db, own) or ("", None))[1] for own in hashes}
    touched = files_of_commits(repo, list(filter(None, targets.values())))
    patches = commit_patches(repo, hashes)
    for commit in read_commits(memory, hashes):
        revert = by_hash[commit.hash]
        every, tried = patches.get(commit.hash, []), touched.get(targets[commit.hash] or "", ())
        # A revert may do other work too. If a rename hides which part is the revert, all counts.
        own = [each for each in every if (each.path or each.old_path) in tried] or every
        message = revert_message(memory, commit)
        if message and (kept := _share_kept(memory, revert, own[:MOST_FILES], message)) is not None:
            paths = [each.path or each.old_path for each in own] if own != every else None
            objection = _objection(memory, revert, own, message, kept)
            found.append(Reverted(as_statement(commit, message, "reverted"), paths, objection))
    return found


def _objection(
    memory: Memory, revert: RevertCommit, patches: list[Patch], message: PlainMessage, kept: float
) -> str:
    if len(patches) > MOST_FILES:
        return "changed many files"
    if kept < _LEAST_KEPT:
        return "the code has changed much since"
    # While it is the last thing that happened to its files, the next edit may be a retry.
    is_due = message.why_in_body >= _MAY_SAY_WHY or (
        not message.is_tidying and _is_last(memory, revert, patches)
    )
    return "" if is_due else "gives no reason"


def _share_kept(
    memory: Memory, revert: RevertCommit, patches: list[Patch], message: PlainMessage
) -> float | None:
    """Return how much of the code around a revert is left, or None if it is back or overtaken."""
    files, lines, words, restored, is_pin = _Tally(), _Tally(), _Tally(), _Tally(), True
    for patch in patches:
        hunks, path = patch.hunks(), patch.path or patch.old_path
        out = _Code.of([line for hunk in hunks for line in hunk.removed])
        back = _Code.of([line for hunk in hunks for line in hunk.added])
        then = _Code.at(memory, revert.hash, path)
        now = _Code.at(memory, memory.repo.head, _name_now(memory, path, revert))
        removed, added = out.lines - back.lines, back.lines - out.lines
        # A change that only deleted lines is back if those lines have gone again.
        lines.add(removed or added, now.lines - then.lines if removed else then.lines - now.lines)
        words.add(Counter(out.words - then.words), Counter(now.words))
        restored.add(added, now.lines)
        files.add(then.lines, now.lines)
        is_pin &= out.words == back.words
    is_overtaken = (is_pin or message.is_tidying) and restored.share(unknown=1) <= _OVERTAKEN
    if is_overtaken or max(lines.share(), words.share()) >= _CAME_BACK:
        return None
    return min(files.share(unknown=1), restored.share(unknown=1))


def _is_last(memory: Memory, revert: RevertCommit, patches: list[Patch]) -> bool:
    paths = [each.path or each.old_path for each in patches[:MOST_FILES]]
    return not compare(memory.repo, "diff-tree", ["-r", revert.hash, memory.repo.head], paths)


class _Code(NamedTuple):
    """The prints and the identifiers of some lines, without their comments."""

    lines: Counter[int]
    words: set[str]

    @classmethod
    def of(cls, lines: list[str]) -> "_Code":
        code = [(number, line) for line in lines if is_code(number := line_print(line))]
        text = "\n".join(line for _, line in code)
        return cls(Counter(number for number, _ in code), identifiers(text))

    @classmethod
    def at(cls, memory: Memory, commit: str, path: str) -> "_Code":
        return cls.of(content_at(memory.repo, commit, path).decode(errors="replace").split("\n"))


class _Tally:
    """Counts how many of the things sought were found."""

    def __init__(self) -> None:
        self._sought = self._found = 0

    def add(self, sought: Counter[T], present: Counter[T]) -> None:
        self._sought += sought.total()
        self._found += (sought & present).total()

    def share(self, unknown: float = 0) -> float:
        return self._found / self._sought if self._sought else unknown


def _name_now(memory: Memory, path: str, revert: RevertCommit) -> str:
    files = memory.files
    if not (path_id := files.id_of(path)):
        return path
    names = files.with_later_names([files.period_at(path_id, revert.depth)])
    return files.path_of(max(names, key=lambda each: not files.renamed_to(each)).path_id)


def _title_of_merge(memory: Memory, merge: str) -> str | None:
    """Return its pull request's title, or else the subject of the first commit that it brought."""
    node = graph.by_hash(memory.db, merge)
    first, *others = node.parents.split() if node else [""]
    subject, _, body = read_commits(memory, [merge])[0].message.partition("\n")
    if subject.startswith("Merge pull request") and body.strip():
        return body.strip().partition("\n")[0]
    brought = [each.subject for each in graph.only_in(memory.db, others, [first])]
    return next((each for each in reversed(brought) if not each.startswith("Merge ")), None)
