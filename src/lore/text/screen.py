"""Screen text that leaves lore: mask credentials, and drop what a person cannot see.

Every front end passes its whole output through here. Text must also come here before it is cut,
measured or escaped, as a credential cannot be recognised afterwards. `one_line` and `shortened`
in `plain.py` do that. Screening twice changes nothing.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from lore.text.credentials import Credential, credentials_in, is_secret_name
from lore.text.invisible import CONTROLS, defuse, has_controls, without_invisibles

T = TypeVar("T")


def screened(text: str) -> str:
    """Return text that is fit to show: masked, and with its control characters escaped."""
    return defuse(masked(text))


def masked(text: str) -> str:
    """Drop invisible characters, then replace each credential with the name of its kind."""
    text = without_invisibles(text)
    if has_controls(text):
        # A direction mark inside a token would hide it from the search, but not from a reader.
        joined = re.sub(CONTROLS, "", text)
        if _secret_length(joined) > _secret_length(text):
            text = joined
    found = credentials_in(text)
    return with_masks(text, found, 0, len(text)) if found else text


def _secret_length(text: str) -> int:
    return sum(each.end - each.start for each in credentials_in(text))


def with_masks(text: str, credentials: Sequence[Credential], start: int, end: int) -> str:
    """Return a part of the text, with a mask for each credential that reaches into the part."""
    pieces = []
    first = bisect_right(credentials, start, key=lambda each: each.end)
    last = bisect_left(credentials, end, key=lambda each: each.start)
    for each in credentials[first:last]:
        pieces += [text[start : each.start], f"[masked: {each.kind}]"]
        start = each.end
    return "".join([*pieces, text[start:end]])


def masked_data(data: T, screen: Callable[[str], str] = masked) -> T:
    """Mask every text in a result or a JSON document, and keep its types."""
    return cast(T, _Masker(screen).of(data))


class _Masker:
    """Remembers its texts, since a long result repeats most of them."""

    def __init__(self, screen: Callable[[str], str]) -> None:
        self._screen = screen
        self._known: dict[str, str] = {}

    def of(self, data: Any) -> Any:
        if isinstance(data, str):
            if data not in self._known:
                self._known[data] = self._screen(data)
            return self._known[data]
        if isinstance(data, dict):
            return {self.of(key): self._under(key, value) for key, value in data.items()}
        if isinstance(data, list | tuple | set | frozenset):
            make = getattr(data, "_make", type(data))
            return make(map(self.of, data))
        return data

    def _under(self, key: Any, value: Any) -> Any:
        """Only its key may show that a value is secret, as in a trailer named `Password`."""
        if not (isinstance(key, str) and is_secret_name(key)):
            return self.of(value)
        if isinstance(value, list | tuple):
            return type(value)(self._under(key, each) for each in value)
        if isinstance(value, str):
            return self._screen(f"secret: {value}").removeprefix("secret: ")
        return self.of(value)
