"""Say which of a project's files may be read as documents."""

import os
from collections.abc import Iterable

from lore.formats.bank.layout import BANK, GLOBAL
from lore.formats.config import Config
from lore.store.places import name_in
from lore.store.shared_sets import set_folders
from lore.text.globs import selects


def possible_documents(root: str, files: Iterable[str], config: Config) -> list[str]:
    """Leave out the excluded files, and all that belongs to a bank or a shared rule set.

    Read as a document, a bank, its summary or a set's mirror would give retired rules back.
    """
    sets = set_folders(config.shared_include)
    banks = [f"{top}/{BANK}/{part}" for top in (".", *sets) for part in (GLOBAL, "scopes", "")]
    # Any of these folders may be a link to the place where git lists its files.
    places = (name_in(root, os.path.realpath(os.path.join(root, each))) for each in (*sets, *banks))
    closed = tuple(f"{place}/" for place in places)

    def is_closed(path: str) -> bool:
        return path.startswith(closed) or f"/{BANK}/" in f"/{path}"

    found = [path for path in files if not (is_closed(path) or is_closed(_target(root, path)))]
    if not config.documents_exclude:
        return found
    return [path for path in found if not selects(config.documents_exclude, path)]


def _target(root: str, path: str) -> str:
    """Return where a link leads. Only likely documents are looked at, as files may be many."""
    if path.endswith((".md", ".mdc", "rules")) and os.path.islink(full := os.path.join(root, path)):
        return name_in(root, os.path.realpath(full))
    return ""
