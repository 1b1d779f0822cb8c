"""setup.cfg, and what is literal in setup.py, which is never run."""

import ast
from collections.abc import Iterator

from lore.project import syntaxes
from lore.project.config_files import Sources
from lore.project.facts import Dependency, Manifest, Runtime, Script
from lore.project.requirements import extra_group, listed, referenced
from lore.project.syntaxes import Keys, Node

_GROUPS = {"install_requires": "main", "tests_require": "dev", "setup_requires": "dev"}
_MOST_VALUES = 20_000


def read(sources: Sources, path: str) -> Manifest:
    if path.endswith(".py"):
        about = options = sources.parsed(path, _setup_arguments)
        extras, points = options.at("extras_require"), options.at("entry_points")
    else:
        top = sources.parsed(path, syntaxes.ini)
        about, options = top.at("metadata"), top.at("options")
        extras, points = top.at("options.extras_require"), top.at("options.entry_points")
    lists = [(options.at(key), group) for key, group in _GROUPS.items()]
    # An extra named `:python_version<"3.8"` is only a condition.
    lists += [
        (each, "main" if key[:1] == ":" else extra_group(key)) for key, each in extras.items()
    ]
    python = options.at("python_requires")
    return Manifest(
        path,
        "python",
        _text(about.at("name")),
        _text(about.at("description")),
        tuple(each for node, group in lists for each in _dependencies(sources, node, group)),
        (Runtime("python", _text(python), python.spot),) if _text(python) else (),
        tuple(_scripts(points)) if points.is_table else (),
    )


def _text(node: Node) -> str:
    text = " ".join(line.text for line in node.one_or_more())
    return "" if text.startswith(("file:", "attr:")) else text


def _dependencies(sources: Sources, requirements: Node, group: str) -> Iterator[Dependency]:
    for each in requirements.one_or_more():
        if each.text.startswith("file:"):
            for file in each.text.removeprefix("file:").split(","):
                yield from referenced(sources, each.file, file.strip(), group)
        elif not each.text.startswith(("#", "%(")):
            yield from listed([each], group)


def _scripts(points: Node) -> Iterator[Script]:
    for kind in ("console_scripts", "gui_scripts"):
        for point in points.at(kind).one_or_more():
            name, is_pair, target = point.text.partition("=")
            if is_pair:
                yield Script(name.strip(), "python", target.strip(), point.spot)


def _setup_arguments(file: str, text: str) -> Node:
    literals, arguments = _Literals(), None
    nodes = list(ast.walk(syntaxes.python_module(file, text)))
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if value:
                    literals.names.setdefault(name, value)
    for node in nodes:
        match node:
            case ast.Call(ast.Name("setup") | ast.Attribute(attr="setup"), keywords=[_, *_]):
                arguments = literals.table(_keywords(node), ())
    return Node.root(file, arguments, lambda: literals.lines)


def _keywords(call: ast.Call) -> list[tuple[str | None, ast.expr]]:
    return [(keyword.arg, keyword.value) for keyword in call.keywords]


class _Literals:
    """Expressions as values, through the names they are given. What is computed is None."""

    def __init__(self) -> None:
        self.names: dict[str, ast.expr] = {}
        self.lines: dict[Keys, int] = {}
        self._budget = _MOST_VALUES

    def table(self, pairs: list[tuple[str | None, ast.expr]], keys: Keys) -> dict[str, object]:
        found: dict[str, object] = {}
        for key, each in pairs:
            if key is not None:
                found[key] = self._value(each, (*keys, key))
            elif isinstance(spread := self._value(each, keys), dict):
                found |= spread
        return found

    def _value(self, node: ast.expr, keys: Keys) -> object:
        node = self._resolved(node)
        self.lines[keys] = node.lineno
        match node:
            case ast.Constant(str(text)) if "\n" in text.strip():
                lines = text.split("\n")
                last = node.end_lineno or node.lineno
                self.lines |= {(*keys, n): min(node.lineno + n, last) for n in range(len(lines))}
                return lines
            case ast.Constant(value):
                return value
            case ast.List() | ast.Tuple() | ast.Set() | ast.BinOp(op=ast.Add()):
                return [self._value(each, (*keys, n)) for n, each in enumerate(self._items(node))]
            case ast.Call(ast.Name("dict")):
                return self.table(_keywords(node), keys)
            case ast.Dict(names, values):
                pairs = zip(names, values, strict=True)
                plain = [(str(k.value), v) for k, v in pairs if isinstance(k, ast.Constant)]
                return self.table([*plain], keys)
        return None

    def _items(self, node: ast.expr) -> list[ast.expr]:
        match self._resolved(node):
            case ast.BinOp(left, ast.Add(), right):
                return [*self._items(left), *self._items(right)]
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return [
                    item
                    for each in items
                    for item in (
                        self._items(each.value) if isinstance(each, ast.Starred) else [each]
                    )
                ]
        return []

    def _resolved(self, node: ast.expr) -> ast.expr:
        self._budget -= 1
        if self._budget < 0:
            raise ValueError("it holds too many values")
        if not isinstance(node, ast.Name):
            return node
        value = self.names.get(node.id, node)
        # In `deps = deps + more`, the inner name is an earlier value, which is not known.
        is_own_part = value.lineno <= node.lineno <= (value.end_lineno or 0) and any(
            each is node for each in ast.walk(value)
        )
        return node if is_own_part else value
