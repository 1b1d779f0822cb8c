"""Read Gradle's version catalogs, and the usual forms in its Groovy and Kotlin scripts."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from lore.project import syntaxes
from lore.project.config_files import Sources
from lore.project.facts import Dependency, Manifest, Runtime, Spot
from lore.project.syntaxes import MalformedError, Node

_QUOTED = r"""["']((?:\$\{[^{}\n]*\}|[^"'\n])*+)["']"""
_DECLARATION = (
    r"""\b(\w*(?:[iI]mplementation|Api|[cC]ompileOnly|[rR]untimeOnly|Compile|Runtime|Processor)"""
    r"""|api|compile|runtime|classpath|developmentOnly|kapt\w*|ksp\w*|mavenBom|errorprone"""
    r"""|detektPlugins|coreLibraryDesugaring)\b["']?(?:\s*\(\s*|[ \t]+)"""
    r"""((?:[^\n;]*,[ \t]*\n)*+[^\n;]*)"""
)
_PLUGIN = rf"""\b(id|kotlin)[ (]+{_QUOTED}\)?(?:[ .]*version[ (]*(?:{_QUOTED}|([\w.]+)))?"""
_JAVA = (
    r"(?:JavaLanguageVersion\.of|jvmToolchain)\s*\(\s*([\w.]+)",
    r"\brelease(?:\.set\(| *= *)(\d+)",
    r"""\b(?:source|target)Compatibility[ =(]+"""
    r"""(?:JavaVersion\.(?:VERSION_|toVersion\())?["']?([\w.]+)""",
)


class _Catalog(NamedTuple):
    """A version catalog, keyed as a build script spells its items after `libs.`."""

    dependencies: dict[str, list[Dependency]]
    versions: dict[str, str]
    runtimes: list[Runtime]


class _Script:
    def __init__(self, sources: Sources, path: str) -> None:
        self._sources, self._path = sources, path
        self.code = sources.parsed(path, code_of)

    def dependencies(self) -> Iterator[Dependency]:
        for match in re.finditer(_DECLARATION, self.code):
            is_dev = re.search(r"(?i)test|classpath|development|kapt|ksp|processor|jmh", match[1])
            group, arguments = "dev" if is_dev else "main", match[2]
            for at, name, version in self._named_in(arguments):
                yield Dependency(name, version, group, "jvm", self._spot(match.start(2) + at))

    def plugins(self) -> Iterator[Dependency]:
        for match in re.finditer(_PLUGIN, self.code):
            is_kotlin = match[1] == "kotlin"
            # `kotlin("test")` in a call is a library, and `id 'java'` is part of Gradle.
            if self.code[match.start() - 1] != "(" and (is_kotlin or "." in match[2]):
                name = f"org.jetbrains.kotlin.{match[2]}" if is_kotlin else match[2]
                version = self.filled(match[3]) if match[3] else self._variable(match[4] or "")
                yield Dependency(name, version, "dev", "jvm", self._spot(match.start()))
        for match in re.finditer(rf"apply[ (]+plugin *[:=] *{_QUOTED}", self.code):
            if "." in match[1]:
                yield Dependency(match[1], "", "dev", "jvm", self._spot(match.start()))
        for match in re.finditer(r"\balias[ (]+([\w.]+)", self.code):
            for each in self._from_catalog(match[1]):
                yield each._replace(group="dev", spot=self._spot(match.start()))

    def java(self) -> Iterator[Runtime]:
        """Yield the Java version that builds, and the one that it builds for if that differs."""
        found: dict[str, Spot] = {}
        for pattern in _JAVA:
            for match in re.finditer(pattern, self.code):
                value = match[1] if match[1][0].isdigit() else self._variable(match[1])
                if version := re.match(r"(?:1[._])?(\d+)", value):
                    found.setdefault(version[1], self._spot(match.start()))
                    break
        return (Runtime("java", version, spot) for version, spot in found.items())

    def filled(self, text: str) -> str:
        """Fill in the text's variables. Return an empty string if one is not known."""
        parts = re.split(r"\$(\{[^{}]*\}|[\w.]*\w)", text)
        parts[1::2] = [self._variable(name.strip("{}")) for name in parts[1::2]]
        return "".join(parts) if all(parts[1::2]) else ""

    def _spot(self, offset: int) -> Spot:
        return Spot(self._path, self.code.count("\n", 0, offset) + 1)

    def _named_in(self, arguments: str) -> Iterator[tuple[int, str, str]]:
        keyed = dict(re.findall(rf"\b(group|name|version) *[:=] *{_QUOTED}", arguments))
        if "group" in keyed and "name" in keyed and re.match(r"group|name", arguments):
            yield 0, f"{keyed['group']}:{keyed['name']}", self.filled(keyed.get("version", ""))
        elif module := re.match(r'kotlin\("([\w-]+)"', arguments):
            yield 0, f"org.jetbrains.kotlin:kotlin-{module[1]}", ""
        elif not arguments.startswith(("project", "files", "fileTree")):
            # What follows a brace configures the dependency, and names what it excludes.
            arguments = re.split(r"(?<!\$)\{", arguments)[0]
            for match in re.finditer(rf"{_QUOTED}|\b([A-Za-z]\w*+(?:\.\w+)*+)(?!\()", arguments):
                for each in self._from_catalog(match[2] or ""):
                    yield match.start(), each.name, each.version
                text = match[1] or ("." in (match[2] or "") and self._variable(match[2])) or ""
                if parts := re.fullmatch(r"([\w.-]+:[\w.-]+)(?::([^:@]*).*)?", text):
                    yield match.start(), parts[1], self.filled(parts[2] or "")

    def _from_catalog(self, accessor: str) -> list[Dependency]:
        name, _, alias = accessor.removeprefix("rootProject.").partition(".")
        catalog = self._catalog(name) if alias else None
        return catalog.dependencies.get(alias.removesuffix(".get"), []) if catalog else []

    def _catalog(self, name: str) -> _Catalog | None:
        for file in self._sources.above(self._path, f"gradle/{name}.versions.toml"):
            with self._sources.tolerating():
                return self._sources.parsed(file, _parse_catalog)
        return None

    def _variable(self, expression: str) -> str:
        if match := re.search(
            r"\b(\w+)\.versions\.([\w.]+?)(?:\.asProvider|\.get\b|$)", expression
        ):
            catalog = self._catalog(match[1])
            if catalog:
                return catalog.versions.get(match[2], "")
        # The last word of `versions.guava`, `property("guava")` or `extra["guava"]`.
        words = re.findall(r"""(?<=["'])[\w.-]+(?=["'])|\w+""", expression)
        value = self._variables.get(words[-1], "") if words else ""
        return "" if "$" in value and ":" not in value else value

    @cached_property
    def _variables(self) -> dict[str, str]:
        names = ("gradle.properties", "build.gradle", "build.gradle.kts")
        files = [file for name in names for file in self._sources.above(self._path, name)]
        found: dict[str, str] = {}
        for file in [*self._shared_files(), *sorted(files, key=len), self._path]:
            with self._sources.tolerating():
                found |= self._sources.parsed(file, _assignments)
        return found

    def _shared_files(self) -> list[str]:
        """List the files in which builds without a version catalog keep their coordinates."""
        stems = ("versions", "dependencies", "deps", "libs", "libraries")
        names = [f"{folder}{stem}.gradle" for stem in stems for folder in ("", "gradle/")]
        names += [f"buildSrc/src/main/kotlin/{stem.title()}.kt" for stem in stems]
        return [file for name in names for file in self._sources.above(self._path, name)]


def read(sources: Sources, path: str) -> Manifest:
    script = _Script(sources, path)
    plugins = list(script.plugins())
    runtimes = [
        Runtime("kotlin", each.version, each.spot)
        for each in plugins
        if each.name.startswith("org.jetbrains.kotlin.") and each.version
    ]
    name = re.search(rf"rootProject\.name\s*=\s*{_QUOTED}", script.code)
    description = re.search(rf"(?m)^description[ =]+{_QUOTED}", script.code)
    return Manifest(
        path,
        "jvm",
        script.filled(name[1]) if name else "",
        script.filled(description[1]) if description else "",
        tuple(dict.fromkeys([*script.dependencies(), *plugins])),
        (*script.java(), *runtimes[:1]),
    )


def code_of(file: str, text: str) -> str:
    code = syntaxes.without_comments(text)
    bare = re.sub(_QUOTED, "", code)
    # Either count alone can be misled, by a brace in a string or a quote in a regular expression.
    if all(each.count("{") != each.count("}") for each in (text, code, bare)):
        raise MalformedError(file, "its braces do not pair up")
    return code


def read_catalog(sources: Sources, path: str) -> Manifest:
    catalog = sources.parsed(path, _parse_catalog)
    found = dict.fromkeys(each for named in catalog.dependencies.values() for each in named)
    return Manifest(path, "jvm", dependencies=tuple(found), runtimes=tuple(catalog.runtimes))


def _assignments(file: str, text: str) -> dict[str, str]:
    if file.endswith(".properties"):
        return dict(re.findall(r"(?m)^[ \t]*([\w.-]+)[ \t]*[=:][ \t]*(\S+)", text))
    # `val a = "1"`, `ext.a = '1'`, `a: '1'` in a map, `extra["a"] = "1"` and `set("a", "1")`.
    pattern = rf"""\b(\w++)(?:["']\]?)?(?:: String)? *(?:[=:]|(?<=["']),| by extra\() *{_QUOTED}"""
    return dict(re.findall(pattern, code_of(file, text)))


def _parse_catalog(file: str, text: str) -> _Catalog:
    top = syntaxes.toml(file, text)
    versions = {_accessor(name): _version(each, {}) for name, each in top.at("versions").items()}
    found: dict[str, list[Dependency]] = {}
    for table, prefix, parts in (("libraries", "", 2), ("plugins", "plugins.", 1)):
        for alias, each in top.at(table).items():
            if each.is_table:
                name = each.at("module").text or each.at("id").text
                name = name or f"{each.at('group').text}:{each.at('name').text}"
                version = _version(each.at("version"), versions)
            else:
                words = each.text.split(":")
                name, version = ":".join(words[:parts]), "".join(words[parts : parts + 1])
            # A catalog only offers a version; the build scripts choose what to depend on.
            offered = Dependency(name, version, "indirect", "jvm", each.spot)
            found[prefix + _accessor(alias)] = [offered]
    for alias, bundle in top.at("bundles").items():
        members = [found.get(_accessor(each.text), [])[:1] for each in bundle.elements()]
        found[f"bundles.{_accessor(alias)}"] = [each for member in members for each in member]
    kotlin = top.at("versions", "kotlin")
    runtimes = [Runtime("kotlin", versions["kotlin"], kotlin.spot)] if kotlin else []
    return _Catalog(found, versions, runtimes)


def _accessor(alias: str) -> str:
    return re.sub(r"[-_]", ".", alias)


def _version(node: Node, versions: dict[str, str]) -> str:
    if not node.is_table:
        return node.text
    if reference := node.at("ref"):
        return versions.get(_accessor(reference.text), "")
    return (node.at("prefer") or node.at("require") or node.at("strictly")).text
