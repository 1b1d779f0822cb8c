"""Choose the scopes and the few facts that a new bank starts with."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from lore.audit.drift import find_drift
from lore.curate.placement import new_entry
from lore.errors import LoreError
from lore.files import is_folder, leads_outside, relative_path
from lore.init.overview import command_facts, stack_facts, tooling_facts
from lore.language.contradiction import is_near, wording
from lore.memory.session import Memory
from lore.project.survey import Survey
from lore.project.wording import WordedFact, short_description
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import GLOBAL, parse_scope
from lore.sources.bank.writer import Candidate, tidied_candidate
from lore.sync.promotion import as_candidate, lasting_guidance
from lore.sync.state import Baseline
from lore.text.globs import is_within
from lore.text.plain import fold
from lore.text.screen import find_credential, has_controls


class DraftScope(NamedTuple):
    name: str
    # Folders, named from the root.
    paths: tuple[str, ...]
    description: str = ""


def detected_scopes(survey: Survey) -> list[DraftScope]:
    return sorted(
        DraftScope(each.name, (each.folder,), short_description(each.description))
        for each in survey.workspaces
        if each.folder
    )


def with_assignments(root: str, scopes: list[DraftScope], typed: Iterable[str]) -> list[DraftScope]:
    """Each is `NAME=PATH`, or several paths with commas. A name may repeat."""
    wanted: dict[str, list[str]] = {}
    for assignment in typed:
        name, equals, paths = assignment.partition("=")
        if not equals:
            hint = "write NAME=PATH, as in web=packages/web"
            raise LoreError(f"{assignment!r} gives a scope no path", hint=hint, field="scope")
        wanted.setdefault(name, []).extend(filter(str.strip, paths.split(",")))
    for name, folders in wanted.items():
        scopes = with_scope(root, scopes, name, folders)
    return scopes


def with_scope(
    root: str, scopes: list[DraftScope], typed_name: str, typed_folders: Sequence[str]
) -> list[DraftScope]:
    """The name gets exactly these folders, and any scope within them gives way.

    One folder renames its scope, several merge theirs, a subfolder splits off, and none drops it.
    """
    if (name := parse_scope(typed_name)) == GLOBAL:
        raise LoreError(f"{GLOBAL} is the whole project", hint="choose another name", field="scope")
    folders = tuple(dict.fromkeys(_folder(root, typed) for typed in typed_folders))
    if not folders and all(fold(scope.name) != fold(name) for scope in scopes):
        raise LoreError(f"there is no scope {name!r} to drop", hint="give a path", field="scope")
    description = next((scope.description for scope in scopes if scope.paths == folders), "")
    rest = [
        scope._replace(
            paths=tuple(p for p in scope.paths if not any(is_within(p, f) for f in folders))
        )
        for scope in scopes
        if fold(scope.name) != fold(name)
    ]
    return sorted(each for each in [*rest, DraftScope(name, folders, description)] if each.paths)


def scope_holding(scopes: Iterable[DraftScope], folder: str) -> DraftScope | None:
    """Return the innermost scope that holds the folder."""
    homes = [(len(p), scope) for scope in scopes for p in scope.paths if is_within(folder, p)]
    return max(homes)[1] if homes else None


def _folder(root: str, typed: str) -> str:
    path = typed.strip().replace("\\", "/").removesuffix("/**").removesuffix("/*")
    folder = posixpath.normpath(relative_path(path, root) if os.path.isabs(path) else path)
    is_inside = folder.split("/")[0] not in (".", ".git") and not leads_outside(folder)
    if not is_inside or not folder.isprintable() or not is_folder(root, folder):
        hint = "name a folder from the repository's root"
        raise LoreError(f"{typed.strip()!r} is no folder of the project", hint=hint, field="scope")
    return folder


MOST_ENTRIES = 40
_MOST_FOLDERS = 4
# How many candidates are examined for each entry that a source may contribute.
_SPARE = 3


class DraftEntry(NamedTuple):
    entry: Entry
    # This is empty for an entry that the user wrote.
    evidence: str


class _Offer(NamedTuple):
    candidate: Candidate
    evidence: str


class _Source(NamedTuple):
    most: int
    # The best offer comes first.
    offers: list[_Offer]
    # Two wordings of one rule are one rule, but two facts may differ in a word.
    is_prose: bool = False


def draft_entries(memory: Memory, survey: Survey, scopes: Sequence[DraftScope]) -> list[DraftEntry]:
    sources = _sources(memory, survey, scopes)
    entries: list[Entry] = []
    examined = [list(_admitted(source, entries, memory.today)) for source in sources]
    folders = {scope.name: scope.paths for scope in scopes}
    doubted = {finding.entry for finding in find_drift(memory, entries, survey, folders=folders)}
    shares = [
        [each for each in drafted if each.entry not in doubted][: source.most]
        for source, drafted in zip(sources, examined, strict=True)
    ]
    # The sources take turns, so that none crowds out another.
    chosen = [each for turn in zip_longest(*shares) for each in turn if each][:MOST_ENTRIES]
    return [each for share in shares for each in share if each in chosen]


def _sources(memory: Memory, survey: Survey, scopes: Sequence[DraftScope]) -> list[_Source]:
    commands = command_facts(survey)
    tooling = tooling_facts(survey, " ".join(each.text for each in commands))
    guidance = [
        _Offer(as_candidate(memory, lasting), lasting.evidence)
        for lasting in lasting_guidance(memory, Baseline(None, False))
        if len(lasting.atoms) > 1
    ]
    return [
        _Source(12, _facts(stack_facts(survey), scopes)),
        _Source(8, _facts(commands, scopes)),
        _Source(7, _facts(tooling, scopes)),
        _Source(6, guidance, is_prose=True),
    ]


def _facts(facts: Iterable[WordedFact], scopes: Sequence[DraftScope]) -> list[_Offer]:
    """Merge facts that several folders share, and offer them before those of one folder."""
    by_text: dict[str, list[WordedFact]] = {}
    for fact in facts:
        by_text.setdefault(fact.text, []).append(fact)
    offers = []
    every_folder = {path for scope in scopes for path in scope.paths}
    for same in sorted(by_text.values(), key=lambda s: (bool(_home(s[0])), -len(s))):
        folders = sorted(set(map(_home, same)))
        if "" in folders or (len(folders) > 1 and set(folders) == every_folder):
            folders = [""]
        elif len(folders) > _MOST_FOLDERS:
            folders = _widened(folders, every_folder)
        if len(folders) <= _MOST_FOLDERS:
            offers.append(_placed(same[0], folders, scopes))
    return offers


def _home(fact: WordedFact) -> str:
    """Return the folder that a fact is about. For one in `.github`, that is the root."""
    return "" if fact.spot.file.startswith(".") else fact.spot.folder


def _widened(folders: list[str], every_folder: set[str]) -> list[str]:
    """Replace packages by their parent folder if the fact holds in all of them."""
    others = every_folder - set(folders)
    parents = {folder: folder.rpartition("/")[0] for folder in folders}
    mixed = {p for p in set(parents.values()) if any(is_within(other, p) for other in others)}
    return sorted({folder if parent in mixed else parent for folder, parent in parents.items()})


def _placed(fact: WordedFact, folders: Sequence[str], scopes: Sequence[DraftScope]) -> _Offer:
    homes = {scope_holding(scopes, folder) for folder in folders}
    home = homes.pop() if len(homes) == 1 else None
    is_whole = "" in folders or (home and set(home.paths) == set(folders))
    paths = () if is_whole else tuple(f"/{folder}/" for folder in folders)
    candidate = Candidate(fact.text, fact.layer, home.name if home else GLOBAL, paths)
    return _Offer(candidate, str(fact.spot))


def _admitted(source: _Source, entries: list[Entry], today: str) -> Iterator[DraftEntry]:
    """Yield the source's usable offers, and append each to `entries`."""
    room = len(entries) + source.most * _SPARE
    for candidate, evidence in source.offers:
        if len(entries) == room:
            return
        entry = _as_entry(candidate, today, {each.id for each in entries})
        if not entry or (source.is_prose and _repeats(entry, entries)):
            continue
        if not find_credential(entry.written):
            entries.append(entry)
            yield DraftEntry(entry, evidence)


def _as_entry(candidate: Candidate, today: str, taken: set[str]) -> Entry | None:
    """Return None if the text would not read back unchanged or has hidden characters."""
    if has_controls(candidate.text):
        return None
    try:
        tidy = tidied_candidate(candidate)
        return new_entry(tidy, tidy.scope or GLOBAL, tidy.layer or "CONV", today, taken)
    except LoreError:
        return None


def _repeats(entry: Entry, entries: list[Entry]) -> bool:
    ours = wording(entry.text)
    return any(
        is_near(ours, wording(other.text))
        for other in entries
        if other.scope in (entry.scope, GLOBAL) or entry.scope == GLOBAL
    )
