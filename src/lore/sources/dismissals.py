"""Read the files in `.lore/retired/` that dismiss a plain commit or a document's rule.

Each is named `KEY.CHECKSUM.md`, and holds a heading and the reason. The checksum is of that text,
so two branches that dismiss the same thing still merge.
"""

import re
import zlib
from collections.abc import Mapping

from lore.config import Config
from lore.git.repo import Repo
from lore.sources.shared import read_opt_outs
from lore.statement import Reading, Source, Statement, checksum_of

COMMIT_KEY = "commit-"
_NAME = r"(?:commit|rule)-[0-9a-f]+\.[0-9a-f]+\.md"


class Dismissals:
    """Each file is a unit with no statements, whose notes give the reason."""

    def __init__(self, files: dict[str, str]) -> None:
        self._files = files

    def versions(self) -> dict[str, str]:
        return self._files

    def read(self, unit: str) -> Reading:
        reason = " ".join(re.sub(r"\A# .*", "", self._files[unit]).split())
        return Reading([], f"dismissed: {reason}".removesuffix(": "))


class WithDismissals:
    """The documents, in which each dismissed rule has ended."""

    def __init__(self, documents: Source, dismissals: Source) -> None:
        self._documents = documents
        names = (name for name in dismissals.versions() if not name.startswith(COMMIT_KEY))
        self._notes = {key_in(name): dismissals.read(name).notes for name in names}

    def versions(self) -> Mapping[str, str]:
        mark = f" {checksum_of(repr(self._notes))}" if self._notes else ""
        return {unit: version + mark for unit, version in self._documents.versions().items()}

    def read(self, unit: str) -> Reading:
        found = self._documents.read(unit)
        return found._replace(statements=list(map(self._marked, found.statements)))

    def _marked(self, rule: Statement) -> Statement:
        note = self._notes and not rule.ended and self._notes.get(rule_key(rule))
        return rule._replace(ended="retired", note=note) if note else rule


def open_source(repo: Repo, config: Config, revision: str | None) -> Dismissals:
    files = read_opt_outs(repo, revision)
    return Dismissals({name: text for name, text in files.items() if re.fullmatch(_NAME, name)})


def rule_key(rule: Statement) -> str:
    """Name a rule by its words and paths, which stay when it moves. The recipe must not change."""
    paths = "\n".join(sorted(rule.paths)).encode(errors="replace")
    return f"rule-{checksum_of(rule.text)}{zlib.crc32(paths):08x}"


def key_in(name: str) -> str:
    return name.partition(".")[0]
