"""Read go.mod, whose syntax go.work shares."""

import re
from typing import NamedTuple

from lore.project.config_files import Sources
from lore.project.facts import Dependency, Manifest, Runtime, Spot
from lore.project.syntaxes import MalformedError

_WORD_COUNTS = {"module": 1, "go": 1, "toolchain": 1, "use": 1, "tool": 1, "require": 2}


class Directive(NamedTuple):
    verb: str
    words: list[str]
    comment: str
    spot: Spot


def read(sources: Sources, path: str) -> Manifest:
    found = sources.parsed(path, directives)
    name = next((each.words[0] for each in found if each.verb == "module"), "")
    if not name and found:
        raise MalformedError(path, "it has no `module` line")
    tools = [each.words[0] + "/" for each in found if each.verb == "tool"]
    dependencies = []
    for verb, words, comment, spot in found:
        if verb == "require":
            group = "indirect" if re.match(r"\s*indirect\b", comment) else "main"
            if group == "indirect" and any(tool.startswith(words[0] + "/") for tool in tools):
                group = "dev"
            dependencies.append(Dependency(words[0], words[1], group, "go", spot))
    return Manifest(path, "go", name, "", tuple(dependencies), tuple(go_versions(found)))


def go_versions(found: list[Directive]) -> list[Runtime]:
    return [
        Runtime("go", words[0].removeprefix("go"), spot)
        for verb, words, _, spot in found
        if verb in ("go", "toolchain") and words != ["default"]
    ]


def directives(file: str, text: str) -> list[Directive]:
    found, block, block_line = [], "", 0
    for number, line in enumerate(text.split("\n"), 1):
        code, _, comment = line.partition("//")
        words = [word.strip('"`') for word in re.findall(r'"[^"]*"|[()]|[^\s()]+', code)]
        if not words or words[1:] == ["(", ")"]:
            continue
        if block and words == [")"]:
            block = ""
        elif not block and words[1:] == ["("]:
            block, block_line = words[0], number
        else:
            verb, *words = [block, *words] if block else words
            if not verb.isalpha() or not words or len(words) != _WORD_COUNTS.get(verb, len(words)):
                raise MalformedError(file, "not a valid directive", number)
            found.append(Directive(verb, words, comment, Spot(file, number)))
    if block:
        raise MalformedError(file, "this `(` is never closed", block_line)
    return found
