"""Read the settings of tools, and the versions that are asked for outside the manifests."""

import re
from collections.abc import Iterator
from itertools import islice

from lore.project import syntaxes
from lore.project.config_files import SHARED_FILES, Sources, folder_of, joined, name_of, tool_of
from lore.project.facts import Runtime, Setting, Spot
from lore.project.syntaxes import Keys, Node
from lore.text.globs import is_within

_MOST_VALUES = 5000
_DEEPEST = 40
_PACKAGE_KEYS = {"prettier": "prettier", "eslintConfig": "eslint", "jest": "jest", "xo": "xo"}
_PACKAGE_KEYS |= {key: key for key in ("ava", "babel", "mocha", "nyc", "c8", "stylelint")}
_PACKAGE_KEYS |= {key: key for key in ("commitlint", "lint-staged", "husky", "tap")}
_INI_TOOLS = "flake8|isort|mypy|pytest|coverage|pycodestyle|pydocstyle|pylint|codespell|yapf|tox"
_SYNTAXES = {
    "json": syntaxes.commented_json,
    "jsonc": syntaxes.commented_json,
    "yaml": syntaxes.yaml,
    "yml": syntaxes.yaml,
    "toml": syntaxes.toml,
    "editorconfig": syntaxes.flat_ini,
    **dict.fromkeys(("prettierrc", "eslintrc"), syntaxes.json_or_yaml),
    **dict.fromkeys(("ini", "cfg", "flake8", "coveragerc", "pylintrc"), syntaxes.ini),
}
# Of the other tools it is enough to know that they are used.
_READ = frozenset(
    "typescript prettier eslint biome editorconfig ruff isort flake8 mypy pyright pytest coverage "  # noqa: SIM905
    "pylint rustfmt clippy golangci-lint oxlint".split()
)
# Tables of these are dependencies and scripts, which are facts of their own.
_NOT_SETTINGS = re.compile(r"(?:dev-|extra-)?dependencies|scripts|tasks|sources")
_ONE_VERSION = {
    ".nvmrc": "node",
    ".node-version": "node",
    ".bun-version": "bun",
    ".python-version": "python",
    ".ruby-version": "ruby",
    ".go-version": "go",
    ".java-version": "java",
    ".bazelversion": "bazel",
    "rust-toolchain": "rust",
}
# Each finds a name and a version in one line.
_LINES = {
    ".tool-versions": r"^\s*([\w-]+)\s+(\S+)",
    ".sdkmanrc": r"^\s*(\w+)=(\S+)",
    "runtime.txt": r"^(python)-(\S+)",
    "gradle-wrapper.properties": r"^distributionUrl.*/(gradle)-([\w.-]+?)-(?:bin|all)",
    "maven-wrapper.properties": r"^distributionUrl.*/apache-(maven)-([\w.-]+?)-bin",
    "go.work": r"^(go)\s+(\S+)",
}
_TABLES = {"rust-toolchain.toml": "toolchain", "mise.toml": "tools", ".mise.toml": "tools"}
_USUAL_NAMES = {"nodejs": "node", "golang": "go", "channel": "rust"}


def has_settings(path: str) -> bool:
    return name_of(path) in SHARED_FILES or tool_of(path) in _READ


def configured_in(sources: Sources, path: str) -> dict[str, Spot]:
    """Return the tools that have a table in a shared file, such as pyproject.toml."""
    tables = reversed(list(_tables(sources, path)))
    return {tool: node.spot for tool, _, node in tables if tool != "node"}


def read_settings(sources: Sources, path: str) -> list[Setting]:
    tool = tool_of(path)
    if tool == "typescript":
        return _typescript(sources, path)
    if tool == "prettier" and re.search(r"\.(?:[cm]?[jt]s|json5)$", path):
        return _flattened(tool, "", sources.parsed(path, _object_literal))
    return [each for table in _tables(sources, path) for each in _flattened(*table)]


def has_pins(path: str) -> bool:
    name = name_of(path)
    return name in _ONE_VERSION or name in _LINES or name in _TABLES


def read_pins(sources: Sources, path: str) -> list[Runtime]:
    found = []
    for name, wanted, spot in _named(sources, path):
        # `v20`, `temurin-21.0.2` and `pypy3.10` name a version; `stable` and `lts/*` do not.
        prefix = r"[a-z]\w*-" if name == "java" else r"v|pypy|c?python-|ruby-"
        if version := re.match(rf"(?:{prefix})?(\d++(?:\.\d+)*+)(?!\w\w)", wanted):
            found.append(Runtime(_USUAL_NAMES.get(name, name).lower(), version[1], spot))
    return found


def _tables(sources: Sources, path: str) -> Iterator[tuple[str, str, Node]]:
    """Yield a file's tables, each with its tool and its key below the tool's own table."""
    name, tool = name_of(path), tool_of(path)
    if name == "package.json":
        top = sources.parsed(path, syntaxes.strict_json)
        yield from ((t, "", top.at(key)) for key, t in _PACKAGE_KEYS.items() if top.at(key))
        if top.at("type").text:
            yield "node", "type", top.at("type")
    elif parse := _SYNTAXES.get(name.rpartition(".")[2]):
        top = sources.parsed(path, parse)
        if name == "pyproject.toml":
            for key, table in top.at("tool").items():
                is_wrapped = key == "pytest" and table.at("ini_options")
                yield key.lower(), "", table.at("ini_options") if is_wrapped else table
        elif name == "Cargo.toml":
            yield from _cargo_tables(top)
        elif parse in (syntaxes.ini, syntaxes.flat_ini):
            yield from _sections(top, "" if name in SHARED_FILES else tool)
        elif tool == "pytest":
            yield tool, "", top.at("pytest")
        elif top.is_table or (tool == "prettier" and isinstance(top.value, str)):
            # A lone string names a shared configuration.
            yield tool, "", top
        elif top:
            raise top.fault("should hold keys and values")


def _cargo_tables(top: Node) -> Iterator[tuple[str, str, Node]]:
    workspace = top.at("workspace")
    found = [
        ("edition", top.at("package", "edition")),
        ("edition", workspace.at("package", "edition")),
        ("resolver", top.at("package", "resolver") or workspace.at("resolver")),
    ]
    yield from (("cargo", key, node) for key, node in found if node and not node.is_table)
    for key, table in [("lints", top.at("lints")), ("lints", workspace.at("lints"))]:
        yield from (("cargo", f"{key}.{k}", each) for k, each in table.items() if each.is_table)
    if top.at("profile"):
        yield "cargo", "profile", top.at("profile")


def _sections(top: Node, owner: str) -> Iterator[tuple[str, str, Node]]:
    for name, section in top.items():
        match = re.fullmatch(rf"(?:tool:)?({_INI_TOOLS})(?:[-:.](.+))?", name)
        if match and owner != "editorconfig":
            yield match[1], match[2] or "", section
        elif owner:
            yield owner, "" if name == "settings" else name, section


def _flattened(tool: str, key: str, table: Node) -> list[Setting]:
    found = []
    for keys, node in islice(_descendants(table, (key,) if key else ()), _MOST_VALUES):
        if keys and not node.is_table and (value := _scalar(node)) is not None:
            found.append(Setting(tool, ".".join(map(str, keys)), value, node.spot))
    return found


def _descendants(node: Node, keys: Keys) -> Iterator[tuple[Keys, Node]]:
    if len(keys) > _DEEPEST:
        raise node.fault("is nested too deeply")
    yield keys, node
    if node.is_table:
        is_shared = name_of(node.file) == "pyproject.toml"
        for key, child in node.items():
            if key != "$schema" and not (is_shared and _NOT_SETTINGS.fullmatch(key)):
                yield from _descendants(child, (*keys, key))
    elif isinstance(node.value, list):
        for index, child in enumerate(node.elements()):
            if isinstance(child.value, dict | list):
                yield from _descendants(child, (*keys, index))


def _scalar(node: Node) -> str | int | float | bool | None:
    """Return a setting's value. A list is joined, so that an insertion shifts no key."""
    values = [
        each.text if isinstance(each.value, str) else each.value
        for each in node.one_or_more()
        if isinstance(each.value, str | int | float)
    ]
    if len(values) != 1:
        words = (str(v).lower() if isinstance(v, bool) else str(v).strip(",") for v in values)
        return ", ".join(words) if values else None
    (value,) = values
    # INI has only text, and ESLint's `["error"]` is its `"error"`.
    if isinstance(value, str) and isinstance(node.value, list):
        if re.fullmatch(r"[0-9]{1,18}", value):
            return int(value)
        return {"true": True, "false": False}.get(value.lower(), value)
    return value if isinstance(value, str | int | float) else None


def _typescript(sources: Sources, path: str) -> list[Setting]:
    """Read a tsconfig, with the compiler options that it inherits and does not override."""
    top = sources.parsed(path, syntaxes.commented_json)
    if (options := top.at("compilerOptions")) and not options.is_table:
        raise options.fault("should hold keys and values")
    found = {each.key: each for each in _flattened("typescript", "", top)}
    seen = {path}
    waiting = [(base, base.spot) for base in top.at("extends").one_or_more()]
    while waiting:
        base, link = waiting.pop()
        with sources.tolerating():
            named = joined(folder_of(base.file), base.text)
            file = named if named in sources.tree else f"{named}.json"
            if base.text.startswith(".") and file in sources.tree and file not in seen:
                seen.add(file)
                parent = sources.parsed(file, syntaxes.commented_json)
                # A spot's folder tells where a setting holds, so a base elsewhere cannot be it.
                is_around = is_within(path, folder_of(file))
                for each in _flattened(
                    "typescript", "compilerOptions", parent.at("compilerOptions")
                ):
                    found.setdefault(each.key, each if is_around else each._replace(spot=link))
                waiting += [(further, link) for further in parent.at("extends").one_or_more()]
    return list(found.values())


def _object_literal(file: str, text: str) -> Node:
    """Parse the outermost `key: literal` pairs of a configuration in JavaScript or JSON5."""
    code = syntaxes.without_comments(text)
    string = r"""(?:"[^"\n]*"|'[^'\n]*')"""
    pair = rf"(?<![\w?])(\w++|{string})\s*:\s*(true|false|\d{{1,9}}|{string})(?=\s*[,}}])"
    values: dict[str, object] = {}
    lines: dict[Keys, int] = {}
    depth = 0
    for match in re.finditer(rf"{pair}|{string}|[{{}}]", code):
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if match[1] and depth == 1:
            key, word = match[1].strip("\"'"), match[2]
            literal = int(word) if word.isdecimal() else word[1:-1]
            values[key] = {"true": True, "false": False}.get(word, literal)
            lines[key,] = code.count("\n", 0, match.start()) + 1
    return Node(file, values, lines)


def _named(sources: Sources, path: str) -> Iterator[tuple[str, str, Spot]]:
    name, text = name_of(path), sources.text(path)
    if name == "rust-toolchain" and "[toolchain]" in text:
        name += ".toml"
    if name in _TABLES:
        for tool, choices in sources.parsed(path, syntaxes.toml).at(_TABLES[name]).items():
            for each in (
                choices.one_or_more() if name.endswith("mise.toml") or tool == "channel" else ()
            ):
                yield tool, (each.at("version") if each.is_table else each).version, each.spot
        return
    for number, line in enumerate(text.split("\n"), 1):
        if name in _ONE_VERSION:
            yield _ONE_VERSION[name], line.strip(), Spot(path, number)
        elif match := re.match(_LINES[name], line):
            yield match[1], match[2], Spot(path, number)
