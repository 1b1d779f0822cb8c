"""Name the files of `.lore/`, and the faults in them."""

import re
from typing import NamedTuple

from lore.errors import LoreError

BANK = ".lore"
HOW_TO_SHARE = "add the line `!/.lore/` at the end of .gitignore"
GLOBAL = "_global"
SUMMARY_FILE = f"{BANK}/SUMMARY.md"
LAYER_FILES = {"ARCH": "ARCHITECTURE", "DEC": "DECISIONS", "CONV": "CONVENTIONS"}
KINDS = {"ARCH": "architecture", "DEC": "decision", "CONV": "convention"}
ATTRIBUTES_FILE = f"{BANK}/.gitattributes"
ATTRIBUTES = "".join(f"{name}.md merge=union\n" for name in LAYER_FILES.values())


class Problem(NamedTuple):
    """A fault in a file. It is an `error` if the file cannot be relied on. Line 0 is all of it."""

    severity: str
    file: str
    line: int
    message: str
    # The text and tags of a line that has a check and no id, so that the gates can name it.
    unnamed_check: str = ""

    def __str__(self) -> str:
        return f"{BANK}/{self.file}{f', line {self.line}' if self.line else ''}: {self.message}"


def folder_for(scope: str) -> str:
    return GLOBAL if scope == GLOBAL else f"scopes/{scope}"


def file_for(scope: str, layer: str) -> str:
    return f"{folder_for(scope)}/{LAYER_FILES[layer]}.md"


def scope_of(file: str) -> str:
    return file[len("scopes/") :].rpartition("/")[0] if file.startswith("scopes/") else GLOBAL


def layer_of(file: str) -> str | None:
    """Return the layer of a file, or None if it is not one of the three."""
    name = file.rpartition("/")[2].removesuffix(".md").upper()
    return next((layer for layer, stem in LAYER_FILES.items() if stem == name), None)


def parse_layer(typed: str) -> str:
    word = typed.strip().upper().removesuffix(".MD")
    for layer, stem in LAYER_FILES.items():
        if word in (layer, stem, stem.removesuffix("S")):
            return layer
    raise LoreError(f"the layer is arch, dec or conv, not {typed!r}", field="layer")


def bare_scope(typed: str) -> str:
    """Return a scope's name, which may have been typed as its folder, as in `scopes/web/`."""
    return typed.strip().removeprefix("scopes/").rstrip("/")


def parse_scope(typed: str) -> str:
    """Return the name for a new scope, or raise if it is not safe as one folder."""
    name = bare_scope(typed)
    if name.lower() in (GLOBAL, "global"):
        return GLOBAL
    if not re.fullmatch(r"[\w@][\w@.+ -]{0,99}", name) or name.endswith((".", " ")):
        hint = "use letters, digits, dots and hyphens, as in `web`; --paths takes a path"
        raise LoreError(f"{typed!r} cannot name a scope", hint=hint, field="scope")
    return name


def anchored(glob: str) -> str:
    """Return a scope's glob as named from the root, which it is even if it has no slash."""
    return glob if glob.startswith(("/", "!", "*")) else "/" + glob.removeprefix("./")


def new_file(file: str, description: str = "", paths: tuple[str, ...] = ()) -> str:
    """Return the text with which an entry file starts."""
    scope, layer = scope_of(file), layer_of(file) or "ARCH"
    notes = {"description": description, "paths": ", ".join(paths)}
    comments = [
        f"<!-- {key}: {text.replace('-->', '->')} -->\n" for key, text in notes.items() if text
    ]
    title = LAYER_FILES[layer].capitalize() + ("" if scope == GLOBAL else f": {scope}")
    return "".join(comments if layer == "ARCH" else ()) + f"# {title}\n\n"
