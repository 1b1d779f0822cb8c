"""Choose among the entries of the bank."""

from collections.abc import Sequence
from typing import NamedTuple

from lore.brief.render import section_of
from lore.brief.subject import Subject
from lore.language.words import cues
from lore.memory.rank import affinity, importance
from lore.memory.session import Memory
from lore.memory.targets import Target
from lore.statement import Statement
from lore.text.globs import fixed_folder, inclusions, is_glob, names_symbols

# With more project-wide rules than this, only those that share words with the file are shown.
_FEW_RULES = 5
# The affinity that a rule among many needs, and that a fact or a decision always needs.
_RULE_FITS, _FACT_FITS = 0.3, 0.45


class Choice(NamedTuple):
    # Those that are pinned, or whose own paths match. They always concern the target.
    aimed: list[Statement]
    # Those of a whole scope or project that could apply here, the likeliest first.
    general: list[Statement]
    others: list[Statement]


def choose(
    memory: Memory, found: Sequence[Statement], targets: Sequence[Target], task: str | None
) -> Choice:
    subject = _Fit(Subject(memory.repo, targets, task or ""))
    aimed = [each for each in found if each.is_pinned or inclusions(each.paths)]
    aimed.sort(
        key=lambda s: (s.is_pinned, subject.task_fit(s), _aim(s), importance(s)), reverse=True
    )
    fits = {s: subject.fit(s) for s in found if not (s.is_pinned or inclusions(s.paths))}
    # Someone filed these under this part of the project, so they go before those for all of it.
    scoped = {s for s in fits if memory.scopes.globs_of(s.paths, s.scope)[:1] != ("**",)}
    ranked = sorted(fits, key=lambda s: (s in scoped, fits[s], importance(s)), reverse=True)
    rules = [s for s in ranked if section_of(s) == "rules" and subject.may_follow(s)]
    if len(rules) > _FEW_RULES:
        has_few_scoped = len(scoped.intersection(rules)) <= _FEW_RULES
        sure = scoped if has_few_scoped else set()
        rules = [s for s in rules if fits[s] >= _RULE_FITS or s.has_checks or s in sure]
    facts = [s for s in ranked if fits[s] >= _FACT_FITS and section_of(s) != "rules"]
    general = dict.fromkeys([*rules, *facts])
    return Choice(aimed, list(general), [each for each in ranked if each not in general])


def _aim(statement: Statement) -> int:
    """How narrow its narrowest path is."""
    globs = [glob.strip("/") for glob in inclusions(statement.paths)]
    depth = max((fixed_folder(g).count("/") + 2 * (not is_glob(g)) for g in globs), default=0)
    return depth + names_symbols(globs)


class _Fit:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._task_cues = subject, cues(subject.task) if subject.task else set()

    def fit(self, statement: Statement) -> float:
        subject = self._subject
        own = affinity(statement, subject.text, subject.cues)
        return max(own, subject.is_named_in(statement.text)) + self.task_fit(statement)

    def task_fit(self, statement: Statement) -> float:
        """One shared word counts for much, since a task has so few."""
        if not (task := self._subject.task):
            return 0
        shared = len(self._task_cues.intersection(statement.cues.split()))
        return max(affinity(statement, task, self._task_cues), shared / (len(self._task_cues) + 1))

    def may_follow(self, rule: Statement) -> bool:
        return self._subject.may_follow(rule) or self.task_fit(rule) >= _RULE_FITS
