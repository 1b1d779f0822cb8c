"""Read agents' rule files and contributors' guides, with the files that they import."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from lore.platforms import AGENTS, AGENTS_FILE, AGENTS_OVERRIDE
from lore.sources.documents.blocks import Block
from lore.sources.documents.document import Document, Passage, Project, named_scope
from lore.sources.documents.rule_places import (
    GUIDE,
    ON_DEMAND,
    RULES,
    Place,
    Scope,
    activation,
    anchored,
    is_the_projects_own,
    loaders,
    narrowed,
    place_of,
    united,
)
from lore.text.markdown import without_code

_NAME = r"[\w./-]{0,200}(?:\.(?:md|mdc|markdown|txt|rst|adoc)|\.\w{0,10}rules)(?![\w/-]|\.\w)"
_LONGEST_POINTER = 200
_POINTS = (
    r"(?i)\W*(?:please )?(?:see|read|refer|follow|use|consult|check|look|load|always (?:read|foll)"
    r"|(?:all |the )?(?:\w+ ){0,3}(?:instructions|rules|guidance|guidelines) (?:are|is|live|have))"
)


def imported_files(path: str, blocks: Sequence[Block]) -> list[str]:
    prose = (without_code(block.text) for block in blocks if block.kind not in ("code", "html"))
    names = [name for text in prose for name in re.findall(rf"(?i)(?<![^\s(*])@({_NAME})", text)]
    return _in_project(path, names)


def pointer_targets(path: str, blocks: Sequence[Block]) -> list[str]:
    """The file that this one stands for, if all it says is "See AGENTS.md"."""
    body = [block.text for block in blocks if block.kind != "heading"]
    if len(body) != 1 or len(body[0]) > _LONGEST_POINTER or imported_files(path, blocks):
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


_MOST_HOPS = max(agent.import_hops for agent in AGENTS.values())


class _Reach(NamedTuple):
    """One way in which a file comes to hold: by its own place, or through another file."""

    genre: str
    folder: str
    scope: Scope
    loaded_by: frozenset[str]


def find(project: Project) -> list[str]:
    links = _file_links(project)
    found = [path for path in {*project.files, *links} if is_the_projects_own(path)]
    return sorted({path for name in found if (path := links.get(name, name)) in project.files})


def read(path: str, text: str) -> dict[str, Any]:
    # The parsers are slow to import, and a warm call reads nothing.
    from lore.sources.documents.blocks import parse_document
    from lore.sources.documents.rule_outline import handwritten
    from lore.sources.documents.rule_passages import passages

    written, problem = handwritten(text)
    front, blocks = parse_document(path, written)
    if str(front.get("deprecated", front.get("status"))).lower() in ("true", "deprecated"):
        blocks, problem = [], "its front matter says that it is deprecated"
    place = place_of(path)
    is_guide = place.genre == GUIDE if place else "readme" in posixpath.basename(path).lower()
    is_active, globs = activation(front)
    pointers = pointer_targets(path, blocks)
    rules = [] if pointers else passages(blocks, written.split("\n"), is_guide)
    return {
        "rules": [[rule.line, rule.text, rule.title] for rule in rules],
        "is_active": is_active,
        "globs": globs,
        "imports": imported_files(path, blocks),
        "pointers": pointers,
        "size": len(text.encode(errors="replace")) if text.strip() else 0,
        "problems": [problem] if problem else [],
    }


def imports(path: str, reading: Any) -> Sequence[str]:
    return [*reading["imports"], *reading["pointers"]]


def settle(readings: Mapping[str, Any], project: Project) -> dict[str, Document]:
    links = _file_links(project)
    own = {path: reading for path, reading in readings.items() if path not in links}
    # A link says what its target says, but from its own place.
    named = own | {link: own[target] for link, target in links.items() if target in own}
    present = {*project.files, *named}
    replaced = {path for path in named if _is_replaced(path, named)}
    reaches: dict[str, list[_Reach]] = defaultdict(list)
    for path, place in _starts(named, links).items():
        if path not in replaced:
            start = _own_reach(place, named[path], present)
            for reached, reach in _spread(links.get(path, path), start, own, links):
                reaches[reached].append(reach)
    documents = {path: Document(RULES) for path in readings}
    for path, reading in own.items():
        if path in reaches:
            documents[path] = _document(path, reading, reaches[path], project)
        elif path in replaced:
            documents[path] = Document(RULES, problems=[f"{AGENTS_OVERRIDE} takes its place"])
    return documents


def _file_links(project: Project) -> dict[str, str]:
    """A link to a folder counts as a link to each file in it."""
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
    """The files that hold by themselves: those in a known place, and those the config adds."""
    known = {path: place for path in readings if (place := place_of(path))}
    led_to, waiting = set(known), list(known)
    while waiting:
        path = waiting.pop()
        targets = [links[path]] if path in links else imports(path, readings[path])
        fresh = {target for target in targets if target in readings} - led_to
        led_to |= fresh
        waiting += fresh
    added = [path for path in readings if path not in led_to and path not in links]
    return known | {path: Place(RULES, "", path) for path in added}


def _own_reach(place: Place, reading: Any, present: set[str]) -> _Reach:
    genre = place.genre
    if genre != GUIDE and reading["is_active"] is not None and "/workflows/" not in place.name:
        genre = RULES if reading["is_active"] else ON_DEMAND
    loaded_by = loaders(place, reading["size"], present) if genre == RULES else ()
    scope = anchored(reading["globs"], place.folder)
    return _Reach(genre, place.folder, scope, frozenset(loaded_by))


def _spread(
    start: str, reach: _Reach, readings: Mapping[str, Any], links: Mapping[str, str]
) -> Iterator[tuple[str, _Reach]]:
    """The file and all that it leads to, nearest first, each with the agents that get that far."""
    seen, level = {start}, [(start, reach)]
    for hops in range(1, _MOST_HOPS + 2):
        yield from level
        following = []
        for path, outer in level:
            importing = frozenset(key for key in outer.loaded_by if AGENTS[key].import_hops >= hops)
            for name in imports(path, readings[path]):
                target = links.get(name, name)
                if target in readings and target not in seen:
                    seen.add(target)
                    agents = importing if name in readings[path]["imports"] else outer.loaded_by
                    inner = _entered(target, readings[target], outer)
                    following.append((target, inner._replace(loaded_by=agents)))
        level = following


def _entered(path: str, reading: Any, outer: _Reach) -> _Reach:
    """A file with globs of its own keeps to them, whichever file leads to it."""
    if not reading["globs"]:
        return outer
    place = place_of(path)
    scope = anchored(reading["globs"], place.folder if place else outer.folder)
    return outer._replace(scope=narrowed(outer.scope, scope))


def _document(path: str, reading: Any, reaches: list[_Reach], project: Project) -> Document:
    standing = [reach for reach in reaches if reach.genre != ON_DEMAND] or reaches
    place = place_of(path)
    genre = GUIDE if place and place.genre == GUIDE else max(reach.genre for reach in standing)
    scope = united(reach.scope for reach in standing)
    folder = min((reach.folder for reach in standing), key=len)
    passages = [
        Passage(line, text, title, narrowed(scope, named_scope(text, project, folder)))
        for line, text, title in reading["rules"]
    ]
    loaded_by = sorted({key for reach in standing for key in reach.loaded_by})
    return Document(genre, passages, reading["problems"], loaded_by)
