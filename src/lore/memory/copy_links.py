"""Work out which entries are copies of which statements in documents."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from lore.errors import LoreError
from lore.formats.statement import Statement
from lore.git.repo import Repo
from lore.index import statements
from lore.index.database import Database
from lore.memory import copy_wording as wording
from lore.memory.scope import EVERYWHERE, Scopes
from lore.scan.tree import Tree
from lore.text.globs import from_ignore_style, inclusions, selects

# An entry may well state what an ADR only proposes, so such an ADR withdraws nothing.
_UNDECIDED = ("proposed", "draft")


def find_links(repo: Repo, db: Database) -> Iterator[tuple[Statement, Statement]]:
    """Each unended entry with the statements that it copies. Those in force outrank the ended."""
    documents, scopes, tree = statements.every(db, "document"), Scopes(repo, db), Tree(repo)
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

    for entry in statements.every(db, "bank"):
        if entry.ended or entry.promoted_from or entry.kind == "rejected":
            continue
        *_, (_, quoted) = wording.quoted_parts(entry.text)
        alike = min((by_word[word] for word in quoted.split()), key=len, default=[])
        words, globs = wording.spaced_words(entry.text), scopes.globs_of(entry.paths, entry.scope)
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
            yield from ((entry, each) for each in holding if _reaches(globs, each))
        elif entry.layer == "DEC" and not any(each.ended in _UNDECIDED for each in found):
            yield from ((entry, each) for each in found[:1])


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


def _reaches(globs: tuple[str, ...], original: Statement) -> bool:
    """Whether an entry with these globs holds wherever the original does."""
    if globs == EVERYWHERE or set(globs) == set(original.paths):
        return True
    if not original.paths:
        return original.genre == "adr" and selects(globs, original.file)
    samples = (re.sub(r"\*+", "x", from_ignore_style(g)) for g in inclusions(original.paths))
    return all(selects(globs, path) or selects(globs, f"{path}/x") for path in samples)
