"""The commands that continuous integration runs on a change."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from lore.errors import LoreError
from lore.project.facts import Spot
from lore.tree import Tree

if TYPE_CHECKING:
    from yaml import Node

_PIPELINE = (
    r"(?:\.(?:github|gitea|forgejo)/workflows/[^/]+|\.gitlab-ci|\.circleci/config|\.travis"
    r"|azure-pipelines|bitbucket-pipelines|\.woodpecker(?:/[^/]+)?|\.buildkite/pipeline)\.ya?ml"
)
_COMMAND_KEYS = ("run", "script", "command", "commands", "bash")
_FOLDER_KEYS = ("working-directory", "working_directory", "workingDirectory")
_ON_CHANGE = ("push", "pull_request", "merge_group", "workflow_call")
_NO_GATE = r"(?i)release|publish|deploy|bench|nightly|pages|fuzz"


class CiCommand(NamedTuple):
    text: str
    spot: Spot


def read_ci_commands(tree: Tree, warn: Callable[[str], None]) -> list[CiCommand]:
    """Those that run in the root, and that a person could type as they stand."""
    import yaml

    found: dict[str, CiCommand] = {}
    for path in filter(re.compile(_PIPELINE).fullmatch, tree.files):
        try:
            for root in yaml.compose_all(tree.text(path), yaml.SafeLoader):
                if _runs_on_change(path, root):
                    for command in _commands(path, root, set()):
                        found.setdefault(command.text, command)
        except LoreError as error:
            warn(str(error))
        except (yaml.YAMLError, RecursionError) as error:
            mark = getattr(error, "problem_mark", None)
            where = f"{path}, line {mark.line + 1}" if mark else path
            warn(f"{where}: not valid YAML, so its commands were not read")
    return list(found.values())


def _fields(node: "Node | None") -> "dict[str, Node]":
    is_mapping = node is not None and node.tag.endswith(":map") and isinstance(node.value, list)
    pairs = node.value if node and is_mapping else ()
    return {key.value: value for key, value in pairs if isinstance(key.value, str)}


def _items(node: "Node") -> "list[Node]":
    return node.value if node.tag.endswith(":seq") and isinstance(node.value, list) else [node]


def _runs_on_change(path: str, root: "Node") -> bool:
    if re.search(_NO_GATE, path):
        return False
    events = _fields(root).get("on")
    return events is None or any(
        name in _ON_CHANGE for name in _fields(events) or [item.value for item in _items(events)]
    )


def _commands(path: str, node: "Node", seen: set[int]) -> Iterator[CiCommand]:
    # Anchors let one node stand in many places, even within itself.
    if id(node) in seen:
        return
    seen.add(id(node))
    fields = _fields(node)
    if _is_no_gate(fields):
        return
    for key, value in fields.items():
        if key in ("with", "env", "strategy", "services") or re.search(_NO_GATE, key):
            continue
        for item in _items(value):
            if not isinstance(item.value, str):
                yield from _commands(path, item, seen)
            elif key in _COMMAND_KEYS:
                if re.match(r"\s*(?:cd|pushd) ", item.value) and len(_items(value)) > 1:
                    break
                yield from _lines(path, item)


def _is_no_gate(fields: "dict[str, Node]") -> bool:
    """It runs in another folder, or its failure is allowed."""
    settings = _fields(_fields(fields.get("defaults")).get("run")) | fields
    folders = [settings[key].value for key in _FOLDER_KEYS if key in settings]
    is_elsewhere = any(not re.fullmatch(r"\./?|~/[\w-]+", str(folder)) for folder in folders)
    leniency = [fields[k].value for k in ("continue-on-error", "allow_failure") if k in fields]
    return is_elsewhere or "true" in leniency


def _lines(path: str, scalar: "Node") -> Iterator[CiCommand]:
    first = scalar.start_mark.line + (2 if getattr(scalar, "style", "") in ("|", ">") else 1)
    for line in re.finditer(r"(?:\\\n|[^\n])+", scalar.value):
        number = first + scalar.value.count("\n", 0, line.start())
        for part in re.sub(r"\\\n|(?:^|\s)#.*", " ", line[0]).split("&&"):
            text = " ".join(part.split())
            if re.match(r"(?:cd|pushd|if|for|while|case)\b|.*<<", text):
                return
            if text and not re.search(r"[$`|<>;&%\\]|{{", text):
                yield CiCommand(text, Spot(path, number))
