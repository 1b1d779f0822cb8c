"""Compare what entries say with the project's files. A false finding is worse than a missed one."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from lore.audit.drift_settings import changed_values, differing_settings
from lore.audit.drift_stack import Stack
from lore.audit.drift_symbols import missing_members, missing_symbols
from lore.audit.finding import Finding, Subject, missing
from lore.audit.mentions import Mention, is_code_file
from lore.audit.past import Past
from lore.git.file_log import Change, committed_changes
from lore.memory.session import Memory
from lore.project.survey import Survey
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import GLOBAL
from lore.text.globs import included_folders, is_within
from lore.tree import Tree

# If recent commits do not explain a missing path, this many older ones are searched.
_OLDER_COMMITS = 30


class _Endings:
    """Looks up paths by their ending, since people omit leading folders and often the suffix."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_stem: dict[str, list[str]] = {}
        for path in paths:
            self._by_stem.setdefault(_stem(path), []).append(path)

    def find(self, name: str) -> list[str]:
        return [
            path
            for path in self._by_stem.get(_stem(name), ())
            if f"/{path}".endswith(f"/{name}") or f"/{path}".rpartition(".")[0].endswith(f"/{name}")
        ]


def find_drift(
    memory: Memory,
    entries: Iterable[Entry],
    survey: Survey,
    folders: Mapping[str, tuple[str, ...]] | None = None,
) -> list[Finding]:
    """Return where entries and files disagree. `folders` locates scopes not yet in the bank."""
    scopes = memory.scopes
    homes = {
        name: tuple(included_folders(scopes.globs_of((), name))) for name in memory.bank.scopes
    }
    homes |= {GLOBAL: (), **(folders or {})}
    subjects = [Subject(entry, homes.get(entry.scope, ())) for entry in entries]
    if not subjects:
        return []
    past = Past(survey.tree)
    stack = Stack(survey, past)
    conflicts = [*stack.differing_versions(subjects), *differing_settings(subjects, survey, past)]
    conflicts += changed_values(subjects, survey.tree, past)
    found = [
        *{finding.entry: finding for finding in reversed(conflicts)}.values(),
        *_missing_paths(subjects, survey.tree, past),
        *stack.missing_dependencies(subjects),
        *stack.missing_scripts(subjects),
    ]
    # Searching every file is slow, so it is skipped for entries that already have a finding.
    for search in (missing_symbols, missing_members):
        explained = {finding.entry for finding in found}
        found += search([s for s in subjects if s.entry not in explained], survey.tree, past)
    return list({finding[:3]: finding for finding in found}.values())


def _missing_paths(subjects: Sequence[Subject], tree: Tree, past: Past) -> Iterator[Finding]:
    present = _Endings([*tree.files, *tree.folders])
    ends = _ends(past.changes, tree)
    gone = _Endings(ends)
    ended: list[tuple[Subject, str]] = []
    unexplained: list[tuple[Subject, str]] = []
    for subject in subjects:
        for mention in dict.fromkeys([*subject.paths, *_governed(subject)]):
            name = mention.name.rstrip("/")
            places = _places(subject, name)
            if any(place in tree or place in tree.folders for place in places):
                continue
            # If the entry gave a full path, a file of the same name deeper down does not count.
            earlier = [place for place in places if place in ends and "/" in mention.name]
            if not earlier and _is_present(present, name):
                continue
            earlier = earlier or gone.find(name) or gone.find(_as_module(name))
            if earlier and (mention.is_sure or past.follows(ends[earlier[0]][0], subject.entry)):
                ended.append((subject, earlier[0]))
            elif mention.is_sure and _is_of_this_project(mention, present):
                unexplained.append((subject, name))
    asked = sorted({p for subject, name in (*ended, *unexplained) for p in _places(subject, name)})
    excused = {path for path in asked if os.path.lexists(os.path.join(tree.repo.root, path))}
    excused |= tree.repo.ignored(asked)
    if older := sorted({p for subject, name in unexplained for p in _places(subject, name)}):
        ends = _ends(committed_changes(tree.repo, _OLDER_COMMITS, older), tree) | ends
    for subject, name in dict.fromkeys((*ended, *unexplained)):
        if excused.isdisjoint(places := _places(subject, name)):
            path = next((place for place in places if place in ends), name)
            yield missing(
                subject.entry,
                f"`{path}`",
                _fate(path, ends.get(path, []), tree, past, present),
                path,
            )


def _governed(subject: Subject) -> Iterator[Mention]:
    """Yield the entry's folders as unsure mentions, since a rule may be for future files."""
    for path in (*included_folders(subject.entry.paths), *subject.folders):
        if path:
            yield Mention(path, False)


def _places(subject: Subject, name: str) -> list[str]:
    return [name, *(f"{folder}/{name}" for folder in subject.folders if folder)]


def _stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return name[0] + name[1:].partition(".")[0] if name else ""


def _as_module(name: str) -> str:
    return name if "/" in name or is_code_file(name) else name.replace(".", "/")


def _is_present(present: _Endings, name: str) -> bool:
    # TypeScript imports `a.ts` as `a.js`, and prose writes `pkg/module.symbol`.
    spellings = [name, _as_module(name), re.sub(r"\.js$", ".ts", name)]
    if "/" in name and not is_code_file(name):
        spellings.append(re.sub(r"\.(?:[A-Z]\w*|\w*_\w*)$", "", name))
    return any(map(present.find, spellings))


def _is_of_this_project(mention: Mention, present: _Endings) -> bool:
    """Say whether it is a path of this project, unlike `net/http` or `feature/login`."""
    is_folder = mention.name.endswith("/") and mention.name.count("/") > 1
    return (
        is_code_file(mention.name)
        or is_folder
        or bool(present.find(mention.name.partition("/")[0]))
    )


def _ends(changes: Sequence[Change], tree: Tree) -> dict[str, list[Change]]:
    """Map each vanished file or folder to the changes that removed its files, newest first."""
    found: dict[str, list[Change]] = {}
    for change in changes:
        path = change.path if change.new_path != change.path else ""
        while path and path not in tree and path not in tree.folders:
            found.setdefault(path, []).append(change)
            path = path.rpartition("/")[0]
    return found


def _fate(path: str, changes: list[Change], tree: Tree, past: Past, present: _Endings) -> str:
    move = next((c for c in changes if c.new_path and c.commit == changes[0].commit), None)
    if move and (file := past.name_today(move.new_path or "")):
        below = move.path[len(path) :]
        place = file.removesuffix(below) if file.endswith(below) else file.rpartition("/")[0]
        return f"moved to `{place or '.'}` {move.when}"
    fate = f"was deleted {changes[0].when}" if changes else "does not exist"
    namesakes = [p for p in islice(present.find(path.rpartition("/")[2]), 2) if p in tree]
    is_likely = len(namesakes) == 1 and not is_within(namesakes[0], path)
    return f"{fate}; it may have moved to `{namesakes[0]}`" if is_likely else fate
