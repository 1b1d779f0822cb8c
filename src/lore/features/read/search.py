"""`search`: atoms by their text and trailers, anywhere in the project."""

from collections.abc import Sequence
from typing import NamedTuple

from lore.errors import LoreError
from lore.features.read.listing import Listing, listing
from lore.formats.records.vocabulary import GUIDANCE, SCALES, WITHDRAWALS, json_key
from lore.index import records
from lore.index.records import Content
from lore.memory.filters import Filters, apply_filters
from lore.memory.lifecycle import Standing
from lore.memory.session import Memory
from lore.text.plain import fold, searchable


class Criteria(NamedTuple):
    confidence: str | None = None
    scope_risk: str | None = None
    reversibility: str | None = None
    has: str | None = None
    text: str | None = None

    @property
    def needle(self) -> str:
        return fold(" ".join((self.text or "").split())).encode(errors="replace").decode()


def search(memory: Memory, criteria: Criteria, filters: Filters) -> Listing:
    levels = {key: getattr(criteria, json_key(key)) for key in SCALES}
    levels = {key: level.lower() for key, level in levels.items() if level is not None}
    for key, level in levels.items():
        if level not in SCALES[key]:
            choices = ", ".join(SCALES[key])
            raise LoreError(f"--{key.lower()} takes {choices}, not {level!r}", field=json_key(key))
    atoms = memory.lifecycle.load(records.matching(memory.db, criteria.needle))
    atoms = apply_filters(memory, atoms, filters)
    if not filters.all and (criteria.needle or criteria.has):
        # Text that stands only in a retired line must not bring its atom up.
        retiring = memory.lifecycle.incoming(atoms, WITHDRAWALS)
        memory.lifecycle.settle(atom.shown.identity for atom, link, _ in retiring if link.line)
    doubtful = [atom for atom in atoms if levels or criteria.has or atom.withdrawn]
    contents = records.contents(memory.db, (atom.shown.id for atom in doubtful))
    failing = {
        atom for atom in doubtful if not _meets(atom, contents[atom.shown.id], criteria, levels)
    }
    atoms = [atom for atom in atoms if atom not in failing]
    return listing(memory, _describe(criteria, filters), "search", atoms, filters)


def _meets(atom: Standing, content: Content, criteria: Criteria, levels: dict[str, str]) -> bool:
    trailers: Sequence[tuple[str, str]] = content.trailers
    if atom.withdrawn:
        trailers = [(key, value) for key, value in trailers if key not in GUIDANCE] + [
            (key, text) for number, key, text in content.guidance() if number not in atom.withdrawn
        ]
        values = (value for _, value in trailers)
        if criteria.needle not in searchable(content.intent, content.body, values):
            return False
    first = {json_key(key): value for key, value in reversed(trailers)}
    if criteria.has and json_key(criteria.has.rstrip(":")) not in first:
        return False
    return all(first.get(json_key(key)) == level for key, level in levels.items())


def _describe(criteria: Criteria, filters: Filters) -> str:
    given = {
        "confidence": criteria.confidence,
        "scope-risk": criteria.scope_risk,
        "reversibility": criteria.reversibility,
        "has": criteria.has,
        "author": filters.author,
        "scope": filters.scope,
        "text": criteria.text and f'"{criteria.text}"',
        "since": filters.since,
        "until": filters.until,
    }
    return ", ".join(f"{name}={value}" for name, value in given.items() if value) or "all"
