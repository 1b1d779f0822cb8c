"""Gather all that the scanner knows of a tree. Each part is read when it is first asked for."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from lore.git.repo import Repo
from lore.project.config_files import (
    NODE_MANAGERS,
    SHARED_FILES,
    Sources,
    folder_of,
    name_of,
    sources_of,
    tool_of,
)
from lore.project.facts import Dependency, Manifest, Runtime, Script, Setting, Spot, Workspace
from lore.project.manifests import is_manifest, read_manifest
from lore.project.settings import configured_in, has_pins, has_settings, read_pins, read_settings
from lore.project.syntaxes import commented_json, strict_json
from lore.project.tasks import has_ci_commands, has_tasks, read_ci_commands, read_tasks
from lore.project.workspaces import Member, declared_members, described, safe_name, short_name
from lore.text.globs import ancestors
from lore.tree import Tree, is_carried, is_test_case

# Folders that only gather others, each of which is a module.
_CONTAINERS = frozenset(
    ["src", "lib", "libs", "pkg", "internal", "cmd", "apps", "packages", "crates", "services"]
)
_SUPPORT = frozenset(
    "test tests __tests__ spec e2e testing doc docs documentation website script scripts build "  # noqa: SIM905
    "dist target bench benches benchmark benchmarks ci gradle buildSrc static public assets".split()
)
_SOURCE = tuple(
    ".py .js .jsx .mjs .cjs .ts .tsx .mts .vue .svelte .go .rs .java .kt .scala .rb .php .cs .c "  # noqa: SIM905
    ".cc .cpp .swift .ex .dart".split()
)
T = TypeVar("T")


class Survey:
    """The facts of a tree, in the order of their files, with those nearest the root first."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._sources = sources_of(tree)

    @property
    def warnings(self) -> list[str]:
        """Return a warning for each malformed file met so far."""
        return list(self._sources.faults.values())

    @property
    def malformed(self) -> list[str]:
        """List the files that could not be read. What they say is unknown, not absent."""
        return list(self._sources.faults)

    @cached_property
    def manifests(self) -> list[Manifest]:
        found = self._gathered(is_manifest, lambda _, path: [read_manifest(self.tree, path)])
        # A setup.py may be any module, and a setup.cfg may hold only tools' settings.
        return [m for m in found if _says_anything(m) or not name_of(m.file).startswith("setup.")]

    @cached_property
    def dependencies(self) -> list[Dependency]:
        return [each for manifest in self.manifests for each in manifest.dependencies]

    @cached_property
    def runtimes(self) -> list[Runtime]:
        found = [each for manifest in self.manifests for each in manifest.runtimes]
        found += self._gathered(has_pins, read_pins)
        return sorted(found, key=lambda each: each.spot.file.count("/"))

    @cached_property
    def scripts(self) -> list[Script]:
        found = [each for manifest in self.manifests for each in manifest.scripts]
        found += self._gathered(has_tasks, read_tasks)
        return sorted(found, key=lambda each: each.spot.file.count("/"))

    @cached_property
    def ci_commands(self) -> list[Script]:
        return self._gathered(has_ci_commands, read_ci_commands)

    @cached_property
    def settings(self) -> list[Setting]:
        return list(dict.fromkeys(self._gathered(has_settings, read_settings)))

    @cached_property
    def workspaces(self) -> list[Workspace]:
        return described(self._sources, self._members.values())

    @cached_property
    def tools(self) -> dict[str, Spot]:
        """Map each tool in use to its configuration nearest the root."""
        named = [
            (each.name, each.spot)
            for manifest in self.manifests
            for each in manifest.runtimes
            if each.name in NODE_MANAGERS and self._is_package_manager(each)
        ]
        declared = {spot.folder for _, spot in named}
        clients = self._gathered(lambda path: name_of(path) == "lerna.json", _lerna_client)
        named += [(name, spot) for name, spot in clients if spot.folder not in declared]
        # A lock file of another manager beside the declared one is a leftover.
        settled = {spot.folder for _, spot in named}
        for path in self._own(lambda path: bool(tool_of(path))):
            if tool_of(path) not in NODE_MANAGERS or folder_of(path) not in settled:
                named.append((tool_of(path), Spot(path, 1)))
        named += self._gathered(
            lambda path: name_of(path) in SHARED_FILES,
            lambda sources, path: configured_in(sources, path).items(),
        )
        found: dict[str, Spot] = {}
        for tool, spot in sorted(named, key=lambda pair: pair[1].file.count("/")):
            found.setdefault(tool, spot)
        return found

    @cached_property
    def modules(self) -> list[str]:
        folders = {folder_of(path) for path in self.tree.files if is_source(path)}
        return modules_among(each for each in folders if not self.is_incidental(f"{each}/"))

    def is_incidental(self, path: str) -> bool:
        """Say whether it is vendored, or a fixture or example that no workspace declares."""
        folder = folder_of(path)
        return is_carried(folder) and is_carried(self._within_package(folder))

    @cached_property
    def _members(self) -> dict[str, Member]:
        return declared_members(self._sources)

    def _within_package(self, folder: str) -> str:
        package = next((each for each in reversed(ancestors(folder)) if each in self._members), "")
        return folder[len(package) :].lstrip("/")

    def _is_package_manager(self, runtime: Runtime) -> bool:
        """Say whether `packageManager` names it. `engines` may name every manager that works."""
        declared = self._sources.parsed(runtime.spot.file, strict_json).at("packageManager")
        return declared.text.startswith(f"{runtime.name}@")

    def _own(self, is_wanted: Callable[[str], bool]) -> list[str]:
        found = [
            path
            for path in filter(is_wanted, self.tree.files)
            if not self.is_incidental(path)
            and not (is_test_case(f := folder_of(path)) and is_test_case(self._within_package(f)))
        ]
        return sorted(found, key=lambda path: path.count("/"))

    def _gathered(
        self, is_wanted: Callable[[str], bool], read: Callable[[Sources, str], Iterable[T]]
    ) -> list[T]:
        paths = self._own(is_wanted)
        self._sources.fetch(paths)
        found: list[T] = []
        for path in paths:
            with self._sources.tolerating():
                found += read(self._sources, path)
        return found


def is_source(path: str) -> bool:
    return path.endswith(_SOURCE)


def modules_among(source_folders: Iterable[str]) -> list[str]:
    found = set()
    for folder in source_folders:
        top, *below = folder.split("/")
        if _is_module(top):
            found.add(top)
            # `src/main` and `src/test` are the layout of Maven and Gradle, and no modules.
            if top in _CONTAINERS and below and _is_module(below[0]) and below[0] != "main":
                found.add(f"{top}/{below[0]}")
    return sorted(found)


def folders_of_packages(
    repo: Repo, names: Sequence[str], commit: str | None = None
) -> dict[str, list[str]]:
    survey = Survey(Tree(repo, commit))
    found = _among([(each.name, each.folder) for each in survey.workspaces], names)
    if missing := [name for name in names if name not in found]:
        packages = [
            (name, folder_of(each.file))
            for each in survey.manifests
            for name in (each.name, short_name(each.name, each.ecosystem))
        ]
        found |= _among(packages, missing)
    return found


def _is_module(name: str) -> bool:
    return bool(name) and not name.startswith(".") and name not in _SUPPORT


def _says_anything(manifest: Manifest) -> bool:
    return manifest != Manifest(manifest.file, manifest.ecosystem)


def _lerna_client(sources: Sources, path: str) -> list[tuple[str, Spot]]:
    client = sources.parsed(path, commented_json).at("npmClient")
    return [(client.text, client.spot)] if client.text in NODE_MANAGERS else []


def _among(packages: list[tuple[str, str]], names: Sequence[str]) -> dict[str, list[str]]:
    folders: dict[str, set[str]] = {}
    for name, folder in packages:
        if name and folder:
            folders.setdefault(_plain(name), set()).add(folder)
    return {name: sorted(folders[_plain(name)]) for name in names if _plain(name) in folders}


def _plain(name: str) -> str:
    return safe_name(name).replace("_", "-")
