"""The tools that change nothing. A method's name, arguments and docstring are the tool's."""

from typing import Annotated

from mcp.types import CallToolResult

from lore.audit.audit import audit_existing
from lore.audit.stale_entries import DEFAULT_DAYS
from lore.brief.brief import brief, brief_document
from lore.brief.subject import DEFAULT_BUDGET
from lore.check.check import check
from lore.check.output import check_text
from lore.mcp import outputs, results
from lore.mcp.results import PLAIN, failure, result
from lore.mcp.schemas import Cwd, Offset, Texts, about, open_session
from lore.query.history import history
from lore.query.query import DEFAULT_LIMIT, answer_text, query
from lore.query.why import why
from lore.text.plain import as_document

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
    ) -> Annotated[CallToolResult, outputs.Brief]:
        """Before you edit: the rules that hold in these files, and what was already rejected."""
        found = open_session(self._folder, cwd).ask(
            lambda memory: brief(memory, targets or (), diff, task, budget, all)
        )
        return result(brief_document(found), found.text, _FEWER_TARGETS)

    def query(
        self,
        question: Annotated[str, about("Keywords or a question")],
        scope: Annotated[str | None, about("Only this scope, or _global")] = None,
        layer: Annotated[str | None, about("Only arch, dec or conv")] = None,
        all: Annotated[bool, about("Also what is no longer in force")] = False,
        limit: Annotated[int, about("Number of results")] = DEFAULT_LIMIT,
        cwd: Cwd = None,
    ) -> Annotated[CallToolResult, outputs.Answer]:
        """Search the project's recorded facts, decisions and rules."""
        found = open_session(self._folder, cwd).ask(
            lambda memory: query(memory, question, scope, layer, all, limit)
        )
        return result(as_document(found), answer_text(found, PLAIN))

    def why(
        self,
        target: Annotated[str, about("FILE, FILE:N, FILE:N-M or FILE::NAME")],
        offset: Offset = 0,
        cwd: Cwd = None,
    ) -> Annotated[CallToolResult, outputs.Why]:
        """The decisions and commits behind some lines."""
        found = open_session(self._folder, cwd).ask(lambda memory: why(memory, target))
        return result(*results.why_page(found, offset))

    def check(
        self,
        paths: Annotated[Texts, about("Only these files or folders")] = None,
        staged: Annotated[bool, about("Judge the staged lines")] = False,
        base: Annotated[str | None, about("Judge the lines added since this revision")] = None,
        all: Annotated[bool, about("Judge every line")] = False,
        offset: Offset = 0,
        cwd: Cwd = None,
    ) -> Annotated[CallToolResult, outputs.Check]:
        """After you edit: find the lines added since HEAD that break a rule's check."""
        found = open_session(self._folder, cwd).ask(
            lambda memory: check(memory, paths or (), staged=staged, base=base, everything=all)
        )
        if found.broken:
            warnings = (f"warning: {warning}" for warning in found.warnings)
            return failure("\n".join([*found.broken, *warnings]), check_text(found))
        return result(*results.check_page(found, offset))

    def history(
        self,
        target: Annotated[str | None, about("An entry's id, a file or a folder")] = None,
        scope: Annotated[str | None, about("In place of a target")] = None,
        since: Annotated[str | None, about("First day, YYYY-MM-DD")] = None,
        follow_superseded: Annotated[bool, about("Also the entries that replaced it")] = False,
        offset: Offset = 0,
        cwd: Cwd = None,
    ) -> Annotated[CallToolResult, outputs.History]:
        """The commits behind an entry, a path or a scope."""
        found = open_session(self._folder, cwd).ask(
            lambda memory: history(memory, target, scope, since, follow_superseded)
        )
        return result(*results.history_page(found, offset))

    def audit(
        self,
        days: Annotated[int, about("Age at which to re-verify an entry")] = DEFAULT_DAYS,
        offset: Offset = 0,
        cwd: Cwd = None,
    ) -> Annotated[CallToolResult, outputs.Audit]:
        """Find the entries that the code contradicts or has left behind."""

        found = open_session(self._folder, cwd).ask(lambda memory: audit_existing(memory, days))
        return result(*results.audit_page(found, offset))
