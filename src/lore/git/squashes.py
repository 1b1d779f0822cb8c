"""Find branches that were merged by squash. Git keeps no link to them, so content is the proof."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from lore.git.diff import read_changes
from lore.git.log import read_log
from lore.git.process import OLD_TEXT, as_input, ask, attempt, decode, read_available
from lore.git.repo import Repo

_SECONDS_FOR_UNREACHABLE = 5
# How the reflog begins its note on a command that replaces commits.
_REWRITES = ("commit (amend)", "reset", "rebase", "pull --rebase")
# The subjects that git gives to the commits of a stash, which are no version of a branch.
_STASH = r"(?:WIP on|On|index on|untracked files on) (?:\S+|\(no branch\)): "
# The blob of each changed file, before and after.
Changes = dict[str, tuple[str, str]]


class Squashed(NamedTuple):
    """`commit` is in HEAD's history, and holds the work of the branch's `commits` up to `tip`."""

    commit: str
    tip: str
    commits: tuple[str, ...]
    files: tuple[str, ...]
    is_reverted: bool


class _Commit(NamedTuple):
    parents: list[str]
    time: int
    message: str


class _Move(NamedTuple):
    old: str
    new: str
    time: int
    action: str


def find_squashed(
    repo: Repo, is_wanted: Callable[[str], bool], warn: Callable[[str], None]
) -> list[Squashed]:
    """Return the squashes of branches that have a wanted commit message, oldest first."""
    starts = as_input([*_dangling(repo, warn), f"^{repo.head}"])
    outside = _log(repo, "--exclude=refs/notes/*", "--all", "--reflog", "--stdin", stdin=starts)
    wanted = _wanted(outside, is_wanted)
    # A commit with no record may be what took the place of one, so every commit is a candidate.
    bases = _bases(repo, outside) if wanted else {}
    if not (forks := {bases[name] for name in wanted if name in bases}):
        return []
    oldest = _merge_base(repo, "--octopus", *forks)
    inside = _log(repo, "--no-merges", repo.head, *([f"^{oldest}"] if oldest else []))
    landed = _changes(repo, inside)
    by_first_file: dict[str, list[str]] = {}
    for commit, changes in landed.items():
        by_first_file.setdefault(min(changes), []).append(commit)
    proof = _Proof(repo)
    matches: dict[str, list[str]] = {}
    for tip, work in _changes(repo, (f"{tip} {base}" for tip, base in bases.items())).items():
        for commit in (each for path in work for each in by_first_file.get(path, ())):
            if proof.is_squash(commit, landed[commit], tip, work):
                matches.setdefault(commit, []).append(tip)
    found, order, versions = [], list(inside), _Versions(repo, outside)
    for commit in sorted(matches, key=order.index):
        tip = versions.merged(matches[commit], inside[commit].time)
        if tip not in wanted:
            continue
        is_reverted = any(
            f"This reverts commit {commit}" in inside[later].message
            or proof.undoes(landed.get(later, {}), landed[commit])
            for later in order[order.index(commit) + 1 :]
        )
        own = tuple(repo.lines("rev-list", tip, f"^{repo.head}", "--"))
        found.append(Squashed(commit, tip, own, tuple(landed[commit]), is_reverted))
    return found


class _Proof:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._edit = cache(self._read_edit)

    def is_squash(self, commit: str, landed: Changes, tip: str, work: Changes) -> bool:
        """Say whether the commit does nothing but the branch's work, and leaves none of it out."""
        return (
            landed.keys() <= work.keys()
            and all(self._is_same(landed[path], work[path]) for path in landed)
            # The rest may have landed earlier, as with a branch that is stacked on another.
            and all(self._has(commit, path, work[path][1]) for path in work.keys() - landed.keys())
            and _merge_base(self._repo, commit, tip) != commit
        )

    def undoes(self, later: Changes, earlier: Changes) -> bool:
        return earlier.keys() <= later.keys() and all(
            self._is_same(later[path], (new, old)) for path, (old, new) in earlier.items()
        )

    def _is_same(self, ours: tuple[str, str], theirs: tuple[str, str]) -> bool:
        if ours[1] == theirs[1]:
            return True
        return bool(edit := self._edit(*ours)) and edit == self._edit(*theirs)

    def _has(self, commit: str, path: str, blob: str) -> bool:
        listed = self._repo.read("ls-tree", commit, "--", self._repo.real_name(path)).split()
        return decode(listed[2]) == blob if listed else not blob.strip("0")

    def _read_edit(self, old: str, new: str) -> list[bytes]:
        """Return the lines added and removed, without their places. Only text files have any."""
        options = ["-U0", "--no-ext-diff", "--no-textconv", "--no-color"]
        if not (old.strip("0") and new.strip("0")):
            return []
        output = read_available(self._repo.root, ["diff", *options, old, new], OLD_TEXT)[0]
        hunks = output.partition(b"\n@@")[2]
        return re.findall(rb"(?m)^[+-].*", hunks)


class _Versions:
    """Chooses among commits with the same content, such as the versions of an amended one."""

    def __init__(self, repo: Repo, commits: dict[str, _Commit]) -> None:
        self._commits = commits
        self._depth = {name: number for number, name in enumerate(commits)}
        self._named = set(repo.lines("rev-list", "--all", f"^{repo.head}", "--"))
        self._moves = _moves(repo)

    def merged(self, tips: list[str], merged_at: int) -> str:
        """Return the version that was current at the time of the squash."""
        in_time = [tip for tip in tips if self._commits[tip].time <= merged_at] or tips[:1]
        rewritten: set[str] = set()
        reached: dict[str, tuple[int, int]] = {}
        for number, move in enumerate(self._moves):
            if move.time <= merged_at and move.old != move.new:
                if move.action.startswith(_REWRITES):
                    rewritten.add(move.old)
                # To look at an old version, or to give it a name, does not bring it back.
                if not move.action.startswith(("checkout", "branch")):
                    rewritten.discard(move.new)
                    reached[move.new] = move.time, number

        def recency(tip: str) -> tuple[int, ...]:
            when = max(reached.get(tip, (0, -1)), (self._commits[tip].time, -1))
            return tip not in rewritten, *when, tip in self._named, self._depth[tip]

        return max(in_time, key=recency)


def _moves(repo: Repo) -> list[_Move]:
    """Return what the reflog says of HEAD, oldest first."""
    rows = read_log(repo, "%H %gd %gs", ["--walk-reflogs", "--date=unix", "HEAD"])
    moves, old = [], ""
    for new, selector, action in reversed(rows):
        moves.append(_Move(old, new, int(selector.rpartition("{")[2].rstrip("}")), action))
        old = new
    return moves


def _dangling(repo: Repo, warn: Callable[[str], None]) -> list[str]:
    args = ["fsck", "--connectivity-only", "--dangling", "--no-progress"]
    try:
        code, output, _ = attempt(repo.root, args, seconds=_SECONDS_FOR_UNREACHABLE)
    except TimeoutError:
        warn("commits that no ref or reflog reaches were not searched, as that took too long")
        return []
    if code:
        warn("some commits that no ref or reflog reaches may be missed, as `git fsck` failed")
    return re.findall(r"(?m)^dangling commit (\w+)$", decode(output))


def _log(repo: Repo, *revisions: str, stdin: bytes = b"") -> dict[str, _Commit]:
    """Return some commits by hash, parents before their children."""
    rows = read_log(repo, "%H %P %ct %B", ["--topo-order", "--reverse", *revisions], stdin=stdin)
    return {name: _Commit(up.split(), int(time or 0), text) for name, up, time, text in rows}


def _wanted(outside: dict[str, _Commit], is_wanted: Callable[[str], bool]) -> set[str]:
    """Return the commits that have a wanted message, or that come after one."""
    found: set[str] = set()
    for name, (parents, _, message) in outside.items():
        if is_wanted(message) or not found.isdisjoint(parents):
            found.add(name)
    return found


def _bases(repo: Repo, outside: dict[str, _Commit]) -> dict[str, str]:
    """Return where each commit left HEAD's history."""
    bases: dict[str, str] = {}
    for name, (parents, _, message) in outside.items():
        if re.match(_STASH, message) or not parents:
            continue
        if len(parents) == 1 and (parents[0] in bases or parents[0] not in outside):
            bases[name] = bases.get(parents[0], parents[0])
        elif base := _merge_base(repo, name, repo.head):
            bases[name] = base
    return bases


def _merge_base(repo: Repo, *args: str) -> str:
    return decode(ask(repo.root, ["merge-base", *args]) or b"").strip()


def _changes(repo: Repo, commits: Iterable[str]) -> dict[str, Changes]:
    """Compare each commit with its parent, or with the commit named after it on its line."""
    args = ("diff-tree", "--stdin", "-r", "-z", "--raw", "--no-abbrev", "--no-renames")
    diffs = read_changes(repo.read(*args, stdin=as_input(commits)))
    return {commit: {c.path: (c.old_blob, c.new_blob) for c in files} for commit, files in diffs}
