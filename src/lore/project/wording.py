"""Word the facts of a tree as entries, so that `init` and `sync` say them alike."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from lore.project.ci import CiCommand
from lore.project.config_files import NODE_MANAGERS, PYTHON_MANAGERS
from lore.project.facts import Dependency, Script, Setting, Spot, Workspace
from lore.project.survey import Survey


class Statement(NamedTuple):
    text: str
    layer: str
    # The evidence, which is never part of the text.
    spot: Spot


_Wording = Callable[[object], str | None]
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


def _when(wanted: object, phrase: str, otherwise: str | None = None) -> _Wording:
    return lambda value: phrase if value == wanted else otherwise


def _number(phrase: str) -> _Wording:
    # A huge limit is how people switch one off.
    return lambda n: phrase.format(n) if str(n).isdigit() and 0 < int(str(n)) < 300 else None


def _one_of(phrase: str, *values: str) -> _Wording:
    return lambda value: phrase.format(value) if value in values else None


_LINE_LENGTH = _number("a line length of {}")
_QUOTES = _one_of("{} quotes", "single", "double")
_TABS = _when(True, "tabs for indentation")
_STRICT = _when(True, "strict mode")
# By tool and whole key: the same key under an override holds for a few files only.
_WORTH_A_LINE: dict[str, dict[str, _Wording]] = {
    "typescript": {
        "compilerOptions.strict": _STRICT,
        "compilerOptions.noUncheckedIndexedAccess": _when(True, "`noUncheckedIndexedAccess`"),
        "compilerOptions.exactOptionalPropertyTypes": _when(True, "`exactOptionalPropertyTypes`"),
        "compilerOptions.verbatimModuleSyntax": _when(True, "`verbatimModuleSyntax`"),
    },
    "prettier": {
        "printWidth": _LINE_LENGTH,
        "singleQuote": _when(True, "single quotes", "double quotes"),
        "semi": _when(False, "no semicolons"),
        "useTabs": _TABS,
    },
    "biome": {
        "formatter.lineWidth": _LINE_LENGTH,
        "formatter.indentStyle": _when("tab", "tabs for indentation"),
        "javascript.formatter.quoteStyle": _QUOTES,
        "javascript.formatter.semicolons": _when("asNeeded", "no semicolons"),
    },
    "ruff": {"line-length": _LINE_LENGTH, "format.quote-style": _QUOTES},
    "black": {"line-length": _LINE_LENGTH},
    "flake8": {"max-line-length": _LINE_LENGTH},
    "pylint": {"max-line-length": _LINE_LENGTH, "format.max-line-length": _LINE_LENGTH},
    "mypy": {"strict": _STRICT, "disallow_untyped_defs": _when(True, "`disallow_untyped_defs`")},
    "pyright": {"typeCheckingMode": _when("strict", "strict mode")},
    "rustfmt": {"max_width": _LINE_LENGTH, "hard_tabs": _TABS},
}


def dependency_statement(dependency: Dependency) -> Statement:
    verb = {"dev": "Development uses", "optional": "Optionally depends on"}
    opening = verb.get(dependency.group, "Depends on")
    return Statement(f"{opening} {named_dependency(dependency)}.", "ARCH", dependency.spot)


def named_dependency(dependency: Dependency) -> str:
    """With its major version, if the requirement admits only one. Anything finer soon drifts."""
    requirement = dependency.version.strip()
    found = re.fullmatch(r"(?:\^|~=?|==?|v)? ?([1-9][0-9]{0,2})(?:\.[\w*.+-]+)?", requirement)
    if bounded := re.fullmatch(r">= ?([0-9]+)[0-9.]*[, ] ?< ?([0-9]+)(?:\.0)*", requirement):
        found = bounded if int(bounded[2]) == int(bounded[1]) + 1 > 1 else None
    # The path of a Go module holds its major version.
    is_versioned = found and dependency.ecosystem != "go"
    return f"`{dependency.name}`" + (f" {found[1]}" if found and is_versioned else "")


def workspace_statement(workspace: Workspace) -> Statement:
    noun = {"cargo": "crate", "go": "module", "maven": "module", "gradle": "module"}
    text = f"`{workspace.folder}/` holds the {workspace.name} {noun.get(workspace.kind, 'package')}"
    purpose = short_description(workspace.description)
    return Statement(f"{text}: {purpose}." if purpose else f"{text}.", "ARCH", workspace.spot)


def short_description(description: str) -> str:
    """Its first sentence without the full stop, or nothing if that is long or holds markup."""
    first = re.split(r"(?<!\.[a-z])[.!](?: |$)", " ".join(description.split()))[0]
    is_plain = first.isprintable() and not re.search(r"[<\[#]|\$\{|://", first)
    return first if is_plain and len(first) <= _LONGEST_DESCRIPTION else ""


def setting_statements(settings: Iterable[Setting]) -> list[Statement]:
    """One for each tool and file that sets something which changes how code is written."""
    groups: dict[tuple[str, str], dict[str, Spot]] = {}
    for tool, key, value, spot in settings:
        wording = _WORTH_A_LINE.get(tool, {}).get(key)
        if wording and (phrase := wording(value)):
            groups.setdefault((tool, spot.file), {}).setdefault(phrase, spot)
    return [
        Statement(_settings_text(tool, list(phrases)), "CONV", min(phrases.values()))
        for (tool, _), phrases in groups.items()
    ]


def _settings_text(tool: str, phrases: list[str]) -> str:
    if tool not in ("typescript", "mypy", "pyright"):
        return f"{_title(tool)} is set to {listed(phrases)}."
    flags = [phrase for phrase in phrases if phrase != "strict mode"]
    manner = ["in strict mode"] if flags != phrases else []
    manner += [f"with {listed(flags)}"] if flags else []
    return f"Code must pass {_title(tool)} {', '.join(manner)}."


def tool_statement(tool: str, spot: Spot) -> Statement | None:
    """None for a tool that does not bear on how people work."""
    if tool in NODE_MANAGERS + PYTHON_MANAGERS:
        return Statement(f"Manage dependencies with {_title(tool)}.", "CONV", spot)
    for text, tools in _ROLES.items():
        if tool in tools.split():
            return Statement(text.format(_title(tool)), "CONV", spot)
    return None


def listed(phrases: Iterable[str]) -> str:
    *most, last = phrases
    return f"{', '.join(most)} and {last}" if most else last


def _title(tool: str) -> str:
    return tool.capitalize() if tool in _CAPITALIZED.split() else _TITLES.get(tool, tool)


# The wording, and the names that scripts for it go by, the likeliest first.
_PURPOSES = {
    "Run the tests with {}.": ("test", "tests", "test:unit", "test-unit"),
    "Lint with {}.": ("lint",),
    "Check types with {}.": ("typecheck", "type-check", "check-types", "check:types", "mypy"),
    "Format the code with {}.": ("format", "fmt"),
    "Build with {}.": ("build",),
}
_RUNNER = r"(?:(?:uv|poetry|pdm|pipenv) run (?:--\S+ )*|npx |uvx |bundle exec |python3? -I?m )*"
_TESTS = (
    rf"{_RUNNER}(?:pytest|unittest|jest|vitest|rspec|(?:cargo|go|bazel|dotnet|deno|mix) test"
    r"|cargo nextest run|(?:mvn|\./mvnw|gradle|\./gradlew) (?:\S+ )*?(?:test|verify|check))(?= |$)"
)
_CHECKS = (
    rf"{_RUNNER}(?:ruff|mypy|pyright|flake8|pylint|eslint|tsc|biome|rubocop|golangci-lint"
    r"|pre-commit run|go vet|cargo (?:clippy|deny)|(?:cargo fmt|black|isort|prettier) .*--check"
    r"|(?:npm run|pnpm(?: run)?|yarn(?: run)?|bun run|make|just) [\w:-]*(?:lint|check|types)[\w:-]*"
    r"|(?:\./)?(?:scripts?|ci)/(?:check|lint)[\w.-]*)(?= |$)"
)
_PLACEHOLDER = r"^(?:echo\b[^&|;]*(?:&& *exit \d)?|exit \d|true)$"
_LONGEST_COMMAND = 70
_MOST_CHECKS = 3


def command_statements(survey: Survey, ci: Sequence[CiCommand]) -> list[Statement]:
    """For the root. Elsewhere only the tests, and only if the root has no way to run them."""
    found = list(_for_folder(survey, ""))
    usable = [command for command in ci if len(command.text) <= _LONGEST_COMMAND]
    if not any(map(_is_about_tests, found)):
        if tests := [each for each in usable if re.match(_TESTS, each.text)]:
            text, spot = min(tests, key=lambda each: len(each.text))
            found.insert(0, Statement(f"CI runs the tests with `{text}`.", "CONV", spot))
        elif "pytest" in survey.tools and not survey.tools["pytest"].folder:
            text = f"Run the tests with `{_python_prefix(survey)}pytest`."
            found.insert(0, Statement(text, "CONV", survey.tools["pytest"]))
        else:
            folders = sorted({script.spot.folder for script in survey.scripts} - {""})
            homes = {each.folder for each in survey.workspaces} or {*survey.modules}
            for folder in filter(homes.__contains__, folders):
                found += filter(_is_about_tests, _for_folder(survey, folder))
    said = " ".join(statement.text for statement in found).replace(" run ", " ")
    checks: dict[str, CiCommand] = {}
    for command in usable:
        tool = re.match(_CHECKS, command.text)
        if tool and f"`{command.text.replace(' run ', ' ')}`" not in said:
            checks.setdefault(tool[0], command)
    if gates := list(checks.values())[:_MOST_CHECKS]:
        text = f"CI checks changes with {listed(f'`{gate.text}`' for gate in gates)}."
        found.append(Statement(text, "CONV", gates[0].spot))
    return found


def node_manager(survey: Survey) -> tuple[str, Spot | None]:
    """The one nearest the root. Without a lock file, a workspace may still show it."""
    found = [(name, survey.tools[name]) for name in NODE_MANAGERS if name in survey.tools]
    found += [(each.kind, each.spot) for each in survey.workspaces if each.kind == "pnpm"]
    return min(found, key=lambda pair: pair[1].file.count("/")) if found else ("npm", None)


def _is_about_tests(statement: Statement) -> bool:
    return statement.text.startswith("Run the tests")


def _for_folder(survey: Survey, folder: str) -> Iterator[Statement]:
    scripts = [
        script
        for script in survey.scripts
        if script.spot.folder == folder and not re.search(_PLACEHOLDER, script.command.strip())
    ]
    for wording, names in _PURPOSES.items():
        typed = (
            (command, script.spot)
            for name in names
            for script in scripts
            if script.name == name and (command := _invocation(survey, script))
        )
        if first := next(typed, None):
            place = f" in `{folder}/`" if folder else ""
            yield Statement(wording.format(f"`{first[0]}`{place}"), "CONV", first[1])


def _invocation(survey: Survey, script: Script) -> str | None:
    """None for a Python script, which may be an entry point or a task of any runner."""
    if script.runner == "npm":
        manager = node_manager(survey)[0]
        if any(workspace.kind == "rush" for workspace in survey.workspaces):
            return f"rushx {script.name}"
        # `bun test` and `bun build` are Bun's own, and pass the script by.
        is_short = manager in ("pnpm", "yarn") or (manager, script.name) == ("npm", "test")
        return f"{manager} {script.name}" if is_short else f"{manager} run {script.name}"
    words = {"make": "make", "just": "just", "tox": "tox -e", "nox": "nox -s", "cargo": "cargo"}
    return f"{words[script.runner]} {script.name}" if script.runner in words else None


def _python_prefix(survey: Survey) -> str:
    return next((f"{name} run " for name in PYTHON_MANAGERS if name in survey.tools), "")
