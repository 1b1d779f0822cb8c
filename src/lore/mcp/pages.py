"""One page of each answer that can be long."""

from lore.features.audit.audit import Audit
from lore.features.audit.audit_output import audit_document, audit_text
from lore.features.audit.finding import UNVERIFIED
from lore.features.check.output import by_rule, check_document, check_text
from lore.features.check.violation import Check
from lore.features.read.history import History
from lore.features.read.history_output import history_document, history_text
from lore.features.read.listing_output import why_document, why_text
from lore.features.read.why import Why
from lore.mcp.bounds import Answer, page
from lore.mcp.results import PLAIN


def why_page(found: Why, offset: int) -> Answer:
    def render(part: slice) -> Answer:
        plain = found.plain_commits[_after(len(found.atoms), part)]
        shown = found._replace(atoms=found.atoms[part], plain_commits=plain)
        document = why_document(shown)
        document["meta"]["total_atoms"] = len(found.atoms)
        return document, why_text(shown, PLAIN)

    return page(len(found.atoms) + len(found.plain_commits), offset, render)


def check_page(found: Check, offset: int) -> Answer:
    totals = {"by_rule": by_rule(found)}

    def render(part: slice) -> Answer:
        allowed = found.allowed[_after(len(found.violations), part)]
        shown = found._replace(violations=found.violations[part], allowed=allowed)
        text = check_text(found if found.passed else shown)
        if shown.passed and not found.passed:
            text = "The violations are on earlier pages. The rest is allowed by comment.\n"
        return check_document(shown) | totals, text

    return page(len(found.violations) + len(found.allowed), offset, render)


def history_page(found: History, offset: int) -> Answer:
    def render(part: slice) -> Answer:
        earlier = found.earlier[_after(len(found.commits), part)]
        shown = found._replace(commits=found.commits[part], earlier=earlier)
        return history_document(shown), history_text(shown, PLAIN)

    return page(len(found.commits) + len(found.earlier), offset, render)


def audit_page(found: Audit, offset: int) -> Answer:
    def render(part: slice) -> Answer:
        shown = found._replace(findings=found.findings[part])
        text = audit_text(shown, PLAIN)
        if f" more {UNVERIFIED}\n" in text:
            text += "`lore audit --json` lists every finding.\n"
        return audit_document(shown), text

    return page(len(found.findings), offset, render)


def _after(count: int, part: slice) -> slice:
    """The share of a page that falls on a second list, when the first has `count` items."""
    return slice(max(0, part.start - count), max(0, part.stop - count))
