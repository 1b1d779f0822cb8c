"""Open a project's memory at one moment, and run a query on it."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from lore.cache import cached
from lore.config import CONFIG_FILE, Config, load_bank_config, load_config, parse_config
from lore.errors import LoreError
from lore.git.checkout import content_at
from lore.git.process import HOW_TO_FETCH, collect_losses
from lore.git.repo import Repo, locate
from lore.index import commits, statements
from lore.index.commits import Files, NamePeriod, RevertCommit
from lore.index.connect import history_stamp, with_index
from lore.index.schema import Database, Progress, silent
from lore.memory.lifecycle import Lifecycle
from lore.memory.scope import Scopes
from lore.memory.status import Statuses
from lore.sources import SOURCES
from lore.sources.dismissals import WithDismissals
from lore.sources.documents.source import DocumentSource
from lore.statement import Reading, Source, Statement
from lore.text.plain import counted

if TYPE_CHECKING:
    from lore.memory.bank import Bank

T = TypeVar("T")
_MOST_FAULTS = 3


class _NewDocumentError(Exception):
    """A query came upon a document that the index lacks, and must run again."""


class Memory:
    """A project's memory at one moment."""

    def __init__(
        self, repo: Repo, config: Config, db: Database, documents: DocumentSource | None = None
    ) -> None:
        """With `documents`, it looks for new ones near the files that it is asked about."""
        self._documents = documents
        self.repo = repo
        self.config = config
        self.db = db
        self.files = Files(db)
        self.now = time.time()
        self._warnings: list[str] = []
        self.losses = collect_losses()
        self.scopes = Scopes(repo, db)
        self.status = Statuses(repo, db, self.scopes, self.today)

    def statements_in(
        self, files: Sequence[str] | None, is_added: bool | None = None
    ) -> list[Statement]:
        """Return the statements in force whose paths cover these files. None stands for any.

        With files, `is_added` chooses either those that a person added, or the others.
        """
        self.require_readable()
        if files and self._documents and self._documents.finds_more_near(files):
            raise _NewDocumentError
        found = (
            statements.every(self.db) if files is None else self.scopes.reaching(files, is_added)
        )
        return list(filter(self.status.holds, found))

    def lasting_reverts(self, lineage: Iterable[NamePeriod] | None) -> list[RevertCommit]:
        """Return the reverts that stand in some files or in the whole project, the newest first."""
        among = None if lineage is None else self.files.reverts_touching(lineage)
        found = sorted(commits.lasting_reverts(self.db, among), reverse=True)
        found = [each for each in found if each.hash not in self.status.dismissed_commits]
        if not found:
            return []
        self.lifecycle.load_reverts(each.commit_id for each in found)
        return [each for each in found if not self.lifecycle.is_reverted(each.commit_id)]

    @cached_property
    def stamp(self) -> str:
        """Return a text that is equal while HEAD, its history and the sources' files are."""
        return f"{self.repo.head} {self.db.state('sources')} {history_stamp(self.db)}"

    def cached(
        self,
        kind: str,
        key: str,
        compute: Callable[[], object],
        depends_on: object = None,
        is_whole: Callable[[], bool] = lambda: True,
    ) -> Any:
        """Return a slow result, which is kept as JSON while `stamp` and `depends_on` stay equal."""
        return cached(
            self.repo,
            kind,
            key,
            compute,
            depends_on=(self.stamp, depends_on),
            # A partial answer must be worked out again, to give its warning or to become whole.
            is_whole=lambda: is_whole() and not self.losses,
        )

    @cached_property
    def lifecycle(self) -> Lifecycle:
        return self.status.lifecycle

    @cached_property
    def bank(self) -> "Bank":
        """Return the entries as they are written, or raise if they cannot be relied on."""
        self.require_readable()
        return self.unchecked_bank

    @cached_property
    def unchecked_bank(self) -> "Bank":
        """Return the bank as far as it can be read, for those who report or repair its faults."""
        from lore.memory.bank import Bank

        return Bank(self.repo, self.db, self.status, self.scopes)

    def require_readable(self) -> None:
        """Raise if a file of the bank cannot be relied on, and warn of lesser faults."""
        problems = self.status.bank_problems
        for problem in problems:
            if problem.severity == "error":
                raise LoreError(str(problem))
        self._warnings += map(str, problems[:_MOST_FAULTS])
        if more := problems[_MOST_FAULTS:]:
            self.warn(f"and {counted(len(more), 'more fault')}: see `lore doctor`")
        if self.has_entries and (too_new := load_bank_config(self.repo.root).too_new):
            self.warn(too_new)
        self._warnings += self.shared_faults

    @cached_property
    def has_entries(self) -> bool:
        """Say whether the bank or a shared set has any file."""
        return not {"bank", "shared"}.isdisjoint(statements.sources_with_units(self.db))

    @cached_property
    def shared_faults(self) -> list[str]:
        """Say why some shared rule set cannot be read, and what to do about it."""
        sets = statements.notes(self.db, "shared").values()
        return [fault for each in sets for fault in each["faults"]]

    @property
    def today(self) -> str:
        return time.strftime("%Y-%m-%d", time.localtime(self.now))

    def warn(self, warning: str) -> None:
        self._warnings.append(warning)

    def partial_history(self) -> list[str]:
        """Return the warnings that say which part of the history could not be seen."""
        repo, db = self.repo, self.db
        found = []
        if commits.depths(db, repo.shallow_boundary()):
            found.append(
                "this is a shallow clone, so the answer is partial; "
                "`git fetch --unshallow` brings the rest"
            )
        if cut := commits.depths(db, db.state("grafted_roots").split()):
            found.append(
                f"a graft hides the history before {min(cut)[:7]}, so the answer is partial"
            )
        if lost := "; ".join(dict.fromkeys([*commits.losses(db), *self.losses])):
            copy, advice = (
                ("partial clone", HOW_TO_FETCH)
                if repo.is_partial()
                else ("repository", "`git fsck` names them")
            )
            found.append(
                f"this {copy} lacks some objects ({advice}), so the answer is partial: {lost}"
            )
        return found

    def warnings(self) -> tuple[str, ...]:
        """Return every reason why the answer may not be the whole truth."""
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
        """Return the same repository as if HEAD were another commit."""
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

        def run(looks_near: bool) -> T:
            repo, config = self.repo, self.config
            sources = open_sources(repo, config, revision)
            documents = sources["document"]
            assert isinstance(documents, DocumentSource)
            sources["document"] = WithDismissals(documents, sources["dismissal"])
            return with_index(
                repo,
                {name: _Prepared(source) for name, source in sources.items()},
                lambda db: query(Memory(repo, config, db, documents if looks_near else None)),
                self._progress,
                waits,
            )

        with suppress(_NewDocumentError):
            return run(looks_near=True)
        return run(looks_near=False)


def open_sources(repo: Repo, config: Config, revision: str | None = None) -> dict[str, Source]:
    """Open every source on the work tree or, given a `revision`, on that commit."""
    if revision:
        # The commit's own settings count, so that a branch cannot drop a set or a document unseen.
        with suppress(LoreError, UnicodeDecodeError):
            config = parse_config(content_at(repo, revision, CONFIG_FILE).decode("utf-8-sig"))
    modules = {name: import_module(module) for name, module in SOURCES.items()}
    return {name: each.open_source(repo, config, revision) for name, each in modules.items()}


class _Prepared:
    """A source whose statements come with what ranking needs."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def versions(self) -> Mapping[str, str]:
        return self._source.versions()

    def read(self, unit: str) -> Reading:
        from lore.language.model import prepared

        found = self._source.read(unit)
        return found._replace(statements=list(map(prepared, found.statements)))
