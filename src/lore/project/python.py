"""Read Python's manifests: pyproject.toml, Pipfile, setup.cfg, setup.py and requirements files."""

import ast
import re
from collections.abc import Iterable, Iterator

from lore.project import syntaxes
from lore.project.config_files import Sources, folder_of, joined
from lore.project.facts import Dependency, Manifest, Runtime, Script, Spot
from lore.project.syntaxes import Keys, MalformedError, Node

# Not packaging.requirements: importing it takes a quarter of what `check --staged` may spend.
_REQUIREMENT = re.compile(
    r"([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*\])?\s*+"
    r"(?:@.*|\(?((?:\s*+(?:[<>]=?|[=!~]==?)\s*+[\w.*+!-]++\s*+,?)*+)\)?\s*+(?:;.*)?)",
    re.DOTALL,
)
# A path, an address, an archive or a tool's placeholder, in place of a name.
_UNNAMED = re.compile(r"[./~${]|[\w.+-]*[/\\:]|git@|\S+\.(?:whl|zip|tar\.gz)$")
_DEVELOPMENT = re.compile(
    r"(?<![a-z])(?:dev|develop|development|tests?|testing|lint|linting|docs?|documentation|ci"
    r"|typing|mypy|build|release|tox|style|cov|coverage|bench|benchmarks?|local)(?![a-z])"
)
_REQUIREMENTS_FILE = (
    r"(?:^|/)(?:(?:[\w.-]+[-_.])?(?:requirements|constraints)(?:[-_.][\w.-]+)?"
    r"|requirements/(?:[^/]+/)?(?!README|LICENSE|CMakeLists)[\w.-]+)\.(?:txt|in)$"
)
_SETUP_GROUPS = {"install_requires": "main", "tests_require": "dev", "setup_requires": "dev"}
_MOST_VALUES = 20_000


class _Literals:
    """Evaluates literal expressions, following names. What is computed becomes None."""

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


def read_pyproject(sources: Sources, path: str) -> Manifest:
    top = sources.parsed(path, syntaxes.toml)
    project, poetry = top.at("project"), top.at("tool", "poetry")
    python = project.at("requires-python") or poetry.at("dependencies", "python")
    wanted = {"python": python, "uv": top.at("tool", "uv", "required-version")}
    return Manifest(
        path,
        "python",
        project.at("name").text or poetry.at("name").text,
        project.at("description").text or poetry.at("description").text,
        (*_standard(top), *_poetry(poetry), *_of_tools(top.at("tool")), *_dynamic(sources, top)),
        tuple(Runtime(name, node.text, node.spot) for name, node in wanted.items() if node),
        tuple(_pyproject_scripts(top)),
    )


def read_pipfile(sources: Sources, path: str) -> Manifest:
    top = sources.parsed(path, syntaxes.toml)
    python = top.at("requires", "python_full_version") or top.at("requires", "python_version")
    commands = [(name, task) for name, task in top.at("scripts").items() if not task.is_table]
    return Manifest(
        path,
        "python",
        dependencies=(
            *_tabled(top.at("packages"), "main"),
            *_tabled(top.at("dev-packages"), "dev"),
        ),
        runtimes=(Runtime("python", python.text, python.spot),) if python else (),
        scripts=tuple(Script(name, "python", task.text, task.spot) for name, task in commands),
    )


def read_requirements(sources: Sources, path: str) -> Manifest:
    group = "dev" if _is_for_development(path) else "main"
    if "constraints" in path.rpartition("/")[2]:
        group = "indirect"
    return Manifest(path, "python", dependencies=tuple(_from_file(sources, path, group)))


def is_requirements_file(path: str) -> bool:
    return path.endswith((".txt", ".in")) and bool(re.search(_REQUIREMENTS_FILE, path))


def read_setup(sources: Sources, path: str) -> Manifest:
    """Read setup.cfg, or what is literal in setup.py, which is never run."""
    if path.endswith(".py"):
        about = options = sources.parsed(path, _setup_arguments)
        extras, points = options.at("extras_require"), options.at("entry_points")
    else:
        top = sources.parsed(path, syntaxes.ini)
        about, options = top.at("metadata"), top.at("options")
        extras, points = top.at("options.extras_require"), top.at("options.entry_points")
    lists = [(options.at(key), group) for key, group in _SETUP_GROUPS.items()]
    # An extra named `:python_version<"3.8"` is only a condition.
    lists += [
        (each, "main" if key[:1] == ":" else _extra_group(key)) for key, each in extras.items()
    ]
    python = options.at("python_requires")
    return Manifest(
        path,
        "python",
        _setup_text(about.at("name")),
        _setup_text(about.at("description")),
        tuple(each for node, group in lists for each in _setup_dependencies(sources, node, group)),
        (Runtime("python", _setup_text(python), python.spot),) if _setup_text(python) else (),
        tuple(_entry_points(points)) if points.is_table else (),
    )


def _standard(top: Node) -> Iterator[Dependency]:
    yield from _listed(top.at("project", "dependencies").elements(), "main")
    for extra, requirements in top.at("project", "optional-dependencies").items():
        yield from _listed(requirements.elements(), _extra_group(extra))
    for _, requirements in top.at("dependency-groups").items():
        # A table there includes another group.
        yield from _listed((each for each in requirements.elements() if not each.is_table), "dev")
    yield from _listed(top.at("build-system", "requires").elements(), "dev")


def _poetry(poetry: Node) -> Iterator[Dependency]:
    yield from _tabled(poetry.at("dependencies"), "main")
    yield from _tabled(poetry.at("dev-dependencies"), "dev")
    for name, group in poetry.at("group").items():
        yield from _tabled(group.at("dependencies"), "main" if name == "main" else "dev")


def _of_tools(tool: Node) -> Iterator[Dependency]:
    yield from _listed(tool.at("flit", "metadata", "requires").elements(), "main")
    yield from _listed(tool.at("uv", "dev-dependencies").elements(), "dev")
    for _, requirements in tool.at("pdm", "dev-dependencies").items():
        yield from _listed(requirements.elements(), "dev")
    for _, environment in tool.at("hatch", "envs").items():
        for key in ("dependencies", "extra-dependencies"):
            yield from _listed(environment.at(key).elements(), "dev")


def _dynamic(sources: Sources, top: Node) -> Iterator[Dependency]:
    for file in top.at("tool", "setuptools", "dynamic", "dependencies", "file").one_or_more():
        yield from _referenced(sources, top.file, file.text, "main")


def _pyproject_scripts(top: Node) -> Iterator[Script]:
    tool = top.at("tool")
    tables = [
        top.at("project", "scripts"),
        top.at("project", "gui-scripts"),
        top.at("project", "entry-points", "console_scripts"),
        tool.at("poetry", "scripts"),
        tool.at("pdm", "scripts"),
        tool.at("poe", "tasks"),
        tool.at("taskipy", "tasks"),
        *(environment.at("scripts") for _, environment in tool.at("hatch", "envs").items()),
    ]
    for table in tables:
        for name, task in table.items():
            if not name.startswith("_"):
                yield Script(name, "python", _command(task), task.spot)


def _command(task: Node) -> str:
    separator = " && "
    if task.is_table:
        kinds = ("cmd", "shell", "call", "script", "callable", "reference", "composite", "sequence")
        kind = next((each for each in kinds if task.at(each)), "cmd")
        task, separator = task.at(kind), " " if kind == "cmd" else separator
    return separator.join(step.text for step in task.one_or_more() if isinstance(step.value, str))


def _tabled(packages: Node, group: str) -> Iterator[Dependency]:
    """Yield the dependencies in a table of Pipfile or Poetry."""
    for name, wanted in packages.items():
        # Poetry takes a list of requirements, each for another Python or platform.
        for choice in wanted.one_or_more() if name != "python" else ():
            version = (choice.at("version") if choice.is_table else choice).text
            is_optional = group == "main" and choice.is_table and choice.at("optional").value
            own_group = "optional" if is_optional else group
            yield Dependency(name, version.strip("*") and version, own_group, "python", choice.spot)


def _is_for_development(name: str) -> bool:
    return bool(_DEVELOPMENT.search(name.lower()))


def _extra_group(extra: str) -> str:
    return "dev" if _is_for_development(extra) else "optional"


def _listed(requirements: Iterable[Node], group: str) -> Iterator[Dependency]:
    for each in requirements:
        yield from _requirement(each.text, group, each.spot)


def _from_file(sources: Sources, path: str, group: str) -> list[Dependency]:
    """Read a requirements file and those that it includes, unless they are read anyway."""
    found, included = _read_lines(sources, path, group)
    seen = {path}
    for other in included:
        if other not in seen and not is_requirements_file(other) and other in sources.tree:
            seen.add(other)
            with sources.tolerating():
                more, further = _read_lines(sources, other, group)
                found += more
                included += further
    return found


def _referenced(sources: Sources, manifest: str, file: str, group: str) -> list[Dependency]:
    path = joined(folder_of(manifest), file)
    if not is_requirements_file(path) and path in sources.tree:
        with sources.tolerating():
            return _from_file(sources, path, group)
    return []


def _read_lines(sources: Sources, path: str, group: str) -> tuple[list[Dependency], list[str]]:
    found: list[Dependency] = []
    included = []
    for number, line, notes in _logical_lines(sources.text(path)):
        if include := re.match(r"(?:-r|--requirement)[\s=]*(\S+)", line):
            included.append(joined(folder_of(path), include[1]))
        elif not line.startswith("-") or line.startswith(("-e", "--editable")):
            # pip-compile notes what asked for each package: a file of ours, or another package.
            is_indirect = re.search(r"# via\b", notes) and not re.search(
                r"-r \S+\.in\b|\(\S+\)", notes
            )
            text = line.partition(" --")[0]
            found += _requirement(text, "indirect" if is_indirect else group, Spot(path, number))
    return found, included


def _logical_lines(text: str) -> list[tuple[int, str, str]]:
    """Return each requirement's line number, its text, and the comments up to the next."""
    found: list[tuple[int, list[str], list[str]]] = []
    continues = False
    for number, line in enumerate(text.split("\n"), 1):
        code = re.split(r"(?:^|\s)#", line, maxsplit=1)[0].strip()
        if code and not continues:
            found.append((number, [], []))
        if found:
            found[-1][1].append(code.removesuffix("\\"))
            found[-1][2].append(line.lstrip()[len(code) :])
        continues = code.endswith("\\")
    return [(number, " ".join(code).strip(), " ".join(notes)) for number, code, notes in found]


def _requirement(text: str, group: str, spot: Spot) -> list[Dependency]:
    text, is_editable = re.subn(r"^(?:-e|--editable)[\s=]*", "", text.partition(" #")[0].strip())
    if _UNNAMED.match(text) or (is_editable and "@" not in text) or not text:
        egg = re.search(r"[#&]egg=(\w[\w.-]*)", text)
        return [Dependency(egg[1], "", group, "python", spot)] if egg else []
    # hatch and pip fill in variables, so only the name is known.
    if not (match := _REQUIREMENT.fullmatch(re.sub(r"[=<>~!]=?\$?\{.*", "", text))):
        raise MalformedError(spot.file, "not a valid requirement", spot.line)
    return [Dependency(match[1], "".join((match[2] or "").split()), group, "python", spot)]


def _setup_text(node: Node) -> str:
    text = " ".join(line.text for line in node.one_or_more())
    return "" if text.startswith(("file:", "attr:")) else text


def _setup_dependencies(sources: Sources, requirements: Node, group: str) -> Iterator[Dependency]:
    for each in requirements.one_or_more():
        if each.text.startswith("file:"):
            for file in each.text.removeprefix("file:").split(","):
                yield from _referenced(sources, each.file, file.strip(), group)
        elif not each.text.startswith(("#", "%(")):
            yield from _listed([each], group)


def _entry_points(points: Node) -> Iterator[Script]:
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
    return Node(file, arguments, literals.lines)


def _keywords(call: ast.Call) -> list[tuple[str | None, ast.expr]]:
    return [(keyword.arg, keyword.value) for keyword in call.keywords]
