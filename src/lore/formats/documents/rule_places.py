"""Know a rule file or a contributors' guide by its name and its place."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import NamedTuple

from lore.formats.platforms.agents import AGENTS
from lore.text.globs import ancestors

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
