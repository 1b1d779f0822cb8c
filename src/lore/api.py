"""The Python library. Each method is the command of the same name, and returns a typed result."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, ParamSpec, Self, TypedDict, TypeVar, Unpack

from lore.audit.audit import Audit, audit, audit_and_report
from lore.audit.duplicates import Duplicates, duplicates
from lore.audit.stale import DEFAULT_DAYS, Staleness, stale
from lore.brief.brief import Brief, brief
from lore.brief.subject import DEFAULT_BUDGET
from lore.check.check import check
from lore.check.result import Check
from lore.config import Config
from lore.curate.edit import Amendment, edit
from lore.curate.entries import EntryChange, add, verify
from lore.curate.retire import retire
from lore.doctor.doctor import Diagnosis, doctor
from lore.errors import LoreError
from lore.git.repo import locate
from lore.init.init import Action, Initialized, init
from lore.language.contradiction import NEAR
from lore.learn.learn import LEARN_BUDGET, Leads, learn
from lore.memory.inventory import EntryList, list_entries
from lore.memory.records import Filters
from lore.memory.session import Session
from lore.mirror.compress import Compressed, compress
from lore.mirror.mirror import Mirrored, mirror
from lore.query.history import History, history
from lore.query.listing import Criteria, Listing, context, log, search
from lore.query.query import DEFAULT_LIMIT, Answer, query
from lore.query.trace import DEFAULT_DEPTH, Trace, trace
from lore.query.why import Why, why
from lore.record.commit import CommitOptions, Committed, commit
from lore.record.squash import Squash, squash
from lore.record.validate import Selection, validate
from lore.report.html import Report, write_report
from lore.review.review import Review, review
from lore.setup.setup import SetUp, setup
from lore.sources.bank.entry import CHECK_TAGS
from lore.sources.bank.writer import Candidate
from lore.sources.records.draft import draft_of
from lore.sources.records.rules import Validation
from lore.sync.proposal import request_from_json
from lore.sync.sync import Proposal, sync
from lore.text.screen import masked, masked_data, without_invisibles

PathLike = str | os.PathLike[str]
Texts = str | Sequence[str]
P = ParamSpec("P")
R = TypeVar("R")


class FilterOptions(TypedDict, total=False):
    all: bool
    scope: str | None
    author: str | None
    since: str | None
    until: str | None
    limit: int | None
    max_commits: int | None


def _screened(method: Callable[P, R]) -> Callable[P, R]:
    """Mask the texts in a method's result, or in its error."""

    @wraps(method)
    def screening(*args: P.args, **options: P.kwargs) -> R:
        try:
            return masked_data(method(*args, **options))
        except LoreError as error:
            error.args = (masked(str(error)),)
            raise

    return screening


class Project:
    """A git repository's memory. Every call sees the commits and settings of that moment.

    Targets are relative to the folder that was opened. Failures raise `LoreError`.
    """

    def __init__(self, folder: str, root: str) -> None:
        self._folder = folder
        self.root = root

    @classmethod
    def open(cls, path: PathLike = ".") -> Self:
        folder = os.path.abspath(path)
        return cls(folder, locate(folder).root)

    @property
    def _session(self) -> Session:
        return Session(self._folder)

    @_screened
    def brief(
        self,
        *targets: PathLike,
        diff: str | None = None,
        task: str | None = None,
        budget: int = DEFAULT_BUDGET,
        all: bool = False,
    ) -> Brief:
        typed = [os.fspath(target) for target in targets]
        return self._session.ask(lambda memory: brief(memory, typed, diff, task, budget, all))

    @_screened
    def context(
        self,
        target: PathLike | None = None,
        *,
        follow: bool = False,
        **filters: Unpack[FilterOptions],
    ) -> Listing:
        typed = _optional_path(target)
        return self._session.ask(lambda memory: context(memory, typed, Filters(**filters), follow))

    @_screened
    def why(self, target: PathLike) -> Why:
        return self._session.ask(lambda memory: why(memory, os.fspath(target)))

    @_screened
    def search(
        self,
        text: str | None = None,
        *,
        confidence: str | None = None,
        scope_risk: str | None = None,
        reversibility: str | None = None,
        has: str | None = None,
        **filters: Unpack[FilterOptions],
    ) -> Listing:
        criteria = Criteria(confidence, scope_risk, reversibility, has, text)
        return self._session.ask(lambda memory: search(memory, criteria, Filters(**filters)))

    @_screened
    def log(self, *paths: PathLike, **filters: Unpack[FilterOptions]) -> Listing:
        typed = [os.fspath(path) for path in paths]
        return self._session.ask(lambda memory: log(memory, typed, Filters(**filters)))

    @_screened
    def trace(self, ref: str, *, max_depth: int = DEFAULT_DEPTH) -> Trace:
        return self._session.ask(lambda memory: trace(memory, ref, max_depth))

    @_screened
    def report(self, output: PathLike | None = None) -> Report:
        typed = _optional_path(output)
        return write_report(self._session, typed)

    @_screened
    def stale(
        self,
        target: PathLike | None = None,
        *,
        older_than: str | None = None,
        drift: int | None = None,
        low_confidence: bool = False,
        days: int = DEFAULT_DAYS,
    ) -> Staleness:
        typed = _optional_path(target)
        return self._session.ask(
            lambda memory: stale(memory, typed, older_than, drift, low_confidence, days)
        )

    @_screened
    def commit(
        self,
        intent: str | None = None,
        *,
        body: str | None = None,
        trailers: Mapping[str, str | Sequence[str]] | None = None,
        amend: bool = False,
        allow_empty: bool = False,
        verify_refs: bool = True,
        allow_secret: bool = False,
    ) -> Committed:
        draft = draft_of(intent, body, trailers or {})
        options = CommitOptions(amend, allow_empty, verify_refs, allow_secret)
        return commit(self._session, draft, options)

    @_screened
    def retire(
        self, ref: str, reason: str, *, allow_secret: bool = False
    ) -> Committed | EntryChange:
        return retire(self._session, ref, reason, allow_secret)

    def squash(
        self,
        range: str,
        *,
        intent: str | None = None,
        body: str | None = None,
        allow_secret: bool = False,
    ) -> Squash:
        # The message is meant for git, and its credentials were refused or else allowed.
        done = squash(self._session, range, intent, body, allow_secret)
        return masked_data(done)._replace(message=without_invisibles(done.message))

    @_screened
    def validate(
        self,
        range: str | None = None,
        *,
        since: str | None = None,
        last: int | None = None,
        strict: bool = False,
    ) -> Validation:
        selection = Selection(range, since, last)
        return self._session.ask(lambda memory: validate(memory, selection, strict))

    @_screened
    def doctor(self, *, all: bool = False, fix: bool = False) -> Diagnosis:
        return doctor(Session(self._folder, config=Config()), inactive_too=all, fix=fix)

    @_screened
    def query(
        self,
        question: str,
        *,
        scope: str | None = None,
        layer: str | None = None,
        all: bool = False,
        limit: int = DEFAULT_LIMIT,
    ) -> Answer:
        return self._session.ask(lambda memory: query(memory, question, scope, layer, all, limit))

    @_screened
    def entries(self, *, scope: str | None = None, layer: str | None = None) -> EntryList:
        """List the entries of the bank, as `lore list` does."""
        return self._session.ask(lambda memory: list_entries(memory, scope, layer))

    @_screened
    def history(
        self,
        target: PathLike | None = None,
        *,
        scope: str | None = None,
        since: str | None = None,
        follow_superseded: bool = False,
    ) -> History:
        typed = _optional_path(target)
        return self._session.ask(
            lambda memory: history(memory, typed, scope, since, follow_superseded)
        )

    @_screened
    def duplicates(self, *, threshold: float = NEAR, candidate: str | None = None) -> Duplicates:
        return self._session.ask(lambda memory: duplicates(memory, threshold, candidate))

    @_screened
    def add(
        self,
        text: str,
        *,
        layer: str | None = None,
        scope: str | None = None,
        paths: Texts = (),
        pin: bool = False,
        replaces: str | None = None,
        forbid: Texts = (),
        forbid_text: Texts = (),
        forbid_dep: Texts = (),
        forbid_import: Texts = (),
        forbid_rule: Texts = (),
        advisory: bool = False,
        dry_run: bool = False,
        allow_secret: bool = False,
        allow_unmatched: bool = False,
    ) -> EntryChange:
        kinds = forbid, forbid_text, forbid_dep, forbid_import, forbid_rule
        checks = zip(CHECK_TAGS, kinds, strict=True)
        tags = [(name, value) for name, values in checks for value in _several(values)]
        tags = [("pin", "")] * pin + tags + [("advisory", "")] * advisory
        candidate = Candidate(text, layer, scope, _several(paths), replaces, tags=tuple(tags))
        return add(self._session, candidate, allow_secret, allow_unmatched, dry_run=dry_run)

    @_screened
    def edit(
        self,
        id: str,
        text: str | None = None,
        *,
        paths: Texts | None = None,
        pin: bool | None = None,
        forbid: Texts | None = None,
        forbid_text: Texts | None = None,
        forbid_dep: Texts | None = None,
        forbid_import: Texts | None = None,
        forbid_rule: Texts | None = None,
        advisory: bool | None = None,
        allow_secret: bool = False,
        allow_unmatched: bool = False,
    ) -> EntryChange:
        """Change an entry and keep its id. None keeps a part, and an empty list clears it."""
        kinds = forbid, forbid_text, forbid_dep, forbid_import, forbid_rule
        given = zip(CHECK_TAGS, kinds, strict=True)
        checks = {name: _several(values) for name, values in given if values is not None}
        amendment = Amendment(
            text, None if paths is None else _several(paths), checks, pin, advisory
        )
        return edit(self._session, id, amendment, allow_secret, allow_unmatched)

    @_screened
    def verify(self, *ids: str) -> tuple[EntryChange, ...]:
        return verify(self._session, ids)

    @_screened
    def sync(
        self,
        candidates: Mapping[str, Any] | None = None,
        *,
        promote: Texts = (),
        rescue: bool = False,
        reply: str | None = None,
        if_needed: bool = False,
        allow_secret: bool = False,
    ) -> Proposal:
        """Propose entries, or answer a proposal. `candidates` is the JSON of `sync --from`."""
        request = None
        if candidates is not None or promote or rescue:
            request = request_from_json(dict(candidates or {}))
            request = request._replace(promote=_several(promote), rescue=rescue)
        return sync(self._session, request, reply, if_needed=if_needed, allow_secret=allow_secret)

    @_screened
    def learn(self, reviews: PathLike | None = None, *, budget: int = LEARN_BUDGET) -> Leads:
        file = None if reviews is None else os.path.join(self._folder, reviews)
        return self._session.ask(lambda memory: learn(memory, file, budget))

    @_screened
    def init(
        self,
        action: Action = "draft",
        *,
        agents: Sequence[str] | None = None,
        takeover: bool | None = None,
        scopes: Texts = (),
        force: bool = False,
        allow_secret: bool = False,
    ) -> Initialized:
        """Draft a bank. `action` is `draft`, `accept`, `reject`, or `yes` to draft and accept."""
        return init(
            self._session,
            action,
            agents=agents,
            takeover=takeover,
            scopes=_several(scopes),
            force=force,
            allow_secret=allow_secret,
        )

    @_screened
    def check(
        self, *paths: PathLike, staged: bool = False, base: str | None = None, all: bool = False
    ) -> Check:
        typed = [os.fspath(path) for path in paths]
        return self._session.ask(
            lambda memory: check(memory, typed, staged=staged, base=base, everything=all)
        )

    @_screened
    def review(self, base: str | None = None, *, fail_on_loss: bool = False) -> Review:
        return review(self._session, base, fail_on_loss=fail_on_loss)

    @_screened
    def audit(self, *, days: int = DEFAULT_DAYS, report: bool = False) -> Audit:
        """Find entries that no longer fit the code. `report` also writes the command's file."""
        if report:
            return audit_and_report(self._session, days)
        return self._session.ask(lambda memory: audit(memory, days))

    @_screened
    def compress(self, *, check: bool = False) -> Compressed:
        return compress(self._session, check=check)

    @_screened
    def mirror(
        self, *, check: bool = False, takeover: bool = False, wipe_notes: str | None = None
    ) -> Mirrored:
        return mirror(self._session, check=check, takeover=takeover, wipe_notes=wipe_notes)

    @_screened
    def setup(self, *agents: str, uninstall: bool = False, dry_run: bool = False) -> SetUp:
        return setup(self._session, agents, uninstall=uninstall, dry_run=dry_run)


def _several(texts: Texts) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _optional_path(path: PathLike | None) -> str | None:
    return None if path is None else os.fspath(path)
