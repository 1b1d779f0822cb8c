"""The files that an agent's tool call read or edited."""

import re
from typing import Any, NamedTuple

# In lower case, over all platforms.
_READERS = {"read", "readfile", "read_file", "read_many_files", "view"}
_EDITORS = {
    *("edit", "multiedit", "write", "notebookedit", "apply_patch", "replace", "write_file"),
    *("create", "str_replace_editor", "create_file", "editfiles", "edit_notebook_file"),
    *("insert_edit_into_file", "replace_string_in_file", "multi_replace_string_in_file"),
}
_SHELLS = {"bash", "shell", "powershell", "run_shell_command", "run_in_terminal"}
_PATH_FIELDS = (
    *("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file"),
    *("paths", "include", "files", "replacements"),
)
_PATCH_FIELDS = ("command", "input", "patch")
_FOLDER_FIELDS = ("workdir", "working_directory", "dir_path", "cwd")


class Touched(NamedTuple):
    """Paths as the agent gave them. What a shell command named may be no file at all."""

    read: list[str]
    edited: list[str]


def files_touched(tool: str, given: Any) -> Touched:
    tool = tool.lower()
    fields = given if isinstance(given, dict) else {"command": given}
    if tool in _READERS or (tool in _EDITORS and fields.get("command") == "view"):
        return Touched(_paths(fields), [])
    if tool in _EDITORS:
        patches = "\n".join(_strings(fields, _PATCH_FIELDS))
        return Touched([], _paths(fields) + patched_files(patches))
    if tool in _SHELLS:
        from lore.formats.platforms.hook_shell import files_in_command

        command = "\n".join(_strings(fields, ("command",)))
        folder = next(iter(_strings(fields, _FOLDER_FIELDS)), "")
        read, edited = files_in_command(command, folder)
        # Codex also takes a patch as a shell command.
        return Touched(read, edited + (patched_files(command) if "apply_patch" in command else []))
    return Touched([], [])


def patched_files(patch: str) -> list[str]:
    if "*** " not in patch:
        return []
    named = re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", patch)
    return [name.strip() for name in named]


def _paths(fields: dict[str, Any]) -> list[str]:
    lists = (value for name in _PATH_FIELDS if isinstance(value := fields.get(name), list))
    parts = [fields, *(each for listed in lists for each in listed if isinstance(each, dict))]
    return [path for part in parts for path in _strings(part, _PATH_FIELDS)]


def _strings(fields: dict[str, Any], names: tuple[str, ...]) -> list[str]:
    values = (value if isinstance(value := fields.get(name), list) else [value] for name in names)
    return [each for listed in values for each in listed if isinstance(each, str)]
