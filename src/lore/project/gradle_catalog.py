"""Gradle's version catalogs, such as gradle/libs.versions.toml."""

import re
from typing import NamedTuple

from lore.project import syntaxes
from lore.project.config_files import Sources
from lore.project.facts import Dependency, Manifest, Runtime
from lore.project.syntaxes import Node


class Catalog(NamedTuple):
    """By accessor, as a build script spells it after `libs.`."""

    dependencies: dict[str, list[Dependency]]
    versions: dict[str, str]
    runtimes: list[Runtime]


def read(sources: Sources, path: str) -> Manifest:
    catalog = sources.parsed(path, parse)
    found = dict.fromkeys(each for named in catalog.dependencies.values() for each in named)
    return Manifest(path, "jvm", dependencies=tuple(found), runtimes=tuple(catalog.runtimes))


def parse(file: str, text: str) -> Catalog:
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
    return Catalog(found, versions, runtimes)


def _accessor(alias: str) -> str:
    return re.sub(r"[-_]", ".", alias)


def _version(node: Node, versions: dict[str, str]) -> str:
    if not node.is_table:
        return node.text
    if reference := node.at("ref"):
        return versions.get(_accessor(reference.text), "")
    return (node.at("prefer") or node.at("require") or node.at("strictly")).text
