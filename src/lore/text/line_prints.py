"""Give each line of code a number that stays the same when it is only moved or reformatted."""

import re
from collections import Counter
from collections.abc import Iterable
from zlib import crc32

_UNSPACED = str.maketrans("'", '"', " \t\r")
_COMMENT = ("//", "/*", "*/", "* ", "# ", "-- ", "<!--", ";; ")
# In a hunk of at most so many old lines, one lives on in a new line that shares enough words.
_MOST_PAIRED, _ALIKE = 6, 0.4

# The prints of an old line, of the line that it became, and of the words that it gained. Those
# are None if the line was only broken anew.
Rewrite = tuple[int, int, list[int] | None]


def squeezed(line: str) -> str:
    return line.translate(_UNSPACED).rstrip(",;")


def line_print(line: str) -> int:
    """Return a number that is odd for code, even for a comment, and 0 for a line with no word."""
    bare = squeezed(line)
    if not bare.strip('{}()[]*/#\\-=<>"`'):
        return 0
    even = crc32(bare.encode(errors="replace")) // 4 * 2
    return even if line.lstrip().startswith(_COMMENT) else even + 1


def is_code(number: int) -> bool:
    """Say whether a print stands for a line of code, and not for a comment or a blank."""
    return number % 2 == 1


def code_prints(lines: Iterable[str]) -> list[int]:
    """Return in order the prints of those lines that are code."""
    return list(filter(is_code, map(line_print, lines)))


def copies(wanted: Iterable[str], lines: Iterable[str]) -> Counter[int]:
    """Count how often each wanted line is among the lines, by print."""
    bare = {squeezed(line): line_print(line) for line in wanted}
    every = (line.rstrip(",;") for line in "\n".join(lines).translate(_UNSPACED).split("\n"))
    return Counter(bare[line] for line in every if line in bare)


def function_print(heading: str) -> int:
    """Return a number for the function in a hunk's heading, whatever its signature."""
    if not heading.strip():
        return 0
    named = re.search(
        r"(\w+)(?:<[^(]*>)?\s*\(", re.sub(r"^\s*(?:func|pub) ?\(.*?\)", "", heading[:200])
    )
    return crc32((named[1] if named else heading.strip()).encode(errors="replace")) >> 1


def word_prints(line: str) -> set[int]:
    return {crc32(word.encode(errors="replace")) for word in re.findall(r"\w+", line)}


def rewrites(old: list[str], new: list[str]) -> list[Rewrite]:
    """Pair the old lines of a hunk with the new ones in which they live on."""
    if len(old) != len(new) and (pairs := _rewrapped(old, new)):
        return [(was, now, None) for was, now in pairs]
    if len(old) > _MOST_PAIRED or len(new) > 2 * _MOST_PAIRED:
        return []
    before = {line_print(line): word_prints(line) for line in old}
    after = {line_print(line): word_prints(line) for line in new}
    found: list[Rewrite] = []
    for was in filter(is_code, before.keys() - after.keys()):
        now = max(sorted(after), key=lambda each: likeness(before[was], after[each]))
        if is_code(now) and now not in before and likeness(before[was], after[now]) >= _ALIKE:
            found.append((was, now, sorted(after[now].difference(*before.values()))))
    return sorted(found)


def likeness(words: set[int], others: set[int]) -> float:
    return len(words & others) / (len(words | others) or 1)


def _rewrapped(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    before, after = (
        [(re.sub("[,;(){}]", "", squeezed(s)), line_print(s)) for s in side] for side in (old, new)
    )
    if "".join(text for text, _ in before) != "".join(text for text, _ in after):
        return []
    owners = ([number for text, number in side for _ in text] for side in (before, after))
    return sorted(
        {(was, now) for was, now in zip(*owners, strict=True) if was and now and was != now}
    )
