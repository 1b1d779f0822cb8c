"""Find the original commits inside a squashed message."""

import re
from itertools import pairwise
from typing import NamedTuple

from lore.formats.records.lines import dialect_of, fenced_lines, read_paragraphs

# Squashes of squashes are real; this only stops a crafted message from nesting without end.
_DEEPEST = 8


class Section(NamedTuple):
    subject: str
    lines: list[str]


def split_sections(lines: list[str], depth: int = 0) -> list[Section]:
    """Return the message's own section, then those of the commits it squashed, oldest first."""
    start = next((number for number, line in enumerate(lines) if line.strip()), len(lines))
    subject, *rest = lines[start:] or [""]
    whole = Section(subject.strip(), rest)
    if depth < _DEEPEST and (logged := _split_git_log(whole)):
        own, messages = logged
        return [own, *(part for lines in messages for part in split_sections(lines, depth + 1))]
    return _split_bullets(whole)


def _split_git_log(whole: Section) -> tuple[Section, list[list[str]]] | None:
    """`git merge --squash` quotes each message as `git log` prints it, newest first."""
    lines = whole.lines
    fenced = fenced_lines(lines)
    own: list[str] = []
    messages: list[list[str]] = []
    state = "own"
    for number, (line, following) in enumerate(pairwise([*lines, ""])):
        if (
            following.startswith(("Author:", "Merge:"))
            and re.match(r"commit [0-9a-f]{7,64}\b", line)
            and number not in fenced
        ):
            state = "header"
            messages.append([])
        elif state == "header":
            state = "header" if line.strip() else "quoted"
        elif state == "quoted" and (line.startswith("    ") or not line.strip()):
            messages[-1].append(line[4:])
        else:
            own += [line] if state == "own" else ["", line]
            state = "own"
    return (Section(whole.subject, own), messages[::-1]) if messages else None


def _split_bullets(whole: Section) -> list[Section]:
    """GitHub heads each squashed message with `* subject`, in a paragraph of its own."""
    lines = whole.lines
    fenced = fenced_lines(lines)
    padded = ["", *lines, ""]
    heads = [
        number
        for number, line in enumerate(lines)
        if line.startswith("* ")
        and number not in fenced
        and not padded[number].strip()
        and not padded[number + 2].strip()
    ]
    if not heads:
        return [whole]
    own = Section(whole.subject, lines[: heads[0]])
    sections = [
        Section(lines[start][2:].strip(), lines[start + 1 : end])
        for start, end in pairwise([*heads, len(lines)])
    ]
    titled_by_github = re.search(r"\(#\d+\)$", whole.subject) or "---------" in lines
    opens_with_section = len(heads) > 1 and not any(line.strip() for line in own.lines)
    # Otherwise trailers only after the last bullet mean a loose list in an ordinary body.
    if (titled_by_github and opens_with_section) or any(map(_has_trailers, sections[:-1])):
        return [own, *sections]
    return [own, *sections] if _has_trailers(own) and _has_trailers(sections[-1]) else [whole]


def _has_trailers(section: Section) -> bool:
    paragraphs = read_paragraphs(section.lines, dialect_of(section.lines))
    return any(line.known for paragraph in paragraphs for line in paragraph)
