"""Reduce prose and code to the words by which they are compared and searched.

The index stores these words and the model is fitted on them. So a change to them needs a new
`VERSION` in `cache.py`, and `make fit CLONES=FOLDER`.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate
from math import log
from typing import NamedTuple

import Stemmer

from lore.text.plain import fold, normalized

MOST_KEYWORDS = 200
# Scripts that put no spaces between words, or glue particles onto them: Thai to Khmer, and CJK.
UNSPACED = (
    "\u0e01-\u0edf\u1000-\u1049\u1780-\u17d3"
    "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
)
# `\w` leaves out accents that stand alone, and the vowel signs of Indic scripts.
_LETTER = rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
_VERSION = r"[vV]?[0-9]+(?:\.[0-9]+)+"
_MOST_VERSION_PARTS = 8
# The signs that change what a number means.
_COMPARISON = r"[<>!]=|[<>]|(?<![^ (`=])-(?=[0-9])"
# What may end a word, as in `C++`, `C#` and `don't`.
_SIGNS = r"(?:\+\+|(?<=\b[A-Za-z])#(?![0-9]))?(?:'[A-Za-z]{1,2}\b)?"
_TOKEN = rf"[{UNSPACED}]+|{_VERSION}|{_COMPARISON}|{_LETTER}+{_SIGNS}"
# The wide classes are slow to compile, and most text has no need of them.
_ASCII_TOKEN = rf"{_VERSION}|{_COMPARISON}|\w+{_SIGNS}"
_PART = r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+"
# A name that could only be code: in backticks, or with an underscore, an inner capital or a dot.
_NAME = r"`([^`\s]{3,80})`|([A-Za-z]\w*(?:_\w+|[a-z][A-Z]\w*|[./][A-Za-z]\w\w[\w./-]*\w|(?=\(\))))"

# What any question or rule has, whatever it is about.
_FILLER = frozenset(
    """a about after again all allowed also always am an and another any anybody anyone anything
    are aren as at avoid be because been before being both but by can cannot could couldn did
    didn do does doesn doing don done each either else even ever every few fine for from get
    gets got had happen happens has hasn have haven he her here his how i if in instead into is
    isn it its just keep know less let lets like make may me might more most much must my need
    needed needs never no nobody nor not now of ok okay on only or other our ours over own per
    please rather really remain remains same shall she should shouldn simply so some someone
    something stay stays still such supposed tell than that the their them then there these they
    thing things this those through to too under unless until up us use used uses using very via
    want was wasn way we were weren what whats when where whether which while who whom whose why
    will with without won would wouldn yet you your
    """.split()  # noqa: SIM905
)
_ABBREVIATIONS = {
    "app": "application", "arg": "argument", "config": "configure", "db": "database",
    "dep": "dependency", "dir": "directory", "doc": "document", "env": "environment",
    "js": "javascript", "k8s": "kubernetes", "lib": "library", "param": "parameter",
    "pkg": "package", "postgres": "postgresql", "repo": "repository", "spec": "specification",
}  # fmt: skip
_ENGLISH = Stemmer.Stemmer("english", 0)


class Keyword(NamedTuple):
    """A word of a question. A text has it if it has `term`, or else all the `parts`."""

    typed: str
    term: str
    parts: tuple[str, ...] = ()


def stem(word: str) -> str:
    """Return the form under which a lower-case word is compared, so `cached` finds `caching`."""
    spelled_out = _ABBREVIATIONS.get(word.removesuffix("s")) or _ABBREVIATIONS.get(word, word)
    return str(_ENGLISH.stemWord(spelled_out))


def words_of(text: str) -> list[str]:
    """Return the words in order, folded but not stemmed, for comparing two statements."""
    return [token.replace("'", "") for token in _tokens(fold(text).replace("_", " "))]


def terms(text: str) -> set[str]:
    """Return every term under which a search finds a text. None holds a space or a quote."""
    return set().union(*map(_terms_of, _plain_words(text)))


def keywords(question: str) -> list[Keyword]:
    """Return what a question asks about, in order and each once. A lone word is never filler."""
    words = _plain_words(question)
    found: dict[str, Keyword] = {}
    for word in words:
        if _is_unspaced(word):
            found.update((pair, Keyword(pair, pair)) for pair in letter_pairs(word))
        elif len(words) == 1 or word.partition("'")[0].lower() not in _FILLER:
            term, *parts = _whole_and_parts(word)
            found.setdefault(term, Keyword(word, term, tuple(parts)))
    return list(found.values())


def cues(text: str) -> set[str]:
    """Return the stems that hint at what a text is about. A name counts by its parts."""
    return set().union(*map(_cues_of, set(_plain_words(text))))


def letter_pairs(word: str) -> list[str]:
    """Split a run of unspaced script into overlapping pairs. Any other word stays whole."""
    if len(word) == 1 or not _is_unspaced(word):
        return [word]
    return [word[start : start + 2] for start in range(len(word) - 1)]


def code_names(text: str) -> list[str]:
    """Return the functions, variables and paths that a sentence names."""
    named = ((quoted or bare).removesuffix("()") for quoted, bare in re.findall(_NAME, text[:2000]))
    return list(dict.fromkeys(named))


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
    for holders in _holders(wanted, texts):
        for number in holders:
            scores[number] += log(1 + len(texts) / len(holders)) / log(1 + len(texts))
    for number, score in enumerate(scores if by_length else ()):
        if score:
            pairs = len(cues(texts[number])) * min(len(wanted), 12)
            scores[number] = score * min(4 / (pairs + 1) ** 0.5, 1)
    return scores


def _holders(wanted: Sequence[Keyword], texts: Sequence[str]) -> list[list[int]]:
    """For each keyword and each of its parts, return the positions of the texts that have it."""
    folded = list(map(fold, texts))
    terms_at = cache(lambda number: terms(texts[number]))
    found = []
    for term in dict.fromkeys(term for each in wanted for term in (each.term, *each.parts)):
        # Most texts lack even the first letters, and finding that out is far cheaper than stemming.
        near = (number for number, text in enumerate(folded) if term[:3].rstrip("i") in text)
        found.append([number for number in near if term in terms_at(number)])
    return found


def _tokens(text: str) -> list[str]:
    return re.findall(_ASCII_TOKEN if text.isascii() else _TOKEN, text.replace("’", "'"))


def _plain_words(text: str) -> list[str]:
    """Return the tokens that have a letter or a digit, without their accents."""
    if not text.isascii():
        text = normalized("NFC", re.sub("[\u0300-\u036f]", "", normalized("NFKD", text)))
    return [token for token in _tokens(text) if token.partition("'")[0].strip("_<>!=+-")]


@lru_cache(maxsize=1 << 16)
def _terms_of(word: str) -> tuple[str, ...]:
    if _is_unspaced(word):
        return (*word, *letter_pairs(word))
    found = _whole_and_parts(word)
    # "Python 3" asks about 3.11 too.
    return (*found, *accumulate(found[0].split(".")[:_MOST_VERSION_PARTS], "{}.{}".format))


@lru_cache(maxsize=1 << 16)
def _cues_of(word: str) -> list[str]:
    if _is_unspaced(word):
        return letter_pairs(word)
    parts = _parts(word.partition("'")[0])
    stems = [stem(part) for part in parts if part not in _FILLER]
    return [each for each in stems if len(each) > 2]


def _whole_and_parts(word: str) -> list[str]:
    """Return a word's stem, and then those of its parts if it has several."""
    word = word.partition("'")[0]
    if word.lstrip("vV").replace(".", "").isdigit():
        return [word.lstrip("vV")]
    if word.endswith(("+", "#")):
        return [word.casefold()]
    parts = _parts(word)
    whole = stem("".join(parts))
    return [whole, *map(stem, parts)] if len(parts) > 1 else [whole]


def _parts(word: str) -> list[str]:
    """Split a name, so that `maxRetries` and `MAX_RETRIES` give the same."""
    parts = re.findall(_PART, word) if word.isascii() else word.split("_")
    return [part.casefold() for part in parts if part]


def _is_unspaced(word: str) -> bool:
    return not word.isascii() and re.match(f"[{UNSPACED}]", word) is not None
