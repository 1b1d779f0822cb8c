"""Check commits against the rules for records."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore.errors import LoreError
from lore.features.record.hints import record_hints
from lore.formats.config import Config
from lore.formats.records.message import read_message
from lore.formats.records.record import Record
from lore.formats.records.rules import hidden_issues, length_issues, record_issues
from lore.formats.records.verdict import NO_RECORD, Issue, Validation, Verdict, exemption, hardened
from lore.git.commit import trailers_of_commits
from lore.git.history import is_oversized, stream_commits
from lore.memory.catalog import Catalog
from lore.memory.filters import require_count
from lore.memory.references import broken_links
from lore.memory.session import Memory


class Selection(NamedTuple):
    """Which commits to validate. Give at most one field; the default is the last commit."""

    range: str | None = None
    since: str | None = None
    last: int | None = None


def validate(memory: Memory, selection: Selection, strict: bool = False) -> Validation:
    config, catalog = memory.config, Catalog(memory)
    verdicts = []
    revisions = _revisions(memory, selection)
    for batch in stream_commits(memory.repo, revisions) if revisions else ():
        seen_by_git = trailers_of_commits(memory.repo, [commit[0] for commit in batch])
        for commit, parents, _, author, text in batch:
            subject = text.partition("\n")[0].strip()
            records = [] if is_oversized(text) else read_message(text).records
            exempt = exemption(subject, " " in parents, author, config)
            issues = [] if exempt else message_issues(text, records, seen_by_git[commit], config)
            issues += [] if exempt else reference_issues(catalog, records)
            lore_id = records[0].lore_id if records else None
            hints = () if exempt else record_hints(records)
            judged = hardened(issues, strict)
            verdicts.append(Verdict(commit, lore_id, subject, judged, exempt, hints))
    return Validation(tuple(verdicts), memory.warnings())


def message_issues(
    text: str, records: list[Record], seen_by_git: list[str], config: Config
) -> list[Issue]:
    return [
        *([] if records else [NO_RECORD]),
        *(issue for record in records for issue in record_issues(record, config)),
        *length_issues(text, config),
        *hidden_issues(records, seen_by_git),
    ]


def reference_issues(catalog: Catalog, records: Sequence[Record]) -> Iterator[Issue]:
    own = {record.lore_id for record in records}
    for record in records:
        for problem in broken_links(catalog, [k for k in record.links() if k.target not in own]):
            yield Issue("warning", "reference-exists", problem)


def _revisions(memory: Memory, selection: Selection) -> list[str]:
    repo = memory.repo
    if sum(each is not None for each in selection) > 1:
        raise LoreError("give only one of RANGE, --since and --last")
    require_count("last", selection.last)
    if selection.range is not None:
        return repo.revisions(selection.range)
    if selection.since is not None:
        return repo.revisions(f"{repo.commit(selection.since)}..HEAD")
    return [f"--max-count={min(selection.last or 1, 1 << 30)}", repo.head] if repo.head else []
