"""The flags that narrow a list of atoms."""

from argparse import Namespace
from typing import Any

from lore.cli.parser import Parser, whole_number
from lore.memory.filters import Filters

_FLAGS: dict[str, dict[str, Any]] = {
    "all": {"action": "store_true", "help": "also what was superseded, reverted or retired"},
    "scope": {"metavar": "NAME", "help": "only this conventional-commit scope"},
    "author": {"metavar": "EMAIL", "help": "only authors whose e-mail contains this"},
    "since": {"metavar": "DATE|REF", "help": "only from this day on, or after this commit"},
    "until": {"metavar": "DATE|REF", "help": "only before this day, or up to this commit"},
    "limit": {"type": whole_number, "metavar": "N", "help": "at most N results"},
    "max_commits": {"type": whole_number, "metavar": "N", "help": "only the newest N commits"},
}


def add_filter_flags(parser: Parser, *names: str) -> None:
    for name in names or _FLAGS:
        parser.add_argument("--" + name.replace("_", "-"), **_FLAGS[name])


def read_filters(args: Namespace) -> Filters:
    return Filters(**{name: value for name, value in vars(args).items() if name in _FLAGS})
