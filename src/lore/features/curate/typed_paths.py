"""Turn the paths that someone typed for an entry into globs from the repository's root."""

import os
import re
from collections.abc import Sequence

from lore.errors import LoreError
from lore.git.repo import Repo
from lore.text.globs import ancestors, fixed_folder, split_globs, split_symbol

_ELSEWHERE = re.compile(r"[A-Za-z]:/|~/|//")


def globs_from_root(repo: Repo, typed: Sequence[str]) -> tuple[str, ...]:
    """Accept backslashes, `./` and absolute paths, and refuse a path outside the repository."""
    globs = []
    for glob in (each.strip() for value in typed for each in split_globs(value)):
        file, symbol = split_symbol(glob.removeprefix("!"))
        sign, ending = "!" if glob.startswith("!") else "", f"::{symbol}" if symbol else ""
        globs.append(sign + _from_root(repo, _with_slashes(file)) + ending)
    # An empty glob between commas is harmless, but an empty value is refused later.
    return tuple(filter(None, globs)) or tuple(typed)


def _with_slashes(glob: str) -> str:
    """In `app/\\[id\\]`, the backslashes are escapes, which a name in brackets does not need."""
    return re.sub(r"\\\[([^\]\\]*)\\\]", r"[\1]", glob).replace("\\", "/")


def _from_root(repo: Repo, glob: str) -> str:
    if glob.startswith("./"):
        here = repo.prefix + glob.removeprefix("./")
        is_here = repo.prefix and os.path.lexists(repo.on_disk(fixed_folder(here)))
        return f"/{here}" if is_here else glob
    if not (glob.startswith("/") or _ELSEWHERE.match(glob)):
        return glob
    whole = os.path.expanduser(glob).replace("\\", "/")
    folders = [each for each in ancestors(fixed_folder(whole)) if each and os.path.exists(each)]
    is_ours = glob.startswith("/") and os.path.lexists(repo.on_disk(fixed_folder(glob[1:])))
    if is_ours and fixed_folder(glob[1:]):
        return glob
    for folder in folders:
        if os.path.samefile(folder, repo.root):
            return "/" + (whole.removeprefix(folder).lstrip("/") or "**")
    # `/lib/**` names a folder at the root, though the machine has a /lib as well.
    if _ELSEWHERE.match(glob) or (
        folders[1:] and not os.path.lexists(repo.on_disk(folders[0][1:]))
    ):
        hint = "name it from the repository's root, as in src/**"
        raise LoreError(f"the path {glob} is outside the repository", hint=hint, field="paths")
    return glob
