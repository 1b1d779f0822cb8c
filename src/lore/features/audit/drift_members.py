"""Find members that were removed from their type, even if the name still occurs elsewhere."""

import re
from collections.abc import Iterator, Sequence

from lore.features.audit.finding import Finding, missing
from lore.features.audit.mentions import CODE_SUFFIXES
from lore.features.audit.subject import Subject
from lore.git.removals import Change
from lore.scan.past import Past
from lore.scan.symbols import enclosures, names_in
from lore.scan.tree import Tree, is_vendored

_TYPE = r"\b[A-Z]\w*"
_DECLARATION = (
    r"(?m)^[ \t]*(?:\w+(?:\(\w+\))? )*(?:class|interface|trait|impl|object|struct)\b[^{\n]*"
)
_GO_STRUCT = r"(?m)^type (\w+) struct \{([^}]*)"

# A type, and a member's name.
_Member = tuple[str, str]


def missing_members(subjects: Sequence[Subject], tree: Tree, past: Past) -> Iterator[Finding]:
    named = [
        (subject, (mention.owner, mention.name))
        for subject in subjects
        for mention in subject.symbols
        if mention.owner[:1].isupper()
    ]
    had = _once_had({member for _, member in named}, past)
    gone = _lacking(set(had), tree) if had else set()
    for subject, member in named:
        if member in gone and past.follows(change := had[member], subject.entry):
            fate = f"was removed from {change.path} {change.when}"
            yield missing(subject.entry, f"`{'.'.join(member)}`", fate, change.path)


def _is_code(path: str) -> bool:
    return path.rpartition(".")[2] in CODE_SUFFIXES and not is_vendored(path)


def _holders(content: bytes, name: str) -> set[str]:
    return {word for head in enclosures(content, name) for word in re.findall(_TYPE, head)}


def _once_had(members: set[_Member], past: Past) -> dict[_Member, Change]:
    """Map each member to the last change of a file in which its type still had it."""
    found: dict[_Member, Change] = {}
    owners = {owner.encode() for owner, _ in members}
    for change, content in past.contents(_is_code) if members else ():
        present = names_in(content, owners)
        for owner, name in members - found.keys() if present else ():
            if owner.encode() in present and owner in _holders(content, name):
                found[owner, name] = change
    return found


def _lacking(members: set[_Member], tree: Tree) -> set[_Member]:
    """Return the members that their type no longer has in any file, nor inherits."""
    holders: dict[str, set[str]] = {name: set() for _, name in members}
    wanted = {name.encode() for name in holders}
    files = list(filter(_is_code, tree.files))
    for _, content in tree.contents(files):
        if isinstance(content, bytes):
            for name in map(bytes.decode, names_in(content, wanted)):
                holders[name] |= _holders(content, name)
    lost = {(owner, name) for owner, name in members if owner not in holders[name]}
    bases = _bases(tree, files) if lost else {}

    def inherits(owner: str, name: str) -> bool:
        family = [owner]
        for each in family:
            family += bases.get(each, set()).difference(family)
        return not holders[name].isdisjoint(family)

    return {member for member in lost if not inherits(*member)}


def _bases(tree: Tree, files: list[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for _, content in tree.contents(files):
        text = content.decode(errors="replace") if isinstance(content, bytes) else ""
        for head in re.findall(_DECLARATION, text):
            # Rust names the trait first: `impl Priced for Cart`.
            if types := re.findall(_TYPE, " ".join(reversed(head.split(" for ")))):
                found.setdefault(types[0], set()).update(types[1:])
        for name, fields in re.findall(_GO_STRUCT, text):
            found.setdefault(name, set()).update(re.findall(r"(?m)^\s*\*?(\w+)$", fields))
    return found
