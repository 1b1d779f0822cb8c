"""pip's requirements files, and the requirement strings that every Python manifest holds."""

import re
from collections.abc import Iterable, Iterator

from lore.project.config_files import Sources, folder_of, joined
from lore.project.facts import Dependency, Manifest, Spot
from lore.project.manifests import is_manifest
from lore.project.syntaxes import MalformedError, Node

# Not packaging.requirements: importing it takes a quarter of what `check --staged` may spend.
_REQUIREMENT = re.compile(
    r"([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*\])?\s*+"
    r"(?:@.*|\(?((?:\s*+(?:[<>]=?|[=!~]==?)\s*+[\w.*+!-]++\s*+,?)*+)\)?\s*+(?:;.*)?)",
    re.DOTALL,
)
# A path, an address, an archive or a tool's placeholder, in place of a name.
_UNNAMED = re.compile(r"[./~${]|[\w.+-]*[/\\:]|git@|\S+\.(?:whl|zip|tar\.gz)$")
_DEVELOPMENT = re.compile(
    r"(?<![a-z])(?:dev|develop|development|tests?|testing|lint|linting|docs?|documentation|ci"
    r"|typing|mypy|build|release|tox|style|cov|coverage|bench|benchmarks?|local)(?![a-z])"
)


def read(sources: Sources, path: str) -> Manifest:
    only_pins = "constraints" in path.rpartition("/")[2]
    group = "indirect" if only_pins else "dev" if is_for_development(path) else "main"
    return Manifest(path, "python", dependencies=tuple(from_file(sources, path, group)))


def is_for_development(name: str) -> bool:
    return bool(_DEVELOPMENT.search(name.lower()))


def extra_group(extra: str) -> str:
    return "dev" if is_for_development(extra) else "optional"


def listed(requirements: Iterable[Node], group: str) -> Iterator[Dependency]:
    for each in requirements:
        yield from _parsed(each.text, group, each.spot)


def from_file(sources: Sources, path: str, group: str) -> list[Dependency]:
    """With the files that it includes, unless those are manifests and so speak for themselves."""
    found, included = _read_lines(sources, path, group)
    seen = {path}
    for other in included:
        if other not in seen and not is_manifest(other) and other in sources.tree:
            seen.add(other)
            with sources.tolerating():
                more, further = _read_lines(sources, other, group)
                found += more
                included += further
    return found


def referenced(sources: Sources, manifest: str, file: str, group: str) -> list[Dependency]:
    path = joined(folder_of(manifest), file)
    if not is_manifest(path) and path in sources.tree:
        with sources.tolerating():
            return from_file(sources, path, group)
    return []


def _read_lines(sources: Sources, path: str, group: str) -> tuple[list[Dependency], list[str]]:
    found: list[Dependency] = []
    included = []
    for number, line, notes in _logical_lines(sources.text(path)):
        if include := re.match(r"(?:-r|--requirement)[\s=]*(\S+)", line):
            included.append(joined(folder_of(path), include[1]))
        elif not line.startswith("-") or line.startswith(("-e", "--editable")):
            # pip-compile notes what asked for each package: a file of ours, or another package.
            is_indirect = re.search(r"# via\b", notes) and not re.search(
                r"-r \S+\.in\b|\(\S+\)", notes
            )
            text = line.partition(" --")[0]
            found += _parsed(text, "indirect" if is_indirect else group, Spot(path, number))
    return found, included


def _logical_lines(text: str) -> list[tuple[int, str, str]]:
    """Each one's first line, its text, and the comments from there to the next."""
    found: list[tuple[int, list[str], list[str]]] = []
    continues = False
    for number, line in enumerate(text.split("\n"), 1):
        code = re.split(r"(?:^|\s)#", line, maxsplit=1)[0].strip()
        if code and not continues:
            found.append((number, [], []))
        if found:
            found[-1][1].append(code.removesuffix("\\"))
            found[-1][2].append(line.lstrip()[len(code) :])
        continues = code.endswith("\\")
    return [(number, " ".join(code).strip(), " ".join(notes)) for number, code, notes in found]


def _parsed(text: str, group: str, spot: Spot) -> list[Dependency]:
    text, is_editable = re.subn(r"^(?:-e|--editable)[\s=]*", "", text.partition(" #")[0].strip())
    if _UNNAMED.match(text) or (is_editable and "@" not in text) or not text:
        egg = re.search(r"[#&]egg=(\w[\w.-]*)", text)
        return [Dependency(egg[1], "", group, "python", spot)] if egg else []
    # hatch and pip fill in variables, so only the name is known.
    if not (match := _REQUIREMENT.fullmatch(re.sub(r"[=<>~!]=?\$?\{.*", "", text))):
        raise MalformedError(spot.file, "not a valid requirement", spot.line)
    return [Dependency(match[1], "".join((match[2] or "").split()), group, "python", spot)]
