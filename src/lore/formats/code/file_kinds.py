"""Tell code that lore cannot parse from files that hold no code, and name a script's language."""

import re

from lore.formats.code.languages import language_of

_MEDIA = re.compile(r"png|jpe?g|gif|webp|ico|pdf|zip|gz|jar|woff2?|[to]tf|mp[34]|wav")
# Patterns are not meant for prose, data or settings, so these are skipped silently.
_NOT_CODE = frozenset(
    re.split(
        r"\s+",
        """md markdown mdc rst adoc asciidoc txt text tex org po pot log patch diff snap golden csv
        tsv jsonl ndjson jsonc json5 xml xsd plist svg map lock sum mod toml ini cfg conf properties
        env example sample in typed pem crt csproj sln props scss sass less""",
    )
)
_INTERPRETERS = {
    "python": "python",
    "node": "javascript",
    "deno": "typescript",
    "bun": "typescript",
    "tsx": "typescript",
    "ruby": "ruby",
    "php": "php",
    "lua": "lua",
    "elixir": "elixir",
    "bash": "bash",
    "sh": "bash",
    "dash": "bash",
    "zsh": "bash",
}


def extension_of(path: str) -> str:
    """Return the extension without its dot. A name such as `.gitignore` has none."""
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    return extension if stem else ""


def may_be_unparsed_code(path: str) -> bool:
    """Whether a file could hold code, though its name gives no language that lore parses."""
    extension = extension_of(path)
    template_of = path.removesuffix(f".{extension}")
    if extension == "in" and language_of(template_of):
        return True
    return not (language_of(path) or is_media(path) or extension.lower() in _NOT_CODE)


def is_media(path: str) -> bool:
    return bool(_MEDIA.fullmatch(extension_of(path).lower()))


def script_language(text: str) -> str | None:
    """The language that a `#!` line names, if lore parses it."""
    words = re.findall(r"[a-z]+", text.partition("\n")[0]) if text.startswith("#!") else []
    return next((_INTERPRETERS[word] for word in words if word in _INTERPRETERS), None)
