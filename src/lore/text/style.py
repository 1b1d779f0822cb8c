"""Colour, and the layout that text results share. A block is a list of lines."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from lore.text.plain import counted, one_line
from lore.text.screen import screened


class Style(NamedTuple):
    """Wraps text in the terminal's codes, or leaves it alone. Recorded text is screened first."""

    coloured: bool

    def _paint(self, code: str, text: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self.coloured and text else text

    def strong(self, text: str) -> str:
        return self._paint("1", text)

    def faint(self, text: str) -> str:
        return self._paint("2", text)

    def alarm(self, text: str) -> str:
        return self._paint("31", text)

    def good(self, text: str) -> str:
        return self._paint("32", text)

    def ref(self, text: str) -> str:
        return self._paint("33", text)

    def key(self, text: str) -> str:
        return self._paint("36", text)

    def severity(self, word: str) -> str:
        return {"ok": self.good, "error": self.alarm, "warning": self.ref}.get(word, str)(word)


def totals(count_of: Callable[[str], int]) -> str:
    return ", ".join(counted(count_of(kind), kind) for kind in ("error", "warning"))


def heading(style: Style, ref: str, title: str, *facts: str) -> list[str]:
    return [
        f"{style.ref(one_line(ref))}  {style.strong(one_line(title))}",
        "  " + style.faint(one_line(" · ".join(filter(None, facts)))),
    ]


def quoted(body: str, most: int | None = None, more: str = "…") -> list[str]:
    """Return a commit's body as quoted lines. `more` replaces the lines past `most`."""
    lines = [f"  │ {line}".rstrip() for line in screened(body).split("\n")] if body else []
    return lines if most is None or len(lines) <= most else [*lines[:most], f"  {more}"]


def paragraphs(blocks: Iterable[list[str]]) -> str:
    return "\n".join("\n".join(block) + "\n" for block in blocks if block)
