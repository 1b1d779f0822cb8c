"""The tools that propose or write. A method's name, arguments and docstring are the tool's."""

import os
from threading import Lock
from typing import Annotated, Any

from mcp.types import CallToolResult
from pydantic import BaseModel, ConfigDict

from lore.check.result import backtest_text, tallies_text
from lore.curate.entries import add, entry_change_text
from lore.files import is_inside
from lore.git.commit import current_branch
from lore.git.repo import Repo
from lore.mcp import schemas
from lore.mcp.readers import open_session
from lore.mcp.results import PLAIN, result
from lore.mcp.schemas import Texts, about
from lore.memory.targets import from_root
from lore.record.commit import CommitOptions, Committed, commit
from lore.sources.bank import writer
from lore.sources.bank.entry import CHECK_TAGS
from lore.sources.records.draft import draft_of
from lore.sources.records.vocabulary import SCALES, json_key
from lore.sync import consent
from lore.sync.output import proposal_document, proposal_text, retirement_document, retirement_text
from lore.sync.proposal import request_from_json
from lore.sync.sync import Proposal, sync
from lore.text.plain import as_document

_TRAILERS = (
    "Constraint, Rejected ('option | reason'), Directive, Tested, Not-tested, "
    + "".join(f"{key} ({'|'.join(levels)}), " for key, levels in SCALES.items())
    + "Supersedes (id), Depends-on, Related, Applies-to (paths)"
)
_NEXT_STEP = "Show it to the user and wait. Then pass their reply to `apply`."
_FEWER = "Propose fewer at a time, so that the user sees all that they answer."
_SEE_COMMIT = "`git show` has the commit."
_SEE_CHANGES = "`git diff` and `git log` show what was written."


class Candidate(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    layer: str | None = None
    scope: str | None = None
    paths: Texts = None
    replaces: str | None = None
    refines: str | None = None
    forbid: Texts = None
    forbid_text: Texts = None
    forbid_dep: Texts = None
    forbid_import: Texts = None
    forbid_rule: Texts = None
    advisory: bool | None = None
    lead: str | None = None
    quote: str | None = None


class Stale(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str
    evidence: str


class Writers:
    """Each tool opens its session after taking the lock, so that it sees earlier writes."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        # Two locks, so that a slow commit hook holds up only other commits.
        self._committing, self._syncing = Lock(), Lock()

    def add(
        self,
        text: str,
        layer: Annotated[str | None, about("arch, dec or conv")] = None,
        scope: str | None = None,
        paths: Annotated[Texts, about("Globs")] = None,
        pin: bool = False,
        replaces: str | None = None,
        forbid: Annotated[Texts, about("Code, like fetch($$$)")] = None,
        forbid_text: Annotated[Texts, about("Regexes")] = None,
        forbid_dep: Texts = None,
        forbid_import: Texts = None,
        forbid_rule: Annotated[Texts, about("ast-grep files")] = None,
        advisory: bool = False,
        dry_run: bool = False,
        allow_unmatched: bool = False,
        cwd: str | None = None,
    ) -> Annotated[CallToolResult, schemas.Added]:
        """Keep a lasting rule or correction that the user stated."""
        kinds = forbid, forbid_text, forbid_dep, forbid_import, forbid_rule
        checks = zip(CHECK_TAGS, kinds, strict=True)
        tags = [(name, value) for name, values in checks for value in values or ()]
        tags = [("pin", "")] * pin + tags + [("advisory", "")] * advisory
        session = open_session(self._folder, cwd)
        given = writer.Candidate(text, layer, scope, tuple(paths or ()), replaces, tags=tuple(tags))
        done = add(session, given, allow_unmatched=allow_unmatched, dry_run=dry_run)
        said = entry_change_text(done) + tallies_text(done.matches) + backtest_text(done.backtest)
        return _on_branch(session.repo, as_document(done), said, _SEE_CHANGES)

    def sync(
        self,
        entries: list[Candidate] | None = None,
        stale: list[Stale] | None = None,
        verified: Texts = None,
        skipped: Annotated[Texts, about("Lead ids")] = None,
        promote: Annotated[Texts, about("a1b2c3d4.2 or FILE:LINE")] = None,
        if_needed: bool = False,
        rescue: bool = False,
        cwd: str | None = None,
    ) -> Annotated[CallToolResult, schemas.Proposal]:
        """Propose entries, worded as for `add`."""
        with self._syncing:
            session = open_session(self._folder, cwd)
            request = None
            if entries or stale or verified or skipped or promote or rescue:
                given = {
                    "entries": [_candidate(session.repo, each) for each in entries or ()],
                    "stale": [each.model_dump() for each in stale or ()],
                    "verified": verified,
                    "skipped": skipped,
                }
                request = request_from_json(given)._replace(
                    promote=tuple(promote or ()), rescue=rescue
                )
            return _of_sync(session.repo, sync(session, request, if_needed=if_needed))

    def retire(
        self,
        ref: Annotated[str, about("As cited")],
        reason: str,
        cwd: str | None = None,
    ) -> Annotated[CallToolResult, schemas.Proposal]:
        """Propose to withdraw a rule or decision."""
        session = open_session(self._folder, cwd)
        return _of_retirement(session.repo, consent.propose_retirement(session, ref, reason))

    def apply(
        self,
        proposal: str,
        reply: Annotated[str, about("accept all, reject all, accept #id or drop #id")],
        cwd: str | None = None,
    ) -> Annotated[CallToolResult, schemas.Applied]:
        """Pass on the user's reply to a proposal. Never reply for them."""
        if proposal.startswith(consent.SYNC_PREFIX):
            with self._syncing:
                session = open_session(self._folder, cwd)
                return _of_sync(session.repo, consent.answer_sync(session, proposal, reply))
        with self._committing:
            session = open_session(self._folder, cwd)
            return _of_retirement(session.repo, consent.answer_retirement(session, proposal, reply))

    def commit(
        self,
        intent: Annotated[str | None, about("Why, in one line")] = None,
        body: str | None = None,
        trailers: Annotated[dict[str, str | list[str]] | None, about(_TRAILERS)] = None,
        amend: bool = False,
        allow_empty: bool = False,
        no_verify_refs: bool = False,
        cwd: str | None = None,
    ) -> Annotated[CallToolResult, schemas.Committed]:
        """Git-commit what is staged. Record only what will last."""
        draft = draft_of(intent, body, trailers or {})
        options = CommitOptions(amend, allow_empty, verify_refs=not no_verify_refs)
        with self._committing:
            session = open_session(self._folder, cwd)
            placed = tuple(
                (key, _placed(session.repo, value) if json_key(key) == "applies_to" else value)
                for key, value in draft.trailers
            )
            done = commit(session, draft._replace(trailers=placed), options)
        verb = "Amended" if amend else "Recorded"
        document = {"hash": done.hash, "lore_id": done.lore_id, "warnings": done.warnings}
        text = f"{verb} {done.lore_id} in commit {done.hash[:7]}\n"
        text += "".join(f"hint: {hint}\n" for hint in done.hints)
        document |= {"hints": done.hints} if done.hints else {}
        return _on_branch(session.repo, *_with_hook_output(done, document, text), _SEE_COMMIT)


def _candidate(repo: Repo, given: Candidate) -> dict[str, Any]:
    return given.model_dump(exclude_none=True) | {
        "paths": [_placed(repo, glob) for glob in given.paths or ()]
    }


def _placed(repo: Repo, glob: str) -> str:
    """Rewrite an absolute path in the repository as a glob from its root."""
    path = glob.removeprefix("!")
    if not os.path.isabs(path) or "\0" in path:
        return glob
    if not is_inside(os.path.realpath(path) + os.sep, repo.root):
        return glob
    return f"{glob.removesuffix(path)}/{from_root(repo, path) or '**'}"


def _with_hook_output(
    done: object, document: dict[str, Any], text: str
) -> tuple[dict[str, Any], str]:
    if isinstance(done, Committed) and done.hook_output:
        return document | {"hook_output": done.hook_output}, f"{done.hook_output}\n{text}"
    return document, text


def _of_sync(repo: Repo, proposal: Proposal) -> CallToolResult:
    text = proposal_text(proposal, PLAIN, tells_how_to_reply=False) or "No sync is due.\n"
    return _named(repo, consent.name_of(proposal), proposal_document(proposal), text)


def _of_retirement(repo: Repo, retiring: consent.Retiring) -> CallToolResult:
    document, text = retirement_document(retiring), retirement_text(retiring)
    return _named(repo, retiring.name, *_with_hook_output(retiring.done, document, text))


def _named(repo: Repo, name: str | None, document: dict[str, Any], text: str) -> CallToolResult:
    if name:
        document = document | {"next_step": _NEXT_STEP}
        text += f"\nProposal {name}. {_NEXT_STEP}\n"
    return _on_branch(repo, document | {"proposal": name}, text, _FEWER if name else _SEE_CHANGES)


def _on_branch(repo: Repo, document: dict[str, Any], text: str, rest: str) -> CallToolResult:
    """Name the place, so that an agent notices when it meant another worktree."""
    ref = current_branch(repo)
    branch = None if ref == "HEAD" else ref.removeprefix("refs/heads/")
    where = f"On branch {branch}" if branch else "On a detached HEAD"
    return result(document | {"branch": branch}, f"{text}{where}, in {repo.root}\n", rest)
