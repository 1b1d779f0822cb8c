"""Read package.json, with the versions that workspace catalogs give it."""

import re
from collections.abc import Iterator

from lore.project import syntaxes
from lore.project.config_files import Sources
from lore.project.facts import Dependency, Manifest, Runtime, Script
from lore.project.syntaxes import Node

_GROUPS = {
    "dependencies": "main",
    "devDependencies": "dev",
    "peerDependencies": "main",
    "optionalDependencies": "optional",
}


def read(sources: Sources, path: str) -> Manifest:
    package = sources.parsed(path, syntaxes.strict_json)
    scripts = _entries(package.at("scripts"))
    return Manifest(
        path,
        "npm",
        package.at("name").text,
        package.at("description").text,
        tuple(_dependencies(sources, package)),
        tuple(_runtimes(package)),
        tuple(Script(name, "npm", command.text, command.spot) for name, command in scripts),
    )


def _entries(table: Node) -> list[tuple[str, Node]]:
    """Return a table's items, less the keys that stand in for comments."""
    # PHP and old tools write `[]` for `{}`.
    items = () if table.value == [] else table.items()
    return [(key, value) for key, value in items if key and not key.startswith(("//", "#"))]


def _dependencies(sources: Sources, package: Node) -> Iterator[Dependency]:
    peers = package.at("peerDependenciesMeta")
    for table, usual_group in _GROUPS.items():
        for name, wanted in _entries(package.at(table)):
            version, group = wanted.text, usual_group
            if version.startswith("catalog:"):
                version = _from_catalog(sources, package.file, name, version[8:].strip())
            if table == "peerDependencies" and peers.at(name, "optional").value:
                group = "optional"
            if alias := re.fullmatch(r"npm:(@?[a-z][^@]*)@?(.*)", version):
                # An alias: the code imports one name, and another package is installed.
                real, version = alias.groups()
                if real != name:
                    yield Dependency(real, version, group, "npm", wanted.spot)
            yield Dependency(name, version, group, "npm", wanted.spot)


def _from_catalog(sources: Sources, path: str, name: str, catalog: str) -> str:
    for holder in _catalog_holders(sources, path):
        with sources.tolerating():
            found = holder.at("catalogs", catalog or "default", name)
            if not found and catalog in ("", "default"):
                found = holder.at("catalog", name)
            if found:
                return found.version
    return ""


def _catalog_holders(sources: Sources, path: str) -> Iterator[Node]:
    """Yield the tables in which pnpm, Yarn and Bun keep their catalogs."""
    for file in [*sources.above(path, "pnpm-workspace.yaml"), *sources.above(path, ".yarnrc.yml")]:
        with sources.tolerating():
            yield sources.parsed(file, syntaxes.yaml)
    for file in sources.above(path, "package.json"):
        with sources.tolerating():
            package = sources.parsed(file, syntaxes.strict_json)
            yield from (each for each in (package, package.at("workspaces")) if each.is_table)


def _runtimes(package: Node) -> Iterator[Runtime]:
    engines = package.at("engines")
    # The old form, `["node >=0.8"]`, is one that npm ignores.
    named = [] if isinstance(engines.value, list) else _entries(engines)
    for name, wanted in [*named, *_entries(package.at("volta"))]:
        if name != "extends":
            yield Runtime(name.lower(), wanted.version, wanted.spot)
    for kind in ("runtime", "packageManager"):
        for tool in package.at("devEngines", kind).one_or_more():
            if wanted := tool.at("version"):
                yield Runtime(tool.at("name").text.lower(), wanted.text, wanted.spot)
    if manager := package.at("packageManager"):
        name, _, version = manager.text.partition("@")
        yield Runtime(name.lower(), version.partition("+")[0], manager.spot)
