"""Turn the front matter of a rule file into globs as in a `.gitignore` at the root."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lore.text.globs import fixed_folder, inclusions, is_glob, is_within, split_globs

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
