"""Read an ordinary commit message: what it did, and the sentences that give the reason.

Nothing is reworded. Sign-offs, templates and quoted output are left out, and the rest is shortened.
"""

import re
from typing import NamedTuple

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
    r"|(?:fix(?:e[sd])? |clean ?up |remove )?(?:\w+ )?(?:typos?|spelling|white ?spaces?|indentation"
    r"|formatting|lint(?:ing)?|pep ?8|cod(?:e|ing) style)\b(?! (?:of|in|when|for) (?!comment|doc))"
    r"|bump\b|release v?\d|v?\d+\.\d+\S*$|prepare (?:for )?(?:release|v?\d)"
    r"|(?:update|upgrade) (?:\S+ )?(?:to v?\d|dependenc|deps|version|copyright|changelog|lock))"
    r"|^(?:style|build\(deps\S*|chore\(deps\S*|chore\(release\))[:(]|^\[pre-commit\.ci\]"
)
_EMPTY_WORDS = frozenset(
    """a add added adds again an and another change changed changes clean cleanup code commit
    commits create delete edit file files first fix fixed fixes fixup for from import in initial it
    minor misc more move new of on oops progress refactor refactoring remove rename review save
    small some squash start stuff temp test tests the things tidy tmp to tweak tweaks up update
    updated updates wip with work working""".split()  # noqa: SIM905
)
_FOOTER = (
    r"(?i)(?:[\w-]+-(?:by|to|id|on|url|risk|tested)|cc|fixe[sd]|close[sd]?|resolve[sd]|refs?"
    r"|references?|see(?:[ -]also)?|links?|bugs?|issues?|pr|addresses|related|tested|test plan"
    r"|constraint|rejected|directive|confidence|reversibility|supersedes|retires|squashes)"
    r"(?::(?: |$)| (?:#|https?:|gh-))|\(cherry picked from|this reverts commit"
    r"|changes made to [0-9a-f]|\W*generated with|\W*https?://\S+$|\[\d+\]:? |#{1,6} "
    r"|[-*] \[[ xX]\]|[-=*_`~]{3}|conflicts:|[>$|]"
)
_REASON = (
    r"(?i)\b(?:because|since|otherwise|so that|in order to|due to|caus\w+|lead\w* to|result\w* in"
    r"|however|but|would|could|cannot|can't|fail\w*|break\w*|broke\w*|crash\w*|leak\w*|wrong\w*|bug"
    r"|problem|race|unsafe|must|requir\w+|need\w*|reject\w*|avoid\w*|prevent\w*|when|if|unless|not)\b"
)
_SENTENCE_END = r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])"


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
        """Whether it is a chore, or has neither a telling subject nor a reason."""
        if is_chore(self.subject):
            return True
        bare = re.sub(r"\S*\w[./]\w\S*|\(?#\d+\)?|^\w+(?:\(.*?\))?!?: ", " ", self.subject).lower()
        words = [word for word in re.findall(r"[^\W\d]+", bare) if word not in _EMPTY_WORDS]
        return not self.reason and sum(map(len, words)) < 6 and self.subject.isascii()


def is_fix(subject: str) -> bool:
    return bool(re.search(_FIX, subject[:_LONGEST_SUBJECT]))


def is_chore(subject: str) -> bool:
    return bool(re.search(_CHORE, subject[:_LONGEST_SUBJECT]))


def read_plain(message: str, subject: str | None = None) -> PlainMessage:
    """`subject` stands in for the message's own, as when a revert is told by what it reverted."""
    first, _, body = message[:_LONGEST_READ].replace("\r\n", "\n").strip().partition("\n")
    title = _cut(" ".join((subject or first).split()), _LONGEST_SUBJECT)
    sentences = [each for each in _sentences(body) if each.rstrip(".") != title.rstrip(".")]
    return PlainMessage(title, _best(sentences, LONGEST_TOLD - len(title) - 2))


def _sentences(body: str) -> list[str]:
    prose = re.sub(r"(?s)<!--.*?(?:-->|$)|```.*?(?:```|$)", "\n\n", body)
    paragraphs = [""]
    for line in prose.split("\n"):
        bullet = re.match(r" {0,3}(?:[-*+•]|\d+[.)]) +", line)
        is_prose = bool(line.strip()) and not re.match(_FOOTER, line.strip())
        # An indented line is quoted output, unless it goes on with the line above.
        is_prose = is_prose and (not line.startswith(("    ", "\t")) or bool(paragraphs[-1]))
        if bullet or not is_prose:
            paragraphs.append("")
        if is_prose:
            paragraphs[-1] += " " + line[bullet.end() if bullet else 0 :]
    found = (s.strip() for p in paragraphs for s in re.split(_SENTENCE_END, " ".join(p.split())))
    return [each for each in found if each.count(" ") > 1 or not each.isascii()]


def _best(sentences: list[str], room: int) -> str:
    """Authors tend to state the problem first, so an early sentence wins a tie."""
    scores = [
        min(len(re.findall(_REASON, s)), 3) - n / 2 - s.endswith(":")
        for n, s in enumerate(sentences)
    ]
    chosen: dict[int, str] = {}
    for place in sorted(range(len(sentences)), key=lambda place: -scores[place]):
        text = sentences[place]
        if len(text) <= room and (not chosen or scores[place] > -1):
            chosen[place], room = text, room - len(text) - 3
        elif not chosen and room >= _SHORTEST_CUT:
            return _cut(text, room)
    places = sorted(chosen)
    gaps = (" … " if n and place != places[n - 1] + 1 else " " for n, place in enumerate(places))
    return "".join(gap + chosen[place] for gap, place in zip(gaps, places, strict=True)).strip()


def _cut(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return (text[: most - 2].rpartition(" ")[0] or text[: most - 2]) + " …"
