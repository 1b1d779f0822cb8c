"""What the page's scripts read. Rows are arrays, which `search.js` names again, to save space."""

import json
from collections import defaultdict
from collections.abc import Mapping
from itertools import count
from typing import Any

from lore.features.report.items import Item
from lore.features.report.places import Cards
from lore.features.report.report import Contents
from lore.text.screen import masked_data, screened


def page_data(contents: Contents) -> str:
    """JSON that is safe inside a script element, and whose text is screened."""
    # Each name and each group is written once, and gets its number when it is first asked for.
    names: dict[str, int] = defaultdict(count().__next__)
    groups: dict[Cards, int] = defaultdict(count().__next__)
    places = [
        [
            names[place.path],
            *map(int, (place.is_folder, place.exists, place.is_tracked, place.has_moved)),
            groups[place.history],
            [groups[each] for each in place.named if each],
            [groups[each] for each in place.private],
        ]
        for place in contents.places.each
    ]
    positions = contents.positions
    data = {
        "places": places,
        "everywhere": groups[contents.places.everywhere],
        "groups": [sorted(positions[c] for c in group if c in positions) for group in groups],
        "items": masked_data([_row(item, names) for item in contents.items], screened),
        "names": list(map(screened, names)),
        "edges": contents.edges,
    }
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _row(item: Item, names: Mapping[str, int]) -> list[Any]:
    lines = [
        (line.kind, line.text, line.ref, +line.withdrawn, line.expired or "", +line.is_one_off)
        for line in item.lines
    ]
    return [
        *(item.id, item.source, item.kind, item.status, item.day, item.author, item.title),
        item.body,
        lines,
        item.facts,
        [names[path] for path in item.files],
        [names[path] for path in item.later_names],
        +item.is_pinned,
    ]
