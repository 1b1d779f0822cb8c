"""Try checks on the project, and find those that can match nothing."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property
from itertools import groupby, takewhile
from typing import NamedTuple

from lore.check.backtest import backtest
from lore.check.judge import distinct, judge
from lore.check.result import Backtest, Tally
from lore.check.rules import Rule, glob_list, loaded
from lore.errors import LoreError
from lore.memory.bank_edit import find_scope_folders
from lore.memory.session import Memory
from lore.sources.bank.entry import Entry
from lore.sources.bank.layout import GLOBAL
from lore.syntax.languages import (
    LANGUAGES,
    extension_of,
    language_of,
    may_be_unparsed_code,
    script_language,
)
from lore.syntax.patterns import why_dead
from lore.text.globs import fixed_folder, from_ignore_style, inclusions, selects
from lore.text.plain import one_line
from lore.text.source import as_text, unclear_slashes
from lore.tree import Tree

_UNMATCHED_HINT = "if the check is meant for code that is still to come, add --allow-unmatched"


class Gap(NamedTuple):
    """Why a rule judges less than its author meant.

    `extent` is `dead` for a mistake that leaves it nothing to judge, `waiting` if the project
    has no file of its kind yet, and `partial` if only some of its paths are at fault.
    """

    rule: Rule
    extent: str
    cause: str

    @property
    def warning(self) -> str:
        verdict = "has a dead path" if self.extent == "partial" else "checks nothing"
        return one_line(f"{self.rule.entry.id} {verdict}: {self.cause}")

    @property
    def error(self) -> str:
        name = self.rule.entry.id
        return one_line(
            f"{name} checks nothing now that its files are gone: {self.cause}. Say where it holds "
            f"with `lore edit {name} --paths GLOBS`, or end it with `lore retire {name}`, in this "
            "same change"
        )


def find_gaps(rules: Iterable[Rule], tree: Tree) -> list[Gap]:
    """Return each way in which a rule judges less of the tree than its author meant."""
    finder = _GapFinder(tree)
    gaps = []
    for rule in rules:
        for gap in finder.gaps(rule):
            # A shared set serves many projects, so it may well name files that are not here.
            if rule.is_shared and gap.extent == "partial":
                continue
            is_for_others = rule.is_shared and not any(map(rule.covers, tree.files))
            gaps.append(gap._replace(extent="waiting") if is_for_others else gap)
    return gaps


def tally_checks(
    memory: Memory,
    entry: Entry,
    allow_unmatched: bool = False,
    unmatched_hint: str = _UNMATCHED_HINT,
) -> tuple[Tally, ...]:
    """Count each check's matches. Raise if one is invalid or, unless allowed, can never match."""
    tree = Tree(memory.repo)
    rules = rules_of_new(memory, entry, tree)
    for name, value, _ in entry.checks:
        if name == "forbid-text" and (hint := unclear_slashes(value)):
            raise LoreError(f"--{name} {value} needs no slashes around it", hint=hint, field=name)
    tallies = []
    for rule in rules:
        check = rule.check
        label = f"--{check.name} {check.value}"
        for gap in find_gaps([rule], tree):
            if gap.extent == "dead" and not allow_unmatched:
                cause = f"{label} cannot match: {gap.cause.removesuffix('.')}"
                raise LoreError(cause, hint=unmatched_hint, field=check.name)
            extent = "has a dead path" if gap.extent == "partial" else "reads no file yet"
            memory.warn(f"{label} {extent}: {gap.cause}")
        judged = judge([rule], tree, tree.files, is_gate=False)
        found = distinct(each.violation for each in judged.breaches)
        first = f"{found[0].file}:{found[0].line}" if found else None
        tallies.append(Tally(check.name, check.value, len(found), len(judged.files), first))
        warnings = [*judged.unjudged, *judged.warnings]
        for warning in warnings[:3]:
            memory.warn(warning)
        if warnings[3:]:
            memory.warn(f"and {len(warnings) - 3} more: see `lore check --all`")
    return tuple(tallies)


def try_on_history(memory: Memory, entry: Entry) -> Backtest:
    """Return the recent commits that an entry's checks would have stopped, with one line each."""
    found = backtest(memory.repo, rules_of_new(memory, entry, Tree(memory.repo)))
    by_commit = groupby(found.stopped, lambda stop: stop.commit)
    return found._replace(stopped=tuple(next(stops) for _, stops in by_commit))


def rules_of_new(memory: Memory, entry: Entry, tree: Tree) -> list[Rule]:
    """Return the rules of an entry that is not written yet, and whose scope may be new too."""
    bank = memory.bank
    if inclusions(entry.paths) or entry.scope in (GLOBAL, *bank.scopes):
        globs = bank.globs_of(entry)
    else:
        folders = find_scope_folders(memory.repo, [entry.scope]).get(entry.scope, ())
        globs = (*(f"/{folder}" for folder in folders), *entry.paths)
    return [loaded(Rule(entry, check, globs), tree, f"--{check.name}") for check in entry.checks]


class _GapFinder:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def gaps(self, rule: Rule) -> Iterator[Gap]:
        globs = inclusions(rule.followed or rule.globs)
        if slip := self._slip(rule):
            yield Gap(rule, "dead", slip)
        elif not globs:
            yield Gap(rule, "dead", f"no folder is known for scope {rule.entry.scope}")
        elif not any(self._is_read(rule, path) for path in self._selected(globs)):
            yield self._emptiness(rule, globs)
        elif not rule.followed and len(globs) > 1:
            for glob in globs:
                if not any(self._below(_start(glob))):
                    yield Gap(rule, "partial", self._no_file([glob]))
                elif not any(self._is_read(rule, path) for path in self._selected([glob])):
                    unparsed = _unparsed(rule, self._selected([glob]))
                    if unparsed:
                        yield Gap(rule, "partial", unparsed)

    def _slip(self, rule: Rule) -> str | None:
        """Return why the pattern looks mistaken, or None if it does not or if it matches today."""
        if rule.check.name == "forbid-text" and _has_text_after_the_end(rule.check.value):
            return "here `$` is the end of a line; write `\\$`, or use --forbid for code"
        if rule.check.name != "forbid":
            return None
        languages = [name for name, own in self._by_language.items() if any(map(rule.covers, own))]
        cause = why_dead(rule.check.value, languages)
        if cause and judge([rule], self._tree, self._tree.files, is_gate=False).breaches:
            return None
        return cause

    def _emptiness(self, rule: Rule, globs: list[str]) -> Gap:
        covered = list(filter(rule.covers, self._selected(globs)))
        # A repository that holds only rules, for others to include, has no code to try them on.
        is_without_code = self._by_language.keys() <= {"json", "yaml"}
        if not covered and globs != ["**"] and is_without_code and not any(map(_start, globs)):
            return Gap(rule, "waiting", f"no file is in {glob_list(globs)}")
        if not covered and globs != ["**"]:
            cause = self._no_file(globs)
            if any(self._selected(globs)):
                cause = f"every file in {glob_list(globs)} is excluded, or is one of lore's own"
            return Gap(rule, "dead", cause)
        if hidden := next(filter(None, map(rule.vendored_folder, filter(rule.suits, covered))), ""):
            cause = f"its only files are in {hidden}/, which counts as vendored code"
            return Gap(rule, "dead", f"{cause}; name that folder in its paths")
        is_any_parsed = any(language_of(path) not in (None, "json", "yaml") for path in covered)
        if not is_any_parsed and (unparsed := _unparsed(rule, covered)):
            return Gap(rule, "dead", unparsed)
        names_extensions = all(extension_of(glob) for glob in globs)
        return Gap(rule, "dead" if names_extensions else "waiting", _needs(rule))

    def _is_read(self, rule: Rule, path: str) -> bool:
        if not rule.parses_code or extension_of(path) or not rule.covers(path):
            return rule.reads(path)
        ((_, content),) = self._tree.contents([path])
        text = as_text(content) if isinstance(content, bytes) and content[:2] == b"#!" else ""
        return rule.knows(language_of(path) or script_language(text))

    def _no_file(self, globs: list[str]) -> str:
        start = _start(globs[0])
        is_missing = start and not any(self._below(start))
        near = get_close_matches(start, self._tree.folders, 1, 0.65) if is_missing else []
        advice = f"did you mean {near[0]}?" if near else "paths start at the repository's root"
        return f"no file is in {glob_list(globs)}; {advice}"

    def _selected(self, globs: list[str]) -> Iterator[str]:
        for glob in globs:
            yield from (path for path in self._below(_start(glob)) if selects([glob], path))

    def _below(self, place: str) -> Iterator[str]:
        files = self._tree.files
        if place in self._tree:
            yield place
        prefix = f"{place}/" if place else ""
        following = (files[at] for at in range(bisect_left(files, prefix), len(files)))
        yield from takewhile(lambda path: path.startswith(prefix), following)

    @cached_property
    def _by_language(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._tree.files:
            if language := language_of(path):
                found.setdefault(language, []).append(path)
        return found


def _has_text_after_the_end(expression: str) -> bool:
    bare = re.sub(r"\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]", "%", expression)
    return bool(re.search(r"\$(?:\$\$|\w)", bare))


def _unparsed(rule: Rule, paths: Iterable[str]) -> str | None:
    kinds = {extension_of(path) for path in paths if may_be_unparsed_code(path)} - {""}
    if not (kinds and rule.parses_code):
        return None
    listed = ", ".join(f".{kind}" for kind in sorted(kinds)[:3])
    return f"lore cannot parse {listed} files; a --forbid-text check reads any language"


def _needs(rule: Rule) -> str:
    if not rule.parses_code:
        return f"its paths hold no {'manifest' if rule.check.name == 'forbid-dep' else 'file'}"
    known = list(filter(rule.knows, LANGUAGES))
    listed = ", ".join(known[:5]) + (", …" if known[5:] else "")
    return f"its paths hold no file in a language that the check can read ({listed})"


def _start(glob: str) -> str:
    return fixed_folder(from_ignore_style(glob))
