"""The signs that a statement from a document concerns a file, and what each counts for."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log

from lore.brief.subject import Subject
from lore.language.subjects import TEST_FILE
from lore.language.words import cues
from lore.statement import Statement
from lore.text.globs import inclusions

Signals = dict[str, float]
# `benchmarks/fit_documents.py` gives these. The one under the empty name always counts.
WEIGHTS = {
    "": -1.72,
    "a test, and not of tests": -1.37,
    "aimed": 0.59,
    "code names": 2.31,
    "decision": -0.62,
    "firm": 0.83,
    "heading in the path": 2.32,
    "lead-ins": 0.21,
    "length": -0.95,
    "names its folder": 0.79,
    "names only other code": -0.43,
    "names the file": 1.54,
    "of its language": -0.02,
    "of its tests": 0.75,
    "of process": -0.54,
    "of style": 1.13,
    "order": 0.81,
    "rivals": -0.09,
    "under style": 0.96,
    "words": 1.32,
    "words of the path": 1.11,
}
FIRM = r"(?i)\b(?:never|must|always|do not|don't|forbidden)\b|禁止|必须|不得|不要|금지"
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


def signals_of(found: Sequence[Statement], subject: Subject) -> dict[Statement, Signals]:
    """For those of the statements that a file of this kind could follow."""
    spread = Counter(name for each in found for name in f" {each.cues}".split(" `")[1:])
    rivals = Counter((each.genre == "adr", each.paths) for each in found)
    return {
        each: _shared(each, subject, spread)
        | _own(each, subject)
        | {"rivals": log(rivals[each.genre == "adr", each.paths])}
        for each in found
        if subject.may_follow(each)
    }


def score(signals: Signals) -> float:
    """Above 0, the statement more likely concerns the file than not."""
    return WEIGHTS[""] + sum(WEIGHTS.get(name, 0) * value for name, value in signals.items())


def _shared(statement: Statement, subject: Subject, spread: Counter[str]) -> Signals:
    words, *names = f" {statement.cues}".split(" `")
    own, title = words.split(), cues(statement.title)
    # A plain word such as `date` is in many files by chance. So is a name that many rules have.
    worths = [(1 if re.search(_CODE, name) else 0.4) / spread[name] ** 0.25 for name in names]
    used = [worth for name, worth in zip(names, worths, strict=True) if subject.has_name(name)]
    is_named = subject.is_named_in(statement.text)
    is_within = any(map(subject.is_within, names))
    return {
        "words": sum(cue in subject.cues for cue in own) / (len(own) + 3),
        "words of the path": sum(cue in subject.name_cues for cue in own) / (len(own) + 3),
        "heading in the path": len(title & subject.name_cues) / (len(title) + 1),
        "code names": (max(used) + sum(used) / sum(worths)) / 2 if used else 0,
        "names only other code": not (used or is_named) and max(worths, default=0) > 0.4,
        "names the file": is_named,
        "names its folder": is_within,
    }


def _own(statement: Statement, subject: Subject) -> Signals:
    text, is_of_tests = statement.text, statement.subjects == TEST_FILE
    return {
        "firm": bool(re.search(FIRM, text)),
        "order": bool(re.search(_ORDER, text)),
        "aimed": bool(inclusions(statement.paths)),
        "decision": statement.genre == "adr",
        "length": log(1 + len(text.encode()) / 100),
        "of its tests": is_of_tests,
        "of its language": bool(statement.subjects) and not is_of_tests,
        "lead-ins": min(text[:200].count(": "), 3),
        "a test, and not of tests": subject.is_test and not is_of_tests,
        "of style": bool(re.search(_STYLE, text)),
        "under style": bool(
            re.search(r"(?i)style|convention|standard|quality|coding", statement.title)
        ),
        "of process": min(len(re.findall(_PROCESS, text)), 2),
    }
