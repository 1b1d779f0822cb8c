"""Find every document of a tree, read those that changed, and work out what each one states."""

import json
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from lore.cache import keep, load_kept
from lore.config import Config
from lore.errors import LoreError
from lore.files import decoded, name_in, settled_mark
from lore.git.repo import Repo
from lore.sources.bank.layout import BANK, GLOBAL
from lore.sources.documents import adrs, rule_files
from lore.sources.documents.document import Document, Passage, Project, decided_scope, named_scope
from lore.sources.shared import set_folders
from lore.statement import Reading, Statement
from lore.text.globs import selects
from lore.text.plain import fold
from lore.tree import Tree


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


LARGEST_DOCUMENT = 512 << 10
_MOST_LINKED = 6
# What is kept of a file: its mark, the checksum of its bytes, its family and its reading.
_MARK, _CHECKSUM, _FAMILY, _READING = range(4)


class Shelf:
    def __init__(self, repo: Repo, config: Config, revision: str | None) -> None:
        self.tree = Tree(repo, revision)
        # For each file that was looked at on disk, its mark from before it was read.
        self.marks: dict[str, int] = {}
        self._repo, self._links = repo, dict[str, str]()
        self._kept: dict[str, list[Any]] = load_kept(repo, "documents", "readings") or {}
        self._known: dict[str, list[Any]] = {}
        files = possible_documents(repo.root, self.tree.files, config)
        self._project = Project(dict.fromkeys(files), self.tree.folders, self._setting, self._links)
        self._read_all(config.documents_include)
        if revision is None and self._known != self._kept:
            keep(repo, "documents", "readings", self._known)
        self._documents = self._settled()
        self.versions = {
            path: str(zlib.crc32(ascii(each).encode())) for path, each in self._documents.items()
        }

    def reading(self, path: str) -> Reading:
        """The notes are the document's genre and its problems."""
        document = self._documents.get(path, Document(""))
        found = [_as_statement(path, document, passage) for passage in document.passages]
        return Reading(found, [document.genre, document.problems])

    def empty_folders(self) -> list[str]:
        """The folders in which git sees no file yet, though a document may come next."""
        listed = self._repo.paths("ls-files", "-z", "--others", "--exclude-standard", "--directory")
        tops = [p[:-1] for p in listed if p.endswith("/") and p[:-1] not in self.tree]
        below = (
            each[0] for top in tops[:20] for each in islice(os.walk(self._repo.on_disk(top)), 9)
        )
        return [name_in(self._repo.root, folder) for folder in below]

    def _read_all(self, included: tuple[str, ...]) -> None:
        project = self._project
        wanted = {p: "named" for p in project.files if included and selects(included, p)}
        wanted |= dict.fromkeys(rule_files.find(project), "rules")
        wanted |= dict.fromkeys(adrs.find(project), "adr")
        for _ in range(_MOST_LINKED):
            self._known.update(self._read(wanted))
            linked = [other for path in wanted for other in self._leads_to(path)]
            wanted = {p: "rules" for p in linked if p in project.files and p not in self._known}

    def _leads_to(self, path: str) -> Iterable[str]:
        family, reading = self._known[path][_FAMILY:]
        if self.tree.revision is None and os.path.islink(full := self._repo.on_disk(path)):
            target = name_in(self._repo.root, os.path.realpath(full))
            if family == "rules" and target in self._project.files:
                self._links[path] = target
                return [target]
        return rule_files.imports(path, reading) if family == "rules" else ()

    def _read(self, wanted: dict[str, str]) -> Iterator[tuple[str, list[Any]]]:
        changed = {}
        for path, family in wanted.items():
            mark, kept = self._mark(path), self._kept.get(path)
            is_alike = kept and kept[_CHECKSUM].startswith(family)
            if kept and is_alike and mark > 0 and kept[_MARK] == mark:
                yield path, kept
            else:
                changed[path] = mark
        for path, content in self.tree.contents(changed) if changed else ():
            checksum = (
                f"{wanted[path]} {content if isinstance(content, str) else zlib.crc32(content)}"
            )
            if (kept := self._kept.get(path)) and kept[_CHECKSUM] == checksum:
                yield path, [changed[path], *kept[_CHECKSUM:]]
            else:
                # As it will be when it is loaded again, with lists for tuples.
                reading = json.loads(json.dumps(_parsed(path, content, wanted[path])))
                yield path, [changed[path], checksum, *reading]

    def _mark(self, path: str) -> int:
        if self.tree.revision is not None:
            return 0
        name = self._repo.real_name(path)
        return self.marks.setdefault(name, settled_mark(self._repo.root, name))

    def _setting(self, path: str) -> str:
        if path not in self.tree:
            return ""
        self._mark(path)
        try:
            return self.tree.text(path)
        except LoreError:
            return ""

    def _settled(self) -> dict[str, Document]:
        readings: dict[str, dict[str, Any]] = defaultdict(dict)
        for path, known in sorted(self._known.items()):
            readings[known[_FAMILY]][path] = known[_READING]
        found = {path: Document("", (), [why]) for path, why in readings["unread"].items()}
        for path, document in adrs.settle(readings["adr"], self._project).items():
            found[path] = document._replace(passages=list(map(self._placed, document.passages)))
        rules = rule_files.settle(readings["rules"], self._project)
        return found | _with_twins_loaded(dict(rules))

    def _placed(self, decision: Passage) -> Passage:
        decided = decision.text.removeprefix(decision.title).lstrip(".: ")
        named = decided_scope(decided, self._project) or named_scope(decision.title, self._project)
        return decision._replace(paths=decision.paths or named)


def _parsed(path: str, content: bytes | str, family: str) -> tuple[str, Any]:
    """The family that reads the file and its reading, or else `unread` and the reason."""
    if isinstance(content, str):
        return "unread", content
    if len(content) > LARGEST_DOCUMENT:
        return "unread", "it is over 512 KiB"
    try:
        text = decoded(content, path).removeprefix("\ufeff")
    except LoreError:
        return "unread", "it is not UTF-8"
    if re.search(r"(?m)^<{7} ", text) and re.search(r"(?m)^>{7} ", text):
        return "unread", "it has an unresolved merge conflict"
    reading = None if family == "rules" else adrs.read(path, text)
    if family == "adr" or (family == "named" and adrs.is_record(reading)):
        return "adr", reading
    return "rules", rule_files.read(path, text)


def _with_twins_loaded(documents: dict[str, Document]) -> dict[str, Document]:
    """An agent that loads a rule from its own file also knows that rule's copy in another's."""
    loaders: dict[tuple[str, tuple[str, ...]], set[str]] = defaultdict(set)
    for document in documents.values():
        for each in document.passages:
            loaders[fold(each.text), each.paths].update(document.loaded_by)
    return {
        path: document._replace(
            passages=[
                each._replace(known_to=" ".join(sorted(loaders[fold(each.text), each.paths])))
                for each in document.passages
            ]
        )
        for path, document in documents.items()
    }


def _as_statement(path: str, document: Document, passage: Passage) -> Statement:
    is_decision = document.genre == "adr"
    return Statement(
        f"{path}:{passage.line}",
        "document",
        "decision" if is_decision else "convention",
        passage.text,
        file=path,
        line=passage.line,
        title=passage.title,
        paths=tuple(passage.paths),
        layer="DEC" if is_decision else "CONV",
        ended=passage.ended,
        successor=passage.successor,
        note=passage.note,
        is_for_agents=document.genre == "rules",
        is_on_demand=document.genre == "on demand",
        known_to=passage.known_to,
    )
