"""Tell whether an entry's words were taken from a document.

`sync --promote` copies a statement whole. The `init` of release 0.1.0 took one or two sentences,
and put a heading, a condition or an ADR's title before them. Words must be equal and in order,
since two rules that differ in one word may be opposites.
"""

import re
from collections.abc import Iterator

from lore.formats.platforms.mirror import END, START
from lore.formats.statement import Statement
from lore.text.plain import fold

_WORD = r"[^\W_]+|[!=<>+&|]{2,}|[=<+]"
_CLAUSE_END = r"[.!?:;][\"”)*]*\s+|[。！？：；]"
_LEFT_OUT = r"\bplease\b|\((?:see|cf)\b[^()]*\)|\]\([^()\s]*\)|['’]"
_NOT_SAID = rf"(?s){re.escape(START)}.*?(?:{re.escape(END)}|\Z)|<!--.*?-->|~~[^~\n]+~~"
_BINDING = frozenset(
    "never not no always must should avoid only unless except exception if when but "  # noqa: SIM905
    "use prefer keep".split()
)
_FEWEST_WORDS = 3


def spaced_words(text: str) -> str:
    """The words, each between spaces, so that `in` finds whole words only."""
    words = " ".join(re.findall(_WORD, re.sub(_LEFT_OUT, "", fold(text))))
    return re.sub(r" (?:do not|donts?)(?= )", " never", f" {words} ")


def written_words(document: str) -> str:
    """The words of a whole file, without comments, struck text and lore's own mirror block."""
    return spaced_words(re.sub(_NOT_SAID, " ", document))


def quoted_parts(text: str) -> Iterator[tuple[str, str]]:
    """The ways to read an entry as the words of a heading and then those of a quotation."""
    yield "", spaced_words(text)
    heading, _, rest = text.partition(": ")
    if rest:
        yield spaced_words(heading), spaced_words(rest)


def is_written_in(text: str, written: str) -> bool:
    """Whether a file with these `written_words` holds the rule."""
    for heading, quoted in quoted_parts(text):
        # The items of a list under "Never:" do not repeat that word.
        item = quoted.removeprefix(" never") if " never " in written else quoted
        is_telling = len(quoted.split()) >= _FEWEST_WORDS
        if is_telling and heading in written and item in written:
            return True
    return False


def repeats_rule(text: str, rule: Statement) -> bool:
    """Whether the entry says the rule, and leaves out nothing that binds or limits."""
    clauses = [spaced_words(each).split() for each in re.split(_CLAUSE_END, rule.text)]
    around = spaced_words(f"{rule.title} {rule.text}")
    for heading, quoted in quoted_parts(text):
        if heading not in around:
            continue
        wanted = quoted.split()
        for first in range(len(clauses)):
            said: list[str] = []
            last = first
            while last < len(clauses) and len(said) < len(wanted):
                said += clauses[last]
                last += 1
            rest = {word for clause in clauses[:first] + clauses[last:] for word in clause}
            if said and said == wanted and _BINDING.isdisjoint(rest - set(heading.split())):
                return True
    return False


def names_decision(text: str, title: str) -> bool:
    """Every copy of an ADR has the longer words of its title."""
    words = spaced_words(title).split()
    return bool(words) and {w for w in words if len(w) > 3} <= set(spaced_words(text).split())


def repeats_decision(text: str, title: str, written: str) -> bool:
    """Whether the entry is made of the ADR's title and of words that are in `written`."""
    words, named = spaced_words(text), spaced_words(title)
    if words == f" decided to{named}":
        return True
    if words == named:
        return " chosen " in written
    if not words.startswith(named):
        return len(words.split()) >= _FEWEST_WORDS and words in written
    rest = words[len(named) - 1 :]
    if chosen := re.fullmatch(r" chose( .+? )((?:because|since) .*)?", rest):
        return chosen[1] in written and (chosen[2] or "") in written
    return words in written or (len(rest.split()) >= _FEWEST_WORDS and rest in written)
