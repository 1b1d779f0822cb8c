"""Find the commits whose heart an edit singles out: one statement, a flag, or a removed line.

`undone.py` asks whether most of a commit goes. This asks the reverse: whether most of what one
hunk takes out, or puts back, was one commit's work.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore.brief.edits import Edit, NetChange
from lore.git.diff import Hunk
from lore.index.file_history import PastCommit
from lore.text.line_prints import copies, function_print, is_code, line_print, word_prints

# A commit must have written this share of the lines that a hunk loses or gains.
_SINGLED_OUT = 0.5
# An edit that loses more lines of the file elsewhere is a rewrite, and singles nothing out.
_MOST_ELSEWHERE = 2
# A statement is replaced, and not lost, if this share of its words is in the code that is gained.
_REPLACED = 0.35
# A line does something if it calls or assigns, or opens with a word that is no import.
_DOES_SOMETHING = r"[(=]|^\s*(?!import |from |use |using |#)\w+(?:\s+\S|;?\s*$)"


class Loss(NamedTuple):
    commit: PastCommit
    # The lines of the edit in which the commit's work is lost.
    lines: list[str]
    # Whether a comment that the commit wrote goes with them.
    has_comment: bool = False


class _Share(NamedTuple):
    """A removed line that a commit wrote, or else changed by adding the `gained` words."""

    line: str
    gained: set[int] | None
    # Whether the line is surely this commit's, and not another copy of one that it wrote.
    is_sure: bool


class Hearts:
    def __init__(self, edit: Edit, past: Sequence[PastCommit], change: NetChange) -> None:
        self._edit, self._past, self._change = edit, past, change
        lines = [line for hunk in edit.hunks for line in (*hunk.removed, *hunk.added)]
        self._copies = copies(lines, edit.old_lines())
        self._new_words = set[int]().union(*(w for h in edit.hunks for w in change.new_code(h)))
        # For each line, the commits that added or removed it, by their place and its function.
        self._added: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._removed: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for place, commit in enumerate(past):
            for function, removed, added in commit.hunks:
                for number in set(added).difference(removed):
                    self._added[number].append((place, function))
                for number in set(removed).difference(added):
                    self._removed[number].append((place, function))

    def losses(self) -> Iterator[Loss]:
        lost = [self._lost_in(hunk) for hunk in self._edit.hunks]
        total = sum(map(len, lost))
        for hunk, lines in zip(self._edit.hunks, lost, strict=True):
            if total - len(lines) <= _MOST_ELSEWHERE:
                yield from self._taken_out(hunk, lines)
                yield from self._put_back(hunk, lines)

    def _lost_in(self, hunk: Hunk) -> list[str]:
        return [line for line in hunk.removed if line_print(line) in self._change.lost]

    def _taken_out(self, hunk: Hunk, lost: list[str]) -> Iterator[Loss]:
        shares: dict[int, dict[int, _Share]] = defaultdict(dict)
        for at, line in enumerate(lost):
            for place, share in self._writers(line, function_print(hunk.heading)):
                if at not in shares[place] or share.is_sure:
                    shares[place][at] = share
        for place, own in sorted(shares.items()):
            sure = [each for each in own.values() if each.is_sure]
            hearts = [e.line for e in sure if self._is_dropped(e) or _loses_its_flag(e, hunk)]
            if hearts and len(own) >= _SINGLED_OUT * len(lost):
                has_comment = any(not is_code(line_print(each.line)) for each in sure)
                yield Loss(self._past[place], hearts, has_comment)

    def _writers(self, line: str, function: int) -> Iterator[tuple[int, _Share]]:
        """Yield the commits that wrote a line, in its present form or an earlier one."""
        is_unique = self._copies[line_print(line)] == 1
        forms = [(line_print(line), -1)]
        for number, newer in forms:
            for place, where in self._added.get(number, ()):
                if place <= newer:
                    continue
                rewrite = next((e for e in self._past[place].rewrites if e[1] == number), None)
                is_sure = is_unique or where == function != 0
                yield place, _Share(line, set(rewrite[2] or ()) if rewrite else None, is_sure)
                if rewrite and is_unique and all(rewrite[0] != known for known, _ in forms):
                    forms.append((rewrite[0], place))

    def _is_dropped(self, share: _Share) -> bool:
        """Say whether a statement that a commit brought in goes, and nothing like it comes."""
        number, words = line_print(share.line), word_prints(share.line)
        return (
            share.gained is None
            and is_code(number)
            and number not in self._change.rewritten
            and len(words & self._new_words) < _REPLACED * len(words)
            and bool(re.search(_DOES_SOMETHING, share.line))
        )

    def _put_back(self, hunk: Hunk, lost: list[str]) -> Iterator[Loss]:
        """Yield the last commit to touch the lines that a hunk gains, if it removed them here."""
        gained = {
            n: s for s in hunk.added if is_code(n := line_print(s)) and n in self._change.gained
        }
        back: dict[int, list[str]] = defaultdict(list)
        for number, line in gained.items():
            if number in self._removed and not self._copies[number] and len(word_prints(line)) > 1:
                place, function = self._removed[number][0]
                if function == function_print(hunk.heading):
                    back[place].append(line)
        for place, lines in sorted(back.items()):
            if len(lines) >= _SINGLED_OUT * max(len(gained), len(lost)):
                yield Loss(self._past[place], lines)


def _loses_its_flag(share: _Share, hunk: Hunk) -> bool:
    """Say whether a line stays as it is, but for the words that a commit added to it."""
    words = word_prints(share.line)
    flag = words.intersection(share.gained or ())
    # One word that gives way to another is only renamed.
    return bool(flag) and any(
        new == words - flag or (len(flag) > 1 and words - new == flag)
        for new in map(word_prints, hunk.added)
    )
