"""`.lore/SUMMARY.md`: the few entries of each scope and layer that matter most."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from hashlib import sha256

from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import GLOBAL, LAYER_FILES
from lore.text.plain import counted, one_line

ENTRIES_PER_LAYER = 5
_DAY_LINE = r"(?im)^[\ufeff> \t*_]*Last compressed[*_ \t]*:[*_ \t]*([0-9]{4}-[0-9]{2}-[0-9]{2})"
# The file vouches for itself, so that any clone can tell whether someone has edited it.
_SEAL = "<!-- Written by `lore compress`; checksum {} -->"


def summary_text(active: Sequence[Entry], day: str) -> str:
    """Return the summary of some entries, which must come with the most important first."""
    by_scope: dict[str, list[Entry]] = {}
    for entry in active:
        by_scope.setdefault(entry.scope, []).append(entry)
    lines = [
        "# .lore SUMMARY",
        "",
        f"> Last compressed: {day}",
        f"> Total entries: {len(active)} across {counted(len(by_scope), 'scope')}",
    ]
    for scope in sorted(by_scope, key=lambda name: (name != GLOBAL, name)):
        lines += _scope_lines(scope, by_scope[scope])
    body = "\n".join(lines)
    return f"{body}\n\n{_seal(_substance(body))}\n"


def last_compressed(text: str) -> str | None:
    """Return the day on which a summary was written, if it names a real one."""
    found = re.search(_DAY_LINE, text)
    try:
        return date.fromisoformat(found[1]).isoformat() if found else None
    except ValueError:
        return None


def says_the_same(one: str, other: str) -> bool:
    return _substance(one) == _substance(other)


def is_edited(text: str) -> bool:
    """Say whether a summary holds anything that `compress` did not write."""
    lines = _substance(text)
    return bool(lines) and lines[-1] != _seal(lines[:-1])


def _substance(text: str) -> list[str]:
    """Return the lines, less the date and what an editor or a checkout changes unasked."""
    undated = re.sub(_DAY_LINE, "> Last compressed:", text.removeprefix("\ufeff"), count=1)
    return [line.rstrip() for line in undated.splitlines() if line.strip()]


def _seal(lines: list[str]) -> str:
    return _SEAL.format(sha256("\n".join(lines).encode()).hexdigest()[:12])


def _scope_lines(scope: str, entries: list[Entry]) -> Iterator[str]:
    yield ""
    yield f"## Global (`{GLOBAL}/`)" if scope == GLOBAL else f"## Scope: {_inert(scope)}"
    for layer, stem in LAYER_FILES.items():
        ranked = [entry for entry in entries if entry.layer == layer]
        if ranked:
            yield ""
            yield f"### {stem.capitalize()}"
        for entry in ranked[:ENTRIES_PER_LAYER]:
            yield f"- {_inert(entry.text)} — [{_inert(entry.citation)}]"
        if left_out := ranked[ENTRIES_PER_LAYER:]:
            files = ", ".join(sorted({f"`{one_line(entry.file)}`" for entry in left_out}))
            yield ""
            yield f"{len(left_out)} more left out; see {files}."


def _inert(text: str) -> str:
    """Return the text as one line in which HTML is escaped, outside code spans."""
    return re.sub(
        r"\\.|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|<(?=[A-Za-z/!?])",
        lambda found: r"\<" if found[0] == "<" else found[0],
        one_line(text),
    )
