"""The signs that a statement from a document concerns a file, and what each counts for."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log

from lore.features.brief.subject import Subject
from lore.formats.statement import Statement
from lore.text.cues import cues
from lore.text.globs import inclusions
from lore.text.subjects import TEST_FILE

Signals = dict[str, float]
# `benchmarks/fit_documents.py` gives these. The one under the empty name always counts.
WEIGHTS = {
    "": -2.11,
    "a test, and not of tests": -1.12,
    "aimed": 0.77,
    "code names": 2.51,
    "decision": -0.7,
    "firm": 0.76,
    "heading in the path": 2.72,
    "length": -0.47,
    "names its folder": 1.51,
    "names the file": 1.34,
    "of its tests": 1.06,
    "of process": -0.44,
    "of style": 1.21,
    "order": 0.42,
    "rivals": -0.17,
    "under style": 1.04,
    "words": 2.05,
    "words of the path": 0.98,
}
FIRM = r"(?i)\b(?:never|must|always|do not|don't|forbidden)\b"
_ORDER = r"(?i)(?:^|[:.;] )(?:use|prefer|avoid|keep|no|all|every|never|always|do not|don't)\b"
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
    r"|install\w*|deploy\w*|docker\w*|users?|ask|agents?|skills?|plan\w*|lint\w*|changes?|tasks?)\b"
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
        "a test, and not of tests": subject.is_test and not is_of_tests,
        "of style": bool(re.search(_STYLE, text)),
        "under style": bool(
            re.search(r"(?i)style|convention|standard|quality|coding", statement.title)
        ),
        "of process": min(len(re.findall(_PROCESS, text)), 2),
    }
