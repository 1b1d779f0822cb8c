"""Guess which entries an earlier release copied from a document, without saying so in a tag.

`sync` and `doctor --fix` write the result down, and `audit` reports it. No other command guesses.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from lore.errors import LoreError
from lore.features.audit import copy_wording as wording
from lore.formats.statement import Statement
from lore.index import statements
from lore.memory.copies import reaches
from lore.memory.session import Memory
from lore.scan.tree import Tree

# An entry may well state what an ADR only proposes, so such an ADR withdraws nothing.
_UNDECIDED = ("proposed", "draft")


def untagged_copies(memory: Memory) -> Iterator[tuple[Statement, Statement]]:
    """Yield each unended entry with the statement that it copies, if possible one in force."""
    if not {"bank", "document"} <= set(memory.sources):
        return
    documents, tree = statements.every(memory.db, "document"), Tree(memory.repo)
    decisions = [each for each in documents if each.genre == "adr"]
    by_word: dict[str, list[Statement]] = defaultdict(list)
    for each in documents:
        for word in set(wording.spaced_words(each.text).split()):
            by_word[word].append(each)
    by_title_word: dict[str, list[Statement]] = defaultdict(list)
    for each in decisions:
        longest = max(wording.spaced_words(each.title).split(), key=len, default="")
        by_title_word[longest].append(each)

    @cache
    def whole_file(path: str) -> str:
        try:
            return wording.written_words(tree.text(path))
        except LoreError:
            return ""

    for entry in statements.every(memory.db, "bank"):
        if entry.ended or entry.promoted_from or entry.kind == "rejected":
            continue
        *_, (_, quoted) = wording.quoted_parts(entry.text)
        alike = min((by_word[word] for word in quoted.split()), key=len, default=[])
        words = wording.spaced_words(entry.text)
        found = [
            each
            for each in alike
            if words == wording.spaced_words(each.text)
            or (each.genre != "adr" and wording.repeats_rule(entry.text, each))
        ]
        if entry.layer == "DEC" and not found:
            titled = [each for word in dict.fromkeys(words.split()) for each in by_title_word[word]]
            found = _copied_decisions(entry, titled, whole_file)
        if holding := [each for each in found if not each.ended]:
            found = [each for each in holding if reaches(memory, entry, each)]
        elif entry.layer != "DEC" or any(each.ended in _UNDECIDED for each in found):
            continue
        if found:
            yield entry, found[0]


def _copied_decisions(
    entry: Statement, decisions: list[Statement], whole_file: Callable[[str], str]
) -> list[Statement]:
    named = [each for each in decisions if wording.names_decision(entry.text, each.title)]

    def found_in(words_of: Callable[[Statement], str]) -> list[Statement]:
        return [e for e in named if wording.repeats_decision(entry.text, e.title, words_of(e))]

    if found := found_in(lambda each: wording.spaced_words(each.text)):
        return found
    # A statement may lack the decision. The file has it, but a successor may quote it as well.
    found = found_in(lambda each: whole_file(each.file))
    return found if len(found) == 1 else []
