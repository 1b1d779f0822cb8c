"""The entries of the rule sets that `[shared] include` names. Each set is one unit."""

import zlib
from typing import TYPE_CHECKING

from lore.config import Config
from lore.git.repo import Repo
from lore.statement import Reading

if TYPE_CHECKING:
    from lore.sources.shared_sets import SetFiles


class SharedSource:
    def __init__(self, sets: "dict[str, SetFiles]", opt_outs: dict[str, str]) -> None:
        self._sets, self._opt_outs = sets, opt_outs

    def versions(self) -> dict[str, str]:
        written = {name: ascii((each, self._opt_outs)) for name, each in self._sets.items()}
        return {name: f"{len(text)}:{zlib.crc32(text.encode())}" for name, text in written.items()}

    def read(self, unit: str) -> Reading:
        from lore.sources.shared_sets import read_entries

        return read_entries(unit, self._sets[unit], self._opt_outs)


def open_source(repo: Repo, config: Config, revision: str | None) -> SharedSource:
    if not config.shared_include:
        return SharedSource({}, {})
    from lore.sources.shared_sets import read_opt_outs, read_set, set_folders

    sets = {each: read_set(repo, each, revision) for each in set_folders(config.shared_include)}
    return SharedSource(sets, read_opt_outs(repo, revision))
