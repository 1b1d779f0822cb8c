"""Apply the fitted model. `make fit` rebuilds its tables from the rows in benchmarks/model/."""

import json
import os
import re
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from math import exp

from lore.language.subjects import languages_of
from lore.language.words import code_names, cues
from lore.statement import Statement
from lore.text.markdown import without_code

FILE = os.path.join(os.path.dirname(__file__), "model.json")
# A word that is less rare than this is in too many files to say that a statement is about one.
_TELLING = 0.4
_FIRM = r"(?i)\b(?:never|must|always|do not|don't|forbidden)\b|禁止|必须|不得|不要|금지"
# Below this chance of lasting, a line is called one-off.
ONE_OFF = 0.35
# The chance for a line in a language that the weights do not cover.
_UNJUDGED = 0.8
_MOST_WORDS = 60
_MOST_OF_PROSE, _MOST_CHARACTERS = 80, 2000
# Chinese, Japanese and Korean are counted in pairs of characters, which needs no dictionary.
_EASTERN = "\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af"
_WORD = rf"(?=([{_EASTERN}]{{2}}))|([^\W\d_{_EASTERN}]+)"
# The wide classes are slow to compile, and most text has no need of them.
_ASCII_WORD = "()([A-Za-z]+)"
_OCCASION = (
    r"pass|slice|task|change|changes|commit|pr|pull request|patch|step|phase|round|batch|turn|"
    r"session|iteration|milestone|wave|lane|story|sprint|fix|hotfix|cleanup|refactor|diff|branch|"
    r"checkout|environment|workspace|worktree|machine|release|follow-up|increment|ticket|issue|run"
)
# Ways of speaking that have too many spellings for each to be learned as words.
_PHRASES = {
    "this change": rf"\b(?:this|the current|that|one|the same|a single) (?:\S+ )?(?:{_OCCASION})\b",
    "a request": (
        r"\b(?:users?|owner|reviewer|operator|task|issue|plan|goal|request|feedback|scope)"
        r"(?: \w+ly)? (?:request|ask|want|requir|said|told|demand|prefer|instruct|specif|approv)"
    ),
    "requested": r"\b(?:requested|asked|user's|approved plan|acceptance)\b",
    "git work": (
        r"\b(?:commit(?:s|ted|ting)?|rebas\w+|cherry-pick\w*|squash\w*|amend\w*|force-push\w*"
        r"|worktree|working tree|dirty|untracked|unstaged|origin/\w+|merge conflicts?)\b"
    ),
    "size of change": (
        r"\b(?:scope[ds]?|small(?:er|est)?|minimal|narrow(?:er|ly)?|broad(?:er|en\w*)?|wide[nr]\w*"
        r"|larger?|churn|reviewable|invasive|unrelated|overkill|too (?:much|big|risky))\b"
    ),
    "no additions": (
        r"\b(?:no|without|avoid|not)\b[\w /,-]{0,30}\bnew (?:\w+ )?dependenc"
        r"|\bno [\w/ ]{3,30} changes|\bwithout (?:chang|touch|alter|add|introduc|break)ing"
    ),
    "doing less": (
        r"^(?:leav|keep|wait|defer|skip|ignor|only|just|patch|continu)|^\w+ only|only ?[:|]"
    ),
    "doing more": r"^(?:rewrit|refactor|rebuild|redesign|rework|implement|migrat|split|bundl)",
    "that day": (
        r"\b(?:currently|already|today|yet|for now|at this (?:time|point|stage)|unavailable"
        r"|not (?:installed|available)|locally|later|now|deferred|follow-?up|temporar\w+)\b"
    ),
    "a ticket": r"#[0-9]+|\b(?:issue|task|story|phase|milestone|wave|step) [a-z]?[0-9]",
    "a release": r"\bv?[0-9]+\.[0-9]+\.[0-9]+\b|\b(?:feat|fix|codex|feature)/|\b[0-9a-f]{7,40}\b",
    "change nothing else": r"\b(?:preserv|keep|retain)\w*(?: \w+)? (?:existing|current)|unchanged",
    "the past": r"\b(?:was|were|had|did|needed|failed|caused|showed|reported|exposed|left)\b",
    "an order": r"^(?:never|always|do not|don't|avoid|prefer)\b",
    "an obligation": r"\b(?:must|never|always|cannot|only|requires?)\b",
    "a harm": (
        r"\b(?:break\w*|leak\w*|race[sd]?|corrupt\w*|deadlock\w*|crash\w*|los[et]s?|unsafe|stale"
        r"|bypass\w*|expos\w+|silent\w*|brittle|drift\w*|duplicat\w+|inconsisten\w+|insecure)\b"
    ),
}


@cache
def tables() -> dict[str, dict[str, float]]:
    with open(FILE, encoding="utf-8") as file:
        found: dict[str, dict[str, float]] = json.load(file)
    return found


def weighed(table: str, signals: Mapping[str, float]) -> float:
    """Add up the signals by their weights. The weight under the empty name always counts."""
    weights = tables()[table]
    return weights.get("", 0) + sum(weights.get(name, 0) * value for name, value in signals.items())


def chance(table: str, signals: Mapping[str, float]) -> float:
    """Return a logistic score from 0 to 1."""
    return 1 / (1 + exp(-max(weighed(table, signals), -30)))


def prose_words(text: str) -> list[str]:
    """Return the words that the tables know a sentence by. Quoted code is the one word `CODE`."""
    prose = without_code(text[:_MOST_CHARACTERS], "CODE")
    found = re.findall(_ASCII_WORD if prose.isascii() else _WORD, prose)[:_MOST_OF_PROSE]
    return [pair or (word if word == "CODE" else word.lower()) for pair, word in found]


def rarity(cue: str) -> float:
    """Return from near 0 for a word that most source files have, to 1 for one that few do."""
    return tables()["rarity"].get(cue, 1.0)


def telling_cues(text: str) -> set[str]:
    return {cue for cue in cues(text) if rarity(cue) >= _TELLING}


def lasts(kind: str, text: str) -> float:
    """Return the chance that a line is still worth knowing months later, for another task."""
    if len(re.findall(r"[^\W\x00-\u024f]", text)) > len(re.findall("[A-Za-z]+", text)) * 2:
        return _UNJUDGED
    return chance("lasts", lasting_signals(kind, text))


def is_one_off(key: str, value: str, bar: float = ONE_OFF) -> bool:
    """Say whether a trailer seems to speak only of its own commit."""
    return lasts(key.lower(), value) < bar


def lasting_signals(kind: str, text: str) -> dict[str, float]:
    """Return the line's kind, its words and word pairs, and the ways of speaking that it shows."""
    lowered = text[:1000].lower().replace("’", "'")
    words = ["^", *re.findall(r"[a-z]+", lowered)[:_MOST_WORDS]]
    signals = dict.fromkeys([*words[1:], *map(" ".join, pairwise(words))], 1.0)
    shown = [name for name, phrase in _PHRASES.items() if re.search(phrase, lowered)]
    if code_names(text):
        shown.append("a name")
    # These are surer signs than one word, and a larger value lets the fit trust them more.
    signals.update((f"{prefix}:{name}", 2) for name in shown for prefix in ("", kind))
    signals[f"{kind}:"] = 2
    return signals


def prepared(statement: Statement) -> Statement:
    """Fill in what judging needs to know of a statement's words, so that no brief works it out."""
    text = statement.text
    quoted = [each.removesuffix("()") for each in text.split("`")[1:-1:2] if " " in each.strip()]
    return statement._replace(
        cues=" ".join(sorted(telling_cues(text))),
        names="\n".join(dict.fromkeys([*code_names(text), *quoted])),
        languages=languages_of(text),
        is_firm=bool(re.search(_FIRM, text)),
    )
