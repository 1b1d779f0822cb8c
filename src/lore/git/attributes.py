"""What `.gitattributes` says of files, and the contents that its filters stand for."""

import os
import re
from collections.abc import Iterable

from lore.git.process import attempt, decode
from lore.git.repo import Repo

_LFS_POINTER = re.compile(
    rb"version https://git-lfs\S+\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*"
)


def attribute_values(
    repo: Repo, paths: Iterable[str], names: Iterable[str], *, staged: bool = False
) -> dict[tuple[str, str], str]:
    """Return the value of each attribute that has one, by path and name."""
    by_real_name = {os.fsencode(repo.real_name(path)): path for path in paths}
    if not by_real_name:
        return {}
    source = ["--cached"] if staged else []
    asked = b"".join(name + b"\0" for name in by_real_name)
    fields = repo.read("check-attr", "-z", "--stdin", *source, *names, stdin=asked).split(b"\0")
    answers = zip(fields[0::3], fields[1::3], fields[2::3], strict=False)
    return {
        (by_real_name[path], decode(name)): decode(value)
        for path, name, value in answers
        if value not in (b"unspecified", b"set", b"unset", b"")
    }


def smudged(repo: Repo, path: str, blob: str) -> bytes | None:
    """Return a blob as git would check it out, or None if the user's filter fails."""
    args = ["cat-file", "--filters", f"--path={repo.real_name(path)}", blob]
    code, output, complaint = attempt(repo.root, args)
    # Unless the filter is marked as required, git reports its failure and gives the blob.
    return None if code or b"error: " in complaint else output


def lfs_object(repo: Repo, content: bytes) -> str | None:
    """Return where Git LFS keeps the file that this pointer stands for, or None for other content.

    Its own filter is never asked, since that would download the file.
    """
    pointer = _LFS_POINTER.fullmatch(content)
    if not pointer:
        return None
    name = pointer[1].decode()
    return os.path.join(repo.common_dir, "lfs", "objects", name[:2], name[2:4], name)
