"""Parse configuration files into values that know their lines."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING

from lore.errors import LoreError
from lore.project.facts import Spot

if TYPE_CHECKING:
    import ast

Keys = tuple[str | int, ...]
Lines = Mapping[Keys, int]


class MalformedError(LoreError):
    """A project's file cannot be read as what its name says that it is."""

    def __init__(self, file: str, reason: str, line: int | None = None) -> None:
        super().__init__(f"{file}, line {line}: {reason}" if line else f"{file}: {reason}")
        self.file = file


class Node:
    """What is absent or null is false, and reads as empty whatever the type asked for."""

    __slots__ = ("_lines", "file", "keys", "value")

    def __init__(self, file: str, value: object, lines: Callable[[], Lines], keys: Keys) -> None:
        self.file, self.value, self._lines, self.keys = file, value, lines, keys

    @classmethod
    def root(cls, file: str, value: object, lines: Callable[[], Lines]) -> "Node":
        """`lines` is called when the first spot is asked for."""
        return cls(file, value, cache(lines), ())

    def __bool__(self) -> bool:
        return self.value is not None

    def at(self, *keys: str) -> "Node":
        node = self
        for key in keys:
            node = node._child(key, node._table().get(key))
        return node

    def items(self) -> Iterator[tuple[str, "Node"]]:
        return ((_encodable(key), self._child(key, value)) for key, value in self._table().items())

    def elements(self) -> list["Node"]:
        if not isinstance(self.value, list | None):
            raise self.fault("should be a list")
        return [self._child(index, value) for index, value in enumerate(self.value or ())]

    def one_or_more(self) -> list["Node"]:
        return self.elements() if isinstance(self.value, list | None) else [self]

    @property
    def is_table(self) -> bool:
        return isinstance(self.value, dict)

    @property
    def text(self) -> str:
        if not isinstance(self.value, str | None):
            raise self.fault("should be a string")
        return _encodable(self.value or "").strip()

    @property
    def version(self) -> str:
        """Text, but YAML's `node: 20` is meant as text too."""
        return str(self.value) if type(self.value) in (int, float) else self.text

    @property
    def spot(self) -> Spot:
        lines, keys = self._lines(), self.keys
        while keys and keys not in lines:
            keys = keys[:-1]
        return Spot(self.file, lines.get(keys, 1))

    def fault(self, complaint: str) -> MalformedError:
        name = _encodable(".".join(map(str, self.keys)))[:80]
        subject = f"`{name}`" if name else "the whole file"
        return MalformedError(self.file, f"{subject} {complaint}", self.spot.line)

    def _table(self) -> dict[str, object]:
        if not isinstance(self.value, dict | None):
            raise self.fault("should hold keys and values")
        return self.value or {}

    def _child(self, key: str | int, value: object) -> "Node":
        return Node(self.file, value, self._lines, (*self.keys, key))


def _encodable(text: str) -> str:
    """An escape can spell half a surrogate pair, which no output could hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


_JSON_TOKEN = r"""(?xs) "(?:[^"\\]++|\\.)*+" | '(?:[^'\\]++|\\.)*+' | //[^\n]* | /\*.*?\*/
    | [\n{}\[\],] | [^\s{}\[\],:"'/]+"""
_TOML_TOKEN = r"""(?xs) "{3}(?:[^\\]|\\.)*?"{3,5} | '{3}.*?'{3,5} | "(?:[^"\\]++|\\.)*+" | '[^']*'
    | \#[^\n]* | [\n{}\[\],=] | [^\s{}\[\],=."'\#]+"""


def json_lines(text: str) -> Lines:
    lines: dict[Keys, int] = {}
    # For each open bracket: its keys, and the next index if it is a list's.
    opened: list[tuple[Keys, int | None]] = []
    keys: Keys = ()
    line, is_item_next = 1, False
    for token in re.findall(_JSON_TOKEN, text):
        first = token[0]
        if first in "\n/":
            line += token.count("\n")
        elif first == ",":
            is_item_next = True
        elif first in "]}":
            del opened[-1:]
        else:
            if is_item_next and opened:
                parent, index = opened[-1]
                keys = (*parent, _unquoted(token) if index is None else index)
                lines[keys] = line
                if index is not None:
                    opened[-1] = parent, index + 1
            if is_item_next := first in "[{":
                opened.append((keys, 0 if first == "[" else None))
    return lines


def toml_lines(text: str) -> Lines:
    lines: dict[Keys, int] = {}
    repeats: dict[Keys, int] = {}
    opened: list[tuple[Keys, int | None]] = []
    table: Keys = ()
    keys: Keys = ()
    is_item_next = True
    tokens = _toml_tokens(text)
    for token, line in tokens:
        if token == "\n":
            is_item_next = is_item_next or not opened
        elif token == ",":
            is_item_next = True
        elif token in ("]", "}"):
            del opened[-1:]
            is_item_next = False
        elif is_item_next and not opened and token == "[":
            table = keys = _table_keys(_until("]", tokens), repeats)
            _note(lines, keys, line)
        else:
            if is_item_next:
                parent, index = opened[-1] if opened else (table, None)
                if index is None:
                    keys = (*parent, *map(_unquoted, [token, *_until("=", tokens)]))
                else:
                    keys = (*parent, index)
                    opened[-1] = parent, index + 1
                _note(lines, keys, line)
            if is_item_next := token in ("[", "{"):
                opened.append((keys, 0 if token == "[" else None))
    return lines


def _toml_tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for token in re.findall(_TOML_TOKEN, text):
        if token[0] != "#":
            yield token, line
            line += token.count("\n")


def _until(end: str, tokens: Iterator[tuple[str, int]]) -> list[str]:
    found = []
    for token, _ in tokens:
        if token == end:
            break
        found.append(token)
    return found


def _table_keys(header: list[str], repeats: dict[Keys, int]) -> Keys:
    """`repeats` has the latest index of each `[[array of tables]]`."""
    is_array = header[:1] == ["["]
    names = header[is_array:]
    keys: Keys = ()
    for count, name in enumerate(names, 1):
        keys = (*keys, _unquoted(name))
        if is_array and count == len(names):
            repeats[keys] = repeats.get(keys, -1) + 1
        if keys in repeats:
            keys = (*keys, repeats[keys])
    return keys


def _note(lines: dict[Keys, int], keys: Keys, line: int) -> None:
    """A dotted key is also the first mention of the tables on its way."""
    lines[keys] = line
    while (keys := keys[:-1]) and keys not in lines:
        lines[keys] = line


def _unquoted(token: str) -> str:
    if token[0] == '"' and "\\" in token:
        token = re.sub(r"\\(?:u([0-9a-fA-F]{4})|(.))", lambda m: m[2] or chr(int(m[1], 16)), token)
    return token[1:-1] if token[0] in "\"'" else token


_STRING = r'("(?:[^"\\\n]++|\\.)*+"?)'
_YAML_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


def strict_json(file: str, text: str) -> Node:
    import json

    try:
        return Node.root(file, json.loads(text), lambda: json_lines(text))
    except json.JSONDecodeError as error:
        raise MalformedError(file, f"not valid JSON: {error.msg}", error.lineno) from None


def commented_json(file: str, text: str) -> Node:
    """With comments and trailing commas, which are cut: json5 is hundreds of times slower."""
    comment = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
    text = re.sub(f"{_STRING}|{comment}", lambda m: m[1] or "\n" * m[0].count("\n"), text)
    text = re.sub(_STRING + r"|,(?=\s*[}\]])", r"\1", text)
    return strict_json(file, text if text.strip() else "{}")


def json5(file: str, text: str) -> Node:
    from json5 import loads

    return Node.root(file, loads(text), lambda: json_lines(text))


def toml(file: str, text: str) -> Node:
    import tomllib

    try:
        return Node.root(file, tomllib.loads(text), lambda: toml_lines(text))
    except tomllib.TOMLDecodeError as error:
        raise MalformedError(file, f"not valid TOML: {error}") from None


def yaml(file: str, text: str) -> Node:
    """As the tools that own these files read it: `off` is a word, and `1.20` is not 1.2."""
    import yaml

    lines: dict[Keys, int] = {}
    built: dict[int, object] = {}

    def value_of(node: yaml.Node, keys: Keys) -> object:
        # An alias shares its anchor's value, so that no file can multiply the work.
        if id(node) not in built:
            built[id(node)] = None
            built[id(node)] = build(node, keys)
        return built[id(node)]

    def build(node: yaml.Node, keys: Keys) -> object:
        if isinstance(node, yaml.ScalarNode):
            if not node.style and re.fullmatch(r"0|[1-9][0-9]{0,17}", node.value):
                return int(node.value)
            return node.value if node.style else _YAML_WORDS.get(node.value.lower(), node.value)
        if isinstance(node, yaml.SequenceNode):
            return [item(each, each, (*keys, index)) for index, each in enumerate(node.value)]
        pairs = [(key, each) for key, each in node.value if isinstance(key, yaml.ScalarNode)]
        table = {key.value: item(key, each, (*keys, key.value)) for key, each in pairs}
        return merged | table if isinstance(merged := table.pop("<<", None), dict) else table

    def item(start: yaml.Node, node: yaml.Node, keys: Keys) -> object:
        lines[keys] = text.count("\n", 0, start.start_mark.index) + 1
        return value_of(node, keys)

    try:
        # Not the loader in C, which deep nesting crashes.
        top = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise MalformedError(file, f"not valid YAML: {error.problem}", line) from None
    except yaml.YAMLError:
        raise MalformedError(file, "not valid YAML: it holds a control character") from None
    return Node.root(file, top and value_of(top, ()), lambda: lines)


def json_or_yaml(file: str, text: str) -> Node:
    is_json = text.lstrip().startswith(("{", "//", "/*"))
    return commented_json(file, text) if is_json else yaml(file, text)


def ini(file: str, text: str) -> Node:
    """Sections of keys. Each value is the list of its lines, and keys may precede any section."""
    sections: dict[str, dict[str, list[str]]] = {}
    lines: dict[Keys, int] = {}
    section, key, key_indent = "", "", 0
    # configparser keeps no line numbers, least of all for the lines that continue a value.
    for number, line in enumerate(text.split("\n"), 1):
        content = re.split(r"(?:^|\s)#|^;", line.strip(), maxsplit=1)[0].strip()
        indent = len(line) - len(line.lstrip())
        if not content:
            continue
        if not key or indent <= key_indent:
            if header := re.match(r"\[(.+)\]", content):
                section, key = header[1], ""
                sections.setdefault(section, {})
                lines[section,] = number
                continue
            if not (pair := re.match(r"([^=:]+)[=:](.*)", content)):
                raise MalformedError(file, "expected `[section]` or `key = value`", number)
            key, key_indent, content = pair[1].strip(), indent, pair[2].strip()
            sections.setdefault(section, {})[key] = []
            lines[section, key] = number
        if content:
            lines[section, key, len(sections[section][key])] = number
            sections[section][key].append(content)
    return Node.root(file, sections, lambda: lines)


def flat_ini(file: str, text: str) -> Node:
    """As in .editorconfig, where an indented line continues nothing."""
    return ini(file, re.sub(r"(?m)^[ \t]+", "", text))


def python_module(file: str, text: str) -> "ast.Module":
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        raise MalformedError(file, f"not valid Python: {error.msg}", error.lineno) from None


def without_comments(code: str) -> str:
    """Code with C's comments, each line still at its number."""
    strings = (
        r'''"""[\s\S]*?"""|'{3}[\s\S]*?'{3}|`[^`]*`'''
        r"""|"(?:\$\{[^{}\n]*\}|[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|\\."""
    )
    comments = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
    return re.sub(f"({strings})|{comments}", lambda m: m[1] or "\n" * m[0].count("\n"), code)
