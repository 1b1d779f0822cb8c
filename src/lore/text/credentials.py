"""Find credentials, so that writers can refuse them and outputs can mask them.

Only known token shapes and plain assignments count. Entropy would flag every hash and id.
Every output comes here, so each search runs only after a quick test that it could find something.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from typing import NamedTuple

from lore.errors import LoreError
from lore.text.invisible import without_invisibles

# The plugins of detect-secrets that are used, as module.Class.
_PLUGINS = """
    artifactory.ArtifactoryDetector aws.AWSKeyDetector azure_storage_key.AzureStorageKeyDetector
    cloudant.CloudantDetector discord.DiscordBotTokenDetector github_token.GitHubTokenDetector
    gitlab_token.GitLabTokenDetector ibm_cloud_iam.IbmCloudIamDetector
    ibm_cos_hmac.IbmCosHmacDetector jwt.JwtTokenDetector mailchimp.MailchimpDetector
    npm.NpmDetector openai.OpenAIDetector pypi_token.PypiTokenDetector sendgrid.SendGridDetector
    slack.SlackDetector softlayer.SoftlayerDetector square_oauth.SquareOAuthDetector
    stripe.StripeDetector telegram_token.TelegramBotTokenDetector twilio.TwilioKeyDetector
"""
# Shapes that the detector's tables lack, or find only between spaces.
_MORE_SHAPES = {
    "GitHub Token": r"github_pat_\w{40,}",
    "Model Provider API Key": r"\bsk-(?:ant|proj|svcacct|or)-[\w-]{32,}",
    "Google API Key": r"AIza[\w-]{35}",
    "NPM Token": r"npm_[A-Za-z0-9]{36}",
    "Hugging Face Token": r"hf_[A-Za-z]{34}\b",
    "Artifactory Credentials": r"\bAKC[A-Za-z0-9]{60}",
    "Bearer Token": r"\b[Bb]earer\s+((?=\S{0,40}\d)[\w.+/=-]{0,40}[A-Za-z0-9]{24}[\w+/=-]*)",
}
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
_SECRET_NAME = (
    r"(?:password|passwd|pwd|secret|contrase[nñ]a|(?:db|database|key)_?pass"
    r"|(?:api|auth|service|account|db|database|priv|private|client)[_-]?key)\w{0,40}"
)
_ASSIGNMENTS = (
    rf"(?i){_SECRET_NAME}[]'\"`*]{{0,2}}(?: *(?:=>|:=|[!=]={{0,2}}|:\**)[ \t]*\n?[ \t]*|[ (](?=\"))"
    r"(?=\"([^\"\n]{8,200})\"|'([^'\n]{8,200})'|[\"'`]?([^\s\"'`]{8,200}))",
    rf"(?i)[\"']([^\s\"']{{8,200}})[\"'] *[!=]==? *[\w.]{{0,40}}{_SECRET_NAME}",
)
_PASSWORD_IN_URL = r"://[^\s:/?#\[\]@]{0,200}:([^\s/?#\[\]@]{1,200})@"
# Prose often fills the place of a secret with a name or a dummy.
_PLACEHOLDER = r"(?i)^[$<{%(\[*\\]|^(?:pass|passwd|password|pwd?|secret|token)$|x{4}|\*{3}|\.{3}"
_ALGORITHM = (
    r"(?i)(?:aes|argon|base|chacha|ecdsa|ed|hmac|pbkdf|pkcs|rsa|secp|sha|x)-?\d+[a-z]{0,3}\d?"
)
# A key reaches to its last line. Where that is missing, it reaches as far as the encoded lines go.
_PRIVATE_KEY = (
    r"(?s)(?:-{0,5}BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-*|PuTTY-User-Key-File-\d)"
    r"(?:(?:(?!BEGIN |PuTTY-).){0,16000}?"
    r"(?:END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-*|Private-MAC: \w+)"
    r"|(?:(?:\\[rn]|[\s\"',>#]|\+ |[\w-]{1,12}: \S+){1,40}+[A-Za-z0-9+/=]{16,})*)"
)


class Credential(NamedTuple):
    start: int
    end: int
    kind: str


def refuse_credentials(text: str, what: str) -> None:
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
    found: list[Credential] = []
    for each in sorted([*_tokens(text), *_assigned(text), *_in_urls(text), *_private_keys(text)]):
        if found and each.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(found[-1].end, each.end))
        else:
            found.append(each)
    return found


@lru_cache(maxsize=256)
def is_secret_name(name: str) -> bool:
    return _has_secret_name(name) and bool(re.search(f"(?i){_SECRET_NAME}$", name))


def _has_secret_name(text: str) -> bool:
    squeezed = text.lower().replace("_", "").replace("-", "")
    return any(map(squeezed.__contains__, _SECRET_NAMES))


def _tokens(text: str) -> Iterator[Credential]:
    if len(text) < _LONG_WORD:
        return
    for offset in range(0, max(1, len(text) - _STEP), _STEP):
        piece = text[offset : offset + _WINDOW]
        for kind, shape in _token_shapes() if _may_hold_token(piece) else ():
            for found in shape.finditer(piece):
                value = _token_in(found)
                if _is_token(kind, value):
                    start = offset + piece.index(value, found.start())
                    yield Credential(start, _end_of_token(text, start + len(value)), kind)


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


def _token_in(found: re.Match[str]) -> str:
    """A long group is the token, and the rest of the match only says what it is."""
    groups = (group for group in found.groups("") if len(group) >= _LONG_WORD)
    return next(groups, found[0]).strip(' \t\n=:"').split()[0]


def _end_of_token(text: str, end: int) -> int:
    """A shape may describe only the start of a token."""
    rest = re.compile(r"(?:[\w+=-]|\.(?=[\w-]{16})){0,2000}", re.ASCII).match(text, end)
    return rest.end() if rest else end


def _is_token(kind: str, value: str) -> bool:
    if kind == "Artifactory Credentials":
        # Its prefixes, such as AKC and APA, also start ordinary identifiers.
        return len(value) >= _LONG_WORD and re.search(r"[0-9]", value[3:]) is not None
    if kind == "IBM Cloud IAM Key":
        # Its shape is any 44 characters after `key` or `pass`, which the name of a test can be.
        return _is_mixed(value) and not value.islower()
    return len(value) >= 12


@cache
def _token_shapes() -> list[tuple[str, re.Pattern[str]]]:
    shapes = [(kind, re.compile(shape)) for kind, shape in _MORE_SHAPES.items()]
    for module, name in (plugin.split(".") for plugin in _PLUGINS.split()):
        detector = getattr(import_module(f"detect_secrets.plugins.{module}"), name)()
        shapes += [(detector.secret_type, shape) for shape in detector.denylist]
    return shapes


def _assigned(text: str) -> Iterator[Credential]:
    # Of the two patterns, the second is for a comparison that has the value first.
    shapes = _ASSIGNMENTS if "==" in text or "!=" in text else _ASSIGNMENTS[:1]
    for shape in shapes if _has_secret_name(text) else ():
        for found in re.finditer(shape, text):
            group = found.lastindex or 0
            value = found[group].rstrip(",.;)")
            if _is_password(value.partition(" ")[0]):
                start = found.start(group)
                yield Credential(start, start + len(value), "Password or Key")


def _is_password(value: str) -> bool:
    if len(value) < 8 or not value.isascii() or not _is_mixed(value):
        return False
    is_name = re.fullmatch(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[a-z./~][\w.-]*[./(][\w./()-]*", value)
    is_algorithm = re.fullmatch(_ALGORITHM + r"(?:-[a-z]+\d*)*", value)
    return not (is_name or is_algorithm or re.search(_PLACEHOLDER, value))


def _is_mixed(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _in_urls(text: str) -> Iterator[Credential]:
    for found in re.finditer(_PASSWORD_IN_URL, text) if "://" in text and "@" in text else ():
        if not re.search(_PLACEHOLDER, found[1]):
            yield Credential(*found.span(1), "Basic Auth Credentials")


def _private_keys(text: str) -> Iterator[Credential]:
    if "PRIVATE KEY" in text or "PuTTY-" in text:
        for found in re.finditer(_PRIVATE_KEY, text):
            yield Credential(*found.span(), "Private Key")
