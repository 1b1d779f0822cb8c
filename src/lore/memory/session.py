"""What a query works with, and the one way to run a query."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from lore.formats.config import Config
from lore.formats.statement import Statement
from lore.git.missing import collect_losses
from lore.git.repo import Repo, locate
from lore.index import commits, statements
from lore.index.cache import with_index
from lore.index.database import Database
from lore.index.files import Files
from lore.index.progress import Progress, silent
from lore.memory.lifecycle import Lifecycle
from lore.memory.partial import partial_history
from lore.memory.sources.registry import open_sources
from lore.memory.status import Statuses
from lore.store.config import load_config

if TYPE_CHECKING:
    from lore.memory.bank import Bank
    from lore.memory.scope import Scopes

T = TypeVar("T")


class Memory:
    """A project's memory at one moment."""

    def __init__(self, repo: Repo, config: Config, db: Database) -> None:
        self.repo = repo
        self.config = config
        self.db = db
        self.files = Files(db)
        self.lifecycle = Lifecycle(db)
        self.now = time.time()
        self._warnings: list[str] = []
        self.losses = collect_losses()
        self.status = Statuses(repo, db, self.lifecycle, self.today)
        # The sources that have any file. Without one, a query need not load that source's code.
        self.sources = statements.sources_with_units(db)
        # Whether there are entries to read, in the bank or in another source, such as a shared set.
        self.has_bank = any(name != "document" for name in self.sources)

    def statements_in(
        self, files: Sequence[str] | None, *, of_documents: bool = False
    ) -> list[Statement]:
        """The entries, or the documents' statements, that hold in these files or anywhere."""
        if not self.sources:
            return []
        if self.has_bank:
            self.bank  # noqa: B018 - it raises if the bank cannot be relied on
        if files is None:
            found = statements.of_kind(self.db, of_documents)
        else:
            found = self.scopes.reaching(files, of_documents)
        return list(filter(self.status.holds, found))

    @cached_property
    def scopes(self) -> "Scopes":
        from lore.memory.scope import Scopes

        return Scopes(self.repo, self.db)

    @cached_property
    def unchecked_bank(self) -> "Bank":
        """The bank as far as it can be read, for those who report or repair its faults."""
        from lore.memory.bank import Bank

        return Bank(self.repo, self.db, self.status, self.scopes)

    @cached_property
    def bank(self) -> "Bank":
        """Raises if a file cannot be relied on, and warns of lesser faults."""
        self._warnings += self.unchecked_bank.require_readable()
        self._warnings += self.shared_faults
        return self.unchecked_bank

    @property
    def shared_faults(self) -> list[str]:
        """Why some shared rule set cannot be read, and what to do about it."""
        return self.unchecked_bank.shared.faults if "shared" in self.sources else []

    @property
    def today(self) -> str:
        return time.strftime("%Y-%m-%d", time.localtime(self.now))

    def warn(self, warning: str) -> None:
        self._warnings.append(warning)

    def partial_history(self) -> list[str]:
        """The warnings that say which part of the history could not be seen."""
        return partial_history(self.repo, self.db, self.losses)

    def warnings(self) -> tuple[str, ...]:
        """Every reason why the answer may not be the whole truth."""
        found = [*self._warnings, *self.partial_history()]
        found += [
            f"commit {commit[:7]} was skipped: its message is over 1 MiB"
            for commit in commits.oversized(self.db)
        ]
        return tuple(dict.fromkeys(found))


class Session:
    """A repository with its HEAD and settings as they were on opening it."""

    def __init__(
        self, place: str | Repo, progress: Progress = silent, config: Config | None = None
    ) -> None:
        self.repo = locate(place) if isinstance(place, str) else place
        self.config = config or load_config(self.repo.root)
        self._progress = progress

    def at(self, commit: str) -> "Session":
        """The same repository as if HEAD were another commit."""
        session = Session(self.repo.root, self._progress, self.config)
        session.repo = self.repo._replace(head=commit)
        return session

    def ask(
        self, query: Callable[[Memory], T], *, waits: bool = True, revision: str | None = None
    ) -> T:
        """Run a query. It must change nothing, since it runs again if the index was damaged.

        Unless it `waits`, an index that is behind HEAD or locked raises NotReadyError. With a
        `revision`, the sources' files come from that commit in place of the work tree.
        """
        return with_index(
            self.repo,
            open_sources(self.repo, self.config, revision),
            lambda db: query(Memory(self.repo, self.config, db)),
            self._progress,
            waits,
        )
