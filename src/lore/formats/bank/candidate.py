"""Tidy and complete a statement before it becomes an entry in the bank."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lore.errors import LoreError
from lore.formats.bank.entry import Entry
from lore.formats.bank.layout import parse_layer
from lore.text.globs import split_globs
from lore.text.plain import require_printable

LONGEST_ENTRY = 10_000
COMFORTABLE_ENTRY = 240
_CHOICE = (
    r"(?i)^(?:we )?(?:chose|picked|decided|rejected|selected|switched|adopted|opted)\b"
    r"|\b(?:chosen|picked) over\b|选择了?.*而(?:不|非)|选用|採用|선택"
)
_RULE = (
    r"(?i)\b(?:never|always|must|should|shall|don[’']?t|do not|avoid|forbidden|may not)\b"
    r"|^(?:all|every|no|only|prefer|keep|run|write|put|name|follow|call|add|make|ensure|require"
    r"|validate|wrap|return|log|import|format|sort|test|commit|update|treat|pin)\b"
    r"|必须|禁止|不要|不得|应该|始终|总是|必ず|べき|こと。?$|반드시|금지|해야|항상"
)
_REASON = r"(?i)\b(?:because|instead of|rather than|trade-?off|in favou?r of)\b|\bover \w.*reason"


class Candidate(NamedTuple):
    """A proposed entry. Empty fields are inferred or taken from the one it replaces or refines."""

    text: str
    layer: str | None = None
    scope: str | None = None
    paths: tuple[str, ...] = ()
    replaces: str | None = None
    refines: str | None = None
    # Name and value of `pin`, `source` and the checks.
    tags: tuple[tuple[str, str], ...] = ()


def tidied_candidate(candidate: Candidate) -> Candidate:
    if candidate.replaces and candidate.refines:
        raise LoreError("an entry either replaces or refines another", field="refines")
    for name, value in candidate.tags:
        require_printable(value, name)
        if "\n" in value or (name != "pin" and not value.strip()):
            raise LoreError(f"{name} takes one line of text", field=name)
    return candidate._replace(
        text=tidy_text(candidate.text, "text"),
        layer=None if candidate.layer is None else parse_layer(candidate.layer),
        paths=tuple(dict.fromkeys(_globs(candidate.paths))),
    )


def tidy_text(text: str, field: str) -> str:
    if len(text) > LONGEST_ENTRY:
        raise LoreError(f"the {field} is over the limit of 10,000 characters", field=field)
    text = " ".join(text.lstrip("\ufeff").split())
    require_printable(text, field)
    if not text:
        raise LoreError(f"the {field} is empty", hint="say it in a sentence", field=field)
    return text


def infer_layer(text: str) -> str:
    if re.search(_CHOICE, text):
        return "DEC"
    return "CONV" if re.search(_RULE, text) else "DEC" if re.search(_REASON, text) else "ARCH"


def with_extras(entry: Entry, candidate: Candidate) -> Entry:
    entry = entry.with_paths(candidate.paths) if set(candidate.paths) - set(entry.paths) else entry
    for name, value in candidate.tags:
        entry = entry.with_tag(name, value)
    return entry


def _globs(typed: Iterable[str]) -> Iterator[str]:
    for value in typed:
        for glob in map(str.strip, split_globs(tidy_text(value, "paths"))):
            if ".." in glob.lstrip("!").split("/"):
                hint = "paths are named from the repository's root"
                raise LoreError(f"the path {glob} holds `..`", hint=hint, field="paths")
            if glob:
                yield glob
