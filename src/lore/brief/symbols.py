"""Name the symbols to which statements are limited, and drop those about other lines."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from lore.brief.candidate import Candidate
from lore.brief.render import place_note
from lore.brief.subject import Subject
from lore.index import record_rows
from lore.memory.anchors import Outline
from lore.memory.records import lines_in_force
from lore.memory.targets import Target, claimed_globs
from lore.text.globs import names_symbols, selects
from lore.tree import Tree

OutlineOf = Callable[[str], Outline]


def limited_to_symbols(candidates: Sequence[Candidate], subject: Subject) -> list[Candidate]:
    outline_of: OutlineOf = cache(partial(Outline.read, Tree(subject.memory.repo)))
    globs_by_ref = _globs_with_symbols(candidates, subject)
    kept = []
    for candidate in candidates:
        if not (globs := globs_by_ref.get(candidate.statement.ref)):
            kept.append(candidate)
        elif _holds_in(globs, subject.targets, outline_of):
            kept.append(candidate.noted(_note(globs, subject.targets, outline_of)))
    return kept


def _globs_with_symbols(
    candidates: Sequence[Candidate], subject: Subject
) -> dict[str, Sequence[str]]:
    memory = subject.memory
    found: dict[str, Sequence[str]] = {
        statement.ref: memory.scopes.globs_of(statement.paths, statement.scope)
        for statement, *_ in candidates
        if names_symbols(statement.paths)
    }
    earlier_names = {
        file.target.path: {memory.files.path_of(each.path_id) for each in file.covered.lineage}
        for file in subject.files
    }
    records = memory.lifecycle.settle(record_rows.claiming_symbols(memory.db))
    for record, lines in lines_in_force(memory, [r for r in records if r.is_active]).items():
        globs = claimed_globs(memory, record, earlier_names)
        found.update((line.ref, globs) for line in lines)
    return found


def _holds_in(globs: Sequence[str], targets: Sequence[Target], outline_of: OutlineOf) -> bool:
    """Say whether a statement holds in what was asked about. Only given lines can rule it out."""
    reached = [target for target in targets if selects(globs, target.path)]
    if not reached or not all(target.is_file for target in targets):
        return True
    return any(
        not target.lines or outline_of(target.path).holds_in(globs, target.lines)
        for target in reached
    )


def _note(globs: Sequence[str], targets: Sequence[Target], outline_of: OutlineOf) -> str | None:
    if len({target.path for target in targets}) > 1 or not targets[0].is_file:
        return place_note(globs)
    outline = outline_of(targets[0].path)
    inside, outside = outline.limits(globs)
    if inside and (lost := outline.lost(globs)):
        return f"whole file, since {lost[0]} is gone"
    return place_note([*inside, *(f"!{name}" for name in outside if outline.spans(name))])
