"""Keep what is only on this machine out of an output that is made for others."""

from glob import escape

from lore.files import name_in, resolved
from lore.git.checkout import is_ignored
from lore.index import statements
from lore.memory.session import Memory, Session
from lore.sources.bank.layout import BANK


def _untracked_documents(memory: Memory) -> list[str]:
    """Return the documents that were not added to git, and those that are links to such a file."""
    root = memory.repo.root
    files = {each.file for each in statements.every(memory.db, "document")}
    tracked = set(memory.repo.paths("ls-files", "-z")) if files else set()
    return sorted(
        file for file in files if not {file, name_in(root, resolved(root, file))} <= tracked
    )


def for_others(session: Session) -> tuple[Session, list[str]]:
    """Return a session that does not see the untracked documents, and their names."""
    files = session.ask(_untracked_documents)
    excluded = (*session.config.documents_exclude, *(f"/{escape(file)}" for file in files))
    other = session.at(session.repo.head)
    other.repo, other.config = session.repo, session.config._replace(documents_exclude=excluded)
    return other, files


def ignored_bank_files(memory: Memory) -> set[str]:
    """Return the entry files that git ignores, named from the bank.

    An entry in any other file is on its way to a commit, so it counts as the team's already.
    """
    files = {entry.file for entry in memory.unchecked_bank.entries}
    root = memory.repo.root
    return {
        file for file in files if is_ignored(root, name_in(root, resolved(root, f"{BANK}/{file}")))
    }
