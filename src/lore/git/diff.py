"""Read what a commit or the work tree changed, by file and by line."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore.errors import GitError
from lore.git.log import RawChange, read_raw
from lore.git.process import (
    OLD_TEXT,
    RENAMES,
    MissingObjectError,
    as_input,
    ask,
    decode,
    decode_path,
    meanwhile,
    note_loss,
    read_available,
)
from lore.git.repo import Repo

# Each flag overrides a setting of the user's. Git takes a larger file for binary, and skips it.
# Quoted names keep their bytes, even where those are not UTF-8.
PATCH_SETTINGS = ("-c", "core.bigFileThreshold=2m", "-c", "core.quotePath=true")
PATCH_FLAGS = (
    *("-p", "-U0", "--inter-hunk-context=0", "--no-color", "--no-ext-diff", "--no-textconv"),
    *("--no-relative", "--src-prefix=a/", "--dst-prefix=b/", "--ignore-submodules"),
    "--diff-algorithm=myers",
)


class Hunk(NamedTuple):
    """`start` is the first removed line, counted from 1, or the line after which it only adds."""

    start: int
    removed: list[str]
    added: list[str]
    # The line that begins the function around it, by git's guess.
    heading: str = ""


class Patch(NamedTuple):
    """What changed in a file. `old_path` is empty for a new one, and `path` for a deleted one."""

    old_path: str
    path: str
    # The hunks as git prints them, with the name of the function that each is in.
    text: str

    def hunks(self) -> list[Hunk]:
        """Lines of context are passed over. `GIT_DIFF_OPTS` can add them, whatever the flags."""
        hunks: list[Hunk] = []
        passed, is_open, heading = 0, False, ""
        for line in self.text.split("\n"):
            if header := re.match(r"@@ -(\d+)(,0)?", line):
                passed, is_open = int(header[1]) - (not header[2]), False
                heading = line[2:].partition("@@")[2]
            elif line.startswith(("-", "+")):
                is_removed = line[0] == "-"
                if not is_open:
                    hunks.append(Hunk(passed + is_removed, [], [], heading))
                (hunks[-1].removed if is_removed else hunks[-1].added).append(line[1:])
                passed, is_open = passed + is_removed, True
            elif not line.startswith("\\"):
                passed, is_open = passed + 1, False
        return hunks

    def only(self, texts: Sequence[str]) -> "Patch":
        """Keep the hunks that have one of these texts, or all if a formatter has left none."""
        hunks = f"\n{self.text}".split("\n@@")[1:]
        own = [each for each in hunks if any(text in each.partition("\n")[2] for text in texts)]
        return self._replace(text="@@" + "\n@@".join(own)) if own else self


def commit_patches(
    repo: Repo, commits: Sequence[str], paths: Sequence[str] = (), seconds: float | None = None
) -> dict[str, list[Patch]]:
    """Each commit against its first parent. One whose objects are missing is left out.

    Raises TimeoutError after `seconds`.
    """
    found: dict[str, list[Patch]] = {}
    # Before git 2.31, `diff-tree` compares a merge with one parent only if it is given that one.
    listing = ("rev-list", "--no-walk=unsorted", "--parents", "--stdin")
    listed = decode(repo.read(*listing, stdin=as_input(commits))) if commits else ""
    pairs = [" ".join(line.split()[:2]) for line in listed.splitlines()]
    shape = ["--stdin", "-r", "--root", "--always", repo.rename_flag()]
    args = [*PATCH_SETTINGS, "diff-tree", *shape, *PATCH_FLAGS, "--", *map(repo.real_name, paths)]
    while pairs:
        output, is_whole = read_available(repo.root, args, OLD_TEXT, as_input(pairs), seconds)
        parts = re.split(r"(?m)^([0-9a-f]{40,64})$", decode(output))
        read = list(zip(parts[1::2], parts[2::2], strict=True))
        # Git stops at a missing object, perhaps in the middle of the last commit that it names.
        found.update((c, list(read_patches(text))) for c, text in (read if is_whole else read[:-1]))
        pairs = [] if is_whole else pairs[max(len(read), 1) :]
    return found


def working_patches(repo: Repo, base: str, paths: Sequence[str] = ()) -> list[Patch]:
    """The tracked files in the work tree, against a commit."""
    names = map(repo.real_name, paths)
    args = [*PATCH_SETTINGS, "diff-index", repo.rename_flag(), *PATCH_FLAGS, base, "--", *names]
    output, _ = read_available(repo.root, args, OLD_TEXT)
    return list(read_patches(decode(output)))


def read_patches(text: str) -> Iterator[Patch]:
    for part in f"\n{text}".split("\ndiff --git ")[1:]:
        head, mark, hunks = part.partition("\n@@")
        if names := re.search(r"\n--- (.*)\n\+\+\+ (.*)", head):
            yield Patch(_name(names[1]), _name(names[2]), mark[1:] + hunks)


def _name(printed: str) -> str:
    """Git ends a name that has spaces with a tab, and quotes one that has unusual characters."""
    printed = printed.removesuffix("\t")
    if printed.startswith('"'):
        printed = decode_path(printed[1:-1].encode().decode("unicode_escape").encode("latin-1"))
    return "" if printed == "/dev/null" else printed[2:]


# Each of these overrides a setting of the user's.
_PLAIN_DIFF = (
    "-z",
    "--raw",
    "--no-abbrev",
    "--no-relative",
    "--no-ext-diff",
    "--no-textconv",
    "-l1000",
)
# So many paths fit on any command line.
_MOST_NAMED = 200


class Touched(NamedTuple):
    # By its name now, the name that a file had; None if it is new.
    origins: dict[str, str | None]
    deleted: list[str]
    # Git pairs none of these with a deleted file, so one may still be a rename.
    untracked: list[str]


def touched_since(repo: Repo, commit: str, *, staged: bool) -> Touched:
    """`commit` is empty in a repository that has none."""
    untracked = [] if staged else repo.untracked_files()
    origins: dict[str, str | None] = dict.fromkeys(untracked)
    # With no input, that is the empty tree.
    start = commit or repo.lines("hash-object", "-t", "tree", "--stdin")[0]
    sides = [*["--cached"] * staged, start]
    try:
        found = _differences(repo, "diff", "--no-renames", *sides, "--")
    except MissingObjectError:
        # This one reads no blob, so it also lists a file that was only touched.
        found = _differences(repo, "diff-index", "--no-renames", *sides, "--")
    renames = _renames(repo, sides, found)
    moved = set(renames.values())
    deleted = []
    for status, path, *_ in found:
        if status == "A":
            origins[path] = renames.get(path)
        elif status != "D" or path in origins:
            origins[path] = path
        elif path not in moved:
            deleted.append(path)
    return Touched(origins, deleted, [path for path in untracked if not origins[path]])


def _renames(repo: Repo, sides: list[str], found: list[RawChange]) -> dict[str, str]:
    """Old names by new. Git takes quadratic time over equal files, so those are paired here."""
    gone = [each for each in found if each.status == "D"]
    added = [each for each in found if each.status == "A"]
    renames: dict[str, str] = {}
    # Among equal files, the one whose path ends most alike is the source.
    for depth in (3, 2, 1, 0):
        sources: dict[tuple[str, ...], list[str]] = {}
        for each in reversed(gone if added else ()):
            sources.setdefault(_likeness(each, depth), []).append(each.path)
        for each in added:
            if same := sources.get(_likeness(each, depth)):
                renames[each.path] = same.pop()
        taken = set(renames.values())
        gone = [each for each in gone if each.path not in taken]
        added = [each for each in added if each.path not in renames]
    if gone and added:
        rest = {each.path for each in (*gone, *added)}
        only = map(repo.real_name, rest) if len(rest) <= _MOST_NAMED else ()
        try:
            alike = _differences(repo, "diff", repo.rename_flag(), *sides, "--", *only)
        except MissingObjectError:
            # Git cannot say how alike two files are. The exact renames stand.
            note_loss(RENAMES)
            return renames
        for each in alike:
            if each.status == "R" and each.path in rest:
                renames[each.path] = each.old_path
    return renames


def _likeness(difference: RawChange, depth: int) -> tuple[str, ...]:
    blob = difference.old_blob if difference.status == "D" else difference.new_blob
    return blob, *difference.path.split("/")[::-1][:depth]


def _differences(repo: Repo, command: str, *args: str) -> list[RawChange]:
    output = repo.read(command, *_PLAIN_DIFF, "--ignore-submodules", *args)
    return [change for _, changes in read_raw(output) for change in changes]


def commits_being_merged(repo: Repo) -> list[str]:
    return repo.state_file("MERGE_HEAD").split()


_MOST_COUNTED = 1 << 20


def fork_point(repo: Repo, base: str) -> str:
    """The commit at which HEAD and `base` parted."""
    commit = repo.commit(base)
    output = ask(repo.root, ["merge-base", commit, repo.head]) if repo.head else None
    if not output:
        hint = "if this is a shallow clone, fetch more of it"
        raise GitError(f"{base} and HEAD share no history", hint=hint)
    return decode(output).strip()


def name_before_staging(repo: Repo, path: str) -> str | None:
    """What HEAD calls a file whose rename is staged."""
    return staged_renames(repo).get(path)


def staged_renames(repo: Repo) -> dict[str, str]:
    """The name that HEAD has for each file whose rename is staged."""
    if not repo.head:
        return {}
    args = ["diff-index", "--cached", "-z", "--name-status", "--diff-filter=R"]
    fields = repo.paths(*args, repo.rename_flag(), repo.head, "--")
    return dict(zip(fields[2::3], fields[1::3], strict=True))


def lines_changed_since(repo: Repo, commit: str) -> dict[str, int]:
    """For each file that differs, new ones too. With no commit, every file is new."""
    counts = {}
    listing = ("-z", "--others", "--exclude-standard", *([] if commit else ["--cached"]))
    for path in repo.paths("ls-files", *listing):
        full = repo.on_disk(path)
        if os.path.isfile(full) and not os.path.islink(full):
            with open(full, "rb") as file:
                start = file.read(_MOST_COUNTED)
            counts[path] = 0 if b"\0" in start else start.count(b"\n")
    shape = ("-z", "--numstat", "--no-renames", "--no-ext-diff", "--no-textconv")
    try:
        lines = repo.paths("diff", *shape, commit, "--") if commit else []
    except MissingObjectError:
        # Lines cannot be counted if a blob is missing, but the files are still known.
        return dict.fromkeys(_differing(repo, commit), 0) | counts
    for line in lines:
        added, removed, path = line.split("\t", 2)
        counts[path] = int(added) + int(removed) if added.isdigit() else 0
    return counts


def changed_since(repo: Repo, base: str) -> list[str]:
    """Committed, staged, unstaged and new files. A renamed one comes under both names."""
    if base == "HEAD" and not repo.head:
        return sorted({*repo.paths("ls-files", "-z"), *repo.untracked_files()})
    start = repo.head if base == "HEAD" else fork_point(repo, base)
    with meanwhile(repo.root, ["ls-files", "-z", "--others", "--exclude-standard"]) as untracked:
        return sorted({*_differing(repo, start), *map(decode_path, untracked())})


def _differing(repo: Repo, commit: str) -> list[str]:
    args = ("-z", "--name-only", "--no-renames", "--no-ext-diff", commit, "--")
    try:
        return repo.paths("diff", *args)
    except MissingObjectError:
        # This one reads no blob, so it also lists a file that was only touched.
        return repo.paths("diff-index", *args)
