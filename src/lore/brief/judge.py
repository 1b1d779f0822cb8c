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
from lore.language.words import cues, identifiers, is_present, task_fits
from lore.memory.session import Memory
from lore.statement import Statement
from lore.text.globs import fixed_folder, inclusions, is_glob, names_symbols

# So few statements for one place were all meant for it. Among more, each must earn its line.
FEW = 5
# The score that a record's line needs: in its file's brief, and behind changed lines.
_LEAST_OF_LINE, _LEAST_BEHIND = 0.2, 0.4
# The chance of being wanted that a document's statement needs, by what it names.
_LEAST_FIT = {
    Evidence.NAMES_THE_CHANGE: 0.6,
    Evidence.NAMES_THE_FILE: 0.6,
}
# The chances from which a statement is surely a rule, and probably one.
_SURELY_A_RULE, _PROBABLY_A_RULE = 0.5, 0.3
_LEAST_IN_SHORT_LIST, _LEAST_TASK_FIT = 0.5, 0.5
# A file that has this share of a fact's telling words calls for it.
_CALLING_SHARE = 0.45
# What one rare word of the task adds to a record's line, in its text and in its commit's subject.
_WORD_IN_TEXT, _WORD_IN_SUBJECT = 0.3, 0.2
# What a task adds to a directive whose code is in the file, since that code may be what changes.
_DIRECTIVE_IN_FILE = 0.15
# For what a person added, one rare word of the task counts as much as this many folders of aim.
_WORD_IN_ENTRY = 10

# The evidence, the fit and the note of each way in which a statement names the files.
Mentions = Sequence[tuple[int, float, str]]


class _Fit(NamedTuple):
    """How a statement that holds in a whole scope fits the files in hand."""

    mentions: Mentions = ()
    # Whether the files have most of its telling words.
    has_its_words: bool = False

    @property
    def chance(self) -> float:
        return max((chance for _, chance, _ in self.mentions), default=0)


def judge_scoped(candidates: list[Candidate], subject: Subject) -> list[Candidate]:
    """Judge the statements whose paths cover the subject."""
    return (_scoped_for_files if subject.targets else _for_task)(candidates, subject)


def judge(candidates: Iterable[Candidate], subject: Subject) -> list[Candidate]:
    """Judge each candidate by its evidence. The rest need none: to be found is enough."""
    found: dict[Evidence, list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        found[candidate.evidence].append(candidate)
    judged = _committed_with_the_file(found.pop(Evidence.COMMITTED_WITH_THE_FILE, []), subject)
    judged += map(_behind_the_lines, found.pop(Evidence.WROTE_THE_LINES, []))
    judged += _reverts(found.pop(Evidence.REVERTED_HERE, []), subject.request.task)
    judged += [each for others in found.values() for each in others]
    if subject.targets and _has_symbols(subject.memory, judged):
        from lore.brief.symbols import limited_to_symbols

        return limited_to_symbols(judged, subject)
    return judged


def _reverts(reverts: list[Candidate], task: str) -> list[Candidate]:
    """A revert that matches the task needs no reason."""
    fits = task_fits(task, [each.statement.text for each in reverts], by_length=True)
    return [
        each._replace(fit=1 + fit, hidden_because="") if fit >= _LEAST_TASK_FIT else each
        for each, fit in zip(reverts, fits, strict=True)
    ]


def _has_symbols(memory: Memory, judged: Sequence[Candidate]) -> bool:
    is_in_paths = any(names_symbols(each.statement.paths) for each in judged)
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
    # A long decision would otherwise drown a match with its title.
    titles = [each.title if each.is_adr else "" for each in statements]
    for_title = task_fits(subject.request.task, titles, by_length=True)
    rivals = Counter(_place_of(each) for each in statements if each.is_guidance)
    judged = []
    for candidate, task_fit in zip(candidates, map(max, for_task, for_title), strict=True):
        statement = candidate.statement
        fit = fits.get(statement.citation, _Fit())
        if statement.is_added:
            judged.append(_added(candidate, fit, task_fit, subject))
        elif named := _by_mention(candidate, fit.mentions):
            judged.append(named)
        elif task_fit >= _LEAST_TASK_FIT and statement.is_guidance:
            judged.append(candidate._replace(evidence=Evidence.MATCHES_THE_TASK, fit=task_fit))
        else:
            candidate = candidate._replace(fit=task_fit)
            judged.append(_unnamed(candidate, rivals[_place_of(statement)], fit, subject))
    return judged


def _place_of(statement: Statement) -> tuple[object, ...]:
    """Return what is equal for the statements that compete for one place in a brief."""
    return statement.is_added, statement.is_adr, statement.paths


def _by_mention(candidate: Candidate, mentions: Mentions) -> Candidate | None:
    for number, fit, note in mentions:
        if fit >= _LEAST_FIT.get(evidence := Evidence(number), 1):
            return candidate._replace(evidence=evidence, fit=fit).noted(note)
    return None


def _unnamed(candidate: Candidate, rivals: int, fit: _Fit, subject: Subject) -> Candidate:
    """Judge a document's statement that only its place ties to the subject."""
    statement = candidate.statement
    candidate = candidate._replace(fit=candidate.fit + statement.rule_chance + fit.chance)
    is_aimed = bool(inclusions(statement.paths))
    if not statement.is_guidance:
        return candidate.hidden("probably not a rule")
    if _is_for_another_language(statement, subject):
        return candidate.hidden("for another language")
    # In a short list, the few that name this file's code stand out as much.
    is_one_of_few = rivals <= FEW or (rivals <= 2 * FEW and fit.chance >= _LEAST_IN_SHORT_LIST)
    is_sure = statement.rule_chance >= _SURELY_A_RULE
    # A short file for agents is told whole, except where it only describes a folder.
    is_meant = statement.is_for_agents and (
        statement.rule_chance >= _PROBABLY_A_RULE or not is_aimed
    )
    if is_one_of_few and (is_sure or is_meant) and (is_aimed or not statement.is_adr):
        return candidate._replace(evidence=Evidence.ONE_OF_A_FEW)
    # What holds everywhere is handed over when a conversation starts, and the rest with its files.
    is_due = is_aimed == bool(subject.targets) and is_sure
    if subject.request.is_from_hook and statement.is_for_agents and is_due:
        return candidate._replace(evidence=Evidence.MEANT_FOR_AGENTS)
    return candidate.hidden("nothing ties it to this code")


def _added(candidate: Candidate, fit: _Fit, task_fit: float, subject: Subject) -> Candidate:
    """Rank what a person added. It waits only if it is a fact, or for another language."""
    statement = candidate.statement
    narrowness = _narrowness(subject.memory.scopes.globs_of(statement.paths, statement.scope))
    weight = _WORD_IN_ENTRY * task_fit + narrowness + (fit.chance + statement.has_checks) / 2
    named = _by_mention(candidate, fit.mentions)
    if named and named.evidence < candidate.evidence:
        return named._replace(fit=weight + 1)
    candidate = candidate._replace(fit=weight)
    if candidate.evidence != Evidence.ADDED_FOR_ALL or task_fit >= _LEAST_TASK_FIT:
        return candidate
    if section_of(statement) == "facts" and not (fit.mentions or fit.has_its_words):
        return candidate.hidden("a fact that the file does not use")
    if not statement.has_checks and _is_for_another_language(statement, subject):
        return candidate.hidden("for another language")
    return candidate


def _is_for_another_language(statement: Statement, subject: Subject) -> bool:
    targets, languages = subject.targets, statement.languages
    if not (languages and targets):
        return False
    return all(each.is_file and not re.search(languages, each.path) for each in targets)


def _narrowness(globs: Sequence[str]) -> int:
    """Count the folders in the narrowest glob. A file or a symbol counts for more."""
    depths = [0]
    for glob in (each.strip("/") for each in inclusions(globs) if each != "**"):
        depths.append(1 + fixed_folder(glob).count("/") + (0 if is_glob(glob) else 2))
    return max(depths) + names_symbols(globs)


def _fits(statements: list[Statement], subject: Subject) -> dict[str, _Fit]:
    """Return the fits that are not empty, by citation. For one file, the entries' are kept."""
    if not statements:
        return {}

    def measure() -> dict[str, _Fit]:
        from lore.brief.mentions import mentions

        found = {key: _Fit(own) for key, own in mentions(statements, subject).items()}
        facts = [each for each in statements if each.is_added and not each.names]
        present = (
            cues(" ".join([subject.text, *(t.path for t in subject.targets)])) if facts else ()
        )
        for fact in facts:
            words = fact.cues.split()
            if sum(word in present for word in words) >= _CALLING_SHARE * (len(words) + 1):
                found[fact.citation] = _Fit(has_its_words=True)
        return found

    first, *others = subject.targets
    stamp = settled_stamp(subject.memory.repo.root, first.path) if first.is_file else -1
    if others or first.is_changed or stamp < 0 or not statements[0].is_added:
        return measure()
    depends_on = [stamp, [each.citation for each in statements]]
    kept = subject.memory.cached("fits", first.path, measure, depends_on)
    return {citation: _Fit(*fit) for citation, fit in kept.items()}


def _for_task(candidates: list[Candidate], subject: Subject) -> list[Candidate]:
    """At the start of a task, tell what is pinned, and the rules that hold everywhere."""
    scopes = subject.memory.scopes
    rivals = Counter(_place_of(each.statement) for each in candidates if each.statement.is_guidance)
    judged = []
    for candidate in candidates:
        statement = candidate.statement
        globs = scopes.globs_of(statement.paths, statement.scope)
        candidate = candidate.noted(place_note(globs))
        if statement.is_pinned:
            judged.append(candidate)
        elif globs[:1] != ("**",):
            judged.append(candidate.hidden("about some files"))
        elif statement.is_added:
            judged.append(_added_for_task(candidate))
        elif subject.request.is_from_hook and not statement.is_for_agents:
            judged.append(candidate.hidden("not written for agents"))
        else:
            judged.append(_unnamed(candidate, rivals[_place_of(statement)], _Fit(), subject))
    return sorted(judged, key=lambda each: each.statement.day, reverse=True)


def _added_for_task(candidate: Candidate) -> Candidate:
    section = section_of(candidate.statement)
    weight = (section == "rules") + candidate.statement.has_checks
    candidate = candidate._replace(evidence=Evidence.ADDED_FOR_ALL, fit=weight)
    return candidate.hidden("a fact") if section == "facts" else candidate
