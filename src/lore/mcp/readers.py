"""The tools that change nothing. A method's name, arguments and docstring are the tool's."""

import os
from collections.abc import Callable
from typing import Annotated, TypeVar

from mcp.types import CallToolResult

from lore.audit.audit import Audit, audit_document, audit_existing, audit_text
from lore.audit.finding import UNVERIFIED
from lore.audit.stale import DEFAULT_DAYS
from lore.brief.brief import brief, brief_document
from lore.brief.subject import DEFAULT_BUDGET
from lore.check.check import check
from lore.check.result import Check, by_rule, check_document, check_text
from lore.errors import LoreError, NoRepositoryError
from lore.learn.learn import LEARN_BUDGET, leads_document, leads_text, learn
from lore.mcp import schemas
from lore.mcp.results import PLAIN, Answer, failure, page, result
from lore.mcp.schemas import Texts, about
from lore.memory.session import Memory, Session
from lore.query.history import History, history, history_text
from lore.query.query import DEFAULT_LIMIT, answer_text, query
from lore.query.why import Why, why, why_document, why_text
from lore.text.plain import as_document

T = TypeVar("T")

_LARGEST_BUDGET = 5500
_FEWER_TARGETS = "Ask about fewer files at a time, or run `lore brief` in a shell."


class Readers:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    def brief(
        self,
        targets: Annotated[Texts, about("Paths, FILE:N-M or FILE::NAME")] = None,
        diff: Annotated[str | None, about("Base, like HEAD")] = None,
        task: str | None = None,
        budget: Annotated[int, about("Tokens")] = DEFAULT_BUDGET,
        all: bool = False,
        cwd: str | None = None,
    ) -> Annotated[CallToolResult, schemas.Brief]:
        """Before you edit: these files' rules, and what was rejected."""
        found = self._ask(cwd, lambda memory: brief(memory, targets or (), diff, task, budget, all))
        return result(brief_document(found), found.text, _FEWER_TARGETS)

    def query(
        self,
        question: str,
        scope: str | None = None,
        layer: str | None = None,
        all: bool = False,
        limit: int = DEFAULT_LIMIT,
        cwd: str | None = None,
    ) -> Annotated[CallToolResult, schemas.Answer]:
        """Search facts, decisions and rules."""
        found = self._ask(cwd, lambda memory: query(memory, question, scope, layer, all, limit))
        return result(as_document(found), answer_text(found, PLAIN))

    def why(
        self,
        target: Annotated[str, about("FILE, FILE:N-M or FILE::NAME")],
        offset: int = 0,
        cwd: str | None = None,
    ) -> Annotated[CallToolResult, schemas.Why]:
        """The decisions and commits behind some lines."""
        found = self._ask(cwd, lambda memory: why(memory, target))
        return result(*_why_page(found, offset))

    def check(
        self,
        paths: Texts = None,
        staged: bool = False,
        base: str | None = None,
        all: bool = False,
        offset: int = 0,
        cwd: str | None = None,
    ) -> Annotated[CallToolResult, schemas.Check]:
        """After you edit: find new lines that break a rule."""
        found = self._ask(
            cwd, lambda memory: check(memory, paths or (), staged=staged, base=base, everything=all)
        )
        if found.broken:
            warnings = (f"warning: {warning}" for warning in found.warnings)
            return failure("\n".join([*found.broken, *warnings]), check_text(found))
        return result(*_check_page(found, offset))

    def history(
        self,
        target: str | None = None,
        scope: str | None = None,
        since: str | None = None,
        follow_superseded: bool = False,
        offset: int = 0,
        cwd: str | None = None,
    ) -> Annotated[CallToolResult, schemas.History]:
        """The commits behind an entry, path or scope."""
        found = self._ask(
            cwd, lambda memory: history(memory, target, scope, since, follow_superseded)
        )
        return result(*_history_page(found, offset))

    def audit(
        self,
        days: int = DEFAULT_DAYS,
        offset: int = 0,
        cwd: str | None = None,
    ) -> Annotated[CallToolResult, schemas.Audit]:
        """Find entries that no longer fit the code."""
        found = self._ask(cwd, lambda memory: audit_existing(memory, days))
        return result(*_audit_page(found, offset))

    def learn(
        self,
        reviews: Annotated[str | None, about("A file of review comments")] = None,
        budget: int = LEARN_BUDGET,
        cwd: str | None = None,
    ) -> Annotated[CallToolResult, schemas.Leads]:
        """Get parts of guides to turn into rules."""
        file = reviews and os.path.join(self._folder, os.path.expanduser(cwd or ""), reviews)
        # A longer answer would be shortened, and a lead must be whole.
        found = self._ask(cwd, lambda memory: learn(memory, file, min(budget, _LARGEST_BUDGET)))
        return result(leads_document(found), leads_text(found))

    def _ask(self, cwd: str | None, question: Callable[[Memory], T]) -> T:
        return open_session(self._folder, cwd).ask(question)


def open_session(folder: str, cwd: str | None) -> Session:
    """Open a session for one call, which so sees the HEAD and settings of that moment."""
    given = os.path.expanduser(cwd or "")
    # Copilot starts a plugin's server in the plugin's folder, which may lie in a clone of lore.
    plugin = os.environ.get("PLUGIN_ROOT")
    if plugin and os.path.realpath(plugin) == os.path.realpath(folder) and not os.path.isabs(given):
        hint = "pass the project's absolute path as `cwd`, in this and every later call"
        raise LoreError("this server does not know your project", hint=hint, field="cwd")
    place = os.path.join(folder, given) if given else folder
    if cwd and not os.path.isdir(place):
        raise LoreError(f"cwd: {place} is no folder", hint="give an absolute path", field="cwd")
    try:
        return Session(place)
    except NoRepositoryError as error:
        raise NoRepositoryError(str(error), hint="or pass your repository as `cwd`") from None


def _why_page(found: Why, offset: int) -> Answer:
    def render(part: slice) -> Answer:
        plain = found.plain_commits[_after(len(found.atoms), part)]
        shown = found._replace(atoms=found.atoms[part], plain_commits=plain)
        document = why_document(shown)
        document["meta"]["total_atoms"] = len(found.atoms)
        return document, why_text(shown, PLAIN)

    return page(len(found.atoms) + len(found.plain_commits), offset, render)


def _check_page(found: Check, offset: int) -> Answer:
    totals = {"by_rule": by_rule(found)}

    def render(part: slice) -> Answer:
        allowed = found.allowed[_after(len(found.violations), part)]
        shown = found._replace(violations=found.violations[part], allowed=allowed)
        text = check_text(shown if found.violations else found)
        if found.violations and not shown.violations:
            text = "The violations are on earlier pages. The rest is allowed by comment.\n"
        return check_document(shown) | totals, text

    return page(len(found.violations) + len(found.allowed), offset, render)


def _history_page(found: History, offset: int) -> Answer:
    def render(part: slice) -> Answer:
        earlier = found.earlier[_after(len(found.commits), part)]
        shown = found._replace(commits=found.commits[part], earlier=earlier)
        return as_document(shown), history_text(shown, PLAIN)

    return page(len(found.commits) + len(found.earlier), offset, render)


def _audit_page(found: Audit, offset: int) -> Answer:
    def render(part: slice) -> Answer:
        shown = found._replace(findings=found.findings[part])
        text = audit_text(shown, PLAIN)
        if f" more {UNVERIFIED}\n" in text:
            text += "`lore audit --json` lists every finding.\n"
        return audit_document(shown), text

    return page(len(found.findings), offset, render)


def _after(count: int, part: slice) -> slice:
    """Return the share of a page that falls on a second list, after one of `count` items."""
    return slice(max(0, part.start - count), max(0, part.stop - count))
