"""Reduce prose and code to the words by which they are compared and searched."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from math import log
from typing import NamedTuple

from lore.text.plain import fold, normalized

# The index stores these terms, so a change to them needs a new `VERSION` in `index/schema.py`.

# Scripts that put no spaces between words, or glue particles onto them: Thai to Khmer, and CJK.
UNSPACED = (
    "\u0e01-\u0edf\u1000-\u1049\u1780-\u17d3"
    "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
)
# `\w` leaves out the vowel signs of Indic scripts.
_LETTER = rf"(?:[^\W{UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_VERSION = r"[vV]?[0-9]+(?:\.[0-9]+)+"
_MOST_VERSION_PARTS = 8
_SIGNS = r"(?:\+\+|(?<=\b[A-Za-z])#(?![0-9]))?(?:'[A-Za-z]{1,2}\b)?"
_WORD = rf"[{UNSPACED}]+|{_VERSION}|{_LETTER}+{_SIGNS}"
# The wide classes are slow to compile, and most text has no need of them.
_ASCII_WORD = rf"{_VERSION}|\w+{_SIGNS}"
_PART = r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+"

# A word as statements are compared. Signs that change its meaning stay:
# `C++`, `1.2`, `>=`. So do the marks of Indic scripts.
_TOKEN = (
    rf"[{UNSPACED}]+|[0-9]+(?:\.[0-9]+)+|[<>!]=|[<>]"
    rf"|(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0eff])+(?:\+\+|#)?"
)
_ASCII_TOKEN = r"[0-9]+(?:\.[0-9]+)+|[<>!]=|[<>]|[a-z0-9]+(?:\+\+|#)?"

# What any question has, whatever it is about.
_FILLER = frozenset(
    """a about after again all allowed also am an and another any anybody anyone anything are aren
    as at be because been before being both but by can cannot could couldn did didn do does doesn
    doing don done each else ever every few fine for from get gets got had happen happens has
    hasn have haven he her here his how i if in instead into is isn it its just know let lets
    like make may me might more most much must my need needed needs no nobody not of ok okay on
    or other our ours over please really she should shouldn simply so some someone something
    still such supposed tell than that the their them then there these they thing things this
    those to too up us use used uses using very want was wasn way we were weren what whats when
    where whether which while who whom whose why will with won would wouldn you your""".split()  # noqa: SIM905
)
_SPELLED_OUT = {
    "app": "application", "arg": "argument", "config": "configure", "db": "database",
    "dep": "dependency", "dir": "directory", "doc": "document", "env": "environment",
    "js": "javascript", "k8s": "kubernetes", "lib": "library", "param": "parameter",
    "pkg": "package", "postgres": "postgresql", "repo": "repository", "spec": "specification",
}  # fmt: skip
_IRREGULAR = {
    "broke": "break", "broken": "break", "built": "build", "chose": "choose", "chosen": "choose",
    "hidden": "hide", "ids": "id", "indices": "index", "kept": "keep", "lost": "lose",
    "ran": "run", "sent": "send", "thrown": "throw", "written": "write", "wrote": "write",
}  # fmt: skip
# Each ending, its replacement, and how many syllables must stand before it. The first to fit goes.
_ENDINGS = (
    ("ification", "ify", 1), ("ization", "iz", 1), ("isation", "iz", 1), ("ise", "iz", 2),
    ("is", "iz", 2), ("ation", "", 2), ("ator", "", 2), ("ate", "", 2), ("at", "", 2),
    ("ibility", "", 2), ("ability", "", 2), ("ible", "", 2), ("able", "", 2), ("ency", "", 2),
    ("ence", "", 2), ("ment", "", 2), ("ent", "", 2), ("ness", "", 1), ("ctor", "ct", 1),
    ("tion", "t", 1), ("ssion", "ss", 1), ("ically", "ic", 1), ("ely", "e", 1), ("ally", "al", 1),
    ("tly", "t", 1), ("lure", "l", 1), ("ure", "", 2), ("ur", "", 2), ("ll", "l", 2),
)  # fmt: skip
_SUFFIXES = tuple(ending for ending, _, _ in _ENDINGS)
# A short vowel and one consonant: with an `e` it is another word, as in `not` and `note`.
_SHORT = r"[^aeiou]*[aeiou][^aeiouwxy]"
MOST_KEYWORDS = 200


class Keyword(NamedTuple):
    """A word of a question. A text has it if it has `term`, or else all the `parts`."""

    typed: str
    term: str
    parts: tuple[str, ...] = ()


def terms(text: str) -> set[str]:
    """Every term under which a text is found. None holds a space or a quote."""
    return set().union(*map(_terms_of, _words(text)))


def keywords(question: str) -> list[Keyword]:
    """What a question asks about, in order and each once. A lone word is never filler."""
    words = _words(question)
    found: dict[str, Keyword] = {}
    for word in words:
        if _is_unspaced(word):
            found.update((pair, Keyword(pair, pair)) for pair in _pairs(word) or [word])
        elif len(words) == 1 or word.partition("'")[0].lower() not in _FILLER:
            term, *parts = _whole_and_parts(word)
            found.setdefault(term, Keyword(word, term, tuple(parts)))
    return list(found.values())


def holders_of(wanted: Iterable[Keyword], texts: Sequence[str]) -> Iterator[list[int]]:
    """For each keyword and each of its parts, the positions of the texts that have it."""
    folded, terms_at = list(map(fold, texts)), cache(lambda number: terms(texts[number]))
    for term in dict.fromkeys(term for each in wanted for term in (each.term, *each.parts)):
        # Most texts lack even the first letters, and finding that out is far cheaper than stemming.
        near = (number for number, text in enumerate(folded) if term[:3].rstrip("i") in text)
        yield [number for number in near if term in terms_at(number)]


def words_of(text: str) -> list[str]:
    """The words in order and unstemmed, negations included, for comparing two statements."""
    text = fold(text).replace("'", "").replace("’", "")
    return re.findall(_ASCII_TOKEN if text.isascii() else _TOKEN, text)


def stem(word: str) -> str:
    """For a lower-case word. Only English endings go; the result need not be a word."""
    singular = word if word in _SPELLED_OUT else word.removesuffix("s")
    word = _SPELLED_OUT.get(singular) or _IRREGULAR.get(word, word)
    if len(word) < 3 or not (word.isascii() and word.isalpha()):
        return word
    word = _underived(_underived(_uninflected(word)))
    if len(word) > 3 and word[-1] == "e" and not re.fullmatch(_SHORT, word[:-1]):
        word = word[:-1]
    return word[:-1] + "i" if word[-1] == "y" else word


def _uninflected(word: str) -> str:
    if len(word) > 4 and word.endswith(("ies", "ied", "ier")):
        return word[:-3] + "y"
    if word.endswith(("tuses", "iases")):
        word = word[:-2]
    if word[-1] == "s" and word[-2] != "s" and len(word) > 3:
        word = word[:-1]
    for ending in ("ing", "ed"):
        if word.endswith(ending) and not word.endswith(("eed", "embed")):
            word = _without(word, ending)
    return _without(word, "er") if len(word) > 5 and word.endswith("er") else word


def _without(word: str, ending: str) -> str:
    """Undoes what the ending did to the spelling, as in `logging` and `writing`."""
    base = word.removesuffix(ending)
    if set(base).isdisjoint("aeiouy"):
        return word
    if len(base) > 3 and base[-1] == base[-2] and base[-1] not in "lsfz":
        return base[:-1]
    return base + "e" if re.fullmatch(_SHORT, base) else base


def _underived(word: str) -> str:
    for ending, replacement, least in _ENDINGS if word.endswith(_SUFFIXES) else ():
        base = word.removesuffix(ending)
        if base != word and len(re.findall("[aeiouy][^aeiouy]|[aeiouy]$", base)) >= least:
            return base + replacement
    return word


def _words(text: str) -> list[str]:
    if not text.isascii():
        bare = re.sub("[\u0300-\u036f]", "", normalized("NFKD", text.replace("’", "'")))
        text = normalized("NFC", bare)
    found = re.findall(_ASCII_WORD if text.isascii() else _WORD, text)
    return [word for word in found if word.partition("'")[0].strip("_")]


@lru_cache(maxsize=1 << 16)
def _terms_of(word: str) -> tuple[str, ...]:
    if _is_unspaced(word):
        return (*word, *_pairs(word))
    found = _whole_and_parts(word)
    # "Python 3" asks about 3.11 too.
    return (*found, *accumulate(found[0].split(".")[:_MOST_VERSION_PARTS], "{}.{}".format))


def _whole_and_parts(word: str) -> list[str]:
    """`maxRetries` and `MAX_RETRIES` give the same."""
    word = word.partition("'")[0]
    if word.isalpha() and word[1:].islower():
        return [stem(word.casefold())]
    if word.lstrip("vV").replace(".", "").isdigit():
        return [word.lstrip("vV")]
    if word.endswith(("+", "#")):
        return [word.casefold()]
    parts = re.findall(_PART, word) if word.isascii() else list(filter(None, word.split("_")))
    whole = stem("".join(parts).casefold())
    return [whole, *(stem(part.casefold()) for part in parts if len(parts) > 1)]


def _is_unspaced(word: str) -> bool:
    return not word.isascii() and re.match(f"[{UNSPACED}]", word) is not None


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


# `terms.py` stems with more care, for search. Here a sentence is only compared with a file or a
# diff.

_CUE_WORD = r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|[0-9]{3,}"
# A name that could only be code: in backticks, or with an underscore, an inner capital or a dot.
_NAME = r"`([^`\s]{3,80})`|([A-Za-z]\w*(?:_\w+|[a-z][A-Z]\w*|[./][A-Za-z]\w\w[\w./-]*\w|(?=\(\))))"
_LONGEST_CUE = 7
_CUE_FILLER = frozenset(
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
    found = set(map(_cue, set(map(str.lower, set(re.findall(_CUE_WORD, text)))) - _CUE_FILLER))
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


def identifiers(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w{0,60}", text))


def is_present(names: Sequence[str], present: set[str]) -> bool:
    """Say whether most of the names, by length, are among a file's `identifiers`."""
    return sum(len(name) for name in names if name in present) * 2 > sum(map(len, names))


def task_fits(task: str, texts: Sequence[str], *, by_length: bool = False) -> list[float]:
    """For each text, count the task's words in it. A word counts less the more texts have it.

    `by_length` also counts it less in a long text, and for a long task.
    """
    scores = [0.0] * len(texts)
    if not task:
        return scores
    wanted = keywords(task)[:MOST_KEYWORDS]
    for holders in holders_of(wanted, texts):
        for number in holders:
            scores[number] += log(1 + len(texts) / len(holders)) / log(1 + len(texts))
    for number, score in enumerate(scores if by_length else ()):
        if score:
            pairs = len(cues(texts[number])) * min(len(wanted), 12)
            scores[number] = score * min(4 / (pairs + 1) ** 0.5, 1)
    return scores
