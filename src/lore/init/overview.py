"""Describe a project's stack, commands and tools in as few facts as will do."""

import re
from collections.abc import Iterator

from lore.project.config_files import NODE_MANAGERS, PYTHON_MANAGERS, folder_of
from lore.project.facts import Dependency, Manifest, Runtime, Script, Spot, Workspace
from lore.project.survey import Survey
from lore.project.wording import (
    WordedFact,
    listed,
    named_dependency,
    setting_facts,
    short_description,
    tool_fact,
    workspace_fact,
)
from lore.tree import is_carried

_LANGUAGES = {"python": "Python", "node": "Node.js", "go": "Go", "rust": "Rust", "java": "Java"}
# Libraries that shape the code around them. They are named when there are too many to name all.
_SHAPING = (
    r"(?i)react|react-native|next|vue|nuxt|svelte|solid-js|astro|electron|expo|express|fastify|koa"
    r"|hono|@(?:angular|nestjs)/core|@sveltejs/kit|@prisma/client|@trpc/server|@reduxjs/toolkit"
    r"|@tanstack/react-query|drizzle-orm|typeorm|sequelize|mongoose|pg|redis|graphql|zod|zustand"
    r"|redux|rxjs|tailwindcss|commander|yargs|django|djangorestframework|flask|fastapi|starlette"
    r"|aiohttp|sqlalchemy|pydantic|celery|click|typer|httpx|numpy|pandas"
    r"|polars|torch|jax|tensorflow|tokio|axum|actix-web|rocket|hyper|tonic|serde|clap|sqlx|diesel"
    r"|bevy|tauri|rayon|pyo3|\S+/(?:cobra|gin|echo|chi|fiber|gorm|pgx|grpc|tcell|bubbletea"
    r"|client-go|controller-runtime)(?:/v\d+)?|\S+:(?:spring-boot-starter(?:-web\w*|-data-\w+)?"
    r"|quarkus-core|hibernate-core|ktor-server-core|kotlinx-coroutines-core|guava)"
)
_MOST_NAMED = 6
_MOST_DESCRIBED = 8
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


def stack_facts(survey: Survey) -> Iterator[WordedFact]:
    homes = _parts(survey)
    yield from _runtimes([each for each in survey.runtimes if each.spot.folder in homes])
    own = {manifest.name for manifest in survey.manifests}
    seen = set()
    ranked = sorted(survey.manifests, key=lambda m: (m.file.count("/"), m.file.endswith(".txt")))
    for manifest in ranked:
        key = folder_of(manifest.file), manifest.ecosystem
        if key[0] in homes and key not in seen and (found := _dependencies(manifest, own)):
            seen.add(key)
            yield found
    yield from _layout(survey)


def tooling_facts(survey: Survey, said: str) -> Iterator[WordedFact]:
    """Yield the settings and tools, less those that the commands' text `said` has told."""
    homes = _parts(survey)
    settings = setting_facts(
        each
        for each in survey.settings
        # A variant, such as tsconfig.test.json, holds for some files only.
        if each.spot.folder in homes and not re.search(r"config\.(?!base)\w+\.json", each.spot.file)
    )
    manager, spot = _node_manager(survey)
    tools = {t: s for t, s in survey.tools.items() if t not in NODE_MANAGERS}
    if spot and manager != "npm" and not any(w.kind == "rush" for w in survey.workspaces):
        tools = {manager: spot} | tools
    told = " ".join([said, *(fact.text for fact in settings)]).lower()
    found = [(tool, tool_fact(tool, at)) for tool, at in tools.items() if not at.folder]
    yield from settings
    for tool, fact in found:
        if not fact:
            continue
        # Beside "Lint with `make lint`", the linter's name is not worth a line.
        job = fact.text.split()[0]
        is_covered = job in ("Lint", "Format", "Check") and f" {job} " in f" {said}"
        if job == "Manage" or not (tool in told or is_covered):
            yield fact


def command_facts(survey: Survey) -> list[WordedFact]:
    """Return the root's commands. If none runs the tests, add those of the packages that do."""
    found = list(_for_folder(survey, ""))
    usable = [each for each in survey.ci_commands if len(each.command) <= _LONGEST_COMMAND]
    if not any(map(_is_about_tests, found)):
        if tests := [each for each in usable if re.match(_TESTS, each.command)]:
            test = min(tests, key=lambda each: len(each.command))
            found.insert(
                0, WordedFact(f"CI runs the tests with `{test.command}`.", "CONV", test.spot)
            )
        elif "pytest" in survey.tools and not survey.tools["pytest"].folder:
            text = f"Run the tests with `{_python_prefix(survey)}pytest`."
            found.insert(0, WordedFact(text, "CONV", survey.tools["pytest"]))
        else:
            folders = sorted({script.spot.folder for script in survey.scripts} - {""})
            homes = {each.folder for each in survey.workspaces} or {*survey.modules}
            for folder in filter(homes.__contains__, folders):
                found += filter(_is_about_tests, _for_folder(survey, folder))
    said = " ".join(fact.text for fact in found).replace(" run ", " ")
    checks: dict[str, Script] = {}
    for script in usable:
        tool = re.match(_CHECKS, script.command)
        if tool and f"`{script.command.replace(' run ', ' ')}`" not in said:
            checks.setdefault(tool[0], script)
    if gates := list(checks.values())[:_MOST_CHECKS]:
        text = f"CI checks changes with {listed(f'`{gate.command}`' for gate in gates)}."
        found.append(WordedFact(text, "CONV", gates[0].spot))
    return found


def _parts(survey: Survey) -> set[str]:
    """Return the folders whose facts count. Examples do not, even in a workspace."""
    members = {workspace.folder for workspace in survey.workspaces}
    # Without a workspace, `frontend/` and `backend/` are parts too.
    folders = members or set(survey.modules)
    return {"", *(folder for folder in folders if not is_carried(folder))}


def _runtimes(runtimes: list[Runtime]) -> Iterator[WordedFact]:
    """Yield each language's minimum in each folder, or else the version in use."""
    said: dict[tuple[str, str], str] = {}
    for name, version, spot in sorted(
        runtimes, key=lambda r: (r.spot.folder, r.version[:1] != ">")
    ):
        number = r"v?([0-9]+(?:\.[0-9]+){0,2}?)(?:\.[x*])?"
        least = re.fullmatch(rf">= ?{number}(?:, ?< ?4(?:\.0)*)?", version.strip())
        exact = re.fullmatch(number, version.strip())
        if name not in _LANGUAGES or (name, spot.folder) in said:
            continue
        if least:
            text = f"Requires {_LANGUAGES[name]} {least[1]} or later."
        elif exact:
            text = f"Targets {_LANGUAGES[name]} {'.'.join(exact[1].split('.')[:2])}."
        else:
            continue
        said[name, spot.folder] = text
        if not spot.folder or said.get((name, "")) != text:
            yield WordedFact(text, "ARCH", spot)


def _layout(survey: Survey) -> Iterator[WordedFact]:
    """Describe the packages of a small workspace. Each scope has its description anyway."""
    members = [each for each in survey.workspaces if not is_carried(each.folder)]
    if len(members) <= _MOST_DESCRIBED:
        for workspace in members:
            if len(short_description(workspace.description).split()) > 2:
                fact = workspace_fact(workspace)
                yield fact._replace(spot=_own_manifest(survey, workspace) or fact.spot)


def _own_manifest(survey: Survey, workspace: Workspace) -> Spot | None:
    files = (m.file for m in survey.manifests if folder_of(m.file) == workspace.folder)
    return next((Spot(file, 1) for file in files), None)


def _dependencies(manifest: Manifest, own: set[str]) -> WordedFact | None:
    needed: dict[str, Dependency] = {
        each.name: each
        for each in manifest.dependencies
        if each.group == "main" and each.name not in own and not each.name.startswith("@types/")
        if not each.renames
    }
    shaping = [each for each in needed.values() if re.fullmatch(_SHAPING, each.name)]
    # A member's few helpers tell little; the root's are the whole stack.
    is_whole = len(needed) <= _MOST_NAMED and "/" not in manifest.file
    named = list(needed.values()) if is_whole else shaping[:_MOST_NAMED]
    if not named:
        return None
    rest = ", among others" if len(named) < len(needed) else ""
    text = f"Depends on {listed(map(named_dependency, named))}{rest}."
    return WordedFact(text, "ARCH", named[0].spot)


def _node_manager(survey: Survey) -> tuple[str, Spot | None]:
    """Return the package manager nearest the root, by its lock file or its workspace."""
    found = [(name, survey.tools[name]) for name in NODE_MANAGERS if name in survey.tools]
    found += [(each.kind, each.spot) for each in survey.workspaces if each.kind == "pnpm"]
    return min(found, key=lambda pair: pair[1].file.count("/")) if found else ("npm", None)


def _is_about_tests(fact: WordedFact) -> bool:
    return fact.text.startswith("Run the tests")


def _for_folder(survey: Survey, folder: str) -> Iterator[WordedFact]:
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
            yield WordedFact(wording.format(f"`{first[0]}`{place}"), "CONV", first[1])


def _invocation(survey: Survey, script: Script) -> str | None:
    """Return the command that runs a script, or None for a Python one, whose runner is unknown."""
    if script.runner == "npm":
        manager = _node_manager(survey)[0]
        if any(workspace.kind == "rush" for workspace in survey.workspaces):
            return f"rushx {script.name}"
        # `bun test` and `bun build` are Bun's own, and pass the script by.
        is_short = manager in ("pnpm", "yarn") or (manager, script.name) == ("npm", "test")
        return f"{manager} {script.name}" if is_short else f"{manager} run {script.name}"
    words = {"make": "make", "just": "just", "tox": "tox -e", "nox": "nox -s", "cargo": "cargo"}
    return f"{words[script.runner]} {script.name}" if script.runner in words else None


def _python_prefix(survey: Survey) -> str:
    return next((f"{name} run " for name in PYTHON_MANAGERS if name in survey.tools), "")
