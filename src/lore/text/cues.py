"""Reduce prose and code to the same rough word stems, quickly enough for whole files.

`terms.py` stems with more care, for search. Here a sentence is only compared with a file or a diff.
"""

import re

_WORD = r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[0-9]{3,}"
# A name that could only be code: in backticks, or with an underscore, an inner capital or a dot.
_NAME = r"`([^`\s]{3,80})`|([A-Za-z]\w*(?:_\w+|[a-z][A-Z]\w*|[./][A-Za-z]\w\w[\w./-]*\w|(?=\(\))))"
_LONGEST_CUE = 7
_FILLER = frozenset(
    """about after again also always an and any are as at avoid be because been before being both
    but by can cannot could did do does don each either else even every for from had has have how
    if in instead into is it its just keep less may might more most must need needs never no nor not
    now of on once only or other our over own per rather remain remains same shall should so some
    stay stays still such than that the their them then there these they this those through to too
    under unless until up use used uses using very via was we were what when where whether which
    while who will with without would yet you your""".split()  # noqa: SIM905
)


def cues(text: str) -> set[str]:
    """The stems of the words, and of the parts of names such as `maxRetries` and `MAX_RETRIES`."""
    found = set(map(_cue, set(map(str.lower, set(re.findall(_WORD, text)))) - _FILLER))
    if not text.isascii():
        # Other scripts may have no spaces and no endings that we know, so pairs of letters serve.
        runs = set(re.findall(r"[^\W\x00-\u024f]{2,}", text.lower()))
        found.update(run[at : at + 2] for run in runs for at in range(len(run) - 1))
    return found


def code_names(text: str) -> list[str]:
    """The functions, variables and paths that a sentence names."""
    named = ((quoted or bare).removesuffix("()") for quoted, bare in re.findall(_NAME, text[:2000]))
    return list(dict.fromkeys(named))


def _cue(word: str) -> str:
    if word.endswith(("ies", "ied", "ie")):
        word = word[: word.rindex("ie")] + "y"
    elif word[-1] == "s" and word[-2] != "s" and len(word) > 3:
        word = word[:-1]
    if word.endswith(("ing", "ed")) and len(base := word[: -2 - (word[-1] == "g")]) > 2:
        word = base[:-1] if len(base) > 3 and base[-1] == base[-2] not in "lsd" else base
    return (word.removesuffix("e") if len(word) > 3 else word)[:_LONGEST_CUE]
