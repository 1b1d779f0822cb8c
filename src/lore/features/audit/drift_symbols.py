"""Find the functions, types and constants that entries name but the code no longer has."""

import re
from collections.abc import Iterator, Sequence

from lore.features.audit.finding import Finding, missing
from lore.features.audit.mentions import CODE_SUFFIXES, Mention
from lore.features.audit.subject import Subject
from lore.formats.bank.layout import BANK
from lore.formats.platforms.mirror import MIRROR_TARGETS
from lore.git.removals import Change
from lore.scan.past import Past
from lore.scan.symbols import Presence, Sighting, find_names, is_prose, names_in, sight
from lore.scan.tree import Tree, is_vendored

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
