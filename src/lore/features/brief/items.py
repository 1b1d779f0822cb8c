"""Turn a statement into a line of a brief."""

import re
from collections.abc import Iterable

from lore.features.brief.layout import BriefItem
from lore.formats.statement import Statement
from lore.memory.session import Memory

_MOST_PLACES = 2
# An entry's layer is often only guessed, so its words may still show it to be a rule.
_ORDER = (
    r"(?i)\b(?:must|never|always|should|do not|don't)\b"
    r"|^(?:use|avoid|store|pass|send|read|set|handle|check|leave|do|throw|raise|catch|place)\b"
)


def item_of(memory: Memory, statement: Statement, *notes: str | None) -> BriefItem:
    """A line that was promoted to the bank is told as its entry."""
    if statement.source == "commit" and memory.has_bank:
        statement = memory.status.promoted.get(statement.ref, statement)
    until = statement.until and f"until {statement.until}"
    if until and (expired := memory.status.of(statement).expired):
        until += f": {expired}"
    return BriefItem(
        *statement[:4],
        note=", ".join(filter(None, [until, statement.note, *notes])) or None,
        date=statement.day if statement.source == "commit" else None,
        section=section_of(statement),
    )


def section_of(statement: Statement) -> str:
    if statement.kind in ("rejected", "reverted", "not_tested"):
        return statement.kind
    if statement.kind not in ("decision", "architecture") or statement.has_checks:
        return "rules"
    if statement.source != "document" and re.search(_ORDER, statement.text):
        return "rules"
    return "decisions" if statement.kind == "decision" else "facts"


def place_note(paths: Iterable[str]) -> str | None:
    """Where a statement holds, for a reader who did not ask about that place."""
    named = [path.removeprefix("/") for path in paths if path not in ("", "**")]
    wanted = [path for path in named if path[0] != "!"]
    others = len(wanted) - _MOST_PLACES
    within = ", ".join(wanted[:_MOST_PLACES]) + f" and {others} more" * (others > 0)
    outside = ", ".join([path[1:] for path in named if path[0] == "!"][:_MOST_PLACES])
    return (
        " ".join(filter(None, [within and f"in {within}", outside and f"except {outside}"])) or None
    )
