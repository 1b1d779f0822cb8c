"""`lore-allow: ID reason`, the comment that lets one case of a rule pass."""

import re
from collections.abc import Container, Iterable
from typing import NamedTuple

from lore.sources.bank.entry import split_citation
from lore.text.source import Hit

MARK = "lore-allow:"
# How a line that is only a comment begins, in a file that is not parsed. JSON has no comments, so
# there a member whose value begins with the mark stands for one.
_COMMENT_LINE = r"""\s*(?:[#;%*'!]|//|--|\.\. |<[!%]|[/(]\*|\{[#%/{]|REM |(?:"[^"]*": *)?"?$)"""


class Override(NamedTuple):
    line: int
    reason: str
    # Whether no code stands before it on its line.
    is_alone: bool


class Overrides:
    """The `lore-allow` comments of one file."""

    def __init__(self, text: str, comments: Iterable[Hit] | None) -> None:
        """`comments` is None for a file whose comments cannot be told from the rest."""
        self._found: dict[tuple[str, int], list[Override]] = {}
        lines = text.split("\n")
        if comments is None:
            for number, line in enumerate(lines, start=1):
                if MARK in line:
                    self._read(line, number, bool(re.match(_COMMENT_LINE, line.split(MARK)[0])))
        for comment in comments or ():
            # JSX wraps a comment in braces.
            opens_line = lines[comment.line - 1][: comment.column - 1].strip() in ("", "{")
            for number, line in enumerate(comment.text.split("\n"), start=comment.line):
                self._read(line, number, opens_line or number > comment.line)

    def covering(self, entry_id: str, hit: Hit, lines_hit: Container[int]) -> list[Override]:
        """Return the comments that allow a hit. One beside code or a match covers only its line."""
        # A formatter that wraps a call leaves its comment on the last line.
        # A shared entry may be named with or without its set's folder.
        names = dict.fromkeys([entry_id.lower(), entry_id.lower().rpartition(":")[2]])
        above, first, last = (
            [each for name in names for each in self._found.get((name, line), [])]
            for line in (hit.line - 1, hit.line, hit.end_line)
        )
        leading = [each for each in above if each.is_alone and each.line not in lines_hit]
        return [*leading, *first, *last]

    def names_in_part(self, entry_id: str, hit: Hit) -> bool:
        """Whether a comment beside the match gives only the end of the id, as commands allow."""
        ending = entry_id.lower().rpartition("-")[2]
        return any((ending, line) in self._found for line in (hit.line - 1, hit.line, hit.end_line))

    def _read(self, line: str, number: int, is_alone: bool) -> None:
        for stated in line.split(MARK)[1:]:
            ref, *rest = stated.split(None, 1) or [""]
            reason = re.sub(r"""(?:\*/\}?|-->|[%#]\}|",?)$""", "", "".join(rest).strip())
            key = split_citation(ref.rstrip(":"))[1].lower(), number
            self._found.setdefault(key, []).append(Override(number, reason.strip(" -:"), is_alone))
