"""Judge which of the many statements in a project's documents concern some files or a task."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log

from lore.features.brief.subject import Subject
from lore.formats.statement import Statement
from lore.text.cues import cues
from lore.text.globs import inclusions

# So few rules for one place were all meant for it. Among more, each must earn its line.
_FEW = 5
_MOST_RULES, _MOST_DECISIONS, _MOST_FOR_TASK = 3, 2, 4
_FITS, _TASK_FITS = 0.5, 0.5
_STRICT = r"(?i)\b(?:never|must|always|do not|don't|forbidden|only)\b"


def concerning(
    found: Sequence[Statement], subject: Subject
) -> tuple[list[Statement], list[Statement]]:
    """Those that earn a place and the others, each with the likeliest first."""
    for_task = task_fits(found, subject.task)
    spread = Counter(cue for each in found for cue in each.cues.split(" `")[1:])
    for_text = {each: _text_fit(each, subject, spread) for each in found}
    ranked = sorted(found, key=lambda each: -for_text[each] - for_task[each])
    possible = [s for s in ranked if for_task[s] >= _TASK_FITS or subject.may_follow(s)]
    sizes = Counter((s.genre == "adr", s.paths) for s in found)
    is_few = {s: sizes[s.genre == "adr", s.paths] <= _FEW for s in possible}
    meant = [s for s in possible if is_few[s] and (s.genre != "adr" or inclusions(s.paths))]
    asked = [s for s in possible if for_task[s] >= _TASK_FITS]
    fitting = [s for s in possible if for_text[s] >= _FITS]
    chosen = dict.fromkeys(
        [
            *asked[:_MOST_FOR_TASK],
            *sorted(meant, key=lambda s: not inclusions(s.paths))[: _FEW + 1],
            *[s for s in fitting if s.genre != "adr"][:_MOST_RULES],
            *[s for s in fitting if s.genre == "adr"][:_MOST_DECISIONS],
        ]
    )
    return list(chosen), [each for each in ranked if each not in chosen]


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


def _text_fit(statement: Statement, subject: Subject, spread: Counter[str]) -> float:
    words, *names = f" {statement.cues}".split(" `")
    own = words.split()
    share = sum(cue in subject.cues for cue in own) / (len(own) + 2)
    named = sum(
        1 / spread[name] ** 0.5 for name in names if spread[name] and subject.has_name(name)
    )
    return share / 2 + min(named, 1.5) / 2 + subject.is_named_in(statement.text)


def strictest(found: Sequence[Statement], most: int) -> list[Statement]:
    """For the start of a task: all of a few rules, or else those that are put most firmly."""
    if len(found) <= most:
        return list(found)
    firm = [each for each in found if each.genre == "rules" and re.search(_STRICT, each.text)]
    return sorted(firm, key=lambda each: "never" not in each.text.lower())[:most]
