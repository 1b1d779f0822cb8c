"""Keep readers from seeing half a change. Every query comes here, so this imports little."""

import os

from lore.store.bank_files import BankFiles, read_bank_files
from lore.store.files import journal_file

_MOST_READS = 10


def read_settled_bank(root: str, git_dir: str) -> BankFiles:
    """Read with no lock, and again if the folder's time shows that a journal came or went."""
    for _ in range(_MOST_READS):
        stamp = os.stat(git_dir).st_mtime_ns
        if os.path.exists(journal_file(git_dir)):
            from lore.store.transaction import finish_interrupted

            finish_interrupted(root, git_dir)
        bank = read_bank_files(root)
        if os.stat(git_dir).st_mtime_ns == stamp:
            break
    return bank
