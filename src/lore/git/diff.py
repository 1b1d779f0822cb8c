"""Read git's diffs, as lists of files and as patches."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from lore.errors import GitError
from lore.git.process import (
    FILE_LISTS,
    OLD_TEXT,
    MissingObjectError,
    as_input,
    ask,
    decode,
    decode_path,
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
_RAW_FLAGS = ("-z", "--raw", "--no-abbrev", "--no-relative", "--no-ext-diff", "--no-textconv")
_SUBMODULE, _ABSENT = "160000", "000000"
_MOST_COUNTED = 1 << 20


class FileChange(NamedTuple):
    """One file in a diff. Its blob is all zeros if only the disk has the content."""

    # Git's letter.
    status: str
    path: str
    # Empty unless the file was renamed.
    old_path: str
    # These are empty if git was asked for `--name-status`.
    old_mode: str = ""
    new_mode: str = ""
    old_blob: str = ""
    new_blob: str = ""

    @property
    def is_submodule(self) -> bool:
        return {self.old_mode, self.new_mode} <= {_SUBMODULE, _ABSENT}


class Hunk(NamedTuple):
    """Some lines in a row that changed.

    `start` is the first removed line, counted from 1, or the line after which it only adds.
    """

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

    @classmethod
    def of_new_file(cls, path: str, text: str) -> "Patch":
        return cls("", path, "@@ -0,0 +1 @@\n+" + text.replace("\n", "\n+"))

    def hunks(self) -> list[Hunk]:
        """Parse the text. `GIT_DIFF_OPTS` can add lines of context, which are passed over."""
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


class BlobPatch(NamedTuple):
    """A file's hunks, with lines of context."""

    path: str
    old_blob: str
    new_blob: str
    text: str


def read_changes(output: bytes) -> Iterator[tuple[str, list[FileChange]]]:
    """Parse `-z` with `--raw` or `--name-status` into each commit's hash and changes.

    A diff of two sides comes under an empty hash.
    """
    commit, changes = "", list[FileChange]()
    fields = iter(decode_path(output).split("\0")[:-1])
    for field in fields:
        facts: Sequence[str] = ()
        if field[0] in "0123456789abcdef":
            if commit or changes:
                yield commit, changes
            commit, changes = field, []
            continue
        if field[0] == ":":
            *facts, field = field[1:].split()
        old_path = next(fields) if field[0] == "R" else ""
        changes.append(FileChange(field[0], next(fields), old_path, *facts))
    if commit or changes:
        yield commit, changes


def compare(
    repo: Repo, command: str, args: Sequence[str], paths: Sequence[str] = ()
) -> list[FileChange]:
    """Return the files in which two sides differ, by `diff`, `diff-index` or `diff-tree`."""
    output = repo.read(command, *_RAW_FLAGS, *args, "--", *paths)
    return [change for _, changes in read_changes(output) for change in changes]


def differing_files(repo: Repo, args: Sequence[str]) -> list[FileChange]:
    """Compare the work tree or the index with a commit, and pair no renames."""
    try:
        return compare(repo, "diff", ["--no-renames", *args])
    except MissingObjectError:
        # This one reads no blob, so it also lists a file that was only touched.
        return compare(repo, "diff-index", ["--no-renames", *args])


def changed_since(repo: Repo, base: str) -> list[str]:
    """List committed, staged, unstaged and new files. A renamed one comes under both names."""
    if base == "HEAD" and not repo.head:
        return sorted({*repo.paths("ls-files", "-z"), *repo.untracked_files()})
    start = repo.head if base == "HEAD" else fork_point(repo, base)
    tracked = [change.path for change in differing_files(repo, [start])]
    return sorted({*tracked, *repo.untracked_files()})


def lines_changed_since(repo: Repo, commit: str) -> dict[str, int]:
    """Count the changed lines of each file that differs. With no commit, every file is new."""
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
        return {change.path: 0 for change in differing_files(repo, [commit])} | counts
    for line in lines:
        added, removed, path = line.split("\t", 2)
        counts[path] = int(added) + int(removed) if added.isdigit() else 0
    return counts


def staged_renames(repo: Repo) -> dict[str, str]:
    """Return the name that HEAD has for each file whose rename is staged."""
    if not repo.head:
        return {}
    changes = compare(repo, "diff-index", ["--cached", repo.rename_flag(), repo.head])
    return {each.path: each.old_path for each in changes if each.old_path}


def renamed_since(repo: Repo, commit: str) -> dict[str, str]:
    """Return the name in HEAD of each of the commit's files that has moved."""
    changes = compare(repo, "diff-tree", ["-r", repo.rename_flag(), commit, repo.head])
    return {each.old_path: each.path for each in changes if each.old_path}


def recent_changes(repo: Repo, most: int) -> list[list[str]]:
    """Return the files that each of the newest commits changed. Merges are not edits."""
    if not repo.head:
        return []
    hashes = repo.lines("rev-list", "--no-merges", f"--max-count={most}", repo.head, "--")
    return list(files_of_commits(repo, hashes).values())


def files_of_commits(repo: Repo, commits: Sequence[str]) -> dict[str, list[str]]:
    """Return the files that each commit changed. A renamed one comes under both names."""
    if not commits:
        return {}
    args = ("diff-tree", "--stdin", "-r", "-z", "--root", "--name-status", "--no-renames")
    output, _ = read_available(repo.root, args, FILE_LISTS, as_input(commits))
    return {commit: [each.path for each in changes] for commit, changes in read_changes(output)}


def fork_point(repo: Repo, base: str) -> str:
    """Return the commit at which HEAD and `base` parted."""
    commit = repo.commit(base)
    output = ask(repo.root, ["merge-base", commit, repo.head]) if repo.head else None
    if not output:
        hint = "if this is a shallow clone, fetch more of it"
        raise GitError(f"{base} and HEAD share no history", hint=hint)
    return decode(output).strip()


def commit_patches(
    repo: Repo, commits: Sequence[str], paths: Sequence[str] = (), seconds: float | None = None
) -> dict[str, list[Patch]]:
    """Compare each commit with its first parent. One whose objects are missing is left out.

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


def blob_patches(
    repo: Repo, commits: Sequence[str], paths: Collection[str], seconds: float
) -> dict[str, list[BlobPatch]]:
    """Return what each commit changed, up to the first one whose objects are missing.

    Raises TimeoutError after `seconds`.
    """
    shape = ["--stdin", "-r", "--root", "--always", "--no-renames", "--full-index"]
    args = [*PATCH_SETTINGS, "diff-tree", *shape, *PATCH_FLAGS, "-U3", "--", *repo.pathspec(paths)]
    output, is_whole = read_available(repo.root, args, OLD_TEXT, as_input(commits), seconds)
    parts = re.split(r"\n([0-9a-f]{40,64})(?=\n)", f"\n{decode(output)}")
    found: dict[str, list[BlobPatch]] = {commit: [] for commit in parts[1::2]}
    for commit, text in zip(found, parts[2::2], strict=True):
        for part in text.split("\ndiff --git ")[1:]:
            head, mark, hunks = part.partition("\n@@")
            if facts := re.search(r"\nindex (\w+)\.\.(\w+).*\n--- (.*)\n\+\+\+ (.*)", head):
                path = _name(facts[4]) or _name(facts[3])
                found[commit].append(BlobPatch(path, facts[1], facts[2], mark + hunks))
    return found if is_whole else dict(list(found.items())[:-1])


def working_patches(repo: Repo, base: str, paths: Sequence[str] = ()) -> list[Patch]:
    """Compare the tracked files with a commit. One that git takes for binary has no text."""
    names = map(repo.real_name, paths)
    args = [*PATCH_SETTINGS, "diff-index", repo.rename_flag(), *PATCH_FLAGS, base, "--", *names]
    output, _ = read_available(repo.root, args, OLD_TEXT)
    binary = re.findall(r'\nBinary files "?a/.* and ("?b/.*) differ(?=\n)', text := decode(output))
    return [*read_patches(text), *(Patch(_name(each), _name(each), "") for each in binary)]


def read_patches(text: str) -> Iterator[Patch]:
    for part in f"\n{text}".split("\ndiff --git ")[1:]:
        head, mark, hunks = part.partition("\n@@")
        if names := re.search(r"\n--- (.*)\n\+\+\+ (.*)", head):
            yield Patch(_name(names[1]), _name(names[2]), mark[1:] + hunks)


def _name(printed: str) -> str:
    """Return the path in a header. Git may end it with a tab, or quote it."""
    printed = printed.removesuffix("\t")
    if printed.startswith('"'):
        printed = decode_path(printed[1:-1].encode().decode("unicode_escape").encode("latin-1"))
    return "" if printed == "/dev/null" else printed[2:]
