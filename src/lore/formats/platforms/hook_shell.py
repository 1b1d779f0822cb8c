"""The files that a plain shell command shows or writes. Nothing is expanded or run."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress

_READERS = {"cat", "head", "tail", "sed", "nl", "less", "more", "bat", "awk", "get-content"}
_SHELLS = {"sh", "bash", "zsh"}
_OPERATORS = "();<>|&\n"
# shlex takes a character at a time.
_LONGEST = 20_000


def files_in_command(command: str, folder: str) -> tuple[list[str], list[str]]:
    """Those read and those written. A script or a flag's value may be among them."""
    read: list[str] = []
    written: list[str] = []
    outer: list[str] = []
    for words, outputs, ending in _simple_commands(_without_documents(command)[:_LONGEST]):
        while words and "=" in words[0]:
            del words[0]
        program = os.path.basename(words[0]).lower() if words else ""
        operands = [os.path.join(folder, word) for word in words[1:] if not word.startswith("-")]
        written += (os.path.join(folder, word) for word in outputs)
        if program == "cd" and operands:
            folder = operands[0]
        elif program in _SHELLS and len(words) > 2 and words[1] in ("-c", "-lc"):
            inner_read, inner_written = files_in_command(words[2], folder)
            read += inner_read
            written += inner_written
        elif program == "tee" or (program == "sed" and any(map(_is_in_place, words))):
            written += operands
        elif program in _READERS:
            read += operands
        # A `cd` ends with its subshell.
        for sign in ending:
            if sign == "(":
                outer.append(folder)
            elif sign == ")" and outer:
                folder = outer.pop()
    return read, written


def _is_in_place(word: str) -> bool:
    return bool(re.match(r"-[nErs]*i|--in-place", word))


def _without_documents(command: str) -> str:
    """The body of a here-document is no command."""
    kept, end = [], None
    for line in command.replace("\\\n", "").split("\n"):
        if end is None:
            kept.append(line)
            opening = "<<" in line and re.search(r"(?<!<)<<-? ?['\"]?(\w+)", line)
            end = opening[1] if opening else None
        elif line.strip() == end:
            end = None
    return "\n".join(line for line in kept if not line.lstrip().startswith("#"))


def _simple_commands(command: str) -> Iterator[tuple[list[str], list[str], str]]:
    """The words of each, where its output goes, and the operator after it."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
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
