"""Which code an entry is about."""

import os
import re
from collections.abc import Iterator, Sequence
from glob import escape
from typing import NamedTuple

from lore.formats.bank.entry import Entry
from lore.formats.bank.layout import GLOBAL
from lore.git.path_log import deleted_files
from lore.memory.session import Memory
from lore.text.globs import ancestors, included_folders, inclusions, is_glob


class Code(NamedTuple):
    # As shown to the user. None if the entry's scope has no known folder.
    name: str | None
    globs: tuple[str, ...]


def literal_glob(path: str) -> str:
    return "/" + escape(path) if path else "**"


def code_of(memory: Memory, entries: Sequence[Entry], tracked: Sequence[str]) -> list[Code]:
    """For each: its `#paths`, else the first real path in backticks, else its scope's folder."""
    named = [[] if e.paths else list(_named_paths(memory, e, tracked)) for e in entries]
    real = {folder for path in tracked for folder in ancestors(path)}
    unknown = sorted({path for paths in named for path in paths} - real)
    real.update(path for path in unknown if os.path.lexists(os.path.join(memory.repo.root, path)))
    gone = deleted_files(memory.repo, [path for path in unknown if path not in real])
    real.update(folder for path in gone for folder in ancestors(path))
    found = []
    for entry, paths in zip(entries, named, strict=True):
        if path := next((path for path in paths if path in real), None):
            found.append(Code(path, (literal_glob(path),)))
            continue
        globs = memory.bank.globs_of(entry)
        if not inclusions(globs):
            found.append(Code(None, ()))
        else:
            shown = ("." if glob == "**" else glob.removeprefix("/") for glob in globs)
            found.append(Code(",".join(shown), globs))
    return found


def _named_paths(memory: Memory, entry: Entry, tracked: Sequence[str]) -> Iterator[str]:
    """What each code span could name: from the scope's folder, from the root, or by its end."""
    scope = () if entry.scope == GLOBAL else memory.bank.scopes[entry.scope].paths
    folders = included_folders(scope)
    for span in re.findall(r"`([^`]+)`", entry.text):
        # A line number or a symbol may follow the path.
        name = re.sub(r"(?::[0-9]|::|#).*", "", span.strip()).removeprefix("./").strip("/")
        if not name.isprintable() or {"", ".", "..", ".git"} & set(name.split("/")):
            continue
        yield from (f"{folder}/{name}" for folder in folders if folder)
        yield name
        ends = [path for path in tracked if path.endswith(f"/{name}")]
        if len(ends) == 1 and "." in name and not is_glob(name):
            yield ends[0]
