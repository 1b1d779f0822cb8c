"""The sources that are read from files. Commits are read by `index.refresh` instead."""

from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module

from lore.errors import LoreError
from lore.formats.config import CONFIG_FILE, Config, parse_config
from lore.formats.statement import Reading, Source
from lore.git.repo import Repo

# Each names a module in this folder that has a function `open_source`.
SOURCES = [
    "bank",
    "document",
    "shared",
]


def open_sources(repo: Repo, config: Config, revision: str | None = None) -> dict[str, Source]:
    """Open every source on the work tree or, given a `revision`, on that commit."""
    if revision:
        from lore.git.objects import content_at

        # The commit's own settings count, so that a branch cannot drop a set or a document unseen.
        with suppress(LoreError, UnicodeDecodeError):
            config = parse_config(content_at(repo, revision, CONFIG_FILE).decode("utf-8-sig"))
    modules = {name: import_module(f"lore.memory.sources.{name}") for name in SOURCES}
    return {n: _Prepared(each.open_source(repo, config, revision)) for n, each in modules.items()}


class _Prepared:
    """A source whose statements come with what ranking needs."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def versions(self) -> Mapping[str, str]:
        return self._source.versions()

    def read(self, unit: str) -> Reading:
        from lore.memory.rank import prepared

        found = self._source.read(unit)
        return found._replace(statements=list(map(prepared, found.statements)))
