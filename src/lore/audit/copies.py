"""Find the entries that repeat a document, and those whose source was withdrawn.

Releases up to 0.2.0 copied statements without a `#source` tag. `sync` and `doctor --fix` add the
tag to the copies found here, and other commands trust only the tag.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from lore.audit.finding import STALE, Finding, place_of
from lore.index import statements
from lore.language.contradiction import forbids
from lore.language.sentences import sentences
from lore.memory.copies import fate_of
from lore.memory.session import Memory
from lore.statement import Statement
from lore.text.plain import fold

_WORD = r"[^\W_]+|[!=<>+&|]{2,}|[=<+]"
# Those releases left out the targets of links, and the code block that completes a rule.
_NOT_COPIED = r" \([^\s()]*[./][^\s()]*\)|: `[^`]*`$"
# An entry may well state what an ADR only proposes, so such an ADR withdraws nothing.
_UNDECIDED = ("proposed", "draft")


def untagged_copies(memory: Memory) -> Iterator[tuple[Statement, Statement]]:
    """Yield each unended entry with the statement that it copies, if possible one in force."""
    if not memory.has_entries:
        return
    originals: dict[tuple[str, ...], list[Statement]] = defaultdict(list)
    by_ending: dict[tuple[str, ...], list[Statement]] = defaultdict(list)
    for each in statements.every(memory.db, "document"):
        for words in dict.fromkeys(map(_words, _wordings(each))):
            originals[words].append(each)
        for ending in () if each.is_adr else {_parts(text)[-1] for text in _wordings(each)}:
            by_ending[ending].append(each)
    for entry in statements.every(memory.db, "bank"):
        if entry.ended or entry.promoted_from or entry.kind == "rejected":
            continue
        alike = (each for each in by_ending[_parts(entry.text)[-1]] if _is_copy(entry.text, each))
        found = originals[_words(entry.text)] or list(alike)
        if holding := [each for each in found if not each.ended]:
            found = [each for each in holding if memory.scopes.holds_wherever(entry, each)]
        elif entry.layer != "DEC" or any(each.ended in _UNDECIDED for each in found):
            continue
        if found:
            yield entry, found[0]


def withdrawn_sources(memory: Memory) -> Iterator[Finding]:
    causes = {place: copy.withdrawal for place, copy in memory.status.ended_copies.items()}
    for copy, original in untagged_copies(memory):
        if original.ended:
            cause = f"is a copy of {original.ref}, which is {fate_of(original)}"
            causes[copy.file, copy.line] = cause
    for entry in memory.bank.entries:
        if cause := causes.get((entry.file, entry.line), ""):
            remedy = f'run `lore retire {entry.id} --reason "Its source withdrew it"`'
            yield Finding(STALE, entry, f"{place_of(entry)} {cause}; {remedy}")


def _wordings(original: Statement) -> Iterator[str]:
    """Yield each text that a copy may have. Earlier releases copied only the start of an ADR."""
    texts = [original.text, re.sub(_NOT_COPIED, "", original.text)]
    if original.is_adr:
        said = sentences(original.text.removeprefix(original.title).lstrip(".: "))
        # They passed over a note that stood before the decision.
        texts = [" ".join(said[start:end]) for end in range(len(said) + 1) for start in (0, 1)]
    for text in texts:
        yield from filter(None, (text, f"{original.title}: {text}"))


def _is_copy(text: str, original: Statement) -> bool:
    """Say whether a text is a whole rule, with only that rule's headings before it.

    Releases differ in which headings they put there, so some may be missing, but never a "Don't".
    """
    own = _parts(text)
    alike = (_parts(each) for each in _wordings(original))
    has_its_parts = any(own[-1] == parts[-1] and {*own} <= {*parts} for parts in alike)
    return has_its_parts and forbids(text) == forbids(original.text)


def _parts(text: str) -> list[tuple[str, ...]]:
    return [_words(part) for part in text.split(": ")]


def _words(text: str) -> tuple[str, ...]:
    """Return all the words in order, since two rules that differ in one may be opposites."""
    return tuple(re.findall(_WORD, fold(text)))
