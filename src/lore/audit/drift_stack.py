"""Compare the dependencies, versions and scripts that entries name with the manifests."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property

from lore.audit.finding import CONFLICT, Finding, Subject, missing, place_of
from lore.audit.past import Past
from lore.audit.versions import Span, Stated, agrees, spans_of, version_claims, whole_name
from lore.git.file_log import Change
from lore.project.facts import Dependency, Runtime, Script, canonical_name, spoken_names
from lore.project.manifests import is_manifest
from lore.project.survey import Survey

Versioned = Dependency | Runtime
_RUNTIME_NAMES = {
    "node": ("node", "node.js", "nodejs"),
    "go": ("go", "golang"),
    "java": ("java", "jdk", "jvm"),
    "python": ("python", "cpython", "requires-python", "python_requires"),
    "rust": ("rust", "rustc", "msrv", "rust-version"),
}
_SCRIPT_FILES = r"(?i)(?:^|/)(?:(?:gnu)?makefile|\.?justfile|tox\.\w+|noxfile\.py|config\.toml)$"


class Stack:
    def __init__(self, survey: Survey, past: Past) -> None:
        self._survey, self._past = survey, past

    def differing_versions(self, subjects: Sequence[Subject]) -> Iterator[Finding]:
        by_name = _by_name([*self._survey.dependencies, *self._survey.runtimes])
        for subject in subjects:
            for name in _named(subject, by_name) if re.search("[0-9]", subject.lowered) else ():
                if found := self._version_conflict(subject, name, by_name):
                    wrong, words = found
                    said = f'{place_of(subject.entry)} says "{words}"'
                    evidence = f"{wrong.spot} has {wrong.name} {wrong.version}, and {said}"
                    yield Finding(CONFLICT, subject.entry, evidence, (wrong.spot.file,))
                    break

    def _version_conflict(
        self, subject: Subject, name: str, by_name: dict[str, list[Versioned]]
    ) -> tuple[Versioned, str] | None:
        """Return a fact that disagrees, if all do or if it agreed when the entry was written."""
        known = [fact for fact in by_name[name] if _spans(fact)]
        stated = version_claims(subject.reading, name, is_java=name in _RUNTIME_NAMES["java"])
        sure = [each for each in stated if each.is_sure]
        # Without a sure claim, any of the stated versions may be the project's, so pool them.
        pooled = [claim for each in stated for claim in each.claims]
        for each in sure or [first._replace(claims=pooled) for first in stated[:1]]:
            homes = self._packages_in(each.clause, subject)
            # A package's name may be an ordinary word, so the scope's own facts count too.
            theirs = [fact for fact in known if fact.spot.folder in homes]
            facts = list(dict.fromkeys([*theirs, *subject.closest(known)]))
            wrong = [fact for fact in facts if not _holds(each, fact)]
            is_ours = not _is_of_another(each, name, by_name)
            if wrong and wrong == facts and is_ours and [each] == sure[:1]:
                return wrong[0], each.words
            is_theirs = any(_holds(each, fact) for fact in theirs)
            for fact in () if is_theirs else wrong:
                if self._held_before(subject, each, fact):
                    return fact, each.words
        return None

    def _packages_in(self, clause: str, subject: Subject) -> set[str]:
        """Return the folders of the packages that a clause names, except the entry's own."""
        return {
            folder
            for folder, names in self._packages.items()
            for name in names
            if folder not in subject.folders and name in clause.lower()
            if re.search(rf"(?i)(?<![\w-]){re.escape(name)}(?![\w-])", clause)
        }

    @cached_property
    def _packages(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for manifest in self._survey.manifests:
            if folder := manifest.file.rpartition("/")[0]:
                names = (name.rpartition("/")[2].lower() for name in (folder, manifest.name))
                found.setdefault(folder, set()).update(filter(None, names))
        return found

    def _held_before(self, subject: Subject, stated: Stated, fact: Versioned) -> bool:
        for change, before in self._earlier:
            if change.path == fact.spot.file and self._past.follows(change, subject.entry):
                olds: list[Versioned] = [*before.dependencies, *before.runtimes]
                same = (old for old in olds if _identity(old) == _identity(fact) and _spans(old))
                if any(_holds(stated, old) for old in same):
                    return True
        return False

    def missing_dependencies(self, subjects: Sequence[Subject]) -> Iterator[Finding]:
        survey = self._survey
        direct = [each for each in survey.dependencies if each.group != "indirect"]
        present = _by_name([*direct, *survey.runtimes])
        own = {manifest.name.lower() for manifest in survey.manifests}
        kept = {(each.spot.file, each.name) for each in direct}
        lost: dict[str, list[tuple[Change, Dependency]]] = {}
        for change, before in self._earlier:
            for old in before.dependencies:
                if old.group != "indirect" and (change.path, old.name) not in kept:
                    # Go programmers refer to a major version by a name such as `yaml.v3`.
                    for name in [*spoken_names(old), *re.findall(r"\w+\.v[0-9]+$", old.name)]:
                        lost.setdefault(name, []).append((change, old))
        for subject in subjects:
            declared = _declared(subject)
            for name in dict.fromkeys([*_named(subject, lost), *declared]):
                holders = [each for each in present.get(name, ()) if subject.sees(each.spot.file)]
                if holders or name in own or not (name in declared or _speaks_of(subject, name)):
                    continue
                ends = [
                    (change, old)
                    for change, old in lost.get(name, ())
                    if subject.sees(change.path) and change.path not in survey.malformed
                    if name in declared or self._past.follows(change, subject.entry)
                ]
                if ends:
                    change, old = ends[0]
                    fate = f"was removed from {change.path} {change.when}"
                    yield missing(subject.entry, f"the dependency `{old.name}`", fate, change.path)
                    break
                if name in declared and self._no_manifest_has(subject, name):
                    yield missing(subject.entry, f"the dependency `{name}`", "no manifest lists")

    def missing_scripts(self, subjects: Sequence[Subject]) -> Iterator[Finding]:
        for subject in subjects:
            for name, is_sure, runner in dict.fromkeys(subject.reading.commands()):
                if any(_scripts(subject, self._survey.scripts, name, runner)):
                    continue
                what = f"the script `{name}`"
                ends = (
                    change
                    for change, before in self._earlier
                    if any(_scripts(subject, before.scripts, name, runner))
                    and change.path not in self._survey.malformed
                    and (is_sure or self._past.follows(change, subject.entry))
                )
                if change := next(ends, None):
                    fate = f"was removed from {change.path} {change.when}"
                    yield missing(subject.entry, what, fate, change.path)
                elif is_sure and (file := self._file_without(subject, name, runner)):
                    yield missing(subject.entry, what, f"{file} does not define", file)

    @cached_property
    def _earlier(self) -> list[tuple[Change, Survey]]:
        pins = {runtime.spot.file for runtime in self._survey.runtimes}
        return self._past.surveys(
            lambda path: path in pins or is_manifest(path) or bool(re.search(_SCRIPT_FILES, path))
        )

    def _no_manifest_has(self, subject: Subject, name: str) -> bool:
        survey = self._survey
        files = [manifest.file for manifest in survey.manifests if subject.sees(manifest.file)]
        is_written = any(name in survey.tree.text(file).lower() for file in files)
        is_folder = any(folder.rpartition("/")[2] == name for folder in survey.tree.folders)
        return bool(files) and not (is_written or is_folder or survey.warnings)

    def _file_without(self, subject: Subject, name: str, runner: str) -> str | None:
        """Return the file that should define the script, unless make or tox may derive it."""
        survey = self._survey
        files = [s.spot.file for s in survey.scripts if s.runner == runner]
        files += [m.file for m in survey.manifests if m.ecosystem == runner == "npm"]
        files = [file for file in dict.fromkeys(files) if subject.sees(file)]
        derived = rf"(?m)^-?include |^import |^[^\s#=]*[%$][^=\n]*:|\b{re.escape(name)}\b"
        if runner != "npm" and any(re.search(derived, survey.tree.text(file)) for file in files):
            return None
        is_derived = runner == "tox" and re.match(r"py|[0-9]", name)
        return None if is_derived or survey.warnings else min(files, key=len, default=None)


def _by_name(facts: Iterable[Versioned]) -> dict[str, list[Versioned]]:
    found: dict[str, list[Versioned]] = {}
    for fact in facts:
        is_runtime = isinstance(fact, Runtime)
        names = spoken_names(fact) if isinstance(fact, Dependency) else [fact.name]
        for name in _RUNTIME_NAMES.get(fact.name, names) if is_runtime else names:
            found.setdefault(name, []).append(fact)
    # Where a runtime has the name, packages such as `@types/node` are ignored.
    return {name: [f for f in own if isinstance(f, Runtime)] or own for name, own in found.items()}


def _identity(fact: Versioned) -> str:
    return canonical_name(fact.name, fact.ecosystem) if isinstance(fact, Dependency) else fact.name


def _named(subject: Subject, names: Iterable[str]) -> list[str]:
    return [name for name in names if name in subject.lowered]


def _speaks_of(subject: Subject, name: str) -> bool:
    """Say whether the entry mentions the library, even through a member like `requests.get`."""
    return any(subject.reading.finditer(whole_name(name)))


def _declared(subject: Subject) -> list[str]:
    """Return the names that the entry itself calls dependencies."""
    if not re.search("depend|library|crate|package|@", subject.lowered):
        return []
    name = r"`(?P<name>@?[a-z][\w./-]*)(?:@[\^~]?[0-9][\w.]*)?`"
    patterns = (
        rf"(?i)\b(?:depends? on|dependency(?: on)?|library|crate) {name}",
        rf"(?i){name} (?:(?:is an? )?(?:dev |runtime )?dependency|library|crate|npm package)\b",
        r"(?<![\w/.-])(?P<name>@?[a-z][\w./-]*)@[\^~]?[0-9]+(?:\.[0-9x]+)*(?![\w-])",
    )
    found = (each for pattern in patterns for each in subject.reading.finditer(pattern, "name"))
    is_builtin = re.search(r"standard|stdlib|built-?in|system|action|npx|global", subject.lowered)
    return [
        each["name"].lower()
        for each in found
        if subject.reading.is_affirmed(each.start("name")) and not is_builtin
    ]


def _spans(fact: Versioned) -> list[Span]:
    is_cargo = isinstance(fact, Dependency) and fact.ecosystem == "cargo"
    version = re.sub(r"^(>=)?1\.(?=[5-8]$)", r"\1", fact.version) if fact.name == "java" else None
    return spans_of(version or fact.version, bare_is_caret=is_cargo)


def _is_of_another(stated: Stated, name: str, dependencies: Container[str]) -> bool:
    """Say whether the version is another dependency's need, as in "Storybook needs React"."""
    verb = r"needs|requires|supports|bundles|ships|pins|wants|expects|depends|uses|targets"
    found = re.search(
        rf"(?i)([\w@/.-]+)`?(?: v?[0-9.]+)?(?: still| only)? (?:{verb})\b", stated.clause
    )
    return bool(found and found[1].lower() != name and found[1].lower() in dependencies)


def _holds(stated: Stated, fact: Versioned) -> bool:
    spans = _spans(fact)
    is_floor = any(span.is_open for span in spans) or fact.name in ("go", "java")
    return any(agrees(claim, spans, is_exact_floor=is_floor) for claim in stated.claims)


def _scripts(subject: Subject, scripts: list[Script], name: str, runner: str) -> Iterator[Script]:
    for script in scripts:
        if script.name == name and runner in ("", script.runner) and subject.sees(script.spot.file):
            yield script
