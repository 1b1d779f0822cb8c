"""JSON from a file or from standard input."""

import os
import select
import sys
from typing import Any

from lore.cli.console import Console
from lore.text.json_input import LARGEST_INPUT, parse_json

# A short wait is enough, as a pipe's writer could already write during Python's start-up.
_GRACE_SECONDS = 0.05


def read_json(console: Console, name: str) -> Any:
    """Parse the named JSON file, or standard input if the name is `-`."""
    if name == "-":
        return parse_json(read_stdin(), "standard input")
    with open(os.path.join(console.folder, name), "rb") as file:
        return parse_json(file.read(LARGEST_INPUT + 1), name)


def read_stdin() -> bytes:
    return sys.stdin.buffer.read(LARGEST_INPUT + 1) if sys.stdin else b""


def waiting_input() -> bytes:
    """Return the first piped bytes, without blocking on a pipe that is open but silent."""
    if os.name == "nt" or not sys.stdin or sys.stdin.isatty():
        return b""
    is_ready = select.select([sys.stdin], [], [], _GRACE_SECONDS)[0]
    return os.read(sys.stdin.fileno(), 4096) if is_ready else b""
