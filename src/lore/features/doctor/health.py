"""Faults in the records as a whole, for `doctor`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore.formats.records.record import Link
from lore.formats.records.rules import only_withdraws
from lore.formats.records.vocabulary import WITHDRAWALS
from lore.formats.statement import Statement
from lore.index import records
from lore.memory.catalog import Catalog
from lore.memory.contradictions import contradictions
from lore.memory.lifecycle import Standing, newest_first, with_successors
from lore.memory.references import broken_links, only_squashed_into
from lore.memory.session import Memory
from lore.text.plain import counted


class HealthCheck(NamedTuple):
    """One line of `doctor`. `status` is `ok`, `info`, `warning` or `error`."""

    name: str
    status: str
    message: str
    details: tuple[str, ...] = ()


def check_of(name: str, problems: Sequence[str], fine: str, status: str = "warning") -> HealthCheck:
    if not problems:
        return HealthCheck(name, "ok", fine)
    return HealthCheck(name, status, counted(len(problems), "problem"), tuple(problems))


def record_checks(memory: Memory, inactive_too: bool) -> list[HealthCheck]:
    atoms = newest_first(memory.lifecycle.settle_all())
    catalog = Catalog(memory)
    by_copy = records.links_from(memory.db, (atom.shown for atom in atoms))
    links = [
        (atom, Link(*link))
        for atom in atoms
        for link in by_copy.get(atom.shown.id, ())
        if inactive_too or atom.is_active or (atom.live and link[0] in WITHDRAWALS)
    ]
    squashed: list[str] = []
    broken: list[str] = []
    for atom, link in links:
        for problem in broken_links(catalog, [link]):
            is_squashed = link.kind in WITHDRAWALS and only_squashed_into(catalog, link.target)
            (squashed if is_squashed else broken).append(f"{atom.shown.lore_id} {problem}")
    cycles = [
        f"{atom.shown.lore_id} is in a cycle, which retires nothing; `lore retire` settles it"
        for atom in atoms
        if atom.in_cycle and atom.is_active
    ]
    orphans = [problem for atom, link in links for problem in _orphaned(memory, atom, link)]
    return [
        check_of(
            "Lore-id uniqueness", _shared_ids(atoms), f"{counted(len(atoms), 'record')}, no clash"
        ),
        check_of("Reference resolution", broken, "every reference leads to a decision"),
        check_of("Squashed ids", squashed, "no withdrawal names a squashed decision"),
        check_of("Supersession cycles", cycles, "none"),
        check_of("Orphaned dependencies", orphans, "none"),
        check_of("Contradictions", _contradictions(memory), "none"),
    ]


def _contradictions(memory: Memory) -> list[str]:
    return [
        f"{_quoted(later)} overturns {_quoted(earlier)}; if that is right, run "
        f"`lore retire {earlier.ref} --reason 'Overturned by {later.ref}'`"
        for earlier, later in contradictions(memory).items()
    ]


def _quoted(line: Statement) -> str:
    return f'{line.ref} "{"Rejected: " * (line.kind == "rejected")}{line.text}"'


def _shared_ids(atoms: list[Standing]) -> list[str]:
    commits: dict[str, list[str]] = {}
    for atom in atoms:
        commits.setdefault(atom.shown.lore_id, []).append(atom.shown.commit[:7])
    return [
        f"{lore_id} is the id of different records, in {', '.join(holders)}; cite them by commit"
        for lore_id, holders in commits.items()
        if len(holders) > 1
    ]


def _orphaned(memory: Memory, atom: Standing, link: Link) -> Iterator[str]:
    lifecycle = memory.lifecycle
    needed = lifecycle.settle(lifecycle.resolve(link.target)) if link.kind == "Depends-on" else []
    for each in needed:
        heirs = [heir for heir in with_successors([each]) if heir.is_active]
        contents = records.contents(memory.db, (heir.shown.id for heir in heirs)).values()
        # A commit that only retires a decision does not count as its successor.
        bare = (only_withdraws({key.lower() for key, _ in c.trailers}) for c in contents)
        with_files = memory.files.changed_by(heir.shown.commit_id for heir in heirs)
        if not each.is_active and all(bare) and not with_files:
            yield (
                f"{atom.shown.lore_id} depends on {link.target}, "
                f"which was {each.status} and has no live successor"
            )
