"""Find the functions, types and members that entries name but the code no longer has."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from lore.audit.finding import Finding, Subject, missing
from lore.audit.mentions import Mention, is_code_file
from lore.audit.past import Past
from lore.git.file_log import Change
from lore.project.facts import Spot
from lore.sources.bank.layout import BANK
from lore.sources.mirrors import MIRROR_TARGETS
from lore.text.source import compile_pattern
from lore.tree import Tree, is_vendored

_TYPE = r"\b[A-Z]\w*"
_DECLARATION = (
    r"(?m)^[ \t]*(?:\w+(?:\(\w+\))? )*(?:class|interface|trait|impl|object|struct)\b[^{\n]*"
)
_GO_STRUCT = r"(?m)^type (\w+) struct \{([^}]*)"
# A type, and a member's name.
_Member = tuple[str, str]
_AS_OURS = (
    r"(?i)\b(?:through|our|own|helpers?|wrappers?|defined|defines|lives?|exports?|exported"
    r"|entry point|(?:handled|done|built|made|computed|validated|parsed) (?:by|in))\b"
)
_AS_THEIRS = r"(?i)\b(?:built-?ins?|native|standard|stdlib|global|library|framework|browser)\b"
# Entries often recommend these built-in names, which no project defines itself.
_WELL_KNOWN = (
    r"use[A-Z]\w+|structuredClone|fetch|(?:set|clear)(?:Timeout|Interval|Immediate)|queueMicrotask"
    r"|(?:en|de)codeURI\w*|parse(?:Int|Float)|request\w+(?:Frame|Callback)|(?:local|session)Storage"
    r"|AbortController|URL\w*|print|open|isinstance|[gs]etattr"
)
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
# What stands before and after a name that is being defined.
_DEFINITIONS = [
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


class Presence(IntEnum):
    ABSENT = 0
    # Only in prose or comments.
    MENTIONED = 1
    USED = 2
    DEFINED = 3


class Sighting(NamedTuple):
    presence: Presence = Presence.ABSENT
    spot: Spot | None = None


# Maps a name to its changes, newest first, each with the name's presence before the change.
_Earlier = dict[str, list[tuple[Change, Presence]]]


def missing_members(subjects: Sequence[Subject], tree: Tree, past: Past) -> Iterator[Finding]:
    named = [
        (subject, (mention.owner, mention.name))
        for subject in subjects
        for mention in subject.symbols
        if mention.owner[:1].isupper()
    ]
    had = _once_had({member for _, member in named}, past)
    gone = _lacking(set(had), tree) if had else set()
    for subject, member in named:
        if member in gone and past.follows(change := had[member], subject.entry):
            fate = f"was removed from {change.path} {change.when}"
            yield missing(subject.entry, f"`{'.'.join(member)}`", fate, change.path)


def missing_symbols(subjects: Sequence[Subject], tree: Tree, past: Past) -> Iterator[Finding]:
    every = [mention for subject in subjects for mention in subject.symbols]
    earlier = _lost_by_their_files({mention.name for mention in every}, tree, past)
    # Any other name can give no finding, so it is not looked for.
    names = {name for m in every if m.is_sure for name in (m.name, m.owner) if name} | {*earlier}
    named = {m.name for s in subjects for m in s.paths}
    files = [
        path
        for path in tree.files
        if not (is_vendored(path) or path.startswith(f"{BANK}/") or path in MIRROR_TARGETS)
    ]
    # The search for a name ends at its definition, which is likeliest in a file that is named.
    files.sort(key=lambda path: path not in named)
    stems = {path.rpartition("/")[2].partition(".")[0] for path in (*files, *tree.folders)}
    now = find_names(tree.contents(files), names)
    for subject in subjects:
        for mention in subject.symbols:
            if mention.name not in now:
                continue
            finding = _removed(subject, mention, now[mention.name], earlier, past)
            is_unknown = not finding and mention.name not in stems
            if is_unknown and _was_never_there(subject, mention, now):
                finding = missing(subject.entry, f"`{mention.name}`", "no file holds")
            if finding:
                yield finding
                break


def find_names(
    contents: Iterable[tuple[str, bytes | str]], names: Collection[str]
) -> dict[str, Sighting]:
    """Return the best sighting of each name. Reading stops once all are defined."""
    best = dict.fromkeys(names, Sighting())
    wanted = {name.encode() for name in names}
    users = dict.fromkeys(wanted, 0)
    sieve, sieved = _holds_any(wanted), len(wanted)
    for path, content in contents if wanted else ():
        if len(wanted) < sieved * _SIEVE_RENEWAL:
            sieve, sieved = _holds_any(wanted), len(wanted)
        if isinstance(content, str) or not sieve(content):
            continue
        for word in _names_in(content, wanted):
            name = word.decode()
            sighting = _sight(path, content, name)
            best[name] = max(best[name], sighting, key=lambda each: each.presence)
            users[word] += sighting.presence == Presence.USED
            if sighting.presence == Presence.DEFINED or users[word] == _MOST_USERS:
                wanted.remove(word)
        if not wanted:
            break
    return best


def _is_code(path: str) -> bool:
    return is_code_file(path) and not is_vendored(path)


def _holders(content: bytes, name: str) -> set[str]:
    return {word for head in _enclosures(content, name) for word in re.findall(_TYPE, head)}


def _once_had(members: set[_Member], past: Past) -> dict[_Member, Change]:
    """Map each member to the last change of a file in which its type still had it."""
    found: dict[_Member, Change] = {}
    owners = {owner.encode() for owner, _ in members}
    for change, content in past.contents(_is_code) if members else ():
        present = _names_in(content, owners)
        for owner, name in members - found.keys() if present else ():
            if owner.encode() in present and owner in _holders(content, name):
                found[owner, name] = change
    return found


def _lacking(members: set[_Member], tree: Tree) -> set[_Member]:
    """Return the members that their type no longer has in any file, nor inherits."""
    holders: dict[str, set[str]] = {name: set() for _, name in members}
    wanted = {name.encode() for name in holders}
    files = list(filter(_is_code, tree.files))
    for _, content in tree.contents(files):
        if isinstance(content, bytes):
            for name in map(bytes.decode, _names_in(content, wanted)):
                holders[name] |= _holders(content, name)
    lost = {(owner, name) for owner, name in members if owner not in holders[name]}
    bases = _bases(tree, files) if lost else {}

    def inherits(owner: str, name: str) -> bool:
        family = [owner]
        for each in family:
            family += bases.get(each, set()).difference(family)
        return not holders[name].isdisjoint(family)

    return {member for member in lost if not inherits(*member)}


def _bases(tree: Tree, files: list[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for _, content in tree.contents(files):
        text = content.decode(errors="replace") if isinstance(content, bytes) else ""
        for head in re.findall(_DECLARATION, text):
            # Rust names the trait first: `impl Priced for Cart`.
            if types := re.findall(_TYPE, " ".join(reversed(head.split(" for ")))):
                found.setdefault(types[0], set()).update(types[1:])
        for name, fields in re.findall(_GO_STRUCT, text):
            found.setdefault(name, set()).update(re.findall(r"(?m)^\s*\*?(\w+)$", fields))
    return found


def _lost_by_their_files(names: set[str], tree: Tree, past: Past) -> _Earlier:
    wanted = {name.encode() for name in names}
    found: _Earlier = {}
    current: dict[tuple[str, str], Presence] = {}
    for change, content in past.contents(lambda path: not _is_prose(path)) if wanted else ():
        if not (words := _names_in(content, wanted)):
            continue
        path = past.name_today(change.path)
        today = None
        for name in map(bytes.decode, words):
            if (path, name) not in current:
                today = today or next(tree.contents([path]))[1]
                held = _sight(path, today, name) if isinstance(today, bytes) else Sighting()
                current[path, name] = held.presence
            if current[path, name] < Presence.DEFINED:
                before = _sight(change.path, content, name).presence
                if before > max(current[path, name], Presence.MENTIONED):
                    found.setdefault(name, []).append((change, before))
    return found


def _removed(
    subject: Subject, mention: Mention, now: Sighting, earlier: _Earlier, past: Past
) -> Finding | None:
    what = f"`{mention.name}`"
    # The file that defined it comes before those that used it.
    for change, before in sorted(earlier.get(mention.name, ()), key=lambda each: -each[1]):
        # Advice on a function from elsewhere stays true when its last call goes.
        if before == Presence.USED and _is_borrowed(subject, mention):
            continue
        # A plain word that was merely in use proves nothing.
        was_ours = before == Presence.DEFINED and is_code_file(change.path)
        is_gone = before > now.presence and (was_ours or not _is_plain(mention))
        has_left = was_ours and subject.names_file(change.path)
        is_sure = mention.is_sure and now.presence < Presence.USED
        if (is_gone or has_left) and (is_sure or past.follows(change, subject.entry)):
            fate = f"was removed from {change.path} {change.when}"
            fate += "" if is_gone else f"; {now.spot} defines that name"
            return missing(subject.entry, what, fate, change.path)
    return None


def _is_plain(mention: Mention) -> bool:
    return mention.name.isalpha() and mention.name[1:].islower() and not mention.is_sure


def _is_borrowed(subject: Subject, mention: Mention) -> bool:
    return bool(re.fullmatch(_WELL_KNOWN, mention.name) or re.search(_AS_THEIRS, subject.lowered))


def _was_never_there(subject: Subject, mention: Mention, now: dict[str, Sighting]) -> bool:
    """Say whether no file holds the name, although the entry presents it as the project's."""
    if mention.owner:
        is_ours = now.get(mention.owner, Sighting()).presence == Presence.DEFINED
    else:
        has_home = any(path.is_sure for path in subject.paths)
        is_claimed = has_home or bool(re.search(_AS_OURS, subject.lowered))
        is_ours = is_claimed and not _is_borrowed(subject, mention)
    return mention.is_sure and is_ours and now[mention.name].presence == Presence.ABSENT


def _is_prose(path: str) -> bool:
    return bool(_PROSE.search(path))


def _holds_any(words: Collection[bytes]) -> Callable[[bytes], object]:
    """Return a test for whether a file holds any of the words."""
    # Most files hold none, which RE2 tells in a quarter of the time that a split takes.
    pattern = "|".join(rf"\Q{word.decode()}\E" for word in sorted(words))
    if len(words) <= _FEW_NAMES or len(pattern) > _LONGEST_SIEVE:
        return bool
    search: Callable[[bytes], object] = compile_pattern(pattern, "the entries' symbols").search
    return search


def _names_in(content: bytes, wanted: set[bytes]) -> Collection[bytes]:
    """Return the names that the content may hold. `_sight` decides whether it does."""
    if b"\0" in content[:512]:
        return ()
    if len(wanted) <= _FEW_NAMES:
        return [word for word in wanted if word in content]
    return wanted.intersection(content.translate(_APART).split())


def _sight(path: str, content: bytes, name: str) -> Sighting:
    best, best_at = Presence.ABSENT, 0
    for at, before, after in _occurrences(content, name.encode()):
        is_comment = _is_prose(path) or re.search(
            r"^\s*(?:\*|/\*)|(?:^|\s)(?://|#(?:\s|$))", before
        )
        presence = Presence.MENTIONED if is_comment else _role(before, after)
        if presence > best:
            best, best_at = presence, at
        if best == Presence.DEFINED or _is_prose(path):
            break
    return Sighting(best, Spot(path, content.count(b"\n", 0, best_at) + 1) if best else None)


def _enclosures(content: bytes, name: str) -> Iterator[str]:
    """Yield what could name the type of each definition: a receiver, and the block's head."""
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
    """Yield where it stands as a whole word, with the rest of its line on either side."""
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
        re.search(start, before) and re.match(end, after) for start, end in _DEFINITIONS
    ) and not re.match(r"\s*(?:import|from|use|return|await|throw|new|else|yield)\b", before)
    return Presence.DEFINED if is_defined else Presence.USED
