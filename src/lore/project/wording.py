"""Word the facts of a tree as entries, so that `init` and `sync` say them alike."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lore.project.config_files import NODE_MANAGERS, PYTHON_MANAGERS
from lore.project.facts import Dependency, Setting, Spot, Workspace

_LONGEST_DESCRIPTION = 140
_TITLES = {
    "typescript": "TypeScript",
    "eslint": "ESLint",
    "editorconfig": "EditorConfig",
    "pdm": "PDM",
    "swiftlint": "SwiftLint",
    "rubocop": "RuboCop",
}
_CAPITALIZED = (
    "prettier biome ruff black flake8 pylint pyright yarn bun poetry pipenv stylelint clippy "
    "checkstyle jest vitest mocha playwright cypress oxlint"
)
_ROLES = {
    "Format code with {}.": "prettier black rustfmt dprint clang-format yapf",
    "Lint with {}.": "eslint ruff flake8 pylint golangci-lint clippy oxlint checkstyle detekt "
    "ktlint rubocop swiftlint",
    "Lint and format with {}.": "biome",
    "Lint style sheets with {}.": "stylelint",
    "Check types with {}.": "mypy pyright",
    "Tests run with {}.": "pytest jest vitest mocha",
    "Browser tests run with {}.": "playwright cypress",
    "Commit messages must pass {}.": "commitlint",
}
# Each maps a setting's value to its wording. A huge line length is how people switch the limit off.
_LINE_LENGTH: dict[object, str] = {n: f"a line length of {n}" for n in range(2, 300)}
_QUOTES: dict[object, str] = {"single": "single quotes", "double": "double quotes"}
_TABS: dict[object, str] = {True: "tabs for indentation"}
_STRICT: dict[object, str] = {True: "strict mode"}
# By tool and whole key: the same key under an override holds for a few files only.
_WORTH_A_LINE: dict[str, dict[str, dict[object, str]]] = {
    "typescript": {
        "compilerOptions.strict": _STRICT,
        "compilerOptions.noUncheckedIndexedAccess": {True: "`noUncheckedIndexedAccess`"},
        "compilerOptions.exactOptionalPropertyTypes": {True: "`exactOptionalPropertyTypes`"},
        "compilerOptions.verbatimModuleSyntax": {True: "`verbatimModuleSyntax`"},
    },
    "prettier": {
        "printWidth": _LINE_LENGTH,
        "singleQuote": {True: "single quotes", False: "double quotes"},
        "semi": {False: "no semicolons"},
        "useTabs": _TABS,
    },
    "biome": {
        "formatter.lineWidth": _LINE_LENGTH,
        "formatter.indentStyle": {"tab": "tabs for indentation"},
        "javascript.formatter.quoteStyle": _QUOTES,
        "javascript.formatter.semicolons": {"asNeeded": "no semicolons"},
    },
    "ruff": {"line-length": _LINE_LENGTH, "format.quote-style": _QUOTES},
    "black": {"line-length": _LINE_LENGTH},
    "flake8": {"max-line-length": _LINE_LENGTH},
    "pylint": {"max-line-length": _LINE_LENGTH, "format.max-line-length": _LINE_LENGTH},
    "mypy": {"strict": _STRICT, "disallow_untyped_defs": {True: "`disallow_untyped_defs`"}},
    "pyright": {"typeCheckingMode": {"strict": "strict mode"}},
    "rustfmt": {"max_width": _LINE_LENGTH, "hard_tabs": _TABS},
}


class WordedFact(NamedTuple):
    text: str
    layer: str
    # The evidence, which is never part of the text.
    spot: Spot


def dependency_fact(dependency: Dependency) -> WordedFact:
    verb = {"dev": "Development uses", "optional": "Optionally depends on"}
    opening = verb.get(dependency.group, "Depends on")
    return WordedFact(f"{opening} {named_dependency(dependency)}.", "ARCH", dependency.spot)


def named_dependency(dependency: Dependency) -> str:
    """Name it, with its major version if only one is allowed. Anything finer soon drifts."""
    requirement = dependency.version.strip()
    found = re.fullmatch(r"(?:\^|~=?|==?|v)? ?([1-9][0-9]{0,2})(?:\.[\w*.+-]+)?", requirement)
    if bounded := re.fullmatch(r">= ?([0-9]+)[0-9.]*[, ] ?< ?([0-9]+)(?:\.0)*", requirement):
        found = bounded if int(bounded[2]) == int(bounded[1]) + 1 > 1 else None
    # The path of a Go module holds its major version.
    is_versioned = found and dependency.ecosystem != "go"
    return f"`{dependency.name}`" + (f" {found[1]}" if found and is_versioned else "")


def workspace_fact(workspace: Workspace) -> WordedFact:
    noun = {"cargo": "crate", "go": "module", "maven": "module", "gradle": "module"}
    text = f"`{workspace.folder}/` holds the {workspace.name} {noun.get(workspace.kind, 'package')}"
    purpose = short_description(workspace.description)
    return WordedFact(f"{text}: {purpose}." if purpose else f"{text}.", "ARCH", workspace.spot)


def short_description(description: str) -> str:
    """Return its first sentence without the full stop, unless that is long or holds markup."""
    first = re.split(r"(?<!\.[a-z])[.!](?: |$)", " ".join(description.split()))[0]
    is_plain = first.isprintable() and not re.search(r"[<\[#]|\$\{|://", first)
    return first if is_plain and len(first) <= _LONGEST_DESCRIPTION else ""


def setting_facts(settings: Iterable[Setting]) -> list[WordedFact]:
    """Word the settings that change how code is written, in one fact for each tool and file."""
    groups: dict[tuple[str, str], dict[str, Spot]] = {}
    for tool, key, value, spot in settings:
        if phrase := _WORTH_A_LINE.get(tool, {}).get(key, {}).get(value):
            groups.setdefault((tool, spot.file), {}).setdefault(phrase, spot)
    return [
        WordedFact(_settings_text(tool, list(phrases)), "CONV", min(phrases.values()))
        for (tool, _), phrases in groups.items()
    ]


def tool_fact(tool: str, spot: Spot) -> WordedFact | None:
    """Say what a tool is used for. Return None if it does not bear on how people work."""
    if tool in NODE_MANAGERS + PYTHON_MANAGERS:
        return WordedFact(f"Manage dependencies with {_title(tool)}.", "CONV", spot)
    for text, tools in _ROLES.items():
        if tool in tools.split():
            return WordedFact(text.format(_title(tool)), "CONV", spot)
    return None


def listed(phrases: Iterable[str]) -> str:
    *most, last = phrases
    return f"{', '.join(most)} and {last}" if most else last


def _settings_text(tool: str, phrases: list[str]) -> str:
    if tool not in ("typescript", "mypy", "pyright"):
        return f"{_title(tool)} is set to {listed(phrases)}."
    flags = [phrase for phrase in phrases if phrase != "strict mode"]
    manner = ["in strict mode"] if flags != phrases else []
    manner += [f"with {listed(flags)}"] if flags else []
    return f"Code must pass {_title(tool)} {', '.join(manner)}."


def _title(tool: str) -> str:
    return tool.capitalize() if tool in _CAPITALIZED.split() else _TITLES.get(tool, tool)
