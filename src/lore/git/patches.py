"""The lines that commits, or the work tree, added and removed."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore.git.missing import OLD_TEXT
from lore.git.process import as_input, decode, decode_path, read_available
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
