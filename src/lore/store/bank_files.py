"""The bank's entry files, as bytes."""

import os

from lore.formats.bank.layout import BANK, GLOBAL, LARGEST_FILE
from lore.git.checkout import left_out, may_be_sparse
from lore.store.files import LinkError, contained
from lore.store.places import could_be_link, is_folder, name_in, resolved
from lore.store.sparse import contents_from_git, read_left_out

# By name from `.lore/`: the content, or why it cannot be had.
BankFiles = dict[str, bytes | str]


def read_bank_files(root: str, base: str = BANK) -> BankFiles:
    """Read whole on every call: a file's size and time do not show every edit."""
    files = _on_disk(root, base) if os.path.lexists(os.path.join(root, base)) else {}
    if may_be_sparse(root):
        for folder in (GLOBAL, "scopes"):
            files |= _left_out(root, base, folder)
    return files


def is_entry_file(name: str) -> bool:
    """For a file that is named from `.lore/`."""
    return (
        name.startswith((f"{GLOBAL}/", "scopes/"))
        and name.lower().endswith(".md")
        and name.rpartition("/")[0] != "scopes"
        and "/." not in name
    )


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
