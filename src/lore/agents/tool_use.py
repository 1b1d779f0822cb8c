"""Find the files, and the parts of them, that one use of an agent's tool read or changed."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from lore.platforms import AGENTS, CLINE_HOOKS

# An event rarely says which agent sent it, so the names of all agents are accepted from any.
ALL_HOOKS = [*(agent.hooks for agent in AGENTS.values() if agent.hooks), CLINE_HOOKS]
_READERS = {tool.lower() for hooks in ALL_HOOKS for tool in hooks.readers}
_EDITORS = {tool.lower() for hooks in ALL_HOOKS for tool in hooks.editors}
_SHELLS = {tool.lower() for hooks in ALL_HOOKS for tool in hooks.shells}
_PATH_FIELDS = (
    *("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file"),
    *("paths", "dir_path", "files", "replacements"),
)
# A search's filter, which names one file of its folder unless it has a wildcard.
_FILTER_FIELDS = ("include", "include_pattern", "glob")
_PATCH_FIELDS = ("command", "input", "patch")
_FOLDER_FIELDS = ("workdir", "working_directory", "dir_path", "cwd")
_TEXT_FIELDS = (
    *("old_string", "new_string", "oldString", "newString", "old_str", "new_str"),
    *("old_text", "new_text"),
)

_READING_PROGRAMS = {
    *("cat", "head", "tail", "sed", "nl", "less", "more", "bat", "awk", "get-content"),
    *("grep", "egrep", "fgrep", "rg", "ugrep", "ag", "select-string"),
}
_SHELL_PROGRAMS = {"sh", "bash", "zsh"}
_POWERSHELLS = {"powershell", "powershell.exe", "pwsh", "pwsh.exe"}
_POWERSHELL_READERS = {"gc", "type"}
_POWERSHELL_COMMAND = r"(?im)(?:^|[;|&(])[ \t]{0,20}(?:get-content|set-location|powershell|pwsh)\b"
_COMMIT_COMMAND = r"\b(?:git|lore)(?: +-[Cc] +\S+| +--\S+){0,6} +commit\b"
_OPERATORS = "();<>|&\n"
# shlex reads one character at a time, so longer commands are cut short.
_LONGEST = 20_000


class Touched(NamedTuple):
    """Paths as the agent gave them. A word from a shell command may not be a file at all."""

    read: list[str]
    edited: list[str]
    # For a path behind a `cd`, what it is if the event's folder is already the new one.
    without_cd: Mapping[str, str] = {}
    command: str = ""

    @property
    def commits(self) -> int:
        """Count the commits that the shell command makes, as far as its words show."""
        return len(re.findall(_COMMIT_COMMAND, self.command)) if "commit" in self.command else 0


def files_touched(tool: str, given: Any) -> Touched:
    tool = tool.lower()
    fields = given if isinstance(given, dict) else {"command": given}
    if tool in _READERS or (tool in _EDITORS and fields.get("command") == "view"):
        folder = next(iter(_strings(fields, ("dir_path", "path"))), "")
        filtered = [os.path.join(folder, name) for name in _strings(fields, _FILTER_FIELDS)]
        return Touched(_paths(fields) + filtered, [])
    if tool in _EDITORS:
        patches = "\n".join(_strings(fields, _PATCH_FIELDS))
        return Touched([], _paths(fields) + patched_files(patches))
    if tool not in _SHELLS:
        return Touched([], [])

    command = "\n".join(_strings(fields, ("command", "commands")))
    folder = next(iter(_strings(fields, _FOLDER_FIELDS)), "")
    find = partial(files_in_command, command, folder, is_powershell=tool == "powershell")
    read, edited = find()
    without_cd = {}
    if (read or edited) and ("cd" in command or "-location" in command.lower()):
        without_cd = dict(zip(read + edited, chain(*find(follows_cd=False)), strict=True))
    # Codex also takes a patch as a shell command.
    if "apply_patch" in command:
        edited += patched_files(command)
    return Touched(read, edited, without_cd, command)


def replaced_lines(given: Any) -> tuple[str, ...]:
    """Return the lines, or parts of lines, that an edit says it took out or put in."""
    texts = [
        text
        for part in _parts(given, ("edits", "replacements"))
        for text in _strings(part, _TEXT_FIELDS)
    ]
    return tuple({line.strip() for text in texts for line in text.splitlines()} - {""})


def part_read(given: Any, command: str) -> tuple[int, int] | None:
    """Return the first and last line, if the first file was read only in part."""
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
    """Return the tool's input, and the objects in its lists of these names."""
    if not isinstance(given, dict):
        return []
    lists = (value for name in names if isinstance(value := given.get(name), list))
    return [given, *(each for listed in lists for each in listed if isinstance(each, dict))]


def _paths(fields: dict[str, Any]) -> list[str]:
    return [path for part in _parts(fields, _PATH_FIELDS) for path in _strings(part, _PATH_FIELDS)]


def _strings(fields: dict[str, Any], names: tuple[str, ...]) -> list[str]:
    values = (value if isinstance(value := fields.get(name), list) else [value] for name in names)
    return [each for listed in values for each in listed if isinstance(each, str)]


def files_in_command(
    command: str, folder: str, *, is_powershell: bool = False, follows_cd: bool = True
) -> tuple[list[str], list[str]]:
    """Return the files read and those written. A script or a flag's value may be among them."""
    script = _without_documents(command)[:_LONGEST]
    if is_powershell := is_powershell or _looks_like_powershell(script):
        # There a backslash separates folders, and the backtick escapes.
        script = re.sub(r"`\r?\n", "", _without_documents(command.replace("\\", "/"))[:_LONGEST])
    read: list[str] = []
    written: list[str] = []
    outer: list[str] = []
    for words, outputs, ending in _simple_commands(script, "`" if is_powershell else "\\"):
        while words and "=" in words[0]:
            del words[0]
        program = os.path.basename(words[0]).lower() if words else ""
        operands = [os.path.join(folder, word) for word in words[1:] if not word.startswith("-")]
        written += (os.path.join(folder, word) for word in outputs)
        if program in ("cd", "set-location") and operands:
            folder = operands[0] if follows_cd else folder
        elif inner := _inner_script(program, words):
            is_inner_powershell = program in _POWERSHELLS
            inner_read, inner_written = files_in_command(
                inner, folder, is_powershell=is_inner_powershell, follows_cd=follows_cd
            )
            read += inner_read
            written += inner_written
        elif program == "tee" or (program == "sed" and any(map(_is_in_place, words))):
            written += operands
        elif program in _READING_PROGRAMS or (is_powershell and program in _POWERSHELL_READERS):
            read += operands
        # A `cd` ends with its subshell.
        for sign in ending:
            if sign == "(":
                outer.append(folder)
            elif sign == ")" and outer:
                folder = outer.pop()
    return read, written


def _looks_like_powershell(script: str) -> bool:
    """Tell by the text, since most agents give their shell tool one name on every system."""
    has_windows_path = os.name == "nt" and re.search(r"[\w.:]\\[\w.]", script)
    return bool(has_windows_path or re.search(_POWERSHELL_COMMAND, script))


def _inner_script(program: str, words: list[str]) -> str:
    """Return the script that a command such as `bash -c SCRIPT` runs, if there is one."""
    if program in _POWERSHELLS:
        flags = (at for at, word in enumerate(words) if word.lower() in ("-c", "-command"))
        return "".join(words[next(flags, len(words)) + 1 :][:1])
    if program in _SHELL_PROGRAMS and len(words) > 2 and words[1] in ("-c", "-lc"):
        return words[2]
    return ""


def _is_in_place(word: str) -> bool:
    return bool(re.match(r"-[nErs]*i|--in-place", word))


def _without_documents(command: str) -> str:
    """Remove comments and the bodies of here-documents, which are not commands."""
    kept, end = [], None
    for line in command.replace("\\\n", "").split("\n"):
        if end is None:
            kept.append(line)
            opening = "<<" in line and re.search(r"(?<!<)<<-? ?['\"]?(\w+)", line)
            end = opening[1] if opening else None
        elif line.strip() == end:
            end = None
    return "\n".join(line for line in kept if not line.lstrip().startswith("#"))


def _simple_commands(command: str, escape: str) -> Iterator[tuple[list[str], list[str], str]]:
    """Yield each command's words, the files its output goes to, and the operator after it."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    lexer.escape = escape
    words: list[str] = []
    outputs: list[str] = []
    # What came before an unclosed quote still counts.
    with suppress(ValueError):
        for word in lexer:
            if not word or word.strip(_OPERATORS):
                words.append(word)
            elif ">" in word:
                outputs.append(lexer.get_token() or "")
            elif "<" not in word:
                yield words, outputs, word
                words, outputs = [], []
    yield words, outputs, ""
