"""Where names stand in a project's files, whatever their language."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from lore.project.facts import Spot
from lore.text.source import compile_pattern

_APART = bytes(c if chr(c).isalnum() or c in b"_$" or c > 127 else 32 for c in range(256))
_PROSE = re.compile(
    r"(?i:\.(?:md|mdx|rst|txt|adoc|lock|map|snap|svg|[0-9]))$|-lock\.|(?:^|/)(?:CHANGE|NEWS|README)\w*$"
)
# Below this, searching for each name is quicker than splitting a file into words.
_FEW_NAMES = 10
_LONGEST_SIEVE = 20_000
# The sieve is made anew once the names still sought fall below this share of its own.
_SIEVE_RENEWAL = 0.7
_MOST_OCCURRENCES = 2000
# A name that this many files use, and none defines, comes from a library.
_MOST_USERS = 100
_KEYWORDS = (
    r"def|class|function\*?|fn|func|fun|struct|enum|trait|interface|type|typealias|record|object"
    r"|mod|const|let|var|val|static|define|macro_rules!"
)


class Presence(IntEnum):
    ABSENT = 0
    # Only in prose or comments.
    MENTIONED = 1
    USED = 2
    DEFINED = 3


class Sighting(NamedTuple):
    presence: Presence = Presence.ABSENT
    spot: Spot | None = None


def is_prose(path: str) -> bool:
    return bool(_PROSE.search(path))


def find_names(
    contents: Iterable[tuple[str, bytes | str]], names: Collection[str]
) -> dict[str, Sighting]:
    """The best sighting of each name. Reading stops once all are defined."""
    best = dict.fromkeys(names, Sighting())
    wanted = {name.encode() for name in names}
    users = dict.fromkeys(wanted, 0)
    sieve, sieved = _holds_any(wanted), len(wanted)
    for path, content in contents if wanted else ():
        if len(wanted) < sieved * _SIEVE_RENEWAL:
            sieve, sieved = _holds_any(wanted), len(wanted)
        if isinstance(content, str) or not sieve(content):
            continue
        for word in names_in(content, wanted):
            name = word.decode()
            sighting = sight(path, content, name)
            best[name] = max(best[name], sighting, key=lambda each: each.presence)
            users[word] += sighting.presence == Presence.USED
            if sighting.presence == Presence.DEFINED or users[word] == _MOST_USERS:
                wanted.remove(word)
        if not wanted:
            break
    return best


def _holds_any(words: Collection[bytes]) -> Callable[[bytes], object]:
    """Most files hold none of the names, which RE2 tells in a quarter of a split's time."""
    pattern = "|".join(rf"\Q{word.decode()}\E" for word in sorted(words))
    if len(words) <= _FEW_NAMES or len(pattern) > _LONGEST_SIEVE:
        return bool
    search: Callable[[bytes], object] = compile_pattern(pattern, "the entries' symbols").search
    return search


def names_in(content: bytes, wanted: set[bytes]) -> Collection[bytes]:
    """Those that may be in it; `sight` decides."""
    if b"\0" in content[:512]:
        return ()
    if len(wanted) <= _FEW_NAMES:
        return [word for word in wanted if word in content]
    return wanted.intersection(content.translate(_APART).split())


def sight(path: str, content: bytes, name: str) -> Sighting:
    best, best_at = Presence.ABSENT, 0
    for at, before, after in _occurrences(content, name.encode()):
        is_comment = is_prose(path) or re.search(r"^\s*(?:\*|/\*)|(?:^|\s)(?://|#(?:\s|$))", before)
        presence = Presence.MENTIONED if is_comment else _role(before, after)
        if presence > best:
            best, best_at = presence, at
        if best == Presence.DEFINED or is_prose(path):
            break
    return Sighting(best, Spot(path, content.count(b"\n", 0, best_at) + 1) if best else None)


def enclosures(content: bytes, name: str) -> Iterator[str]:
    """For each definition of a name, what could name its type: a receiver, and the block's head."""
    for at, before, after in _occurrences(content, name.encode()):
        if _role(before, after) != Presence.DEFINED:
            continue
        depth, heads = len(before) - len(before.lstrip()), [before]
        for line in reversed(content[:at].split(b"\n")[:-1]) if depth else ():
            indent = len(line) - len(line.lstrip())
            if indent < depth and re.match(rb"\s*(?!where\b)[A-Za-z]", line):
                heads.append(line.decode(errors="replace"))
                if not (depth := indent):
                    break
        yield " ".join(heads)


def _occurrences(content: bytes, word: bytes) -> Iterator[tuple[int, str, str]]:
    """Where it stands as a whole word, with the rest of its line on either side."""
    at, count = content.find(word), 0
    while at >= 0 and count < _MOST_OCCURRENCES:
        end = at + len(word)
        edges = content[max(at - 1, 0) : at] + content[end : end + 1]
        if not edges.translate(_APART).strip():
            before = content[max(at - 160, 0) : at].rpartition(b"\n")[2]
            after = content[end : end + 160].partition(b"\n")[0]
            yield at, before.decode(errors="replace"), after.decode(errors="replace").rstrip()
        at, count = content.find(word, end), count + 1


def _role(before: str, after: str) -> Presence:
    is_defined = any(
        start.search(before) and end.match(after) for start, end in _definitions()
    ) and not re.match(r"\s*(?:import|from|use|return|await|throw|new|else|yield)\b", before)
    return Presence.DEFINED if is_defined else Presence.USED


@cache
def _definitions() -> list[tuple[re.Pattern[str], re.Pattern[str]]]:
    """What stands before and after a name that is being defined."""
    shapes = [
        (rf"\b(?:{_KEYWORDS})\s+(?:mut\s+|\([^()]*\)\s*)?$", ""),
        # An assignment, a field or a key.
        (
            r"^\s*(?:self\.|this\.|(?:module\.)?exports\.|pub\s+|readonly\s+)?$",
            r"\??\s*(?::|=(?!=))",
        ),
        # A method, where no keyword marks it.
        (r"^\s*(?:[\w<>\[\],.?*&]+\s+)*[*&]?$", r"(?:<[^()]*>)?\([^;]*\{\}?$"),
        (r"^\s*(?:public|private|protected|static|final)\s[\w<>\[\],.?\s]*$", r"\s*[(=;]"),
    ]
    return [(re.compile(start), re.compile(end)) for start, end in shapes]
