"""Parse JSON and keep each value's position, which other parsers drop, to edit it in place."""

import json
import re
from typing import Any, NamedTuple, NoReturn

from lore.errors import LoreError

COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
_GAP = re.compile(rf"(?:[ \t\r\n]+|({COMMENT}))*+")
_SCALAR = re.compile(
    r'"(?:[^"\\\n]|\\.)*+"|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|true|false|null'
)
_CLOSERS = {"{": "}", "[": "]"}
_DEEPEST = 100


class Dialect(NamedTuple):
    """What the program that owns a file accepts beyond plain JSON."""

    comments: bool = False
    trailing_commas: bool = False


class Member(NamedTuple):
    """`key` is the index in a list. `start` is at the key, and `comma` at the one that follows."""

    key: str | int
    start: int
    node: "Node"
    comma: int | None


class Node(NamedTuple):
    start: int
    end: int
    value: Any
    members: tuple[Member, ...] = ()


def line_of(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def parse_spans(file: str, text: str, dialect: Dialect) -> Node | None:
    """Return the root node, or None if there is nothing but white space and comments."""
    reader = _Reader(file, text, dialect)
    if not reader.peek():
        return None
    root = reader.node(0)
    if reader.peek():
        reader.fail("text follows the end")
    return root


class _Reader:
    def __init__(self, file: str, text: str, dialect: Dialect) -> None:
        self._file, self._text, self._dialect = file, text, dialect
        self._at = int(text.startswith("\ufeff"))

    def fail(self, problem: str, position: int | None = None) -> NoReturn:
        line = line_of(self._text, self._at if position is None else position)
        raise LoreError(
            f"{self._file}, line {line}: not valid JSON: {problem}",
            hint="correct it and run the command again",
        )

    def peek(self) -> str:
        """Return the next character that is no space or comment, or "" at the end."""
        gap = _GAP.match(self._text, self._at)
        assert gap
        if gap[1] and not self._dialect.comments:
            self.fail("this file cannot hold comments", self._text.index("/", self._at))
        self._at = gap.end()
        return self._text[self._at : self._at + 1]

    def node(self, depth: int) -> Node:
        opener, start = self.peek(), self._at
        if opener not in _CLOSERS:
            return self._scalar()
        if depth > _DEEPEST:
            self.fail("it nests too deeply")
        self._at += 1
        members: list[Member] = []
        while self.peek() != _CLOSERS[opener]:
            if members and members[-1].comma is None:
                self.fail(f"expected a comma or {_CLOSERS[opener]}", members[-1].node.end)
            begin = self._at
            key = self._key() if opener == "{" else len(members)
            node = self.node(depth + 1)
            comma = self._at if self.peek() == "," else None
            if comma is not None:
                self._at += 1
            members.append(Member(key, begin, node, comma))
        if members and members[-1].comma is not None and not self._dialect.trailing_commas:
            self.fail("this file cannot hold a trailing comma", members[-1].comma)
        self._at += 1
        values = {member.key: member.node.value for member in members}
        value = values if opener == "{" else list(values.values())
        return Node(start, self._at, value, tuple(members))

    def _key(self) -> str:
        if self.peek() != '"':
            self.fail("expected a key in double quotes")
        key: str = self._scalar().value
        if self.peek() != ":":
            self.fail("expected a colon")
        self._at += 1
        return key

    def _scalar(self) -> Node:
        if not (found := _SCALAR.match(self._text, self._at)):
            self.fail("expected a value")
        try:
            value = json.loads(found[0])
        except json.JSONDecodeError:
            self.fail("a string holds a bad escape or a control character")
        except ValueError:
            self.fail("a number is too long")
        self._at = found.end()
        return Node(found.start(), found.end(), value)
