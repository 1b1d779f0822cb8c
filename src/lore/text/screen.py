"""Screen text that leaves lore: mask credentials, and drop what a person cannot see.

Every front end passes its whole output through here. Text must also come here before it is cut,
measured or escaped, as a credential cannot be recognised afterwards. `one_line` and `shortened`
in `plain.py` do that. Screening twice changes nothing.

Ordinary text meets only the quick tests in this module. What they suspect goes on to the patterns
in `credentials.py`.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar, cast

from lore.errors import LoreError

T = TypeVar("T")

# Control characters (tab and line feed aside) and the bidirectional controls.
_CONTROLS = (
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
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

# Loading the detector takes longer than a whole brief. So it gets only text in which a long
# word has one of these prefixes, follows one of these words, or has a shape without a prefix.
_PREFIXES = """
    ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glft- glsoat- glrt- glcbt- glimt- glptt-
    glagent- gloas- GR1348941 sk-ant- sk-proj- sk-svcacct- sk-or- T3BlbkFJ k_live_ AIza npm_ hf_
    pypi-Ag xoxa- xoxb- xoxo- xoxp- xoxr- xoxs- sq0csp- AKIA ASIA ABIA ACCA A3T AKC eyJ
""".split()  # noqa: SIM905
_SHAPES_AFTER = {
    "bearer": r"(?i)bearer\s+[\w.+/=-]{24}",
    "hooks.slack": r"hooks\.slack\.com/services/T",
    "softlayer": r"softlayer\.com/soap",
    "key": r"(?i)key[\]'\" :=>]+[\w+/-]{40}",
    "token": r"(?i)token[\]'\" :=>]+[\w+/-]{36}",
    "pass": r"(?i)pass(?:word)?[\]'\" :=>]+[\w+/-]{40}",
    "pw": r"(?i)pwd?[\]'\" :=>]+[\w+/-]{40}",
    "aws": r"(?i)aws.{0,50}['\"][\w+/]{40}['\"]",
    "cloudant": r"(?i)cloudant.{0,20}[a-z]{24}",
}
_UNPREFIXED = (
    r"(?:AC|SK)[a-z0-9]{32}|AP[\dA-F][^\W_]{17}|-us\d|\d:[\w-]{35}|SG\."
    r"|[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27}"
)
# Many texts are only a date, an id or a status, and too short to hold a credential.
_SHORTEST = 11
_LONG_WORD = 20
_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_KEEP_WORDS = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))
# The detector's patterns are not linear, so text reaches it in overlapping pieces.
_STEP, _WINDOW = 600, 1200

_SECRET_NAMES = (
    *("password", "passwd", "pwd", "secret", "contraseña", "contrasena", "dbpass", "databasepass"),
    *("keypass", "apikey", "authkey", "servicekey", "accountkey", "dbkey", "databasekey"),
    *("privkey", "privatekey", "clientkey"),
)


class Credential(NamedTuple):
    start: int
    end: int
    kind: str


def screened(text: str) -> str:
    """Return text that is fit to show: masked, and with its control characters escaped."""
    return defuse(masked(text))


def masked(text: str) -> str:
    """Drop invisible characters, then replace each credential with the name of its kind."""
    text = without_invisibles(text)
    if has_controls(text):
        # A direction mark inside a token would hide it from the search, but not from a reader.
        joined = re.sub(_CONTROLS, "", text)
        if _secret_length(joined) > _secret_length(text):
            text = joined
    found = credentials_in(text)
    return with_masks(text, found, 0, len(text)) if found else text


def masked_data(data: T, screen: Callable[[str], str] = masked) -> T:
    """Mask every text in a result or a JSON document, and keep its types."""
    # A long result repeats most of its texts and keys.
    screen_once, is_secret = cache(screen), cache(_has_secret_name)

    def walk(value: Any, label: str = "") -> Any:
        if isinstance(value, str):
            return screen_once(label + value).removeprefix(label)
        if isinstance(value, dict):
            return {walk(key): walk(each, label_of(key)) for key, each in value.items()}
        if isinstance(value, list | tuple | set | frozenset):
            make = getattr(value, "_make", type(value))
            return make([walk(each, label) for each in value])
        return value

    def label_of(key: Any) -> str:
        # Only its key may show that a value is secret, as in a trailer named `Password`.
        return f"{screen_once(key)}: " if isinstance(key, str) and is_secret(key) else ""

    return cast(T, walk(data))


def with_masks(text: str, credentials: Sequence[Credential], start: int, end: int) -> str:
    """Return a part of the text, with a mask for each credential that reaches into the part."""
    pieces = []
    first = bisect_right(credentials, start, key=lambda each: each.end)
    last = bisect_left(credentials, end, key=lambda each: each.start)
    for each in credentials[first:last]:
        pieces += [text[start : each.start], f"[masked: {each.kind}]"]
        start = each.end
    return "".join([*pieces, text[start:end]])


def refuse_credentials(text: str, what: str) -> None:
    """Raise if a text that is about to be written holds a credential."""
    if kind := find_credential(text):
        raise LoreError(
            f"{what} appears to hold a credential ({kind})",
            hint="remove it, or pass --allow-secret if it is none",
        )


def find_credential(text: str) -> str | None:
    """Return the kind of the first credential in the text, never its value."""
    return next((each.kind for each in credentials_in(without_invisibles(text))), None)


def credentials_in(text: str) -> list[Credential]:
    """Return the credentials in their order. Those that overlap count as one."""
    if len(text) < _SHORTEST:
        return []
    starts = range(0, max(1, len(text) - _STEP), _STEP)
    pieces = {start: text[start : start + _WINDOW] for start in starts}
    suspect = {start: piece for start, piece in pieces.items() if _may_hold_token(piece)}
    has_name = _has_secret_name(text)
    has_login = "://" in text and "@" in text
    has_key = "PRIVATE KEY" in text or "PuTTY-" in text
    if not (suspect or has_name or has_login or has_key):
        return []
    from lore.text import credentials

    spans = list(credentials.tokens(text, suspect))
    if has_name:
        spans += credentials.assigned_secrets(text)
    if has_login:
        spans += credentials.passwords_in_urls(text)
    if has_key:
        spans += credentials.private_keys(text)
    found: list[Credential] = []
    for start, end, kind in sorted(spans):
        if found and start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(found[-1].end, end))
        else:
            found.append(Credential(start, end, kind))
    return found


def defuse(text: str) -> str:
    """Escape the control characters that a terminal would obey, in a form valid in JSON too."""
    if not has_controls(text):
        return text
    return re.sub(_CONTROLS, lambda found: f"\\u{ord(found[0]):04x}", text)


def has_controls(text: str) -> bool:
    # The class is slow to compile, and most text has no need of it.
    return not text.replace("\n", "").isprintable() and bool(re.search(_CONTROLS, text))


def without_invisibles(text: str) -> str:
    """Drop the invisible characters, except where an emoji or a script needs one."""
    if text.isascii() or not any(map(_is_invisible, set(text))):
        return text
    return _needed_or_invisible().sub(r"\1", text)


def _secret_length(text: str) -> int:
    return sum(each.end - each.start for each in credentials_in(text))


def _has_secret_name(text: str) -> bool:
    squeezed = text.lower().replace("_", "").replace("-", "")
    return any(map(squeezed.__contains__, _SECRET_NAMES))


def _may_hold_token(text: str) -> bool:
    words = text.encode("ascii", "replace").translate(_KEEP_WORDS).decode().split()
    long_words = " ".join([word for word in words if len(word) >= _LONG_WORD])
    if not long_words:
        return False
    if any(map(long_words.__contains__, _PREFIXES)):
        return True
    lowered = text.lower()
    shapes = [shape for word, shape in _SHAPES_AFTER.items() if word in lowered]
    return any(re.search(shape, text) for shape in (*shapes, _UNPREFIXED))


@cache
def _is_invisible(character: str) -> bool:
    return any(span[0] <= character <= span[1] for span in _INVISIBLE)


@cache
def _needed_or_invisible() -> re.Pattern[str]:
    invisible = "".join(map("-".join, _INVISIBLE))
    return re.compile(f"({'|'.join(_NEEDED)})|[{invisible}]")
