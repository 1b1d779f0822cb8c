"""Measure the signs that a statement concerns a file. The fitted model weighs them."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache
from math import fsum, log
from typing import NamedTuple

from lore.brief.subject import Subject
from lore.language.model import chance, rarity
from lore.language.subjects import TEST_FILE, is_source, is_test
from lore.language.words import code_names, cues
from lore.statement import Statement
from lore.text.globs import inclusions, is_within

_ORDER = (
    r"(?i)(?:^|[:.;] )(?:use|prefer|avoid|no(?! \w+ \w+ is)|all|every|never|always|do not|don't)\b"
)
_CODE = r"\w[_.(/]|[a-z][A-Z]|^[@$#]"
# How any code is written, whatever it does.
_STYLE = (
    r"(?i)\b(?:type (?:hints?|annotations?)|docstrings?|comments?|naming|imports?|exceptions?"
    r"|errors?|logging|log messages?|functions?|variables?|constants?|\w+[_-]?case|async|any"
    r"|unwrap|panics?|assert\w*|indent\w*|braces|quotes|line length|exports?|returns?)\b"
)
# Work that is done around the code, and not in it.
_PROCESS = (
    r"(?i)\b(?:run|runs|running|verify|review\w*|document\w*|docs|readme|commit\w*|release\w*|ci"
    r"|install\w*|deploy\w*|docker\w*|users?|ask|agents?|skills?|plan\w*|browser|e2e|smoke|lint\w*|changes?|tasks?)\b"
)
# A file that has this share of a statement's telling words calls for it.
_CALLING_SHARE = 0.45
_MOST_PATHS = 12
# One line is compared with the name of every file in its commit.
_cues = lru_cache(maxsize=8)(cues)


class Part(NamedTuple):
    """One file's part of a commit."""

    added: int
    removed: int
    is_new: bool
    # The cues of the commit's guidance that its changed lines have.
    cues: list[str]
    # The longest names that it brought into the file. If those are gone, so is its code.
    names: list[str]


class File(NamedTuple):
    """The file in question, as HEAD has it."""

    path: str
    text: str
    cues: set[str]
    length: int


class Commit(NamedTuple):
    # The file's name in this commit, and the names of all its files.
    name: str
    paths: Collection[str]
    # Empty if its diff was not read.
    parts: Mapping[str, Part]


def is_only_source(commit: Commit) -> bool:
    """Say whether the commit touched no other file that its lines could well be about."""
    others = [path for path in commit.paths if path != commit.name]
    return not others or (is_source(commit.name) and not any(map(is_source, others)))


def concern_signals(line: Statement, file: File, commit: Commit, written: int) -> dict[str, float]:
    """Return the signals of the table `concerns`. The commit has `written` so many lines."""
    weights = {cue: rarity(cue) for cue in sorted(cues(line.text))}
    rivals = [path for path in commit.paths if path != commit.name and is_source(path)]

    def share(found: Collection[str]) -> float:
        return sum(w for cue, w in weights.items() if cue in found) / (sum(weights.values()) + 0.5)

    names, base = code_names(line.text), file.path.rpartition("/")[2]
    present = [name for name in names if name in file.text or name in file.path]
    own_words = file.cues | cues(file.path)
    is_foreign = not any(weight > 0.5 and cue in own_words for cue, weight in weights.items())
    signals = {
        "words in the file": share(file.cues),
        "rare words in the file": log(1 + sum(w * w for c, w in weights.items() if c in file.cues)),
        "words of its name": name_fit(line.text, file.path),
        "words of its folders": share(cues(file.path.removesuffix(base))),
        "words of another file's name": max((name_fit(line.text, p) for p in rivals), default=0),
        "its name in full": base in line.text,
        "its name in the subject": len(_name_cues(file.path) & cues(line.title)) > 0,
        "names that it has": min(len(present), 2),
        "names that it lacks": min(len(names) - len(present), 2),
        "other source files": log(1 + len(rivals)),
        "share still owned": (written / max(file.length, 1)) ** 0.5,
        "owns no line": not written,
        "length of the file": log(1 + file.length) / 3,
        "length of the line": log(1 + len(weights)),
        "is a test": is_test(file.path),
        "no telling word of the file": is_foreign,
        "another file in full": any(path.rpartition("/")[2] in line.text for path in rivals),
        line.kind: 1,
    }
    if not (own := commit.parts.get(commit.name)):
        return signals | {"no diff": 1}
    others = [commit.parts[path] for path in rivals if path in commit.parts]
    mine, theirs = share(own.cues), [share(part.cues) for part in others]
    # A word tells more about a file the fewer of the commit's files have it.
    counts = {cue: sum(cue in part.cues for part in (own, *others)) for cue in weights}
    telling = {c: weights[c] * log(1 + (len(others) + 1) / n) for c, n in counts.items() if n}
    whole = sum(telling.values()) + 0.5
    size = own.added + own.removed
    return signals | {
        "words in its diff": mine,
        "against the best other diff": mine - max(theirs, default=0),
        "share of the best diff": mine / max(mine, *theirs, 0.01),
        "diffs that fit better": log(1 + sum(other > mine for other in theirs)),
        "telling words in its diff": sum(w for c, w in telling.items() if c in own.cues) / whole,
        "telling words in the file": sum(w for c, w in telling.items() if c in file.cues) / whole,
        "telling words elsewhere": log(
            1 + sum(w for c, w in telling.items() if c not in file.cues)
        ),
        "words in the usual other diff": sum(theirs) / max(len(theirs), 1),
        "size of its diff": log(1 + size) / 3,
        "share of the diff": size / (1 + size + sum(part.added + part.removed for part in others)),
        "made the file": own.is_new,
    }


def name_fit(text: str, path: str) -> float:
    """Return how much of a file's name the text has, from 0 to nearly 1."""
    own = _name_cues(path)
    return fsum(map(rarity, own & _cues(text))) / (fsum(map(rarity, own)) + 0.3)


def scope_fits(found: Sequence[Statement], subject: Subject) -> list[tuple[float, bool, bool]]:
    """For each statement that holds in a whole scope, return the fields of `judge.Fit`."""
    fits = []
    for statement, signals in zip(found, scope_signals(found, subject), strict=True):
        words = statement.cues.split()
        share = sum(word in subject.cues for word in words) / (len(words) + 1)
        is_named = signals["code names"] or signals["names the file"]
        is_called_for = is_named or (not statement.names and share >= _CALLING_SHARE)
        names_the_path = signals["names the file"] and signals["names its folder"]
        fit = chance("fits", signals) if _may_follow(statement, subject) else 0
        fits.append((fit, bool(is_called_for), bool(names_the_path)))
    return fits


def scope_signals(found: Sequence[Statement], subject: Subject) -> list[dict[str, float]]:
    """Return the signals of the table `fits` for each statement."""
    spread = Counter(name for each in found for name in each.names.split())
    paths = [target.path for target in subject.targets[:_MOST_PATHS]]
    path_cues = cues(" ".join(" ".join(path.split("/")[-2:]) for path in paths))
    is_test_file = all(map(is_test, paths))
    return [
        _signals_of_names(each, paths, subject.text, spread)
        | _signals_of_words(each, subject.cues, path_cues)
        | _signals_of_wording(each, is_test_file)
        for each in found
    ]


@cache
def _name_cues(path: str) -> set[str]:
    """Return the cues of a file's name. One such as `index.ts` is known by its folder."""
    *folders, name = path.split("/")
    stem = name.lstrip(".").partition(".")[0]
    is_generic = stem in ("index", "mod", "main", "lib", "page", "route", "__init__")
    return cues(f"{folders[-1]} {stem}" if is_generic and folders else stem)


def _may_follow(rule: Statement, subject: Subject) -> bool:
    """Say whether an edit of files of this kind could follow or break the rule."""
    return not rule.subjects or any(
        not target.is_file or re.search(rule.subjects, target.path) for target in subject.targets
    )


def _signals_of_names(
    statement: Statement, paths: Sequence[str], text: str, spread: Counter[str]
) -> dict[str, float]:
    names = statement.names.split()
    # A plain word such as `date` is in many files by chance. So is a name that many rules have.
    worths = [(1 if re.search(_CODE, name) else 0.4) / spread[name] ** 0.25 for name in names]
    used = [worth for name, worth in zip(names, worths, strict=True) if _has_name(text, name)]
    file_names = [name for path in paths if "." in (name := path.rpartition("/")[2])]
    is_named = any(before + name in statement.text for name in file_names for before in "/` ")
    folders = [name.removeprefix("./").rstrip("*").strip("/") for name in names if "/" in name]
    return {
        "code names": (max(used) + sum(used) / sum(worths)) / 2 if used else 0,
        "names only other code": not (used or is_named) and max(worths, default=0) > 0.4,
        "names the file": is_named,
        "names its folder": any(
            is_within(path, each) for path in paths for each in folders if each
        ),
    }


def _has_name(text: str, name: str) -> bool:
    # Most texts lack the name altogether, and finding that out needs no expression.
    return name in text and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))


def _signals_of_words(
    statement: Statement, text_cues: set[str], path_cues: set[str]
) -> dict[str, float]:
    own, title = set(statement.cues.split()), cues(statement.title)
    return {
        "words": len(own & text_cues) / (len(own) + 3),
        "words of the path": len(own & path_cues) / (len(own) + 3),
        "heading in the path": len(title & path_cues) / (len(title) + 1),
    }


def _signals_of_wording(statement: Statement, is_test_file: bool) -> dict[str, float]:
    text, is_of_tests = statement.text, statement.subjects == TEST_FILE
    return {
        "firm": statement.is_firm,
        "order": bool(re.search(_ORDER, text)),
        "aimed": bool(inclusions(statement.paths)),
        "decision": statement.kind == "decision",
        "length": log(1 + len(text.encode()) / 100),
        "of its tests": is_of_tests,
        "lead-ins": min(text[:200].count(": "), 3),
        "a test, and not of tests": is_test_file and not is_of_tests,
        "of style": bool(re.search(_STYLE, text)),
        "under style": bool(
            re.search(r"(?i)style|convention|standard|quality|coding", statement.title)
        ),
        "of process": min(len(re.findall(_PROCESS, text)), 2),
    }
