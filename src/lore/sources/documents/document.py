"""Define what a document holds, and work out the paths in which a statement holds."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from lore.language.sentences import sentences
from lore.text.globs import (
    ancestors,
    covers,
    fixed_folder,
    inclusions,
    is_glob,
    is_within,
    literal,
    rooted,
    split_globs,
)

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
Scope = tuple[str, ...]
_GLOB_KEYS = ("globs", "glob", "paths", "applyto", "filematchpattern")
_MODE_KEYS = ("trigger", "inclusion", "type", "apply")
_ALWAYS = ("always", "always_on", "always_apply")
_ASKED = ("manual", "manually", "model_decision", "auto", "agent_requested", "by model decision")
_EVERYTHING = ("**", "*", "**/*", "**/*.*", "*.*", "**/**", ".", "")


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
    # The chance that it states a rule for someone who edits code. A decision is not judged.
    chance: float = 1.0


class Document(NamedTuple):
    # `adr`, `rules`, `guide`, or `on demand` for rules that their platform loads only when asked.
    genre: str
    passages: Sequence[Passage] = ()
    # Why the file, or a part of it, was left out. `doctor` shows these.
    problems: Sequence[str] = ()
    # The agents that load it by themselves, as keys of `platforms.AGENTS`.
    loaded_by: Sequence[str] = ()
    # Where it holds as a whole, or would if it could be read.
    scope: Scope = ()


class Project(NamedTuple):
    """What a reader may know of the project around the documents. Paths are from the root."""

    files: Collection[str]
    folders: Collection[str]
    # The text of a small settings file, such as `.adr-dir`. It is empty if there is none.
    text: Callable[[str], str]
    # For each document that is a symbolic link, the file that it leads to.
    links: Mapping[str, str]
    # The agents' root files that are on disk and not among `files`, such as an ignored one.
    unlisted: Collection[str] = ()


def named_scope(text: str, project: Project, folder: str = "") -> tuple[str, ...]:
    """Return globs for the existing paths to which a text's headings or its opening limit it.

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
    """Return the folders in which an ADR's decision says that something is done."""
    placed = rf"(?i)\b(?:{_IN}|appl(?:y|ies)(?: only)? to) (`[^`\s]+`(?:,? (?:and )?`[^`\s]+`)*)"
    if re.search(r"(?i)\b(?:outside|except|only|everywhere|other|through|via)\b", decision):
        return named_scope(decision, project)
    # Later sentences give details, whose folders do not limit the whole decision.
    first = "".join(sentences(decision)[:1])
    names = [name for listed in re.findall(placed, first) for name in listed.split("`")[1::2]]
    globs = (_existing(name, project, "") for name in names if "/" in name or "*" in name)
    folders = (glob for glob in globs if glob and (glob.endswith("/") or is_glob(glob)))
    return named_scope(decision, project) or tuple(dict.fromkeys(folders))


def activation(front: Mapping[str, Any]) -> tuple[bool | None, list[str]]:
    """Return whether a rule applies unasked, if its front matter says, and its globs."""
    modes = [_word(front.get(key)) for key in _MODE_KEYS]
    always = _word(front.get("alwaysapply"))
    globs = [glob for key in _GLOB_KEYS for glob in _globs(front.get(key))]
    # Copilot then gives the file to its reviewer alone.
    if {"cloud-agent", "coding-agent"}.intersection(_globs(front.get("excludeagent"))):
        return False, globs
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


def is_switched_off(front: Mapping[str, Any]) -> bool:
    return _word(front.get("disabled")) == "true" or _word(front.get("enabled")) == "false"


def anchored(globs: Sequence[str], folder: str, may_float: bool = True) -> Scope:
    """Return where a file that governs `folder` holds. A glob that floats holds at any depth."""
    whole = f"/{folder}/" if folder else "**"
    scope = [] if inclusions(globs) else [whole]
    for glob in globs:
        sign, bare = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
        floats = may_float and "/" not in bare.rstrip("/")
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


def with_literal_names(glob: str, project: Project) -> str:
    """Escape the start of a glob that is an existing path, as `app/[slug]` is."""
    sign, bare = glob[: len(glob) - len(glob.lstrip("!/"))], glob.lstrip("!/")
    starts = (start for start in reversed(ancestors(bare)) if is_glob(start))
    real = next((each for each in starts if each in project.folders or each in project.files), "")
    return sign + literal(real) + bare[len(real) :]


def united(scopes: Iterable[Scope]) -> Scope:
    """Join scopes. Those with exclusions come first, so they take nothing from the others."""
    ordered = sorted(set(scopes), key=lambda scope: (list(scope) == inclusions(scope), scope))
    return tuple(glob for scope in ordered for glob in scope) if all(ordered) else ()


def narrowed(scope: Scope, named: Scope) -> Scope:
    """Return the part of a file's scope that one of its rules names. It never grows."""
    if not scope or not named:
        return scope or named
    both = [glob for outer in inclusions(scope) for inner in named if (glob := _both(outer, inner))]
    exclusions = [glob for glob in scope if glob.startswith("!")]
    return (*dict.fromkeys(both), *exclusions) if both else scope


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
