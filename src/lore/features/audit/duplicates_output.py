"""`duplicates` as text and JSON."""

from collections.abc import Sequence
from typing import Any

from lore.features.audit.duplicates import Pair
from lore.memory.entry_list import entry_line
from lore.text.plain import counted, one_line
from lore.text.style import Style


def duplicates_document(pairs: Sequence[Pair]) -> list[dict[str, Any]]:
    return [pair._asdict() | {"a": pair.a._asdict(), "b": pair.b._asdict()} for pair in pairs]


def duplicates_text(pairs: Sequence[Pair], style: Style, *, of_candidate: bool) -> str:
    if not pairs:
        return f"No active entry is like {'that text' if of_candidate else 'another'}.\n"
    lines = []
    for pair in pairs:
        paint = style.alarm if pair.reason == "opposite" else style.strong
        lines.append(f"{paint(pair.reason)} ({pair.similarity:.0%} of their words are shared)")
        for entry in [pair.b] if of_candidate else [pair.a, pair.b]:
            lines.append(f"  {entry_line(entry, style)}  {style.faint(one_line(entry.file))}")
        lines.append("")
    total = counted(len(pairs), "match", "matches")
    return "\n".join([*lines, f"{total}. `lore retire ID` withdraws an entry.", ""])
