"""Find the files, and the parts of them, that one use of an agent's tool read or changed."""

import re
from collections.abc import Mapping
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from lore.formats.platforms.agents import AGENTS, CLINE_HOOKS

# An event rarely says which agent sent it, so the names of all agents are accepted from any.
ALL_HOOKS = [*(agent.hooks for agent in AGENTS.values() if agent.hooks), CLINE_HOOKS]
_READERS = {tool.lower() for hooks in ALL_HOOKS for tool in hooks.readers}
_EDITORS = {tool.lower() for hooks in ALL_HOOKS for tool in hooks.editors}
_SHELLS = {tool.lower() for hooks in ALL_HOOKS for tool in hooks.shells}
_PATH_FIELDS = (
    *("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file"),
    *("paths", "include", "files", "replacements"),
)
_PATCH_FIELDS = ("command", "input", "patch")
_FOLDER_FIELDS = ("workdir", "working_directory", "dir_path", "cwd")
_TEXT_FIELDS = (
    *("old_string", "new_string", "oldString", "newString", "old_str", "new_str"),
    *("old_text", "new_text"),
)


class Touched(NamedTuple):
    """Paths as the agent gave them. A word from a shell command may not be a file at all."""

    read: list[str]
    edited: list[str]
    # For a path behind a `cd`, what it is if the event's folder is already the new one.
    otherwise: Mapping[str, str] = {}
    command: str = ""

    @property
    def commits(self) -> int:
        """How many commits the shell command makes, as far as its words show."""
        if "commit" not in self.command:
            return 0
        return len(
            re.findall(r"\b(?:git|lore)(?: +-[Cc] +\S+| +--\S+){0,6} +commit\b", self.command)
        )


def files_touched(tool: str, given: Any) -> Touched:
    tool = tool.lower()
    fields = given if isinstance(given, dict) else {"command": given}
    if tool in _READERS or (tool in _EDITORS and fields.get("command") == "view"):
        return Touched(_paths(fields), [])
    if tool in _EDITORS:
        patches = "\n".join(_strings(fields, _PATCH_FIELDS))
        return Touched([], _paths(fields) + patched_files(patches))
    if tool not in _SHELLS:
        return Touched([], [])
    from lore.formats.platforms.hook_shell import files_in_command

    command = "\n".join(_strings(fields, ("command", "commands")))
    folder = next(iter(_strings(fields, _FOLDER_FIELDS)), "")
    find = partial(files_in_command, command, folder, is_powershell=tool == "powershell")
    read, edited = find()
    otherwise = {}
    if (read or edited) and ("cd" in command or "-location" in command.lower()):
        otherwise = dict(zip(read + edited, chain(*find(follows_cd=False)), strict=True))
    # Codex also takes a patch as a shell command.
    edited += patched_files(command) if "apply_patch" in command else []
    return Touched(read, edited, otherwise, command)


def replaced_lines(given: Any) -> tuple[str, ...]:
    """The lines, or parts of lines, that an edit took out or put in. Empty if it does not say."""
    texts = [
        text
        for part in _parts(given, ("edits", "replacements"))
        for text in _strings(part, _TEXT_FIELDS)
    ]
    return tuple({line.strip() for text in texts for line in text.splitlines()} - {""})


def part_read(given: Any, command: str) -> tuple[int, int] | None:
    """The first and last line, if the first file was read only in part."""
    if printed := command and re.search(r"\bsed -n ['\"]?([1-9]\d{0,8}),([1-9]\d{0,8})p", command):
        return int(printed[1]), int(printed[2])
    fields = {name: value for part in _parts(given, ("files",))[:2] for name, value in part.items()}
    if isinstance(shown := fields.get("view_range"), list):
        fields.update(zip(("start_line", "end_line"), shown, strict=False))
    numbers = {name: value for name, value in fields.items() if type(value) is int and value > 0}
    first = numbers.get("offset") or numbers.get("start_line") or numbers.get("startLine")
    last = numbers.get("end_line") or numbers.get("endLine")
    if count := numbers.get("limit"):
        last = (first or 1) + count - 1
    return (first or 1, last or 1 << 30) if first or last else None


def patched_files(patch: str) -> list[str]:
    if "*** " not in patch:
        return []
    named = re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", patch)
    return [name.strip() for name in named]


def _parts(given: Any, names: tuple[str, ...]) -> list[dict[str, Any]]:
    """The tool's input, and the objects in its lists of these names."""
    if not isinstance(given, dict):
        return []
    lists = (value for name in names if isinstance(value := given.get(name), list))
    return [given, *(each for listed in lists for each in listed if isinstance(each, dict))]


def _paths(fields: dict[str, Any]) -> list[str]:
    return [path for part in _parts(fields, _PATH_FIELDS) for path in _strings(part, _PATH_FIELDS)]


def _strings(fields: dict[str, Any], names: tuple[str, ...]) -> list[str]:
    values = (value if isinstance(value := fields.get(name), list) else [value] for name in names)
    return [each for listed in values for each in listed if isinstance(each, str)]
