"""Read an ordinary commit message: what it did, and the sentences that give the reason.

Nothing is reworded. Sign-offs, templates and quoted output are left out, and the rest is shortened.
"""

import re
from typing import NamedTuple

from lore.language.sentences import sentences
from lore.text.screen import masked

LONGEST_TOLD = 300
_LONGEST_SUBJECT, _LONGEST_READ, _SHORTEST_CUT = 120, 6000, 60

_FIX = (
    r"(?i)\b(?:fix\w*|bug\w*|crash\w*|leak\w*|regress\w*|segfault\w*|overflow\w*|race|deadlock\w*"
    r"|hang|avoid|prevent|work ?around|guard|protect|correct\w*|handle|do not|don't|never|no longer"
    r"|ensure|make sure|stop|restore|plug|tolerate|reject|panic\w*|broken|wrong\w*|incorrect\w*)\b"
)
# Work that changes no behaviour, whatever its body says.
_CHORE = (
    r"(?i)^(?:[\w./ ,()-]{1,40}: *){0,3}(?:(?:re-?)format\w*|format(?:ting)?(?: code)?$|re-?indent"
    r"|(?:apply|run) (?:\w+ )?(?:black|ruff|prettier|\w*fmt|clang-format|format\w*|lint\w*|isort"
    r"|pre-commit|pyupgrade)|(?:cargo |go|rust)fmt"
    r"|(?:fix(?:e[sd])? |clean ?up |remove )?(?:a |some )?"
    r"(?:(?!preserve|keep|ignore|allow|strip|trim|handle)\w+ )?(?:typos?|spelling|white ?spaces?"
    r"|indentation|formatting|lint(?:ing)?|pep ?8|cod(?:e|ing) style)"
    r"(?: (?:fix\w*|errors?|issues?|warnings?|changes?|clean ?ups?|only))?"
    r"(?:$|[.,;]| [(\[#]| (?:of|in|on|for) (?:\w+ )?(?:comment|doc|readme|\S+\.\w+$))"
    r"|bump\b(?!.*\b(?:time-?out|limit|size|retries|buffer)\b)"
    r"|release v?\d|(?:version |[\w-]+-)?v?\d+\.\d+\S*$|prepare (?:for )?(?:release|v?\d)"
    r"|(?:apply|address) (?:\w+ )?(?:suggestions?|review|feedback)|the \w+ batch$|auto-checkpoint"
    r"|update[sd]? (?:\w+ )?translations?\b"
    r"|(?:update|upgrade) (?:\S+ )?(?:to v?\d|dependenc|deps|version|copyright|changelog|lock))"
    r"|^(?:style|build\(deps\S*|chore\(deps\S*|chore\(release\))[:(]|^\[pre-commit\.ci\]"
)
# Work on what surrounds the code. It may explain a line, but it guards no behaviour.
_UPKEEP = (
    r"(?i)\b(?:docstrings?|docs|documentation|doc comments?|javadoc|sphinx|readme|wording|grammar"
    r"|typing|mypy|pyright|type[- ](?:hints?|annotations?|ignores?)"
    r"|clippy|flake8|pylint|eslint)\b"
)
_HARM = (
    r"(?i)\b(?:crash|leak|regress|segfault|overflow|race\b|deadlock|hang|panic|corrupt|securi|cve-"
    r"|vulnerab|infinite|data loss|use.after.free|null|work ?around|inject|time-?out)"
)
_EMPTY_WORDS = frozenset(
    """a add added adds again an and another change changed changes clean cleanup code commit
    commits create delete edit file files first fix fixed fixes fixup for from import in initial it
    minor misc more move new of on oops progress refactor refactoring remove rename review save
    small some squash start stuff temp test tests the things tidy tmp to tweak tweaks up update
    updated updates wip with work working""".split()  # noqa: SIM905
)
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
_REASON = (
    r"(?i)\b(?:because|since|otherwise|so that|in order to|due to|caus\w+|lead\w* to|result\w* in"
    r"|however|but|would|could|cannot|can't|fail\w*|break\w*|broke\w*|crash\w*|leak\w*|wrong\w*|bug"
    r"|unfortunately|instead of|previously|no longer|\w+n't|confus\w+"
    r"|problem|race|unsafe|must|requir\w+|need\w*|reject\w*|avoid\w*|prevent\w*|when|if|unless|not)\b"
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

    @property
    def told(self) -> str:
        if not self.reason:
            return self.subject
        return f"{self.subject.rstrip('.:')}: {self.reason}"

    @property
    def is_fix(self) -> bool:
        return is_fix(self.subject)

    @property
    def says_nothing(self) -> bool:
        """Say whether it is a chore, or has neither a telling subject nor a reason."""
        if is_chore(self.subject):
            return True
        bare = re.sub(r"\S*\w[./]\w\S*|\(?#\d+\)?|^\w+(?:\(.*?\))?!?: ", " ", self.subject).lower()
        words = [word for word in re.findall(r"[^\W\d]+", bare) if word not in _EMPTY_WORDS]
        return not self.reason and sum(map(len, words)) < 6 and self.subject.isascii()


def is_fix(subject: str) -> bool:
    return bool(re.search(_FIX, subject[:_LONGEST_SUBJECT]))


def is_upkeep(subject: str) -> bool:
    return bool(re.search(_UPKEEP, subject[:_LONGEST_SUBJECT]))


def tells_of_harm(message: str) -> bool:
    return bool(re.search(_HARM, message[:_LONGEST_READ]))


def said_to_revert(message: str) -> list[str]:
    """Return the short hashes of the commits that a message reverts whole, in whatever sentence."""
    if "everts" not in message:
        return []
    named = r"(?i)(partial\w*\s+|partly\s+)?\breverts\s+(?:commit\s+)?([0-9a-f]{7})"
    return [commit for in_part, commit in re.findall(named, message) if not in_part]


def is_chore(subject: str) -> bool:
    return bool(re.search(_CHORE, subject[:_LONGEST_SUBJECT]))


def read_plain(message: str, subject: str | None = None) -> PlainMessage:
    """Read a message. A `subject` replaces its own, as when a revert is told by its target."""
    first, _, body = _readable(message).strip().partition("\n")
    # GitHub gives every private security fix this subject, and puts the real one below it.
    if first.strip() == "Merge commit from fork" and body.strip():
        first, _, body = body.strip().removeprefix("* ").partition("\n")
    own = _readable(subject) if subject else first
    title = _cut(" ".join(own.split()), _LONGEST_SUBJECT)
    # A squashed pull request repeats its title in its list of commits.
    news = [each for each in dict.fromkeys(_sentences(body)) if not _repeats(each, title)]
    return PlainMessage(title, _best(news, LONGEST_TOLD - len(title) - 2))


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


def with_pull_request(own: PlainMessage, merge: str) -> PlainMessage:
    """Add the words of its pull request to a message that has only a subject."""
    text = pull_request_of(merge)
    borrowed = read_plain(text)
    if borrowed.says_nothing:
        return own
    if own.says_nothing and not own.is_fix:
        return borrowed
    return read_plain(f"{own.subject}\n\n" + text.replace("\n", "\n\n", 1))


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


def _best(sentences: list[str], room: int) -> str:
    """Join the sentences that best give a reason. Authors tend to state the problem first."""
    scores = [_reason_score(each) - place / 2 for place, each in enumerate(sentences)]
    chosen: dict[int, str] = {}
    for place in sorted(range(len(sentences)), key=lambda place: -scores[place]):
        text = sentences[place]
        if len(text) <= room and (not chosen or scores[place] > -1):
            chosen[place], room = text, room - len(text) - 3
        elif not chosen and room >= _SHORTEST_CUT:
            return _cut(text, room)
    told = ""
    for place in sorted(chosen):
        # The items of a list have no full stop to keep them apart.
        gap = " … " if place - 1 not in chosen else "; " if told[-1].isalnum() else " "
        told += (gap if told else "") + chosen[place]
    return told.removesuffix(":")


def _reason_score(sentence: str) -> int:
    score = min(len(re.findall(_REASON, sentence)), 3)
    if sentence.endswith(":"):
        score -= 1
    is_code = sum(map(sentence.count, "$;{}=<>|&")) > 5
    return score - 3 if is_code else score


def _cut(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return (text[: most - 2].rpartition(" ")[0] or text[: most - 2]) + " …"
