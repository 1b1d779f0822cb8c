"""Pipfile, whose tables of packages are also Poetry's form."""

from collections.abc import Iterator

from lore.project import syntaxes
from lore.project.config_files import Sources
from lore.project.facts import Dependency, Manifest, Runtime, Script
from lore.project.syntaxes import Node


def read(sources: Sources, path: str) -> Manifest:
    top = sources.parsed(path, syntaxes.toml)
    python = top.at("requires", "python_full_version") or top.at("requires", "python_version")
    commands = [(name, task) for name, task in top.at("scripts").items() if not task.is_table]
    return Manifest(
        path,
        "python",
        dependencies=(*tabled(top.at("packages"), "main"), *tabled(top.at("dev-packages"), "dev")),
        runtimes=(Runtime("python", python.text, python.spot),) if python else (),
        scripts=tuple(Script(name, "python", task.text, task.spot) for name, task in commands),
    )


def tabled(packages: Node, group: str) -> Iterator[Dependency]:
    for name, wanted in packages.items():
        # Poetry takes a list of requirements, each for another Python or platform.
        for choice in wanted.one_or_more() if name != "python" else ():
            version = (choice.at("version") if choice.is_table else choice).text
            is_optional = group == "main" and choice.is_table and choice.at("optional").value
            own_group = "optional" if is_optional else group
            yield Dependency(name, version.strip("*") and version, own_group, "python", choice.spot)
