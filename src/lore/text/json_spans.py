"""Parse JSON with each value's position, and change it in place, in its own style."""

import json
import re
from typing import Any, NamedTuple, NoReturn

from lore.errors import LoreError
from lore.text.plain import newline_of

Keys = tuple[str | int, ...]
SPACE = " \t\r\n"
_SHAPES: dict[type, str] = {dict: "an object", list: "a list"}
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
_GAP = re.compile(rf"(?:[ \t\r\n]+|({_COMMENT}))*+")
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


class JsonText:
    """`remove` undoes `add` to the byte, but for the white space inside an empty container."""

    def __init__(self, file: str, text: str, dialect: Dialect) -> None:
        self._file, self._dialect = file, dialect
        self.text = text
        self.root = parse_spans(file, text, dialect)

    def get(self, keys: Keys) -> Any:
        node = self._find(keys)
        return node.value if node else None

    def has(self, keys: Keys) -> bool:
        return self._find(keys) is not None

    def shaped(self, keys: Keys, shape: type) -> Any:
        """Return the value, or an empty one if it is missing. Raise if it has another type."""
        node = self._find(keys)
        if node and not isinstance(node.value, shape):
            name = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
            raise self._fault(node.start, f"{name[1:] or 'the file'} must be {_SHAPES[shape]}")
        return node.value if node else shape()

    def is_blank(self, keys: Keys) -> bool:
        """Say whether it is a container with nothing in it, not even a comment."""
        node = self._find(keys)
        if not node or not isinstance(node.value, dict | list):
            return False
        return not self.text[node.start + 1 : node.end - 1].strip(SPACE)

    def set_inside(self, keys: Keys, inside: str) -> None:
        node = self._node(keys)
        self._splice((node.start + 1, node.end - 1, inside))

    def put(self, keys: Keys, value: Any) -> None:
        """Set a scalar or a list of them, or add any value, with the objects that lead to it."""
        if node := self._find(keys):
            if node.value != value:
                self._splice((node.start, node.end, json.dumps(value)))
        elif self.has(keys[:-1]):
            self.add(keys[:-1], value, str(keys[-1]))
        else:
            self.put(keys[:-1], {keys[-1]: value})

    def add(self, keys: Keys, value: Any, key: str | None = None) -> None:
        """Add a member at the end of a container, after its comments."""
        text, node, newline = self.text, self._node(keys), newline_of(self.text)
        last = node.members[-1] if node.members else None
        tail = (last.node.end if last.comma is None else last.comma + 1) if last else node.start + 1
        at = self._after_comments(tail, node.end - 1)
        line_end = re.search(r"\r?\n", text[at : node.end])
        outer = self._indent_at(node.start)
        indent = outer + self._step
        if last and self._starts_line(last.start):
            indent = self._indent_at(last.start)

        if self.is_blank(keys):
            if line_end or not keys or self._starts_line(self._member(keys).start):
                item = self._spelled(key, value, indent)
                self.set_inside(keys, newline + indent + item + newline + outer)
            else:
                self.set_inside(keys, self._spelled(key, value, None))
            return
        if line_end or (last and self._starts_line(last.start)):
            at += line_end.start() if line_end else 0
            item = newline + indent + self._spelled(key, value, indent)
        else:
            item = self._space + self._spelled(key, value, None)
        if last and last.comma is None:
            self._splice((last.node.end, last.node.end, ","), (at, at, item))
        else:
            self._splice((at, at, f"{item}," if last else item))

    def remove(self, keys: Keys) -> None:
        """Remove a member, and keep the comments around it."""
        text, parent, member = self.text, self._node(keys[:-1]), self._member(keys)
        place = parent.members.index(member)
        comma_before = parent.members[place - 1].comma if place else None
        gap = parent.start + 1 if comma_before is None else comma_before + 1
        start = self._after_comments(gap, member.start)
        end, cuts = member.node.end, []
        if member.comma is None:
            if comma_before is not None:
                cuts.append((comma_before, comma_before + 1, ""))
        elif text[end : member.comma].strip(SPACE):
            cuts.append((member.comma, member.comma + 1, ""))
        else:
            end = member.comma + 1
        if line_ends := list(re.finditer(r"\r?\n", text[start : member.start])):
            # What follows on the member's line must not be drawn into a comment above it.
            above = re.findall(_COMMENT, text[gap:start]) or [""]
            is_unsafe = above[-1].startswith("//") and text[end:].lstrip(" \t")[0] not in "\r\n"
            start = member.start if is_unsafe else start + line_ends[-1].start()
        self._splice(*sorted([*cuts, (start, end, "")]))

    def _find(self, keys: Keys) -> Node | None:
        node = self.root
        for key in keys:
            found = [member for member in node.members if member.key == key] if node else []
            if len(found) > 1:
                raise self._fault(found[1].start, f"{key} is given twice")
            node = found[0].node if found else None
        return node

    def _node(self, keys: Keys) -> Node:
        node = self._find(keys)
        assert node
        return node

    def _member(self, keys: Keys) -> Member:
        return next(member for member in self._node(keys[:-1]).members if member.key == keys[-1])

    def _fault(self, position: int, problem: str) -> LoreError:
        where = f"{self._file}, line {line_of(self.text, position)}"
        return LoreError(f"{where}: {problem}", hint="correct it and run the command again")

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        for start, end, new in reversed(edits):
            self.text = self.text[:start] + new + self.text[end:]
        self.root = parse_spans(self._file, self.text, self._dialect)

    def _after_comments(self, start: int, end: int) -> int:
        comments = re.compile(_COMMENT).finditer(self.text, start, end)
        return max((comment.end() for comment in comments), default=start)

    def _line_before(self, position: int) -> str:
        return self.text[self.text.rfind("\n", 0, position) + 1 : position]

    def _starts_line(self, position: int) -> bool:
        return not self._line_before(position).strip(SPACE)

    def _indent_at(self, position: int) -> str:
        line = self._line_before(position)
        return line[: len(line) - len(line.lstrip(" \t"))]

    @property
    def _step(self) -> str:
        """Return one level of indentation."""
        starts = [member.start for member in self._node(()).members]
        return next((self._indent_at(at) for at in starts if self._starts_line(at)), "  ")

    @property
    def _space(self) -> str:
        """Return the space, if any, that this file puts after a colon or a comma."""
        members = self._node(()).members
        return "" if members and self.text[members[0].node.start - 1] == ":" else " "

    def _spelled(self, key: str | None, value: Any, indent: str | None) -> str:
        """Return a member as JSON text, on one line if `indent` is None."""
        colon = ":" + self._space
        label = "" if key is None else json.dumps(key) + colon
        if indent is None:
            return label + json.dumps(value, separators=("," + self._space, colon))
        lines = json.dumps(value, indent=self._step, separators=(",", colon))
        return label + lines.replace("\n", newline_of(self.text) + indent)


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
