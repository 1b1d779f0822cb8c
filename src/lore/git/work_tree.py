"""What differs between the work tree and history."""

import os

from lore.errors import GitError
from lore.git.process import MissingObjectError, ask, decode, decode_path, meanwhile
from lore.git.repo import Repo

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
