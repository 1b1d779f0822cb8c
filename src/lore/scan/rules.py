"""The rules that a project wrote down for its contributors and its agents."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lore.errors import LoreError
from lore.formats.bank.candidate import COMFORTABLE_ENTRY
from lore.formats.platforms.mirror import MIRROR_TARGETS
from lore.scan import rule_words as words
from lore.scan.facts import Spot
from lore.scan.prose import (
    Document,
    Passage,
    code_as_word,
    continuing,
    finished,
    read_document,
    sentences,
)
from lore.scan.statements import Statement
from lore.scan.survey import Survey
from lore.text.globs import split_globs

_AGENT_FILE = (
    r"(?:(.+)/)?(?:AGENTS?|CLAUDE|GEMINI)\.md"
    r"|(?:\.(?:cursor|claude|continue|windsurf|devin)/rules|\.clinerules|\.github/instructions)"
    r"/.+\.(?:mdc?|txt)"
)
_GUIDE = (
    r"(?i)(?:\.github/|docs?/(?:source/)?)?(?:contributing|hacking|style_?-?guide)"
    r"(?:\.(?:md|markdown|rst|txt))?"
)
_LABEL = r"(?i)^(?:note|important|critical|warning|rule|tip|remember|nb)\b[:!] *"
_LONGEST_TOPIC = 5


class WrittenRule(NamedTuple):
    statement: Statement
    # Where it holds, if its file says so: a folder, or globs.
    folder: str
    globs: tuple[str, ...]
    is_for_agents: bool
    weight: int


def read_rules(survey: Survey, warn: Callable[[str], None]) -> list[WrittenRule]:
    """The firmest and most concrete come first."""
    found: list[WrittenRule] = []
    for path in survey.tree.files:
        nested = re.fullmatch(_AGENT_FILE, path)
        is_for_agents = bool(nested) or path in MIRROR_TARGETS
        if not (is_for_agents or re.fullmatch(_GUIDE, path)) or survey.is_incidental(path):
            continue
        folder = (nested[1] or "") if nested and path not in MIRROR_TARGETS else ""
        try:
            document = read_document(path, survey.tree.text(path))
        except LoreError as error:
            warn(str(error))
            continue
        if folder.startswith(".") or (globs := _globs(document)) is None:
            continue
        earlier: Counter[tuple[str, ...]] = Counter()
        for passage in document.passages:
            for text, weight in _rules_in(passage, document.title, is_for_agents):
                statement = Statement(text, "CONV", Spot(path, passage.line))
                # So that one long section does not fill the draft.
                crowding = earlier[passage.headings] // 3
                found.append(
                    WrittenRule(statement, folder, globs, is_for_agents, weight - crowding)
                )
                earlier[passage.headings] += 1
    return sorted(found, key=lambda rule: (bool(rule.folder), -rule.weight))


def _globs(document: Document) -> tuple[str, ...] | None:
    """None for a file that an agent loads only on request: its rules hold for some task."""
    settings = document.front_matter
    if settings.get("alwaysapply") == "true" or settings.get("trigger") == "always_on":
        return ()
    given = settings.get("globs") or settings.get("paths") or settings.get("applyto")
    if not given:
        return None if "alwaysapply" in settings or "trigger" in settings else ()
    listed = ",".join(map(str, given)) if isinstance(given, list) else str(given)
    globs = tuple(filter(None, (glob.strip(" []\"'") for glob in split_globs(listed))))
    return () if {"**", "**/*", "*"} & set(globs) else globs


def _rules_in(passage: Passage, title: str, is_for_agents: bool) -> Iterator[tuple[str, int]]:
    headings = [_bare(h) for h in passage.headings if h != title or re.search(words.NEGATIVE, h)]
    lead_ins = [_bare(sentences(text)[-1]) for text in passage.lead_ins if _announces(text)]
    if passage.kind == "row" or any(re.search(words.OFF_TOPIC, text) for text in headings):
        return
    if any(re.search(words.BOILERPLATE, text) for text in lead_ins):
        return
    label, text = _labelled(passage.text)
    context = [*headings, *lead_ins, *filter(None, [label])]
    parts = sentences(text)
    for number, sentence in enumerate(parts):
        is_last = number == len(parts) - 1
        if is_last and passage.leads_on and not sentence.endswith((".", "!", "。")):
            return
        # What follows a condition may hold only under it.
        if number and re.search(rf"{words.CONDITION}|\?$", parts[number - 1]):
            return
        is_opening = number == 0 and passage.kind != "quote"
        rule = _with_polarity(_tidy(sentence), context, passage.text) if sentence else None
        if not rule or not (weight := _weight(rule, passage, is_opening, is_for_agents)):
            continue
        if not is_last and re.match(rf"{words.EXCEPTION}|.* instead\.$", parts[number + 1]):
            rule = f"{finished(rule)} {parts[number + 1]}"
        whole = _in_context(rule, context)
        if whole and len(whole) < COMFORTABLE_ENTRY and not whole.endswith(":"):
            yield finished(whole), weight
            return


def _announces(lead_in: str) -> bool:
    """A paragraph that ends in a full stop merely comes before its list."""
    return not lead_in.endswith((".", "!"))


def _bare(heading: str) -> str:
    """Less its number, its emoji, its aside and its colon."""
    mark = "Never" if re.fullmatch(r"[❌🚫]\W*", heading) else heading
    return re.sub(r"^(?:[^\w`]|[0-9]+[.)]|[0-9.]+ )+| *\([^()`]*\)|[^\w`)]+$", "", mark)


def _labelled(text: str) -> tuple[str, str]:
    """`Errors: wrap them` has a label, and `Never do this: it breaks` has none."""
    text = re.sub(_LABEL, "", re.sub(r"^(?:\[[ xX]\]|\[![A-Z]+\]|[^\w`\"'(@./])+", "", text))
    found = re.match(r"([\w'’/&-]+(?: [\w'’/&-]+){0,2}): +(?=\S)", text)
    is_label = found and (" " not in found[1] or not re.search(words.FIRM, found[1]))
    return (found[1], text[found.end() :]) if found and is_label else ("", text)


def _tidy(sentence: str) -> str:
    sentence = re.sub(r"(?i)^please,? |(?<=, )please | \((?:see|cf)\b[^()]*\)", "", sentence)
    return sentence[0].upper() + sentence[1:] if re.match(r"[a-z']+ ", sentence) else sentence


def _with_polarity(sentence: str, context: list[str], written: str) -> str | None:
    """Under "Never:", an item means the opposite of what it says."""
    negative = [
        text
        for text in context
        if re.search(words.NEGATIVE, text) and not re.search(words.BOTH_WAYS, text)
    ]
    if not (negative or written.startswith(("❌", "🚫"))) or re.search(words.PROHIBITION, sentence):
        return sentence
    is_order = re.match(rf"(?i){words.VERB} ", sentence) and written.endswith(sentence[1:])
    plain = r"(?i)(?:you )?(?:must |should )?(?:never|do not|don['’]?ts?|not)(?: do)?"
    if is_order and context and re.fullmatch(plain, context[-1]):
        return f"Never {continuing(sentence)}"
    return None


def _weight(sentence: str, passage: Passage, is_opening: bool, is_for_agents: bool) -> int:
    """0 for what is no rule, or not worth a line."""
    prose = code_as_word(sentence)
    has_code, is_firm = prose != sentence, bool(re.search(words.FIRM, prose))
    is_technical = bool(re.search(words.TECHNICAL, prose))
    is_mild = bool(re.search(words.MILD, prose))
    is_order = bool(re.match(words.ORDER, prose)) and is_opening
    # Orders in running text or in numbered steps are mostly a tutorial's.
    is_order &= passage.kind == "bullet" or (is_for_agents and passage.kind == "paragraph")
    is_short = len(prose.split()) < (3 if has_code or is_firm else 4) and prose.isascii()
    if (
        not (is_firm or is_order or (is_mild and is_opening))
        or is_short
        or sentence.endswith((":", ",", "…", "..."))
        or "`" in prose
        or prose.count("(") != prose.count(")")
        or re.search(words.DEPENDENT, prose)
        or re.search(words.BOILERPLATE, sentence)
        or (re.search(words.PLATITUDE, prose) and not has_code)
        or not (is_technical or is_for_agents)
    ):
        return 0
    is_ban = bool(re.search(rf"{words.PROHIBITION}|, (?:not|never) ", prose))
    return 1 + 2 * is_firm + is_ban + has_code + is_technical + (len(prose.split()) < 25)


def _in_context(sentence: str, context: list[str]) -> str | None:
    """With the condition or the subject that it stood under. None if that is too long to carry."""
    for text in reversed(context):
        prose = code_as_word(text).lower()
        terms = [term for term in re.findall(r"[\w'-]+", prose) if term not in words.GENERAL]
        if re.match(words.EXCEPTION, text):
            return None
        if not terms or re.search(words.NEGATIVE, text):
            continue
        if re.match(words.CONDITION, text):
            condition = text.partition(",")[0]
            if len(condition.split()) > 8 or re.search(words.DEPENDENT, code_as_word(condition)):
                return None
            return f"{condition}: {_after_colon(sentence)}"
        if len(prose.split()) > _LONGEST_TOPIC:
            if re.search(r"\b(?:rules|guidelines|conventions|standards|principles)\b", prose):
                continue
            return None
        # "The tier" needs the heading that says which tiers; "tests" does not need "Testing".
        said = re.sub(r"\bthe \w+ \w+", "", sentence.lower())
        if any(term[:4] in said for term in terms):
            return sentence
        return f"{text}: {_after_colon(sentence)}"
    return sentence


def _after_colon(sentence: str) -> str:
    """A first word that may be a name keeps its capital."""
    plain = rf"(?i)(?:{words.VERB}|never|always|do|don|avoid|prefer|all|every|no|if|when|the|we)\b"
    return continuing(sentence) if re.match(plain, sentence) else sentence
