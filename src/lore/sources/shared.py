"""Read the rule sets that `[shared] include` names, and this repository's opt-outs from them."""

import os
import posixpath
import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from lore.config import Config
from lore.errors import LoreError
from lore.files import contained, read_text
from lore.git.checkout import left_out
from lore.git.process import ask, attempt, decode, decode_path
from lore.git.repo import Repo, may_be_sparse
from lore.sources.bank.entry import Entry, SharedEntry, opt_out_name, split_citation
from lore.sources.bank.layout import BANK, GLOBAL, Problem, anchored, layer_of, scope_of
from lore.sources.bank.source import BankFiles, is_entry_file, read_bank_files
from lore.statement import Reading
from lore.text.globs import ancestors, inclusions
from lore.text.plain import one_line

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


class SharedSource:
    """The shared rule sets, each of which is one unit."""

    def __init__(self, sets: dict[str, SetFiles], opt_outs: dict[str, str]) -> None:
        self._sets, self._opt_outs = sets, opt_outs

    def versions(self) -> dict[str, str]:
        written = {name: ascii((each, self._opt_outs)) for name, each in self._sets.items()}
        return {name: f"{len(text)}:{zlib.crc32(text.encode())}" for name, text in written.items()}

    def read(self, unit: str) -> Reading:
        """Return a set's entries. The notes are the fields of `memory.bank.RuleSet`."""
        from lore.sources.bank.reader import as_statement, read_entry_bytes

        found = self._sets[unit]
        files = {name: read_entry_bytes(name, content) for name, content in found.files.items()}
        scopes = _scope_paths({name: file.paths for name, file in files.items()})
        reasons = {name.lower(): " ".join(text.split()) for name, text in self._opt_outs.items()}
        statements, opted_out = [], []
        for file in files.values():
            if any(problem.severity == "error" for problem in file.problems):
                continue
            for written in file.entries:
                entry = _as_shared(unit, written, scopes.get(written.scope, ()))
                reason = reasons.get(opt_out_name(entry.id).lower())
                if reason is not None and not entry.is_marked_inactive:
                    note = f"this repository opted out: {reason}".removesuffix(": ")
                    entry = entry.with_tag("stale").with_tag("reason", note)
                    opted_out.append(entry.id)
                # `#source` names a commit in the set's history, which is not this repository's.
                statement = as_statement(entry)._replace(source="shared", promoted_from=None)
                statements.append(statement._replace(scope=written.scope))
        problems = [problem for file in files.values() for problem in file.problems]
        faults, slips = _faults_and_slips(unit, found.fault, problems)
        notes = {"faults": faults, "slips": slips, "opted_out": opted_out}
        return Reading(statements, notes | {"is_unfetched": found.is_unfetched})


def open_source(repo: Repo, config: Config, revision: str | None) -> SharedSource:
    if not config.shared_include:
        return SharedSource({}, {})
    sets = {each: _read_set(repo, each, revision) for each in set_folders(config.shared_include)}
    return SharedSource(sets, read_opt_outs(repo, revision))


def set_folders(typed: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(posixpath.normpath(t.strip().replace("\\", "/")) for t in typed))


def read_opt_outs(repo: Repo, revision: str | None) -> dict[str, str]:
    """Return each opt-out's reason, by its file's name."""
    if revision:
        blobs = _blobs(repo, [], revision, OPT_OUTS) or {}
        return {name: decode(_blob(repo, [], blob) or b"") for name, blob in blobs.items()}
    return {name: _reason(repo.root, name) for name in file_names(repo.root, OPT_OUTS)}


def file_names(root: str, folder: str) -> list[str]:
    """Return the names of a folder's Markdown files, those outside a sparse checkout too."""
    names = set()
    with suppress(OSError, LoreError):
        names.update(os.listdir(contained(root, folder)))
    if may_be_sparse(root):
        names.update(path.rpartition("/")[2] for path in left_out(root, folder))
    return sorted(name for name in names if name.endswith(".md"))


def _read_set(repo: Repo, folder: str, revision: str | None) -> SetFiles:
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
    """Read a set as a commit has it. In a submodule, that is the commit which it pins."""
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
    """Yield the places of a submodule's objects, which stay after a branch has removed it."""
    yield os.path.join(repo.root, module, ".git")
    args = ["config", "-z", "--blob", f"{revision}:.gitmodules", "--get-regexp", r"\.path$"]
    for setting in decode_path(ask(repo.root, args) or b"").split("\0"):
        key, _, path = setting.partition("\n")
        name = key.removeprefix("submodule.").removesuffix(".path")
        if path == module and ".." not in name.split("/"):
            yield from (f"{top}/modules/{name}" for top in (repo.git_dir, repo.common_dir))


def _bank_in(repo: Repo, where: list[str], commit: str, bank: str) -> BankFiles | None:
    """Return a bank's files in a commit, or None if git cannot supply all of them."""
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


def _faults_and_slips(
    folder: str, fault: str, problems: list[Problem]
) -> tuple[list[str], list[str]]:
    """Return what keeps a set from being read whole, and the lesser faults in its files."""
    faults, slips = [fault] if fault else [], []
    for problem in problems:
        # lore does not repair a set from here, so the advice for this bank is left out.
        said = f"{folder}/{problem}".partition("; `lore doctor")[0]
        if problem.severity == "error" or problem.unnamed_check:
            faults.append(f"{said}; correct it in the set, or run `git submodule update --init`")
        else:
            slips.append(said)
    lead = f"the shared rule set {folder} cannot be read"
    return [one_line(f"{lead}: {each}") for each in faults], slips


def _as_shared(folder: str, entry: Entry, scope_paths: tuple[str, ...]) -> Entry:
    if scope_paths and not inclusions(entry.paths):
        entry = entry.with_paths([*scope_paths, *entry.paths])
    if successor := entry.value("superseded-by"):
        entry = entry.with_tag("superseded-by", f"{folder}:{split_citation(successor)[1]}")
    return SharedEntry(f"{folder}:{entry.id}", f"{folder}/{BANK}/{entry.file}", *entry[2:])


def _scope_paths(paths_by_file: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    """Return each scope's globs. One that gives none holds in every folder of its name."""
    given: dict[str, tuple[str, ...]] = {}
    for file, paths in sorted(paths_by_file.items()):
        if layer_of(file) == "ARCH" or scope_of(file) not in given:
            given[scope_of(file)] = tuple(map(anchored, paths))
    return {
        scope: paths if inclusions(paths) else (f"**/{scope}/**", *paths)
        for scope, paths in given.items()
        if scope != GLOBAL
    }
