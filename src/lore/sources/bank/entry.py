"""Define one entry of a bank or a shared set: a lasting fact, reason or rule, with its tags."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from lore.sources.bank.layout import BANK, GLOBAL, LAYER_FILES, layer_of, scope_of
from lore.statement import Statement
from lore.text.globs import split_globs
from lore.text.markdown import without_code

CHECK_TAGS = ("forbid", "forbid-text", "forbid-dep", "forbid-import", "forbid-rule")
# These have no value.
FLAG_TAGS = ("pin", "advisory")
DAY_TAGS = ("added", "verified", "stale", "refined")
REPEATING_TAGS = ("paths", *CHECK_TAGS)
VALUED_TAGS = (*DAY_TAGS, "superseded-by", "source", "lead", "reason", *REPEATING_TAGS)
ID = r"(?i:ARCH|DEC|CONV)-[\w.-]*\w|[A-Z]{2,12}-[0-9]{4}-?[0-9]{2}[\w.-]*\w"
# How the text of an entry starts if it names an alternative that was turned down.
REJECTED = "Rejected: "
_MOST_ATTEMPTS = 50
# What no Markdown formatter takes for markup. Any other value is written as a code span.
_PLAIN_VALUE = r"(?:[^\W_]|[./@:+!-])*(?:[^\W_]|/)"


class Tag(NamedTuple):
    """A tag, with its spelling in the file. A comment after the text is a tag with no name."""

    name: str
    value: str
    written: str


class Entry(NamedTuple):
    """An entry as its file has it. `file` is named from `.lore/`, as in `_global/DECISIONS.md`."""

    id: str
    file: str
    line: int
    text: str
    tags: tuple[Tag, ...]

    def values(self, name: str) -> list[str]:
        return [tag.value for tag in self.tags if tag.name == name]

    def value(self, name: str) -> str | None:
        return max(self.values(name), default=None)

    @property
    def layer(self) -> str:
        prefix = self.id.partition("-")[0].upper()
        return prefix if prefix in LAYER_FILES else layer_of(self.file) or "ARCH"

    @property
    def scope(self) -> str:
        return scope_of(self.file)

    @property
    def citation(self) -> str:
        return f"{self.file}#{self.id}"

    @property
    def added(self) -> str | None:
        return min(self.values("added"), default=None) or day_in(self.id)

    @property
    def last_confirmed(self) -> str | None:
        return max(filter(None, [self.value("verified"), self.added]), default=None)

    @property
    def is_marked_inactive(self) -> bool:
        """Say whether one of its own tags ends it. The withdrawal of its source can do that too."""
        return any(tag.name in ("stale", "superseded-by") for tag in self.tags)

    @property
    def ending(self) -> str | None:
        """Return the status that its own tags give it, if they end it."""
        if not self.is_marked_inactive:
            return None
        return "superseded" if self.value("superseded-by") else "stale"

    @property
    def is_pinned(self) -> bool:
        return any(tag.name == "pin" for tag in self.tags)

    @property
    def is_advisory(self) -> bool:
        """Say whether its checks only report a match, and fail no gate."""
        return any(tag.name == "advisory" for tag in self.tags)

    @property
    def checks(self) -> list[Tag]:
        return [tag for tag in self.tags if tag.name in CHECK_TAGS]

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(glob for tag in self.tags if tag.name == "paths" for glob in _globs(tag))

    def with_tag(self, name: str, value: str = "") -> "Entry":
        """Return it with a tag, which replaces any of that name unless such tags repeat."""
        tag = make_tag(name, value, self.text)
        if name in REPEATING_TAGS:
            is_there = value in self.values(name)
            return self if is_there else self._replace(tags=(*self.tags, tag))
        at = next((n for n, old in enumerate(self.tags) if old.name == name), len(self.tags))
        kept = self.without(name).tags
        return self._replace(tags=(*kept[:at], tag, *kept[at:]))

    def with_paths(self, globs: Iterable[str]) -> "Entry":
        globs = list(globs)
        if globs and all(re.fullmatch(_PLAIN_VALUE, glob) for glob in globs):
            tags = [Tag("paths", ",".join(globs), "#paths:" + ",".join(globs))]
        else:
            tags = [make_tag("paths", glob, self.text) for glob in globs]
        return self._replace(tags=(*self.without("paths").tags, *tags))

    def respelled(self) -> "Entry":
        """Return it with its paths and checks in the spelling that formatters leave alone."""
        tags: list[Tag] = []
        for tag in self.tags:
            if tag.name not in REPEATING_TAGS or tag.written.startswith(f"#{tag.name}:`"):
                tags.append(tag)
            elif tag.name == "paths":
                tags += self._replace(tags=()).with_paths(_globs(tag)).tags
            else:
                tags.append(make_tag(tag.name, tag.value, self.text))
        return self._replace(tags=tuple(tags))

    def without(self, name: str) -> "Entry":
        return self._replace(tags=tuple(tag for tag in self.tags if tag.name != name))

    @property
    def written(self) -> str:
        """Return all that follows the id on its line."""
        return " ".join(filter(None, [self.text, *(tag.written for tag in self.tags)]))


class SharedEntry(Entry):
    """An entry of a shared set. Its id is `FOLDER:ID`, and its file is named from the root.

    Its `#paths` already include those of its scope, since that scope is not one of this bank's.
    """

    __slots__ = ()

    @property
    def folder(self) -> str:
        return self.id.rpartition(":")[0]

    @property
    def own_id(self) -> str:
        """Return the id that it has in its own set."""
        return self.id.rpartition(":")[2]

    @property
    def layer(self) -> str:
        return Entry(self.own_id, *self[1:]).layer

    @property
    def scope(self) -> str:
        return GLOBAL

    @property
    def citation(self) -> str:
        return self.id


def make_tag(name: str, value: str, beside: str = "") -> Tag:
    """Spell a tag so that no stray backtick in `beside`, the entry's text, pairs with its own."""
    if not value:
        return Tag(name, "", f"#{name}")
    if name not in ("reason", "forbid", "forbid-text") and re.fullmatch(_PLAIN_VALUE, value):
        return Tag(name, value, f"#{name}:{value}")
    stray = without_code(beside)
    taken = set(re.findall("`+", f"{value} {stray}"))
    fence = "`"
    while fence in taken:
        fence += "`"
    pad = " " if value[0] in "` " or value[-1] in "` " else ""
    return Tag(name, value, f"#{name}:{fence}{pad}{value}{pad}{fence}")


def day_in(text: str) -> str | None:
    found = re.search(r"(?<![0-9])([0-9]{4})[-/.]?(0[1-9]|1[0-2])[-/.]?([0-3][0-9])", text)
    return "-".join(found.groups()) if found else None


def text_hash(text: str, digits: int = 4) -> str:
    """Return the last part of an id. It is stored, so the recipe must not change."""
    from hashlib import sha256

    return sha256(text.encode()).hexdigest()[:digits]


def new_entry_id(layer: str, day: str, text: str, taken: Collection[str]) -> str:
    entry_id, attempt = f"{layer}-{day}-{text_hash(text)}", 1
    while entry_id in taken:
        attempt += 1
        if attempt <= _MOST_ATTEMPTS:
            ending = text_hash(f"{text}\n{attempt}")
        else:
            # Four digits can run out, and each copy of a text would retrace all the earlier ones.
            ending = text_hash(f"{text}\n{attempt}\n{len(taken)}", digits=8)
        entry_id = f"{layer}-{day}-{ending}"
    return entry_id


def split_citation(ref: str) -> tuple[str, str]:
    """Return the file, if any, and the id or the end of one, in whatever form it was typed."""
    file, _, name = ref.lstrip(" \t[`*").rstrip(" \t]`*.,").rpartition("#")
    return file.replace("\\", "/").rpartition(".lore/")[2].removeprefix("./"), name


def as_entries(statements: Sequence[Statement]) -> list[Entry]:
    """Return the entries behind some statements, for the commands that check or edit them."""
    entries = []
    for each in statements:
        text, tags = json.loads(each.as_written)
        entries.append(Entry(each.ref, each.file, each.line, text, tuple(map(Tag._make, tags))))
    return entries


def path_of(entry: Entry) -> str:
    """Return the entry's file, named from the repository's root."""
    return entry.file if isinstance(entry, SharedEntry) else f"{BANK}/{entry.file}"


def opt_out_name(ref: str) -> str:
    """Return the name of the file that opts out of `FOLDER:ID`. It is a stored format."""
    return ref.replace("/", "+").replace(":", ".") + ".md"


def _globs(tag: Tag) -> list[str]:
    """Return a tag's globs. A code span holds only one, unless it is plainly a list."""
    globs = split_globs(tag.value)
    if tag.written.endswith("`") and len(globs) > 1:
        is_list = "{" in tag.value or all(re.search(r"[/*]|::", glob) for glob in globs)
        globs = [glob.strip() for glob in globs] if is_list else [tag.value]
    return [glob for glob in globs if glob]
