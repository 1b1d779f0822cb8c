"""Read pom.xml, with what it inherits from parents in the same repository."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.parsers import expat

from lore.project.config_files import Sources, folder_of, joined
from lore.project.facts import Dependency, Manifest, Runtime, Spot
from lore.project.syntaxes import MalformedError

_JAVA = ("maven.compiler.release", "java.version", "maven.compiler.source", "maven.compiler.target")
_LONGEST_VALUE = 1000


class Element(NamedTuple):
    tag: str
    spot: Spot
    children: list["Element"]
    pieces: list[str]

    def all(self, path: str) -> list["Element"]:
        found = [self]
        for tag in path.split("/"):
            found = [child for each in found for child in each.children if tag in (child.tag, "*")]
        return found

    def with_profiles(self, path: str) -> list["Element"]:
        return [*self.all(path), *self.all(f"profiles/profile/{path}")]

    def text(self, path: str = "") -> str:
        holders = self.all(path)[:1] if path else [self]
        return " ".join("".join(piece for each in holders for piece in each.pieces).split())


class _Pom:
    def __init__(self, lineage: list[Element]) -> None:
        self.project, self._lineage = lineage[0], lineage
        self._properties = {
            each.tag: each.text() for pom in reversed(lineage) for each in pom.all("properties/*")
        }
        for key in ("groupId", "artifactId", "version", "name"):
            inherited = self.project.text(f"parent/{key}")
            self._properties[f"project.parent.{key}"] = inherited
            self._properties[f"project.{key}"] = self.project.text(key) or inherited
        self._managed = {
            self.coordinates(each): each.text("version")
            for pom in reversed(lineage)
            for path in ("dependencyManagement/*/dependency", "build/pluginManagement/*/plugin")
            for each in pom.all(path)
        }

    def filled(self, text: str) -> str:
        for _ in range(5):
            if "${" in text:
                text = re.sub(
                    r"\${([^{}]+)}",
                    lambda m: self._properties.get(m[1], m[0]),
                    text[:_LONGEST_VALUE],
                )
        return text

    def coordinates(self, element: Element) -> str:
        usual = "org.apache.maven.plugins" if element.tag == "plugin" else ""
        return self.filled(f"{element.text('groupId') or usual}:{element.text('artifactId')}")

    def dependencies(self) -> Iterator[Dependency]:
        project = self.project
        groups = [(each, "main") for each in project.all("parent") if len(self._lineage) == 1]
        for each in project.with_profiles("dependencies/dependency"):
            group = "optional" if each.text("optional") == "true" else "main"
            groups.append((each, "dev" if each.text("scope") == "test" else group))
        # A managed dependency only fixes a version, but an imported BOM picks a whole framework.
        for each in project.with_profiles("dependencyManagement/dependencies/dependency"):
            groups.append((each, "main" if each.text("scope") == "import" else "indirect"))
        groups += [(each, "dev") for each in project.with_profiles("build/plugins/plugin")]
        groups += [(each, "indirect") for each in project.all("build/pluginManagement/*/plugin")]
        for each, group in groups:
            name = self.coordinates(each)
            version = self.filled(each.text("version") or self._managed.get(name, ""))
            for artifact in each.all("artifactId")[:1]:
                yield Dependency(
                    name, "" if "$" in version else version, group, "jvm", artifact.spot
                )

    def runtimes(self) -> Iterator[Runtime]:
        plugins = self.project.all("build/plugins/plugin")
        plugins += self.project.all("build/pluginManagement/plugins/plugin")
        java = [
            each
            for plugin in plugins
            if plugin.text("artifactId") == "maven-compiler-plugin"
            for key in ("release", "source")
            for each in plugin.all(f"configuration/{key}")
        ]
        java += [each for key in _JAVA for each in self.project.all(f"properties/{key}")]
        for name, places in (
            ("java", java),
            ("kotlin", self.project.all("properties/kotlin.version")),
        ):
            # A literal comes first: it is the line that someone would change.
            for each in sorted(places, key=lambda place: "$" in place.text()):
                if (version := self.filled(each.text()))[:1].isdigit():
                    version = version.removeprefix("1.") if name == "java" else version
                    yield Runtime(name, version, each.spot)
                    break


def parse(file: str, text: str) -> Element:
    opened = [Element("", Spot(file, 1), [], [])]
    parser = expat.ParserCreate()

    def start(tag: str, _: object) -> None:
        element = Element(tag.rpartition(":")[2], Spot(file, parser.CurrentLineNumber), [], [])
        opened[-1].children.append(element)
        opened.append(element)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: opened.pop()
    parser.CharacterDataHandler = lambda piece: opened[-1].pieces.append(piece)
    # Maven also knows the entities of HTML, such as the `&oslash;` in an author's name.
    parser.UseForeignDTD(True)
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        reason = f"not valid XML: {expat.ErrorString(error.code)}"
        raise MalformedError(file, reason, error.lineno) from None
    (project,) = opened[0].children
    if project.tag != "project":
        raise MalformedError(file, "expected `<project>`", project.spot.line)
    return project


def read(sources: Sources, path: str) -> Manifest:
    pom = _Pom(_lineage(sources, path))
    name, description = pom.coordinates(pom.project), pom.filled(pom.project.text("description"))
    if name.startswith(":"):
        name = pom.project.text("parent/groupId") + name
    found = tuple(pom.dependencies())
    return Manifest(path, "jvm", name.strip(":"), description, found, tuple(pom.runtimes()))


def _lineage(sources: Sources, path: str) -> list[Element]:
    """Return the project and then its parents."""
    found = {path: (project := sources.parsed(path, parse))}
    with sources.tolerating():
        while wanted := project.text("parent/artifactId"):
            path = joined(folder_of(path), project.text("parent/relativePath") or "..")
            path = path if path.endswith(".xml") else joined(path, "pom.xml")
            if path in found or path not in sources.tree:
                break
            if (project := sources.parsed(path, parse)).text("artifactId") != wanted:
                break
            found[path] = project
    return list(found.values())
