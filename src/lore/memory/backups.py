"""Keep a user's text before lore replaces it."""

from itertools import count

from lore.formats.bank.layout import BANK
from lore.store.places import exists
from lore.store.transaction import Transaction


def back_up(files: Transaction, root: str, name: str, day: str, text: str) -> str:
    """Returns the backup's path."""
    path = free_archive_path(root, f"{name.replace('/', '__')}-{day}", ".md")
    files.write(path, text)
    return path


def free_archive_path(root: str, stem: str, suffix: str = "") -> str:
    """Numbered if need be, so that no earlier backup is overwritten."""
    stems = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    paths = (f"{BANK}/.archive/{each}{suffix}" for each in stems)
    return next(path for path in paths if not exists(root, path))
