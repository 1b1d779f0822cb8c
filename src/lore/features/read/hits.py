"""From what the words matched to what a reader is shown: the statements that stand for it now."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from lore.formats.bank.layout import KINDS
from lore.formats.records.vocabulary import as_sentence, until_of
from lore.index import entries, records
from lore.index.records import Content
from lore.index.words import Match
from lore.memory.atoms import flags_of
from lore.memory.lifecycle import Standing
from lore.memory.session import Memory
from lore.memory.until import Conditions
from lore.text.dates import iso_time
from lore.text.globs import selects
from lore.text.plain import fold

if TYPE_CHECKING:
    from lore.formats.bank.entry import Entry


class Hit(NamedTuple):
    """An entry (`source` is `bank`) or a guidance line (`commit`)."""

    ref: str
    source: str
    kind: str
    text: str
    # The ref with its file, for an entry.
    citation: str
    # The day an entry was last confirmed, or a line committed.
    date: str | None
    # `active`, `superseded`, `stale`, `reverted` or `retired`.
    status: str
    layer: str
    scope: str | None
    superseded_by: str | None = None
    # The inactive entry that matched, if this one is shown as its successor.
    replaces: str | None = None
    commit: str | None = None
    intent: str | None = None
    # What a reader should know before relying on it.
    notes: tuple[str, ...] = ()


class HitReader:
    def __init__(
        self, memory: Memory, scope: str | None, layer: str | None, *, with_inactive: bool
    ) -> None:
        self._memory = memory
        self._scope, self._layer, self._with_inactive = scope, layer, with_inactive
        # Opened at once: a bank that cannot be relied on is an error, whatever matches.
        self._bank = memory.bank if memory.has_bank else None

    def read(self, matches: Sequence[Match]) -> Iterator[tuple[float, Hit]]:
        """In the order given, each with the score of the match that led to it."""
        db = self._memory.db
        lines = [match for match in matches if match.identity]
        matched = entries.in_rows(db, (match.row for match in matches if not match.identity))
        settled = self._memory.lifecycle.settle(m.identity for m in matches if m.identity)
        # Of an atom's copies only one speaks.
        atoms = {atom.shown.id: atom for atom in settled}
        contents = records.contents(db, (match.row for match in lines))
        conditions = Conditions(self._memory, contents.values())
        for match in matches:
            if not match.identity:
                hits = self._for_entry(matched[match.row])
            elif atom := atoms.get(match.row):
                hits = self._for_line(atom, match.number, contents[match.row], conditions)
            else:
                continue
            for hit in hits:
                if self._layer in (None, hit.layer):
                    yield match.score, hit

    def _for_entry(self, entry: "Entry") -> Iterator[Hit]:
        bank = self._memory.bank
        is_active = bank.is_active(entry)
        later = None if is_active else bank.replacement(entry)
        if later and self._scope in (None, later.scope):
            yield self._entry_hit(later)._replace(replaces=entry.id)
        if (is_active or self._with_inactive) and self._scope in (None, entry.scope):
            yield self._entry_hit(entry)

    def _entry_hit(self, entry: "Entry") -> Hit:
        successor = entry.value("superseded-by")
        status = "superseded" if successor else "stale" if entry.is_marked_inactive else "active"
        notes = entry.values("reason")
        if self._memory.bank.has_lost_its_source(entry):
            status, notes = "retired", ["its source was withdrawn"]
        return Hit(
            ref=entry.id,
            source="bank",
            kind=KINDS[entry.layer],
            text=entry.text,
            citation=entry.citation,
            date=entry.last_confirmed,
            status=status,
            layer=entry.layer,
            scope=entry.scope,
            superseded_by=successor,
            notes=tuple(notes),
        )

    def _for_line(
        self, atom: Standing, number: int, content: Content, conditions: Conditions
    ) -> Iterator[Hit]:
        copy = atom.shown
        ref = f"{copy.lore_id}.{number}"
        status = "retired" if atom.is_active and number in atom.withdrawn else atom.status
        if self._bank:
            promoted = self._bank.promoted if status == "active" else self._entries_by_source
            if ref in promoted:
                yield from self._for_entry(promoted[ref])
                return
        if status != "active" and not self._with_inactive:
            return
        scope = records.authors_and_scopes(self._memory.db, [copy.id])[copy.id][1]
        if not self._is_in_scope(atom, scope):
            return
        _, key, text = content.guidance()[number - 1]
        notes = flags_of(self._memory, atom, content.values("Squashes"))
        until = until_of(key, text)
        if until and (how := conditions.met(until, copy.depth)):
            notes.append(f"until {until}: {how}")
        yield Hit(
            ref=ref,
            source="commit",
            kind=key.lower(),
            text=as_sentence(key, text),
            citation=ref,
            date=iso_time(copy.time)[: len("2026-01-01")],
            status=status,
            layer="DEC" if key == "Rejected" else "CONV",
            scope=scope or None,
            superseded_by=atom.superseded_by,
            commit=copy.commit,
            intent=content.intent,
            notes=tuple(notes),
        )

    @cached_property
    def _entries_by_source(self) -> "dict[str | None, Entry]":
        """Inactive ones too. An unmarked entry goes before a retired one with the same source."""
        return {
            entry.value("source"): entry
            for unmarked in (False, True)
            for entry in entries.promoted(self._memory.db, unmarked=unmarked)
        }

    def _is_in_scope(self, atom: Standing, commit_scope: str) -> bool:
        """By its conventional-commit scope, or by a file that it changed."""
        if self._scope is None:
            return True
        if fold(self._scope) in (fold(name.strip()) for name in commit_scope.split(",")):
            return True
        scope = self._bank.scopes.get(self._scope) if self._bank else None
        if scope is None:
            return False
        changed = self._memory.files.changed_by(copy.commit_id for copy in atom.copies)
        return any(selects(scope.paths, path) for paths in changed.values() for path in paths)
