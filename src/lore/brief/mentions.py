"""Find the statements that name a file or its code, and estimate which of those are wanted."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from math import log
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from lore.brief.candidate import Evidence
from lore.brief.subject import Subject
from lore.language.contradiction import claim_of, forbids
from lore.language.model import chance, rarity
from lore.language.subjects import is_code_file, is_test
from lore.language.words import cues
from lore.statement import Statement
from lore.text.globs import inclusions, selects
from lore.text.line_prints import is_code, line_print
from lore.text.markdown import without_code

_MOST_FILES = 60
# The least fit of an unmistakable tie, which is enough for any brief.
_CERTAIN = 0.6
# A name that more statements have is the project's everyday vocabulary.
_MOST_SHARING = 3
# What code is searched for: `clock.now` of `clock.now(tz=UTC)`, and `Client` of `Client<T>`.
_CALLEE = r"([@.]?[\w$]+(?:(?:\.|::)[\w$]+)*!?)(?:[(<\[].*)?"
_COMPOUND = r"\w[_.:]+\w|[a-z][A-Z]|^[@.]|!$| "
_DEFINITION = (
    r"\b(?:class|struct|interface|trait|enum|type|def|fn|fun|func|function)\s+(?:\([^)]*\) )?(\w+)"
)


class Mention(NamedTuple):
    evidence: Evidence
    # The chance that someone who changes the file wants the statement.
    fit: float
    note: str


class Tie(NamedTuple):
    """One way in which a statement names a file, with the signals of the table `fits`."""

    evidence: Evidence
    note: str
    signals: dict[str, float]


class _File:
    """A target's code: all of it, and the lines that the change adds and removes."""

    def __init__(self, subject: Subject, path: str) -> None:
        self.path, has_code = path, is_code_file(path)
        self.text = subject.text_of(path) if has_code else ""
        patches = [each for each in subject.patches if has_code and each.path == path]
        hunks = [hunk for patch in patches for hunk in patch.hunks()]
        self.added = _code_of([line for hunk in hunks for line in hunk.added])
        self.removed = _code_of([line for hunk in hunks for line in hunk.removed])

    @cached_property
    def defined(self) -> set[str]:
        return set(re.findall(_DEFINITION, self.text))

    @cached_property
    def cues(self) -> set[str]:
        return cues(f"{self.path} {self.text}")

    @cached_property
    def changed_cues(self) -> set[str]:
        return cues(f"{self.added} {self.removed}")


def mentions(statements: Sequence[Statement], subject: Subject) -> dict[str, list[Mention]]:
    """Return by citation how each statement names the targets, the strongest way first."""
    found: dict[str, list[Mention]] = {}
    for statement, tie in ties(statements, subject):
        if not statement.is_added and _only_describes(statement):
            continue
        fit = max(chance("fits", tie.signals), _CERTAIN * _is_unmistakable(statement, tie.signals))
        mention = Mention(tie.evidence, fit, tie.note)
        found.setdefault(statement.citation, []).append(mention)
    return {key: sorted(own, key=lambda e: (e.evidence, -e.fit)) for key, own in found.items()}


def _is_unmistakable(statement: Statement, signals: dict[str, float]) -> bool:
    """Say whether the tie is so plain that no guess about the statement's words may outweigh it."""
    if "names the file" in signals:
        return statement.is_guidance
    if not signals.get("called by the change") or signals["rules with the name"] > log(
        _MOST_SHARING
    ):
        return False
    if not signals["a compound name"]:
        return statement.rule_chance >= _CERTAIN
    # Prose that sets two pieces of code side by side chooses between them, whatever its words.
    return statement.is_guidance or ("added" in signals and signals["names"] > 0)


def _only_describes(statement: Statement) -> bool:
    """Say whether it is a label beside a name, as in "Test file: `a.test.ts`"."""
    own = without_code(statement.text, "").rpartition(": ")[2]
    is_label = re.match(r"\W*(?:$|[-\u2013\u2014] )", own)
    return bool(is_label) and statement.rule_chance < _CERTAIN and not statement.is_firm


def ties(statements: Sequence[Statement], subject: Subject) -> Iterator[tuple[Statement, Tie]]:
    named = [(each, each.names.splitlines()) for each in statements]
    spread = Counter(_sought(name) for _, names in named for name in set(names))
    tracked = cache(lambda: subject.memory.repo.tracked_files())
    is_unique = cache(lambda end: sum(f"/{path}".endswith(end) for path in tracked()) <= 1)
    paths = dict.fromkeys(target.path for target in subject.targets if target.is_file)
    for file in (_File(subject, path) for path in list(paths)[:_MOST_FILES]):
        for statement, names in named:
            own = [
                *_ties_to_path(statement, names, file.path, is_unique),
                *(tie for name in names for tie in _ties_to_code(name, file, spread)),
            ]
            if any("removed" in tie.signals for tie in own) and _forbids(statement):
                own = [tie for tie in own if "removed" not in tie.signals]
            if own and (len(paths) == 1 or _reaches(statement, file.path, subject)):
                common = _signals_of_statement(statement, names, file)
                for tie in own:
                    yield statement, tie._replace(signals=tie.signals | common)


def _forbids(statement: Statement) -> bool:
    """Whoever removes what a rule forbids has no need of that rule."""
    text = without_code(statement.text, "code")
    if statement.source == "document":
        return forbids(text)
    return claim_of(text, statement.kind).stance.is_negated


def _reaches(statement: Statement, path: str, subject: Subject) -> bool:
    return selects(subject.memory.scopes.globs_of(statement.paths, statement.scope), path)


def _ties_to_path(
    statement: Statement, names: Sequence[str], path: str, is_unique: Callable[[str], bool]
) -> Iterator[Tie]:
    base = basename(path)
    # A name without a dot is an ordinary word too, unless it is quoted.
    if base in statement.text and ("." in base or any(each.endswith(base) for each in names)):
        for name in re.findall(rf"[\w./\[\]-]*{re.escape(base)}(?![\w/-]|\.\w)", statement.text):
            end = "/" + name.removeprefix("./").lstrip("/")
            is_full = path in (end[1:], normpath(join(dirname(statement.file), name)))
            if is_full or (f"/{path}".endswith(end) and is_unique(end)):
                yield Tie(Evidence.NAMES_THE_FILE, "", {"names the file": 1})
    for name in (each for each in names if "*" in each):
        if re.fullmatch(r"[\w./*-]*\*[\w.-]*\w", name) and selects((name,), path):
            signals = {"names its kind": 1, "a kind of code": is_code_file(path)}
            yield Tie(Evidence.NAMES_THE_FILE, "", dict(signals))


def _ties_to_code(name: str, file: _File, spread: Counter[str]) -> Iterator[Tie]:
    sought = _sought(name)
    if not (sought in file.text or sought in file.removed) or "/" in sought or "↵" in name:
        return
    word = re.compile(r"(?<![\w$])" * sought[0].isalnum() + re.escape(sought) + r"(?![\w$])")
    uses, added, removed = (len(word.findall(t)) for t in (file.text, file.added, file.removed))
    is_compound = bool(re.search(_COMPOUND, sought))
    signals = {
        "a compound name": is_compound,
        "a qualified name": "." in sought or "::" in sought,
        "a phrase of code": " " in sought,
        "rarity of the name": max(map(rarity, cues(sought)), default=0),
        "rules with the name": log(spread[sought]),
        "uses in the file": log(1 + uses) / 2,
    }
    # A plain word leaves a file for many reasons, so only its arrival counts.
    if added > removed or (removed > added and is_compound):
        verb, where = ("added", file.added) if added > removed else ("removed", file.removed)
        own = {verb: 1, "called by the change": f"{sought}(" in where, "new here": uses == added}
        yield Tie(Evidence.NAMES_THE_CHANGE, f"you {verb} `{sought}`", signals | own)
    if uses and sought in file.defined and (is_compound or sought[0].isupper()):
        yield Tie(Evidence.NAMES_THE_FILE, "", signals | {"defined here": 1})
    elif uses:
        own = {"only used": 1, "called in the file": f"{sought}(" in file.text}
        yield Tie(Evidence.NAMES_ITS_CODE, "", signals | own)


def _signals_of_statement(rule: Statement, names: Sequence[str], file: _File) -> dict[str, float]:
    words = rule.cues.split()
    present = sum(_sought(name) in file.text or name in file.path for name in names)
    is_of_tests, is_in_test = "test" in cues(rule.text), is_test(file.path)
    return {
        "chance of a rule": 1 if rule.kind == "decision" else rule.rule_chance,
        "decision": rule.kind == "decision",
        "firm": rule.is_firm,
        "for agents": rule.is_for_agents,
        "aimed": bool(inclusions(rule.paths)),
        "length": log(1 + len(rule.text.encode()) / 100),
        "names": log(len(names) or 1),
        "share of its names": present / (len(names) or 1),
        "words in the file": sum(word in file.cues for word in words) / (len(words) + 3),
        "words in the change": sum(word in file.changed_cues for word in words) / (len(words) + 3),
        "a test": is_in_test,
        "of tests, in a test": is_of_tests and is_in_test,
        "of tests, in other code": is_of_tests and not is_in_test,
        "for another language": bool(rule.languages and not re.search(rule.languages, file.path)),
    }


@cache
def _sought(name: str) -> str:
    call = re.fullmatch(_CALLEE, name)
    return call[1] if call else name


def _code_of(lines: Sequence[str]) -> str:
    return "\n".join(line for line in lines[:5000] if is_code(line_print(line)))
