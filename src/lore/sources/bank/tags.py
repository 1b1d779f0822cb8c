"""Tell an entry's text from its tags, and find the tags that are damaged."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from lore.sources.bank.entry import (
    CHECK_TAGS,
    DAY_TAGS,
    FLAG_TAGS,
    ID,
    REPEATING_TAGS,
    VALUED_TAGS,
    Entry,
    Tag,
    day_in,
)
from lore.text.globs import split_symbol
from lore.text.markdown import span_closers, without_code
from lore.text.plain import shortened

# Outside a code span, Prettier and mdformat take `*` and `_` for emphasis. They turn `src/**/*.py`
# into `src/\*\*/\*.py`, `a/*,b/*` into `a/_,b/_`, and `__init__` into `**init**`.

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
_MARKS = re.compile(r"`+|<!--|#([A-Za-z][A-Za-z_-]*)(:?)")
_TAG_START = re.compile(r"(?<![^\s。.;])|(?<=[^\x00-\x7f])")
_OTHER_COLON = re.compile(r" ?[:=：]")
_TAG_OPENING = re.compile(r"\s#[a-z-]+:`+$")
_WORD = re.compile(r"\S*")
_SPACED_VALUE = re.compile(rf" +(?:[0-9]{{4}}-[0-9-]{{5}}|{ID})(?!\S)")
_EXAMPLES = {
    "paths": "#paths:`src/**`, with one tag for each glob",
    "forbid": "#forbid:`print($$$)`",
    "forbid-text": "#forbid-text:`REGEX`",
    "forbid-dep": "#forbid-dep:`NAME`",
    "forbid-import": "#forbid-import:`NAME`",
    "forbid-rule": "#forbid-rule:`FILE`",
}
_LOOKALIKE = re.compile(
    r"#(?P<name>[A-Za-z][\w-]{2,30})(?P<colon> ?[:=：])?"
    r"|(?<![\w#-])(?P<unmarked>forbid(?:-[a-z]+)?):(?=[`¤])"
)
_LONGEST_QUOTE = 60


def split_tags(written: str) -> tuple[str, tuple[Tag, ...]]:
    """Return the text and the tags. Known tags with a value count anywhere, others at the end."""
    found = list(_candidates(written))
    end = len(written)
    first_known = next((start for start, _, tag in found if tag.name in VALUED_TAGS), end)
    closing: set[int] = set()
    for start, stop, tag in reversed(found):
        is_hashtag = tag.name not in ("", "stale", *FLAG_TAGS) and ":" not in tag.written
        if written[stop:end].strip() or (is_hashtag and start <= first_known):
            break
        closing.add(start)
        end = start
    pieces, tags, at = [], [], 0
    for start, stop, tag in found:
        if start in closing or (tag.name in VALUED_TAGS and tag.value):
            pieces.append(written[at:start].strip())
            tags.append(tag)
            at = stop
    return " ".join(filter(None, [*pieces, written[at:].strip()])), tuple(tags)


def tag_faults(entry: Entry) -> list[str]:
    """Return one sentence for each damaged check or `#paths` tag, with the fix."""
    faults = [sentence for _, sentence in _faults(entry)]
    if not entry.id and is_meant_to_check(entry):
        fix = "put it on its entry's line, or run `lore doctor --fix` to give a bullet an id"
        faults.append(f"this check is on a line with no entry id; {fix}")
    return faults


def is_meant_to_check(entry: Entry) -> bool:
    """Say whether it has a check, or a damaged tag that looks like one."""
    return bool(entry.checks) or any(name in CHECK_TAGS for name, _ in _faults(entry))


def damaged_names(entry: Entry) -> dict[str, str]:
    """Map the name of each damaged kind of tag to one of its faults."""
    return dict(_faults(entry))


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


def has_odd_underscore(globs: str) -> bool:
    """Say whether an underscore stands where emphasis would end, as it seldom does in a name."""
    return bool(re.search(r"__|_(?![\w*?\[{])", re.sub(r"__[^_/,][\w*]{0,80}?__|__\*", "x", globs)))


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


def _candidates(written: str) -> Iterator[tuple[int, int, Tag]]:
    closers = span_closers(written) if "`" in written else {}
    last_comment_end = written.rfind("-->")
    at = 0
    while mark := _MARKS.search(written, at):
        start, at = mark.span()
        if mark[0] == "<!--":
            if at <= last_comment_end:
                at = written.index("-->", at) + 3
                yield start, at, Tag("", "", written[start:at])
        elif mark[1] is None:
            if start in closers and not _is_stray(written, start, closers):
                at = closers[start]
        elif (name := meant_name(mark[1])) and (colon := _OTHER_COLON.match(written, mark.end(1))):
            # A code span shows that a tag was meant, even if no space comes before it.
            is_tag = _TAG_START.match(written, start) or colon.end() in closers
            # What cannot be read stays in the text, where `tag_faults` finds it.
            if is_tag and (read := read_value(name, written, colon.end(), closers)):
                value, at = read
                yield start, at, Tag(name, value, written[start:at])
        elif "_" in mark[1] or not _TAG_START.match(written, start):
            continue
        elif mark[2]:
            value, at = _value(written, at, closers)
            yield start, at, _tag(mark[1].lower(), value, written[start:at])
        elif not written[at : at + 1].strip():
            yield start, at, Tag(mark[1].lower(), "", mark[0])


def _is_stray(written: str, start: int, closers: dict[int, int]) -> bool:
    """Say whether the backtick that would close this one opens the value of a tag."""
    end = closers[start]
    opening = _TAG_OPENING.search(written, max(start, end - 40), end)
    value_end = opening and closers.get(opening.start() + opening[0].index("`"))
    return bool(value_end and not written[value_end : value_end + 1].strip())


def _value(written: str, start: int, closers: dict[int, int]) -> tuple[str, int]:
    if end := closers.get(start):
        return span_content(written[start:end]), end
    word = _SPACED_VALUE.match(written, start) or _WORD.match(written, start)
    assert word
    return word[0].strip(), word.end()


def _tag(name: str, value: str, written: str) -> Tag:
    if name in DAY_TAGS:
        value = day_in(value) or value
    elif name == "superseded-by":
        value = value.strip("[].,;").rpartition("#")[2]
    elif name == "source" and "@" not in value:
        value = value.strip("[].,;").lower()
    return Tag(name, value, written)


def _faults(entry: Entry) -> Iterator[tuple[str, str]]:
    yield from _unread(entry.text)
    for tag in entry.tags:
        if tag.name in REPEATING_TAGS:
            if cause := _damage(tag, entry):
                yield tag.name, _sentence(tag.written, cause, tag.name)
        elif tag.name and tag.name not in VALUED_TAGS:
            yield from _unread(tag.written)


def _sentence(written: str, cause: str, name: str) -> str:
    quote = shortened(written, _LONGEST_QUOTE)
    return f"the tag {quote} {cause}; write it after a space, in the form {_EXAMPLES[name]}"


def _damage(tag: Tag, entry: Entry) -> str | None:
    if not tag.value.strip(" ,!" if tag.name == "paths" else " "):
        return "has no value"
    if tag.name == "paths" and any("\\" in split_symbol(g)[0] for g in tag.value.split(",")):
        return "has a backslash, but folders are separated by /"
    if tag.name == "paths" and re.search(r"(?:^|,)!?(?:[A-Za-z]:|~)/", tag.value):
        return "names a place on one machine, but paths start at the repository's root"
    if tag.written.endswith("`"):
        return None
    if tag.name == "forbid-text" and re.search(r"\\[*_\\]|\*\*", tag.value):
        return "may have been changed by a Markdown formatter"
    if tag.name != "paths":
        return None
    if re.search(r"[\"“”]|^'|;", tag.value):
        return "has a quotation mark or a semicolon in its glob"
    if re.search(r"\*\*[^\W_]+\*\*", tag.value):
        return "has ** where a Markdown formatter may have replaced __"
    if has_odd_underscore(tag.value):
        marks = re.findall(r"(?<![^\W_])_|_(?![^\W_])", without_code(entry.written))
        if len(marks) > 1:
            return "has _ where a Markdown formatter may have replaced *"
    return None


def _unread(text: str) -> Iterator[tuple[str, str]]:
    """Yield the name and fault of everything that looks like a tag but was not read as one."""
    if "#" not in text and "forbid" not in text:
        return
    prose = without_code(text)
    for found in _LOOKALIKE.finditer(prose):
        typed, start = found["name"] or found["unmarked"], found.start()
        name = meant_name(typed)
        word_before = re.split(r"\s", prose[max(0, start - 300) : start])[-1]
        rest = prose[found.end() : found.end() + _LONGEST_QUOTE]
        has_path = bool(re.match(r" ?[^\s*/¤`]*[*/¤`]", rest))
        if found["unmarked"]:
            name, cause = name or "forbid", "lacks its #"
        elif "://" in word_before or re.search(r"\w\.\w+$", word_before):
            continue
        elif not found["colon"]:
            if typed.lower() not in CHECK_TAGS and not (typed == "paths" and has_path):
                continue
            cause = "lacks the colon before its value"
        elif name is None:
            name, cause = _nearest_name(typed), "has a name that lore does not know"
        elif word_before and name == "paths" and not has_path:
            continue
        else:
            cause = _why_unread(word_before, rest.lstrip())
        if name:
            quote = re.split(r"\s+#", text[start : start + 2 * _LONGEST_QUOTE])[0]
            yield name, _sentence(quote, cause, name)


def _why_unread(word_before: str, rest: str) -> str:
    if word_before:
        return "is joined to the text before it"
    if not rest:
        return "has no value"
    if rest[0] == "`":
        return "has a backtick that is never closed"
    if rest[0] in "\"'“‘„«´":
        return "has quotation marks in the place of backticks"
    return "does not show where its value ends"


def _nearest_name(typed: str) -> str | None:
    typed = typed.lower()
    if close := get_close_matches(typed, CHECK_TAGS, n=1, cutoff=0.8):
        return close[0]
    if typed.startswith("forbid"):
        return "forbid"
    return "paths" if sorted(typed) == sorted("paths") or typed in ("pahs", "pths") else None
