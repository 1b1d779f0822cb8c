"""Checks and `#paths` tags that are damaged, so that a rule would not hold as it was meant."""

import re
from collections.abc import Iterator

from lore.formats.bank.entry import CHECK_TAGS, REPEATING_TAGS, VALUED_TAGS, Entry, Tag
from lore.formats.bank.tag_values import has_odd_underscore, meant_name
from lore.text.code_spans import without_code
from lore.text.globs import split_symbol
from lore.text.plain import shortened

_EXAMPLES = {
    "paths": "#paths:`src/**`, with one tag for each glob",
    "forbid": "#forbid:`print($$$)`",
    "forbid-text": "#forbid-text:`REGEX`",
    "forbid-dep": "#forbid-dep:`NAME`",
    "forbid-import": "#forbid-import:`NAME`",
}
_LOOKALIKE = re.compile(
    r"#(?P<name>[A-Za-z][\w-]{2,30})(?P<colon> ?[:=：])?"
    r"|(?<![\w#-])(?P<unmarked>forbid(?:-[a-z]+)?):(?=[`¤])"
)
_LONGEST_QUOTE = 60


def tag_faults(entry: Entry) -> list[str]:
    """Return one sentence for each damaged check or `#paths` tag, with the fix."""
    faults = [sentence for _, sentence in _faults(entry)]
    if not entry.id and is_meant_to_check(entry):
        fix = "put it on its entry's line, or run `lore doctor --fix` to give a bullet an id"
        faults.append(f"this check is on a line with no entry id; {fix}")
    return faults


def is_meant_to_check(entry: Entry) -> bool:
    """Whether it has a check, or a damaged tag that looks like one."""
    return bool(entry.checks) or any(name in CHECK_TAGS for name, _ in _faults(entry))


def damaged_names(entry: Entry) -> dict[str, str]:
    """Map the name of each damaged kind of tag to one of its faults."""
    return dict(_faults(entry))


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
    from difflib import get_close_matches

    typed = typed.lower()
    if close := get_close_matches(typed, CHECK_TAGS, n=1, cutoff=0.8):
        return close[0]
    if typed.startswith("forbid"):
        return "forbid"
    return "paths" if sorted(typed) == sorted("paths") or typed in ("pahs", "pths") else None
