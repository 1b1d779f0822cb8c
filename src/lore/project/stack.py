"""What a project is built with, in as few statements as will do."""

import re
from collections.abc import Iterator

from lore.project.config_files import NODE_MANAGERS, folder_of
from lore.project.facts import Dependency, Manifest, Runtime, Spot, Workspace
from lore.project.survey import Survey
from lore.project.wording import (
    Statement,
    listed,
    named_dependency,
    node_manager,
    setting_statements,
    short_description,
    tool_statement,
    workspace_statement,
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


def stack_statements(survey: Survey) -> Iterator[Statement]:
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


def tooling_statements(survey: Survey, said: str) -> Iterator[Statement]:
    """`said` is the text of the commands, which need not be told twice."""
    homes = _parts(survey)
    settings = setting_statements(
        each
        for each in survey.settings
        # A variant, such as tsconfig.test.json, holds for some files only.
        if each.spot.folder in homes and not re.search(r"config\.(?!base)\w+\.json", each.spot.file)
    )
    manager, spot = node_manager(survey)
    tools = {t: s for t, s in survey.tools.items() if t not in NODE_MANAGERS}
    if spot and manager != "npm" and not any(w.kind == "rush" for w in survey.workspaces):
        tools = {manager: spot} | tools
    told = " ".join([said, *(statement.text for statement in settings)]).lower()
    found = [(tool, tool_statement(tool, at)) for tool, at in tools.items() if not at.folder]
    yield from settings
    for tool, statement in found:
        if not statement:
            continue
        # Beside "Lint with `make lint`", the linter's name is not worth a line.
        job = statement.text.split()[0]
        is_covered = job in ("Lint", "Format", "Check") and f" {job} " in f" {said}"
        if job == "Manage" or not (tool in told or is_covered):
            yield statement


def _parts(survey: Survey) -> set[str]:
    """The folders whose facts count. Examples do not, even if the workspace declares them."""
    members = {workspace.folder for workspace in survey.workspaces}
    # Without a workspace, `frontend/` and `backend/` are parts too.
    folders = members or set(survey.modules)
    return {"", *(folder for folder in folders if not is_carried(folder))}


def _runtimes(runtimes: list[Runtime]) -> Iterator[Statement]:
    """One for each language and folder: its minimum if it states one, else the version in use."""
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
            yield Statement(text, "ARCH", spot)


def _layout(survey: Survey) -> Iterator[Statement]:
    """Each scope carries its description anyway, so only a small workspace spells them out."""
    members = [each for each in survey.workspaces if not is_carried(each.folder)]
    if len(members) <= _MOST_DESCRIBED:
        for workspace in members:
            if len(short_description(workspace.description).split()) > 2:
                statement = workspace_statement(workspace)
                yield statement._replace(spot=_own_manifest(survey, workspace) or statement.spot)


def _own_manifest(survey: Survey, workspace: Workspace) -> Spot | None:
    files = (m.file for m in survey.manifests if folder_of(m.file) == workspace.folder)
    return next((Spot(file, 1) for file in files), None)


def _dependencies(manifest: Manifest, own: set[str]) -> Statement | None:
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
    return Statement(text, "ARCH", named[0].spot)
