"""Turn what a question's words matched into the statements and commits that answer it now."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from math import log
from typing import NamedTuple

from lore.git.log import stream_commits
from lore.git.process import FILE_LISTS, MissingObjectError, note_loss
from lore.index import commits, record_rows, statements
from lore.index.search import Match, PlainHolders, PlainWords
from lore.language.words import Keyword, terms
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


class HitReader:
    def __init__(
        self, memory: Memory, scope: str | None, layer: str | None, *, with_inactive: bool
    ) -> None:
        self._memory = memory
        self._scope, self._layer, self._with_inactive = scope, layer, with_inactive
        # A bank that cannot be relied on is an error, whatever matches.
        self._bank = memory.bank

    def read(self, matches: Sequence[Match]) -> Iterator[tuple[float, Hit]]:
        """The hits in the order given, each with the score of the match that led to it."""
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
        if not statement.is_added:
            yield from self._for_document(statement)
            return
        later = self._bank.replacement(statement) if statement.successor else None
        if later and self._scope in (None, later.scope):
            yield self._hit(later)._replace(replaces=statement.ref)
        if self._scope in (None, statement.scope):
            yield self._hit(statement)

    def _for_document(self, statement: Statement) -> Iterator[Hit]:
        for each in filter(None, [self._successor(statement), statement]):
            shown = self._memory.status.entry_for(each) or each
            if self._scope in (None, shown.scope) or self._is_placed_in_scope(each):
                yield self._hit(shown)._replace(
                    replaces=None if each is statement else statement.ref
                )

    def _successor(self, decision: Statement) -> Statement | None:
        """The ADR in force in which a chain of successors ends."""
        seen: set[str] = set()
        while decision.ended and decision.successor and decision.ref not in seen:
            seen.add(decision.ref)
            decision = self._decisions.get(decision.successor, decision)
        return decision if seen and not decision.ended else None

    @cached_property
    def _decisions(self) -> dict[str, Statement]:
        found = statements.every(self._memory.db, "document")
        return {each.ref: each for each in found if each.is_adr}

    def _is_placed_in_scope(self, statement: Statement) -> bool:
        """A document's statement belongs to the scope in which its paths or its file lie."""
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
            yield self._hit(line, status.flags(record, content.values("Squashes")))

    def _hit(self, statement: Statement, flags: Sequence[str] = ()) -> Hit:
        status, until = self._memory.status.of(statement), statement.until
        expired = [f"until {until}: {status.expired}"] if status.expired else []
        is_titled = not statement.commit and statement.text.startswith(statement.title)
        return Hit(
            *statement[:3],
            text=f"[until:{until}] {statement.text}" if until else statement.text,
            citation=statement.citation,
            date=statement.day or None,
            status=status.name,
            layer=statement.layer,
            scope=statement.scope or None,
            superseded_by=status.successor,
            commit=statement.commit or None,
            intent=None if is_titled else statement.title or None,
            notes=(*flags, *status.notes, *expired),
        )

    @cached_property
    def _promotions(self) -> dict[str | None, Statement]:
        """By the line that each came from. An entry that has not ended wins over one that has."""
        found = sorted(statements.promoted(self._memory.db), key=lambda each: not each.ended)
        return {each.promoted_from: each for each in found}

    def _is_in_scope(self, record: RecordState, commit_scope: str) -> bool:
        """By its conventional-commit scope, or by a file that it changed."""
        if self._scope is None:
            return True
        if fold(self._scope) in (fold(name.strip()) for name in commit_scope.split(",")):
            return True
        scope = self._bank.scopes.get(self._scope)
        if scope is None:
            return False
        changed = self._memory.files.changed_by(copy.commit_id for copy in record.copies)
        return any(selects(scope.paths, path) for paths in changed.values() for path in paths)


_MOST_KEYWORDS = 12
# A long history has every word somewhere, so one message must have most of the question.
_LEAST_COVERAGE = 0.6
# The words that are quoted must show by themselves why the commit is listed.
_LEAST_TOLD = 0.45
_LEAST_SHARE_OF_BEST = 0.7
_SUBJECT_BONUS = 0.3
_SPARE_CANDIDATES, _MOST_CANDIDATES = 14, 400


def plain_hits(
    memory: Memory, asked: Collection[Keyword], count: int
) -> tuple[list[Hit], set[Keyword]]:
    """Up to `count` hits, the best first, and the question's words that some message has."""
    index = PlainWords(memory.db, memory.repo)
    holders = {word: index.holders(word) for word in list(asked)[:_MOST_KEYWORDS]}
    rarities = {
        word: log(1 + index.total / len(held.anywhere))
        for word, held in holders.items()
        if held.anywhere
    }
    # A word that no message has counts against each as much as the rarest one that some have.
    whole = sum(rarities.values()) + max(rarities.values(), default=0) * (
        len(holders) - len(rarities)
    )
    shares = {word: rarity / whole for word, rarity in rarities.items()}
    most = min(count + _SPARE_CANDIDATES, _MOST_CANDIDATES)
    hashes = _candidates(index, holders, shares, most)
    return _told(memory, hashes, shares)[:count] if hashes else [], set(rarities)


def _candidates(
    index: PlainWords,
    holders: Mapping[Keyword, PlainHolders],
    shares: Mapping[Keyword, float],
    most: int,
) -> list[str]:
    """Messages are scored in groups that have the same words, as a word may be in thousands."""
    everything = set().union(*(held.anywhere for held in holders.values()))
    # Each group has the share of the question that it lacks, its score and its messages.
    groups = [(1 - sum(shares.values()), 0.0, everything)]
    for word in sorted(shares, key=lambda word: -shares[word]):
        share, (in_subject, anywhere) = shares[word], holders[word]
        groups = [
            group
            for lacking, score, ids in groups
            for group in (
                (lacking, score + share * (1 + _SUBJECT_BONUS), ids & in_subject),
                (lacking, score + share, (ids & anywhere) - in_subject),
                (lacking + share, score, ids - anywhere),
            )
            if group[2] and group[0] <= 1 - _LEAST_COVERAGE
        ]
    found: dict[str, None] = {}
    for _, _, ids in sorted(groups, key=lambda group: -group[1]):
        found |= dict.fromkeys(index.newest(ids, most - len(found)))
        if len(found) == most:
            break
    return list(found)


def _outside_bank(memory: Memory, hashes: list[str]) -> list[str]:
    """The message of a commit that changed the bank may state an entry that has ended since."""
    if not (memory.has_entries and hashes):
        return hashes
    try:
        batches = stream_commits(memory.repo, ["--no-walk", *hashes, "--", ".lore"])
        inside = {raw[0] for batch in batches for raw in batch}
    except MissingObjectError:
        note_loss(FILE_LISTS)
        return []
    return [commit for commit in hashes if commit not in inside]


def _told(memory: Memory, hashes: list[str], shares: Mapping[Keyword, float]) -> list[Hit]:
    from lore.memory import history
    from lore.memory.targets import records_of_commits

    def share_in(text: str) -> float:
        held = terms(text)
        return sum(
            share
            for word, share in shares.items()
            if word.term in held or (word.parts and held.issuperset(word.parts))
        )

    db, scored = memory.db, []
    # A record answers through its guidance, which has a status of its own.
    plain = [commit for commit in hashes if not records_of_commits(memory, [commit])]
    read = history.read_commits(memory, _outside_bank(memory, plain))
    for commit, message in zip(read, history.messages_of(memory, read), strict=True):
        kind = "change"
        if commits.revert_of(db, commit.hash):
            reverted = history.revert_message(memory, commit)
            if not (reverted and commits.lasting_reverts(db, commits.rows(db, [commit.hash]))):
                continue
            kind, message = "reverted", reverted
        if message.says_nothing or (share := share_in(message.told)) < _LEAST_TOLD:
            continue
        if not history.is_withdrawn(memory, commit.hash, ()):
            score = share + _SUBJECT_BONUS * share_in(message.subject)
            # A commit that gives a reason answers more than one that only names its change.
            score *= 1 if message.reason else 0.8
            scored.append((score, history.as_statement(commit, message, kind)))
    scored.sort(key=lambda pair: -pair[0])
    found: dict[str, Hit] = {}
    for score, told in scored:
        if score >= scored[0][0] * _LEAST_SHARE_OF_BEST:
            hit = Hit(*told[:4], f"commit {told.ref}", told.day, "active", told.layer, None)
            found.setdefault(told.text, hit._replace(commit=told.commit))
    return list(found.values())
