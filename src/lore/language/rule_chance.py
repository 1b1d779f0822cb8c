"""Estimate which passages of a rule file or a guide state a rule for someone who edits code."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log, sqrt
from typing import NamedTuple

from lore.language.model import chance, prose_words, tables
from lore.text.markdown import without_code

_MOST_CHARACTERS = 2000
# A file of so few passages is short, and a passage with so few known words is foreign.
_SHORT_FILE, _LEAST_KNOWN = 10, 0.3
# Rules come in lists, so the opening words of a passage's neighbours say much about it.
_NEIGHBOURS, _OPENING_WORDS = 2, 12
# A glossary's entry opens with its term, which is code, a path or a number.
_GLOSSARY = (
    r"(?:`[^`]+`|[\w.-]*/[\w./-]*|\d+(?: \w+){,3})(?: \([^()]*\))?(?::| [-#\u2013\u2014→]+) "
)


class Prose(NamedTuple):
    """A passage's own words, and where it stands in its document."""

    text: str
    # `heading`, `paragraph`, `item`, `step` for a numbered item, or `row` for a table's.
    form: str
    # The headings and lead-ins above it, outermost first.
    headings: tuple[str, ...]
    # Whether it says nothing by itself, as a bare link or the lead-in of a long code block.
    is_fragment: bool


def rule_chances(document: Sequence[Prose], is_guide: bool) -> list[float]:
    """Return for each passage of a document the chance that it is a rule.

    A passage gets the benefit of the doubt in a short file for agents, which was written to be
    told whole, and in a language whose words the model does not know.
    """
    is_short = not is_guide and len(document) <= _SHORT_FILE
    chances = []
    for passage, signals in zip(document, rule_signals(document, is_guide), strict=True):
        found = 0 if passage.is_fragment else chance("rules", signals)
        for is_in_doubt in (is_short, _is_foreign(passage.text)):
            if is_in_doubt:
                found = sqrt(found)
        chances.append(round(found, 2))
    return chances


def rule_signals(document: Sequence[Prose], is_guide: bool) -> list[dict[str, float]]:
    """Measure each passage. The names are those of the model's table `rules`."""
    openings = [set(prose_words(each.text)[:_OPENING_WORDS]) for each in document]
    found = []
    for at, passage in enumerate(document):
        around = range(max(at - _NEIGHBOURS, 0), min(at + _NEIGHBOURS + 1, len(document)))
        section = [n for n in around if document[n].headings == passage.headings]
        beside = Counter(word for n in section if n != at for word in openings[n])
        setting = {f"beside {word}": 0.7 * count / len(section) for word, count in beside.items()}
        setting["in a guide"] = is_guide
        found.append(_signals_of_words(passage) | _signals_of_shape(passage) | setting)
    return found


def _signals_of_words(passage: Prose) -> dict[str, float]:
    clauses = re.split(r"[.:;,!] | [-\u2013\u2014] ", _without_code(passage.text))
    signals = {f"word {word}": 0.5 for word in prose_words(passage.text)}
    signals |= {f"opens {word}": 0.7 for clause in clauses for word in prose_words(clause)[:1]}
    signals |= {f"below {word}": 0.3 for word in prose_words(" ".join(passage.headings[-3:]))}
    return signals | {f"under {word}": 0.5 for word in prose_words(" ".join(passage.headings[-1:]))}


def _signals_of_shape(passage: Prose) -> dict[str, float]:
    text, words = passage.text, len(prose_words(passage.text))
    return {
        passage.form: 1,
        "a lead-in": passage.is_fragment,
        "an entry of a glossary": 2 * bool(re.match(_GLOSSARY, text)),
        "length": log(1 + words) / 2,
        "very short": words < 4,
        "very long": len(text) > 600,
        "ends a sentence": text.endswith((".", "。", "!")),
        "ends with code": text.rstrip(".").endswith("`"),
        "opens with a name": bool(re.match(r"`|[\w.-]*/|\d", text)),
        "has a label": bool(re.match(r".{1,40}?(?:[:\uff1a]| [-–—] )", _without_code(text))),
        "has a command": bool(re.search(r"`[a-z./][\w./-]* [\w-]", text)),
        "names a document": bool(re.search(r"\.mdc?\b|https?:", text)),
    }


def _is_foreign(text: str) -> bool:
    words = prose_words(text)
    return sum(f"word {word}" in tables()["rules"] for word in words) < _LEAST_KNOWN * len(words)


def _without_code(text: str) -> str:
    return without_code(text[:_MOST_CHARACTERS], "CODE")
