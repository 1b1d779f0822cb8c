"""pyproject.toml: the standard tables, and those of Poetry, uv, PDM, Hatch, Flit and poe."""

from collections.abc import Iterator

from lore.project import syntaxes
from lore.project.config_files import Sources
from lore.project.facts import Dependency, Manifest, Runtime, Script
from lore.project.pipfile import tabled
from lore.project.requirements import extra_group, listed, referenced
from lore.project.syntaxes import Node


def read(sources: Sources, path: str) -> Manifest:
    top = sources.parsed(path, syntaxes.toml)
    project, poetry = top.at("project"), top.at("tool", "poetry")
    python = project.at("requires-python") or poetry.at("dependencies", "python")
    wanted = {"python": python, "uv": top.at("tool", "uv", "required-version")}
    return Manifest(
        path,
        "python",
        project.at("name").text or poetry.at("name").text,
        project.at("description").text or poetry.at("description").text,
        (*_standard(top), *_poetry(poetry), *_of_tools(top.at("tool")), *_dynamic(sources, top)),
        tuple(Runtime(name, node.text, node.spot) for name, node in wanted.items() if node),
        tuple(_scripts(top)),
    )


def _standard(top: Node) -> Iterator[Dependency]:
    yield from listed(top.at("project", "dependencies").elements(), "main")
    for extra, requirements in top.at("project", "optional-dependencies").items():
        yield from listed(requirements.elements(), extra_group(extra))
    for _, requirements in top.at("dependency-groups").items():
        # A table there includes another group.
        yield from listed((each for each in requirements.elements() if not each.is_table), "dev")
    yield from listed(top.at("build-system", "requires").elements(), "dev")


def _poetry(poetry: Node) -> Iterator[Dependency]:
    yield from tabled(poetry.at("dependencies"), "main")
    yield from tabled(poetry.at("dev-dependencies"), "dev")
    for name, group in poetry.at("group").items():
        yield from tabled(group.at("dependencies"), "main" if name == "main" else "dev")


def _of_tools(tool: Node) -> Iterator[Dependency]:
    yield from listed(tool.at("flit", "metadata", "requires").elements(), "main")
    yield from listed(tool.at("uv", "dev-dependencies").elements(), "dev")
    for _, requirements in tool.at("pdm", "dev-dependencies").items():
        yield from listed(requirements.elements(), "dev")
    for _, environment in tool.at("hatch", "envs").items():
        for key in ("dependencies", "extra-dependencies"):
            yield from listed(environment.at(key).elements(), "dev")


def _dynamic(sources: Sources, top: Node) -> Iterator[Dependency]:
    for file in top.at("tool", "setuptools", "dynamic", "dependencies", "file").one_or_more():
        yield from referenced(sources, top.file, file.text, "main")


def _scripts(top: Node) -> Iterator[Script]:
    tool = top.at("tool")
    tables = [
        top.at("project", "scripts"),
        top.at("project", "gui-scripts"),
        top.at("project", "entry-points", "console_scripts"),
        tool.at("poetry", "scripts"),
        tool.at("pdm", "scripts"),
        tool.at("poe", "tasks"),
        tool.at("taskipy", "tasks"),
        *(environment.at("scripts") for _, environment in tool.at("hatch", "envs").items()),
    ]
    for table in tables:
        for name, task in table.items():
            if not name.startswith("_"):
                yield Script(name, "python", _command(task), task.spot)


def _command(task: Node) -> str:
    separator = " && "
    if task.is_table:
        kinds = ("cmd", "shell", "call", "script", "callable", "reference", "composite", "sequence")
        kind = next((each for each in kinds if task.at(each)), "cmd")
        task, separator = task.at(kind), " " if kind == "cmd" else separator
    return separator.join(step.text for step in task.one_or_more() if isinstance(step.value, str))
