"""Find where a file imports a module, in any form that its language has."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ast_grep_py import SgNode

from lore.syntax.import_syntax import SYNTAX, Rule
from lore.syntax.languages import JAVASCRIPT_FAMILY, language_of
from lore.syntax.patterns import Code
from lore.text.source import Hit

Parts = tuple[str, ...]
# Folders that hold modules and are no part of their names.
_SOURCE_ROOTS = ("src", "lib", "lua")
# No package of Go's standard library starts with these, so they name a project's own folders.
_GO_FOLDERS = ("internal/", "pkg/", "cmd/")
_SCRIPT_ALIAS = r"[@~]/|\$(?=lib\b)"
# A file can import a module without spelling these words of its name.
_IMPLIED_WORDS = ("index", "init", "mod", "crate", "node", *_SOURCE_ROOTS)
# A page imports in its scripts.
IMPORT_LANGUAGES = (*SYNTAX, "html")
_NAME_KINDS = r"identifier$|^(?:name|alias|module_id|self|super|crate)$"
_LONGEST_NAME = 500


class _Import(NamedTuple):
    """One name that a statement imports. `nodes` holds the node that spells each part."""

    parts: Parts = ()
    nodes: tuple[SgNode, ...] = ()
    alias: str | None = None
    is_wildcard: bool = False


def telling_word(name: str) -> str:
    """Return a lower-case word that is in the text or path of any file importing the module."""
    stem = name.rpartition(".")[0] if language_of(name) else name
    words = re.findall(r"[^\W_]+", stem.lower())
    return next((word for word in reversed(words) if word not in _IMPLIED_WORDS), "")


class _Module:
    """The module that a rule names, as seen from one file."""

    def __init__(self, name: str, path: str, language: str) -> None:
        self._path, self._language = path, language
        self._folder = posixpath.dirname(path)
        self._is_path = "/" in name
        self._name = posixpath.normpath(self._without_prefix(name))
        self.spellings = self._spellings()

    def split(self, written: str) -> Parts:
        """Split a name into its parts, normalising differences that the language ignores."""
        if self._language == "php":
            written = written.lower()
        elif self._language in ("rust", "python"):
            written = written.replace("-", "_")
        return tuple(part for part in re.split(r"[./\\]|::", written) if part)

    def depth_in(self, parts: Parts) -> int | None:
        """Return how many of the leading parts name the module, or None if they do not name it."""
        return next((len(each) for each in self.spellings if parts[: len(each)] == each), None)

    def is_file(self, written: str, is_nearby: bool) -> bool:
        """Say whether a string that is imported names the module."""
        written = self._without_prefix(written)
        if self._language in JAVASCRIPT_FAMILY:
            # Strip a version, as in `npm:a@2`, and a bundler's query, as in `a?raw`.
            written = re.sub(r"(?<=\w)@[^/]*|\?.*", "", written)
        elif self._language == "hcl":
            written = written.partition("?")[0]
        is_relative = bool(re.match(r"\.\.?(?:/|$)", written))
        if self._language == "lua" and not is_relative and self.depth_in(self.split(written)):
            return True
        if self._language == "go" and self._name.startswith(_GO_FOLDERS):
            return f"/{self._name}/" in f"/{written}/"
        is_sought = not is_nearby or SYNTAX[self._language].has_search_path
        places = [written] if is_sought and not is_relative else []
        if is_relative or is_nearby:
            place = posixpath.normpath(posixpath.join(self._folder, written))
            # `./moment` is a file of the project, even at its top, and `moment` is a package.
            if self._is_path or self._folder or "/" in place:
                places.append(place)
        elif self._language in JAVASCRIPT_FAMILY and (alias := re.match(_SCRIPT_ALIAS, written)):
            above = f"/{self._folder}/".rpartition("/src/")[0].lstrip("/")
            rest = written[alias.end() :]
            places.append(posixpath.join(above, "src", rest))
            if self._is_path:
                places.append(rest)
        return any(self._holds(place) for place in places)

    def python_package(self, dots: int) -> list[Parts]:
        """Return the names that the package of a relative import may have."""
        folders = self.split(self._folder)
        base = folders[: max(len(folders) - dots + 1, 0)]
        # The path does not say where the top package starts. A name of several parts is
        # distinct enough to be sought at any depth; `requests` is not.
        is_distinct = all(len(each) > 1 for each in self.spellings)
        return [
            base[start:]
            for start in range(len(base))
            if is_distinct or start == 0 or base[start - 1] in _SOURCE_ROOTS
        ]

    def rust_module(self) -> Parts:
        """Return the file's module path within its crate."""
        parts = self.split(self._stem(f"/{self._path}".rpartition("/src/")[2]))
        return ("crate", *(parts[:-1] if parts[-1:] in [("mod",), ("lib",), ("main",)] else parts))

    def _holds(self, place: str) -> bool:
        # `chart.js` is another package than `chart`.
        is_package = self._language in JAVASCRIPT_FAMILY and "/" not in place and not self._is_path
        stem = place if is_package else self._stem(place)
        names = (self._name, self._stem(self._name)) if self._is_path else (self._name,)
        return f"{place}/".startswith(f"{self._name}/") or stem in names or f"{stem}/index" in names

    def _spellings(self) -> list[Parts]:
        parts = self.split(self._stem(self._name) if self._is_path else self._name)
        if not self._is_path:
            return [parts] if parts else []
        if parts[-1:] in [("__init__",), ("mod",)]:
            parts = parts[:-1]
        roots = [n + 1 for n, part in enumerate(parts[:-1]) if part in _SOURCE_ROOTS]
        top = ("crate",) if self._language == "rust" else ()
        return [each for each in (parts, *((*top, *parts[n:]) for n in roots)) if each]

    def _stem(self, place: str) -> str:
        """Strip the extension if it belongs to the importing file's language."""
        families = (JAVASCRIPT_FAMILY, ("c", "cpp"), (self._language,))
        family = next(each for each in families if self._language in each)
        return place.rpartition(".")[0] if language_of(place) in family else place

    def _without_prefix(self, written: str) -> str:
        return re.sub(f"^(?:{SYNTAX[self._language].prefix})", "", written)


def find_imports(code: Code, path: str, name: str) -> list[Hit]:
    """Return one hit for each line that imports the module or one of its submodules."""
    language = code.language
    if language not in SYNTAX:
        return []
    search = _Search(code.root, _Module(name, path, language), language)
    lines = code.text.split("\n")
    hits: dict[int, Hit] = {}
    for node in (*search.in_strings(), *search.in_words()):
        line, column, _, _, text = code.hit(node)
        if line not in hits:
            hit = Hit.starting_at(line, column, text.partition("\n")[0].rstrip())
            hits[line] = hit._replace(text=lines[line - 1].strip())
    return sorted(hits.values())


class _Search:
    def __init__(self, root: SgNode, module: _Module, language: str) -> None:
        self._root, self._module, self._language = root, module, language
        self._syntax = SYNTAX[language]
        self.text = root.text()

    def in_strings(self) -> Iterator[SgNode]:
        for is_nearby, rules in ((False, self._syntax.strings), (True, self._syntax.nearby)):
            for node in self._all(rules):
                written = _unquoted(node.text(), self._language)
                if self._language == "python":
                    is_found = any(map(self._module.depth_in, self._dynamic_names(node, written)))
                else:
                    is_found = self._module.is_file(written, is_nearby)
                if is_found:
                    yield node

    def in_words(self) -> Iterator[SgNode]:
        """Yield import statements of the module, then the uses that reach it without one."""
        # What a word of the code stands for, and the packages whose names are all in scope.
        bound: dict[str, list[Parts]] = {}
        opened: list[Parts] = []
        for statement in self._all(self._syntax.statements):
            is_plain_python = (self._language, statement.kind()) == ("python", "import_statement")
            for each in self._imported_by(statement):
                names = self._absolute(each.parts, statement)
                found = [
                    each.nodes[max(depth - 1 - len(parts) + len(each.parts), 0)]
                    for parts in names
                    if (depth := self._module.depth_in(parts))
                ]
                yield from found
                if each.is_wildcard or (self._language == "csharp" and not each.alias):
                    opened += names
                elif is_plain_python and not each.alias:
                    # `import a.b` binds `a`.
                    if not found:
                        bound[each.parts[0]] = [each.parts[:1]]
                elif not found or len(each.parts) > 1:
                    bound[each.alias or each.parts[-1]] = [] if found else names
        if self._syntax.qualified is not None or self._language == "python":
            yield from self._uses(bound, opened)

    def _uses(self, bound: dict[str, list[Parts]], opened: list[Parts]) -> Iterator[SgNode]:
        spellings, qualified = self._module.spellings, self._syntax.qualified
        for name in spellings:
            for package in opened:
                if len(package) < len(name) and name[: len(package)] == package:
                    bound.setdefault(name[len(package)], [name[: len(package) + 1]])
        heads = {
            word
            for word, names in bound.items()
            if any(name[: len(parts)] == parts for parts in names for name in spellings)
        }
        if qualified is not None:
            heads |= {name[0] for name in spellings}
        if self._language == "rust":
            heads |= {"self", "super"}
            # The file's own `mod log;` hides a crate of that name.
            for node in self._root.find_all(kind="identifier", inside={"kind": "mod_item"}):
                bound[node.text()] = self._absolute(("self", node.text()), node.parent() or node)
        for node, written in self._names_starting_with(heads):
            parts = self._module.split(written)
            if parts[0] in bound and not written.startswith(self._syntax.separator):
                names = [(*start, *parts[1:]) for start in bound[parts[0]]]
            else:
                names = self._absolute(parts, node)
            depths = [depth for depth in map(self._module.depth_in, names) if depth]
            if depths and (depths[0] > 1 or re.match(qualified or "", written)):
                yield node

    def _names_starting_with(self, heads: set[str]) -> Iterator[tuple[SgNode, str]]:
        """Yield dotted names from the text, since inside a macro the grammar sees only tokens."""
        if not heads:
            return
        joint, offset = re.escape(self._syntax.separator), self._root.range().start.index
        whole_name = re.compile(rf"\w+(?:\s*{joint}\s*\w+)*")
        elsewhere = [*self._syntax.statements, *self._syntax.declarations]
        rule: Any = {
            "regex": rf"(?i)^(?:{'|'.join(map(re.escape, heads))})(?:\.[\w.]+)?$",
            "not": {"any": [*elsewhere, {"inside": {"any": elsewhere, "stopBy": "end"}}]},
        }
        for node in self._root.find_all(**rule):
            start = node.range().start.index - offset
            written = whole_name.match(self.text, start)
            if not written or not re.search(_NAME_KINDS, node.kind()):
                continue
            before = self.text[max(start - _LONGEST_NAME, 0) : start]
            is_joined = before.rstrip(" \t").endswith(self._syntax.separator)
            # `::a` and `\a` start at the top, while `x.a` and `x::a` are members of something.
            is_member = is_joined and (
                self._syntax.separator == "."
                or bool(re.match(r"[\w>]", before.removesuffix(self._syntax.separator)[-1:]))
            )
            if not is_member and self._module.split(written[0])[0] in heads:
                lead = self._syntax.separator if is_joined else ""
                yield node, lead + "".join(written[0].split())

    def _imported_by(self, statement: SgNode) -> Iterator[_Import]:
        """Yield each imported name, unfolding lists, groups and aliases in any language."""
        groups, current, is_alias_next = [_Import()], _Import(), False
        for token in _tokens(statement):
            word = token.text()
            if word in (",", "}", ";", "<"):
                if current.parts and current is not groups[-1]:
                    yield current
                if word == "}" and len(groups) > 1:
                    groups.pop()
                current, is_alias_next = groups[-1], False
            elif word == "{" or (word == "import" and self._language == "python"):
                groups.append(current)
            elif word in ("as", "=>"):
                is_alias_next = True
            elif word == "=" and current.parts:
                current = _Import(alias=current.parts[0])
            elif is_alias_next:
                # In Scala, `a => _` hides a name.
                is_hidden = word == "_" and self._language == "scala"
                alias = "".join(self._module.split(word))
                current = groups[-1] if is_hidden else current._replace(alias=alias)
            elif word in ("*", "_", "given"):
                current = current._replace(is_wildcard=True)
            elif word == "self" and current.parts:
                # A copy, since `a::{self}` imports the group's own name.
                current = current._replace()
            elif parts := self._parts_of(token, current):
                current = current._replace(
                    parts=current.parts + parts, nodes=current.nodes + tuple(token for _ in parts)
                )
        if current.parts and current is not groups[-1]:
            yield current

    def _parts_of(self, token: SgNode, current: _Import) -> Parts:
        word = token.text()
        if word == "crate" and (before := token.prev()) and before.text() == "extern":
            return ()
        if token.kind() == "import_prefix":
            return ("." * word.count("."),)
        is_keyword = word in ("_root_", "global", "import", "export") and not current.parts
        if is_keyword or not token.is_named() or not re.search(_NAME_KINDS, token.kind()):
            return ()
        return self._module.split(word.strip("`"))

    def _absolute(self, parts: Parts, place: SgNode) -> list[Parts]:
        """Return the full names that a name relative to this file may stand for."""
        if self._language == "python" and parts[0].startswith("."):
            return [(*base, *parts[1:]) for base in self._module.python_package(len(parts[0]))]
        if self._language == "rust" and parts[0] in ("self", "super"):
            inline = [each.field("name") for each in place.ancestors() if each.kind() == "mod_item"]
            base = (*self._module.rust_module(), *(each.text() for each in inline[::-1] if each))
            rest = tuple(part for part in parts if part not in ("self", "super"))
            return [(*base[: len(base) - parts.count("super")], *rest)]
        return [parts]

    def _dynamic_names(self, node: SgNode, written: str) -> list[Parts]:
        """Return the modules that `import_module` or `__import__` loads for this argument."""
        parts, dots = self._module.split(written), len(written) - len(written.lstrip("."))
        arguments = next(each for each in node.ancestors() if each.kind() == "argument_list")
        others = [each for each in arguments.find_all(kind="string") if each.text() != node.text()]
        words = [self._module.split(_unquoted(each.text(), "python")) for each in others]
        if not dots:
            return [parts, *((*parts, *member) for member in words)]
        packages = [each[: len(each) - dots + 1] for each in words]
        return [(*base, *parts) for base in packages or self._module.python_package(dots)]

    def _all(self, rules: tuple[Rule, ...]) -> list[SgNode]:
        alternatives: Any = list(rules)
        return self._root.find_all(any=alternatives) if rules else []


def _tokens(node: SgNode) -> Iterator[SgNode]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if "comment" in node.kind() or node.kind() == "visibility_modifier":
            continue
        if node.kind() == "import_prefix" or node.is_leaf():
            yield node
        else:
            waiting += node.children()[::-1]


def _unquoted(written: str, language: str) -> str:
    """Remove the quotes. In `"a/" + b` only the start is known, so `*` stands for the rest."""
    if language == "bash":
        return re.sub("[\"']", "", written)
    quoted = re.match(r"""(?s)\w{0,2}(?:["'`<]+|\[=*\[)([^"'`>\]]*)["'`>\]=]*(.*)""", written)
    if not quoted:
        return written
    is_continued = re.match(r"\s*(?:\+|\.\.)", quoted[2])
    return f"{quoted[1]}*" if is_continued else quoted[1]
