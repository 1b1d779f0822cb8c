"""Read and write the block in an agent's rule file that points to the memory."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lore.platforms import AGENTS, FIRST_MATCH_ORDERS
from lore.sources.bank.layout import BANK, GLOBAL, SUMMARY_FILE
from lore.sources.records.lines import fenced_lines
from lore.text.plain import one_line

MIRROR_TARGETS = tuple(
    dict.fromkeys(file for agent in AGENTS.values() for file in (*agent.legacy_files, *agent.files))
)
AGENTS_IMPORTS = dict(pair for agent in AGENTS.values() for pair in agent.agents_imports.items())

START = "<!-- LORE:START -->"
END = "<!-- LORE:END -->"
HEADING = "## Lore (auto-managed)"
SEPARATOR = "---"
NOTES_HEADING = "## My notes (free edit)"
# The line that leads an agent on to a file which a new mirror hides from it.
POINTERS = {
    file: f"See `{file}` for the rest of this project's instructions."
    for order in FIRST_MATCH_ORDERS
    for file in order
}

INDEX_BYTES = 600
_DESCRIPTION_BYTES = (240, 120, 80, 60, 40, 24)
_INTRODUCTION = f"""\
Before you edit a file, run `lore brief PATH` for the rules that hold there and what was rejected.
To look something up, run `lore query WORDS`.

- Summary: `{SUMMARY_FILE}`
- Whole project: `{BANK}/{GLOBAL}/`
"""
_BOM = "\ufeff"


class Layout(NamedTuple):
    """Offsets into a file's text. `fault` says what keeps it from being a mirror."""

    fault: str = ""
    # What lies between the markers, if they are a sound pair.
    managed: slice | None = None
    after_end: int = 0
    notes_heading: slice | None = None
    # Whether it has a marker or the heading, and so was once a mirror.
    is_lores: bool = True


def read_layout(text: str) -> Layout:
    """Find the markers and the notes' heading. Markers below that heading are the user's text."""
    starts: list[slice] = []
    ends: list[slice] = []
    heading = None
    has_separator = has_heading = False
    for line, span in _structural_lines(text):
        if line == START:
            starts.append(span)
        elif line == END:
            ends.append(span)
        elif re.fullmatch("-{3,}", line):
            has_separator |= bool(ends)
        elif line == HEADING:
            has_heading = True
        elif starts and re.match(r"(?i)## +My notes\b", line):
            heading = span
            break
    if not starts and not ends:
        older = "is an older mirror, without" if has_heading else "has no"
        return Layout(f"{older} LORE:START and LORE:END markers", is_lores=has_heading)
    for marker, found in ((START, starts), (END, ends)):
        if len(found) != 1:
            return Layout(f"has {len(found) or 'no'} `{marker}` lines above the notes")
    if ends[0].start < starts[0].start:
        return Layout("has LORE:END before LORE:START")
    missing = SEPARATOR if heading else NOTES_HEADING
    fault = "" if heading and has_separator else f"has no `{missing}` line after LORE:END"
    return Layout(fault, slice(starts[0].stop, ends[0].start), ends[0].stop, heading)


def refreshed(text: str, managed: slice, index: str) -> str:
    """Replace the index, unless only white space differs, which formatters often change."""
    wanted = f"{HEADING}\n\n{index}"
    if _filled_lines(text[managed]) == _filled_lines(wanted):
        return text
    newline = _newline(text[max(0, managed.start - 2) :])
    return text[: managed.start] + wanted.replace("\n", newline) + text[managed.stop :]


def taken_over(target: str, text: str, index: str) -> str:
    """Turn any text into a mirror by adding to it. An existing section of lore's is reused."""
    newline = _newline(text)
    layout = read_layout(text)
    if layout.managed and text[layout.managed].lstrip().startswith(HEADING):
        if layout.notes_heading:
            at, added = layout.notes_heading.start, f"\n{SEPARATOR}\n\n"
        else:
            at, added = layout.after_end, f"\n{SEPARATOR}\n\n{NOTES_HEADING}\n"
        whole = _ended(text[:at], newline) + added.replace("\n", newline) + text[at:]
        return refreshed(whole, layout.managed, index)
    at = _body_start(text)
    first, notes = text[:at], text[at:]
    added = f"{START}\n{HEADING}\n\n{index}{END}\n\n{SEPARATOR}\n\n{NOTES_HEADING}\n"
    if first.removeprefix(_BOM):
        first = _ended(first, newline)
    else:
        added = _front_matter(target) + added
    return first + (added + ("\n" if notes else "")).replace("\n", newline) + notes


def without_notes(target: str, text: str) -> tuple[str, str]:
    """Return the mirror without its notes, and the notes. Lines that lead to a hidden file stay."""
    heading = read_layout(text).notes_heading
    notes = text[heading.stop :] if heading else ""
    lines = _filled_lines(notes)
    kept = [line for line in lines if line in (AGENTS_IMPORTS.get(target), *POINTERS.values())]
    if lines == kept:
        return text, ""
    newline = _newline(text)
    return text.removesuffix(notes) + "".join(newline + line + newline for line in kept), notes


def has_own_text(target: str, text: str) -> bool:
    """Say whether the file says more than a new mirror does."""
    layout = read_layout(text)
    if layout.managed:
        text = text[: layout.managed.start] + text[layout.managed.stop :]
    lores = {START, END, SEPARATOR, NOTES_HEADING, AGENTS_IMPORTS.get(target)}
    return not lores.issuperset(_filled_lines(text.removeprefix(_BOM)))


def index_text(scopes: Sequence[tuple[str, str]]) -> str:
    """List the scopes. To fit, descriptions are shortened, then dropped, and then names are."""
    if not scopes:
        return _INTRODUCTION
    opening = f"{_INTRODUCTION}- Scopes, in `{BANK}/scopes/`:"
    named = [(_code(name), description) for name, description in sorted(scopes)]
    for size in _DESCRIPTION_BYTES:
        rows = (": ".join(filter(None, [name, _shortened(text, size)])) for name, text in named)
        index = opening + "".join(f"\n  - {row}" for row in rows) + "\n"
        if len(index.encode()) <= INDEX_BYTES:
            return index
    index = f"{opening} {len(named)} in all\n"
    for shown in range(1, len(named) + 1):
        rest = f" and {len(named) - shown} more" if shown < len(named) else ""
        longer = f"{opening} {', '.join(name for name, _ in named[:shown])}{rest}\n"
        if len(longer.encode()) > INDEX_BYTES:
            break
        index = longer
    return index


def _structural_lines(text: str) -> list[tuple[str, slice]]:
    """Return each line with its offsets, leaving out front matter and code."""
    found = list(re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+").finditer(text, _body_start(text)))
    fenced = fenced_lines([line[0] for line in found])
    return [
        (line[0].strip(), slice(*line.span()))
        for number, line in enumerate(found)
        if number not in fenced and not line[0].startswith(("    ", "\t"))
    ]


def _body_start(text: str) -> int:
    """Return the offset after the byte order mark and front matter, which must stay first."""
    start = len(_BOM) if text.startswith(_BOM) else 0
    block = re.compile(r"(?ms)---[ \t]*\r?\n(.*?)^---[ \t]*(?:\r?\n|\Z)").match(text, start)
    if not block or START in block[1].splitlines():
        return start
    # Prose between two horizontal rules is not front matter.
    settings = [line for line in map(str.strip, block[1].splitlines()) if line[:1] not in "#"]
    return block.end() if not settings or re.match(r"[\w\"'.-]+ *:", settings[0]) else start


def _front_matter(target: str) -> str:
    for agent in AGENTS.values():
        for pattern, settings in agent.front_matter.items():
            if re.fullmatch(pattern, target):
                return f"---\n{settings}\n---\n"
    return ""


def _filled_lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def _newline(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def _ended(text: str, newline: str) -> str:
    return text if text.endswith(("\n", "\r")) else text + newline


def _code(name: str) -> str:
    return "`" + _without_markup(name).replace("`", "'") + "`"


def _shortened(description: str, size: int) -> str:
    # Agents take `@path` as an order to load that file.
    text = re.sub(r"(?<![\w`])@", r"\\@", _without_markup(description))
    if len(text.encode()) <= size:
        return text
    return text.encode()[: size - len("…".encode())].decode(errors="ignore").rstrip() + "…"


def _without_markup(text: str) -> str:
    """Return the text as one line that cannot be read as a marker, a comment or a tag."""
    plain = one_line(" ".join(text.split()))
    return re.sub(r"<(?=[A-Za-z/!?])", "&lt;", plain).replace("-->", "--&gt;")
