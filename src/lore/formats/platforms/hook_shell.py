"""Find the files that a plain shell command shows or writes. Nothing is expanded or run."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

_READERS = {"cat", "head", "tail", "sed", "nl", "less", "more", "bat", "awk", "get-content"}
_READERS |= {"grep", "egrep", "fgrep", "rg", "ugrep", "ag", "select-string"}
_SHELLS = {"sh", "bash", "zsh"}
_POWERSHELLS = {"powershell", "powershell.exe", "pwsh", "pwsh.exe"}
_POWERSHELL_READERS = {"gc", "type"}
_POWERSHELL_COMMAND = r"(?im)(?:^|[;|&(])[ \t]{0,20}(?:get-content|set-location|powershell|pwsh)\b"
_OPERATORS = "();<>|&\n"
# shlex reads one character at a time, so longer commands are cut short.
_LONGEST = 20_000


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
        elif program in _READERS or (is_powershell and program in _POWERSHELL_READERS):
            read += operands
        # A `cd` ends with its subshell.
        for sign in ending:
            if sign == "(":
                outer.append(folder)
            elif sign == ")" and outer:
                folder = outer.pop()
    return read, written


def _looks_like_powershell(script: str) -> bool:
    """Most agents give their shell tool the same name on every system, so the text must tell."""
    has_windows_path = os.name == "nt" and re.search(r"[\w.:]\\[\w.]", script)
    return bool(has_windows_path or re.search(_POWERSHELL_COMMAND, script))


def _inner_script(program: str, words: list[str]) -> str:
    """Return the script that a command such as `bash -c SCRIPT` runs, if there is one."""
    if program in _POWERSHELLS:
        flags = (at for at, word in enumerate(words) if word.lower() in ("-c", "-command"))
        return "".join(words[next(flags, len(words)) + 1 :][:1])
    return words[2] if program in _SHELLS and len(words) > 2 and words[1] in ("-c", "-lc") else ""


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
