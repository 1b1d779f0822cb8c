"""Entries as text."""

from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING, Any

from lore.formats.bank.layout import BANK
from lore.memory.entry_list import entry_line
from lore.text.plain import one_line
from lore.text.style import Style

if TYPE_CHECKING:
    from lore.features.curate.entries import EntryChange
    from lore.memory.entry_list import ListedEntry


def entry_list_text(entries: Iterable["ListedEntry"], style: Style) -> str:
    blocks = [
        "\n".join([style.strong(one_line(file)), *(f"  {entry_line(e, style)}" for e in group), ""])
        for file, group in groupby(entries, lambda entry: entry.file)
    ]
    return "\n".join(blocks) or "No entries. `lore add TEXT` writes one.\n"


def entry_change_document(change: "EntryChange") -> dict[str, Any]:
    return change._asdict() | {"matches": [tally._asdict() for tally in change.matches]}


def entry_change_text(change: "EntryChange") -> str:
    if change.action == "unchanged":
        return one_line(f"Nothing changed in {change.id}.") + "\n"
    return one_line(f"{change.action.capitalize()} {change.id} in {BANK}/{change.file}") + "\n"
