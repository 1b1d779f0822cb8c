"""Define what a document holds, and find the paths to which a statement limits itself."""

import posixpath
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from lore.text.globs import covers, fixed_folder, is_glob, rooted


class Passage(NamedTuple):
    """One rule or decision, in the document's own words."""

    line: int
    text: str
    # The ADR's title, or the heading above a rule.
    title: str = ""
    # Globs as in a `.gitignore` at the root. With none, it holds everywhere.
    paths: tuple[str, ...] = ()
    # Why it does not hold, such as `superseded`, `rejected` or `proposed`.
    ended: str | None = None
    # What replaced it, as `file:line`.
    successor: str | None = None
    # What a reader should know, such as that a later ADR replaced a part.
    note: str | None = None
    # The agents that load these very words by themselves, from any file. Readers leave it empty.
    known_to: str = ""


class Document(NamedTuple):
    # `adr`, `rules`, `guide`, or `on demand` for rules that their platform loads only when asked.
    genre: str
    passages: Sequence[Passage] = ()
    # Why the file, or a part of it, was left out. `doctor` shows these.
    problems: Sequence[str] = ()
    # The agents that load it by themselves, as keys of `platforms.agents.AGENTS`.
    loaded_by: Sequence[str] = ()


class Project(NamedTuple):
    """What a reader may know of the project around the documents. Paths are from the root."""

    files: Collection[str]
    folders: Collection[str]
    # The text of a small settings file, such as `.adr-dir`. It is empty if there is none.
    text: Callable[[str], str]
    # For each document that is a symbolic link, the file that it leads to.
    links: Mapping[str, str]


class Family(Protocol):
    """A module that reads one family of documents."""

    def find(self, project: Project) -> list[str]:
        """The family's files, known by their names and places."""

    def read(self, path: str, text: str) -> Any:
        """All that this one file says, as JSON values. It is kept until the file changes."""

    def imports(self, path: str, reading: Any) -> Sequence[str]:
        """The other files that are read as a part of this one."""

    def settle(self, readings: Mapping[str, Any], project: Project) -> Mapping[str, Document]:
        """Work out what depends on other files, such as which ADR replaced which."""


# Only the opening of a statement can limit it.
_OPENING = 500
_PATH = r"`([^`\s]{1,200})`|(?<![^\s(])((?=[\w.*@-]{0,80}[/*])[\w.*/@-]{1,200}[\w*/])"
# The patterns below see each path, or each list of paths, as this mark.
_MARK = "\0"
_KIND = r"(?: (?:folders?|director(?:y|ies)|packages?|crates?|modules?|tree|files?|code|app|only))?"
_IN = r"(?:in|under|inside|within|below|beneath|matching|across|throughout)(?: the)?"
_WORDS = r"(?:[\w'/&+#.-]{1,30} ){0,5}"
_CONDITION = (
    rf"(?:(?:only |anywhere |everywhere )?{_IN}|for(?: the)?|for {_WORDS}{_IN}"
    r"|(?:when|whenever|while|if|before|after)(?: you(?: are|'re)?)? (?:work|edit|chang|modify"
    rf"|touch|writ|add|creat|updat)\w* (?:(?:on |to )?{_WORDS}{_IN} |on |the )?"
    rf") ?{_MARK}{_KIND}(?:[,:]|$| (?!or\b|and\b))"
)
_SUBJECT = (
    rf"(?P<words>{_WORDS}){_IN} {_MARK}{_KIND}(?:$| (?:is|are|must|should|shall|may|can|cannot|will"
    r"|do|does|don't|never|always|only|has|have|(?:use|need|follow|stay|keep|return|require)s?)\b)"
)
_HEADING = (
    rf"(?P<words>{_WORDS})(?:\((?:only )?(?:{_IN} )?{_MARK}{_KIND}\)|(?:[-\u2013\u2014] )?{_MARK}"
    rf"{_KIND})(?: (?:rules|conventions|guidelines|style))?$"
)
_APPLIES = rf"{_WORDS}appl(?:y|ies)(?: only)? (?:to |{_IN} ){_WORDS}{_MARK}"
# "Never edit `dist/`" and "Do not print in `api/`" say nothing of any other place.
_BAN = (
    rf"(?:never|do not|don't|avoid):? (?:(?:hand-)?(?:edit|modify|touch|change)(?: {_WORDS}{_IN})?"
    rf" {_MARK}{_KIND}(?: by hand| manually| directly)?|{_WORDS}{_IN} {_MARK}{_KIND})\.?$"
)
# With one of these before it, a path is the rule's object or its exception.
_NO_SUBJECT = (
    r"(?i)\b(?:not|no|never|don't|avoid|outside|except|excluding|but|than|unless|from|see|to|with"
    r"|is|are|be|must|should|always|prefer|go(?:es)?|(?:live|belong|stay|reside|use)s?|put|place"
    r"|keep|store|add|create|write|define|register|run|edit|update|check|follow|read|look|save"
    r"|declare|move|using|\w+ed(?= $))\b"
)
# A rule about who may use a folder's code holds for the code outside it.
_FOR_OTHERS = r"(?i)\b(?:be|is|are)(?: \w+)? (?:used|reused|imported|called|preferred|accessed)\b"


def named_scope(text: str, project: Project, folder: str = "") -> tuple[str, ...]:
    """Root-anchored globs for what the text's headings or its opening limit it to, if it exists.

    Headings stand before the statement, each ended by a colon, and the last limit wins. A path
    is tried from `folder` first, and then from the root.
    """
    opening = " ".join(text[:_OPENING].replace(_MARK, "").split())
    *headings, statement = re.sub(r"(?i)\b(don't|do not|never): ", r"\1 ", opening).split(": ")
    scope: tuple[str, ...] = ()
    for at, part in enumerate((*headings, statement)):
        if names := _limits(part, is_heading=at < len(headings)):
            globs = [_existing(name, project, folder) for name in names]
            # Narrowing to some of the paths would take the rule away from the others.
            scope = tuple(dict.fromkeys(filter(None, globs))) if all(globs) else scope
    return scope


def decided_scope(decision: str, project: Project) -> tuple[str, ...]:
    """The folders in which an ADR's decision says that something is done."""
    placed = rf"(?i)\b(?:{_IN}|appl(?:y|ies)(?: only)? to) (`[^`\s]+`(?:,? (?:and )?`[^`\s]+`)*)"
    if re.search(r"(?i)\b(?:outside|except|only|everywhere|other|through|via)\b", decision):
        return named_scope(decision, project)
    names = [name for listed in re.findall(placed, decision) for name in listed.split("`")[1::2]]
    globs = (_existing(name, project, "") for name in names if "/" in name or "*" in name)
    folders = (glob for glob in globs if glob and (glob.endswith("/") or is_glob(glob)))
    return named_scope(decision, project) or tuple(dict.fromkeys(folders))


def _limits(part: str, is_heading: bool) -> list[str]:
    # A name such as `print` is no place, unless it is called a folder.
    part = re.sub(r"`\w+`(?= in `)", "it", part)
    if not (names := [code or bare for code, bare in re.findall(_PATH, part)]):
        return []
    marked = re.sub(_PATH, _MARK, part)
    listed = re.search(rf"{_MARK}(?:,? (?:and |or |& )?{_MARK})*", marked)
    assert listed
    names = names[: listed[0].count(_MARK)]
    marked = marked.replace(listed[0], _MARK, 1)
    is_folder = re.search(rf"{_MARK} (?:folder|director|package|crate)", marked)
    if not (is_folder or all("/" in name or "*" in name for name in names)):
        return []
    if re.match(_CONDITION, marked, re.I) or re.match(_APPLIES, marked, re.I):
        before = marked.partition(_MARK)[0]
        return [] if re.search(r"(?i)\b(?:not|outside|except|but)\b", before) else names
    if re.match(_BAN, marked, re.I):
        return [] if re.search(r"(?i)\b(?:outside|except|but|than|unless)\b", marked) else names
    found = re.match(_SUBJECT, marked, re.I) or (is_heading and re.match(_HEADING, marked, re.I))
    if not found or re.search(_NO_SUBJECT, found["words"]) or re.search(_FOR_OTHERS, marked):
        return []
    # "Helpers in `lib/money.py` are ..." tells the other files what they can call.
    is_file = any(re.search(r"\w\.\w+$", name) and not is_glob(name) for name in names)
    return [] if is_file else names


def _existing(name: str, project: Project, folder: str) -> str | None:
    for base in dict.fromkeys((folder, "")):
        path = posixpath.normpath(posixpath.join(base, name.lstrip("/")))
        if path != "." and path in project.folders:
            return f"/{path}/"
        if path in project.files:
            return f"/{path}"
        if is_glob(name):
            pattern = posixpath.join(base, rooted(name))
            start = fixed_folder(pattern)
            if any(covers(pattern, file) for file in project.files if file.startswith(start)):
                return f"/{pattern}"
    return None
