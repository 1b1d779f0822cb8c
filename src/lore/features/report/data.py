"""What the page's scripts read. Rows are arrays, which `search.js` names again, to save space."""

import json
from typing import Any

from lore.features.report.report import Contents, Item
from lore.text.plain import defuse

_MOST_FILES = 20


def page_data(contents: Contents) -> str:
    """JSON that is safe inside a script element, and whose text shows its control characters."""
    folders = sorted({folder for item in contents.items for folder in item.folders})
    numbers = {folder: number for number, folder in enumerate(folders)}
    data = {
        "folders": list(map(_shown, folders)),
        "items": [_row(item, numbers) for item in contents.items],
        "edges": contents.edges,
    }
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _row(item: Item, folder_numbers: dict[str, int]) -> list[Any]:
    lines = [
        (
            line.kind,
            _shown(line.text),
            _shown(line.ref),
            +line.withdrawn,
            _shown(line.expired or ""),
        )
        for line in item.lines
    ]
    texts = item.id, item.kind, item.status, item.day, item.author, item.title, item.body
    return [
        *map(_shown, texts),
        lines,
        [(_shown(label), _shown(value)) for label, value in item.facts],
        list(map(_shown, item.files[:_MOST_FILES])),
        len(item.files),
        [folder_numbers[folder] for folder in item.folders],
    ]


def _shown(text: str) -> str:
    # The test is far quicker than the search that it spares.
    return text if text.isprintable() else defuse(text)
