"""Judge which of the many statements in a project's documents concern some files or a task."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import log

from lore.brief.document_signals import FIRM, score, signals_of
from lore.brief.subject import Subject
from lore.language.words import cues
from lore.statement import Statement
from lore.text.globs import inclusions

# So few rules for one place were all meant for it. Among more, each must earn its line.
_FEW, _SHORT = 5, 160
_MOST_RULES, _MOST_DECISIONS, _MOST_FOR_TASK = 3, 2, 4
LEAST_SCORE, _NEVER, _TASK_FITS = 0.8, -9.0, 0.5


def concerning(
    found: Sequence[Statement], subject: Subject
) -> tuple[list[Statement], list[Statement]]:
    """Those that earn a place and the others, each with the likeliest first."""
    for_task = task_fits(found, subject.task)
    sizes = Counter((s.genre == "adr", s.paths) for s in found)
    for_text = dict.fromkeys(found, _NEVER)
    for each, signals in signals_of(found, subject).items():
        is_meant = _is_meant(each, sizes[each.genre == "adr", each.paths]) or (
            each.genre == "adr" and subject.is_named_in(each.text) and signals["names its folder"]
        )
        for_text[each] = max(score(signals), LEAST_SCORE) if is_meant else score(signals)
    ranked = sorted(found, key=lambda each: -for_text[each] - 4 * for_task[each])
    asked = [each for each in ranked if for_task[each] >= _TASK_FITS]
    fitting = [each for each in ranked if for_text[each] >= LEAST_SCORE]
    rules = _distinct(each for each in fitting if each.genre != "adr")
    most = _FEW if sum(each.genre != "adr" for each in found) <= _FEW else _MOST_RULES
    decisions = [each for each in fitting if each.genre == "adr"][:_MOST_DECISIONS]
    chosen = [*islice(_distinct(asked), _MOST_FOR_TASK), *islice(rules, most), *decisions]
    return list(_distinct(dict.fromkeys(chosen))), [each for each in ranked if each not in chosen]


def _is_meant(statement: Statement, rivals: int) -> bool:
    """Whether its writer chose so few for this place that each one is wanted there."""
    if statement.genre == "adr":
        return bool(inclusions(statement.paths)) and rivals <= _FEW
    return rivals <= _FEW and (statement.genre == "rules" or bool(re.search(FIRM, statement.text)))


def _distinct(ranked: Iterable[Statement]) -> Iterator[Statement]:
    """Teams repeat a rule in each agent's file, in nearly the same words."""
    seen: list[tuple[str, set[str]]] = []
    for each in ranked:
        own = cues(each.text)
        if not any(file != each.file and (own <= other or other <= own) for file, other in seen):
            seen.append((each.file, own))
            yield each


def task_fits(found: Sequence[Statement], task: str) -> dict[Statement, float]:
    """A shared word counts for more the fewer statements have it, and the shorter they are."""
    if not (wanted := cues(task)):
        return dict.fromkeys(found, 0)
    own = {each: cues(each.text) for each in found}
    holders = Counter(cue for words in own.values() for cue in words & wanted)
    worth = {cue: log(1 + len(found) / n) / log(1 + len(found)) for cue, n in holders.items()}
    return {
        each: sum(worth[cue] for cue in sorted(words & wanted))
        * min(4 / (len(words) * min(len(wanted), 12) + 1) ** 0.5, 1)
        for each, words in own.items()
    }


def strictest(found: Sequence[Statement], most: int) -> list[Statement]:
    """For the start of a task: all of a few rules, or else those that are put most firmly."""
    if len(found) <= most:
        return list(found)
    firm = [each for each in found if each.genre == "rules" and re.search(FIRM, each.text)]
    return sorted(firm, key=lambda s: (len(s.text) > _SHORT, "never" not in s.text.lower()))[:most]
