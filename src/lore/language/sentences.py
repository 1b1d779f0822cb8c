"""Split prose into sentences, and tell a rule from a decision and a fact."""

import re

from lore.language.words import code_names

# A full stop ends nothing inside a link, code, a quotation or brackets, or after an abbreviation.
_UNBROKEN = r'\[[^\[\]]*+\]|`[^`]*+`|"[^"]*+"|\([^()]*+\)|\b(?:e\.g|i\.e|vs|etc|cf|incl|[^\W\d])\.'
_END = r"[.!?](?=\s+[^a-z\s])|[。！？]"

_CHOICE = (
    r"(?i)^(?:we )?(?:chose|picked|decided|rejected|selected|switched|adopted|opted)\b"
    r"|\b(?:chosen|picked) over\b|选择了?.*而(?:不|非)|选用|採用|선택"
)
_OBLIGATION = (
    r"(?i)\b(?:never|always|must|should|shall|don[’']?t|do not|avoid|forbidden|may not)\b"
    r"|^(?:all|every|no|only|prefer)\b"
)
_ALTERNATIVE = (
    r"(?i)\b(?:instead of|rather than|trade-?off|in favou?r of)\b"
    r"|^(?:\S+ ){1,3}over \w.*(?:reason|because)|^(?:we|use) .*\bbecause\b"
)
# These openings cannot begin an order.
_DESCRIPTION = (
    r"(?i)^(?:the|this|our|it|there|built|written)\b"
    r"|^(?:\S+ )?(?:is|are|has|uses|lives?|depends|contains)\b"
)


def sentences(text: str) -> list[str]:
    """Return the sentences of a paragraph, each with its closing mark."""
    found, start = [], 0
    for mark in re.finditer(rf"{_UNBROKEN}|(?P<end>{_END})", text):
        if mark["end"]:
            found.append(text[start : mark.end()].strip())
            start = mark.end()
    return [sentence for sentence in (*found, text[start:].strip()) if sentence]


def infer_layer(text: str) -> str:
    """Return `DEC` for a choice, `ARCH` for what plainly describes, and `CONV` for the rest.

    A brief may leave a fact out but not a rule, so a text in doubt is a rule.
    """
    if re.search(_CHOICE, text):
        return "DEC"
    if re.search(_OBLIGATION, text):
        return "CONV"
    if re.search(_ALTERNATIVE, text):
        return "DEC"
    if re.search(_DESCRIPTION, text):
        if " because " in text:
            return "DEC"
        words = text.split()[1:]
        # A fact is told where a file uses what it names, so one that names nothing never would be.
        if code_names(text) or any(word[0].isupper() or word[0].isdigit() for word in words):
            return "ARCH"
    return "CONV"
