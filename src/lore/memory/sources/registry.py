"""The sources that are read from files. Commits are read by `index.refresh` instead."""

from importlib import import_module

from lore.formats.config import Config
from lore.formats.statement import Source
from lore.git.repo import Repo

# Each names a module in this folder that has a function `open_source`.
SOURCES = [
    "bank",
]


def open_sources(repo: Repo, config: Config, revision: str | None = None) -> dict[str, Source]:
    """Open every source on the work tree or, given a `revision`, on that commit."""
    modules = {name: import_module(f"lore.memory.sources.{name}") for name in SOURCES}
    return {name: each.open_source(repo, config, revision) for name, each in modules.items()}
