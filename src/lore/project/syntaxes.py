"""Parse configuration files into values that know their lines."""

import ast
import re
import tomllib
import warnings
from bisect import bisect
from collections.abc import Iterator, Mapping

from lore.errors import LoreError
from lore.project.facts import Spot
from lore.text import json_spans

Keys = tuple[str | int, ...]
Lines = Mapping[Keys, int]
_TOML_TOKEN = r"""(?xs) "{3}(?:[^\\]|\\.)*?"{3,5} | '{3}.*?'{3,5} | "(?:[^"\\]++|\\.)*+" | '[^']*'
    | \#[^\n]* | [\n{}\[\],=] | [^\s{}\[\],=."'\#]+"""
_YAML_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}


class MalformedError(LoreError):
    """A project's file cannot be read as what its name says that it is."""

    def __init__(self, file: str, reason: str, line: int | None = None) -> None:
        super().__init__(f"{file}, line {line}: {reason}" if line else f"{file}: {reason}")
        self.file = file


class Node:
    """A value in a file. What is absent or null is false, and reads as empty of any type."""

    def __init__(
        self, file: str, value: object, lines: Lines | None = None, keys: Keys = ()
    ) -> None:
        self.file, self.value, self.keys = file, value, keys
        self._lines = lines or {}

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
        """Return the value as text, even if it is a number like that of `node: 20`."""
        return str(self.value) if type(self.value) in (int, float) else self.text

    @property
    def spot(self) -> Spot:
        lines, keys = self._lines, self.keys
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


def strict_json(file: str, text: str) -> Node:
    if not text.strip():
        raise MalformedError(file, "not valid JSON: it is empty")
    return _json(file, text, json_spans.Dialect())


def commented_json(file: str, text: str) -> Node:
    """Parse JSON that may have comments and trailing commas."""
    return _json(file, text, json_spans.Dialect(comments=True, trailing_commas=True))


def toml(file: str, text: str) -> Node:
    try:
        return Node(file, tomllib.loads(text), _toml_lines(text))
    except tomllib.TOMLDecodeError as error:
        raise MalformedError(file, f"not valid TOML: {error}") from None


def yaml(file: str, text: str) -> Node:
    """Parse YAML as the tools do that own these files: `off` is a word, and `1.20` is not 1.2."""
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
        lines[keys] = json_spans.line_of(text, start.start_mark.index)
        return value_of(node, keys)

    try:
        # Not the loader in C, which deep nesting crashes.
        documents = list(yaml.compose_all(text, yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise MalformedError(file, f"not valid YAML: {error.problem}", line) from None
    except yaml.YAMLError:
        raise MalformedError(file, "not valid YAML: it holds a control character") from None
    # Any document before the last is a header, as in GitLab CI.
    return Node(file, value_of(documents[-1], ()) if documents else None, lines)


def json_or_yaml(file: str, text: str) -> Node:
    is_json = text.lstrip().startswith(("{", "//", "/*"))
    return commented_json(file, text) if is_json else yaml(file, text)


def ini(file: str, text: str) -> Node:
    """Parse sections of keys. Each value is the list of its lines, and a key needs no section."""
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
    return Node(file, sections, lines)


def flat_ini(file: str, text: str) -> Node:
    """Parse INI as in .editorconfig, where an indented line continues nothing."""
    return ini(file, re.sub(r"(?m)^[ \t]+", "", text))


def python_module(file: str, text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        raise MalformedError(file, f"not valid Python: {error.msg}", error.lineno) from None


def without_comments(code: str) -> str:
    """Remove C's comments from code, leaving each line at its number."""
    strings = (
        r'''"""[\s\S]*?"""|'{3}[\s\S]*?'{3}|`[^`]*`'''
        r"""|"(?:\$\{[^{}\n]*\}|[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|\\."""
    )
    comments = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
    return re.sub(f"({strings})|{comments}", lambda match: match[1] or blanked(match), code)


def blanked(match: re.Match[str]) -> str:
    """Return only the line breaks of a match, so that later lines keep their numbers."""
    return re.sub(r"[^\n]+", "", match[0])


def _encodable(text: str) -> str:
    """Replace halves of surrogate pairs, which an escape can spell and no output can hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _toml_lines(text: str) -> Lines:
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
    """Return a header's keys. `repeats` has the latest index of each `[[array of tables]]`."""
    is_array = header[:1] == ["["]
    names = header[1:] if is_array else header
    keys: Keys = ()
    for count, name in enumerate(names, 1):
        keys = (*keys, _unquoted(name))
        if is_array and count == len(names):
            repeats[keys] = repeats.get(keys, -1) + 1
        if keys in repeats:
            keys = (*keys, repeats[keys])
    return keys


def _note(lines: dict[Keys, int], keys: Keys, line: int) -> None:
    """Note the line of a dotted key, which is also the first mention of its tables."""
    lines[keys] = line
    while (keys := keys[:-1]) and keys not in lines:
        lines[keys] = line


def _unquoted(token: str) -> str:
    if token[0] == '"' and "\\" in token:
        token = re.sub(r"\\(?:u([0-9a-fA-F]{4})|(.))", lambda m: m[2] or chr(int(m[1], 16)), token)
    return token[1:-1] if token[0] in "\"'" else token


def _json(file: str, text: str, dialect: json_spans.Dialect) -> Node:
    lines: dict[Keys, int] = {}
    breaks = [match.start() for match in re.finditer("\n", text)]

    def value_of(node: json_spans.Node, keys: Keys) -> object:
        values = {}
        for member in node.members:
            lines[*keys, member.key] = bisect(breaks, member.start) + 1
            values[member.key] = value_of(member.node, (*keys, member.key))
        if isinstance(node.value, dict):
            return values
        return list(values.values()) if isinstance(node.value, list) else node.value

    try:
        top = json_spans.parse_spans(file, text, dialect)
    except LoreError as error:
        line, _, reason = str(error).removeprefix(f"{file}, line ").partition(": ")
        raise MalformedError(file, reason, int(line)) from None
    return Node(file, value_of(top, ()) if top else {}, lines)
