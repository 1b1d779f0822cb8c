"""Find atoms by reference, on HEAD or on any other branch or tag."""

from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

from lore.formats.records.marks import may_hold_memory
from lore.formats.records.message import read_message
from lore.formats.records.record import ids_in
from lore.formats.records.vocabulary import GUIDANCE, LINKS, split_line_ref
from lore.git.history import is_oversized, stream_commits
from lore.index import records
from lore.index.schema import HANDLE_LENGTH
from lore.memory.lifecycle import Standing, newest_first
from lore.memory.session import Memory
from lore.text.dates import iso_time


class AtomSummary(NamedTuple):
    """`status` is `unmerged` for an atom that only other branches or tags hold."""

    lore_id: str
    commit: str
    date: str
    author: str
    intent: str
    status: str


class Card(NamedTuple):
    summary: AtomSummary
    # Key and target: an id, a line of one, a hash prefix or only text.
    references: tuple[tuple[str, str], ...]
    guidance_lines: int

    @property
    def is_merged(self) -> bool:
        return self.summary.status != "unmerged"


class Catalog:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def find(self, ref: str) -> list[Card]:
        """The atoms that a reference names or, failing those, that it was squashed into."""
        return self.find_exactly(ref) or self.squashed_into(ref)

    def find_exactly(self, ref: str) -> list[Card]:
        name = split_line_ref(ref)[0]
        lifecycle = self._memory.lifecycle
        if identities := lifecycle.resolve(name) or lifecycle.resolve(name.lower()):
            return self.cards(lifecycle.settle(identities))
        return [card for card in self._elsewhere if _names(name.lower(), card.summary)]

    def squashed_into(self, ref: str) -> list[Card]:
        link = ("Squashes", split_line_ref(ref)[0].lower())
        return [card for card in self._mentioning([link[1]]) if link in card.references]

    def pointing_at(self, target: Card) -> list[tuple[Card, str, str]]:
        """Each atom that refers to this one, with the key and the reference."""
        squashed = [ref for key, ref in target.references if key == "Squashes"]
        names = [target.summary.lore_id, target.summary.commit, *squashed]
        return [
            (card, key, ref)
            for card in self._mentioning(names)
            for key, ref in card.references
            if card != target and target in self.find(ref)
        ]

    def is_commit(self, name: str) -> bool:
        return self._memory.repo.find_commit(name) is not None

    def lasting_refs(self, ref: str) -> list[str]:
        """A reference by Lore-id, unless only the commit hash tells its atom from another."""
        name, line = split_line_ref(ref)
        ids = [card.summary.lore_id for card in self.find_exactly(name)]
        if not ids or any(len(self.find_exactly(lore_id)) > 1 for lore_id in ids):
            return [ref]
        return [lore_id if line is None else f"{lore_id}.{line}" for lore_id in ids]

    def near_matches(self, ref: str) -> list[str]:
        known = records.all_ids(self._memory.db) + [c.summary.lore_id for c in self._elsewhere]
        starting = sorted(lore_id for lore_id in known if len(ref) > 2 and lore_id.startswith(ref))
        return starting[:3] or get_close_matches(ref, set(known), n=3, cutoff=0.75)

    def cards(self, atoms: list[Standing]) -> list[Card]:
        contents = records.contents(self._memory.db, (atom.shown.id for atom in atoms))
        cards = []
        for atom in newest_first(atoms):
            copy, content = atom.shown, contents[atom.shown.id]
            facts = (copy.commit, iso_time(copy.time), content.author, content.intent, atom.status)
            cards.append(_card(AtomSummary(copy.lore_id, *facts), content.trailers))
        return cards

    def _mentioning(self, names: list[str]) -> list[Card]:
        links = records.links_towards(self._memory.db, names)
        here = self.cards(self._memory.lifecycle.settle(link.identity for link in links))
        handles = tuple(name[:HANDLE_LENGTH] for name in names)
        return here + [
            card
            for card in self._elsewhere
            if any(ref.startswith(handles) for _, ref in card.references)
        ]

    @cached_property
    def _elsewhere(self) -> list[Card]:
        repo = self._memory.repo
        revisions = ["--branches", "--remotes", "--tags", *([f"^{repo.head}"] if repo.head else [])]
        cards = {}
        for batch in stream_commits(repo, revisions):
            for commit, _, time, author, text in batch:
                if is_oversized(text) or not may_hold_memory(text):
                    continue
                for record in read_message(text).records:
                    if record.identity not in records.with_id(self._memory.db, record.lore_id):
                        facts = (commit, iso_time(int(time or 0)), author, record.intent)
                        cards[record.identity] = _card(
                            AtomSummary(record.lore_id, *facts, "unmerged"),
                            [(key, value) for key, value, _ in record.trailers if value],
                        )
        return list(cards.values())


def _names(name: str, atom: AtomSummary) -> bool:
    return name == atom.lore_id or (len(name) >= HANDLE_LENGTH and atom.commit.startswith(name))


def _card(summary: AtomSummary, trailers: list[tuple[str, str]]) -> Card:
    links = (
        (key, ref) for key, value in trailers if key in LINKS for ref in ids_in(value) or [value]
    )
    return Card(summary, tuple(dict.fromkeys(links)), sum(key in GUIDANCE for key, _ in trailers))


def no_such_atom(catalog: Catalog, ref: str) -> str:
    near = catalog.near_matches(split_line_ref(ref)[0].lower())
    hint = f"did you mean {' or '.join(near)}?" if near else "`lore log` lists the ids"
    return f"no decision has the id {ref}; {hint}"
