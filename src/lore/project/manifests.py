"""Say which files declare a package's dependencies, and hand each to its reader."""

from collections.abc import Callable, Iterable

from lore.project import cargo, go, gradle, maven, npm, python
from lore.project.config_files import Sources, name_of, sources_of
from lore.project.facts import Manifest
from lore.tree import Tree

_Reader = Callable[[Sources, str], Manifest]
_READERS: dict[str, _Reader] = {
    "package.json": npm.read,
    "pyproject.toml": python.read_pyproject,
    "Pipfile": python.read_pipfile,
    "setup.py": python.read_setup,
    "setup.cfg": python.read_setup,
    "Cargo.toml": cargo.read,
    "go.mod": go.read,
    "pom.xml": maven.read,
}


def is_manifest(path: str) -> bool:
    return _reader_of(path) is not None


def read_manifest(tree: Tree, path: str) -> Manifest:
    """Return what a manifest declares. Raise LoreError, naming the file, if it is malformed."""
    sources = sources_of(tree)
    if path not in sources.manifests:
        reader = _reader_of(path)
        manifest = reader(sources, path) if reader else Manifest(path, "")
        # An extra such as `all = ["demo[cli]"]` names the package itself.
        own = manifest.name.lower() if manifest.ecosystem == "python" else ""
        others = (each for each in manifest.dependencies if each.name.lower() != own)
        sources.manifests[path] = manifest._replace(dependencies=tuple(others))
    return sources.manifests[path]


def fetch_manifests(tree: Tree, paths: Iterable[str]) -> None:
    """Read these files ahead, which spares `read_manifest` a git process for each."""
    sources_of(tree).fetch(paths)


def _reader_of(path: str) -> _Reader | None:
    if python.is_requirements_file(path):
        return python.read_requirements
    if path.endswith((".gradle", ".gradle.kts")):
        return gradle.read
    if path.endswith(".versions.toml"):
        return gradle.read_catalog
    return _READERS.get(name_of(path))
