"""Tell an entry's text from its tags."""

import re
from collections.abc import Iterator

from lore.formats.bank.entry import DAY_TAGS, ID, VALUED_TAGS, Tag, day_in
from lore.formats.bank.tag_values import meant_name, read_value, span_content
from lore.text.code_spans import span_closers

_MARKS = re.compile(r"`+|<!--|#([A-Za-z][A-Za-z_-]*)(:?)")
_TAG_START = re.compile(r"(?<![^\s。.;])|(?<=[^\x00-\x7f])")
_OTHER_COLON = re.compile(r" ?[:=：]")
_TAG_OPENING = re.compile(r"\s#[a-z-]+:`+$")
_WORD = re.compile(r"\S*")
_SPACED_VALUE = re.compile(rf" +(?:[0-9]{{4}}-[0-9-]{{5}}|{ID})(?!\S)")


def split_tags(written: str) -> tuple[str, tuple[Tag, ...]]:
    """Return the text and the tags. Known tags with a value count anywhere, others at the end."""
    found = list(_candidates(written))
    end = len(written)
    first_known = next((start for start, _, tag in found if tag.name in VALUED_TAGS), end)
    closing: set[int] = set()
    for start, stop, tag in reversed(found):
        is_hashtag = tag.name not in ("", "pin", "stale") and ":" not in tag.written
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
    """Whether the backtick that would close this one opens the value of a tag."""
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
