"""Which files declare a package's dependencies, and who reads each."""

import re
from collections.abc import Iterable
from importlib import import_module

from lore.project.config_files import Sources, name_of, sources_of
from lore.project.facts import Manifest
from lore.tree import Tree

_READERS = {
    "package.json": "npm",
    "pyproject.toml": "pyproject",
    "Pipfile": "pipfile",
    "setup.py": "setuptools",
    "setup.cfg": "setuptools",
    "Cargo.toml": "cargo",
    "go.mod": "go",
    "pom.xml": "maven",
}
_REQUIREMENTS = (
    r"(?:^|/)(?:(?:[\w.-]+[-_.])?(?:requirements|constraints)(?:[-_.][\w.-]+)?"
    r"|requirements/(?:[^/]+/)?(?!README|LICENSE|CMakeLists)[\w.-]+)\.(?:txt|in)$"
)


def is_manifest(path: str) -> bool:
    return bool(_reader_of(path))


def read_manifest(tree: Tree, path: str) -> Manifest:
    """Raises LoreError, naming the file, if it is malformed."""
    sources = sources_of(tree)
    if path not in sources.manifests:
        sources.manifests[path] = _read(sources, path)
    return sources.manifests[path]


def fetch_manifests(tree: Tree, paths: Iterable[str]) -> None:
    """Spares `read_manifest` a git process for each of these files."""
    sources_of(tree).fetch(paths)


def _read(sources: Sources, path: str) -> Manifest:
    reader = import_module(f"lore.project.{_reader_of(path)}")
    manifest: Manifest = reader.read(sources, path)
    # An extra such as `all = ["demo[cli]"]` names the package itself.
    own = manifest.name.lower() if manifest.ecosystem == "python" else ""
    others = (each for each in manifest.dependencies if each.name.lower() != own)
    return manifest._replace(dependencies=tuple(others))


def _reader_of(path: str) -> str:
    if path.endswith((".txt", ".in")):
        return "requirements" if re.search(_REQUIREMENTS, path) else ""
    if path.endswith((".gradle", ".gradle.kts")):
        return "gradle"
    if path.endswith(".versions.toml"):
        return "gradle_catalog"
    return _READERS.get(name_of(path), "")
