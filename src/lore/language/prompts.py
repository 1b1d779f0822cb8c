"""Estimate whether a user's prompt states a rule that should outlast the task."""

import re
from itertools import pairwise
from math import log

from lore.language.model import prose_words, weighed
from lore.language.words import UNSPACED, stem

# What a user types around a long paste is at its start or its end.
_CHARACTERS_AT_EACH_END = 4_000
# A fenced block, or a line that is quoted, a comment, or indented and no list item.
_PASTED = r"(?ms)```.*?(?:```|\Z)|^(?:[>#]|/[/*]|(?:\t| {4})[ \t]*+(?![-*] ))[^\n]*"
# A log's line opens with a bracket, a time, a code, or a name such as `TypeError:`.
_LOGGED = r"[\[{<$]|\S*\d\d|\S*[a-z][A-Z]\w*:|[a-z]+: "
_BREAK = r"\n|(?<=[.!?])\s|(?<=[。\uff01\uff1f])"
# Grammar is mostly in the words of up to this many letters, and in the endings of the others.
_SHORT_WORD = 4


def states_rule(prompt: str) -> bool:
    """Say whether any sentence does. The fit puts the threshold that it chose at zero."""
    return any(weighed("corrects", each) > 0 for each in prompt_signals(prompt))


def prompt_signals(prompt: str) -> list[dict[str, float]]:
    """Return the signals of the table `corrects`, for each sentence that the user typed."""
    text, end = re.sub(_PASTED, "\n", prompt), _CHARACTERS_AT_EACH_END
    if len(text) > 2 * end:
        text = f"{text[:end]}\n{text[-end:]}"
    return [_signals_of(each.strip()) for each in re.split(_BREAK, text) if prose_words(each)]


def _signals_of(sentence: str) -> dict[str, float]:
    # People leave out the apostrophe of "don't" as often as they type it.
    own = re.sub('["“][^"“”]*["”]', "`quoted`", re.sub("['’]", "", sentence))
    words = prose_words(own)
    stems = ["^", *map(stem, words), "$"]
    outline = ["^", *(w if len(w) <= _SHORT_WORD else f"-{w[-1]}" for w in words), "$"]
    clauses = re.split("[,:;\uff0c\uff1a、]", own)
    signals = dict.fromkeys(stems[1:-1], 1.0) | dict.fromkeys(map(" ".join, pairwise(stems)), 0.7)
    signals |= {f"outline {one} {two}": 0.5 for one, two in pairwise(outline)}
    signals |= {f"opens {word}": 0.7 for each in clauses for word in prose_words(each)[:1]}
    if not sentence.isascii():
        signals |= {f"letter {each}": 0.5 for each in re.findall(f"[{UNSPACED}]", sentence)}
    return signals | {
        "a question": 2 * sentence.endswith(("?", "\uff1f")),
        "a comma": "," in sentence,
        "opens like a log": 2 * bool(re.match(_LOGGED, sentence)),
        "number of words": log(1 + min(len(words), 12)),
        "punctuation of code": min(sum(map(sentence.count, "$;{}[]=<>|&")), 6) / 3,
    }
