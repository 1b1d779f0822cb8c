"""Choose the scopes and the few facts that a new bank starts with."""

import os
import posixpath
from collections.abc import Iterable, Sequence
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
from lore.text.globs import is_within, literal
from lore.text.plain import fold
from lore.text.screen import find_credential, has_controls

# The most entries that each source contributes to a draft.
_SHARES = {"stack": 12, "commands": 8, "tooling": 7, "guidance": 6}
# A possible entry, and its evidence.
_Offer = tuple[Candidate, str]
_MOST_FOLDERS = 4
# How many candidates are examined for each entry that a source may contribute.
_SPARE = 3


class DraftScope(NamedTuple):
    name: str
    # Folders, named from the root.
    paths: tuple[str, ...]
    description: str = ""


class DraftEntry(NamedTuple):
    entry: Entry
    # This is empty for an entry that the user wrote.
    evidence: str


def detected_scopes(survey: Survey) -> list[DraftScope]:
    return sorted(
        DraftScope(each.name, (each.folder,), short_description(each.description))
        for each in survey.workspaces
        if each.folder
    )


def with_assignments(root: str, scopes: list[DraftScope], typed: Iterable[str]) -> list[DraftScope]:
    """Apply each `NAME=PATH`, which may have several paths with commas. A name may repeat."""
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
    """Give the name exactly these folders, and take them from any scope within them.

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


def draft_entries(memory: Memory, survey: Survey, scopes: Sequence[DraftScope]) -> list[DraftEntry]:
    """Return the best facts and recurring guidance, less what an audit would already doubt."""
    commands = command_facts(survey)
    tooling = tooling_facts(survey, " ".join(each.text for each in commands))
    guidance = [
        (as_candidate(memory, lasting), lasting.evidence)
        for lasting in lasting_guidance(memory, Baseline(None, False))
        if len(lasting.atoms) > 1
    ]
    offers = {
        "stack": _offers(stack_facts(survey), scopes),
        "commands": _offers(commands, scopes),
        "tooling": _offers(tooling, scopes),
        "guidance": guidance,
    }
    entries: list[Entry] = []
    examined: dict[str, list[DraftEntry]] = {source: [] for source in offers}
    for source, drafted in examined.items():
        for candidate, evidence in offers[source]:
            if len(drafted) == _SHARES[source] * _SPARE:
                break
            entry = _as_entry(candidate, memory.today, {each.id for each in entries})
            # Two wordings of one rule are one rule, but two facts may differ in a word.
            if entry and not (source == "guidance" and _repeats(entry, entries)):
                entries.append(entry)
                drafted.append(DraftEntry(entry, evidence))
    folders = {scope.name: scope.paths for scope in scopes}
    doubted = {finding.entry for finding in find_drift(memory, entries, survey, folders=folders)}
    return [
        each
        for source, drafted in examined.items()
        for each in [each for each in drafted if each.entry not in doubted][: _SHARES[source]]
    ]


def _scope_holding(scopes: Iterable[DraftScope], folder: str) -> DraftScope | None:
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


def _offers(facts: Iterable[WordedFact], scopes: Sequence[DraftScope]) -> list[_Offer]:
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
    homes = {_scope_holding(scopes, folder) for folder in folders}
    home = homes.pop() if len(homes) == 1 else None
    is_whole = "" in folders or (home and set(home.paths) == set(folders))
    paths = () if is_whole else tuple(f"/{literal(folder)}/" for folder in folders)
    candidate = Candidate(fact.text, fact.layer, home.name if home else GLOBAL, paths)
    return candidate, str(fact.spot)


def _as_entry(candidate: Candidate, today: str, taken: set[str]) -> Entry | None:
    """Return the entry, unless it has a secret or hidden characters, or would not read back."""
    if has_controls(candidate.text):
        return None
    try:
        tidy = tidied_candidate(candidate)
        entry = new_entry(tidy, tidy.scope or GLOBAL, tidy.layer or "CONV", today, taken)
    except LoreError:
        return None
    return None if find_credential(entry.written) else entry


def _repeats(entry: Entry, entries: list[Entry]) -> bool:
    ours = wording(entry.text)
    return any(
        is_near(ours, wording(other.text))
        for other in entries
        if other.scope in (entry.scope, GLOBAL) or entry.scope == GLOBAL
    )
