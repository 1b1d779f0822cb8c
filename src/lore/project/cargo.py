"""Read Cargo.toml, with what it inherits from its workspace."""

from collections.abc import Iterator

from lore.project import syntaxes
from lore.project.config_files import Sources
from lore.project.facts import Dependency, Manifest, Runtime
from lore.project.syntaxes import Node

_GROUPS = {"dependencies": "main", "dev-dependencies": "dev", "build-dependencies": "dev"}


def read(sources: Sources, path: str) -> Manifest:
    top = sources.parsed(path, syntaxes.toml)
    found = [
        dependency
        for table, group in dependency_tables(top)
        for name, wanted in table.items()
        for dependency in _dependency(sources, name, wanted, group)
    ]
    # These only fix a version, for the members that choose to depend on them.
    for name, wanted in top.at("workspace", "dependencies").items():
        found += _dependency(sources, name, wanted, "indirect")
    rust = top.at("package", "rust-version") or top.at("workspace", "package", "rust-version")
    oldest = _field(sources, rust)
    return Manifest(
        path,
        "cargo",
        top.at("package", "name").text,
        _field(sources, top.at("package", "description")),
        tuple(found),
        (Runtime("rust", f">={oldest}", rust.spot),) if oldest else (),
    )


def dependency_tables(top: Node) -> Iterator[tuple[Node, str]]:
    for holder in [top, *(target for _, target in top.at("target").items())]:
        for key, group in _GROUPS.items():
            yield holder.at(key) or holder.at(key.replace("-", "_")), group


def _dependency(sources: Sources, name: str, wanted: Node, group: str) -> list[Dependency]:
    version, package = _requirement(wanted)
    if wanted.is_table and wanted.at("workspace").value:
        with sources.tolerating():
            version, package = _requirement(_inherited(sources, wanted, "dependencies", name))
    if group == "main" and wanted.is_table and wanted.at("optional").value:
        group = "optional"
    # A renamed package goes by both names: the registry's, and the one that the code uses.
    found = Dependency(package or name, version, group, "cargo", wanted.spot)
    return [found] if found.name == name else [found, found._replace(name=name, renames=package)]


def _requirement(wanted: Node) -> tuple[str, str]:
    if wanted.is_table:
        return wanted.at("version").text, wanted.at("package").text
    return wanted.text, ""


def _field(sources: Sources, field: Node) -> str:
    if not field.is_table:
        return field.text
    with sources.tolerating():
        return _inherited(sources, field, "package", str(field.keys[-1])).text
    return ""


def _inherited(sources: Sources, heir: Node, *keys: str) -> Node:
    for file in sources.above(heir.file, "Cargo.toml"):
        if workspace := sources.parsed(file, syntaxes.toml).at("workspace"):
            return workspace.at(*keys)
    return Node(heir.file, None)
