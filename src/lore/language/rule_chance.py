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
_MODAL = (
    r"(?i)\b(?:never|always|must|should|shall|don[’']?t|do not|avoid|forbidden|may not)\b"
    r"|^(?:all|every|no|only|prefer)\b|禁止|必须|不得|不要|금지"
)


class Prose(NamedTuple):
    """A passage's own words, and where it stands in its document."""

    text: str
    # `paragraph`, `item`, `step` for a numbered item, or `row` for a table's.
    form: str
    # The headings and lead-ins above it, outermost first.
    headings: tuple[str, ...]
    # Whether it only introduces a list or a code block.
    is_lead_in: bool


def rule_chances(document: Sequence[Prose], is_guide: bool) -> list[float]:
    """Return for each passage of a document the chance that it is a rule.

    A passage gets the benefit of the doubt in a short file for agents, which was written to be
    told whole, and in a language whose words the model does not know.
    """
    is_short = not is_guide and len(document) <= _SHORT_FILE
    chances = []
    for passage, signals in zip(document, rule_signals(document, is_guide), strict=True):
        found = chance("rules", signals)
        for is_in_doubt in (is_short, _is_foreign(passage.text)):
            if is_in_doubt and not passage.is_lead_in:
                found = sqrt(found)
        chances.append(round(found, 2))
    return chances


def rule_signals(document: Sequence[Prose], is_guide: bool) -> list[dict[str, float]]:
    """Measure each passage. The names are those of the model's table `rules`."""
    modals = [bool(re.search(_MODAL, each.text)) for each in document]
    sizes = Counter(each.headings for each in document)
    with_modal = Counter(each.headings for each, has in zip(document, modals, strict=True) if has)
    found = []
    for passage, has_modal in zip(document, modals, strict=True):
        # Rules come in lists, so the rest of its section says much about a passage.
        beside = (with_modal[passage.headings] - has_modal) / sizes[passage.headings]
        setting = {"in a guide": is_guide, "has a modal": has_modal, "modals beside": 2 * beside}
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
        "a lead-in": passage.is_lead_in,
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
