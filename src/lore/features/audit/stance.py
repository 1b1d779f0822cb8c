"""Which parts of an entry speak of the project as it is.

"Chose httpx over requests" names two libraries, and only the first is meant to be there.
"""

import re
from bisect import bisect_right
from enum import IntEnum
from functools import lru_cache

from lore.text.code_spans import without_code


class Stance(IntEnum):
    # Rejected, forbidden, past or future: meant to be absent.
    DENIED = 0
    # An example or a condition: it may or may not exist.
    OPEN = 1
    AFFIRMED = 2


_CLAUSE_END = re.compile(
    r"[;!?。；，]|(?<!e\.g)(?<!i\.e)(?<!vs)\.(?=\s|$)|:\s|\s[-–—]{1,2}\s|—"
    r"|,?\s(?:but|so|because|since|whereas)\s"
    r"|,\s(?=(?:and\s)?(?:use|uses|using|call|go|run|import|prefer|always|put|keep|add|see|it|they"
    r"|we|which|that|instead|only|now)\b)",
    re.IGNORECASE,
)
_ENDED = r"removed|deleted|dropped|replaced|renamed|rejected|retired|abandoned|superseded|ruled out"
# A verb of change after a negation presumes that its object exists: "never edit X".
_PRESUMING = (
    r"(?:hand-)?edit|modify|change|touch|remove|delete|rename|bypass|skip|break|move|bump|upgrade"
    r"|update|disable|forget|duplicate|reimplement|reorder|lower|raise|loosen|relax|turn|drop"
)
_NOT = r"never|not|cannot|\w+n[’']t|avoid(?:s|ing)?"
_CUES = re.compile(
    # Most places start no word, and this spares them every alternative below.
    r"(?:\b(?=\w)|(?=[()不禁而]))(?:"
    rf"(?P<presumes>\b(?:{_NOT})\s(?:\w+ly\s|ever\s)?(?:{_PRESUMING})(?:ing)?\b)"
    rf"|(?P<past>\b(?:(?:migrat|mov|switch|renam|port|upgrad|bump|chang|convert)\w*\s(?:\S+\s){{0,3}}?"
    r"(?:from|off)|replac(?:e|ed|es|ing)(?!\s(?:by|with)\b)|renamed(?!\sto\b))\b)"
    rf"|(?P<denies>\b(?:{_NOT}|no|nor|neither|nothing|none|without|instead\sof|rather\sthan|unlike"
    r"|in\splace\sof|versus|vs|forbids?|bans?|banned|reject(?:s|ed)|dropp(?:ed|ing)|removed|deleted"
    r"|stop(?:ped)?\susing|formerly|former|previously|originally|used\sto\s(?:be|use|live|have)"
    r"|the\sold|considered|tried|evaluated|supersedes|will|would|plan(?:s|ned)?\sto|planned|until"
    r"|todo)\b|不要|不得|禁止|而不是|而非|不再|不用|不使用)"
    r"|(?P<over>\bover\b)"
    r"|(?P<opens>\b(?:e\.g\.|(?:such\sas|like|for\s(?:example|instance)|if|once|may|might|could"
    r"|optional(?:ly)?|legacy|deprecated|new|create|name[ds]?|usually|typically|their"
    r"|consumers|downstream|patterns?|convention(?:ally)?|of\sthe\sform|option\s[a-d1-4]"
    r"|alternatives?|(?:was|were)(?!\s(?:\w+ly\s)?(?:\w+(?:ed|en)|split|kept|put|built)\b))\b))"
    r"|(?P<place>\b(?:in|inside|under|from|to|into|through|via|for|when|before|after)\b)"
    r"|(?P<resumes>\b(?:outside|except|other\sthan|in\sfavou?r\sof|besides|beyond)\b)"
    r"|(?P<means>\b(?:with|by)\b)|(?P<bracket>[()]))",
    re.IGNORECASE,
)
# These words deny what comes before them.
_DENIED_AFTERWARDS = re.compile(
    rf"\b(?:(?:is|are|was|were|been|got|be)\s(?:\w+ly\s|now\s|being\s)?"
    rf"(?:{_ENDED}|gone|forbidden|banned|prohibited|disallowed|off[- ]limits|unsupported|planned"
    r"|considered|tried|evaluated|too\b)"
    r"|(?:is|are|was|were)(?:\snot|n[’']t|\snever)\s(?:an?\s)?"
    r"(?:allowed|used|permitted|supported|needed|required|committed|dependency|option|available)"
    r"|(?:must|should|may)\s(?:not|never)\sbe\s(?:used|added|imported|called|committed)"
    r"|no\slonger|(?:does|do)(?:\snot|n[’']t)\sexist|used\sto\s(?:be|live|hold)|was|were|would)\b"
    r"(?!\s(?:chosen|picked|selected|adopted|added|introduced|kept|preferred|written|split))",
    re.IGNORECASE,
)
# "Rejected: Redis" and "Never use: a, b" go on past their colon.
_DENYING_LABEL = re.compile(
    r"(?i)\b(?:rejected|forbidden|banned|avoid|never|alternatives?|option(?=\s\w:))(?:\s\w+)?:\s$"
)
_CHOICE = re.compile(
    r"(?i)\b(?:cho[os]+e|chosen|pick|prefer|select|favou?r|adopt|opt|went|use|kept|keep|won|stay)"
)


def clause_around(text: str, position: int) -> tuple[int, int]:
    starts = _clause_starts(text)
    after = bisect_right(starts, position)
    return starts[after - 1], starts[after] if after < len(starts) else len(text)


# This is cached because it is called once for each thing that a text mentions.
@lru_cache(maxsize=1)
def _clause_starts(text: str) -> tuple[int, ...]:
    return (0, *(stop.end() for stop in _CLAUSE_END.finditer(without_code(text))))


def stances(text: str) -> list[Stance]:
    """Return the stance of each character of the text."""
    prose = without_code(text)
    found: list[Stance] = []
    is_continued = False
    for end in [*_clause_starts(text)[1:], len(prose)]:
        clause = prose[len(found) : end]
        found += [Stance.DENIED] * len(clause) if is_continued else _of_clause(clause)
        is_continued = _DENYING_LABEL.search(clause) is not None
    return found


def _of_clause(clause: str) -> list[Stance]:
    found: list[Stance] = []
    stance, is_past = Stance.AFFIRMED, False
    outside: list[Stance] = []
    choice = _CHOICE.search(clause)
    for cue in _CUES.finditer(clause):
        found += [stance] * (cue.start() - len(found))
        kind = cue.lastgroup
        if cue[0] == "(":
            outside.append(stance)
        elif cue[0] == ")":
            stance = outside.pop() if outside else stance
        elif kind in ("denies", "past") or (
            kind == "over" and choice and choice.end() <= cue.end()
        ):
            stance, is_past = Stance.DENIED, kind == "past"
        elif kind == "resumes" or (is_past and cue[0].lower() in ("to", "with", "by")):
            stance, is_past = Stance.AFFIRMED, False
        elif kind == "presumes" or (kind == "place" and not is_past and stance == Stance.DENIED):
            stance = Stance.OPEN
        elif kind == "opens":
            stance = min(stance, Stance.OPEN)
    found += [stance] * (len(clause) - len(found))
    for verb in _DENIED_AFTERWARDS.finditer(clause):
        is_bracketed = clause.rfind("(", 0, verb.start()) > clause.rfind(")", 0, verb.start())
        start = clause.rfind("(", 0, verb.start()) if is_bracketed else 0
        found[start : verb.start()] = [Stance.DENIED] * (verb.start() - start)
    return found
