"""Decode a project's file, search it without hanging, and quote what was found."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from lore.errors import LoreError
from lore.text.plain import normalized, shortened
from lore.text.screen import Credential, credentials_in, with_masks

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# No-break spaces, and marks with no width, which come with text that is pasted from a page.
_PASTED = str.maketrans("\xa0\u2007\u202f", "   ", "\ufeff\u200b")
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
# Git looks at this many bytes to decide whether a file is binary.
SNIFFED_BYTES = 8000
_LONGEST_SHOWN = 200
_SLASHED = re.compile(r"/((?:\\.|\[[^\]]*\]|[^/\\\[])+)/(g?i?g?m?s?i?g?u?)")
_LONGEST_QUOTED, _LONGEST_READ = 200, 4000


class Hit(NamedTuple):
    """A match in a file. Lines and columns count from 1, and `end_column` is past its end."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str

    @classmethod
    def starting_at(cls, line: int, column: int, text: str) -> "Hit":
        breaks, last_line = text.count("\n"), text.rpartition("\n")[2]
        return cls(line, column, line + breaks, len(last_line) + (1 if breaks else column), text)


def written_text(content: bytes) -> str | None:
    """Return the text of a file that a person wrote, with plain spaces, accents and line ends.

    Return None if it is not UTF-8, marked UTF-16 or Windows-1252.
    """
    from charset_normalizer import from_bytes

    # The library's scores for "mess" and language prefer Windows-1252 for much valid UTF-8
    # Markdown. These limits turn them off, which leaves it to decide by the bytes.
    best = from_bytes(
        content,
        cp_isolation=_ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=99,
        language_threshold=2,
        preemptive_behaviour=False,
    ).best()
    if best is None:
        return None
    return normalized("NFC", str(best).replace("\r\n", "\n").translate(_PASTED))


def is_binary(content: bytes) -> bool:
    start = content[:SNIFFED_BYTES]
    if start.startswith(_UTF_16_MARKS):
        return "\0" in start.decode("utf-16", "replace")
    if b"\0" in start:
        return True
    return bool(re.search(rb"[\x01-\x08\x0e-\x1a]", start)) and "\ufffd" in as_text(start)[:-1]


def as_text(content: bytes) -> str:
    """Return source code as text, with LF line ends and no byte order mark.

    It guesses no encoding. A byte that is not UTF-8 becomes U+FFFD, so that a gate can tell which
    lines it could not read.
    """
    encoding = "utf-16" if content.startswith(_UTF_16_MARKS) else "utf-8-sig"
    return content.decode(encoding, "replace").replace("\r\n", "\n")


def find_text(expression: Any, text: str) -> Iterator[Hit]:
    """Yield matches line by line, as grep does, unless the expression names a line break."""
    if not expression.search(text):
        return
    if re.search(
        r"(?<!\\)(?:\\\\)*\\n|\(\?[imU]*s", re.sub(r"\[\^[^\]]*\]", "", expression.pattern)
    ):
        line, line_start, at = 1, 0, 0
        for found in expression.finditer(text):
            if matched := found[0].strip("\n"):
                start = text.index(matched, found.start())
                line_start = text.rfind("\n", at, start) + 1 or line_start
                line, at = line + text.count("\n", at, start), start
                yield Hit.starting_at(line, start - line_start + 1, matched)
        return
    for number, written in enumerate(text.split("\n"), start=1):
        if found := next((each for each in expression.finditer(written) if each[0]), None):
            shown = written if len(written) <= _LONGEST_SHOWN else found[0]
            yield Hit(number, found.start() + 1, number, found.end() + 1, shown)


def text_expression(typed: str, where: str) -> Any:
    """Compile a `forbid-text` check. One typed as `/x/i` or `/^x/` means what it does elsewhere."""
    slashed = _SLASHED.fullmatch(typed)
    if slashed and _is_enclosed(slashed):
        flags = "".join(flag for flag in "is" if flag in slashed[2])
        return compile_pattern(f"(?m{flags}){slashed[1]}", where)
    return compile_pattern(f"(?m){typed}", where)


def unclear_slashes(typed: str) -> str | None:
    """Return advice if slashes may enclose an expression, or belong to it as they do in `/tmp/`."""
    slashed = _SLASHED.fullmatch(typed)
    if not slashed or _is_enclosed(slashed) or re.fullmatch(r"[\w.-]+", slashed[1]):
        return None
    return f"write `{slashed[1]}`, or `[/]{typed[1:]}` if the slashes are part of the text"


@cache
def compile_pattern(pattern: str, where: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        hint = "the syntax is RE2's, which has no look-around or back-references"
        raise LoreError(f"{where}: {pattern!r} does not parse: {cause}", hint=hint) from None


class Excerpts:
    """Quote hits with their credentials masked.

    A hit may be half a token or one line of a key, so the whole file says what is secret.
    """

    def __init__(self, text: str) -> None:
        self._text = text

    def of(self, hit: Hit) -> str:
        """Return the hit's text on one line, masked, and cut if it is long."""
        quoted = hit.text[:_LONGEST_READ]
        if self._credentials and (start := self._start_of(hit, quoted)) >= 0:
            quoted = with_masks(self._text, self._credentials, start, start + len(quoted))
        return shortened(re.sub(r"\n\s*", " ", quoted.strip()), _LONGEST_QUOTED)

    def _start_of(self, hit: Hit, quoted: str) -> int:
        """Return the offset of the quote: the hit's column, or earlier for a whole line."""
        line_start = self._line_starts[hit.line - 1]
        start = line_start + hit.column - 1
        if self._text.startswith(quoted, start):
            return start
        return self._text.find(quoted, line_start)

    @cached_property
    def _credentials(self) -> list[Credential]:
        return credentials_in(self._text)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._text.split("\n"))]


def _is_enclosed(slashed: re.Match[str]) -> bool:
    """Say whether it has flags, or an anchor that could never match beside a slash."""
    return bool(slashed[2] or re.search(r"^\^|(?<!\\)\$$", slashed[1]))
