"""Read a YAML file of whole ast-grep rules."""

from functools import cache
from typing import Any, NamedTuple

from ast_grep_py import SgRoot

from lore.errors import LoreError
from lore.syntax.call_patterns import spelled_words
from lore.syntax.languages import LANGUAGES, language_of
from lore.text.globs import matches_pathspec
from lore.text.json_input import expect_texts

# The other keys, such as `message` and `fix`, have no say in what matches.
_MATCHING_KEYS = ("rule", "constraints", "utils", "transform")


class WholeRule(NamedTuple):
    """One document of the file. `config` is what ast-grep takes."""

    language: str
    config: Any
    files: list[str]
    ignores: list[str]
    # Each match has all the words of one of these lists.
    words: list[list[str]]

    def applies(self, path: str, language: str) -> bool:
        def is_among(globs: list[str]) -> bool:
            return any(matches_pathspec(glob.removeprefix("./"), path) for glob in globs)

        is_named = not self.files or is_among(self.files)
        return language == self.language and is_named and not is_among(self.ignores)


@cache
def whole_rules(text: str) -> list[WholeRule]:
    """Return the rules in a file's text, or raise an error that says what is wrong with it."""
    import yaml

    try:
        # An alias can make a loop, or multiply a small file beyond any memory.
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.SafeLoader)):
            raise LoreError("it has a YAML alias; share a part through `utils` instead")
        documents = [each for each in yaml.safe_load_all(text) if each is not None]
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1} is" if error.problem_mark else "it is"
        raise LoreError(f"{line} not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise LoreError("it is not valid YAML") from None
    if not documents:
        raise LoreError("it holds no rule")
    return list(map(_whole_rule, documents))


def _whole_rule(document: Any) -> WholeRule:
    if not (isinstance(document, dict) and document.keys() >= {"language", "rule"}):
        raise LoreError("each of its documents needs the keys `language` and `rule`")
    name = str(document["language"]).lower().replace("golang", "go")
    language = name if name in LANGUAGES else language_of(f".{name}")
    if not language:
        raise LoreError(f"lore cannot parse the language {name}")
    config: Any = {key: document[key] for key in _MATCHING_KEYS if key in document}
    try:
        SgRoot("", language).root().find(config)
    # The library raises a plain `Exception` for a value of the wrong type.
    except Exception as error:
        cause = " ".join(str(error).partition("Stack backtrace")[0].split())
        raise LoreError(f"ast-grep refuses it: {cause}") from None
    files, ignores = (expect_texts(document.get(key) or [], key) for key in ("files", "ignores"))
    return WholeRule(language, config, files, ignores, _words(config["rule"]))


def _words(rule: dict[str, Any]) -> list[list[str]]:
    """Return lists of words, one of which each match has. An empty list fits any code."""
    options = [_words(part) for part in rule.get("all") or ()]
    if isinstance(rule.get("pattern"), str):
        options.append([spelled_words(rule["pattern"])])
    if rule.get("any"):
        options.append([words for part in rule["any"] for words in _words(part)])
    if rule.get("has"):
        options.append(_words(rule["has"]))
    return next(filter(all, options), [[]])
