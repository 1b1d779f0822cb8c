"""The packages of a larger repository, each under a name that can be a scope's."""

import re
from collections import Counter
from collections.abc import Iterable

from lore.scan.facts import Manifest, Workspace
from lore.scan.incidental import is_carried, is_test_case
from lore.scan.manifests import read_manifest
from lore.scan.members import Member, Members
from lore.scan.sources import Sources, folder_of, joined, name_of
from lore.text.globs import ancestors

_MANIFESTS = {
    "cargo": ("Cargo.toml",),
    "go": ("go.mod",),
    "uv": ("pyproject.toml",),
    "maven": ("pom.xml",),
    "gradle": ("build.gradle", "build.gradle.kts"),
    "bazel": (),
}


def declared_members(sources: Sources) -> dict[str, Member]:
    """By folder, sorted. The repository's root is no package of its own."""
    members = Members(sources)
    readers = members.readers()
    files = [
        path
        for name in readers
        for path in members.files_named.get(name, ())
        if not is_carried(folder_of(path)) and not is_test_case(folder_of(path))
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
    """`web` for `@acme/web`, `com.acme:web` and `example.com/acme/web/v2`."""
    package = re.sub(r"/v\d+$", "", package) if ecosystem == "go" else package
    return re.split("[/:]", package)[-1]


def safe_name(name: str) -> str:
    return re.sub(r"[^\w.]+|\.{2,}", "-", name.lower())[-60:].strip("-._")


def _manifest_of(sources: Sources, member: Member) -> Manifest:
    for name in _MANIFESTS.get(member.kind, ("package.json",)):
        if (path := joined(member.folder, name)) in sources.tree:
            with sources.tolerating():
                return read_manifest(sources.tree, path)
    return Manifest("", "")


def _names_for(member: Member, manifest: Manifest) -> list[str]:
    """From the plainest to the least likely to be another's too."""
    folders = member.folder.split("/")
    names = [short_name(member.name or manifest.name, manifest.ecosystem) or folders[-1]]
    names += ["-".join(folders[-count:]) for count in range(1, len(folders) + 1)]
    return list(dict.fromkeys(filter(None, map(safe_name, names)))) or ["package"]


def _unique(choices: list[list[str]]) -> list[str]:
    """Packages that would share a name all give it up, so that none depends on the order."""
    while True:
        counts = Counter(names[0] for names in choices)
        clashing = [names for names in choices if counts[names[0]] > 1 and len(names) > 1]
        if not clashing:
            break
        for names in clashing:
            del names[0]
    found: dict[str, None] = {}
    for name, *_ in choices:
        numbered = (f"{name}-{number}" for number in range(2, len(choices) + 2))
        found[next(e for e in numbered if e not in found) if name in found else name] = None
    return list(found)
