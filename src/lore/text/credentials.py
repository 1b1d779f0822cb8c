"""Keep credentials out of what lore writes.

Only known token shapes and plain assignments count. Entropy would flag every hash and id.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from lore.errors import LoreError

if TYPE_CHECKING:
    from detect_secrets.plugins.base import BasePlugin

# The plugins of detect-secrets that are used, as module.Class.
_PLUGINS = """
    artifactory.ArtifactoryDetector aws.AWSKeyDetector azure_storage_key.AzureStorageKeyDetector
    basic_auth.BasicAuthDetector cloudant.CloudantDetector discord.DiscordBotTokenDetector
    github_token.GitHubTokenDetector gitlab_token.GitLabTokenDetector
    ibm_cloud_iam.IbmCloudIamDetector ibm_cos_hmac.IbmCosHmacDetector jwt.JwtTokenDetector
    keyword.KeywordDetector mailchimp.MailchimpDetector npm.NpmDetector openai.OpenAIDetector
    private_key.PrivateKeyDetector pypi_token.PypiTokenDetector sendgrid.SendGridDetector
    slack.SlackDetector softlayer.SoftlayerDetector square_oauth.SquareOAuthDetector
    stripe.StripeDetector telegram_token.TelegramBotTokenDetector twilio.TwilioKeyDetector
"""
# Shapes that the detector's tables lack.
_MORE_SHAPES = {
    "GitHub Token": r"\bgithub_pat_\w{40,}",
    "Model Provider API Key": r"\bsk-(?:ant|proj|svcacct|or)-[\w-]{32,}",
    "Google API Key": r"\bAIza[\w-]{35}\b",
    "NPM Token": r"\bnpm_[A-Za-z0-9]{36}\b",
    "Hugging Face Token": r"\bhf_[A-Za-z]{34}\b",
    "Bearer Token": r"\b[Bb]earer (?=[\w.+/=-]{0,40}\d)[\w.+/=-]{0,40}[A-Za-z0-9]{24}",
}
# These find a place where a secret could stand, which prose often fills with a name or a dummy.
_BY_POSITION = ("Secret Keyword", "Basic Auth Credentials")
_PLACEHOLDER = r"(?i)^[$<{%(\[*]|^(?:pass|passwd|password|pwd?|secret|token)$|x{4}|\*{3}|\.{3}"
_ALGORITHM = (
    r"(?i)(?:aes|argon|base|chacha|ecdsa|ed|hmac|pbkdf|pkcs|rsa|secp|sha|x)-?\d+[a-z]{0,3}\d?"
)
# The detector's patterns are not linear, so long lines reach it in overlapping pieces.
_STEP, _WINDOW = 600, 1200


def refuse_credentials(text: str, what: str) -> None:
    if kind := find_credential(text):
        raise LoreError(
            f"{what} appears to hold a credential ({kind})",
            hint="remove it, or pass --allow-secret if it is none",
        )


def find_credential(text: str) -> str | None:
    """The kind of the first credential in the text, never its value."""
    for line in text.splitlines():
        for start in range(0, max(1, len(line) - _STEP), _STEP):
            for kind in _kinds_in(line[start : start + _WINDOW]):
                return kind
    return None


def _kinds_in(line: str) -> Iterator[str]:
    yield from (kind for kind, shape in _MORE_SHAPES.items() if re.search(shape, line))
    for detector in _detectors():
        kind = str(detector.secret_type)
        for value in _candidates(detector, line):
            if _looks_real(kind, value.split()[0].strip("\"'`,.;)")):
                yield "Password or Key" if kind == "Secret Keyword" else kind


def _candidates(detector: "BasePlugin", line: str) -> Iterator[str]:
    yield from filter(str.strip, detector.analyze_string(line))
    if detector.secret_type == "Secret Keyword":
        # In prose a value needs no quotes, so the line is also read as if from a settings file.
        found = detector.analyze_line("prose.ini", line.encode(errors="replace").decode())
        yield from filter(str.strip, (secret.secret_value or "" for secret in found))


def _looks_real(kind: str, value: str) -> bool:
    if kind == "Artifactory Credentials":
        # Its prefixes, such as AKC and APA, also start ordinary identifiers.
        return len(value) >= 20 and re.search(r"[0-9]", value[3:]) is not None
    if kind not in _BY_POSITION:
        return True
    if not value or re.search(_PLACEHOLDER, value):
        return False
    if kind == "Basic Auth Credentials":
        return True
    if re.fullmatch(_ALGORITHM + r"(?:-[a-z]+\d*)*", value):
        return False
    is_name = re.fullmatch(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[a-z./~][\w.-]*[./(][\w./()-]*", value)
    is_mixed = re.search(r"[0-9]", value) and re.search(r"[A-Za-z]", value)
    return len(value) >= 8 and value.isascii() and bool(is_mixed) and not is_name


@cache
def _detectors() -> "list[BasePlugin]":
    names = (plugin.split(".") for plugin in _PLUGINS.split())
    return [getattr(import_module(f"detect_secrets.plugins.{m}"), name)() for m, name in names]
