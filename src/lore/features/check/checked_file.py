"""Find where one file breaks a rule."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from lore.errors import LoreError
from lore.features.check.overrides import MARK, Overrides
from lore.features.check.rules import Rule, names_dependency
from lore.features.check.violation import Violation
from lore.formats.code.file_kinds import script_language
from lore.formats.code.languages import COMPONENT_EXTENSIONS, LENIENT, language_of
from lore.formats.platforms.mirror import END, START
from lore.scan.tree import Tree
from lore.text.globs import names_symbols
from lore.text.patterns import compile_pattern
from lore.text.source import Hit, excerpt, find_text

if TYPE_CHECKING:
    from lore.formats.code.patterns import Code
    from lore.memory.anchors import Outline

_names_symbols = cache(names_symbols)


@cache
def _word_of(pattern: str) -> str:
    """The longest word that any match must have."""
    from lore.formats.code.patterns import literal_words

    return max(literal_words(pattern), key=len, default="")


class CheckedFile:
    """`warnings` gathers the reasons why the file may not have been judged in full."""

    def __init__(self, tree: Tree, path: str, text: str) -> None:
        self._tree, self._path, self._text = tree, path, text
        self.language = language_of(path) or script_language(text)
        self.warnings: list[str] = []

    def violations(
        self, rule: Rule, parse_all: bool = False, *, anywhere: bool = False
    ) -> Iterator[Violation]:
        """Yield violations. `parse_all` parses even a file that cannot match, to warn of errors.

        `anywhere` also yields those outside the symbols that the rule names.
        """
        entry, hits = rule.entry, list(self._hits(rule, parse_all))
        if not anywhere and names_symbols(globs := rule.followed or rule.globs):
            hits = [hit for hit in hits if self._outline.holds(globs, hit.line)]
            self.warnings += [
                f"{self._path} has no symbol {name}, so {entry.id} holds for the whole file; "
                "`lore audit` says how to repair it"
                for name in self.lost_symbols(rule)
            ]
        lines_hit = {hit.line for hit in hits}
        for hit in hits:
            overrides = self._overrides.covering(entry.id, hit, lines_hit)
            reason = next((each.reason for each in overrides if each.reason), None)
            if overrides and not reason:
                where = f"{self._path}:{overrides[0].line}"
                self.warnings.append(f"{where}: `{MARK} {entry.id}` counts only with a reason")
            elif not overrides and self._overrides.names_in_part(entry.id, hit):
                where = f"{self._path}:{hit.line}"
                self.warnings.append(f"{where}: `{MARK}` needs the whole id, {entry.id}")
            place = hit.column, hit.end_line, hit.end_column
            found = entry.id, self._path, hit.line, excerpt(hit.text)
            yield Violation(*found, *place, entry.citation, entry.text, reason)

    def worth_trying(self, rules: Iterable[Rule], parse_all: bool) -> Iterator[Rule]:
        """Less the rules that cannot match this text, and have nothing to warn of here."""
        lowered, encoded = self._text.lower(), self._text.encode(errors="replace")
        for rule in rules:
            name, value, _ = rule.check
            if name == "forbid" and not parse_all:
                is_possible = _word_of(value) in lowered
            elif name == "forbid-text" and value.isidentifier():
                is_possible = value in self._text
            elif name == "forbid-text":
                is_possible = bool(compile_pattern(f"(?m){value}", rule.entry.id).search(encoded))
            else:
                is_possible = True
            # One rule that parses the file is enough to warn of its errors.
            parse_all = parse_all and not rule.parses_code
            if is_possible or _names_symbols(rule.followed or rule.globs):
                yield rule

    def lost_symbols(self, rule: Rule) -> list[str]:
        globs = rule.followed or rule.globs
        return self._outline.lost(globs) if names_symbols(globs) else []

    def may_break(self, rule: Rule) -> bool:
        """Whether the text holds the words that a pattern or an import needs. It is not parsed."""
        if rule.check.name == "forbid-import":
            from lore.formats.code.imports import may_import

            return may_import(rule.check.value, self._path, self._text)
        from lore.formats.code.patterns import may_match

        return may_match(rule.check.value, self._text)

    def doubt(self, cause: str) -> None:
        self.warnings.append(f"{self._path} may not be fully checked: {cause}")

    def _hits(self, rule: Rule, parse_all: bool) -> Iterable[Hit]:
        name, value, _ = rule.check
        if name == "forbid-text":
            hits = find_text(compile_pattern(f"(?m){value}", rule.entry.id), self._text)
            return (hit for hit in hits if hit.line not in self._mirror_lines)
        if name == "forbid-dep":
            return self._declarations(value)
        is_possible = self.may_break(rule)
        if (is_possible or (parse_all and self.language not in LENIENT)) and self._first_fault:
            self.doubt(f"line {self._first_fault} does not parse as {self.language}")
        if not is_possible:
            return ()
        if name == "forbid":
            return self._code.find(value)
        from lore.formats.code.imports import find_imports

        assert self.language
        return find_imports(self._code, self._path, self.language, value)

    def _declarations(self, name: str) -> Iterator[Hit]:
        from lore.scan.manifests import read_manifest

        try:
            declared = read_manifest(self._tree, self._path).dependencies
        except LoreError as error:
            self.warnings.append(f"dependencies were not checked in {error}")
            return
        lines = self._text.split("\n")
        for each in declared:
            if each.group != "indirect" and names_dependency(name, each):
                line = min(max(each.spot.line, 1), len(lines))
                yield Hit.starting_at(line, 1, lines[line - 1])

    @cached_property
    def _mirror_lines(self) -> range:
        """Return the lines of lore's own block, since a mirror file can have any name."""
        lines = self._text.split("\n") if START in self._text else []
        if START not in lines or END not in lines:
            return range(0)
        return range(lines.index(START) + 1, lines.index(END) + 2)

    @cached_property
    def _code(self) -> "Code":
        from lore.formats.code.patterns import Code

        assert self.language
        return Code(self._path, self._text, self.language)

    @cached_property
    def _outline(self) -> "Outline":
        from lore.memory.anchors import Outline

        return Outline(self._path, self._text)

    @cached_property
    def _first_fault(self) -> int | None:
        return self._code.first_fault()

    @cached_property
    def _overrides(self) -> Overrides:
        if MARK not in self._text:
            return Overrides("", ())
        # JSON has no comments, and a component's markup is not parsed.
        is_plain = self.language in (None, "json") or self._path.endswith(COMPONENT_EXTENSIONS)
        return Overrides(self._text, None if is_plain else self._code.comments_with(MARK))
