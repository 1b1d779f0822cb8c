"""Define what a document holds, and work out the paths in which a statement holds."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

from lore.language.contradiction import forbids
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
_IN = r"(?:in|under|inside|within|below|beneath|matching|across|throughout)(?: the)?"
_PATH = r"`[^`\s]*[/*.][^`\s]*`|(?<![^\s(])[\w.@-]*+[/*][\w.*/@-]*+"
_PATHS = rf"(?P<paths>(?:{_PATH})(?:,? (?:and |or |& )?(?:{_PATH}))*)(?: \w+)?"
# "In `api/`, ..." opens a rule, and "`api/`:" or "When editing `api/`:" is a whole heading.
_OPENS_WITH_PLACE = (
    rf"(?i)(?:{_IN}|for|when \w+ing(?: \w+)??(?: {_IN})?) {_PATHS}[,:](?! and | or )"
)
# "Frontend (`web/`):" and "Rules for `web/`:" end in their place.
_ENDS_IN_PLACE = rf"(?i)(?!except)(?:[^(]*\(|\S+ (?:{_IN}|for|[-\u2013\u2014]) ){_PATHS}\)?:$"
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
    """Return globs for the existing paths to which a text is limited by its form.

    The text is a statement, or else a heading or a lead-in with a colon after it. A path is tried
    from `folder` first, and then from the root.
    """
    full, text = text, text[:_OPENING]
    whole = re.match(_OPENS_WITH_PLACE, text) or re.fullmatch(f"{_PATHS}:", text)
    if not (found := whole or (not forbids(text) and re.match(_ENDS_IN_PLACE, text))):
        return ()
    later = re.findall(rf"(?i)\b(?:{_IN}|for) ({_PATH})", full[found.end() :])
    if any((_existing(n.strip("`."), project, folder) or "").endswith("/") for n in later):
        return ()
    names = re.findall(_PATH, found["paths"])
    globs = [_existing(name.strip("`"), project, folder) or "" for name in names]
    # "Helpers (`lib/money.py`)" tells the other files what they can call.
    is_place = whole or all(glob.endswith("/") or is_glob(glob) for glob in globs)
    # Narrowing to some of the paths would take the rule away from the others.
    return tuple(dict.fromkeys(globs)) if is_place and all(globs) else ()


def limited(scope: Scope, texts: Iterable[str], project: Project, folder: str) -> Scope:
    """Narrow a file's scope by each of a rule's headings, its lead-ins and its own opening."""
    return reduce(narrowed, (named_scope(text, project, folder) for text in texts), scope)


def decided_scope(decision: str, project: Project) -> tuple[str, ...]:
    """Return the folders in which an ADR's decision says that something is done."""
    placed = rf"(?i)\b(?:{_IN}|appl(?:y|ies)(?: only)? to) (`[^`\s]+`(?:,? (?:and )?`[^`\s]+`)*)"
    is_open = re.search(r"(?i)\b(?:outside|except|only|everywhere|other|through|via)\b", decision)
    if is_open or len(re.findall(_OPENS_WITH_PLACE, decision)) > 1:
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
    text = text.replace("[^", "[!").replace("\\[", "[").replace("\\]", "]").replace(", ", ",")
    # Braces within braces are spelled out first.
    text = re.sub(r"(?<={)(?:[^{}]|{[^{}]*})*+(?=})", lambda m: ",".join(split_globs(m[0])), text)
    globs = []
    for glob in split_globs(text):
        words = glob.split()
        globs += words if all(map(is_glob, words)) else [glob]
    return [bare for glob in globs if (bare := glob.strip(" \"'`").replace("\\", "/"))]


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
