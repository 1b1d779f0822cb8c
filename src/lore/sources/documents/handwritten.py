"""Blank the parts of a rule file that a tool wrote, and respell its tags as headings."""

import re

from lore.sources.documents.inline import LAYOUT_TAG
from lore.sources.mirrors import HEADING, POINTERS
from lore.sources.records.lines import fenced_lines
from lore.text.markdown import without_code

# A marker is a line of its own, and a notice that the file is generated is near the top.
_LONGEST_MARKER = 300
_NOTICE_LINES = 12
_NOTICE = (
    r"(?i)\W*(?:(?:note|warning|important|do not (?:edit|modify)(?: \w+){0,3})\W+)?"
    r"(?:this (?:file|document) (?:is|was|has been) |code )?(?:auto(?:matically)?[- ]?)?generated"
    r"(?! (?:files|code|types|sources|output|clients?)\b)"
)
_HANDS_OFF = r"(?i)(?:do not|don't|never) (?:\w+ )?(?:edit|modify)|overwritten|by ruler"
_OPENS, _CLOSES = r"(?i)\b(?:start|begin)\b", r"(?i)\b(?:end|stop)\b|^<!-- ?/"
# These pairs mark the team's own text.
_OWN_BLOCK = r"(?i)manual|custom|\buser|project[- ]specific|prettier|lint|spell|snippet|\bteam"
_SKIPPED_TAGS = r"(?i)[\w-]*(?:examples?|boost-guidelines|mem-context|skills_system|persona)|del|s"


def handwritten(text: str) -> tuple[str, str | None]:
    """Blank all that a tool wrote, keeping line numbers. Also return why nothing is left."""
    lines = re.sub(r"\r\n?", "\n", text).split("\n")
    fenced = fenced_lines(lines)
    marks = {
        at: line.strip()
        for at, line in enumerate(lines)
        if at not in fenced and line.strip() and len(line) <= _LONGEST_MARKER
    }
    blanked = 0
    pointers = [(at, at + 1) for at, line in marks.items() if line in POINTERS.values()]
    for start, end in sorted(
        [*_marked_blocks(marks), *_older_mirror(marks, len(lines)), *pointers]
    ):
        for at in range(max(start, blanked), end):
            lines[at] = ""
        blanked = max(blanked, end)
    top = [marks[at] for at, line in enumerate(lines[:_NOTICE_LINES]) if line and at in marks]
    notices = (at for at, line in enumerate(top) if re.match(_NOTICE, line) and line[:2] != "- ")
    if any(re.search(_HANDS_OFF, " ".join(top[max(0, at - 1) : at + 2])) for at in notices):
        return "", "a tool generated it"
    is_open = False
    for at, line in enumerate(lines):
        if is_open or at not in fenced:
            line, is_open = _uncommented(line, is_open)
            lines[at] = _tag_as_heading(line)
    return "\n".join(lines), None


def _marked_blocks(marks: dict[int, str]) -> list[tuple[int, int]]:
    opened: dict[str, int] = {}
    spans = []
    for at, line in marks.items():
        if tag := re.fullmatch(rf"<(/?)({_SKIPPED_TAGS[4:]})(?: [^<>]*)?>", line, re.I):
            name, closes = tag[2], bool(tag[1])
        elif line.startswith(("<!--", "# BEGIN", "# END")) and not re.search(_OWN_BLOCK, line):
            words = line.replace("_", " ")
            closes = bool(re.search(_CLOSES, words)) and not re.search(_OPENS, words)
            # The opening marker often says more than the closing one, so the first word pairs them.
            names = re.findall(r"\w+", re.sub(rf"{_OPENS}|\b(?:end|stop|of)\b", "", words).lower())
            name = names[0] if names else ""
        else:
            continue
        if not closes:
            if tag or re.search(_OPENS, line.replace("_", " ")) or " " not in line[5:-4]:
                opened[name] = at
        elif name in opened:
            spans.append((opened.pop(name), at + 1))
    return spans


def _older_mirror(marks: dict[int, str], count: int) -> list[tuple[int, int]]:
    """Find lore's section in a mirror without markers: from its heading to the user's notes."""
    start = next((at for at, line in marks.items() if line.startswith(HEADING)), None)
    if start is None:
        return []
    ends = (at for at, line in marks.items() if re.match(r"(?i)## +My notes|<!-- LORE:END", line))
    return [(start, next((at for at in ends if at > start), count))]


def _uncommented(line: str, is_open: bool) -> tuple[str, bool]:
    if not is_open and "<!--" not in line:
        return line, False
    visible, kept, at = without_code(line), [], 0
    while (found := (line if is_open else visible).find("-->" if is_open else "<!--", at)) >= 0:
        kept.append("" if is_open else line[at:found])
        at, is_open = found + (3 if is_open else 4), not is_open
    return "".join(kept) + ("" if is_open else line[at:]), is_open


def _tag_as_heading(line: str) -> str:
    """Respell a tag such as `<rules>` as a heading, since agents read it as a section."""
    bare = line.strip()
    # In a guide in plain text, these lines are C and not headings.
    if re.match(
        r"# +(?:endif$|else$|(?:(?:el)?if|ifn?def|define|undef) [A-Z_!]{2}|include [<\"])", bare
    ):
        return ""
    if not bare.startswith("<") or len(bare) > _LONGEST_MARKER:
        return line
    if summary := re.fullmatch(r"(?:<details[^<>]*>\s*)?<summary>(.*)</summary>", bare):
        return "###### " + re.sub(r"<[^<>]*>", "", summary[1])
    if not (tag := re.fullmatch(r"<(/?)([\w-]+)( [^<>]*)?/?>", bare)):
        return line
    if re.fullmatch(LAYOUT_TAG, bare) and bare != "</details>":
        return ""
    condition = re.search(r'\b(if|when)="([^"]*)"', tag[3] or "")
    title = " ".join(condition.groups()) if condition else tag[2].replace("_", " ")
    return "######" if tag[1] else f"###### {title.capitalize()}"
