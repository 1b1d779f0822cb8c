"""Fill the page's template, inline its data, style and scripts, and write it."""

import json
import os
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from itertools import count
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lore.brief.render import SECTIONS
from lore.errors import LoreError
from lore.files import name_in
from lore.language.model import is_one_off
from lore.memory.inventory import for_others
from lore.memory.session import Session
from lore.report.folder_map import Area, tiles
from lore.report.graph import drawings
from lore.report.items import DECISION, Item
from lore.report.places import Origins
from lore.report.report import Contents, Counts, report
from lore.text.globs import from_ignore_style, split_globs, split_symbol
from lore.text.markdown import code_spans
from lore.text.plain import counted
from lore.text.screen import masked_data, screened
from lore.transaction import replace_file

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
# Every page has had these words near its start.
_START, _TITLE_END = b"<!doctype html>", " · project memory</title>".encode()
_HEAD_BYTES = 4096


class Report(NamedTuple):
    """`path` is absolute."""

    path: str
    counts: Counts
    warnings: tuple[str, ...]


def write_report(session: Session, output: str | None) -> Report:
    """Write the page to `output`, named from the session's folder, or where git does not see it."""
    repo = session.repo
    usual = os.path.join(repo.git_dir, "lore", "report.html")
    path = (
        usual if output is None else os.path.abspath(os.path.join(repo.root, repo.prefix, output))
    )
    hint = "name another file with -o FILE"
    # The page is renamed into place, which would destroy a link or a device.
    if os.path.islink(path) or (os.path.exists(path) and not os.path.isfile(path)):
        raise LoreError(f"{path} is not a regular file", hint=hint, field="output")
    if path != usual and os.path.exists(path) and not _may_replace(repo.root, path):
        raise LoreError(f"{path} exists, and is no report of lore's", hint=hint, field="output")
    # A brief looks for new documents near its file. They must be known before any is left out.
    session.ask(lambda memory: memory.statements_in(repo.tracked_files(), is_added=True))
    team_session, untracked = for_others(session)
    team_session.repo = repo._replace(prefix="")
    contents = team_session.ask(report)
    page = report_html(contents).encode()
    try:
        replace_file(path, page)
    except OSError as error:
        raise LoreError(f"cannot write {path}: {error.strerror}", hint=hint) from None
    # The page has its warnings in it, and must not even name these files.
    notes = [f"{file} is left out of the page, as git does not track it" for file in untracked]
    notes += [f"{file} is left out of the page, as git ignores it" for file in contents.left_out]
    return Report(path, contents.counts, (*contents.warnings, *notes))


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
    lines = {line.key for item in contents.items for line in item.lines}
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


def page_data(contents: Contents) -> str:
    """Return JSON that is safe inside a script element, and whose text is screened."""
    # Each name and each group is written once, and gets its number when it is first asked for.
    names: dict[str, int] = defaultdict(count().__next__)
    groups: dict[Origins, int] = defaultdict(count().__next__)
    lines: dict[tuple[object, ...], int] = defaultdict(count().__next__)
    briefs = {
        path: [lines[at, line.ref, SECTIONS[line.section], line.note] for at, line in own]
        for path, own in contents.briefs.items()
    }
    places = [
        [
            names[place.path],
            *map(int, (place.is_folder, place.exists, place.is_tracked, place.has_moved)),
            groups[place.history],
            [groups[each] for each in place.named if each],
            [groups[each] for each in place.private],
            briefs.get(place.path),
        ]
        for place in contents.places.each
    ]
    positions = contents.positions
    data = {
        "places": places,
        "everywhere": groups[contents.places.everywhere],
        "byGlobs": [[_patterns(globs), groups[own]] for globs, own in contents.places.by_globs],
        "briefLines": masked_data([list(line) for line in lines], screened),
        "groups": [sorted(positions[c] for c in group if c in positions) for group in groups],
        "items": masked_data([_row(item, names) for item in contents.items], screened),
        "names": list(map(screened, names)),
        "edges": contents.edges,
    }
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _may_replace(root: str, path: str) -> bool:
    """Return whether a file is an earlier page, or an empty one such as `mktemp` makes."""
    with open(path, "rb") as file:
        start = file.read(_HEAD_BYTES)
    if not start:
        return path.endswith(".html") or not name_in(root, os.path.realpath(path))
    return start.startswith(_START) and _TITLE_END in start


def _row(item: Item, names: Mapping[str, int]) -> list[Any]:
    lines = [
        [
            *(line.key, line.text, line.ref, int(line.withdrawn), line.expired or ""),
            int(is_one_off(line.key, line.text)),
        ]
        for line in item.lines
    ]
    return [
        *(item.id, item.source, item.kind, item.status, item.day, item.author, item.title),
        item.body,
        lines,
        item.facts,
        [names[path] for path in item.files],
        [names[path] for path in item.later_names],
        item.marks,
        item.key,
    ]


def _patterns(globs: Sequence[str]) -> list[tuple[bool, str]]:
    """Return whether each glob includes, and its rooted pattern, as `places.js` matches them."""
    return [
        (not glob.startswith("!"), screened(pattern))
        for glob in globs
        if not (glob.startswith("!") and split_symbol(glob)[1])
        for pattern in split_globs(from_ignore_style(glob.removeprefix("!")))
    ]


def _choice(area: Area) -> str:
    """Name an area as the map does: `src/` with all below it, `src/*` without."""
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
