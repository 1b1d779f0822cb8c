"""What lore writes into a mirror: a few lines that point an agent at the memory."""

import re
from collections.abc import Sequence

from lore.formats.bank.layout import BANK, GLOBAL, SUMMARY_FILE
from lore.text.plain import one_line

INDEX_BYTES = 600
_DESCRIPTION_BYTES = (240, 120, 80, 60, 40, 24)
_INTRODUCTION = f"""\
Before you edit a file, run `lore brief PATH` for the rules that hold there and what was rejected.
To look something up, run `lore query WORDS`.

- Summary: `{SUMMARY_FILE}`
- Whole project: `{BANK}/{GLOBAL}/`
"""


def index_text(scopes: Sequence[tuple[str, str]]) -> str:
    """List the scopes. To fit, descriptions are shortened, then dropped, and then names are."""
    if not scopes:
        return _INTRODUCTION
    opening = f"{_INTRODUCTION}- Scopes, in `{BANK}/scopes/`:"
    named = [(_code(name), description) for name, description in sorted(scopes)]
    for size in _DESCRIPTION_BYTES:
        rows = (": ".join(filter(None, [name, _shortened(text, size)])) for name, text in named)
        index = opening + "".join(f"\n  - {row}" for row in rows) + "\n"
        if len(index.encode()) <= INDEX_BYTES:
            return index
    index = f"{opening} {len(named)} in all\n"
    for shown in range(1, len(named) + 1):
        rest = f" and {len(named) - shown} more" if shown < len(named) else ""
        longer = f"{opening} {', '.join(name for name, _ in named[:shown])}{rest}\n"
        if len(longer.encode()) > INDEX_BYTES:
            break
        index = longer
    return index


def _code(name: str) -> str:
    return "`" + _without_markup(name).replace("`", "'") + "`"


def _shortened(description: str, size: int) -> str:
    # Agents take `@path` as an order to load that file.
    text = re.sub(r"(?<![\w`])@", r"\\@", _without_markup(description))
    if len(text.encode()) <= size:
        return text
    return text.encode()[: size - len("…".encode())].decode(errors="ignore").rstrip() + "…"


def _without_markup(text: str) -> str:
    """Return the text as one line that cannot be read as a marker, a comment or a tag."""
    plain = one_line(" ".join(text.split()))
    return re.sub(r"<(?=[A-Za-z/!?])", "&lt;", plain).replace("-->", "--&gt;")
