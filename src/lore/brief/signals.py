"""Measure the signs that a record's line concerns a file. The fitted model weighs them."""

from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from math import fsum, log
from typing import NamedTuple

from lore.language.model import rarity
from lore.language.subjects import is_source, is_test
from lore.language.words import code_names, cues
from lore.statement import Statement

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


@cache
def _name_cues(path: str) -> set[str]:
    """Return the cues of a file's name. One such as `index.ts` is known by its folder."""
    *folders, name = path.split("/")
    stem = name.lstrip(".").partition(".")[0]
    is_generic = stem in ("index", "mod", "main", "lib", "page", "route", "__init__")
    return cues(f"{folders[-1]} {stem}" if is_generic and folders else stem)
