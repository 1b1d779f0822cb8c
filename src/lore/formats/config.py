"""`.lore/config.toml`: its settings, their defaults, and what counts as broken."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from lore.errors import LoreError
from lore.text.dates import parse_duration

CONFIG_FILE = ".lore/config.toml"


class Config(NamedTuple):
    """Each field is `section_key`."""

    protocol_version: str = "1.0"
    trailers_required: tuple[str, ...] = ()
    trailers_custom: tuple[str, ...] = ()
    validation_strict: bool = False
    validation_max_message_lines: int = 50
    validation_intent_max_length: int = 72
    stale_older_than: str = "6m"
    stale_drift_threshold: int = 20
    output_default_format: str = "text"
    follow_max_depth: int = 3
    hooks_enforce: bool = False
    hooks_allow_fixup: bool = True
    hooks_skip_authors: tuple[str, ...] = ()
    hooks_skip_patterns: tuple[str, ...] = ()
    documents_include: tuple[str, ...] = ()
    documents_exclude: tuple[str, ...] = ()
    shared_include: tuple[str, ...] = ()


# `[documents]` has an `include` of its own, so a key like it there is no sign of a shared set.
_SECTIONS = {field.partition("_")[0] for field in Config._fields} - {"documents"}
_Rule = tuple[str, Callable[[Any], bool]]
_BY_TYPE: dict[type, _Rule] = {
    bool: ("true or false", lambda value: isinstance(value, bool)),
    int: ("a whole number, 0 or more", lambda value: type(value) is int and value >= 0),
    str: ("text in quotes", lambda value: isinstance(value, str)),
    tuple: (
        'a list of texts, such as ["a", "b"]',
        lambda value: isinstance(value, list) and all(isinstance(item, str) for item in value),
    ),
}
_BY_FIELD: dict[str, _Rule] = {
    "stale_older_than": (
        'a duration such as "30d", "2w", "6m" or "1y"',
        lambda value: isinstance(value, str) and parse_duration(value) is not None,
    ),
    "output_default_format": ('"text" or "json"', lambda value: value in ("text", "json")),
}


def parse_config(text: str, is_rule_set: Callable[[str], bool] = lambda _: False) -> Config:
    """Read the settings. Unknown ones are passed over: other tools and later versions own them.

    `is_rule_set` says whether a folder has a bank, which shows what a misplaced key was meant for.
    """
    import tomllib

    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        last_line = f"line {len(text.splitlines())}"
        cause = str(error).replace("end of document", last_line)
        raise LoreError(f"{CONFIG_FILE}: {cause}", hint="correct it or remove the file") from None
    settings: dict[str, Any] = {}
    for field, default in Config._field_defaults.items():
        section, _, key = field.partition("_")
        table = document.get(section, {})
        if not isinstance(table, dict):
            raise _wrong_value(text, [section], f"a [{section}] section")
        if key in table:
            expected, accepts = _BY_FIELD.get(field) or _BY_TYPE[type(default)]
            if not accepts(table[key]):
                raise _wrong_value(text, [section, key], expected)
            settings[field] = type(default)(table[key])
    config = Config(**settings)
    for names, value in _leaves(document, []):
        if _is_misplaced_set(names, value, config, is_rule_set):
            raise _wrong_value(text, names, "named include, in a section named [shared]")
    return config


def _leaves(table: dict[str, Any], above: list[str]) -> Iterator[tuple[list[str], Any]]:
    """Yield each value that is no table, with the names that lead to it."""
    for name, value in table.items():
        items = value if isinstance(value, list) else [value]
        tables = [item for item in items if isinstance(item, dict)]
        for inner in tables:
            yield from _leaves(inner, [*above, name])
        if not tables:
            yield [*above, name], value


def _is_misplaced_set(
    names: list[str], value: Any, config: Config, is_rule_set: Callable[[str], bool]
) -> bool:
    """Say whether a setting was meant as `[shared] include`, whose checks would then not run."""
    items = value if isinstance(value, list) else [value]
    folders = [each for each in items if isinstance(each, str)]
    folders = [each for each in folders if each not in config.shared_include]
    if not folders:
        return False
    if len(names) == 2 and "_".join(names) in Config._fields:
        return names[1] == "include" and any(map(is_rule_set, folders))
    words = re.findall("[a-z]+", " ".join(names).lower())
    says_shared, says_include = _has_near(words, "shared"), _has_near(words, "include")
    if says_include and (says_shared or len(names) == 1 or names[0] in _SECTIONS):
        return True
    if names[0].lower() == "shared" and isinstance(value, list) and not config.shared_include:
        return True
    return (says_shared or says_include) and any(map(is_rule_set, folders))


def _has_near(words: list[str], meant: str) -> bool:
    from difflib import get_close_matches

    return bool(get_close_matches(meant, words, cutoff=0.75))


def _wrong_value(text: str, names: list[str], expected: str) -> LoreError:
    """Make the error, with the line on which the last of the nested names is written."""
    lines, number = text.splitlines(), 1
    for name in names:
        written = re.compile(rf"""[^#]*?(?<![\w-]){re.escape(name)}["']?\s*[=.\]]""")
        later = enumerate(lines[number - 1 :], start=number)
        number = next((at for at, line in later if written.match(line)), number)
    field = ".".join(names)
    return LoreError(f"{CONFIG_FILE}, line {number}: {field} must be {expected}", field=field)
