"""Recognise the credentials in a text that `screen.py` suspects.

Only known token shapes and plain assignments count. Entropy would flag every hash and id.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module

# Where a credential starts and ends, and its kind.
Span = tuple[int, int, str]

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
_SHORTEST_KEY = 20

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


def tokens(text: str, pieces: Mapping[int, str]) -> Iterator[Span]:
    """Find tokens of a known shape in some pieces of the text, which are keyed by their start."""
    for offset, piece in pieces.items():
        for kind, shape in _token_shapes():
            for found in shape.finditer(piece):
                value = _token_in(found)
                if _is_token(kind, value):
                    start = offset + piece.index(value, found.start())
                    yield start, _end_of_token(text, start + len(value)), kind


def assigned_secrets(text: str) -> Iterator[Span]:
    """Find the values that are assigned to a name such as `password`, or compared with one."""
    # Of the two patterns, the second is for a comparison that has the value first.
    shapes = _ASSIGNMENTS if "==" in text or "!=" in text else _ASSIGNMENTS[:1]
    for shape in shapes:
        for found in re.finditer(shape, text):
            group = found.lastindex or 0
            value = found[group].rstrip(",.;)")
            if _is_password(value.partition(" ")[0]):
                start = found.start(group)
                yield start, start + len(value), "Password or Key"


def passwords_in_urls(text: str) -> Iterator[Span]:
    for found in re.finditer(_PASSWORD_IN_URL, text):
        if not re.search(_PLACEHOLDER, found[1]):
            yield found.start(1), found.end(1), "Basic Auth Credentials"


def private_keys(text: str) -> Iterator[Span]:
    for found in re.finditer(_PRIVATE_KEY, text):
        yield found.start(), found.end(), "Private Key"


def _token_in(found: re.Match[str]) -> str:
    """Return the token itself: a long group of the match if it has one, or else the match."""
    groups = (group for group in found.groups("") if len(group) >= _SHORTEST_KEY)
    return next(groups, found[0]).strip(' \t\n=:"').split()[0]


def _end_of_token(text: str, end: int) -> int:
    """Return where a token ends, since its shape may describe only its start."""
    rest = re.compile(r"(?:[\w+=-]|\.(?=[\w-]{16})){0,2000}", re.ASCII).match(text, end)
    return rest.end() if rest else end


def _is_token(kind: str, value: str) -> bool:
    if kind == "Artifactory Credentials":
        # Its prefixes, such as AKC and APA, also start ordinary identifiers.
        return len(value) >= _SHORTEST_KEY and re.search(r"[0-9]", value[3:]) is not None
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


def _is_password(value: str) -> bool:
    if len(value) < 8 or not value.isascii() or not _is_mixed(value):
        return False
    is_name = re.fullmatch(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[a-z./~][\w.-]*[./(][\w./()-]*", value)
    is_algorithm = re.fullmatch(_ALGORITHM + r"(?:-[a-z]+\d*)*", value)
    return not (is_name or is_algorithm or re.search(_PLACEHOLDER, value))


def _is_mixed(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))
