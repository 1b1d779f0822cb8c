"""The files that a change touches, and what each was called before."""

from typing import NamedTuple

from lore.git.history import RawChange, read_raw
from lore.git.missing import RENAMES, note_loss
from lore.git.process import MissingObjectError
from lore.git.repo import Repo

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
