"""Judge which of the many statements in a project's documents concern some files or a task."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import log

from lore.features.brief.subject import Subject
from lore.formats.statement import Statement
from lore.text.cues import cues
from lore.text.globs import inclusions
from lore.text.subjects import TEST_FILE

# So few rules for one place were all meant for it. Among more, each must earn its line.
_FEW = 5
_MOST_RULES, _MOST_DECISIONS, _MOST_FOR_TASK = 3, 2, 4
_FITS, _TASK_FITS = 0.5, 0.5
_FIRM = r"(?i)\b(?:never|must|always|do not|don't|forbidden)\b"
_CODE = r"\w[_.(/]|[a-z][A-Z]|^[@$#]"


def concerning(
    found: Sequence[Statement], subject: Subject
) -> tuple[list[Statement], list[Statement]]:
    """Those that earn a place and the others, each with the likeliest first."""
    for_task = task_fits(found, subject.task)
    spread = Counter(name for each in found for name in f" {each.cues}".split(" `")[1:])
    sizes = Counter((s.genre == "adr", s.paths) for s in found)
    for_text = {
        each: _text_fit(each, subject, spread)
        + _head_start(each, sizes[each.genre == "adr", each.paths])
        if subject.may_follow(each)
        else 0
        for each in found
    }
    ranked = sorted(found, key=lambda each: -for_text[each] - for_task[each])
    asked = [each for each in ranked if for_task[each] >= _TASK_FITS]
    fitting = [each for each in ranked if for_text[each] >= _FITS]
    rules = _distinct(each for each in fitting if each.genre != "adr")
    most = _FEW if sum(each.genre != "adr" for each in found) <= _FEW else _MOST_RULES
    decisions = [each for each in fitting if each.genre == "adr"][:_MOST_DECISIONS]
    chosen = [*islice(_distinct(asked), _MOST_FOR_TASK), *islice(rules, most), *decisions]
    return list(_distinct(dict.fromkeys(chosen))), [each for each in ranked if each not in chosen]


def _head_start(statement: Statement, rivals: int) -> float:
    """For what the writer aimed at this place, and for what is put firmly."""
    is_aimed = bool(inclusions(statement.paths))
    if statement.genre == "adr":
        return is_aimed * (_FITS if rivals <= _MOST_DECISIONS else 0.2)
    is_firm = bool(re.search(_FIRM, statement.text))
    if rivals <= _FEW and (is_firm or statement.genre == "rules"):
        return _FITS + 0.2 * is_aimed
    aim = is_aimed * (0.3 if rivals <= 2 * _FEW else 0.1)
    return 0.1 * is_firm + aim + 0.15 * (statement.subjects == TEST_FILE)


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


def _text_fit(statement: Statement, subject: Subject, spread: Counter[str]) -> float:
    """By the code that both name, and by the words that both have."""
    words, *names = f" {statement.cues}".split(" `")
    own = words.split()
    share = sum(cue in subject.cues for cue in own) / (len(own) + 3)
    in_name = sum(cue in subject.name_cues for cue in own) / (len(own) + 3)
    # A plain word such as `date` is in many files by chance. So is a name that many rules have.
    worths = [(1 if re.search(_CODE, name) else 0.4) / spread[name] ** 0.25 for name in names]
    used = [worth for name, worth in zip(names, worths, strict=True) if subject.has_name(name)]
    named = (max(used) + sum(used) / sum(worths)) / 2 if used else 0
    if statement.genre == "adr":
        # A decision seldom names code, and its title says what it is about.
        title = cues(statement.title)
        in_name += len(title & subject.name_cues) / (len(title) + 1)
        named += 1.25 * any(map(subject.is_within, names))
    return 0.45 * share + 0.6 * in_name + 0.4 * named + 0.4 * subject.is_named_in(statement.text)


def strictest(found: Sequence[Statement], most: int) -> list[Statement]:
    """For the start of a task: all of a few rules, or else those that are put most firmly."""
    if len(found) <= most:
        return list(found)
    firm = [each for each in found if each.genre == "rules" and re.search(_FIRM, each.text)]
    return sorted(firm, key=lambda each: "never" not in each.text.lower())[:most]
