"""Run rules over files, and say which files in their paths could not be judged."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from lore.features.check.change import Change, Earlier
from lore.features.check.checked_file import CheckedFile
from lore.features.check.rules import Rule
from lore.features.check.violation import Violation
from lore.formats.code.file_kinds import extension_of, may_be_unparsed_code
from lore.formats.code.languages import language_of
from lore.scan.tree import Tree, is_vendored
from lore.store.files import is_inside
from lore.text.globs import fixed_folder
from lore.text.plain import counted, one_line
from lore.text.source import SNIFFED_BYTES, as_text, is_binary


class Breach(NamedTuple):
    rule: Rule
    violation: Violation


class Judgement(NamedTuple):
    # Overridden ones too.
    breaches: list[Breach]
    # Those that some rule read.
    files: list[str]
    warnings: list[str]
    # For each source file that could not be judged, the cause and the next step. A gate fails.
    unjudged: list[str]


def judge(
    rules: Sequence[Rule],
    tree: Tree,
    paths: Iterable[str],
    change: Change | None = None,
    *,
    is_gate: bool = True,
) -> Judgement:
    """With a change, only the breaches that it brings.

    A gate also accounts for the files that it skips, and for those that do not parse.
    """
    governed, vendored = _governed(rules, paths)
    _read_manifests_ahead(tree, governed)
    breaches: dict[str, list[Breach]] = {}
    files, warnings, unjudged, texts = [], [], [], {}
    unparsed: dict[str, list[str]] = {}
    readers: dict[tuple[int, str | None], list[Rule]] = {}
    for path, content in tree.contents(governed) if governed else ():
        if (isinstance(content, str) or tree.revision is None) and _is_no_file(tree, path):
            continue
        if isinstance(content, str) or is_binary(content):
            unjudged += _unread(tree, path, content, governed[path])
            continue
        text, doubt = as_text(content)
        file = CheckedFile(tree, path, text)
        own = governed[path]
        if (kind := (id(own), file.language)) not in readers:
            readers[kind] = [r for r in own if not r.parses_code or r.knows(file.language)]
        able, unable = readers[kind], () if file.language else (r for r in own if r.parses_code)
        if (extension_of(path) or text.startswith("#!")) and any(map(file.may_break, unable)):
            unparsed.setdefault(extension_of(path), []).append(path)
        if not able:
            continue
        if doubt:
            file.doubt(doubt)
        if found := [
            Breach(r, v)
            for r in file.worth_trying(able, is_gate)
            for v in file.violations(r, is_gate)
        ]:
            breaches[path], texts[path] = found, text if change else ""
        files.append(path)
        warnings += file.warnings
    if change:
        for path, versions in change.earlier_versions(texts).items():
            if not versions and not change.is_new(path):
                warnings.append(f"{path} is judged whole: its earlier text cannot be read")
            for version in versions:
                breaches[path] = _new_since(version, texts[path], breaches[path], change)
    if is_gate:
        warnings += _skipped(unparsed, vendored)
    every = [breach for found in breaches.values() for breach in found]
    return Judgement(every, files, list(dict.fromkeys(map(one_line, warnings))), unjudged)


def distinct(violations: Iterable[Violation]) -> tuple[Violation, ...]:
    """One for each entry and line, in the order of the files."""
    found: dict[tuple[str, int, str], Violation] = {}
    for violation in sorted(violations, key=lambda v: (v.file, v.line, v.column)):
        found.setdefault((violation.file, violation.line, violation.id), violation)
    return tuple(found.values())


def _governed(
    rules: Sequence[Rule], paths: Iterable[str]
) -> tuple[dict[str, list[Rule]], dict[str, set[str]]]:
    """The rules that may read each file, and the files that each vendored folder hides."""
    governed: dict[str, list[Rule]] = {}
    vendored: dict[str, set[str]] = {}
    # Hundreds of rules share a few sets of paths, and thousands of files a few languages.
    by_reach: dict[object, list[Rule]] = {}
    for rule in rules:
        by_reach.setdefault((rule.followed or rule.globs, rule.is_shared), []).append(rule)
    order = {id(rule): place for place, rule in enumerate(rules)}
    has_manifests = any(rule.check.name == "forbid-dep" for rule in rules)
    known: dict[object, list[Rule]] = {}
    for path in paths:
        groups = [own for own in by_reach.values() if own[0].covers(path)]
        if is_vendored(path):
            for own in (own for own in groups if own[0].vendored_folder(path)):
                if any(rule.suits(path) for rule in own):
                    vendored.setdefault(own[0].vendored_folder(path) or "", set()).add(path)
            groups = [own for own in groups if not own[0].vendored_folder(path)]
        is_unknown = may_be_unparsed_code(path)
        kind = language_of(path), is_unknown, has_manifests and _is_manifest(path), *map(id, groups)
        if kind not in known:
            covering = sorted(chain(*groups), key=lambda rule: order[id(rule)])
            known[kind] = [r for r in covering if r.suits(path) or (is_unknown and r.parses_code)]
        if known[kind]:
            governed[path] = known[kind]
    return governed, vendored


def _is_manifest(path: str) -> bool:
    from lore.scan.manifests import is_manifest

    return is_manifest(path)


def _skipped(unparsed: dict[str, list[str]], vendored: dict[str, set[str]]) -> Iterator[str]:
    for extension, (first, *others) in unparsed.items():
        kind = f".{extension} files" if extension else "the language of this script"
        more = f" and {counted(len(others), 'other file')} were" if others else " was"
        yield (
            f"{first}{more} not checked: lore cannot parse {kind}; "
            "a --forbid-text check reads any language"
        )
    for folder, paths in vendored.items():
        yield (
            f"{counted(len(paths), 'file')} in {folder}/ {'were' if len(paths) > 1 else 'was'} "
            "not checked: the folder counts as vendored code; name it in the entry's #paths to "
            f"check it, or as !{folder} to leave it out"
        )


def _read_manifests_ahead(tree: Tree, governed: dict[str, list[Rule]]) -> None:
    lists = {id(own): own for own in governed.values()}
    wanted = {key for key, own in lists.items() if any(r.check.name == "forbid-dep" for r in own)}
    paths = [path for path, own in governed.items() if id(own) in wanted]
    if paths:
        from lore.scan.manifests import fetch_manifests

        fetch_manifests(tree, paths)


def _new_since(version: Earlier, text: str, found: list[Breach], change: Change) -> list[Breach]:
    """A breach is new if it has an added line, or if its lines were no breach before.

    Taking out comment marks, or a `lore-allow` comment, makes a breach and adds no line.
    """
    earlier = CheckedFile(version.tree, version.path, version.text)
    new = []
    by_rule: dict[Rule, list[Breach]] = {}
    for breach in found:
        by_rule.setdefault(breach.rule, []).append(breach)
    for rule, breaches in by_rule.items():
        if not _reached(rule, version.path, breaches[0].violation.file, change):
            new += breaches
        elif version.text != text:
            # Losing a symbol widens its rule, which must not make the file's old lines new.
            now_file = CheckedFile(version.tree, breaches[0].violation.file, text)
            old = list(earlier.violations(rule, anywhere=bool(now_file.lost_symbols(rule))))
            matched = {each.line for each in old}
            unexcused = {each.line for each in old if not each.allowed}
            for breach in breaches:
                now = breach.violation
                lines = [version.kept.get(line) for line in range(now.line, now.end_line + 1)]
                if None in lines or lines[0] not in (matched if now.allowed else unexcused):
                    new.append(breach)
    return new


def _reached(rule: Rule, old: str, new: str, change: Change) -> bool:
    """A file that moves into a rule's reach is new to it, unless the reach moved along."""
    folders = (fixed_folder(glob.strip("/")) for glob in rule.globs)
    is_alike = extension_of(old) == extension_of(new) == "" or rule.suits(old)
    was_covered = is_alike and rule.covers(old) and not rule.vendored_folder(old)
    return old == new or was_covered or any(change.moved_with(f, old, new) for f in folders)


def _is_no_file(tree: Tree, path: str) -> bool:
    """A link's target is judged under its own name, and a submodule by its own rules."""
    on_disk = tree.repo.on_disk(path)
    return os.path.islink(on_disk) or os.path.isdir(on_disk)


def _unread(tree: Tree, path: str, content: bytes | str, rules: list[Rule]) -> list[str]:
    """An image is no loss to a check, but a file that is named like code or holds text is."""
    is_source = any(rule.check.name != "forbid-text" and rule.suits(path) for rule in rules)
    if isinstance(content, bytes):
        return [f"{path} was not checked: it is not text"] * is_source
    if is_source or not _starts_as_binary(tree, tree.repo.on_disk(path)):
        return [f"{path} was not checked: {content}"]
    return []


def _starts_as_binary(tree: Tree, on_disk: str) -> bool:
    if not is_inside(os.path.realpath(on_disk), tree.repo.root):
        return False
    if not (os.path.isfile(on_disk) and os.access(on_disk, os.R_OK)):
        return False
    with open(on_disk, "rb") as file:
        return is_binary(file.read(SNIFFED_BYTES))
