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
from lore.features.report.report import Contents
from lore.features.report.treemap import tiles
from lore.text.globs import ancestors
from lore.text.plain import counted, defuse

_STYLES = ("base.css", "browse.css", "figures.css")
# They share one scope, in this order.
_SCRIPTS = ("dom.js", "search.js", "card.js", "timeline.js", "browse.js", "figures.js")
_MOST_FINDINGS = 200


def report_html(contents: Contents) -> str:
    environment = Environment(
        loader=PackageLoader("lore.features.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_defused,
    )
    environment.filters.update(counted=counted, number="{:,}".format, choice=_choice)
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
        folder_choices=_folder_choices(contents.folders.areas),
        authors=sorted({item.author for item in contents.items} - {""}),
        kinds=sorted(lines) + sorted({item.kind for item in contents.items} - {"Decision"}),
        severities=Counter(finding.severity for _, finding in contents.findings),
        most_findings=_MOST_FINDINGS,
    )


def _choice(area: Area) -> str:
    """An area as the folder filter names it: `src/` with all below it, `src/*` without."""
    return f"{area.folder or '.'}/{'' if area.is_whole else '*'}"


def _folder_choices(areas: list[Area]) -> list[str]:
    above = [Area(folder, True) for area in areas for folder in ancestors(area.folder)[1:]]
    return sorted(set(map(_choice, [*areas, *above])))


def _defused(value: Any) -> Any:
    return defuse(value) if type(value) is str else value


def _joined(names: tuple[str, ...]) -> Markup:
    page = files("lore.features.report") / "page"
    return Markup("\n".join((page / name).read_text(encoding="utf-8") for name in names))


def _hash(text: str) -> str:
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()
