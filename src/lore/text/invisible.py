"""Characters that a person cannot see: controls, and Unicode's default-ignorable code points."""

import re
from functools import cache

# Control characters (tab and line feed aside) and the bidirectional controls.
CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
# The other default-ignorable code points, and the marks of interlinear annotation.
_INVISIBLE = (
    *("\u00ad\u00ad", "\u034f\u034f", "\u115f\u1160", "\u17b4\u17b5", "\u180b\u180f"),
    *("\u200b\u200d", "\u2060\u2065", "\u206a\u206f", "\u3164\u3164", "\ufe00\ufe0f"),
    *("\ufeff\ufeff", "\uffa0\uffa0", "\ufff0\ufffb", "\U0001bca0\U0001bca3"),
    *("\U0001d173\U0001d17a", "\U000e0000\U000e0fff"),
)
_EMOJI = r"[\xa9\xae\u203c-\u2059\u2122-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
_HAN = r"[\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]"
# Arabic and the scripts of South and Southeast Asia, in which a joiner changes a letter's form.
_JOINING = r"[\u0620-\u0dff\u0f00-\u109f\u1780-\u17b3\u17b6-\u17ff\u1820-\u18aa\ufb50-\ufdff]"
# Where an invisible character changes what is drawn. A longer run could only carry a message.
_NEEDED = (
    # The flags of England, Scotland and Wales are the only ones that are spelled in tags.
    r"\U0001f3f4\U000e0067\U000e0062(?:\U000e0065\U000e006e\U000e0067"
    r"|\U000e0073\U000e0063\U000e0074|\U000e0077\U000e006c\U000e0073)\U000e007f",
    rf"{_EMOJI}[\ufe0e\ufe0f]?(?:\u200d(?={_EMOJI}))?",
    r"[0-9#*]\ufe0f\u20e3",
    rf"{_HAN}[\ufe00-\ufe02\U000e0100-\U000e011f]",
    r"[\u1820-\u18aa][\u180b-\u180f]",
    rf"{_JOINING}[\u200c\u200d]",
)


def defuse(text: str) -> str:
    """Escape the control characters that a terminal would obey, in a form valid in JSON too."""
    if not has_controls(text):
        return text
    return re.sub(CONTROLS, lambda found: f"\\u{ord(found[0]):04x}", text)


def has_controls(text: str) -> bool:
    # The class is slow to compile, and most text has no need of it.
    return not text.replace("\n", "").isprintable() and bool(re.search(CONTROLS, text))


def without_invisibles(text: str) -> str:
    """Drop the invisible characters, except where an emoji or a script needs one."""
    if text.isascii() or not any(map(_is_invisible, set(text))):
        return text
    return _needed_or_invisible().sub(r"\1", text)


@cache
def _is_invisible(character: str) -> bool:
    return any(span[0] <= character <= span[1] for span in _INVISIBLE)


@cache
def _needed_or_invisible() -> re.Pattern[str]:
    invisible = "".join(map("-".join, _INVISIBLE))
    return re.compile(f"({'|'.join(_NEEDED)})|[{invisible}]")
