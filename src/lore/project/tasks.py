"""Read the commands of task runners (make, just, tox, nox, Cargo's aliases) and of CI."""

import ast
import re
from collections.abc import Callable, Iterator

from lore.project import syntaxes
from lore.project.config_files import Sources, name_of, tool_of
from lore.project.facts import Script, Spot
from lore.project.syntaxes import Node
from lore.text.globs import split_globs

_MAKE_RULE = r"((?:[\w./+-]++[ \t]*+)++)::?(?![:=])(.*)"
_JUST_RECIPE = r"""@?([A-Za-z_][\w-]*+)(?:"[^"]*"|'[^']*'|[^:"'])*+:(?!=)(.*)"""
_PIPELINE = re.compile(
    r"(?:\.(?:github|gitea|forgejo)/workflows/[^/]+|\.gitlab-ci|\.circleci/config|\.travis"
    r"|azure-pipelines|bitbucket-pipelines|\.woodpecker(?:/[^/]+)?|\.buildkite/pipeline)\.ya?ml"
)
_COMMAND_KEYS = ("run", "script", "command", "commands", "bash")
_FOLDER_KEYS = ("working-directory", "working_directory", "workingDirectory")
_ON_CHANGE = ("push", "pull_request", "merge_group", "workflow_call")
_NO_GATE = r"(?i)release|publish|deploy|bench|nightly|pages|fuzz"


def has_tasks(path: str) -> bool:
    return _reader_of(path) is not None


def read_tasks(sources: Sources, path: str) -> list[Script]:
    reader = _reader_of(path)
    return list(reader(sources, path)) if reader else []


def has_ci_commands(path: str) -> bool:
    return bool(_PIPELINE.fullmatch(path)) and not re.search(_NO_GATE, path)


def read_ci_commands(sources: Sources, path: str) -> list[Script]:
    """Return the commands that CI runs in the root on a change, if a person could type them."""
    top = sources.parsed(path, syntaxes.yaml)
    events = _fields(top).get("on")
    if events:
        names = list(_fields(events)) or [str(each.value) for each in events.one_or_more()]
        if not any(name in _ON_CHANGE for name in names):
            return []
    return list(_ci_commands(top, set()))


def _reader_of(path: str) -> Callable[[Sources, str], Iterator[Script]] | None:
    if path.endswith((".cargo/config.toml", ".cargo/config")):
        return _cargo_aliases
    if path.endswith((".mk", ".just")):
        return _make if path.endswith(".mk") else _just
    shared = {"tox.ini": _tox_ini, "pyproject.toml": _tox_toml}
    own = {"make": _make, "just": _just, "tox": _tox_toml, "nox": _nox}
    return shared.get(name_of(path)) or own.get(tool_of(path))


def _make(sources: Sources, path: str) -> Iterator[Script]:
    definition = r"(?ms)^define\b.*?(?:^endef\b|\Z)"
    text = re.sub(definition, syntaxes.blanked, sources.text(path))
    for number, line, body in _blocks(text):
        if rule := re.fullmatch(_MAKE_RULE, line):
            needs, _, inline = rule[2].partition("#")[0].partition(";")
            # `target: NAME = value` only sets a variable.
            for name in rule[1].split() if "=" not in needs else ():
                if not name.startswith("."):
                    yield Script(name, "make", body or inline.strip(), Spot(path, number))


def _just(sources: Sources, path: str) -> Iterator[Script]:
    for number, line, body in _blocks(sources.text(path)):
        if alias := re.match(r"alias\s+([\w-]+)\s*:=\s*(\S+)", line):
            yield Script(alias[1], "just", f"just {alias[2]}", Spot(path, number))
        elif recipe := re.fullmatch(_JUST_RECIPE, line):
            yield Script(recipe[1], "just", body, Spot(path, number))


def _blocks(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield each line at the margin: its number, its text, and the indented commands below it."""
    blocks: list[tuple[int, str, list[str]]] = []
    number = 1
    for whole in re.split(r"(?<!\\)\n", text):
        line = " ".join(whole.replace("\\\n", " ").split())
        if line and not line.startswith(("#", "@#")):
            if whole[0] not in " \t":
                blocks.append((number, line, []))
            elif blocks:
                blocks[-1][2].append(line.lstrip("@-"))
        number += whole.count("\n") + 1
    return ((number, line, "; ".join(body)) for number, line, body in blocks)


def _tox_ini(sources: Sources, path: str) -> Iterator[Script]:
    top = sources.parsed(path, syntaxes.ini)
    usual = top.at("testenv", "commands")
    sections = [(name[8:], each) for name, each in top.items() if name.startswith("testenv:")]
    listed = (top.at("tox", "envlist") or top.at("tox", "env_list")).elements()
    found: dict[str, Script] = {}
    for names, node in [*sections, *((each.text, each) for each in listed)]:
        commands = (node.is_table and node.at("commands")) or usual
        command = "; ".join(each.text for each in commands.elements())
        for name in filter(None, (each.replace(" ", "") for each in split_globs(names))):
            found.setdefault(name, Script(name, "tox", command, node.spot))
    yield from found.values()


def _tox_toml(sources: Sources, path: str) -> Iterator[Script]:
    top = sources.parsed(path, syntaxes.toml)
    top = top if name_of(path) == "tox.toml" else top.at("tool", "tox")
    listed = [each for each in top.at("env_list").elements() if not each.is_table]
    for name, node in ({each.text: each for each in listed} | dict(top.at("env").items())).items():
        commands = (node.is_table and node.at("commands")) or top.at("env_run_base", "commands")
        yield Script(name, "tox", "; ".join(map(_words, commands.elements())), node.spot)


def _nox(sources: Sources, path: str) -> Iterator[Script]:
    for node in sources.parsed(path, syntaxes.python_module).body:
        if not isinstance(node, ast.FunctionDef):
            continue
        for mark in node.decorator_list:
            match mark.func if isinstance(mark, ast.Call) else mark:
                case ast.Name("session") | ast.Attribute(attr="session"):
                    given = [k.value for k in getattr(mark, "keywords", ()) if k.arg == "name"]
                    names = [str(each.value) for each in given if isinstance(each, ast.Constant)]
                    name = names[0] if names else node.name
                    yield Script(name, "nox", f"nox -s {name}", Spot(path, node.lineno))


def _cargo_aliases(sources: Sources, path: str) -> Iterator[Script]:
    for name, alias in sources.parsed(path, syntaxes.toml).at("alias").items():
        yield Script(name, "cargo", f"cargo {_words(alias)}", alias.spot)


def _words(command: Node) -> str:
    return " ".join(each.text for each in command.one_or_more() if isinstance(each.value, str))


def _fields(node: Node | None) -> dict[str, Node]:
    return dict(node.items()) if node and node.is_table else {}


def _ci_commands(node: Node, seen: set[int]) -> Iterator[Script]:
    # Anchors let one value stand in many places.
    if id(node.value) in seen or _is_no_gate(fields := _fields(node)):
        return
    seen.add(id(node.value))
    for key, value in fields.items():
        if key in ("with", "env", "strategy", "services") or re.search(_NO_GATE, key):
            continue
        for item in value.one_or_more():
            if not isinstance(item.value, str):
                yield from _ci_commands(item, seen)
            elif key in _COMMAND_KEYS:
                if re.match(r"(?:cd|pushd) ", item.text):
                    break
                yield from _typed_lines(item)


def _is_no_gate(fields: dict[str, Node]) -> bool:
    """Say whether a job or step runs in another folder, or is allowed to fail."""
    settings = _fields(_fields(fields.get("defaults")).get("run")) | fields
    folders = [settings[key].value for key in _FOLDER_KEYS if key in settings]
    is_elsewhere = any(not re.fullmatch(r"\./?|~/[\w-]+", str(folder)) for folder in folders)
    leniency = [fields[k].value for k in ("continue-on-error", "allow_failure") if k in fields]
    return is_elsewhere or True in leniency


def _typed_lines(scalar: Node) -> Iterator[Script]:
    # A block of text starts on the line below its key.
    first = scalar.spot.line + 1 if "\n" in str(scalar.value) else scalar.spot.line
    for line in re.finditer(r"(?:\\\n|[^\n])+", scalar.text):
        number = first + scalar.text.count("\n", 0, line.start())
        for part in re.sub(r"\\\n|(?:^|\s)#.*", " ", line[0]).split("&&"):
            text = " ".join(part.split())
            if re.match(r"(?:cd|pushd|if|for|while|case)\b|.*<<", text):
                return
            if text and not re.search(r"[$`|<>;&%\\]|{{", text):
                yield Script("", "ci", text, Spot(scalar.file, number))
