"""Read an ordinary commit message: what it did, and the sentences that give the reason.

Nothing is reworded. Sign-offs, templates and quoted output are left out, and the rest is shortened.
"""

import re
from collections.abc import Set
from typing import NamedTuple

from lore.language.messages import fix_chance, reason_chances, tidying_chance
from lore.language.sentences import sentences
from lore.language.words import cues
from lore.text.screen import masked

LONGEST_TOLD = 300
_LONGEST_SUBJECT, _LONGEST_READ, _SHORTEST_CUT = 120, 6000, 60

# The chances from which a commit counts as a fix, as tidying, and as saying why.
_FIX, _TIDYING, _REASON = 0.4, 0.6, 0.35
# From this chance a commit is not even told when a change undoes it.
_SURELY_TIDYING = 0.75
# A further sentence is quoted from this chance of saying why. So much is added for each telling
# word that it shares with the lines in hand.
_WORTH_QUOTING, _SHARED_WORD = 0.25, 0.1
_MOST_SENTENCES = 30

_FOOTER = (
    r"(?i)(?:[\w-]+-(?:by|to|id|on|url|risk|tested|with|bug|session|source)|cc|reviewers?"
    r"|differential revision|subscribers|changelog|jira|ticket|release-note|co-authors?"
    r"|fixe[sd]|close[sd]?|resolve[sd]|refs?"
    r"|references?|see(?:[ -]also)?|links?|bugs?|issues?|pr|addresses|related|tested|test plan"
    r"|constraint|rejected|directive|confidence|reversibility|supersedes|retires|squashes)"
    r"(?::(?: |$)| (?:#|https?:|gh-))|\(cherry picked from|this reverts commit"
    r"|changes made to [0-9a-f]|\W*generated with|\W*https?://\S+$|\[\d+\]:? |#{1,6} "
    r"|[-*] \[[ xX]\]|[-=*_`~]{3}|conflicts:|[>$|]|see merge request|(?:bug|r|tbr|test)=\S"
    r"|\S+ +\| +(?:\d+|bin)\b|\d+ files? changed|(?:create|delete) mode \d|diff --git|@@ "
    r"|signed.off.by|(?:reviewed|approved) by |reviews? evidence"
    r"|all (?:\w+ ){0,2}(?:tests|checks) pass"
    r"|\*\*[^*]{1,40}\*\*:?$|(?:fixe[sd]|close[sd]?|resolve[sd]) [\w./-]+#\d"
)
_PULL_REQUEST = (
    r"Merge pull request |Merged in |Merged PR \d+: |Auto merge of |Merge branch '.*' into '"
)
# Terminal escapes, other control characters, and the marks that reorder text.
_CONTROL = r"\x1b\[[0-9;?]{0,30}[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


class PlainMessage(NamedTuple):
    subject: str
    # The sentences of the body that best say why, in their order. It may be empty.
    reason: str
    # The chances that the subject says why, that a sentence does, and that it is a fix or tidying.
    why_in_subject: float
    why_in_body: float
    fix: float
    tidying: float

    @property
    def told(self) -> str:
        if not self.reason:
            return self.subject
        return f"{self.subject.rstrip('.:')}: {self.reason}"

    @property
    def is_fix(self) -> bool:
        return self.fix >= _FIX

    @property
    def is_tidying(self) -> bool:
        return self.tidying >= _TIDYING

    @property
    def says_why(self) -> bool:
        has_reason = max(self.why_in_subject, self.why_in_body) >= _REASON
        return has_reason and (self.is_fix or not self.is_tidying)

    @property
    def says_nothing(self) -> bool:
        return self.tidying >= _SURELY_TIDYING and not self.says_why


def said_to_revert(message: str) -> list[str]:
    """Return the short hashes of the commits that a message reverts whole, in whatever sentence."""
    if "everts" not in message:
        return []
    named = r"(?i)(partial\w*\s+|partly\s+)?\breverts\s+(?:commit\s+)?([0-9a-f]{7})"
    return [commit for in_part, commit in re.findall(named, message) if not in_part]


def read_plain(
    message: str, subject: str | None = None, about: Set[str] = frozenset()
) -> PlainMessage:
    """Read a message, and prefer the sentences that have some of the cues in `about`.

    A `subject` replaces its own, as when a revert is told by its target.
    """
    title, body = subject_and_sentences(message, subject)
    chances = reason_chances(title, body)
    scores = [
        chance + _SHARED_WORD * min(len(about & cues(sentence)), 3) if about else chance
        for chance, sentence in zip(chances[1:], body, strict=True)
    ]
    reason = _best(body, scores, LONGEST_TOLD - len(title) - 2)
    fix, tidying = fix_chance(title, body), tidying_chance(title)
    return PlainMessage(title, reason, chances[0], max(chances[1:], default=0), fix, tidying)


def subject_and_sentences(message: str, subject: str | None = None) -> tuple[str, list[str]]:
    first, _, body = without_stock_subject(_readable(message)).partition("\n")
    own = _readable(subject) if subject else first
    title = _cut(" ".join(own.split()), _LONGEST_SUBJECT)
    # A squashed pull request repeats its title in its list of commits.
    news = [each for each in dict.fromkeys(_sentences(body)) if not _repeats(each, title)]
    return title, news[:_MOST_SENTENCES]


def without_stock_subject(message: str) -> str:
    """GitHub gives every private security fix one subject, and puts the real one below it."""
    rest = message.strip().removeprefix("Merge commit from fork\n")
    return rest.strip().removeprefix("* ") if rest != message.strip() else rest


def may_be_pull_request(subject: str) -> bool:
    """Say whether a merge's subject is one that a hosting service writes."""
    return bool(re.match(_PULL_REQUEST, subject[:_LONGEST_SUBJECT]))


def pull_request_of(merge: str) -> str:
    """Return the title and text that a hosting service put in a merge's message, if it did."""
    subject, _, body = _start(merge).partition("\n")
    if subject.startswith("Merged PR "):
        return f"{subject.partition(': ')[2]}\n{body}"
    is_given = may_be_pull_request(subject) and not re.match(_FOOTER, body.strip())
    return body.strip() if is_given else ""


def with_pull_request(own: PlainMessage, merge: str, about: Set[str]) -> PlainMessage:
    """Add the words of its pull request to a message that has only a subject."""
    text = pull_request_of(merge)
    borrowed = read_plain(text, about=about)
    if borrowed.says_nothing:
        return own
    if own.says_nothing and not own.is_fix:
        return borrowed
    return read_plain(f"{own.subject}\n\n" + text.replace("\n", "\n\n", 1), about=about)


def _readable(message: str) -> str:
    return re.sub(_CONTROL, " ", _start(message))


def _start(message: str) -> str:
    # More is masked than is read, so that the cut leaves no part of a credential.
    return masked(message[: 2 * _LONGEST_READ])[:_LONGEST_READ]


def _repeats(sentence: str, title: str) -> bool:
    return set(re.findall(r"\w+", sentence.lower())) <= set(re.findall(r"\w+", title.lower()))


def _sentences(body: str) -> list[str]:
    prose = re.sub(r"(?s)<!--.*?(?:-->|$)|```.*?(?:```|$)", "\n\n", body)
    paragraphs = [""]
    for line in prose.split("\n"):
        bullet = re.match(r" {0,3}(?:[-*+•]|\d+[.)]) +", line)
        is_prose = bool(line.strip()) and not re.match(_FOOTER, line.strip())
        # An indented line is quoted output, unless it goes on with the line above.
        goes_on = bool(paragraphs[-1]) and not paragraphs[-1].rstrip().endswith(":")
        is_prose = is_prose and (goes_on or not line.startswith(("    ", "\t")))
        if bullet or not is_prose:
            paragraphs.append("")
        if is_prose:
            paragraphs[-1] += " " + line[bullet.end() if bullet else 0 :]
    found = (each for text in paragraphs for each in sentences(" ".join(text.split())))
    return list(filter(_is_whole, found))


def _is_whole(sentence: str) -> bool:
    # A few words before a colon only announce the output that follows.
    least_words = 9 if sentence.endswith(":") else 3
    return len(sentence.split()) >= least_words or not sentence.isascii()


def _best(sentences: list[str], scores: list[float], room: int) -> str:
    """Join the sentences with the highest scores, in their own order."""
    chosen: dict[int, str] = {}
    for place in sorted(range(len(sentences)), key=lambda place: -scores[place]):
        text = sentences[place]
        if len(text) <= room and (not chosen or scores[place] >= _WORTH_QUOTING):
            chosen[place], room = text, room - len(text) - 3
        elif not chosen and room >= _SHORTEST_CUT:
            return _cut(text, room)
    told = ""
    for place in sorted(chosen):
        # The items of a list have no full stop to keep them apart.
        gap = "; " if told[-1:].isalnum() else " "
        # A colon announced some output or a list, which is left out.
        is_apart = place - 1 not in chosen or told.endswith(":")
        told = (told.removesuffix(":") + (" … " if is_apart else gap) if told else "") + chosen[
            place
        ]
    return told.removesuffix(":") + " …" * told.endswith(":")


def _cut(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return (text[: most - 2].rpartition(" ")[0] or text[: most - 2]) + " …"
