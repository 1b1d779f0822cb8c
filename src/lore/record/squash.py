"""Write one message that keeps what a range of commits decided and withdrew."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from lore.errors import LoreError
from lore.index import commits, record_rows
from lore.memory.lifecycle import RecordState
from lore.memory.records import ListedRecord, present
from lore.memory.session import Memory, Session
from lore.sources.records.draft import Draft, amended, new_id, require_faithful, tidied
from lore.sources.records.record import ids_in
from lore.sources.records.rules import only_withdraws
from lore.sources.records.vocabulary import LINKS, SCALES, WITHDRAWALS, split_line_ref
from lore.text.globs import is_glob, literal
from lore.text.plain import counted
from lore.text.screen import refuse_credentials


class Squash(NamedTuple):
    message: str
    lore_id: str
    squashes: tuple[str, ...]
    warnings: tuple[str, ...]


def squash(
    session: Session,
    revision_range: str,
    intent: str | None = None,
    body: str | None = None,
    allow_secret: bool = False,
) -> Squash:
    """Return one message that keeps the records of a range of commits."""
    revisions = session.repo.revisions(revision_range)
    tips = [revision for revision in revisions if not revision.startswith("^")]
    if len(tips) != 1 or len(revisions) == 1:
        hint = "give one with two dots, such as main..HEAD"
        raise LoreError(f"{revision_range} is no range with one tip", hint=hint, field="range")
    hashes = session.repo.lines("rev-list", *revisions, "--")
    given = tidied(Draft(intent, body))
    # The range may be on another branch, and what is active is judged at its own tip.
    result = session.at(tips[0]).ask(lambda memory: _Range(memory, hashes).squashed(given))
    if not allow_secret:
        refuse_credentials(result.message, "the message")
    return result


class _Range:
    def __init__(self, memory: Memory, hashes: list[str]) -> None:
        self._memory = memory
        self._hashes = hashes
        found = memory.lifecycle.settle(
            each for _, each in record_rows.in_commits(memory.db, hashes)
        )
        self._standings = sorted(set(found), key=lambda record: (record.shown.depth, record.shown))
        self._identities = {record.shown.identity for record in found}
        self._records = present(memory, self._standings, show_withdrawn=False)
        self._active = [record for record in self._records if record.status == "active"]

    def squashed(self, given: Draft) -> Squash:
        if not (self._records or self._reverts_out):
            raise LoreError("the range holds no record", hint="an ordinary message will do")
        lore_id = new_id()
        old_ids = [i for a in self._records for i in (a.lore_id, *a.trailers.get("Squashes", ()))]
        trailers = [
            ("Lore-id", lore_id),
            *self._statements(),
            *self._levels(),
            *self._references_out(),
            *(("Applies-to", place) for place in self._places()),
            *(("Squashes", old_id) for old_id in old_ids),
        ]
        deciding = [a for a in self._active if not only_withdraws({k.lower() for k in a.trailers})]
        titled = deciding or self._active or self._records
        intent = titled[-1].intent if titled else "Undo earlier changes"
        draft = amended(tidied(Draft(intent, None, tuple(trailers))), given)
        draft = self._with_body(draft, self._active)
        recorded = {copy.commit for record in self._standings for copy in record.copies}
        if plain := set(self._hashes) - recorded:
            self._memory.warn(f"the message leaves out {counted(len(plain), 'plain commit')}")
        return Squash(draft.text, lore_id, tuple(dict.fromkeys(old_ids)), self._memory.warnings())

    def _with_body(self, draft: Draft, records: list[ListedRecord]) -> Draft:
        def accepted(*paragraphs: str) -> Draft:
            body = "\n\n".join(filter(None, [*paragraphs, "\n".join(self._reverts_out)]))
            require_faithful(candidate := draft._replace(body=body))
            return candidate

        if draft.body is not None:
            return accepted(draft.body)
        titles = [
            f"- {record.intent}" if record.intent != draft.intent else "" for record in records
        ]
        told = (text for title, a in zip(titles, records, strict=True) for text in (title, a.body))
        try:
            return accepted(*told)
        except LoreError:
            self._memory.warn("the bodies are left out, since together they would read as trailers")
            return accepted("\n".join(filter(None, titles)))

    def _statements(self) -> Iterator[tuple[str, str]]:
        for record in self._active:
            for key, values in record.trailers.items():
                if key not in (*SCALES, *LINKS, "Applies-to"):
                    yield from ((key, value) for value in values)

    def _levels(self) -> Iterator[tuple[str, str]]:
        for key, levels in SCALES.items():
            given = [value for record in self._active for value in record.trailers.get(key, ())]
            for odd in set(given).difference(levels):
                self._memory.warn(f"{key}: {odd} is no known level, and is left out")
            if known := set(given).intersection(levels):
                yield key, max(known, key=levels.index)

    def _references_out(self) -> Iterator[tuple[str, str]]:
        """Yield links that leave the range, including the withdrawals of superseded records."""
        resolve = self._memory.lifecycle.resolve
        for record in self._records:
            keys = {"active": LINKS, "superseded": WITHDRAWALS}.get(record.status, ())
            for key, values in record.trailers.items():
                for value in values if key in keys and key != "Squashes" else ():
                    for ref in ids_in(value) or [value]:
                        if self._identities.isdisjoint(resolve(split_line_ref(ref)[0])):
                            yield key, ref

    @cached_property
    def _reverts_out(self) -> list[str]:
        """Return the range's reverts of earlier commits, which the squash must not revive."""
        lifecycle, inside = self._memory.lifecycle, set(self._hashes)
        reverts = commits.reverted_by(self._memory.db, self._hashes)
        lifecycle.load_reverts(commit_id for commit_id, _ in reverts)
        return [
            f"This reverts commit {target}."
            for commit_id, target in reverts
            if target not in inside and not lifecycle.is_reverted(commit_id)
        ]

    def _places(self) -> Iterator[str]:
        live = [pair for pair in zip(self._standings, self._records, strict=True) if pair[0].live]
        if any("Applies-to" in record.trailers for _, record in live):
            for standing, record in live:
                yield from record.trailers.get("Applies-to") or self._files_today(standing)

    def _files_today(self, record: RecordState) -> Iterator[str]:
        files = self._memory.files
        changed = files.changed_by([record.shown.commit_id]).get(record.shown.commit_id, {})
        periods = [files.period_at(path_id, record.shown.depth) for path_id in changed.values()]
        later = files.with_later_names(periods)
        for path in sorted(files.path_of(t.path_id) for t in later if not files.renamed_to(t)):
            # At the root, a name with a bracket would pass for a pattern that holds at any depth.
            yield "/" * (is_glob(path) and "/" not in path) + literal(path)
