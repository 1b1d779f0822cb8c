"""Atoms as results show them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from lore.formats.records.vocabulary import GUIDANCE, SINGLE, WITHDRAWALS, until_of
from lore.index import records
from lore.memory.lifecycle import Standing
from lore.memory.session import Memory
from lore.text.dates import iso_time


class Guidance(NamedTuple):
    """A Constraint, Rejected or Directive line. `ref` cites it, as `a1b2c3d4.2`."""

    ref: str
    key: str
    text: str
    withdrawn: bool
    # Why the line's `[until:X]` appears met, if it does.
    expired: str | None


class Atom(NamedTuple):
    """One decision. `status` is `active`, `superseded` or `reverted`."""

    lore_id: str
    commit: str
    date: str
    author: str
    intent: str
    body: str
    # By key as the vocabulary spells it. The id is in `lore_id`.
    trailers: Mapping[str, tuple[str, ...]]
    guidance: tuple[Guidance, ...]
    # The numbers of its guidance lines that were retired.
    withdrawn: tuple[int, ...]
    files_changed: tuple[str, ...]
    status: str
    superseded_by: str | None
    id_source: str
    # What a reader should know before relying on it.
    flags: tuple[str, ...]


def present(memory: Memory, atoms: Sequence[Standing], *, show_withdrawn: bool) -> list[Atom]:
    """Settled atoms, in full."""
    contents = records.contents(memory.db, (atom.shown.id for atom in atoms))
    changed = memory.files.changed_by(copy.commit_id for atom in atoms for copy in atom.copies)
    presented = []
    for atom in atoms:
        copy, content = atom.shown, contents[atom.shown.id]
        guidance: list[Guidance] = []
        withdrawn = []
        trailers: dict[str, list[str]] = {}
        for key, value in content.trailers:
            if key in GUIDANCE:
                number = len(guidance) + 1
                expired = memory.status.expiry(until_of(key, value), copy.depth)
                is_withdrawn = number in atom.withdrawn
                guidance.append(
                    Guidance(f"{copy.lore_id}.{number}", key, value, is_withdrawn, expired)
                )
                if is_withdrawn:
                    withdrawn.append(number)
                    if not show_withdrawn:
                        continue
            if key != "Lore-id" and not (key in SINGLE and key in trailers):
                trailers.setdefault(key, []).append(value)
        files = {path for each in atom.copies for path in changed.get(each.commit_id, ())}
        presented.append(
            Atom(
                lore_id=copy.lore_id,
                commit=copy.commit,
                date=iso_time(copy.time),
                author=content.author,
                intent=content.intent,
                body=content.body,
                trailers={key: tuple(values) for key, values in trailers.items()},
                guidance=tuple(line for line in guidance if show_withdrawn or not line.withdrawn),
                withdrawn=tuple(withdrawn),
                files_changed=tuple(sorted(files)),
                status=atom.status,
                superseded_by=atom.superseded_by,
                id_source="derived" if content.derived else "trailer",
                flags=tuple(memory.status.flags(atom, trailers.get("Squashes", []))),
            )
        )
    return presented


def without_retirements(memory: Memory, atoms: Iterable[Standing]) -> list[Standing]:
    """What `retire` commits only withdraws, and is no decision to count or to review."""
    atoms = list(atoms)
    links = records.links_from(memory.db, (a.shown for a in atoms if not a.shown.guidance_lines))
    withdrawing = [
        atom
        for atom in atoms
        if any(kind in WITHDRAWALS for kind, _, _ in links.get(atom.shown.id, ()))
    ]
    changed = memory.files.changed_by(atom.shown.commit_id for atom in withdrawing)
    retirements = {atom for atom in withdrawing if not changed.get(atom.shown.commit_id)}
    return [atom for atom in atoms if atom not in retirements]
