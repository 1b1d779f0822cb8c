"""Read agents' rule files and contributors' guides, with the files that they lead to."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from lore.language.contradiction import forbids
from lore.language.rule_chance import rule_chances
from lore.language.sentences import sentences
from lore.platforms import AGENTS, AGENTS_FILE, AGENTS_OVERRIDE
from lore.sources.documents.adr_places import ENDINGS
from lore.sources.documents.adr_words import ENDED
from lore.sources.documents.agent_settings import CLAUDE, AgentSettings
from lore.sources.documents.blocks import Block, parse_document
from lore.sources.documents.document import (
    Document,
    Passage,
    Project,
    Scope,
    activation,
    anchored,
    is_switched_off,
    limited,
    narrowed,
    united,
)
from lore.sources.documents.handwritten import handwritten
from lore.sources.documents.rule_outline import outline
from lore.sources.documents.rule_passages import after_leads, limits_of, passages, take_withdrawn
from lore.text.markdown import without_code

_NAME = (
    r"(?:[\w./-]|\\ ){0,200}(?:\.(?:md|mdc|markdown|txt|rst|adoc)|\.\w{0,10}rules)(?![\w/-]|\.\w)"
)
# The target of a link in Markdown, HTML, reStructuredText or AsciiDoc.
_LINK = (
    r"(?m)(?:\]\(<?|^ {0,3}\[[^\[\]\n]+\]: +|href=\"|:doc:`(?![^`<]*<)|`[^`<]{0,200}<"
    r"|^\.\. (?:include:|_[^:\n]+): +|\b(?:link|xref|include:):)([^\s<>()\[\]\"`#?]{1,300})"
)
# A guide often links to these, and they say nothing of how code is written.
_NO_GUIDE = (
    r"(?i)(?:^|/)(?:readme|change(?:log|s|set)|history|news|release[-_]?notes|licen[cs]e|copying"
    r"|notice|code[-_]?of[-_]?conduct|authors|contributors|maintainers|governance|security|cla|dco"
    r"|pull_request_template)(?![a-z])"
)
_READABLE = r"(?i)(?:.*/)?\.?[^./]*|.+\.(?:md[cx]?|markdown|txt|rst|a(?:scii)?doc)"
_LONGEST_POINTER = 200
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
        rf"|ai|aiassistant|rulesync)/rules(?:-code)?/{_TEXT}"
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
_AGENT_MANUAL = (
    r"/(?:self[-_]improve(?:ment)?\.|taskmaster|memory[-_]bank\.|bmad[-/])|^\.ai/rules/index\.md"
)
_TRANSLATIONS = r"i18n|l10n|locales?|translations?|versioned_docs|(?:zh|ja|ko|pt)(?:[-_]\w+)?"


class _Route(NamedTuple):
    """One way in which a file comes to hold: by its own place, or through another file."""

    genre: str
    folder: str
    scope: Scope
    # The bans, such as "Forbidden", under which it is imported.
    bans: tuple[str, ...] = ()


class Place(NamedTuple):
    genre: str
    # The folder that the file governs, and the file's path from there.
    folder: str
    name: str


def find(project: Project) -> list[str]:
    links = _file_links(project)
    names = _places(project, AgentSettings(project))
    return sorted({path for name in names if (path := links.get(name, name)) in project.files})


def may_hold_rules(path: str) -> bool:
    """Say whether a folder at this path would be an agent's, or one of its rule folders."""
    inside = ("a.md", "a.instructions.md", "rules/a.md")
    return "/." in f"/{path}" and any(_agents_place(f"{path}/{name}") for name in inside)


def read(path: str, text: str, is_linked: bool = False) -> dict[str, Any]:
    """Return all that one file says by itself, as JSON values. A linked page is a guide."""
    written, problem = handwritten(text)
    front, blocks = parse_document(path, written)
    as_guide = is_linked or is_guide(path)
    if re.match(rf"(?i)true|{ENDED}", str(front.get("deprecated", front.get("status")))):
        blocks, problem = [], "its front matter says that it is deprecated"
    elif is_switched_off(front):
        blocks, problem = [], "its front matter switches it off"
    is_active, globs = activation(front)
    nodes = outline(blocks, written.split("\n"))
    withdrawn = dict(take_withdrawn(nodes))
    found = passages(nodes)
    chances = rule_chances(list(found.values()), as_guide)
    pointed = [] if as_guide else _pointed_to(path, blocks)
    if pointed and (place_of(pointed[0]) or " " not in blocks[-1].text):
        chances = [0.0] * len(chances)
    is_index = re.fullmatch(r".+/.+/index\.\w+", path)
    judged = zip(found, chances, strict=True)
    is_hub = is_guide(path) or (is_linked and is_index)
    pages = _linked(path, written) if blocks and is_hub else []
    named = [*_imported(path, blocks, rf"(?<![^\s(*])@({_NAME})"), *pointed, *pages]
    said = [each for prose in found.values() for each in sentences(prose.text)] if named else []
    live = " ".join(each for each in said if not re.search(rf"(?i)\b{ENDED}\W*$", each))
    whole = " ".join([*said, *withdrawn.values()])
    ended = [each for each in named if _names(whole, each) and not _names(live, each)]
    problems = [f"line {line} is marked as withdrawn" for line in withdrawn]
    problems += [f"it says that {each} is withdrawn, so lore does not follow it" for each in ended]
    bans = {p.text: ban for p in found.values() if (ban := [*filter(forbids, p.headings)])}
    return {
        "passages": [[*each[:3], chance, limits_of(found[each])] for each, chance in judged],
        "is_active": is_active,
        "globs": globs,
        # Each file that it leads to, with the bans above a bare import of it.
        "imports": {
            name: next((bans[t] for t in bans if re.fullmatch(r"@\S+", t) and _names(t, name)), [])
            for name in named
            if name not in ended
        },
        # An agent takes all up to the next white space for the path.
        "sure_imports": _imported(path, blocks, rf"(?<!\S)@(?=[^\s\\]+(?!\S))({_NAME})(?!\S)"),
        "pages": pages,
        "size": len(text.encode(errors="replace")) if text.strip() else 0,
        "problems": [problem] if problem else problems,
    }


def _names(text: str, path: str) -> bool:
    return bool(re.search(rf"(?<![\w.-]){re.escape(posixpath.basename(path))}", text))


def settle(
    readings: Mapping[str, Any], project: Project, included: Iterable[str] = ()
) -> dict[str, Document]:
    """Work out where each file holds. `included` are those that lore's own settings name."""
    links, settings = _file_links(project), AgentSettings(project)
    own = {path: reading for path, reading in readings.items() if path not in links}
    left_out = dict(settings.problems)
    routes: dict[str, list[_Route]] = defaultdict(list)
    places = _places(project, settings)
    for name in (*places, *(path for path in included if path not in places)):
        path = links.get(name, name)
        is_imported = any(route.genre != GUIDE for route in routes.get(path, ()))
        if path not in own or (name not in places and is_imported):
            continue
        place = places.get(name) or place_of(name) or Place(RULES, "", name)
        override = posixpath.join(place.folder, AGENTS_OVERRIDE)
        if place.name == AGENTS_FILE and own.get(links.get(override, override), {}).get("size"):
            left_out[name] = f"{AGENTS_OVERRIDE} takes its place"
        elif re.match(r"CLAUDE\.|\.claude/", place.name) and settings.is_excluded_by_claude(name):
            left_out[name] = f"claudeMdExcludes in {CLAUDE} switches it off"
        else:
            for reached, route in _spread(path, _own_route(place, own[path]), own, links):
                routes[reached].append(route)
    loaded = {key: _surely_loaded(key, settings, own, links) for key in sorted(AGENTS)}
    documents = {path: Document(RULES) for path in readings}
    documents |= {path: Document(RULES, problems=[why]) for path, why in left_out.items()}
    for path, found in routes.items():
        agents = [key for key, files in loaded.items() if path in files]
        documents[path] = _document(path, own[path], found, project)._replace(loaded_by=agents)
    return documents


def is_guide(path: str) -> bool:
    place = place_of(path)
    return place.genre == GUIDE if place else "readme" in posixpath.basename(path).lower()


def place_of(path: str) -> Place | None:
    return _agents_place(path) or _guide_place(path.split("/"))


def _agents_place(path: str) -> Place | None:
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
    return None


def _places(project: Project, settings: AgentSettings) -> dict[str, Place]:
    """Return the files that hold by themselves: by a known place, or by an agent's settings."""
    folders = {link for link, target in project.links.items() if target in project.folders}
    names = sorted({*project.files, *_file_links(project)} - folders)
    found = {name: place for name in names if (place := _own_place(name))}
    for path, folder in settings.named_files():
        known = found.get(path)
        if re.fullmatch(_READABLE, path) and not _is_foreign(folder.split("/")):
            named = Place(RULES, folder, path[len(folder) :].lstrip("/"))
            is_on_demand = known and known.genre == ON_DEMAND
            found[path] = known._replace(genre=RULES) if known and is_on_demand else known or named
    return found


def _imported(path: str, blocks: Sequence[Block], pattern: str) -> list[str]:
    prose = (without_code(block.text) for block in blocks if block.kind not in ("code", "html"))
    names = (name for text in prose for name in re.findall(pattern, text, re.I))
    return _in_project(path, (name.replace("\\ ", " ") for name in names))


def _pointed_to(path: str, blocks: Sequence[Block]) -> list[str]:
    """Return the file that this one stands for, if it is one short paragraph that names one."""
    body = [block for block in blocks if block.kind != "heading"]
    if [block.kind for block in body] != ["paragraph"] or len(body[0].text) > _LONGEST_POINTER:
        return []
    text = re.sub(r"\[[^\[\]]*\]\(", "(", body[0].text)
    names = re.findall(rf"(?i)(?<![\w./:~@-]){_NAME}", text)
    if len(set(names)) != 1 or re.search(_NO_GUIDE, names[0]):
        return []
    # An agent runs at the root, so a file in its own folder often names the other from there.
    is_from_root = path.startswith(".") and not names[0].startswith(("./", "../"))
    return _in_project("" if is_from_root else path, names)


def _linked(path: str, text: str) -> list[str]:
    """Return the pages to which a guide may link. One with a place of its own holds there."""
    found, extension = [], posixpath.splitext(path)[1]
    for target in map(unquote, re.findall(_LINK, text)):
        # A forge's address of a file names it from the root.
        name = re.sub(r"^https?://.+?/blob/[^/]+/", "/", target)
        name += "" if posixpath.splitext(name)[1] else extension
        found += _in_project("" if name.startswith("/") else path, [name.lstrip("/")])
    return [
        page
        for page in dict.fromkeys(found)
        if page.lower().endswith(ENDINGS) and page != path and not place_of(page)
        if not (re.search(_NO_GUIDE, page) or _is_foreign(page.split("/")[:-1], is_guide=True))
    ]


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


def _own_route(place: Place, reading: Any) -> _Route:
    genre, globs = place.genre, reading["globs"]
    if genre != GUIDE and reading["is_active"] is not None and "/workflows/" not in place.name:
        genre = RULES if reading["is_active"] else ON_DEMAND
    # For Cline, `*.py` means the files at the top only.
    scope = anchored(globs, place.folder, may_float=not place.name.startswith(".cline"))
    return _Route(genre, place.folder, scope)


def _spread(
    start: str, route: _Route, readings: Mapping[str, Any], links: Mapping[str, str]
) -> Iterator[tuple[str, _Route]]:
    """Yield the file and all that it leads to, nearest first."""
    seen, level = {start}, [(start, route)]
    for _ in range(_MOST_HOPS + 1):
        yield from level
        following = []
        for path, outer in level:
            for name, bans in readings[path]["imports"].items():
                target = links.get(name, name)
                if target in readings and target not in seen:
                    seen.add(target)
                    genre = GUIDE if name in readings[path]["pages"] else outer.genre
                    inner = outer._replace(genre=genre, bans=(*outer.bans, *bans))
                    following.append((target, _entered(target, readings[target], inner)))
        level = following


def _surely_loaded(
    agent: str, settings: AgentSettings, readings: Mapping[str, Any], links: Mapping[str, str]
) -> set[str]:
    """Return the agent's root files and what they import, less any that is in doubt."""
    found: set[str] = set()
    names, most = settings.loaded_first(agent), settings.most_bytes(agent)
    for _ in range(AGENTS[agent].import_hops + 1):
        names = [n for n in names if agent != "claude" or not settings.is_excluded_by_claude(n)]
        paths = {links.get(name, name) for name in names}.intersection(readings)
        paths = {path for path in paths if most is None or readings[path]["size"] <= most}
        # An agent takes every file for UTF-8.
        paths = {path for path in paths if not readings[path].get("is_utf_16")}
        found |= paths
        names = [name for path in paths for name in readings[path]["sure_imports"]]
    return found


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
    bans, found = max(route.bans for route in unasked), []
    for line, text, title, chance, limits in reading["passages"]:
        stated = after_leads((), bans, text) if bans else text
        paths = limited(scope, limits, project, folder)
        found.append(Passage(line, stated, title, paths, chance=chance))
    return Document(genre, found, reading["problems"], scope=scope)


def _guide_place(parts: list[str]) -> Place | None:
    name = parts[-1]
    if not re.fullmatch(_GUIDE_NAME, name, re.I) or ("." not in name and name.islower()):
        return None
    at = next((n for n, part in enumerate(parts) if part.lower() in _DOC_FOLDERS), len(parts) - 1)
    if at == len(parts) - 1 and at and name.islower() and not name.startswith("contributing"):
        return None
    genre = RULES if name == "CONVENTIONS.md" else GUIDE
    return Place(genre, "/".join(parts[:at]), "/".join(parts[at:]))


def _own_place(path: str) -> Place | None:
    """Return the place of a rule file or a guide that is no copy, specimen or part of a skill."""
    if not (re.fullmatch(_READABLE, path) and (place := place_of(path))):
        return None
    if place.genre == GUIDE:
        return None if _is_foreign(path.split("/")[:-1], is_guide=True) else place
    is_manual = path.lower().endswith("/readme.md") or re.search(_AGENT_MANUAL, place.name.lower())
    return None if is_manual or _is_foreign(place.folder.split("/")) else place


def _is_foreign(folders: Sequence[str], is_guide: bool = False) -> bool:
    if "skills" in folders and any(folder.startswith(".") for folder in folders):
        return True
    foreign = f"{_FOREIGN_FOLDER}|{_TRANSLATIONS}" if is_guide else _FOREIGN_FOLDER
    return any(re.fullmatch(foreign, folder.lower()) for folder in folders)
