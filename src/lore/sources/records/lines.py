"""Tell a message's trailers from its prose, and find the commits inside a squashed message."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lore.sources.records.vocabulary import BY_MARK, BY_SCOPED_KEY, LORE, SINGLE, Dialect

_KEYED = re.compile(r"([ \t]*)([A-Za-z][A-Za-z0-9-]*)(\([^()]*\))? ?:(.*)", re.DOTALL)
_ESCAPED_BREAK = re.compile(r"((?:(?:\\r)?\\n){1,4}) {0,8}(?=([A-Za-z-]{3,20})(?:\(\w*\))?:)")
_AFTER_FULL_STOP = re.compile(r"(?:(?<=\.) {1,8}|(?<=。) ?)(?=([A-Za-z-]{3,20}): )")
# Lines that tools and people put beside trailers. They never continue a trailer's value.
_FOOTER = re.compile(
    r"(?i:(?:(?:close|fixe|resolve)[sd]?|fix|refs?|references|see|part of|relate[sd] to):? +"
    r"(?:[\w./-]*#\d+|https?://\S+|[a-z]+-\d+)(?:\.?$|[,;] | and | +#\d))"
    r"|\(cherry picked from commit |(?:🤖 )?Generated with "
    r"|-{3,}$|#(?:\s|$)|\[(?:skip ci|ci skip)]$"
)
_SIGNATURES = ("co-authored-by", "signed-off-by")
# `fix: ...` on its own is the subject of a squashed commit, not a trailer.
_COMMIT_TYPES = "feat fix docs style refactor perf test build ci chore revert".split()  # noqa: SIM905
_SENTENCE_ENDS = (".", "!", "?", ":", ")", "。")
_BULLETS = ("- ", "* ")
# Each trailer cut from a line gets a copy of its indent, so the indent must be bounded.
_WIDEST_INDENT = 100
# Squashes of squashes are real; this only stops a crafted message from nesting without end.
_DEEPEST = 8


class Line:
    """A line of prose or, with a `key`, a trailer and the lines that continue it."""

    # Most lines keep these defaults.
    known = marks_record = is_footer = False
    dialect = LORE

    def __init__(self, text: str, key: str = "", written_key: str = "") -> None:
        self.parts = [text]
        self.key = key
        self.written_key = written_key

    @property
    def value(self) -> str:
        return " ".join(" ".join(self.parts).split())

    @property
    def is_prose(self) -> bool:
        return not (self.key or self.is_footer)


Paragraph = list[Line]


class Section(NamedTuple):
    subject: str
    lines: list[str]


def fenced_lines(lines: list[str]) -> set[int]:
    """Return the numbers of the lines in code fences. A fence that never closes hides nothing."""
    fenced: set[int] = set()
    whole = "\n".join(lines)
    if "```" not in whole and "~~~" not in whole:
        return fenced
    opened, mark = 0, ""
    for number, line in enumerate(lines):
        text = line.strip()
        if mark:
            if text.startswith(mark) and not text.strip(mark[0]):
                fenced.update(range(opened, number + 1))
                mark = ""
        elif text.startswith(("```", "~~~")) and "`" not in text.lstrip("`"):
            opened, mark = number, text[: len(text) - len(text.lstrip(text[0]))]
    return fenced


def dialect_of(lines: list[str]) -> Dialect:
    """Return the dialect of the first foreign mark outside code fences, or else lore's own."""
    whole = "\n".join(lines).lower()
    if not any(mark in whole for mark in BY_MARK):
        return LORE
    fenced = fenced_lines(lines)
    for number, line in enumerate(lines):
        for piece in line.lower().split("\\n"):
            if (key := piece.partition(":")[0].strip()) in BY_MARK and number not in fenced:
                return BY_MARK[key]
    return LORE


def unescape_breaks(line: str, dialect: Dialect) -> list[str]:
    """Split at each literal `\\n` that a known key follows."""
    if "\\n" not in line:
        return [line]

    def as_breaks(found: re.Match[str]) -> str:
        known = found[2].lower() in dialect.keys or found[2].lower() in _SIGNATURES
        return "\n" * found[1].count("n") if known else found[0]

    return _ESCAPED_BREAK.sub(as_breaks, line).split("\n")


def read_paragraphs(lines: list[str], dialect: Dialect) -> list[Paragraph]:
    """Classify the lines that follow a subject."""
    blocks = list(_blocks(lines, dialect))
    paragraphs: list[Paragraph] = []
    seen_known = False
    for number, block in enumerate(blocks):
        introduced = number > 0 and blocks[number - 1][-1][0].endswith(":")
        # Indented trailers under "For example:" are a quotation. Elsewhere they count.
        quoted = introduced and block[0][0][:1].isspace()
        paragraph = [Line(text) for text, _ in block] if quoted else _classify(block, dialect)
        has_known = any(line.known for line in paragraph)
        closes = (seen_known or number == len(blocks) - 1) and not paragraph[0].is_prose
        if not has_known and not closes:
            paragraph = [Line(text) for text, _ in block]
        seen_known |= has_known
        paragraphs.append(paragraph)
    return paragraphs


def split_sections(lines: list[str], depth: int = 0) -> list[Section]:
    """Return the message's own section, then those of the commits it squashed, oldest first."""
    start = next((number for number, line in enumerate(lines) if line.strip()), len(lines))
    subject, *rest = lines[start:] or [""]
    whole = Section(subject.strip(), rest)
    text = "\n".join(["", *rest])
    if depth < _DEEPEST and "\ncommit " in text and (logged := _split_git_log(whole)):
        own, messages = logged
        return [own, *(part for lines in messages for part in split_sections(lines, depth + 1))]
    return _split_bullets(whole) if "\n* " in text else [whole]


def _blocks(lines: list[str], dialect: Dialect) -> Iterator[list[tuple[str, bool]]]:
    """Yield each paragraph as its lines, each paired with whether it is inside a code fence."""
    fenced = fenced_lines(lines)
    block: list[tuple[str, bool]] = []
    for number, line in enumerate(lines):
        if number in fenced:
            block.append((line.rstrip(), True))
            continue
        for piece in unescape_breaks(line, dialect):
            text = piece.rstrip()
            if ". " in text or "。" in text:
                block += [(part, False) for part in _split_run(text, dialect)]
            elif text:
                block.append((text, False))
            elif block:
                yield block
                block = []
    if block:
        yield block


def _split_run(line: str, dialect: Dialect) -> list[str]:
    """Separate trailers that were run together after full stops."""
    cuts = [cut for cut in _AFTER_FULL_STOP.finditer(line) if cut[1].lower() in dialect.keys]
    opens_with_key = line.partition(":")[0].strip().lower() in dialect.keys
    indent = line[: len(line) - len(line.lstrip())]
    if len(cuts) + opens_with_key < 2 or len(indent) > _WIDEST_INDENT:
        return [line]
    starts = [len(indent), *(cut.end() for cut in cuts)]
    ends = [*(cut.start() for cut in cuts), len(line)]
    return [indent + line[start:end] for start, end in zip(starts, ends, strict=True)]


def _classify(block: list[tuple[str, bool]], dialect: Dialect) -> Paragraph:
    margin = len(block[0][0]) - len(block[0][0].lstrip())
    paragraph: Paragraph = []
    listing = False
    for text, is_code in block:
        last = paragraph[-1] if paragraph else None
        line = None if is_code else _trailer(text, margin, dialect, last)
        if line:
            listing = not line.parts[0].strip()
        elif not is_code and _FOOTER.match(text, margin):
            line = Line(text)
            line.is_footer = True
        elif is_code or last is None or not last.key:
            line = Line(text)
        elif listing and text.lstrip().startswith(_BULLETS):
            # `Tested:` over a list: each bullet is a value.
            if not last.value:
                paragraph.pop()
            line = Line(text.lstrip()[2:], last.key, last.written_key)
            line.known, line.dialect = last.known, last.dialect
        elif last.key in SINGLE and not listing and not text[margin : margin + 1].isspace():
            line = Line(text)
        else:
            last.parts.append(text)
            continue
        paragraph.append(line)
    return paragraph


def _trailer(text: str, margin: int, dialect: Dialect, last: Line | None) -> Line | None:
    found = _KEYED.match(text)
    if not found or len(found[1]) > margin:
        return None
    _, name, scope, value = found.groups()
    after_prose = last is not None and last.is_prose
    if scope:
        dialect = BY_SCOPED_KEY.get(name, LORE)
    key = dialect.keys.get(name.lower()) if dialect.is_scoped == bool(scope) else None
    if key is None:
        subject_like = last is None and name in _COMMIT_TYPES
        if scope or after_prose or subject_like or not value[:1].isspace():
            return None
        return Line(value, name, name)
    if last and after_prose and name[0].islower() and not scope:
        previous = last.parts[0].lstrip()
        if not (previous.endswith(_SENTENCE_ENDS) or previous.startswith(_BULLETS)):
            return None
    line = Line(value, key, name)
    line.known = True
    line.dialect = dialect
    line.marks_record = name.lower() in dialect.marks
    return line


def _split_git_log(whole: Section) -> tuple[Section, list[list[str]]] | None:
    """Separate the messages that `git merge --squash` quotes as `git log` does, newest first."""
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
    """Separate the squashed messages that GitHub heads with a paragraph `* subject`."""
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
