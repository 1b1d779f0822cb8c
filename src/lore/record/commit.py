"""`commit`: record a decision with what is staged."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore.check.check import check
from lore.errors import LoreError, NothingStagedError
from lore.files import is_folder
from lore.git.commit import (
    author_in_progress,
    authorship_of_pick,
    has_staged_changes,
    is_merging,
    require_same_head,
    run_commit,
    trailers_of_message,
)
from lore.git.log import is_oversized, stream_commits
from lore.git.repo import Repo
from lore.language.subjects import is_source
from lore.memory.anchors import require_symbols
from lore.memory.catalog import Catalog, problem_with
from lore.memory.session import Memory, Session
from lore.record import git_state
from lore.record.validate import one_off_hints
from lore.sources.bank.layout import BANK
from lore.sources.records.draft import (
    Carried,
    Draft,
    amended,
    draft_from_record,
    message_carrying,
    new_id,
    require_faithful,
    split_quotes,
    tidied,
)
from lore.sources.records.message import read_as_record, read_message
from lore.sources.records.record import ids_in
from lore.sources.records.rules import length_issues, record_issues
from lore.sources.records.vocabulary import GUIDANCE, LINKS, split_line_ref, split_rejection
from lore.text.globs import covers, rooted
from lore.text.screen import refuse_credentials

_MOST_SOURCE_FILES = 8


class CommitOptions(NamedTuple):
    amend: bool = False
    allow_empty: bool = False
    verify_refs: bool = True
    allow_secret: bool = False


class Committed(NamedTuple):
    """A commit that was made. `hook_output` is what the user's git hooks printed."""

    hash: str
    lore_id: str | None
    message: str
    hook_output: str
    warnings: tuple[str, ...]
    hints: tuple[str, ...] = ()


def require_something_to_commit(repo: Repo, options: CommitOptions) -> None:
    if options.amend and not repo.head:
        raise LoreError("there is no commit to amend yet")
    git_state.require_ready_to_commit(repo, options.amend)
    if not (options.amend or options.allow_empty or is_merging(repo) or has_staged_changes(repo)):
        raise NothingStagedError(
            "nothing is staged", hint="`git add` the change first, or pass --allow-empty"
        )


def commit(session: Session, given: Draft, options: CommitOptions) -> Committed:
    """Commit what is staged, with the draft as its message."""
    with git_state.turn_to_commit(session) as current:
        if options.amend:
            require_same_head(session.repo, current.repo.head)
        return _commit(current, given, options)


def amend_files_only(session: Session) -> Committed:
    """Add what is staged to the last commit, and leave its message alone."""
    with git_state.turn_to_commit(session):
        require_something_to_commit(session.repo, CommitOptions(amend=True))
        text = _last_message(session.repo)
        warnings = tuple(_broken_rules(session))
        commit_hash, said = run_commit(session.repo, None, ["--amend", "--allow-empty"])
    lore_id = next((record.lore_id for record in read_message(text).records), None)
    return Committed(commit_hash, lore_id, text, said, warnings)


def commit_draft(
    session: Session,
    draft: Draft,
    flags: Sequence[str],
    warnings: Sequence[str] = (),
    carried: Carried | None = None,
) -> Committed:
    """Commit the draft, provided that both lore and git would read it back unchanged."""
    text = draft.text
    _require_readable_size(text)
    require_faithful(draft)
    if carried and any(carried):
        text = message_carrying(draft, carried, author_in_progress(session.repo))
        _require_readable_size(text)
    seen = [line.partition(":")[2].strip() for line in trailers_of_message(session.repo, text)]
    if seen != [value for _, value in draft.trailers]:
        hint = (
            "see whether the intent starts with git's comment character, and any trailer.* settings"
        )
        raise LoreError("git would not read the trailers as they were given", hint=hint)
    (record,) = read_message(draft.text).records
    issues = [*record_issues(record, session.config), *length_issues(draft.text, session.config)]
    for issue in issues:
        if issue.severity == "error":
            raise LoreError(issue.message, field=issue.rule)
    commit_hash, said = run_commit(session.repo, text, flags, record.lore_id)
    notes = [issue.message for issue in issues if issue.rule != "reference-format"]
    notes += git_state.detached_warnings(session.repo)
    return Committed(commit_hash, record.lore_id, text, said, (*warnings, *notes))


def with_checked_ids(memory: Memory, draft: Draft, options: CommitOptions) -> Draft:
    """Check the draft's ids, and replace commit hashes by record ids, which survive a rebase."""
    catalog = Catalog(memory)
    trailers = []
    for key, value in draft.trailers:
        if key == "Lore-id" and not options.amend and catalog.find(value):
            raise LoreError(f"the Lore-id {value} is taken", hint="leave it out", field=key)
        refs = ids_in(value) if key in LINKS and key != "Squashes" else []
        if options.verify_refs and key in LINKS and key != "Squashes":
            _require_resolving(catalog, key, refs or ([] if key == "Related" else [value]))
        is_bare = refs == [value.lower()]
        trailers += [(key, ref) for ref in (catalog.lasting_refs(refs[0]) if is_bare else [value])]
    return draft._replace(trailers=tuple(dict.fromkeys(trailers)))


def _commit(session: Session, given: Draft, options: CommitOptions) -> Committed:
    repo = session.repo
    require_something_to_commit(repo, options)
    given = tidied(given)
    if not options.allow_secret:
        refuse_credentials(given.text, "the message")
    if options.amend:
        old, carried = _last_draft(repo)
    else:
        old = amended(git_state.prepared_draft(repo), Draft(trailers=(("Lore-id", new_id()),)))
        carried = git_state.pending(repo, given)
    if options.amend and given.values("Lore-id") not in ([], old.values("Lore-id")):
        raise LoreError("--amend keeps the Lore-id", hint="leave it out", field="Lore-id")
    if any(key in LINKS or key == "Lore-id" for key, _ in given.trailers):
        given = session.ask(lambda memory: with_checked_ids(memory, given, options))
    draft = amended(old, given)
    if not draft.intent:
        raise LoreError("the intent is missing", hint="say why in one line", field="intent")
    warnings = list(_doubts(repo, given))
    if options.amend:
        flags = ["--amend", "--allow-empty"]
        warnings += _renumbered(old, draft)
    else:
        flags = ["--allow-empty"] if options.allow_empty else []
        flags += authorship_of_pick(repo)
    if (options.allow_empty or options.amend) and _has_no_place(repo, draft, options.amend):
        warnings.append("it applies to no file; --applies-to PATH gives it a place")
    if not options.amend and (kept := read_message(f"Subject\n\n{carried.quotes}").records):
        ids = ", ".join(record.lore_id for record in kept)
        warnings.append(f"the commit also keeps {ids} from the message that git had prepared")
    done = commit_draft(session, draft, flags, [*warnings, *_broken_rules(session)], carried)
    keys = {key for key, _ in draft.trailers}
    hints = (*one_off_hints(given.trailers), *_width_hints(repo, done.hash, keys))
    return done._replace(hints=hints)


def _require_readable_size(text: str) -> None:
    if is_oversized(text):
        raise LoreError("the message is over 1 MiB, so lore would never read it")


def _require_resolving(catalog: Catalog, key: str, refs: list[str]) -> None:
    for ref in refs:
        name, line = split_line_ref(ref)
        if key == "Retires" and line is None:
            raise LoreError(f"Retires takes one line of a record, such as {name}.1", field=key)
        if key == "Supersedes" and line is not None:
            raise LoreError(
                "Supersedes takes no line number", hint=f"use --retires {ref}", field=key
            )
        if problem := problem_with(catalog, key, ref):
            raise LoreError(f"{key}: {problem} (--no-verify-refs skips this check)", field=key)


def _last_message(repo: Repo) -> str:
    return next(raw[4] for batch in stream_commits(repo, ["-1", repo.head]) for raw in batch)


def _last_draft(repo: Repo) -> tuple[Draft, Carried]:
    """Return the last commit's own record, and the quotes and reverts in its message."""
    text = _last_message(repo)
    records, reverts = read_message(text)
    own, quotes = split_quotes(text)
    own_records = read_message(own).records
    quoted_records = read_message(f"Subject\n\n{quotes}").records
    # Quoted commits are set aside, unless the only record to amend is among them.
    is_apart = bool(quotes) and (
        not records or 0 < len(own_records) == len(records) - len(quoted_records)
    )
    if is_apart:
        text, records = own, own_records
    carried = Carried(quotes if is_apart else "", tuple(reverts))
    if len(records) > 1 or any(record.is_foreign or record.undone for record in records):
        one = "and its revert" if records[0].undone else "in another tool's format"
        what = "several records" if len(records) > 1 else f"a record {one}"
        hint = "edit it with `git commit --amend`, or add files with --no-edit"
        raise LoreError(f"the last commit holds {what}, which this would lose", hint=hint)
    draft = draft_from_record(records[0] if records else read_as_record(text))
    if not records:
        draft = amended(draft, Draft(trailers=(("Lore-id", new_id()),)))
    return draft, carried


def _has_no_place(repo: Repo, draft: Draft, is_amending: bool) -> bool:
    keys = {key for key, _ in draft.trailers}
    if keys.isdisjoint(GUIDANCE) or keys & {"Applies-to", "Supersedes"} or has_staged_changes(repo):
        return False
    args = ["diff-tree", "--root", "-m", "--name-only", "--no-commit-id", repo.head]
    return not (is_amending and repo.read(*args))


def _renumbered(old: Draft, new: Draft) -> Iterator[str]:
    """Warn if guidance lines get new numbers, since another branch may cite the old ones."""
    before, after = ([pair for pair in d.trailers if pair[0] in GUIDANCE] for d in (old, new))
    if any(pair in after and after.index(pair) != at for at, pair in enumerate(before)):
        yield "the record's lines have new numbers; check each `Retires` or `#source` for them"


def _broken_rules(session: Session) -> list[str]:
    """Return warnings for broken rules. It never stops the commit; only a hook does that."""
    if not is_folder(session.repo.root, BANK):
        return []
    try:
        found = session.ask(lambda memory: check(memory, staged=True))
    except LoreError as error:
        return [f"the rules were not checked: {error}"]
    first_of_each = {each.id: each for each in reversed(found.violations)}
    return [
        f'{each.file}:{each.line} breaks {each.id}: "{each.rule}"'
        + (" (advisory)" if each.advisory else "")
        for each in reversed(first_of_each.values())
    ]


def _doubts(repo: Repo, draft: Draft) -> Iterator[str]:
    for value in draft.values("Rejected"):
        if not split_rejection(value)[1]:
            yield f"Rejected {value!r} gives no reason; write `alternative | reason`"
    patterns = draft.values("Applies-to")
    files = repo.paths("ls-files", "-z") if patterns else []
    for pattern in patterns:
        if ".." in pattern.split("/"):
            hint = "give a path from the repository's root"
            raise LoreError(f"Applies-to {pattern} holds `..`", hint=hint, field="Applies-to")
        require_symbols(repo, [f"/{rooted(pattern)}"], "Applies-to")
        if not any(covers(rooted(pattern), path) for path in files):
            yield f"Applies-to {pattern} matches no tracked file"


def _width_hints(repo: Repo, commit: str, keys: set[str]) -> list[str]:
    if keys.isdisjoint(GUIDANCE) or "Applies-to" in keys:
        return []
    changed = repo.paths("diff-tree", "--root", "-r", "-z", "--name-only", "--no-commit-id", commit)
    if (count := sum(map(is_source, changed))) <= _MOST_SOURCE_FILES:
        return []
    return [
        f"This record applies to all {count} source files of the commit. "
        "To say where it holds, run `lore commit --amend --applies-to PATH`."
    ]
