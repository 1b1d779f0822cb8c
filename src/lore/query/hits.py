"""Turn what a question's words matched into the statements that answer it now."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from lore.index import record_rows, statements
from lore.index.search import Match
from lore.memory.lifecycle import RecordState
from lore.memory.records import guidance_of
from lore.memory.session import Memory
from lore.sources.bank.layout import GLOBAL
from lore.statement import Statement
from lore.text.globs import included_folders, selects
from lore.text.plain import fold


class Hit(NamedTuple):
    """A statement that answers a question. `source` says where it is written."""

    ref: str
    source: str
    kind: str
    text: str
    # The ref with its file, for an entry.
    citation: str
    # The day an entry was last confirmed, or a line committed.
    date: str | None
    # `active`, `superseded`, `stale`, `reverted` or `retired`. An ADR may also be
    # `rejected`, `deprecated`, `proposed` or the like.
    status: str
    layer: str
    scope: str | None
    superseded_by: str | None = None
    # The inactive entry or ADR that matched, if this one is shown as its successor.
    replaces: str | None = None
    commit: str | None = None
    intent: str | None = None
    # What a reader should know before relying on it.
    notes: tuple[str, ...] = ()


def hit_of(
    memory: Memory, statement: Statement, flags: Sequence[str] = (), replaces: str | None = None
) -> Hit:
    """Return a statement as a result shows it, with its status of this moment."""
    status, until = memory.status.of(statement), statement.until
    expired = [f"until {until}: {status.expired}"] if status.expired else []
    is_titled = not statement.commit and statement.text.startswith(statement.title)
    return Hit(
        ref=statement.ref,
        source=statement.source,
        kind=statement.kind,
        text=f"[until:{until}] {statement.text}" if until else statement.text,
        citation=statement.citation,
        date=statement.day or None,
        status=status.name,
        layer=statement.layer,
        scope=statement.scope or None,
        superseded_by=status.successor,
        replaces=replaces,
        commit=statement.commit or None,
        intent=None if is_titled else statement.title or None,
        notes=(*flags, *status.notes, *expired),
    )


class HitReader:
    """Reads the statements behind the index's matches, in one scope and layer, if given."""

    def __init__(
        self, memory: Memory, scope: str | None, layer: str | None, *, with_inactive: bool
    ) -> None:
        self._memory = memory
        self._scope, self._layer, self._with_inactive = scope, layer, with_inactive
        # A bank that cannot be relied on is an error, whatever matches.
        self._bank = memory.bank

    def read(self, matches: Sequence[Match]) -> Iterator[tuple[float, Hit]]:
        """Yield the hits in the order given, each with the score of the match that led to it."""
        db = self._memory.db
        stored = statements.in_rows(db, (match.row for match in matches if not match.identity))
        settled = self._memory.lifecycle.settle(m.identity for m in matches if m.identity)
        # A record may be in several commits, and only one of those copies is shown.
        records = {record.shown.id: record for record in settled}
        contents = record_rows.contents(db, records)
        for match in matches:
            if not match.identity:
                hits = self._for_stored(stored[match.row])
            elif record := records.get(match.row):
                hits = self._for_line(record, match.number, contents[match.row])
            else:
                continue
            for hit in hits:
                is_wanted = self._with_inactive or hit.status == "active"
                if is_wanted and self._layer in (None, hit.layer):
                    yield match.score, hit

    def _for_stored(self, statement: Statement) -> Iterator[Hit]:
        """Yield what has taken the statement's place, if anything has, and then the statement."""
        later = self._bank.replacement(statement) if statement.ended else None
        for each in filter(None, [later, statement]):
            shown = self._memory.status.entry_for(each) or each
            if self._scope in (None, shown.scope) or self._is_placed_in_scope(each):
                replaces = None if each is statement else statement.ref
                yield hit_of(self._memory, shown, replaces=replaces)

    def _is_placed_in_scope(self, statement: Statement) -> bool:
        """Say whether a statement with no scope of its own has its paths or file in the scope."""
        if statement.scope:
            return False
        if self._scope == GLOBAL:
            return not statement.paths
        scope = self._bank.scopes.get(self._scope or "")
        places = filter(None, [*included_folders(statement.paths), statement.file])
        return bool(scope and any(selects(scope.paths, place) for place in places))

    def _for_line(
        self, record: RecordState, number: int, content: record_rows.Content
    ) -> Iterator[Hit]:
        line, status = guidance_of(record.shown, content)[number - 1], self._memory.status
        if entry := (status.promoted if record.holds(number) else self._promotions).get(line.ref):
            yield from self._for_stored(entry)
        elif self._is_in_scope(record, line.scope):
            yield hit_of(self._memory, line, status.flags(record, content.values("Squashes")))

    @cached_property
    def _promotions(self) -> dict[str | None, Statement]:
        """Map lines to the entries made of them. One that has not ended wins over one that has."""
        found = sorted(statements.promoted(self._memory.db), key=lambda each: not each.ended)
        return {each.promoted_from: each for each in found}

    def _is_in_scope(self, record: RecordState, commit_scope: str) -> bool:
        """Say whether a record has the scope in its subject, or changed a file in it."""
        if self._scope is None:
            return True
        if fold(self._scope) in (fold(name.strip()) for name in commit_scope.split(",")):
            return True
        scope = self._bank.scopes.get(self._scope)
        if scope is None:
            return False
        changed = self._memory.files.changed_by(copy.commit_id for copy in record.copies)
        return any(selects(scope.paths, path) for paths in changed.values() for path in paths)
