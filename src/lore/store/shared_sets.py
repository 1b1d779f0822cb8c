"""The files of the shared rule sets, and this repository's opt-outs, on disk or in a commit."""

import os
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from lore.errors import LoreError
from lore.formats.bank.layout import BANK
from lore.git.checkout import left_out, may_be_sparse
from lore.git.process import ask, attempt, decode, decode_path
from lore.git.repo import Repo
from lore.store.bank_files import BankFiles, is_entry_file, read_bank_files
from lore.store.files import contained, read_text
from lore.text.globs import ancestors

# Each opt-out is a file of its own, so that branches merge without a conflict.
OPT_OUTS = f"{BANK}/retired"
_GITLINK = "160000"
_INITIALISE = "run `git submodule update --init`"
_CORRECT = "correct `[shared] include` in .lore/config.toml"
_OUTSIDE = f"it is not a folder inside this repository; {_CORRECT}"


class SetFiles(NamedTuple):
    files: BankFiles
    # Why there are none, and what to do about it.
    fault: str = ""
    # Whether the set is in a submodule's commit that this clone lacks.
    is_unfetched: bool = False


def set_folders(typed: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(posixpath.normpath(t.strip().replace("\\", "/")) for t in typed))


def read_set(repo: Repo, folder: str, revision: str | None) -> SetFiles:
    if folder.partition("/")[0] in ("", ".", "..") or "\0" in folder or os.path.isabs(folder):
        return SetFiles({}, _OUTSIDE)
    if revision:
        found = _in_commit(repo, folder, revision)
    else:
        found = _as_pinned(repo, folder) or _on_disk(repo.root, folder)
    if found.files or found.fault:
        return found
    if folder.endswith(f"/{BANK}"):
        above = folder.removesuffix(f"/{BANK}")
        return SetFiles({}, f"a set is the folder that holds a bank, here {above}; {_CORRECT}")
    return SetFiles({}, f"it has no bank in {folder}/{BANK}/; add one there, or {_CORRECT}")


def read_opt_outs(repo: Repo, revision: str | None) -> dict[str, str]:
    """Each opt-out's reason, by its file's name."""
    if revision:
        blobs = _blobs(repo, [], revision, OPT_OUTS) or {}
        return {name: decode(_blob(repo, [], blob) or b"") for name, blob in blobs.items()}
    names = set()
    with suppress(OSError, LoreError):
        names.update(os.listdir(contained(repo.root, OPT_OUTS)))
    if may_be_sparse(repo.root):
        names.update(path.rpartition("/")[2] for path in left_out(repo.root, OPT_OUTS))
    return {name: _reason(repo.root, name) for name in sorted(names) if name.endswith(".md")}


def _reason(root: str, name: str) -> str:
    try:
        return read_text(root, f"{OPT_OUTS}/{name}") or ""
    except LoreError as error:
        return str(error)


def _on_disk(root: str, folder: str) -> SetFiles:
    try:
        real = contained(root, folder)
    except LoreError:
        return SetFiles({}, _OUTSIDE)
    if files := read_bank_files(root, f"{folder}/{BANK}"):
        return SetFiles(files)
    if not os.path.lexists(real):
        cause = f"the folder is missing; if it is in a submodule, {_INITIALISE}, or else {_CORRECT}"
        return SetFiles({}, cause)
    with suppress(OSError):
        if set(os.listdir(real)) <= {".git"}:
            return SetFiles({}, f"the folder is empty, like a submodule not set up; {_INITIALISE}")
    return SetFiles({})


def _as_pinned(repo: Repo, folder: str) -> SetFiles | None:
    """Read the set from its submodule's pinned commit, if the checkout does not include that.

    `git pull` moves the pin and leaves the checkout behind. One that is ahead is read from disk.
    """
    places = (place for place in ancestors(folder) if place)
    module = next((p for p in places if os.path.exists(os.path.join(repo.root, p, ".git"))), None)
    if module is None:
        return None
    rows = (row.split(None, 3) for row in repo.paths("ls-files", "-z", "--stage", "--", module))
    pins = [commit for mode, commit, _, path in rows if (mode, path) == (_GITLINK, module)]
    if len(pins) > 1:
        cause = f"its submodule has a merge conflict; check out a commit, then `git add {module}`"
        return SetFiles({}, cause)
    where = ["--git-dir", os.path.join(repo.root, module, ".git"), "--work-tree", repo.root]
    includes_pin = [*where, "merge-base", "--is-ancestor", *pins, "HEAD"]
    if not pins or attempt(repo.root, includes_pin)[0] == 0:
        return None
    files = _bank_in(repo, where, pins[0], f"{folder}/{BANK}".removeprefix(f"{module}/"))
    if files is None:
        return SetFiles({}, f"its submodule lacks the pinned commit {pins[0][:7]}; {_INITIALISE}")
    return SetFiles(files)


def _in_commit(repo: Repo, folder: str, revision: str) -> SetFiles:
    """A set in a submodule is read from the submodule's commit that the revision pins."""
    places = [place for place in ancestors(folder) if place]
    rows = (row.split(None, 3) for row in repo.paths("ls-tree", "-z", revision, "--", *places))
    pins = {path: commit for _, kind, commit, path in rows if kind == "commit" and path in places}
    if not pins:
        return SetFiles(_bank_in(repo, [], revision, f"{folder}/{BANK}") or {})
    module, commit = pins.popitem()
    bank = f"{folder}/{BANK}".removeprefix(f"{module}/")
    for git_dir in _git_dirs(repo, module, revision):
        where = ["--git-dir", git_dir, "--work-tree", repo.root]
        if (files := _bank_in(repo, where, commit, bank)) is not None:
            return SetFiles(files)
    cause = (
        f"this clone lacks commit {commit[:7]} of its submodule; check out {revision[:7]}, "
        f"{_INITIALISE}, and return to this branch"
    )
    return SetFiles({}, cause, is_unfetched=True)


def _git_dirs(repo: Repo, module: str, revision: str) -> Iterable[str]:
    """Git keeps a submodule's objects under its name, even after a branch has removed it."""
    yield os.path.join(repo.root, module, ".git")
    args = ["config", "-z", "--blob", f"{revision}:.gitmodules", "--get-regexp", r"\.path$"]
    for setting in decode_path(ask(repo.root, args) or b"").split("\0"):
        key, _, path = setting.partition("\n")
        name = key.removeprefix("submodule.").removesuffix(".path")
        if path == module and ".." not in name.split("/"):
            yield from (f"{top}/modules/{name}" for top in (repo.git_dir, repo.common_dir))


def _bank_in(repo: Repo, where: list[str], commit: str, bank: str) -> BankFiles | None:
    """None if git cannot supply all of it."""
    if (blobs := _blobs(repo, where, commit, bank)) is None:
        return None
    files: BankFiles = {}
    for name in filter(is_entry_file, blobs):
        if (content := _blob(repo, where, blobs[name])) is None:
            return None
        files[name] = content
    return files


def _blobs(repo: Repo, where: list[str], commit: str, folder: str) -> dict[str, str] | None:
    args = [*where, "ls-tree", "-r", "-z", "--full-tree", commit, "--", f"{folder}/"]
    code, output, _ = attempt(repo.root, args)
    rows = (row.split(None, 3) for row in decode_path(output).split("\0")[:-1])
    return None if code else {path.removeprefix(f"{folder}/"): blob for *_, blob, path in rows}


def _blob(repo: Repo, where: list[str], blob: str) -> bytes | None:
    code, output, _ = attempt(repo.root, [*where, "cat-file", "blob", blob])
    return None if code else output
