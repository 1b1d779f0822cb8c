"""Fill the page's template, and inline its data, style and scripts."""

from base64 import b64encode
from collections import Counter
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lore.features.report.data import page_data
from lore.features.report.folder_map import Area
from lore.features.report.graph import drawings
from lore.features.report.items import DECISION
from lore.features.report.report import Contents
from lore.features.report.treemap import tiles
from lore.text.code_spans import code_spans
from lore.text.plain import counted
from lore.text.screen import screened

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
        loader=PackageLoader("lore.features.report", "page"),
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
    page = files("lore.features.report") / "page"
    return Markup("\n".join((page / name).read_text(encoding="utf-8") for name in names))


def _hash(text: str) -> str:
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()
