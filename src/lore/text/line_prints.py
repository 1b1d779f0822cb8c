"""Give each line of code a number that stays the same when it is only moved or reformatted."""

import re
from collections import Counter
from collections.abc import Iterable
from zlib import crc32

_UNSPACED = str.maketrans("'", '"', " \t\r")
_COMMENT = ("//", "/*", "*/", "* ", "# ", "-- ", "<!--", ";; ")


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


def rewrapped(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Pair the prints of each old line and of what it became, if a hunk only breaks lines anew."""
    before, after = (
        [(re.sub("[,;(){}]", "", squeezed(s)), line_print(s)) for s in side] for side in (old, new)
    )
    if "".join(text for text, _ in before) != "".join(text for text, _ in after):
        return []
    owners = ([number for text, number in side for _ in text] for side in (before, after))
    return sorted(
        {(was, now) for was, now in zip(*owners, strict=True) if was and now and was != now}
    )
