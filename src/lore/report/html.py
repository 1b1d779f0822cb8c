"""Fill the page's template, and inline its data, style and scripts."""

import json
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files
from itertools import count
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lore.report.folder_map import Area, tiles
from lore.report.graph import drawings
from lore.report.items import DECISION, Item
from lore.report.places import Cards
from lore.report.report import Contents
from lore.text.markdown import code_spans
from lore.text.plain import counted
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


_STYLES = ("base.css", "browse.css", "figures.css")
# They share one scope, in this order.
_SCRIPTS = (
    "dom.js",
    "places.js",
    "search.js",
    "card.js",
    "timeline.js",
    "browse.js",
    "address.js",
    "figures.js",
)
_MOST_FINDINGS = 200


def report_html(contents: Contents) -> str:
    environment = Environment(
        loader=PackageLoader("lore.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_screened,
    )
    environment.filters.update(counted=counted, number="{:,}".format, choice=_choice, prose=_prose)
    style, script = _joined(_STYLES), _joined(_SCRIPTS)
    lines = {line.kind for item in contents.items for line in item.lines}
    return environment.get_template("report.html").render(
        **contents._asdict(),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        data=Markup(page_data(contents)),
        tiles=tiles(contents.folders.areas),
        drawings=drawings(contents.edges),
        in_force=Counter(item.source for item in contents.items if item.status == "active"),
        sources={item.source for item in contents.items},
        authors=sorted({item.author for item in contents.items} - {""}),
        kinds=sorted(lines) + sorted({item.kind for item in contents.items} - {DECISION}),
        severities=Counter(finding.severity for _, finding in contents.findings),
        most_findings=_MOST_FINDINGS,
    )


def _choice(area: Area) -> str:
    """An area as the map names it: `src/` with all below it, `src/*` without."""
    return f"{area.folder or '.'}/{'' if area.is_whole else '*'}"


def _prose(text: str) -> Markup:
    """Escape a text, and style its code spans."""
    text, at = screened(text), 0
    pieces: list[str] = []
    for start, end in code_spans(text):
        pieces += [
            text[at:start],
            Markup('<code class="span">%s</code>') % text[start:end].strip("`"),
        ]
        at = end
    return Markup().join([*pieces, text[at:]])


def _screened(value: Any) -> Any:
    return screened(value) if type(value) is str else value


def _joined(names: tuple[str, ...]) -> Markup:
    page = files("lore.report") / "page"
    return Markup("\n".join((page / name).read_text(encoding="utf-8") for name in names))


def _hash(text: str) -> str:
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()
