"""Find the other files that a rule file imports or points at."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from lore.formats.documents.blocks import Block
from lore.text.code_spans import without_code

_NAME = r"[\w./-]{0,200}(?:\.(?:md|mdc|markdown|txt|rst|adoc)|\.\w{0,10}rules)(?![\w/-]|\.\w)"
_LONGEST_POINTER = 200
_POINTS = (
    r"(?i)\W*(?:please )?(?:see|read|refer|follow|use|consult|check|look|load|always (?:read|foll)"
    r"|(?:all |the )?(?:\w+ ){0,3}(?:instructions|rules|guidance|guidelines) (?:are|is|live|have))"
)


def imported_files(path: str, blocks: Sequence[Block]) -> list[str]:
    prose = (without_code(block.text) for block in blocks if block.kind not in ("code", "html"))
    names = [name for text in prose for name in re.findall(rf"(?i)(?<![^\s(*])@({_NAME})", text)]
    return _in_project(path, names)


def pointer_targets(path: str, blocks: Sequence[Block]) -> list[str]:
    """The file that this one stands for, if all it says is "See AGENTS.md"."""
    body = [block.text for block in blocks if block.kind != "heading"]
    if len(body) != 1 or len(body[0]) > _LONGEST_POINTER or imported_files(path, blocks):
        return []
    text = re.sub(r"\[[^\[\]]*\]\(", "(", body[0])
    names = re.findall(rf"(?i)(?<![\w./:~-]){_NAME}", text)
    if len(set(names)) != 1 or re.search(r"(?i)\b(?:when|if|before|never|not)\b|\. \w", text):
        return []
    if text.strip("`(). ") != names[0].strip(".") and not re.match(_POINTS, text):
        return []
    # An agent runs at the root, so a file in its own folder often names the other from there.
    is_from_root = path.startswith(".") and not names[0].startswith(("./", "../"))
    return _in_project("" if is_from_root else path, names)


def _in_project(path: str, names: Iterable[str]) -> list[str]:
    folder = posixpath.dirname(path)
    targets = dict.fromkeys(posixpath.normpath(posixpath.join(folder, name)) for name in names)
    return [each for each in targets if each != path and not each.startswith(("/", "../"))]
