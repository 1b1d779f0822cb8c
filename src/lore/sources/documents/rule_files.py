"""Read agents' rule files and contributors' guides, with the files that they import."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from lore.language.rule_chance import rule_chances
from lore.platforms import AGENTS, AGENTS_FILE, AGENTS_OVERRIDE
from lore.sources.documents.blocks import Block, parse_document
from lore.sources.documents.document import (
    Document,
    Passage,
    Project,
    Scope,
    activation,
    anchored,
    named_scope,
    narrowed,
    united,
)
from lore.sources.documents.rule_outline import handwritten
from lore.sources.documents.rule_passages import passages
from lore.text.globs import ancestors
from lore.text.markdown import without_code

_NAME = r"[\w./-]{0,200}(?:\.(?:md|mdc|markdown|txt|rst|adoc)|\.\w{0,10}rules)(?![\w/-]|\.\w)"
_LONGEST_POINTER = 200
_POINTS = (
    r"(?i)\W*(?:please )?(?:see|read|refer|follow|use|consult|check|look|load|always (?:read|foll)"
    r"|(?:all |the )?(?:\w+ ){0,3}(?:instructions|rules|guidance|guidelines) (?:are|is|live|have))"
)
_MOST_HOPS = max(agent.import_hops for agent in AGENTS.values())
RULES, GUIDE, ON_DEMAND = "rules", "guide", "on demand"
_TEXT = r".+\.(?:md|mdc|markdown|txt)"
# The genre that a file has when its front matter says nothing. The first match decides.
_PLACES = (
    (ON_DEMAND, rf"\.cursor/rules/{_TEXT}|\.github/instructions/.+\.instructions\.md"),
    (ON_DEMAND, rf"\.clinerules/workflows/{_TEXT}|\.(?:roo|kilocode)/rules-(?!code/){_TEXT}"),
    (
        RULES,
        r"\.(?:claude|windsurf|devin|continue|roo|kilocode|amazonq|augment|trae|agents?|cline"
        rf"|aiassistant|rulesync)/rules(?:-code)?/{_TEXT}"
        rf"|\.(?:clinerules(?!/(?:hooks|skills)/)|kiro/steering|ruler(?!/skills/))/{_TEXT}",
    ),
    (
        RULES,
        r"\.claude/claude\.md|\.gemini/(?:gemini|styleguide)\.md|\.github/copilot-instructions\.md"
        r"|\.junie/(?:guidelines|agents)\.md|\.openhands/microagents/repo\.md|\.idx/airules\.md"
        r"|\.(?:github|codex|agents|ai|cursor|opencode)/(?:agents|claude)\.md"
        r"|memory[-_]bank/(?:system_?patterns|tech_?context|project_?brief|product_?context)\.md",
    ),
    (
        RULES,
        r"(?:agents?|agents\.override|claude|claude\.local|gemini|qwen|warp|crush)\.md"
        r"|\.(?:cursor|windsurf|cline|roo)?rules|\.goosehints",
    ),
)
_GUIDE_NAME = (
    r"(?:how[-_]?to[-_])?(?:contribut(?:ing|e|ion|ors?(?=[-_ ]?guide))"
    r"|develop(?:ing|ment|ers?)|hacking"
    r"|(?:(?:code|coding|c|cpp|go|java|js|javascript|kotlin|python|ruby|rust|swift|ts|typescript)"
    r"[-_ ]?)?(?:style|conventions)|(?:code|coding)[-_ ]?(?:standards?|guide(?:lines)?|rules))"
    r"(?:[-_ ]?guide(?:lines)?)?(?:\.(?:md|markdown|mdx|rst|adoc|asciidoc|txt))?"
)
_DOC_FOLDERS = {"doc", "docs", "documentation", ".github", ".gitlab", "contributing", "dev-docs"}
# What these hold is another project's, or a specimen.
_FOREIGN_FOLDER = (
    r"node_modules|bower_components|_?vendor(?:ed)?|third[-_]?party|3rd[-_]?party|externals?|deps"
    r"|site-packages|\.?venv|pods|dist|test[-_]?data|\.?archived?|\.?backups?|worktrees|\.omx"
    r"|(?:.*[-_.])?(?:fixtures?|examples?|samples?|templates?|snapshots|boilerplates?)_*"
    r"|templates?-.*|.*\{\{.*"
)
# Tools install these among the rules, to tell an agent how to run itself.
_AGENT_MANUAL = r"/(?:self[-_]improve(?:ment)?\.|taskmaster|memory[-_]bank\.|bmad[-/])"
_TRANSLATIONS = r"i18n|l10n|locales?|translations?|versioned_docs|(?:zh|ja|ko|pt)(?:[-_]\w+)?"


class _Route(NamedTuple):
    """One way in which a file comes to hold: by its own place, or through another file."""

    genre: str
    folder: str
    scope: Scope
    loaded_by: frozenset[str]


class Place(NamedTuple):
    genre: str
    # The folder that the file governs, and the file's path from there.
    folder: str
    name: str


def find(project: Project) -> list[str]:
    links = _file_links(project)
    found = [path for path in {*project.files, *links} if _is_the_projects_own(path)]
    return sorted({path for name in found if (path := links.get(name, name)) in project.files})


def read(path: str, text: str) -> dict[str, Any]:
    """Return all that one file says by itself, as JSON values."""
    written, problem = handwritten(text)
    front, blocks = parse_document(path, written)
    if str(front.get("deprecated", front.get("status"))).lower() in ("true", "deprecated"):
        blocks, problem = [], "its front matter says that it is deprecated"
    is_active, globs = activation(front)
    pointers = _pointer_targets(path, blocks)
    found = {} if pointers else passages(blocks, written.split("\n"), is_guide(path))
    judged = zip(found, rule_chances(list(found.values()), is_guide(path)), strict=True)
    return {
        "passages": [[each.line, each.text, each.title, chance] for each, chance in judged],
        "is_active": is_active,
        "globs": globs,
        "imports": _imported_files(path, blocks),
        "pointers": pointers,
        "size": len(text.encode(errors="replace")) if text.strip() else 0,
        "problems": [problem] if problem else [],
    }


def imports(reading: Any) -> Sequence[str]:
    return [*reading["imports"], *reading["pointers"]]


def settle(readings: Mapping[str, Any], project: Project) -> dict[str, Document]:
    links = _file_links(project)
    own = {path: reading for path, reading in readings.items() if path not in links}
    # A link says what its target says, but from its own place.
    named = own | {link: own[target] for link, target in links.items() if target in own}
    present = {*project.files, *named}
    replaced = {path for path in named if _is_replaced(path, named)}
    routes: dict[str, list[_Route]] = defaultdict(list)
    for path, place in _starts(named, links).items():
        if path not in replaced:
            start = _own_route(place, named[path], present)
            for reached, route in _spread(links.get(path, path), start, own, links):
                routes[reached].append(route)
    documents = {path: Document(RULES) for path in readings}
    for path, reading in own.items():
        if path in routes:
            documents[path] = _document(path, reading, routes[path], project)
        elif path in replaced:
            documents[path] = Document(RULES, problems=[f"{AGENTS_OVERRIDE} takes its place"])
    return documents


def is_guide(path: str) -> bool:
    place = place_of(path)
    return place.genre == GUIDE if place else "readme" in posixpath.basename(path).lower()


def place_of(path: str) -> Place | None:
    parts = path.split("/")
    # An agent's own folder, such as `.cursor`, stands in the folder that it governs.
    starts = [at for at, part in enumerate(parts[:-1]) if part[:1] == "." or "bank" in part]
    for at in (*starts, len(parts) - 1):
        name = "/".join(parts[at:])
        if genre := next((g for g, known in _PLACES if re.fullmatch(known, name, re.I)), None):
            # In lower case, `docs/agents.md` is a page about agents.
            if at and name in ("agents.md", "agent.md", "claude.md", "gemini.md", "qwen.md"):
                return None
            return Place(genre, "/".join(parts[:at]), name)
    return _guide_place(parts)


def _imported_files(path: str, blocks: Sequence[Block]) -> list[str]:
    prose = (without_code(block.text) for block in blocks if block.kind not in ("code", "html"))
    names = [name for text in prose for name in re.findall(rf"(?i)(?<![^\s(*])@({_NAME})", text)]
    return _in_project(path, names)


def _pointer_targets(path: str, blocks: Sequence[Block]) -> list[str]:
    """Return the file that this one stands for, if it only says "See AGENTS.md"."""
    body = [block.text for block in blocks if block.kind != "heading"]
    if len(body) != 1 or len(body[0]) > _LONGEST_POINTER or _imported_files(path, blocks):
        return []
    text = re.sub(r"\[[^\[\]]*\]\(", "(", body[0])
    names = re.findall(rf"(?i)(?<![\w./:~-]){_NAME}", text)
    if len(set(names)) != 1 or re.search(r"(?i)\b(?:when|if|before|never|not)\b|\. \w", text):
        return []
    if text.strip("`(). ") != names[0].strip(".") and not re.match(_POINTS, text):
        return []
    # An agent runs at the root, so a file in its own folder often names the other from there.
    is_from_root = path.startswith(".") and not names[0].startswith(("./", "../"))
    return _in_project("" if is_from_root else path, names)


def _in_project(path: str, names: Iterable[str]) -> list[str]:
    folder = posixpath.dirname(path)
    targets = dict.fromkeys(posixpath.normpath(posixpath.join(folder, name)) for name in names)
    return [each for each in targets if each != path and not each.startswith(("/", "../"))]


def _file_links(project: Project) -> dict[str, str]:
    """Return where each link leads. A link to a folder counts as one to each file in it."""
    links = dict(project.links)
    for link, target in project.links.items():
        if target in project.folders:
            inside = (path for path in project.files if path.startswith(f"{target}/"))
            links |= {link + path[len(target) :]: path for path in inside}
    return links


def _is_replaced(path: str, readings: Mapping[str, Any]) -> bool:
    folder, name = posixpath.split(path)
    override = readings.get(posixpath.join(folder, AGENTS_OVERRIDE))
    return name == AGENTS_FILE and bool(override and override["size"])


def _starts(readings: Mapping[str, Any], links: Mapping[str, str]) -> dict[str, Place]:
    """Return the files that hold by themselves: by a known place, or by the config."""
    known = {path: place for path in readings if (place := place_of(path))}
    led_to, waiting = set(known), list(known)
    while waiting:
        path = waiting.pop()
        targets = [links[path]] if path in links else imports(readings[path])
        fresh = {target for target in targets if target in readings} - led_to
        led_to |= fresh
        waiting += fresh
    added = [path for path in readings if path not in led_to and path not in links]
    return known | {path: Place(RULES, "", path) for path in added}


def _own_route(place: Place, reading: Any, present: set[str]) -> _Route:
    genre = place.genre
    if genre != GUIDE and reading["is_active"] is not None and "/workflows/" not in place.name:
        genre = RULES if reading["is_active"] else ON_DEMAND
    loaded_by = _loaders(place, reading["size"], present) if genre == RULES else ()
    scope = anchored(reading["globs"], place.folder)
    return _Route(genre, place.folder, scope, frozenset(loaded_by))


def _spread(
    start: str, route: _Route, readings: Mapping[str, Any], links: Mapping[str, str]
) -> Iterator[tuple[str, _Route]]:
    """Yield the file and all that it leads to, nearest first, with the agents that get there."""
    seen, level = {start}, [(start, route)]
    for hops in range(1, _MOST_HOPS + 2):
        yield from level
        following = []
        for path, outer in level:
            importing = frozenset(key for key in outer.loaded_by if AGENTS[key].import_hops >= hops)
            for name in imports(readings[path]):
                target = links.get(name, name)
                if target in readings and target not in seen:
                    seen.add(target)
                    agents = importing if name in readings[path]["imports"] else outer.loaded_by
                    inner = _entered(target, readings[target], outer)
                    following.append((target, inner._replace(loaded_by=agents)))
        level = following


def _entered(path: str, reading: Any, outer: _Route) -> _Route:
    """Narrow a route to the globs of the file that it enters, if that has any."""
    if not reading["globs"]:
        return outer
    place = place_of(path)
    scope = anchored(reading["globs"], place.folder if place else outer.folder)
    return outer._replace(scope=narrowed(outer.scope, scope))


def _document(path: str, reading: Any, routes: list[_Route], project: Project) -> Document:
    unasked = [route for route in routes if route.genre != ON_DEMAND] or routes
    place = place_of(path)
    genre = GUIDE if place and place.genre == GUIDE else max(route.genre for route in unasked)
    scope = united(route.scope for route in unasked)
    folder = min((route.folder for route in unasked), key=len)
    found = [
        Passage(
            line, text, title, narrowed(scope, named_scope(text, project, folder)), chance=chance
        )
        for line, text, title, chance in reading["passages"]
    ]
    loaded_by = sorted({key for route in unasked for key in route.loaded_by})
    return Document(genre, found, reading["problems"], loaded_by)


def _guide_place(parts: list[str]) -> Place | None:
    name = parts[-1]
    if not re.fullmatch(_GUIDE_NAME, name, re.I) or ("." not in name and name.islower()):
        return None
    at = next((n for n, part in enumerate(parts) if part.lower() in _DOC_FOLDERS), len(parts) - 1)
    if at == len(parts) - 1 and at and name.islower() and not name.startswith("contributing"):
        return None
    genre = RULES if name == "CONVENTIONS.md" else GUIDE
    return Place(genre, "/".join(parts[:at]), "/".join(parts[at:]))


def _is_the_projects_own(path: str) -> bool:
    """Say whether this is a rule file or a guide, and no copy, specimen or part of a skill."""
    name = path.rpartition("/")[2].lower()
    if "." in name[1:] and not re.search(r"\.(?:md[cx]?|markdown|txt|rst|a(?:scii)?doc)$", name):
        return False
    if not (place := place_of(path)):
        return False
    folders = place.folder.lower().split("/")
    if place.genre == GUIDE:
        folders = path.lower().split("/")[:-1]
        if any(re.fullmatch(_TRANSLATIONS, folder) for folder in folders):
            return False
    elif name == "readme.md" or re.search(_AGENT_MANUAL, place.name.lower()):
        return False
    if "skills" in folders and any(folder.startswith(".") for folder in folders):
        return False
    return not any(re.fullmatch(_FOREIGN_FOLDER, folder) for folder in folders)


def _loaders(place: Place, size: int, present: Collection[str]) -> set[str]:
    """Return the agents that load all of the file at this place by themselves."""
    above = [f"{folder}/" if folder else "" for folder in ancestors(place.folder)]
    return {
        key
        for key, agent in AGENTS.items()
        for loaded in agent.loads
        if fnmatchcase(place.name, loaded.pattern)
        and (loaded.is_nested or not place.folder)
        and size <= (loaded.most_bytes or size)
        and not any(folder + other in present for folder in above for other in loaded.unless)
    }
