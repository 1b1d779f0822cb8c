r"""Read the value of a check or `#paths` tag, also as people type it and formatters leave it.

Outside a code span, Prettier and mdformat take `*` and `_` for emphasis. They turn `src/**/*.py`
into `src/\*\*/\*.py`, `a/*,b/*` into `a/_,b/_`, and `__init__` into `**init**`.
"""

import re

from lore.formats.bank.entry import REPEATING_TAGS

_NAMES = {
    spelling + ending: name
    for name in REPEATING_TAGS
    for spelling in [name.replace("-", "").removesuffix("s")]
    for ending in ("", "s")
} | {"forbiddependency": "forbid-dep"}
_END_OF_VALUE = re.compile(r"\s+(?:#[A-Za-z]|<!--)|\s*$")
_QUOTED = re.compile(r"""(["'“‘„«´])(.{1,2000}?)["'”’“»´](?=[.,;]?(?:\s+#[A-Za-z]|\s*$))""")
_PATH_LIST = re.compile(r"(?:\S*, +(?!#))*\S*")
_MORE_PATHS = re.compile(r"(?: +(?!#)[^\s/*]*[/*]\S*)+(?=\s+#[A-Za-z]|\s*$)")
_ESCAPE = re.compile(r"\\([*_\[\]<>~&$!#|\\])")
_LONE_UNDERSCORE = re.compile(r"(?<![^/,!.])_(?![^/,.])")
_BOLD = r"\*\*(\w+)\*\*"
_BOLD_NAME = re.compile(
    r"\*\*(init|main|tests?|mocks|snapshots|fixtures|generated|pycache|future)\*\*"
)
_LONGEST_BARE_CODE = 2000


def meant_name(typed: str) -> str | None:
    """Return the tag name that a spelling such as `forbid_text` or `path` stands for."""
    return _NAMES.get(re.sub("[-_]", "", typed.lower()))


def span_content(span: str) -> str:
    inner = span.strip("`")
    is_padded = inner[0] == inner[-1] == " " and inner.strip()
    return inner[1:-1] if is_padded else inner


def read_value(name: str, line: str, after: int, closers: dict[int, int]) -> tuple[str, int] | None:
    """Return the value after the colon and where it ends, or None if it is ambiguous."""
    start = after
    while line[start : start + 1] == " ":
        start += 1
    if start == len(line) or (start > after and _END_OF_VALUE.match(line, after)):
        return "", after
    if line[start] == "`":
        end = closers.get(start)
        if end is None or re.match(r"[^\s.,;)。]|, *`", line[end : end + 4]):
            return None
        return span_content(line[start:end]), end
    if quoted := _QUOTED.match(line, start):
        # Straight quotes may be part of the text or the string that is forbidden.
        is_own = name == "forbid-text" or (name == "forbid" and not re.search("[$(]", quoted[2]))
        if is_own and quoted[1] in "\"'":
            return None
        return _restored(name, quoted[2]), quoted.end()
    end = _bare_end(name, line, start)
    if end is None or "`" in line[start:end] or line[start] in "“‘„«´":
        return None
    value = line[start:end]
    if not _END_OF_VALUE.match(line, end):
        is_open_ended = name in ("forbid", "forbid-text") and not value.endswith(")")
        if start > after or is_open_ended or (name == "paths" and _MORE_PATHS.match(line, end)):
            return None
    return _restored(name, value), end


def _bare_end(name: str, line: str, start: int) -> int | None:
    """Return where an unquoted value ends: code at its last bracket, paths after the list."""
    if name == "paths":
        listed = _PATH_LIST.match(line, start)
        if listed and _END_OF_VALUE.match(line, listed.end()):
            return listed.end()
    depth = 0
    for at in range(start, len(line)):
        if line[at].isspace() and depth <= 0:
            return at
        if name == "forbid":
            depth += (line[at] in "([{") - (line[at] in ")]}")
            if depth > 0 and (at - start > _LONGEST_BARE_CODE or line.startswith(" #", at)):
                return None
    return None if depth > 0 else len(line)


def _restored(name: str, value: str) -> str:
    if name == "forbid-text":
        return value
    value = _ESCAPE.sub(r"\1", value)
    if name == "forbid":
        return re.sub(_BOLD, r"__\1__", value)
    value = re.sub(r"::[^,]*", lambda symbol: re.sub(_BOLD, r"__\1__", symbol[0]), value)
    value = re.sub(r"(?<=[\w*])[.,;]$", "", _BOLD_NAME.sub(r"__\1__", value))
    if name != "paths":
        return value
    value = re.sub(", +", ",", value)
    starred, count = _LONE_UNDERSCORE.subn("*", value)
    # Emphasis comes in pairs. One `_` alone may be a real name, as in `.husky/_`.
    return starred if count > 1 and count % 2 == 0 and not has_odd_underscore(starred) else value


def has_odd_underscore(globs: str) -> bool:
    """Whether an underscore stands where emphasis would end, and a file's name seldom has one."""
    return bool(re.search(r"__|_(?![\w*?\[{])", re.sub(r"__[^_/,][\w*]{0,80}?__|__\*", "x", globs)))
