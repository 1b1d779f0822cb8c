"""Check the message of a commit in progress, and gather its record into one block.

This runs on every commit, so a plain message loads neither the parser nor the index.
"""

import os
import re

from lore.formats.config import Config
from lore.formats.records.marks import may_hold_memory
from lore.formats.records.verdict import NO_RECORD, Issue, Validation, Verdict, exemption, hardened
from lore.formats.records.vocabulary import GUIDANCE
from lore.git.commit import COMMITTING_IN, author_in_progress, is_merging, trailers_of_message
from lore.git.history import is_oversized
from lore.git.repo import Repo

_SCISSORS = re.compile(r"^(\S+) -{24} >8 -{24}\r?$", re.MULTILINE)


def check_message_file(
    repo: Repo, config: Config, path: str, *, fix: bool = False, strict: bool = False
) -> Validation:
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        whole = file.read()
    cut = _SCISSORS.search(whole)
    text, below = (whole[: cut.start()], whole[cut.start() :]) if cut else (whole, "")
    is_plain = is_oversized(text.encode(errors="replace").decode()) or not may_hold_memory(text)
    if is_plain and not config.hooks_enforce:
        return Validation((Verdict(None, None, text.strip().partition("\n")[0], ()),))
    text = _without_comments(repo, text, cut[1] if cut else None)
    subject = text.strip().partition("\n")[0]
    author = author_in_progress(repo) if config.hooks_skip_authors else ""
    if exempt := exemption(subject, is_merging(repo), author, config):
        return Validation((Verdict(None, None, subject, (), exempt),))
    lore_id, issues, tidy = (None, [], None) if is_plain else _check_record(repo, config, text, fix)
    if tidy:
        from lore.store.atomic import replace_file

        # Whether the part below the scissors is dropped is for git to decide.
        replace_file(os.path.realpath(path), (tidy + below).encode(errors="surrogateescape"))
    if config.hooks_enforce and not lore_id:
        wanted = "hooks.enforce demands a record: add a trailer such as `Constraint: ...`"
        issues = [NO_RECORD._replace(message=wanted)]
    # When this runs as the hook of `lore commit`, that command gives the hints itself.
    hints = _hints(text) if lore_id and os.environ.get(COMMITTING_IN) != repo.git_dir else ()
    return Validation((Verdict(None, lore_id, subject, hardened(issues, strict), hints=hints),))


def _hints(text: str) -> tuple[str, ...]:
    from lore.features.record.hints import record_hints
    from lore.formats.records.message import read_message

    return record_hints(read_message(text.encode(errors="replace").decode()).records)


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


def _check_record(
    repo: Repo, config: Config, text: str, fix: bool
) -> tuple[str | None, list[Issue], str | None]:
    """Return the record's id, the issues that remain, and the corrected message, if any."""
    from lore.features.record.validate import message_issues, reference_issues
    from lore.formats.records.draft import gathered
    from lore.formats.records.message import read_as_record, read_message
    from lore.memory.catalog import Catalog
    from lore.memory.session import Session
    from lore.text.credentials import find_credential

    readable = text.encode(errors="replace").decode()
    records = read_message(readable).records
    if not records:
        stray = [found.key for found in read_as_record(readable).trailers if found.key in GUIDANCE]
        advice = "is read as prose, since prose follows it; put it last to record it"
        issues = [Issue("warning", "stray-guidance", f"{key} {advice}") for key in stray[:1]]
        return None, issues, None
    issues = message_issues(readable, records, trailers_of_message(repo, readable), config)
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
        issues += session.ask(lambda memory: list(reference_issues(Catalog(memory), records)))
    return records[0].lore_id, issues, tidy
