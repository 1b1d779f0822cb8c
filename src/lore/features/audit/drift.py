"""Compare what entries say with the project's files. A false finding is worse than a missed one."""

from collections.abc import Iterable, Mapping

from lore.features.audit.drift_members import missing_members
from lore.features.audit.drift_paths import missing_paths
from lore.features.audit.drift_settings import changed_values, differing_settings
from lore.features.audit.drift_stack import Stack
from lore.features.audit.drift_symbols import missing_symbols
from lore.features.audit.finding import Finding
from lore.features.audit.subject import Subject
from lore.formats.bank.entry import Entry
from lore.formats.bank.layout import GLOBAL
from lore.memory.session import Memory
from lore.scan.past import Past
from lore.scan.survey import Survey
from lore.text.globs import included_folders


def find_drift(
    memory: Memory,
    entries: Iterable[Entry],
    survey: Survey,
    folders: Mapping[str, tuple[str, ...]] | None = None,
) -> list[Finding]:
    """Return where entries and files disagree. `folders` locates scopes not yet in the bank."""
    scopes = memory.scopes
    homes = {
        name: tuple(included_folders(scopes.globs_of((), name))) for name in memory.bank.scopes
    }
    homes |= {GLOBAL: (), **(folders or {})}
    subjects = [Subject(entry, homes.get(entry.scope, ())) for entry in entries]
    if not subjects:
        return []
    past = Past(memory.repo)
    stack = Stack(survey, past)
    conflicts = [*stack.differing_versions(subjects), *differing_settings(subjects, survey, past)]
    conflicts += changed_values(subjects, survey.tree, past)
    found = [
        *{finding.entry: finding for finding in reversed(conflicts)}.values(),
        *missing_paths(subjects, survey.tree, past),
        *stack.missing_dependencies(subjects),
        *stack.missing_scripts(subjects),
    ]
    # Searching every file is slow, so it is skipped for entries that already have a finding.
    explained = {finding.entry for finding in found}
    found += missing_symbols([s for s in subjects if s.entry not in explained], survey.tree, past)
    explained = {finding.entry for finding in found}
    found += missing_members([s for s in subjects if s.entry not in explained], survey.tree, past)
    return list({finding[:3]: finding for finding in found}.values())
