"""Decide where a candidate belongs in the bank, and which entries it repeats or replaces."""

import os
import re
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from lore.errors import LoreError, UnknownScopeError
from lore.git.repo import Repo
from lore.language.contradiction import Wording, is_near, similarity, wording
from lore.language.sentences import infer_layer
from lore.memory.bank import Bank
from lore.memory.targets import from_root
from lore.sources.bank.entry import CHECK_TAGS, FLAG_TAGS, Entry, new_entry_id
from lore.sources.bank.layout import GLOBAL, file_for, parse_scope
from lore.sources.bank.tags import damaged_names
from lore.sources.bank.writer import Candidate, faithful, tidied_candidate, with_extras
from lore.text.globs import ancestors, fixed_folder, inclusions, selects, split_globs, split_symbol

_ELSEWHERE = re.compile(r"[A-Za-z]:/|~/|//")


class Placement(NamedTuple):
    # The candidate as a new entry.
    entry: Entry
    candidate: Candidate
    # The active entry that it replaces or refines.
    target: Entry | None
    duplicate: Entry | None
    # Other near matches, closest first.
    near: list[Entry]


class Placer:
    """Compares each candidate with the active entries, and with those passed to `expect`."""

    def __init__(self, bank: Bank, today: str) -> None:
        self._bank, self._today = bank, today
        self._taken = {entry.id for entry in bank.entries}
        self._worded: list[tuple[Entry, Wording]] = [(e, wording(e.text)) for e in bank.active]

    def place(self, candidate: Candidate, leaving: Container[str] = ()) -> Placement:
        """Make an entry of a candidate. `leaving` cites entries that are about to go stale."""
        candidate = tidied_candidate(candidate)
        ref = candidate.replaces or candidate.refines
        target = require_active(self._bank, ref) if ref else None
        if target:
            candidate = _inheriting(candidate, target)
        scope = self._scope(candidate, target)
        layer = candidate.layer or (target.layer if target else infer_layer(candidate.text))
        entry = new_entry(candidate, scope, layer, self._today, self._taken)
        for fault in damaged_names(entry).values():
            hint = "give paths and checks as options, such as --paths and --forbid, not in the text"
            raise LoreError(fault, hint=f"{hint}; put a tag in backticks to quote it", field="text")
        ours = wording(entry.text)
        alike = [pair for pair in self.alike(entry) if pair[0].citation not in leaving]
        same = (
            other
            for other, theirs in alike
            if (theirs.key, other.scope, set(other.paths)) == (ours.key, scope, set(entry.paths))
        )
        duplicate = next(same, None)
        near = [other for other, _ in alike if other not in (target, duplicate)]
        return Placement(entry, candidate, target, duplicate, near)

    def alike(self, entry: Entry) -> list[tuple[Entry, Wording]]:
        """Return the similar entries whose scope overlaps this entry's, closest first."""
        ours = wording(entry.text)
        found = [
            (other, theirs)
            for other, theirs in self._worded
            if is_near(ours, theirs)
            and (other.scope == entry.scope or GLOBAL in (other.scope, entry.scope))
        ]
        return sorted(found, key=lambda pair: -similarity(ours, pair[1]))

    def expect(self, entry: Entry) -> None:
        self._taken.add(entry.id)
        self._worded.append((entry, wording(entry.text)))

    def _scope(self, candidate: Candidate, target: Entry | None) -> str:
        if candidate.scope is not None:
            try:
                return self._bank.find_scope(candidate.scope)
            except UnknownScopeError:
                return parse_scope(candidate.scope)
        if target:
            return target.scope
        folders = [fixed_folder(g.lstrip("/")) for g in inclusions(candidate.paths)]
        homes = [
            scope.name
            for scope in self._bank.scopes.values()
            if folders and all(folder and selects(scope.paths, folder) for folder in folders)
        ]
        return homes[0] if len(homes) == 1 else GLOBAL


def globs_from_root(repo: Repo, typed: Sequence[str]) -> tuple[str, ...]:
    """Accept backslashes, `./` and absolute paths, and refuse a path outside the repository."""
    globs = []
    for glob in (each.strip() for value in typed for each in split_globs(value)):
        file, symbol = split_symbol(glob.removeprefix("!"))
        sign, ending = "!" if glob.startswith("!") else "", f"::{symbol}" if symbol else ""
        globs.append(sign + _from_root(repo, _with_slashes(file)) + ending)
    # An empty glob between commas is harmless, but an empty value is refused later.
    return tuple(filter(None, globs)) or tuple(typed)


def rule_files_from_root(
    repo: Repo, tags: Iterable[tuple[str, str]]
) -> tuple[tuple[str, str], ...]:
    """Return the tags with each file of rules, typed from here or the root, named from the root."""

    def rooted(typed: str) -> str:
        typed = typed.replace("\\", "/")
        is_here = os.path.lexists(repo.on_disk(os.path.join(repo.prefix, typed)))
        return from_root(repo if is_here else repo._replace(prefix=""), typed)

    return tuple(
        (name, rooted(value) if name == "forbid-rule" and value else value) for name, value in tags
    )


def new_entry(candidate: Candidate, scope: str, layer: str, today: str, taken: set[str]) -> Entry:
    entry_id = new_entry_id(layer, today, candidate.text, taken)
    blank = Entry(entry_id, file_for(scope, layer), 0, candidate.text, ())
    return faithful(with_extras(blank.with_tag("added", today), candidate))


def require_active(bank: Bank, ref: str) -> Entry:
    entry = bank.find(ref)
    if not bank.is_active(entry):
        last = bank.chain(entry)[-1]
        hint = (
            f"its successor is {last.id}" if bank.is_active(last) else "`lore add` states it anew"
        )
        raise LoreError(f"{entry.id} is no longer active", hint=hint, field="id")
    return entry


def _with_slashes(glob: str) -> str:
    """Turn backslashes into slashes, except those that escape the brackets of a name."""
    return re.sub(r"\\\[([^\]\\]*)\\\]", r"[\1]", glob).replace("\\", "/")


def _from_root(repo: Repo, glob: str) -> str:
    if glob.startswith("./"):
        here = repo.prefix + glob.removeprefix("./")
        is_here = repo.prefix and os.path.lexists(repo.on_disk(fixed_folder(here)))
        return f"/{here}" if is_here else glob
    if not (glob.startswith("/") or _ELSEWHERE.match(glob)):
        return glob
    whole = os.path.expanduser(glob).replace("\\", "/")
    folders = [each for each in ancestors(fixed_folder(whole)) if each and os.path.exists(each)]
    is_ours = glob.startswith("/") and os.path.lexists(repo.on_disk(fixed_folder(glob[1:])))
    if is_ours and fixed_folder(glob[1:]):
        return glob
    for folder in folders:
        if os.path.samefile(folder, repo.root):
            return "/" + (whole.removeprefix(folder).lstrip("/") or "**")
    # `/lib/**` names a folder at the root, though the machine has a /lib as well.
    if _ELSEWHERE.match(glob) or (
        folders[1:] and not os.path.lexists(repo.on_disk(folders[0][1:]))
    ):
        hint = "name it from the repository's root, as in src/**"
        raise LoreError(f"the path {glob} is outside the repository", hint=hint, field="paths")
    return glob


def _inheriting(candidate: Candidate, old: Entry) -> Candidate:
    """Add the old entry's pin, paths and checks, except for the kinds that the candidate gives."""
    given = {name for name, _ in candidate.tags} | ({"paths"} if candidate.paths else set())
    for name, fault in damaged_names(old).items():
        if name not in given:
            hint = f"correct the tag in .lore/{old.file}, or give --{name} anew with `lore add`"
            raise LoreError(f"{old.id} has a damaged tag: {fault}", hint=hint, field="replaces")
    if given.intersection(CHECK_TAGS):
        # Whoever gives a check also says whether it fails a gate.
        given.add("advisory")
    kept = [tag[:2] for tag in old.tags if tag.name in {*FLAG_TAGS, *CHECK_TAGS} - given]
    return candidate._replace(paths=candidate.paths or old.paths, tags=(*candidate.tags, *kept))
