"""Read the files in `.lore/`, and give their entries as statements."""

import os
import zlib

from lore.config import Config
from lore.files import (
    LARGEST_FILE,
    LinkError,
    contained,
    contents_from_git,
    could_be_link,
    is_folder,
    journal_file,
    name_in,
    read_left_out,
    resolved,
)
from lore.git.checkout import left_out
from lore.git.repo import Repo, may_be_sparse
from lore.sources.bank.layout import BANK, GLOBAL
from lore.statement import Reading
from lore.transaction import finish_interrupted
from lore.tree import Tree

# By name from `.lore/`: the content, or why it cannot be had.
BankFiles = dict[str, bytes | str]
_MOST_READS = 10


class BankSource:
    def __init__(self, files: BankFiles) -> None:
        self._files = files

    def versions(self) -> dict[str, str]:
        """Return a checksum of each file, because its size and time do not show every edit."""
        return {
            name: content if isinstance(content, str) else f"{len(content)}:{zlib.crc32(content)}"
            for name, content in self._files.items()
        }

    def read(self, unit: str) -> Reading:
        from lore.sources.bank.reader import read_statements

        return read_statements(unit, self._files[unit])


def open_source(repo: Repo, config: Config, revision: str | None) -> BankSource:
    if revision is None:
        return BankSource(read_settled_bank(repo.root, repo.git_dir))
    tree, top = Tree(repo, revision), f"{BANK}/"
    paths = [p for p in tree.files if p.startswith(top) and is_entry_file(p.removeprefix(top))]
    return BankSource({path.removeprefix(top): content for path, content in tree.contents(paths)})


def read_bank_files(root: str, base: str = BANK) -> BankFiles:
    """Return the content of every entry file of a bank, those outside a sparse checkout too."""
    files = _on_disk(root, base) if os.path.lexists(os.path.join(root, base)) else {}
    if may_be_sparse(root):
        for folder in (GLOBAL, "scopes"):
            files |= _left_out(root, base, folder)
    return files


def is_entry_file(name: str) -> bool:
    """Say whether a file that is named from `.lore/` holds entries."""
    return (
        name.startswith((f"{GLOBAL}/", "scopes/"))
        and name.lower().endswith(".md")
        and name.rpartition("/")[0] != "scopes"
        and "/." not in name
    )


def read_settled_bank(root: str, git_dir: str) -> BankFiles:
    """Read the bank with no lock, and again if a change to it began or ended meanwhile."""
    for _ in range(_MOST_READS):
        stamp = os.stat(git_dir).st_mtime_ns
        if os.path.exists(journal_file(git_dir)):
            finish_interrupted(root, git_dir)
        bank = read_bank_files(root)
        if os.stat(git_dir).st_mtime_ns == stamp:
            break
    return bank


def _left_out(root: str, base: str, folder: str, seen: tuple[str, ...] = ()) -> BankFiles:
    place = name_in(root, resolved(root, f"{base}/{folder}"))
    if not place or place in seen:
        return {}
    files: BankFiles = {}
    wanted = {}
    for path, tracked in left_out(root, place).items():
        name = folder + path.removeprefix(place)
        if tracked.is_link and is_folder(root, path):
            files |= _left_out(root, base, name, (*seen, place))
        elif tracked.is_link and is_entry_file(name):
            files[name] = _linked_content(root, path)
        elif is_entry_file(name):
            wanted[path] = tracked
    contents = contents_from_git(root, wanted)
    return files | {folder + path.removeprefix(place): got for path, got in contents.items()}


def _on_disk(root: str, base: str) -> BankFiles:
    files: BankFiles = {}
    folders = [GLOBAL, "scopes"]
    seen = set()
    for folder in folders:
        try:
            real = contained(root, f"{base}/{folder}")
        except LinkError as error:
            files[folder] = f"it {error.cause}; replace the link with a real folder"
            continue
        if real in seen or not os.path.isdir(real):
            continue
        seen.add(real)
        is_linked = name_in(root, real) != f"{base}/{folder}"
        try:
            listing = sorted(os.scandir(real), key=lambda found: found.name)
        except OSError as error:
            files[folder] = f"it cannot be read: {error.strerror}"
            continue
        for found in listing:
            name = f"{folder}/{found.name}".encode(errors="replace").decode()
            if found.name.startswith("."):
                continue
            if os.path.isdir(found) or (folder == "scopes" and is_folder(root, found.path)):
                folders.append(name)
            elif is_entry_file(name):
                content = None if is_linked or found.is_symlink() else _content(found.path)
                if content is None or (isinstance(content, bytes) and could_be_link(content)):
                    content = _linked_content(root, f"{base}/{folder}/{found.name}")
                files[name] = content
    return files


def _linked_content(root: str, path: str) -> bytes | str:
    try:
        real = contained(root, path)
    except LinkError as error:
        return f"it {error.cause}; replace the link with a real file"
    tracked = read_left_out(root, real)
    return _content(real) if tracked is None else tracked


def _content(path: str) -> bytes | str:
    try:
        if not os.path.isfile(path):
            return "it is no ordinary file"
        if os.path.getsize(path) > LARGEST_FILE:
            return "it is over the limit of 20 MiB; split it into scopes"
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        return f"it cannot be read: {error.strerror}"
