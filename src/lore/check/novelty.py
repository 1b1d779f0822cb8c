"""Tell the findings that a change brings from those that it only keeps, moves or reformats."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence

from lore.check.change import Change, texts_of
from lore.check.checked_file import CheckedFile, Finding
from lore.check.rules import Rule
from lore.text.globs import fixed_folder
from lore.tree import Tree

# Formatters add and remove these: a closing comma or semicolon, and a line's continuation.
_OPTIONAL = re.compile(r"[,;](?=\s*(?:[)\]}]|$))|\\\n")
# The ways in which two findings can be the same. The closest come first, so that of several
# copies the one that is left over is the one that was added.
_LIKENESSES: tuple[Callable[[Finding], Hashable], ...] = (
    lambda each: (each.home, each.above, each.lines, each.below),
    lambda each: (each.home, each.above, each.lines),
    lambda each: (each.home, each.lines, each.below),
    lambda each: (each.home, each.lines),
    lambda each: (each.home, _normalised(each.code)),
    lambda each: (each.doubt, each.above, each.lines, each.below),
    lambda each: (each.doubt, _normalised(each.code)),
)


def surplus(now: Sequence[Finding], before: Sequence[Finding]) -> list[Finding]:
    """Return the findings that are left when each earlier one has cancelled one like it."""
    left, spare = list(now), list(before)
    for likeness in _LIKENESSES:
        if left and spare:
            # Taking out a `lore-allow` comment makes a new violation.
            ours, theirs = (
                [
                    (id(each.breach.rule), each.breach.violation.allowed, likeness(each))
                    for each in side
                ]
                for side in (left, spare)
            )
            left, spare = _unpaired(left, ours, theirs), _unpaired(spare, theirs, ours)
    return left


def brought_by(
    change: Change, found: Sequence[Finding], texts: dict[str, str], judged: Collection[str]
) -> tuple[list[Finding], list[str]]:
    """Return the new findings, and the files whose earlier text cannot be read.

    `found` is all that the `judged` files have now, and `texts` has each file with a finding.
    """
    origins = change.origins(texts)
    earlier = texts_of(change.before, origins.values())
    by_file: dict[str, list[Finding]] = {}
    for each in found:
        by_file.setdefault(each.home, []).append(each)

    def as_before(tree: Tree, path: str, name: str, text: str) -> Iterator[Finding]:
        then, now = CheckedFile(tree, name, text), CheckedFile(tree, path, texts[path])
        for rule in _rules_in(by_file[path]):
            if not _held_before(rule, name, path, change):
                continue
            if text == texts[path]:
                yield from (each for each in by_file[path] if each.breach.rule is rule)
            else:
                # Losing a symbol widens its rule, which must not make the file's old lines new.
                own = then.findings(rule, anywhere=bool(now.lost_symbols(rule)))
                yield from (each._replace(home=path) for each in own)

    read = {path: name for path, name in origins.items() if name in earlier}
    old = [
        each
        for path, name in read.items()
        for each in as_before(change.before, path, name, earlier[name])
    ]
    if new := surplus(found, old):
        counted = {name: _rules_in(by_file[path]) for path, name in read.items()}
        lost = _like(new, change.before, change.earlier_names, counted)
        # Files that were not asked about come first, so that a copy never passes for the original.
        gained = _like(new, change.tree, set(change.files).difference(judged), {})
        new = [each for each in surplus([*gained, *found], [*old, *lost]) if each.home in texts]
    for tree in change.merged:
        theirs = texts_of(tree, texts).items()
        old = [each for path, text in theirs for each in as_before(tree, path, path, text)]
        unmerged = set(surplus(found, old))
        new = [each for each in new if each in unmerged]
    return new, [path for path in origins if path not in read]


def _like(
    new: Sequence[Finding], tree: Tree, paths: Collection[str], counted: Mapping[str, list[Rule]]
) -> Iterator[Finding]:
    """Yield the findings of the files that have a new one's words, but for the `counted` rules."""
    rules, wanted = _rules_in(new), {_words(each.code) for each in new}
    readers = {
        path: [rule for rule in rules if rule not in counted.get(path, ()) and rule.may_read(path)]
        for path in sorted(paths)
    }
    for path, text in texts_of(tree, list(filter(readers.get, readers))).items():
        if any(map(_words(text).issuperset, wanted)):
            file = CheckedFile(tree, path, text)
            yield from (each for rule in readers[path] for each in file.findings(rule))


def _held_before(rule: Rule, old: str, new: str, change: Change) -> bool:
    """Say whether the rule held for a file under its old name, or moved along with it."""
    folders = (fixed_folder(glob.strip("/")) for glob in rule.globs)
    return old == new or rule.may_read(old) or any(change.moved_with(f, old, new) for f in folders)


def _unpaired(
    side: list[Finding], keys: Sequence[Hashable], others: Sequence[Hashable]
) -> list[Finding]:
    partners, unpaired = Counter(others), []
    for finding, key in zip(side, keys, strict=True):
        partners[key] -= 1
        if partners[key] < 0:
            unpaired.append(finding)
    return unpaired


def _rules_in(found: Sequence[Finding]) -> list[Rule]:
    return list({id(each.breach.rule): each.breach.rule for each in found}.values())


def _normalised(code: str) -> str:
    return " ".join(re.findall(r"\w+|\S", _OPTIONAL.sub("", code).replace("'", '"')))


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))
