"""An entry's checks, and the files that each one reads."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from lore.errors import LoreError
from lore.memory.bank import Bank
from lore.memory.moves import Moves
from lore.memory.session import Memory
from lore.project.facts import Dependency, canonical_name
from lore.project.manifests import is_manifest
from lore.sources.bank.entry import Entry, SharedEntry, Tag, path_of
from lore.sources.bank.layout import BANK, file_for
from lore.sources.bank.tags import tag_faults
from lore.sources.mirrors import MIRROR_TARGETS
from lore.syntax.call_patterns import spelled_words
from lore.syntax.imports import IMPORT_LANGUAGES, telling_word
from lore.syntax.languages import language_of, may_be_unparsed_code
from lore.syntax.patterns import is_readable, parses_anywhere
from lore.syntax.rule_files import whole_rules
from lore.text.globs import ancestors, inclusions, is_within, selects
from lore.text.plain import one_line, shell_word
from lore.text.source import compile_pattern
from lore.tree import STAGED, Tree, is_vendored


class Rule(NamedTuple):
    """One check of an entry, and the globs inside which it holds."""

    entry: Entry
    check: Tag
    globs: tuple[str, ...]
    # If the code has moved: the globs for where it was, and for where it is.
    followed: tuple[str, ...] = ()
    # The folders of the shared rule sets.
    sets: tuple[str, ...] = ()
    # For `forbid-rule`: the text of its file.
    source: str = ""

    @property
    def is_shared(self) -> bool:
        return isinstance(self.entry, SharedEntry)

    @property
    def parses_code(self) -> bool:
        return self.check.name in ("forbid", "forbid-import", "forbid-rule")

    def reads(self, path: str) -> bool:
        return self.suits(path) and self.covers(path) and not self.vendored_folder(path)

    def may_read(self, path: str) -> bool:
        """Say whether it reads the file, or might if the file turns out to hold code."""
        is_fit = self.suits(path) or (self.parses_code and may_be_unparsed_code(path))
        return is_fit and self.covers(path) and not self.vendored_folder(path)

    def words(self, path: str) -> list[list[str]]:
        """Return lists of words, one of which a match in this file has, unless it is for text."""
        name, value, _ = self.check
        if name == "forbid-rule":
            return [words for each in whole_rules(self.source) for words in each.words]
        if name == "forbid":
            return [spelled_words(value)]
        # A relative import need not name the folder that it is in.
        word = telling_word(value)
        return [[]] if word in path.lower() else [[word]]

    def has_words(self, path: str, lowered: str) -> bool:
        """Say, without parsing, whether a lower-case text could hold a match."""
        return any(all(word.lower() in lowered for word in words) for words in self.words(path))

    def covers(self, path: str) -> bool:
        """Say whether the file is in its paths, and is not the bank or a mirror of it."""
        name = path
        for folder in self.sets:
            if is_within(path, folder):
                if self.is_shared:
                    return False
                name = path.removeprefix(f"{folder}/")
        is_memory = is_within(name, BANK) or name in MIRROR_TARGETS
        return not is_memory and selects(self.followed or self.globs, path)

    def suits(self, path: str) -> bool:
        """Say whether a check of this kind can read a file of this name."""
        if self.check.name == "forbid-dep":
            return is_manifest(path)
        return not self.parses_code or self.knows(language_of(path))

    def knows(self, language: str | None) -> bool:
        if self.check.name == "forbid-import":
            return language in IMPORT_LANGUAGES
        if self.check.name == "forbid-rule":
            return any(each.language == language for each in whole_rules(self.source))
        return bool(language and is_readable(self.check.value, language))

    def vendored_folder(self, path: str) -> str | None:
        """Return the vendored folder that holds the file, unless the rule's paths name it."""
        if not is_vendored(path):
            return None
        own = (glob for glob in inclusions(self.followed or self.globs) if selects([glob], path))
        named = {name for glob in own for name in glob.split("/")}
        for folder in ancestors(path)[1:-1]:
            name = folder.rpartition("/")[2]
            if is_vendored(f"{name}/") and name not in named:
                return folder
        return None


def rules_of(bank: Bank, entries: Iterable[Entry], tree: Tree) -> tuple[list[Rule], list[str]]:
    """Return the checks that can be run, and an error message for each of the others.

    Files of rules are read from `tree`.
    """
    rules, broken = [], []
    sets = tuple(each.folder for each in bank.shared.sets if not each.faults)
    for entry in entries:
        faults = tag_faults(entry)
        for check in () if faults else entry.checks:
            try:
                rule = Rule(entry, check, bank.written_globs(entry), sets=sets)
                rules.append(loaded(rule, tree, f"#{check.name}"))
            except LoreError as error:
                faults.append(str(error))
        where = f"{path_of(entry)}, line {entry.line}"
        name = entry.id or "this line"
        broken += [one_line(f"{where}: {name} cannot be checked: {each}") for each in faults]
    return rules, broken


def following(rules: Iterable[Rule], moves: Moves) -> list[Rule]:
    """Extend each rule to where its code moved, so that a rename does not turn it off."""
    trails = ((rule, moves.followed(rule.globs).trail) for rule in rules)
    return [rule._replace(followed=trail if trail != rule.globs else ()) for rule, trail in trails]


def warn_of_moves(memory: Memory, tree: Tree, entries: Iterable[Entry] = ()) -> None:
    """Say which scopes, and which of these entries, name a place that their code has left."""
    moves = memory.scopes.moves_in(tree)
    for name, _, old in memory.scopes.by_name.values():
        if doubt := memory.scopes.doubt_about(name):
            memory.warn(doubt)
        if (now := moves.followed(old).now) != old:
            memory.warn(
                f"scope {name} moved from {glob_list(old)} to {glob_list(now)}: write "
                f"`<!-- paths: {glob_list(now)} -->` in {BANK}/{file_for(name, 'ARCH')}"
            )
    for entry in entries:
        paths = moves.followed(entry.paths).now
        if paths != entry.paths and not isinstance(entry, SharedEntry):
            listed = ",".join(paths)
            memory.warn(
                f"the #paths of {entry.id} moved to {listed}, and its checks followed; to write "
                f"that down, run `lore edit {entry.id} --paths {shell_word(listed)}`"
            )


def loaded(rule: Rule, tree: Tree, label: str) -> Rule:
    """Return the rule with the text of its file, if it has one. Raise if it cannot be run."""
    name, path, _ = rule.check
    if name != "forbid-rule":
        _require_sound(name, path, label)
        return rule
    is_found = path in tree
    if isinstance(rule.entry, SharedEntry) and ".." not in path.split("/"):
        path, is_found = f"{rule.entry.folder}/{path}", True
        # No tree of this repository has the files of a submodule.
        tree = tree if path in tree else Tree(tree.repo)
    try:
        if not is_found:
            absent = "not staged" if tree.revision == STAGED else "missing, ignored by git"
            raise LoreError(f"it is {absent}, or outside the repository")
        # A commit has no text for a link, so a review could not read the base's copy.
        if tree.revision is None and os.path.islink(tree.repo.on_disk(path)):
            raise LoreError("it is a link; name a file in the repository itself")
        whole_rules(source := tree.text(path))
    except LoreError as error:
        cause = str(error).removeprefix(f"{path}: ")
        raise LoreError(f"{label} {path}: {cause}", field=name) from None
    return rule._replace(source=source)


def _require_sound(name: str, value: str, label: str) -> None:
    if not value.strip():
        raise LoreError(f"{label} is empty", field=name)
    if name == "forbid-text":
        compile_pattern(value, label)
    elif name == "forbid":
        if not parses_anywhere(value):
            hint = "write one whole piece of code, such as `fetch($$$)`, or use forbid-text"
            raise LoreError(f"{label}: {value!r} does not parse as code", hint=hint, field=name)
    elif name == "forbid-import":
        if not re.fullmatch(r"[@#$]?[\w./:\\~+-]*\w[/+]*", value):
            hint = "give the module's name alone, such as `requests`; its submodules are included"
            raise LoreError(f"{label}: {value!r} is no module's name", hint=hint, field=name)
    elif not re.fullmatch(r"@?[\w./:~+-]+", value):
        hint = "give one name with no version, such as `moment`"
        raise LoreError(f"{label}: {value!r} is no package's name", hint=hint, field=name)


def glob_list(globs: Iterable[str]) -> str:
    return ", ".join(glob.removeprefix("/") for glob in globs)


def names_dependency(typed: str, dependency: Dependency) -> bool:
    """Say whether `typed` is its full name, its JVM artifact, or the end of its Go module path."""
    wanted, name = (canonical_name(n, dependency.ecosystem) for n in (typed, dependency.name))
    if dependency.ecosystem == "go":
        return f"/{name}".endswith(f"/{wanted}")
    return wanted == name or (dependency.ecosystem == "jvm" and name.endswith(f":{wanted}"))
