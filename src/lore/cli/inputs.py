"""JSON from a file or from standard input."""

import os
import select
import sys
from typing import Any

from lore.cli.console import Console
from lore.text.json_input import LARGEST_INPUT, parse_json

# A pipe's writer has had all of Python's start-up to begin.
_GRACE_SECONDS = 0.05


def read_json(console: Console, name: str) -> Any:
    """`-` names standard input."""
    if name == "-":
        return parse_json(read_stdin(), "standard input")
    with open(os.path.join(console.folder, name), "rb") as file:
        return parse_json(file.read(LARGEST_INPUT + 1), name)


def read_stdin() -> bytes:
    return sys.stdin.buffer.read(LARGEST_INPUT + 1) if sys.stdin else b""


def waiting_input() -> bytes:
    """The start of what is piped in. An agent's open but silent pipe must not make us wait."""
    if os.name == "nt" or not sys.stdin or sys.stdin.isatty():
        return b""
    is_ready = select.select([sys.stdin], [], [], _GRACE_SECONDS)[0]
    return os.read(sys.stdin.fileno(), 4096) if is_ready else b""
