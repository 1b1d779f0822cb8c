"""Find the functions, types and members that entries name but the code no longer has."""

import re
from collections.abc import Iterator, Sequence

from lore.audit.finding import Finding, Subject, missing
from lore.audit.mentions import CODE_SUFFIXES, Mention
from lore.git.file_log import Change
from lore.project.past import Past
from lore.project.symbols import (
    Presence,
    Sighting,
    enclosures,
    find_names,
    is_prose,
    names_in,
    sight,
)
from lore.sources.bank.layout import BANK
from lore.sources.mirrors import MIRROR_TARGETS
from lore.tree import Tree, is_vendored

_TYPE = r"\b[A-Z]\w*"
_DECLARATION = (
    r"(?m)^[ \t]*(?:\w+(?:\(\w+\))? )*(?:class|interface|trait|impl|object|struct)\b[^{\n]*"
)
_GO_STRUCT = r"(?m)^type (\w+) struct \{([^}]*)"

# A type, and a member's name.
_Member = tuple[str, str]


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


def _is_code(path: str) -> bool:
    return path.rpartition(".")[2] in CODE_SUFFIXES and not is_vendored(path)


def _holders(content: bytes, name: str) -> set[str]:
    return {word for head in enclosures(content, name) for word in re.findall(_TYPE, head)}


def _once_had(members: set[_Member], past: Past) -> dict[_Member, Change]:
    """Map each member to the last change of a file in which its type still had it."""
    found: dict[_Member, Change] = {}
    owners = {owner.encode() for owner, _ in members}
    for change, content in past.contents(_is_code) if members else ():
        present = names_in(content, owners)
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
            for name in map(bytes.decode, names_in(content, wanted)):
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


# Maps a name to its changes, newest first, each with the name's presence before the change.
_Earlier = dict[str, list[tuple[Change, Presence]]]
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


def missing_symbols(subjects: Sequence[Subject], tree: Tree, past: Past) -> Iterator[Finding]:
    mentions = {subject: subject.symbols for subject in subjects}
    every = [mention for each in mentions.values() for mention in each]
    earlier = _lost_by_their_files({mention.name for mention in every}, tree, past)
    # Any other name can give no finding, so it is not looked for.
    names = {name for m in every if m.is_sure for name in (m.name, m.owner) if name} | {*earlier}
    named = {m.name for s in subjects if mentions[s] and "/" in s.lowered for m in s.paths}
    files = [
        path
        for path in tree.files
        if not (is_vendored(path) or path.startswith(f"{BANK}/") or path in MIRROR_TARGETS)
    ]
    files.sort(key=lambda path: path not in named)
    stems = {path.rpartition("/")[2].partition(".")[0] for path in (*files, *tree.folders)}
    now = find_names(tree.contents(files), names)
    for subject in subjects:
        for mention in mentions[subject]:
            if mention.name not in now:
                continue
            finding = _removed(subject, mention, now[mention.name], earlier, past)
            is_unknown = not finding and mention.name not in stems
            if is_unknown and _was_never_there(subject, mention, now):
                finding = missing(subject.entry, f"`{mention.name}`", "no file holds")
            if finding:
                yield finding
                break


def _lost_by_their_files(names: set[str], tree: Tree, past: Past) -> _Earlier:
    wanted = {name.encode() for name in names}
    found: _Earlier = {}
    current: dict[tuple[str, str], Presence] = {}
    later_names: dict[str, str | None] = {}
    for change in past.changes:
        if change.new_path != change.path:
            later_names[change.path] = later_names.get(change.new_path or "", change.new_path)
    for change, content in past.contents(lambda path: not is_prose(path)) if wanted else ():
        if not (words := names_in(content, wanted)):
            continue
        path = change.path if change.path in tree else later_names.get(change.path) or ""
        today = None
        for name in map(bytes.decode, words):
            if (path, name) not in current:
                today = today or next(tree.contents([path]))[1]
                held = sight(path, today, name) if isinstance(today, bytes) else Sighting()
                current[path, name] = held.presence
            if current[path, name] < Presence.DEFINED:
                before = sight(change.path, content, name).presence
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
        was_ours = before == Presence.DEFINED and change.path.rpartition(".")[2] in CODE_SUFFIXES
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
    """Whether no file holds the name, although the entry presents it as the project's own."""
    if mention.owner:
        is_ours = now.get(mention.owner, Sighting()).presence == Presence.DEFINED
    else:
        has_home = any(path.is_sure for path in subject.paths)
        is_claimed = has_home or bool(re.search(_AS_OURS, subject.lowered))
        is_ours = is_claimed and not _is_borrowed(subject, mention)
    return mention.is_sure and is_ours and now[mention.name].presence == Presence.ABSENT
