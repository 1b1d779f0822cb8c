"""Know a rule file or a guide by its name, and say in which files its rules hold."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from lore.platforms import AGENTS
from lore.text.globs import ancestors, fixed_folder, inclusions, is_glob, is_within, split_globs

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


class Place(NamedTuple):
    genre: str
    # The folder that the file governs, and the file's path from there.
    folder: str
    name: str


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


def _guide_place(parts: list[str]) -> Place | None:
    name = parts[-1]
    if not re.fullmatch(_GUIDE_NAME, name, re.I) or ("." not in name and name.islower()):
        return None
    at = next((n for n, part in enumerate(parts) if part.lower() in _DOC_FOLDERS), len(parts) - 1)
    if at == len(parts) - 1 and at and name.islower() and not name.startswith("contributing"):
        return None
    genre = RULES if name == "CONVENTIONS.md" else GUIDE
    return Place(genre, "/".join(parts[:at]), "/".join(parts[at:]))


def is_the_projects_own(path: str) -> bool:
    """Whether this is a rule file or a guide, and not a copy, a specimen or a part of a skill."""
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


def loaders(place: Place, size: int, present: Collection[str]) -> set[str]:
    """The agents that load all of the file at this place by themselves."""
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


Scope = tuple[str, ...]

_GLOB_KEYS = ("globs", "glob", "paths", "applyto", "filematchpattern")
_MODE_KEYS = ("trigger", "inclusion", "type", "apply")
_ALWAYS = ("always", "always_on", "always_apply")
_ASKED = ("manual", "manually", "model_decision", "auto", "agent_requested", "by model decision")
_EVERYTHING = ("**", "*", "**/*", "**/*.*", "*.*", "**/**", ".", "")


def activation(front: Mapping[str, Any]) -> tuple[bool | None, list[str]]:
    """Whether the rule applies without being asked for, if the front matter says, and where."""
    modes = [_word(front.get(key)) for key in _MODE_KEYS]
    always = _word(front.get("alwaysapply"))
    globs = [glob for key in _GLOB_KEYS for glob in _globs(front.get(key))]
    # A rule on how to write rules often claims to apply always.
    if globs and all(glob.endswith(".mdc") for glob in globs):
        return True, globs
    if any(mode in _ALWAYS for mode in modes) or (always == "true" and "paths" not in front):
        return True, []
    if any(mode in _ASKED for mode in modes):
        return False, globs
    if globs or always == "true":
        return True, globs
    lacks_globs = "glob" in modes or "filematch" in modes or front.get("paths") == []
    return (False if lacks_globs or always == "false" or front.get("regex") else None), []


def _word(value: object) -> str:
    return value.partition("#")[0].strip(" \"'").lower() if isinstance(value, str) else ""


def _globs(value: object) -> list[str]:
    if isinstance(value, list):
        return [glob for each in value if isinstance(each, str) for glob in _globs(each)]
    if not isinstance(value, str) or _word(value) in ("null", "~", "none"):
        return []
    text = ",".join(line.partition(" #")[0] for line in value.splitlines()).strip()
    # A list that is not strict YAML arrives as text. A class, as in `[Mm]akefile`, is no list.
    if text.startswith("[") and text.endswith("]") and not re.match(r"\[[\w!^-]+\]", text):
        text = text[1:-1]
    text = re.sub(r"@?\(([\w.]*\|[\w.|]*)\)", lambda m: "{" + m[1].replace("|", ",") + "}", text)
    globs = []
    for glob in _spelled_out(text.replace("[^", "[!").replace("\\[", "[").replace("\\]", "]")):
        words = glob.split()
        globs += words if all(map(is_glob, words)) else [glob]
    return [bare for glob in globs if (bare := glob.strip(" \"'`").replace("\\", "/"))]


def _spelled_out(text: str) -> list[str]:
    pieces, depth, start = [], 0, 0
    for mark in re.finditer("[{},]", text):
        depth = max(0, depth + (mark[0] == "{") - (mark[0] == "}"))
        if mark[0] == "," and not depth:
            pieces.append(text[start : mark.start()])
            start = mark.end()
    pieces.append(text[start:])
    return [glob for piece in pieces for glob in _without_braces(piece.replace(", ", ","))]


def _without_braces(glob: str) -> list[str]:
    """Spell out the innermost braces first. Past a limit, they are left to the matcher."""
    globs = [glob]
    while len(globs) < 64 and (inner := re.search(r"{[^{}]*}", globs[0])) and len(glob) < 1000:
        start, end = inner.span()
        first = globs.pop(0)
        globs += [first[:start] + each + first[end:] for each in split_globs(inner[0][1:-1])]
        globs = sorted(dict.fromkeys(globs), key=lambda each: "{" not in each)
    return globs


def anchored(globs: Sequence[str], folder: str) -> Scope:
    """Where a file that governs `folder` holds, given its own globs."""
    whole = f"/{folder}/" if folder else "**"
    scope = [] if inclusions(globs) else [whole]
    for glob in globs:
        sign, bare = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
        floats = "/" not in bare.rstrip("/")
        bare = bare.removeprefix("./").lstrip("/")
        if bare in _EVERYTHING:
            scope.append(sign + whole)
            continue
        # People write `src/**.ts` for `src/**/*.ts`, and `.ts` for `*.ts` is left as a name.
        bare = re.sub(r"(?<![^/])\*\*(?=[^/*])", "**/*", bare)
        if floats and not bare.startswith("**/"):
            bare = f"**/{bare}"
        # A package's globs are sometimes written from the root.
        is_rooted = not folder or bare.startswith(f"{folder}/")
        scope.append(f"{sign}/{bare}" if is_rooted else f"{sign}/{folder}/{bare}")
    return () if "**" in scope and scope == inclusions(scope) else tuple(dict.fromkeys(scope))


def united(scopes: Iterable[Scope]) -> Scope:
    """Scopes with exclusions come first, so that they take nothing away from the others."""
    ordered = sorted(set(scopes), key=lambda scope: (list(scope) == inclusions(scope), scope))
    return tuple(glob for scope in ordered for glob in scope) if all(ordered) else ()


def narrowed(scope: Scope, named: Scope) -> Scope:
    """The part of a file's scope that one of its rules names. It never grows."""
    if not scope or not named:
        return scope or named
    both = [glob for outer in inclusions(scope) for inner in named if (glob := _both(outer, inner))]
    exclusions = [glob for glob in scope if glob.startswith("!")]
    return (*dict.fromkeys(both), *exclusions) if both else scope


def _both(outer: str, inner: str) -> str | None:
    for wide, narrow in ((outer, inner), (inner, outer)):
        base = fixed_folder(wide.strip("/"))
        rest = wide.strip("/")[len(base) :].strip("/")
        if is_within(fixed_folder(narrow.strip("/")), base):
            if rest in _EVERYTHING:
                return narrow
            if rest.startswith("**/") and narrow.endswith("/"):
                return narrow + rest
    return None
