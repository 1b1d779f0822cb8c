"""Find every document of a tree, read those that changed, and work out what each one states."""

import json
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import islice
from posixpath import basename, normpath
from typing import Any, NamedTuple

from lore.cache import cached
from lore.config import Config
from lore.errors import LoreError
from lore.files import exists, name_in, resolved, settled_stamp
from lore.git.checkout import tree_links
from lore.git.repo import Repo
from lore.platforms import AGENTS
from lore.sources.bank.layout import BANK, GLOBAL
from lore.sources.documents import adr_file, adr_places, adrs, rule_files
from lore.sources.documents.document import (
    Document,
    Passage,
    Project,
    decided_scope,
    named_scope,
    with_literal_names,
)
from lore.sources.shared import set_folders
from lore.statement import Reading, Statement
from lore.text.globs import selects
from lore.text.plain import fold
from lore.text.source import written_text
from lore.tree import Tree

_LARGEST = 512 << 10
_MOST_LINKED = 6
_MOST_EMPTY_FOLDERS, _MOST_BELOW_EMPTY = 20, 9


class _File(NamedTuple):
    """What one file says by itself. It is kept until the file's checksum changes."""

    checksum: str
    # `adr` or `rules`.
    family: str
    reading: Any
    # Why it cannot be read.
    fault: str = ""


class ProjectDocuments:
    """Every document of the work tree, or of a revision."""

    def __init__(self, repo: Repo, config: Config, revision: str | None) -> None:
        self.tree = Tree(repo, revision)
        # For each file that was looked at on disk, its stamp from before it was read.
        self.stamps: dict[str, int] = {}
        self._repo, self._included = repo, config.documents_include
        self._links: dict[str, str] = {}
        files = possible_documents(repo.root, self.tree.files, config)
        roots = {name for agent in AGENTS.values() for names in agent.loads for name in names}
        unlisted = [n for n in roots.difference(files) if not revision and exists(repo.root, n)]
        self._project = Project(
            dict.fromkeys(files), self.tree.folders, self._setting, self._links, unlisted
        )
        self._links |= self._folder_links()
        read = cached(
            repo,
            "documents",
            "files",
            lambda: self._read_all({}),
            update=self._read_all,
            is_whole=lambda: revision is None,
        )
        self._documents = self._settled({path: _File(*file) for path, file in read.items()})
        self.versions = {
            path: str(zlib.crc32(ascii(each).encode())) for path, each in self._documents.items()
        }

    def reading(self, path: str) -> Reading:
        """Return a document's statements, with its genre, problems and scope as the notes."""
        document = self._documents.get(path, Document(""))
        found = [_as_statement(path, document, passage) for passage in document.passages]
        return Reading(found, [document.genre, document.problems, document.scope])

    def empty_folders(self) -> list[str]:
        """Return the folders in which git sees no file yet, though a document may come next."""
        listed = self._repo.paths("ls-files", "-z", "--others", "--exclude-standard", "--directory")
        tops = [path[:-1] for path in listed if path.endswith("/") and path[:-1] not in self.tree]
        return [
            name_in(self._repo.root, folder)
            for top in tops[:_MOST_EMPTY_FOLDERS]
            for folder, _, _ in islice(os.walk(self._repo.on_disk(top)), _MOST_BELOW_EMPTY)
        ]

    def _read_all(self, kept: dict[str, list[Any]]) -> dict[str, list[Any]]:
        """Read the documents and the files that they lead to, parsing only those that changed."""
        project, included = self._project, self._included
        wanted = dict.fromkeys(adr_places.find_proposals(project), "proposal")
        wanted |= {path: "named" for path in project.files if included and selects(included, path)}
        wanted |= dict.fromkeys(rule_files.find(project), "rules")
        wanted |= dict.fromkeys(adr_places.find(project), "adr")
        read: dict[str, list[Any]] = {}
        for _ in range(_MOST_LINKED):
            self._note_marks(wanted)
            for path, content in self.tree.contents(wanted):
                read[path] = _as_kept(path, content, wanted[path], kept.get(path))
            linked = [each for path in wanted for each in self._leads_to(path, _File(*read[path]))]
            # A file that is both linked to and imported is read as rules.
            wanted = {
                each: family
                for each, family in sorted(linked)
                if each in project.files and each not in read
            }
        return kept if read == kept else read

    def _leads_to(self, path: str, file: _File) -> Iterable[tuple[str, str]]:
        """Return the files to read next, each with the way in which it is read."""
        if file.family != "rules":
            return ()
        if self.tree.revision is None and os.path.islink(full := self._repo.on_disk(path)):
            target = name_in(self._repo.root, os.path.realpath(full))
            if target in self._project.files:
                self._links[path] = target
                return [(target, "page" if rule_files.is_guide(path) else "rules")]
        pages = file.reading["pages"]
        return [(e, "page" if e in pages else "rules") for e in file.reading["imports"]]

    def _folder_links(self) -> dict[str, str]:
        """Return the rule folders that are links to another folder of the project."""
        root, files = self._repo.root, self._project.files
        if revision := self.tree.revision:
            written = tree_links(self._repo, revision).items()
            found = {path: normpath(f"{path}/../{target}") for path, target in written}
        else:
            paths = (path for path in files if "." not in basename(path)[1:])
            likely = filter(rule_files.may_hold_rules, paths)
            found = {path: name_in(root, resolved(root, path)) for path in likely}
            self._note_marks(found)
        return {path: target for path, target in found.items() if target in self.tree.folders}

    def _note_marks(self, paths: Iterable[str]) -> None:
        if self.tree.revision is None:
            for name in map(self._repo.real_name, paths):
                self.stamps.setdefault(name, settled_stamp(self._repo.root, name))

    def _setting(self, path: str) -> str:
        if path not in self.tree:
            return ""
        self._note_marks([path])
        try:
            return self.tree.text(path)
        except LoreError:
            return ""

    def _settled(self, files: dict[str, _File]) -> dict[str, Document]:
        """Work out what depends on other files, such as which ADR replaced which."""
        project, included = self._project, self._included
        readings: dict[str, dict[str, Any]] = defaultdict(dict)
        for path, file in sorted(files.items()):
            if file.reading:
                readings[file.family][path] = file.reading
        named = [path for path in readings["rules"] if included and selects(included, path)]
        found = _with_loaders(rule_files.settle(readings["rules"], project, named))
        for path, document in adrs.settle(readings["adr"], project).items():
            found[path] = document._replace(passages=list(map(self._placed, document.passages)))
        for path, file in files.items():
            is_rules = file.family == "rules" and path in found
            if file.fault and not (is_rules and found[path].problems):
                scope = found[path].scope if is_rules else adr_places.package_of(path, project)
                found[path] = Document("", (), [file.fault], scope=scope)
        return {path: self._with_literal_names(document) for path, document in found.items()}

    def _with_literal_names(self, document: Document) -> Document:
        @cache
        def escaped(globs: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(with_literal_names(glob, self._project) for glob in globs)

        passages = [each._replace(paths=escaped(tuple(each.paths))) for each in document.passages]
        return document._replace(passages=passages, scope=escaped(document.scope))

    def _placed(self, decision: Passage) -> Passage:
        decided = decision.text.removeprefix(decision.title).lstrip(".: ")
        named = decided_scope(decided, self._project) or named_scope(decision.title, self._project)
        return decision._replace(paths=decision.paths or named)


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


def _as_kept(path: str, content: bytes | str, family: str, kept: list[Any] | None) -> list[Any]:
    """Return the fields of `_File` as JSON values, which are the kept ones if nothing changed."""
    checksum = f"{family} {content if isinstance(content, str) else zlib.crc32(content)}"
    if kept and _File(*kept).checksum == checksum:
        return kept
    return list(json.loads(json.dumps(_File(checksum, *_parsed(path, content, family)))))


def _parsed(path: str, content: bytes | str, family: str) -> tuple[str, Any, str]:
    """Return the family that reads the file, its reading, and why it cannot be read, if so."""
    if isinstance(content, str):
        fault = content
    elif len(content) > _LARGEST:
        fault = "it is over 512 KiB"
    elif (text := written_text(content)) is None:
        fault = "it is not UTF-8, UTF-16 or Windows-1252"
    elif re.search(r"(?m)^<{7} ", text) and re.search(r"(?m)^>{7} ", text):
        fault = "it has an unresolved merge conflict"
    else:
        if family in ("adr", "named", "proposal"):
            reading = adr_file.read(path, text, is_proposal=family != "adr")
            # A proposal, or a file that the settings name, is an ADR if it has a status.
            if family == "adr" or any(record["has_status"] for record in reading["records"]):
                return "adr", reading, ""
        if family == "proposal":
            return "adr", None, ""
        reading = rule_files.read(path, text, is_linked=family == "page")
        return "rules", reading | {"is_utf_16": b"\0" in content}, ""
    if family in ("adr", "proposal"):
        start = b"" if isinstance(content, str) else content[:_LARGEST]
        return "adr", adr_file.read_damaged(path, start), fault
    # An empty reading gives an unread rule file the scope that it would have had.
    return "rules", rule_files.read(path, ""), fault


def _with_loaders(documents: dict[str, Document]) -> dict[str, Document]:
    """Note on each rule the agents that load its words, from this file or from another."""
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
        rule_chance=passage.chance,
    )
