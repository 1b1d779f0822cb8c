"""Score each candidate for the subject in hand, and say why one should wait for `--all`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lore.brief.candidate import Candidate, Evidence
from lore.brief.render import place_note, section_of
from lore.brief.subject import Subject
from lore.files import settled_stamp
from lore.index import record_rows
from lore.language.words import identifiers, is_present, task_fits
from lore.memory.session import Memory
from lore.statement import Statement
from lore.text.globs import fixed_folder, inclusions, is_glob, names_symbols

# So few statements for one place were all meant for it. Among more, each must earn its line.
FEW = 5
# The score that a record's line needs: in its file's brief, and behind changed lines.
_LEAST_OF_LINE, _LEAST_BEHIND = 0.2, 0.4
# The chance of concerning the file that a rule among many needs, and the fit to a task.
_LEAST_FIT, _LEAST_TASK_FIT = 0.66, 0.5
# What one rare word of the task adds to a record's line, in its text and in its commit's subject.
_WORD_IN_TEXT, _WORD_IN_SUBJECT = 0.3, 0.2
# What a task adds to a directive whose code is in the file, since that code may be what changes.
_DIRECTIVE_IN_FILE = 0.15
# For what a person added, one rare word of the task counts as much as this many folders of aim.
_WORD_IN_ENTRY = 10
_SHORT = 160
_SCOPED = (
    Evidence.PINNED,
    Evidence.AIMED_HERE,
    Evidence.ADDED_FOR_ALL,
    Evidence.RULE_IN_SCOPE,
    Evidence.DECISION_IN_SCOPE,
)


class Fit(NamedTuple):
    """How a statement that holds in a whole scope fits the files in hand."""

    chance: float
    # Whether the files use a name or most of the words that it has, or it names one of them.
    is_called_for: bool
    names_the_path: bool


def judge(candidates: Iterable[Candidate], subject: Subject) -> list[Candidate]:
    """Judge each candidate by its evidence. The rest need none: to be found is enough."""
    found: dict[Evidence, list[Candidate]] = defaultdict(list)
    prose = []
    for candidate in candidates:
        if candidate.statement.is_guidance:
            found[candidate.evidence].append(candidate)
        else:
            chance = candidate.statement.rule_chance
            prose.append(candidate._replace(fit=chance).hidden("probably not a rule"))
    scoped = [each for evidence in _SCOPED for each in found.pop(evidence, [])]
    judged = _scoped_for_files(scoped, subject) if subject.targets else _for_task(scoped, subject)
    judged += _committed_with_the_file(found.pop(Evidence.COMMITTED_WITH_THE_FILE, []), subject)
    judged += map(_behind_the_lines, found.pop(Evidence.WROTE_THE_LINES, []))
    judged += [each for others in found.values() for each in others] + prose
    if subject.targets and _has_symbols(subject.memory, scoped):
        from lore.brief.symbols import limited_to_symbols

        return limited_to_symbols(judged, subject)
    return judged


def _has_symbols(memory: Memory, scoped: Sequence[Candidate]) -> bool:
    is_in_paths = any(names_symbols(each.statement.paths) for each in scoped)
    return is_in_paths or bool(record_rows.claiming_symbols(memory.db))


def _committed_with_the_file(lines: list[Candidate], subject: Subject) -> list[Candidate]:
    if lines and subject.request.task:
        lines = _lifted_by_task(lines, subject.request.task)
    # An edit may have brought back the code that a line is about.
    is_edited = any(target.is_changed for target in subject.targets)
    is_any_lost = any(each.lost_names for each in lines)
    names = identifiers(subject.text) if is_edited and is_any_lost else set()
    judged = []
    for line in lines:
        if line.lost_names and not is_present(line.lost_names, names):
            line = line.hidden("code gone")
        elif line.score < _LEAST_OF_LINE:
            line = line.hidden("one-off" if line.lasts < line.fit else "about other code")
        judged.append(line)
    return judged


def _lifted_by_task(lines: list[Candidate], task: str) -> list[Candidate]:
    in_text = task_fits(task, [line.statement.text for line in lines])
    in_subject = task_fits(task, [line.statement.title for line in lines])
    most_written = max(line.lines_written for line in lines) or 1
    lifted = []
    for line, text_fit, subject_fit in zip(lines, in_text, in_subject, strict=True):
        gain = _WORD_IN_TEXT * text_fit + _WORD_IN_SUBJECT * subject_fit
        if line.statement.kind == "directive":
            gain += _DIRECTIVE_IN_FILE * (line.lines_written / most_written) ** 0.25
        lifted.append(line._replace(fit=line.fit + gain))
    return lifted


def _behind_the_lines(line: Candidate) -> Candidate:
    """Put directives first, and hide none: they are addressed to whoever changes these lines."""
    is_directive = line.statement.kind == "directive"
    if not is_directive and line.score < _LEAST_BEHIND:
        return line.hidden("one-off" if line.lasts < line.fit else "about other code")
    share = line.lines_written / (line.lines_written + 1)
    return line._replace(fit=(1 + share) / 2 if is_directive else share / 2, lasts=1.0)


def _scoped_for_files(candidates: list[Candidate], subject: Subject) -> list[Candidate]:
    statements = [each.statement for each in candidates]
    fits = _fits(statements, subject)
    for_task = task_fits(subject.request.task, [each.text for each in statements], by_length=True)
    rivals = Counter((each.evidence, each.statement.paths) for each in candidates)
    judged = []
    for candidate, task_fit in zip(candidates, for_task, strict=True):
        statement = candidate.statement
        fit = fits[statement.citation]
        if statement.is_added:
            judged.append(_added(candidate, fit, task_fit, subject))
        else:
            is_one_of_few = rivals[candidate.evidence, statement.paths] <= FEW
            judged.append(_found_in_scope(candidate, fit, task_fit, is_one_of_few))
    return judged


def _added(candidate: Candidate, fit: Fit, task_fit: float, subject: Subject) -> Candidate:
    """Rank what a person added. It waits only if it is a fact, or for another language."""
    statement = candidate.statement
    narrowness = _narrowness(subject.memory.scopes.globs_of(statement.paths, statement.scope))
    weight = _WORD_IN_ENTRY * task_fit + narrowness + (fit.chance + statement.has_checks) / 2
    candidate = candidate._replace(fit=weight)
    if candidate.evidence != Evidence.ADDED_FOR_ALL or task_fit >= _LEAST_TASK_FIT:
        return candidate
    if section_of(statement) == "facts" and not fit.is_called_for:
        return candidate.hidden("a fact that the file does not use")
    if statement.languages and not statement.has_checks:
        paths = (target.path for target in subject.targets if target.is_file)
        is_all_files = all(target.is_file for target in subject.targets)
        if is_all_files and not any(re.search(statement.languages, path) for path in paths):
            return candidate.hidden("for another language")
    return candidate


def _narrowness(globs: Sequence[str]) -> int:
    """Count the folders in the narrowest glob. A file or a symbol counts for more."""
    depths = [0]
    for glob in (each.strip("/") for each in inclusions(globs) if each != "**"):
        depths.append(1 + fixed_folder(glob).count("/") + (0 if is_glob(glob) else 2))
    return max(depths) + names_symbols(globs)


def _found_in_scope(
    candidate: Candidate, fit: Fit, task_fit: float, is_one_of_few: bool
) -> Candidate:
    """Judge a statement that nobody wrote for lore, and that holds here among others."""
    if task_fit >= _LEAST_TASK_FIT:
        return candidate._replace(evidence=Evidence.FITS_THE_TASK, fit=fit.chance + task_fit)
    statement = candidate.statement
    if candidate.evidence == Evidence.DECISION_IN_SCOPE:
        is_meant = fit.names_the_path or (is_one_of_few and bool(inclusions(statement.paths)))
    else:
        is_meant = (
            is_one_of_few and fit.chance > 0 and (statement.is_for_agents or statement.is_firm)
        )
    if is_meant or fit.chance >= _LEAST_FIT:
        return candidate._replace(fit=max(fit.chance, _LEAST_FIT) + task_fit)
    return candidate._replace(fit=fit.chance + task_fit).hidden("one of many")


def _fits(statements: list[Statement], subject: Subject) -> dict[str, Fit]:
    """Return each statement's fit by its citation. For one file, that is kept until it changes."""
    if not statements:
        return {}

    def measure() -> dict[str, Fit]:
        from lore.brief.signals import scope_fits

        found = scope_fits(statements, subject)
        return {each.citation: Fit(*fit) for each, fit in zip(statements, found, strict=True)}

    first, *others = subject.targets
    stamp = settled_stamp(subject.memory.repo.root, first.path) if first.is_file else -1
    if others or stamp < 0:
        return measure()
    depends_on = [stamp, [each.citation for each in statements]]
    kept = subject.memory.cached("fits", first.path, measure, depends_on)
    return {citation: Fit(*fit) for citation, fit in kept.items()}


def _for_task(candidates: list[Candidate], subject: Subject) -> list[Candidate]:
    """At the start of a task, tell what is pinned, and the rules that hold everywhere."""
    scopes = subject.memory.scopes
    globs = [scopes.globs_of(each.statement.paths, each.statement.scope) for each in candidates]
    general = [each for each, own in zip(candidates, globs, strict=True) if own[:1] == ("**",)]
    are_few = sum(each.evidence == Evidence.RULE_IN_SCOPE for each in general) <= FEW
    judged = []
    for candidate, own in zip(candidates, globs, strict=True):
        statement = candidate.statement
        candidate = candidate.noted(place_note(own))
        if statement.is_pinned:
            judged.append(candidate)
        elif own[:1] != ("**",):
            judged.append(candidate.hidden("about some files"))
        elif statement.is_added:
            judged.append(_added_for_task(candidate))
        else:
            judged.append(_found_for_task(candidate, are_few))
    return sorted(judged, key=lambda each: each.statement.day, reverse=True)


def _added_for_task(candidate: Candidate) -> Candidate:
    section = section_of(candidate.statement)
    weight = (section == "rules") + candidate.statement.has_checks
    candidate = candidate._replace(evidence=Evidence.ADDED_FOR_ALL, fit=weight)
    return candidate.hidden("a fact") if section == "facts" else candidate


def _found_for_task(candidate: Candidate, is_one_of_few: bool) -> Candidate:
    """Tell all of a few rules, or else the short ones that are put most firmly to agents."""
    statement = candidate.statement
    is_rule = candidate.evidence == Evidence.RULE_IN_SCOPE
    if is_rule and (is_one_of_few or (statement.is_for_agents and statement.is_firm)):
        return candidate._replace(fit=1 if len(statement.text) <= _SHORT else 0.5)
    return candidate.hidden("one of many")
