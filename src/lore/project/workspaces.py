"""Find the packages of a larger repository, each under a name that can be a scope's."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import chain, count
from typing import NamedTuple

from lore.project import cargo, go, gradle, maven, syntaxes
from lore.project.config_files import Sources, folder_of, joined, name_of
from lore.project.facts import Manifest, Spot, Workspace
from lore.project.manifests import read_manifest
from lore.project.syntaxes import Node
from lore.text.globs import ancestors, covers, fixed_folder, is_glob, is_within, split_globs
from lore.tree import is_carried, is_test_case, is_vendored

_CONTAINERS = ("src", "packages", "apps", "services", "libs", "projects", "modules")
_BAZEL_SUPPORT = ("tools", "bazel", "toolchains", "platforms", "build", "external", "docs")
_MANIFESTS = {
    "cargo": ("Cargo.toml",),
    "go": ("go.mod",),
    "uv": ("pyproject.toml",),
    "maven": ("pom.xml",),
    "gradle": ("build.gradle", "build.gradle.kts"),
    "bazel": (),
}


class Member(NamedTuple):
    folder: str
    kind: str
    spot: Spot
    # What the workspace calls it, if not what its manifest does.
    name: str = ""


class _Members:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources

    def readers(self) -> dict[str, Callable[[str], Iterable[Member]]]:
        """Map file names to readers. Of two that declare a folder, the first gives its kind."""
        return {
            "rush.json": self._rush,
            "pnpm-workspace.yaml": self._pnpm,
            "lerna.json": self._lerna,
            "package.json": self._npm,
            "nx.json": self._nx,
            "Cargo.toml": self._cargo,
            "go.work": self._go,
            "pyproject.toml": self._uv,
            "pom.xml": self._maven,
            **dict.fromkeys(("settings.gradle", "settings.gradle.kts"), self._gradle),
            **dict.fromkeys(("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"), self._bazel),
        }

    @cached_property
    def files_named(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._sources.tree.files:
            found.setdefault(name_of(path), []).append(path)
        return found

    def _rush(self, file: str) -> Iterator[Member]:
        for project in self._json(file).at("projects").elements():
            yield from self._matching([project.at("projectFolder")], "package.json", "rush")

    def _pnpm(self, file: str) -> Iterator[Member]:
        packages = self._sources.parsed(file, syntaxes.yaml).at("packages")
        return self._matching(packages.elements(), "package.json", "pnpm")

    def _lerna(self, file: str) -> Iterator[Member]:
        patterns = self._json(file).at("packages").elements()
        package = joined(folder_of(file), "package.json")
        if not patterns and not (self._has(file, "package.json") and self._npm_globs(package)):
            patterns = [Node(file, "packages/*")]
        return self._matching(patterns, "package.json", "lerna")

    def _npm(self, file: str) -> Iterator[Member]:
        if patterns := self._npm_globs(file):
            manager = self._sources.parsed(file, syntaxes.strict_json).at("packageManager").text
            is_yarn = manager.startswith("yarn") or self._has(file, "yarn.lock", ".yarnrc.yml")
            yield from self._matching(patterns, "package.json", "yarn" if is_yarn else "npm")

    def _npm_globs(self, file: str) -> list[Node]:
        declared = self._sources.parsed(file, syntaxes.strict_json).at("workspaces")
        return (declared.at("packages") if declared.is_table else declared).elements()

    def _nx(self, file: str) -> Iterator[Member]:
        root, top = folder_of(file), self._json(file)
        for path in self.files_named.get("project.json", ()):
            if is_within(path, root) and not _is_aside(folder_of(path), root):
                with self._sources.tolerating():
                    given = self._json(path).at("name")
                    yield Member(folder_of(path), "nx", given.spot, given.text)
        for older in ("workspace.json", "angular.json"):
            if self._has(file, older):
                for name, project in self._json(joined(root, older)).at("projects").items():
                    folder = (project.at("root") if project.is_table else project).text
                    yield Member(joined(root, folder), "nx", project.spot, name)
        for key, usual in (("appsDir", "apps"), ("libsDir", "libs")):
            pattern = f"{top.at('workspaceLayout', key).text or usual}/*"
            yield from self._matching([Node(file, pattern)], "package.json", "nx")

    def _cargo(self, file: str) -> Iterator[Member]:
        top = self._sources.parsed(file, syntaxes.toml)
        if workspace := top.at("workspace"):
            tables = [
                workspace.at("dependencies"),
                *(each for each, _ in cargo.dependency_tables(top)),
            ]
            # A dependency by path is a member without being listed.
            local = [each.at("path") for t in tables for _, each in t.items() if each.is_table]
            patterns = [*workspace.at("members").elements(), *filter(None, local)]
            left_out = _paths(workspace.at("exclude"))
            named = set(_paths(workspace.at("members")))
            for each in self._matching(patterns, "Cargo.toml", "cargo"):
                if each.folder in named or not any(covers(p, each.folder) for p in left_out):
                    yield each

    def _go(self, file: str) -> Iterator[Member]:
        for verb, words, _, spot in self._sources.parsed(file, go.directives):
            if verb == "use":
                yield Member(joined(folder_of(file), words[0]), "go", spot)

    def _uv(self, file: str) -> Iterator[Member]:
        workspace = self._sources.parsed(file, syntaxes.toml).at("tool", "uv", "workspace")
        left_out = _paths(workspace.at("exclude"))
        for each in self._matching(workspace.at("members").elements(), "pyproject.toml", "uv"):
            if not any(_is_match(pattern, each.folder) for pattern in left_out):
                yield each

    def _maven(self, file: str) -> Iterator[Member]:
        project = self._sources.parsed(file, maven.parse)
        for module in project.with_profiles("modules/module") + project.all("subprojects/*"):
            path = joined(folder_of(file), module.text())
            yield Member(folder_of(path) if path.endswith(".xml") else path, "maven", module.spot)

    def _gradle(self, file: str) -> Iterator[Member]:
        code, root = self._sources.parsed(file, gradle.code_of), folder_of(file)
        relocation = r"""project\(["']:?([^"'\n]+)["']\)\.projectDir\s*=[^"'\n]*["']([^"'\n]+)"""
        moved = dict(re.findall(relocation, code))
        includes = r"""\binclude\s*+\(?((?:\s*+["'][^"'\n]+["']\s*+,?)+)"""
        declared = set()
        for include in re.finditer(includes, code):
            for match in re.finditer(r"""["']:?([^"'\n]+)["']""", include[1]):
                folder = moved.get(match[1], match[1].replace(":", "/"))
                folder = joined(root, re.sub(r"^\$\{?\w+\}?/|^/", "", folder))
                line = code.count("\n", 0, include.start(1) + match.start()) + 1
                declared.add(folder in self._sources.tree.folders)
                yield Member(folder, "gradle", Spot(file, line), re.split("[:/]", match[1])[-1])
        computed = re.search(r"""\binclude(?:\s*\(\s*|[ \t]+)[^"'\s(]""", code)
        if computed or False in declared:
            # The script works its projects out, so take each folder that has a build script.
            spot = Spot(file, code.count("\n", 0, computed.start() if computed else 0) + 1)
            for folder in self._holding("build.gradle", "build.gradle.kts"):
                is_support = re.search(r"\b(?:buildSrc|build-logic)\b", folder)
                if is_within(folder, root) and not is_support and not _is_aside(folder, root):
                    yield Member(folder, "gradle", spot)

    def _bazel(self, file: str) -> Iterator[Member]:
        """Yield only the outermost packages, since nearly every folder is one in Bazel."""
        root = folder_of(file)
        ignored = [joined(root, name) for name in _BAZEL_SUPPORT]
        if self._has(file, ".bazelignore"):
            lines = self._sources.text(joined(root, ".bazelignore")).split("\n")
            ignored += [joined(root, line.strip()) for line in lines if line.strip()]
        builds = [p for name in ("BUILD", "BUILD.bazel") for p in self.files_named.get(name, ())]
        packages = {
            folder: path
            for path in builds
            if is_within(folder := folder_of(path), root)
            and folder != root
            and name_of(folder) not in _CONTAINERS
            and not _is_aside(folder, root)
            and not any(is_within(folder, each) for each in ignored)
        }
        for folder, path in packages.items():
            if packages.keys().isdisjoint(ancestors(folder)[:-1]):
                yield Member(folder, "bazel", Spot(path, 1))

    def _matching(self, patterns: list[Node], manifest: str, kind: str) -> Iterator[Member]:
        """Yield the folders with such a manifest that a pattern names, and none with `!` does."""
        globs = [
            (node, joined(folder_of(node.file), glob.removeprefix("!").removesuffix(manifest)))
            for node in patterns
            for glob in (split_globs(node.text) if "{" in node.text else [node.text])
        ]
        left_out = [glob for node, glob in globs if node.text.startswith("!")]
        for node, glob in globs:
            if node.text.startswith("!"):
                continue
            if is_glob(glob):
                found = [each for each in self._holding(manifest) if _is_match(glob, each)]
                start = fixed_folder(glob)
                # `**` also sweeps up the fixtures inside packages, which nobody means by it.
                found = [f for f in found if "**" not in glob or not _is_aside(f, start)]
            else:
                found = [glob] if joined(glob, manifest) in self._sources.tree else []
            for folder in found:
                if not any(_is_match(each, folder) for each in left_out):
                    yield Member(folder, kind, node.spot)

    def _holding(self, *names: str) -> list[str]:
        files = (path for name in names for path in self.files_named.get(name, ()))
        return [folder_of(path) for path in files if not is_vendored(path)]

    def _json(self, file: str) -> Node:
        return self._sources.parsed(file, syntaxes.commented_json)

    def _has(self, file: str, *neighbours: str) -> bool:
        return any(joined(folder_of(file), name) in self._sources.tree for name in neighbours)


def declared_members(sources: Sources) -> dict[str, Member]:
    """Return the packages by folder, sorted. The repository's root is not one of them."""
    members = _Members(sources)
    readers = members.readers()
    files = [
        path
        for name in readers
        for path in members.files_named.get(name, ())
        if not _is_aside(folder_of(path), "")
    ]
    sources.fetch([*files, *members.files_named.get("project.json", ())])
    found: dict[str, Member] = {}
    for file in files:
        with sources.tolerating():
            declared = list(readers[name_of(file)](file))
            taken = {each for folder in found for each in ancestors(folder)} if declared else ()
            for member in declared:
                is_real = member.folder != folder_of(file) and member.folder in sources.tree.folders
                # Bazel often builds packages that a language's own workspace describes better.
                if is_real and not (member.kind == "bazel" and member.folder in taken):
                    found.setdefault(member.folder, member)
    return dict(sorted(found.items()))


def described(sources: Sources, members: Iterable[Member]) -> list[Workspace]:
    manifests = {member: _manifest_of(sources, member) for member in members}
    choices = [_names_for(member, manifest) for member, manifest in manifests.items()]
    return [
        Workspace(name, member.folder, manifest.description, member.kind, member.spot)
        for name, (member, manifest) in zip(_unique(choices), manifests.items(), strict=True)
    ]


def short_name(package: str, ecosystem: str) -> str:
    """Return `web` for `@acme/web`, `com.acme:web` and `example.com/acme/web/v2`."""
    package = re.sub(r"/v\d+$", "", package) if ecosystem == "go" else package
    return re.split("[/:]", package)[-1]


def safe_name(name: str) -> str:
    return re.sub(r"[^\w.]+|\.{2,}", "-", name.lower())[-60:].strip("-._")


def _paths(listed: Node) -> list[str]:
    """Return the listed paths from the root. Their file names them from its own folder."""
    return [joined(folder_of(listed.file), each.text) for each in listed.elements()]


def _is_aside(folder: str, start: str) -> bool:
    below = folder[len(start) :].strip("/")
    return is_carried(below) or is_test_case(below)


def _is_match(glob: str, folder: str) -> bool:
    """Say whether the glob names the folder itself. `covers` also takes those inside it."""
    if "**" not in glob.split("/"):
        return glob.count("/") == folder.count("/") and covers(glob, folder)
    last = name_of(glob)
    return covers(glob, folder) and (last == "**" or fnmatchcase(name_of(folder), last))


def _manifest_of(sources: Sources, member: Member) -> Manifest:
    for name in _MANIFESTS.get(member.kind, ("package.json",)):
        if (path := joined(member.folder, name)) in sources.tree:
            with sources.tolerating():
                return read_manifest(sources.tree, path)
    return Manifest("", "")


def _names_for(member: Member, manifest: Manifest) -> list[str]:
    """List a package's possible names, from the plainest to the least likely to be shared."""
    folders = member.folder.split("/")
    names = [short_name(member.name or manifest.name, manifest.ecosystem) or folders[-1]]
    names += ["-".join(folders[-depth:]) for depth in range(1, len(folders) + 1)]
    return list(dict.fromkeys(filter(None, map(safe_name, names)))) or ["package"]


def _unique(choices: list[list[str]]) -> list[str]:
    """Choose a name for each package. All that would share one give it up, whatever their order."""
    while True:
        counts = Counter(names[0] for names in choices)
        clashing = [names for names in choices if counts[names[0]] > 1 and len(names) > 1]
        if not clashing:
            break
        for names in clashing:
            del names[0]
    found: list[str] = []
    for name, *_ in choices:
        numbered = chain([name], (f"{name}-{number}" for number in count(2)))
        found.append(next(each for each in numbered if each not in found))
    return found
