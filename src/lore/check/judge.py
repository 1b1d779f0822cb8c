"""Run rules over files, and say which files in their paths could not be judged."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from lore.check.change import Change
from lore.check.checked_file import Breach, CheckedFile, Finding
from lore.check.novelty import brought_by
from lore.check.result import Violation
from lore.check.rules import Rule
from lore.check.texts import Unread, read_texts
from lore.git.checkout import attribute_values
from lore.project.manifests import fetch_manifests, is_manifest
from lore.syntax.languages import extension_of, is_media, language_of, may_be_unparsed_code
from lore.text.globs import inclusions
from lore.text.plain import counted, one_line
from lore.tree import STAGED, Tree, is_vendored

# The attribute that lets a file pass which cannot be judged. What can be judged still is.
_WAIVER = "lore-unjudged"
_DATA_LANGUAGES = ("json", "yaml")


class Judgement(NamedTuple):
    """What some rules found in some files."""

    # This includes those that a comment allows.
    breaches: list[Breach]
    # The files that some rule read.
    files: list[str]
    warnings: list[str]
    # For each source file that could not be judged, the cause and the next step. A gate fails.
    unjudged: list[str]

    @property
    def violations(self) -> tuple[Violation, ...]:
        return distinct(found for _, found in self.breaches if not found.allowed)

    @property
    def allowed(self) -> tuple[Violation, ...]:
        return distinct(found for _, found in self.breaches if found.allowed)


def judge(
    rules: Sequence[Rule],
    tree: Tree,
    paths: Collection[str],
    change: Change | None = None,
    *,
    is_gate: bool = True,
) -> Judgement:
    """Run the rules over files. With a change, keep only the breaches that it brings.

    A gate also names the vendored folders that it skips.
    """
    governed, vendored = _governed(rules, paths)
    if any(rule.check.name == "forbid-dep" for rule in rules):
        fetch_manifests(tree, list(filter(is_manifest, governed)))
    findings: list[Finding] = []
    files, warnings, texts = [], [], {}
    # For each source file that was not judged, the cause and the next step.
    gaps: dict[str, str] = {}
    readers: dict[tuple[int, str | None], list[Rule]] = {}
    for path, text in read_texts(tree, governed) if governed else ():
        own = governed[path]
        if (isinstance(text, Unread) or tree.revision is None) and _is_no_file(tree, path):
            continue
        if isinstance(text, Unread):
            gap = f"{path} was not checked: {text.cause}"
            gating = [rule for rule in own if not rule.entry.is_advisory]
            if gating and _is_source(path, text, gating):
                gaps[path] = f"{gap}. {text.next_step}"
            elif not (is_media(path) or text.is_binary):
                warnings.append(gap)
            continue
        file = CheckedFile(tree, path, text)
        if (kind := (id(own), file.language)) not in readers:
            readers[kind] = [r for r in own if not r.parses_code or r.knows(file.language)]
        is_foreign_code = not file.language and (extension_of(path) or text.startswith("#!"))
        tried = own if is_foreign_code else readers[kind]
        if found := [each for rule in tried for each in file.findings(rule)]:
            findings += map(file.quoted, found)
            texts[path] = text if change else ""
        if readers[kind]:
            files.append(path)
        warnings += file.warnings
    if change and findings:
        findings, unread = brought_by(change, findings, texts, paths)
        warnings += [
            f"{path} is judged whole: its earlier text cannot be read; "
            "fetch or unlock that version to have only new lines judged"
            for path in unread
        ]
    for finding in (each for each in findings if each.doubt):
        if finding.breach.violation.advisory:
            warnings.append(_doubt_text(finding))
        else:
            gaps.setdefault(finding.home, _doubt_text(finding))
    unjudged, waived = _split_by_waiver(tree, gaps)
    warnings += [*waived, *(_vendored_notes(vendored) if is_gate else ())]
    every = [each.breach for each in findings if not each.doubt]
    return Judgement(every, files, list(dict.fromkeys(map(one_line, warnings))), unjudged)


def distinct(violations: Iterable[Violation]) -> tuple[Violation, ...]:
    """Return one violation for each entry and line, in the order of the files."""
    found: dict[tuple[str, int, str], Violation] = {}
    for violation in sorted(violations, key=lambda v: (v.file, v.line, v.advisory, v.column)):
        found.setdefault((violation.file, violation.line, violation.id), violation)
    return tuple(found.values())


def _governed(
    rules: Sequence[Rule], paths: Iterable[str]
) -> tuple[dict[str, list[Rule]], dict[str, set[str]]]:
    """Return the rules that may read each file, and the files that each vendored folder hides."""
    governed: dict[str, list[Rule]] = {}
    vendored: dict[str, set[str]] = {}
    # Hundreds of rules share a few sets of paths, and thousands of files a few languages.
    by_paths: dict[object, list[Rule]] = {}
    for rule in rules:
        by_paths.setdefault((rule.followed or rule.globs, rule.is_shared), []).append(rule)
    order = {id(rule): place for place, rule in enumerate(rules)}
    has_manifests = any(rule.check.name == "forbid-dep" for rule in rules)
    known: dict[object, list[Rule]] = {}
    for path in paths:
        groups = [own for own in by_paths.values() if own[0].covers(path)]
        if is_vendored(path):
            for own in (own for own in groups if own[0].vendored_folder(path)):
                if any(rule.suits(path) for rule in own):
                    vendored.setdefault(own[0].vendored_folder(path) or "", set()).add(path)
            groups = [own for own in groups if not own[0].vendored_folder(path)]
        is_unknown = may_be_unparsed_code(path)
        kind = language_of(path), is_unknown, has_manifests and is_manifest(path), *map(id, groups)
        if kind not in known:
            covering = sorted(chain(*groups), key=lambda rule: order[id(rule)])
            known[kind] = [r for r in covering if r.suits(path) or (is_unknown and r.parses_code)]
        if known[kind]:
            governed[path] = known[kind]
    return governed, vendored


def _doubt_text(finding: Finding) -> str:
    found = finding.breach.violation
    return (
        f"{found.file}:{found.line} was not checked, and may break {found.id}: {finding.doubt}. "
        f"Rewrite the line, or comment on it with `lore-allow: {found.id} REASON`"
    )


def _split_by_waiver(tree: Tree, gaps: dict[str, str]) -> tuple[list[str], list[str]]:
    """Return the messages for the files that fail a gate, and for those that are let pass."""
    reasons = attribute_values(tree.repo, gaps, [_WAIVER], staged=tree.revision == STAGED)
    failing, waived = [], []
    for path, gap in gaps.items():
        if reason := reasons.get((path, _WAIVER)):
            cause = gap.rpartition(". ")[0]
            waived.append(f"{cause}. It passes because .gitattributes says {_WAIVER}={reason}")
        else:
            pattern = re.sub(r"[\s\[\\]", "?", path)
            line = f"/{pattern} {_WAIVER}=REASON"
            failing.append(one_line(f"{gap}. To let the file pass, add `{line}` to .gitattributes"))
    return failing, waived


def _vendored_notes(vendored: dict[str, set[str]]) -> Iterator[str]:
    for folder, paths in vendored.items():
        yield (
            f"{counted(len(paths), 'file')} in {folder}/ {'were' if len(paths) > 1 else 'was'} "
            "not checked: the folder counts as vendored code; name it in the entry's #paths to "
            f"check it, or as !{folder} to leave it out"
        )


def _is_no_file(tree: Tree, path: str) -> bool:
    """Say whether it is a link or a submodule, whose content is judged elsewhere."""
    on_disk = tree.repo.on_disk(path)
    return os.path.islink(on_disk) or os.path.isdir(on_disk)


def _is_source(path: str, unread: Unread, rules: list[Rule]) -> bool:
    """Say whether an unread file is code, or a kind of file that a rule is written for."""
    if language_of(path) not in (None, *_DATA_LANGUAGES):
        return True
    if is_media(path):
        return False
    if may_be_unparsed_code(path) and not (unread.is_binary or unread.is_stored_form):
        return True
    named = {extension_of(glob) for rule in rules for glob in inclusions(rule.globs)} - {""}
    return extension_of(path) in named or any(rule.check.name == "forbid-dep" for rule in rules)
