"""Check commits, and the message of a commit in progress, against the rules for records."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from lore.config import Config
from lore.errors import LoreError, require_count
from lore.git.commit import (
    COMMITTING_IN,
    author_in_progress,
    is_merging,
    trailers_of_commits,
    trailers_of_message,
)
from lore.git.log import is_oversized, stream_commits
from lore.git.repo import Repo
from lore.language.model import is_one_off
from lore.memory.catalog import Catalog, broken_links
from lore.memory.session import Memory, Session
from lore.sources.records.draft import gathered
from lore.sources.records.message import read_as_record, read_message
from lore.sources.records.record import Record
from lore.sources.records.rules import (
    NO_RECORD,
    Issue,
    Validation,
    Verdict,
    exemption,
    hardened,
    hidden_issues,
    length_issues,
    record_issues,
)
from lore.sources.records.vocabulary import GUIDANCE, may_hold_memory
from lore.text.plain import as_document, counted, one_line
from lore.text.screen import find_credential
from lore.text.style import Style, totals
from lore.transaction import replace_file

# Lower than the bar of a brief, so that a hint is rarely wrong.
_SURELY_ONE_OFF = 0.2
_SCISSORS = re.compile(r"^(\S+) -{24} >8 -{24}\r?$", re.MULTILINE)


class Selection(NamedTuple):
    """Which commits to validate. Give at most one field; the default is the last commit."""

    range: str | None = None
    since: str | None = None
    last: int | None = None


def one_off_hints(trailers: Iterable[tuple[str, str]]) -> list[str]:
    """Return advice for each line of guidance that seems to describe only its own commit."""
    # A line with `[until:X]` is temporary on purpose.
    lines = [(k, v) for k, v in trailers if k in GUIDANCE and v and not v.startswith("[until:")]
    return [
        f'"{key}: {value}" seems to describe only this change. '
        "If it will not be true next year, it belongs in the body."
        for key, value in lines
        if is_one_off(key, value, _SURELY_ONE_OFF)
    ]


def validate(memory: Memory, selection: Selection, strict: bool = False) -> Validation:
    """Check the messages of the selected commits."""
    config, catalog = memory.config, Catalog(memory)
    verdicts = []
    revisions = _revisions(memory, selection)
    for batch in stream_commits(memory.repo, revisions) if revisions else ():
        seen_by_git = trailers_of_commits(memory.repo, [commit[0] for commit in batch])
        for commit, parents, _, author, text in batch:
            subject = text.partition("\n")[0].strip()
            records = [] if is_oversized(text) else read_message(text).records
            exempt = exemption(subject, " " in parents, author, config)
            lore_id = records[0].lore_id if records else None
            if exempt:
                verdicts.append(Verdict(commit, lore_id, subject, (), exempt))
                continue
            issues = _message_issues(text, records, seen_by_git[commit], config)
            issues += _reference_issues(catalog, records)
            hints = _record_hints(records)
            verdicts.append(
                Verdict(commit, lore_id, subject, hardened(issues, strict), None, hints)
            )
    return Validation(tuple(verdicts), memory.warnings())


def check_message_file(
    repo: Repo, config: Config, path: str, *, fix: bool = False, strict: bool = False
) -> Validation:
    """Check the message of a commit in progress. With `fix`, gather its record and add an id."""
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        whole = file.read()
    cut = _SCISSORS.search(whole)
    text, below = (whole[: cut.start()], whole[cut.start() :]) if cut else (whole, "")
    is_plain = is_oversized(_readable(text)) or not may_hold_memory(text)
    if is_plain and not config.hooks_enforce:
        return Validation((Verdict(None, None, text.strip().partition("\n")[0], ()),))
    text = _without_comments(repo, text, cut[1] if cut else None)
    subject = text.strip().partition("\n")[0]
    author = author_in_progress(repo) if config.hooks_skip_authors else ""
    if exempt := exemption(subject, is_merging(repo), author, config):
        return Validation((Verdict(None, None, subject, (), exempt),))
    records = [] if is_plain else read_message(_readable(text)).records
    tidy = None
    if records:
        issues, tidy = _check_records(repo, config, text, records, fix)
    elif config.hooks_enforce:
        wanted = "hooks.enforce demands a record: add a trailer such as `Constraint: ...`"
        issues = [NO_RECORD._replace(message=wanted)]
    else:
        issues = _stray_guidance(_readable(text))
    if tidy:
        # Whether the part below the scissors is dropped is for git to decide.
        replace_file(os.path.realpath(path), (tidy + below).encode(errors="surrogateescape"))
    # When this runs as the hook of `lore commit`, that command gives the hints itself.
    hints = () if os.environ.get(COMMITTING_IN) == repo.git_dir else _record_hints(records)
    lore_id = records[0].lore_id if records else None
    return Validation((Verdict(None, lore_id, subject, hardened(issues, strict), hints=hints),))


def validation_document(validation: Validation) -> dict[str, Any]:
    return {
        "valid": validation.valid,
        "summary": {
            "errors": validation.count_of("error"),
            "warnings": validation.count_of("warning"),
            "commits_checked": len(validation.results),
        },
        "results": [as_document(each) | {"valid": each.valid} for each in validation.results],
        "warnings": validation.warnings,
    }


def validation_text(validation: Validation, style: Style) -> str:
    lines = []
    for verdict in validation.results:
        if (verdict.issues or verdict.hints) and verdict.commit:
            lines.append(f"{style.ref(verdict.commit[:7])}  {one_line(verdict.subject)}")
        lead = "  " if verdict.commit else "lore: "
        lines += [
            f"{lead}{style.severity(severity)}: {one_line(message)} {style.faint(f'[{rule}]')}"
            for severity, rule, message in verdict.issues
        ]
        lines += [f"{lead}hint: {one_line(hint)}" for hint in verdict.hints]
    if all(verdict.commit for verdict in validation.results):
        exempt = sum(verdict.exempt is not None for verdict in validation.results)
        checked = counted(len(validation.results), "commit")
        checked += f" ({exempt} exempt)" if exempt else ""
        lines.append(f"{checked}: {totals(validation.count_of)}.")
    return "".join(line + "\n" for line in lines)


def _record_hints(records: Iterable[Record]) -> tuple[str, ...]:
    return tuple(one_off_hints((t.key, t.value) for record in records for t in record.trailers))


def _message_issues(
    text: str, records: list[Record], seen_by_git: list[str], config: Config
) -> list[Issue]:
    return [
        *([] if records else [NO_RECORD]),
        *(issue for record in records for issue in record_issues(record, config)),
        *length_issues(text, config),
        *hidden_issues(records, seen_by_git),
    ]


def _reference_issues(catalog: Catalog, records: Sequence[Record]) -> Iterator[Issue]:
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


def _without_comments(repo: Repo, text: str, mark: str | None) -> str:
    """Strip comments if git will. By default it does after an editor (no `GIT_EDITOR=:`)."""
    cleanup = repo.setting("commit.cleanup") or "default"
    was_edited = os.environ.get("GIT_EDITOR") != ":"
    if cleanup != "strip" and not (cleanup == "default" and was_edited):
        return text
    mark = mark or repo.setting("core.commentString") or repo.setting("core.commentChar") or "#"
    if mark == "auto":
        last = text.rstrip().rpartition("\n")[2]
        mark = last if len(last) == 1 else "#"
    return "\n".join(line for line in text.split("\n") if not line.startswith(mark))


def _readable(text: str) -> str:
    """Replace the bytes that were not UTF-8, which only writing the file back needs."""
    return text.encode(errors="replace").decode()


def _stray_guidance(text: str) -> list[Issue]:
    stray = [found.key for found in read_as_record(text).trailers if found.key in GUIDANCE]
    advice = "is read as prose, since prose follows it; put it last to record it"
    return [Issue("warning", "stray-guidance", f"{key} {advice}") for key in stray[:1]]


def _check_records(
    repo: Repo, config: Config, text: str, records: list[Record], fix: bool
) -> tuple[list[Issue], str | None]:
    """Return the issues that remain, and the corrected message, if any."""
    readable = _readable(text)
    issues = _message_issues(readable, records, trailers_of_message(repo, readable), config)
    if kind := find_credential(readable):
        cause = f"the message appears to hold a credential ({kind}); if not, pass git --no-verify"
        issues.append(Issue("error", "credential", cause))
    fixable = [issue for issue in issues if issue.rule in ("lore-id-present", "hidden-from-git")]
    is_sound = all(issue.severity != "error" or issue in fixable for issue in issues)
    # Text in another encoding is left alone, as rewriting it would lose bytes.
    tidy = gathered(text) if fix and fixable and is_sound and readable == text else None
    if tidy:
        issues = [issue for issue in issues if issue not in fixable]
    if fix or not config.hooks_enforce:
        issues = [issue for issue in issues if issue.rule != "lore-id-present"]
    if any(record.links() for record in records):
        session = Session(repo.root)
        issues += session.ask(lambda memory: list(_reference_issues(Catalog(memory), records)))
    return issues, tidy
