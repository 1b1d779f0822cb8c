"""Find branches that were merged by squash. Git keeps no link to them, so content is the proof."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from lore.git.process import as_input, attempt, decode, decode_path
from lore.git.repo import Repo

_SECONDS_FOR_UNREACHABLE = 5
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


def find_squashed(
    repo: Repo, is_wanted: Callable[[str], bool], warn: Callable[[str], None]
) -> list[Squashed]:
    """Return the squashes of branches that have a wanted commit message, oldest first."""
    starts = as_input([*_dangling(repo, warn), f"^{repo.head}"])
    outside = _log(repo, "--exclude=refs/notes/*", "--all", "--reflog", "--stdin", stdin=starts)
    bases = _bases(repo, outside, is_wanted)
    if not bases:
        return []
    oldest = _merge_base(repo, "--octopus", *set(bases.values()))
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
    found, order = [], list(inside)
    for commit in sorted(matches, key=order.index):
        tip = _merged_tip(repo, matches[commit], outside, inside[commit].time)
        is_reverted = any(
            f"This reverts commit {commit}" in inside[later].message
            or proof.undoes(landed.get(later, {}), landed[commit])
            for later in order[order.index(commit) + 1 :]
        )
        own = tuple(repo.lines("rev-list", tip, f"^{repo.head}", "--"))
        found.append(Squashed(commit, tip, own, tuple(landed[commit]), is_reverted))
    return found


def renamed_since(repo: Repo, commit: str) -> dict[str, str]:
    """Return the name in HEAD of each of the commit's files that has moved."""
    options = ("-r", "-z", repo.rename_flag(), "--diff-filter=R", "--name-status")
    fields = repo.paths("diff-tree", *options, commit, repo.head)
    return dict(zip(fields[1::3], fields[2::3], strict=True))


class _Proof:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._edit = cache(self._read_edit)

    def is_squash(self, commit: str, landed: Changes, tip: str, work: Changes) -> bool:
        """Whether the commit does nothing but the branch's work, and leaves none of it out."""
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
        hunks = attempt(self._repo.root, ["diff", *options, old, new])[1].partition(b"\n@@")[2]
        return re.findall(rb"(?m)^[+-].*", hunks)


def _merged_tip(repo: Repo, tips: list[str], commits: dict[str, _Commit], merged_at: int) -> str:
    """Choose among commits with the same content, such as the versions of an amended one."""
    in_time = [tip for tip in tips if commits[tip].time <= merged_at] or tips[:1]
    parents = {parent for tip in in_time for parent in commits[tip].parents}
    last = [tip for tip in in_time if tip not in parents]
    if len(last) == 1:
        return last[0]
    named = set(repo.lines("rev-list", "--all", f"^{repo.head}", "--"))
    visited = decode(attempt(repo.root, ["rev-list", "--walk-reflogs", "HEAD", "--"])[1]).split()
    recency = {commit: number for number, commit in enumerate(reversed(visited))}
    return max(last, key=lambda tip: (commits[tip].time, tip in named, recency.get(tip, -1)))


def _dangling(repo: Repo, warn: Callable[[str], None]) -> list[str]:
    args = ["fsck", "--connectivity-only", "--dangling", "--no-progress"]
    try:
        output = attempt(repo.root, args, seconds=_SECONDS_FOR_UNREACHABLE)[1]
    except TimeoutError:
        warn("commits that no ref or reflog reaches were not searched, as that took too long")
        return []
    return re.findall(r"(?m)^dangling commit (\w+)$", decode(output))


def _log(repo: Repo, *revisions: str, stdin: bytes = b"") -> dict[str, _Commit]:
    """Parents come before their children."""
    options = ("-z", "--no-notes", "--topo-order", "--reverse", "--format=%H%n%P%n%ct%n%B")
    output = decode(repo.read("log", *options, *revisions, "--", stdin=stdin))
    rows = (record.split("\n", 3) for record in output.split("\0")[:-1])
    return {name: _Commit(up.split(), int(time or 0), text) for name, up, time, text in rows}


def _bases(
    repo: Repo, outside: dict[str, _Commit], is_wanted: Callable[[str], bool]
) -> dict[str, str]:
    """Return where each wanted commit, and each commit after one, left HEAD's history."""
    bases: dict[str, str] = {}
    for name, (parents, _, message) in outside.items():
        if not (is_wanted(message) or any(parent in bases for parent in parents)):
            continue
        if len(parents) == 1 and (parents[0] in bases or parents[0] not in outside):
            bases[name] = bases.get(parents[0], parents[0])
        elif base := _merge_base(repo, name, repo.head):
            bases[name] = base
    return bases


def _merge_base(repo: Repo, *args: str) -> str:
    return decode(attempt(repo.root, ["merge-base", *args])[1]).strip()


def _changes(repo: Repo, commits: Iterable[str]) -> dict[str, Changes]:
    """Compare each commit with its parent, or with the commit named after it on its line."""
    args = ("diff-tree", "--stdin", "-r", "-z", "--raw", "--no-abbrev", "--no-renames")
    output = decode_path(repo.read(*args, stdin=as_input(commits)))
    fields: Iterator[str] = iter(output.split("\0")[:-1])
    found: dict[str, Changes] = {}
    current: Changes = {}
    for field in fields:
        if field.startswith(":"):
            old, new = field.split()[2:4]
            current[next(fields)] = old, new
        else:
            current = found.setdefault(field, {})
    return found
