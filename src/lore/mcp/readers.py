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
from lore.mcp import schemas
from lore.mcp.results import PLAIN, Answer, failure, page, result
from lore.mcp.schemas import Cwd, Offset, Texts, about
from lore.memory.session import Memory, Session
from lore.query.history import History, history, history_text
from lore.query.query import DEFAULT_LIMIT, answer_text, query
from lore.query.why import Why, why, why_document, why_text
from lore.text.plain import as_document

T = TypeVar("T")

_FEWER_TARGETS = "Ask about fewer files at a time, or run `lore brief` in a shell."


class Readers:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    def brief(
        self,
        targets: Annotated[
            Texts, about("Files, folders, globs, FILE:N-M or FILE::NAME; none: project")
        ] = None,
        diff: Annotated[str | None, about("HEAD or a branch: add files changed since")] = None,
        task: Annotated[str | None, about("What you are about to do")] = None,
        budget: Annotated[int, about("Size limit, in tokens")] = DEFAULT_BUDGET,
        all: Annotated[bool, about("Also what the brief left out")] = False,
        cwd: Cwd = None,
    ) -> Annotated[CallToolResult, schemas.Brief]:
        """Before you edit: the rules that hold in these files, and what was already rejected."""
        found = self._ask(cwd, lambda memory: brief(memory, targets or (), diff, task, budget, all))
        return result(brief_document(found), found.text, _FEWER_TARGETS)

    def query(
        self,
        question: Annotated[str, about("Keywords or a question")],
        scope: Annotated[str | None, about("Only this scope, or _global")] = None,
        layer: Annotated[str | None, about("Only arch, dec or conv")] = None,
        all: Annotated[bool, about("Also what is no longer in force")] = False,
        limit: Annotated[int, about("Number of results")] = DEFAULT_LIMIT,
        cwd: Cwd = None,
    ) -> Annotated[CallToolResult, schemas.Answer]:
        """Search the project's recorded facts, decisions and rules."""
        found = self._ask(cwd, lambda memory: query(memory, question, scope, layer, all, limit))
        return result(as_document(found), answer_text(found, PLAIN))

    def why(
        self,
        target: Annotated[str, about("FILE, FILE:N, FILE:N-M or FILE::NAME")],
        offset: Offset = 0,
        cwd: Cwd = None,
    ) -> Annotated[CallToolResult, schemas.Why]:
        """The decisions and commits behind some lines."""
        found = self._ask(cwd, lambda memory: why(memory, target))
        return result(*_why_page(found, offset))

    def check(
        self,
        paths: Annotated[Texts, about("Only these files or folders")] = None,
        staged: Annotated[bool, about("Judge the staged lines")] = False,
        base: Annotated[str | None, about("Judge the lines added since this revision")] = None,
        all: Annotated[bool, about("Judge every line")] = False,
        offset: Offset = 0,
        cwd: Cwd = None,
    ) -> Annotated[CallToolResult, schemas.Check]:
        """After you edit: find the lines added since HEAD that break a rule's check."""
        found = self._ask(
            cwd, lambda memory: check(memory, paths or (), staged=staged, base=base, everything=all)
        )
        if found.broken:
            warnings = (f"warning: {warning}" for warning in found.warnings)
            return failure("\n".join([*found.broken, *warnings]), check_text(found))
        return result(*_check_page(found, offset))

    def history(
        self,
        target: Annotated[str | None, about("An entry's id, a file or a folder")] = None,
        scope: Annotated[str | None, about("In place of a target")] = None,
        since: Annotated[str | None, about("First day, YYYY-MM-DD")] = None,
        follow_superseded: Annotated[bool, about("Also the entries that replaced it")] = False,
        offset: Offset = 0,
        cwd: Cwd = None,
    ) -> Annotated[CallToolResult, schemas.History]:
        """The commits behind an entry, a path or a scope."""
        found = self._ask(
            cwd, lambda memory: history(memory, target, scope, since, follow_superseded)
        )
        return result(*_history_page(found, offset))

    def audit(
        self,
        days: Annotated[int, about("Age at which to re-verify an entry")] = DEFAULT_DAYS,
        offset: Offset = 0,
        cwd: Cwd = None,
    ) -> Annotated[CallToolResult, schemas.Audit]:
        """Find the entries that the code contradicts or has left behind."""
        found = self._ask(cwd, lambda memory: audit_existing(memory, days))
        return result(*_audit_page(found, offset))

    def _ask(self, cwd: str | None, question: Callable[[Memory], T]) -> T:
        return open_session(self._folder, cwd).ask(question)


def open_session(folder: str, cwd: str | None) -> Session:
    """Open a session for one call, which so sees the HEAD and settings of that moment."""
    place = os.path.join(folder, os.path.expanduser(cwd)) if cwd else folder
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
        text = check_text(found if found.passed else shown)
        if shown.passed and not found.passed:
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
