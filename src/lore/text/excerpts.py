"""Quote the code that a check caught, without the credentials in it."""

import re
from functools import cached_property
from itertools import accumulate

from lore.text.credentials import Credential, credentials_in
from lore.text.plain import shortened
from lore.text.screen import with_masks
from lore.text.source import Hit

_LONGEST_SHOWN, _LONGEST_READ = 200, 4000


class Excerpts:
    """A hit may be half a token or one line of a key, so the whole file says what is secret."""

    def __init__(self, text: str) -> None:
        self._text = text

    def of(self, hit: Hit) -> str:
        """Return the hit's text on one line, masked, and cut if it is long."""
        quoted = hit.text[:_LONGEST_READ]
        if self._credentials and (start := self._start_of(hit, quoted)) >= 0:
            quoted = with_masks(self._text, self._credentials, start, start + len(quoted))
        return shortened(re.sub(r"\n\s*", " ", quoted.strip()), _LONGEST_SHOWN)

    def _start_of(self, hit: Hit, quoted: str) -> int:
        """The text starts at the hit's column, or earlier if it is the whole line."""
        line_start = self._line_starts[hit.line - 1]
        start = line_start + hit.column - 1
        return (
            start if self._text.startswith(quoted, start) else self._text.find(quoted, line_start)
        )

    @cached_property
    def _credentials(self) -> list[Credential]:
        return credentials_in(self._text)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._text.split("\n"))]
