"""Files as git stores them."""

from collections.abc import Iterable

from lore.git.missing import OLD_TEXT, note_loss
from lore.git.process import as_input, attempt, failure, read_available
from lore.git.repo import Repo

_REGULAR_FILE = "100"


def tree_blobs(repo: Repo, commit: str) -> dict[str, str]:
    """Each path's blob. A link or a submodule has none."""
    return _by_path(repo.paths("ls-tree", "-r", "-z", "--full-tree", commit), hash_field=2)


def staged_blobs(repo: Repo) -> dict[str, str]:
    return _by_path(repo.paths("ls-files", "-z", "--stage"), hash_field=1)


def read_blobs(repo: Repo, blobs: Iterable[str], largest: int) -> dict[str, bytes]:
    """Read the blobs that this clone has and that are no larger than `largest` bytes."""
    wanted = present_blobs(repo, set(blobs)) if repo.is_partial() else set(blobs)
    listed = (line.split() for line in _cat(repo, "--batch-check", wanted).splitlines())
    sizes = {f[0].decode(): int(f[2]) for f in listed if len(f) == 3 and int(f[2]) <= largest}
    output, found, at = _cat(repo, "--batch", sizes), {}, 0
    for blob, size in sizes.items():
        start = output.index(b"\n", at) + 1
        found[blob], at = output[start : start + size], start + size + 1
    return found


def content_at(repo: Repo, commit: str, path: str) -> bytes:
    """Empty if the commit has no such file, or this clone lacks its content."""
    name = repo.real_name(path)
    code, content, complaint = attempt(repo.root, ["cat-file", "blob", f"{commit}:{name}"])
    if not code:
        return content
    # Git fails in the same way whatever the cause, so the tree must tell.
    if commit and repo.find_commit(commit):
        listed, _ = read_available(repo.root, ["ls-tree", commit, "--", name], OLD_TEXT)
        if listed.split()[1:2] == [b"blob"]:
            if present_blobs(repo, {listed.split()[2].decode()}):
                raise failure("cat-file", complaint)
            note_loss(OLD_TEXT)
    return b""


def present_blobs(repo: Repo, blobs: set[str]) -> set[str]:
    # In a partial clone, `cat-file` would give up at the first blob that it may not fetch.
    if repo.is_partial():
        args = ["rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--stdin"]
    else:
        args = ["cat-file", "--batch-check"]
    lines = repo.read(*args, stdin=as_input(blobs)).decode().splitlines() if blobs else []
    return {line.split()[0] for line in lines if not line.endswith(" missing")}


def _cat(repo: Repo, mode: str, blobs: Iterable[str]) -> bytes:
    asked = as_input(blobs)
    return repo.read("cat-file", mode, stdin=asked) if asked else b""


def _by_path(lines: list[str], hash_field: int) -> dict[str, str]:
    pairs = (line.split("\t", 1) for line in lines)
    return {
        path: facts.split()[hash_field] if facts.startswith(_REGULAR_FILE) else ""
        for facts, path in pairs
    }
