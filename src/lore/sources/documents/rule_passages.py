"""Pick the statements of rules out of a document, each with the words that limit it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore.sources.documents import rule_wording as wording
from lore.sources.documents.blocks import Block
from lore.sources.documents.document import Passage
from lore.sources.documents.rule_outline import Node, outline
from lore.sources.documents.rule_wording import CROSS, FIRM, FORBIDS, force, prose, sentences

LONGEST_RULE = 600
_LONGEST_LEAD = 250
_REFERS_BACK = (
    r"(?i)(?:it|its|this|that|these|those|they|such|otherwise|instead|then|but|however|so|also"
    r"|except\w*|unless|the (?:only )?exception|in (?:that|this|these|those) cases?|if so)\b"
)
_EXCEPTION = r"(?i)\b(?:except\w*|unless|however|does not apply|only applies)\b"
_POINTS_AHEAD = (
    r"(?i)\b(?:following|follows|below|like (?:this|so)|th(?:is|ese) \w+|here)\b"
    r"|\b(?:with|using|use|run|via|by|as|like|to|is|are|be|this|these|example|format|pattern"
    r"|commands?|of|add|do|call|write|include|e\.g\.)[:.]?$"
)
_SECTION_LIMIT = (
    r"(?i)(?:these|the following|this section|the rules|everything)\b.{0,40}\bappl(?:y|ies)"
    r"(?: only)? (?:only|to|when|in|if)\b(?! (?:all|every|the (?:whole|entire)))"
    r"|(?:use|apply|follow) (?:these rules|the rules below) (?:only )?(?:when|if)\b"
)
# "`make test`: run the tests", and "Run the tests: `make test`".
_GLOSSARY = r"(?:`[^`]+`|[\w.-]*/[\w./-]*)(?: \([^()]*\))?(?::| [-#\u2013\u2014→]+) "
_COMMAND = r"[^`]{1,60}(?::| with| using| via| [-\u2013\u2014]) `[^` ]+ [^`]+`(?: \(.*\))?\.?$"
_NAMED_COMMAND = r"(?i)(?:run|lint|format|test|build|check|type|install)[\w -]{0,30}: `\w+ "
_RULE_COLUMNS = r"(?i)\b(?:rules?|conventions?|do|don't|avoid|instead|prefer\w*|never|wrong|bad)\b"


class _Context(NamedTuple):
    headings: list[str]
    # The headings and lead-ins to put before a rule.
    leads: tuple[str, ...]
    is_guide: bool
    is_english: bool

    def led_by(self, lead: str) -> "_Context":
        lead = _label(lead)
        inner = self._replace(headings=[*self.headings, lead])
        return inner if wording.is_generic(lead) else inner._replace(leads=(*self.leads, lead))


def passages(blocks: Sequence[Block], lines: Sequence[str], is_guide: bool) -> list[Passage]:
    is_english = wording.is_english(" ".join(b.text for b in blocks if b.kind != "code"))
    is_plain_text = is_guide and not any(block.kind == "heading" for block in blocks)
    found: list[Passage] = []
    # The headings above, as their level, their text and the lead that they give to a rule.
    above: list[tuple[int, str, str]] = []
    skipped_level: int | None = None
    for at, node in enumerate(outline(blocks, lines)):
        if node.kind == "heading":
            if skipped_level is not None and node.depth > skipped_level:
                continue
            text = _label(node.text)
            above = [each for each in above if each[0] < node.depth]
            above.append((node.depth, text, text if at or _limits_as_title(text) else ""))
            is_skipped = wording.WITHDRAWN.search(text) or (at and wording.NOT_RULES.search(text))
            skipped_level = node.depth if is_skipped else None
            if is_skipped or not _is_rule_heading(text):
                continue
            node, above[-1] = Node("item", text, node.line, 1), (node.depth, text, "")
        if skipped_level is not None:
            continue
        level = above[-1][0] if above else 0
        if node.kind == "paragraph" and _is_banner(node):
            skipped_level = level
            continue
        if node.kind == "paragraph" and re.match(_SECTION_LIMIT, node.text):
            # A later limit in one section takes the place of an earlier one.
            above = [each for each in above if each[1] or not each[2]]
            is_open_ended = re.search(r"(?:when|if|to|in):$", node.text)
            limit = _with_children(node) if is_open_ended else sentences(node.text)[0]
            above.append((level, "", _label(limit)))
            if is_open_ended:
                continue
            node.text = " ".join(sentences(node.text)[1:])
        if is_plain_text and node.children and re.fullmatch(r"For .{1,80}:", node.text):
            # Without headings, "For shell scripts:" opens a section that examples interrupt.
            above = [(0, _label(node.text), _label(node.text))]
        elif is_plain_text and re.fullmatch(r"[A-Z]\w+(?: \w+){0,3}:?", lines[node.line - 1]):
            above = []
        headings = [text for _, text, _ in above if text]
        context = _Context(headings, _heading_leads(above), is_guide, is_english)
        title = headings[-1] if headings else ""
        found += [Passage(line, text, title) for line, text in _rules(node, context)]
    return found


def _label(text: str) -> str:
    """A heading or a lead-in without its number, its symbols and its colon."""
    bare = re.sub(r"^[^\w`(\[\"'./*@]+|^\d[\d.]*[.)]? ", "", text).rstrip(":\uff1a. ")
    return f"Don't ({bare})" if re.match(CROSS, text) and not FORBIDS.search(bare) else bare


def _limits_as_title(text: str) -> bool:
    return bool(re.search(r"(?i)^(?:when|if)\b|\bonly\b|\(.*/", text) or _forbids(text))


def _is_rule_heading(text: str) -> bool:
    opens = re.match(r"(?i)(?:never|always|do not|don't|prefer|avoid|use) (?!do\b)", text)
    return bool(opens) and len(text.split()) >= 4 and not re.search(_POINTS_AHEAD, text)


def _is_banner(node: Node) -> bool:
    """Whether a paragraph withdraws its whole section, and not just the list below it."""
    found = wording.WITHDRAWN.match(prose(node.text))
    is_own_text = node.text == "Deprecated" or re.match(r"(?i)deprecated: .{0,20}`", node.text)
    return bool(found) and not node.text.endswith(":") and not is_own_text


def _heading_leads(above: list[tuple[int, str, str]]) -> tuple[str, ...]:
    """The nearest heading that names a subject, and those above it that set a limit."""
    named = [lead for _, _, lead in above if not wording.is_generic(lead)]
    outer = [
        lead
        for lead in named[:-1]
        if wording.LIMITS.search(lead) or re.search("[(`/]", lead) or _forbids(lead)
    ]
    return (*outer, *named[-1:])


def _forbids(lead: str) -> bool:
    is_mixed = re.search(r"(?i)\bdo'?s? ?(?:and|&|/|vs\.?) ?do", lead.replace("\u2019", "'"))
    return bool(FORBIDS.search(prose(lead))) and not is_mixed


def _rules(node: Node, context: _Context) -> Iterator[tuple[int, str]]:
    text = node.text
    is_lead = bool(node.children) and text.endswith((":", "\uff1a"))
    if wording.WITHDRAWN.search(prose(text) if is_lead else _edges(text)) or (
        node.children and len(text) < 40 and wording.NOT_RULES.search(_label(text))
    ):
        return
    if node.kind == "paragraph" and not is_lead and not _is_label(node):
        yield from _stated(node, text, context)
        for child in node.children:
            yield from _rules(child, context)
    elif not node.children:
        yield from _stated(node, text, context)
    elif (whole := _with_children(node)) and _completes(node, is_lead):
        yield from _stated(Node(node.kind, whole, node.line, 0, node.is_numbered), whole, context)
    else:
        *before, lead = sentences(text) or [""]
        if before and re.match(_REFERS_BACK, lead):
            before, lead = [], text
        yield from _stated(node, " ".join(before) if is_lead else text, context)
        if len(lead) <= _LONGEST_LEAD and not (force(lead) and _is_about_agents(lead)):
            for child in node.children:
                yield from _rules(child, context.led_by(lead))


def _is_about_agents(lead: str) -> bool:
    return wording.is_idle(lead) and not wording.is_generic(lead) and "follow" not in lead.lower()


def _edges(text: str) -> str:
    """The places where a rule is marked as withdrawn: a tag before it, or an aside after it."""
    tag = re.match(r"\W{0,3}\w+(?:$|[)\]:])", text)
    aside = re.search(r"\((?:obsolete|withdrawn|superseded|no longer appl)[^()]*\)\.?$", text)
    return tag[0] if tag else aside[0] if aside else ""


def _is_label(node: Node) -> bool:
    """A few words without a full stop above a list are its heading."""
    return bool(node.children) and len(node.text.split()) <= 6 and not node.text.endswith(".")


def _with_children(node: Node) -> str:
    """The item and all below it as one text. It is empty if that is too long."""
    kept = [child for child in node.children if not wording.WITHDRAWN.search(_edges(child.text))]
    parts = [_with_children(child) if child.children else _marked(child.text) for child in kept]
    if not all(parts) or any(part.endswith(":") for part in parts):
        return ""
    own = node.text if node.text.endswith((":", ".", "\uff1a")) else f"{node.text}:"
    whole = f"{own} {'; '.join(part.rstrip('.;,') for part in parts)}"
    return whole if parts and len(whole) <= LONGEST_RULE else ""


def _completes(node: Node, is_lead: bool) -> bool:
    """Whether the children are the rest of the node's rule, and not rules of their own."""
    if not force(node.text) or wording.is_generic(node.text) or (_is_label(node) and not is_lead):
        return node.kind == "item" and force(node.text) == FIRM and len(node.text.split()) > 2
    if node.kind == "item" and not is_lead:
        return True
    is_choice = re.search(r"(?i)\b(?:one of|either|order)\b", node.text)
    is_bare = len(node.text.split()) < 3 and node.kind == "paragraph"
    has_rules = any(force(child.text) or child.kind == "row" for child in node.children)
    return bool(is_choice) or not (has_rules or is_bare)


def _marked(text: str) -> str:
    """Put into words what a cross before a rule means."""
    bare = re.sub(r"^[^\w`(\[\"'./*@<$#~-]+", "", text)
    is_negative = FORBIDS.match(prose(bare)) or re.match(r"(?i)no\b|bad\b|wrong\b", bare)
    return f"Don't: {bare}" if re.match(CROSS, text) and not is_negative else bare


def _stated(node: Node, text: str, context: _Context) -> Iterator[tuple[int, str]]:
    text = _standing_alone(_marked(text), node)
    if not text or wording.is_idle(text) or not _is_rule(node, text, context):
        return
    is_filtered = context.is_guide and context.is_english
    if is_filtered and not wording.is_about_code(text, context.headings):
        return
    # "Don't: Never ..." would read as a double negative, and a tick undoes a prohibition.
    is_signed = FORBIDS.match(prose(text)) or re.match("[✅✓✔]|No ", node.text)
    leads = [lead for lead in context.leads if not (is_signed and _is_bare_prohibition(lead))]
    yield node.line, ": ".join((*dict.fromkeys(leads), text))


def _is_bare_prohibition(lead: str) -> bool:
    return _forbids(lead) and wording.is_generic(FORBIDS.sub("", lead).replace("What", ""))


def _standing_alone(text: str, node: Node) -> str:
    """The text without what only announces an example, and cut to its rules if it is long."""
    parts = sentences(text)
    if parts and (text.endswith((":", "\uff1a")) or node.is_before_code):
        last = re.sub(r"(?i),? (?:for example|e\.g\.|like (?:so|this)),?:$|:$", "", parts.pop())
        is_whole = not text.endswith(":") or len(last.split()) > (3 if force(last) == FIRM else 9)
        if is_whole and not re.search(_POINTS_AHEAD, last):
            parts.append(last)
    if len(text) <= LONGEST_RULE:
        return " ".join(parts)
    following = [*parts[1:], ""]
    kept = [
        part
        for part, after in zip(parts, following, strict=True)
        if force(part) and not re.match(_REFERS_BACK, part) and not re.match(_REFERS_BACK, after)
    ]
    has_lost_limit = any(re.search(_EXCEPTION, part) for part in parts if part not in kept)
    has_lost_limit |= parts[0] not in kept and bool(re.match(r"(?:When|If|For|In) ", parts[0]))
    whole = " ".join(kept)
    return "" if has_lost_limit or len(whole) > LONGEST_RULE else whole


def _is_rule(node: Node, text: str, context: _Context) -> bool:
    strength = force(text)
    nearest = context.headings[-1] if context.headings else ""
    is_listed = node.kind != "paragraph"
    if is_listed and (_forbids(nearest) or force(nearest) == FIRM) and len(nearest.split()) < 25:
        return not node.is_numbered or strength > 0 or _forbids(nearest)
    if strength == FIRM:
        return len(text.split()) > 1 or not text.isascii()
    if node.kind == "row":
        return bool(re.search(_RULE_COLUMNS, node.columns))
    if re.match(_GLOSSARY, text) or re.match(_NAMED_COMMAND, text):
        return False
    is_rule_section = bool(wording.RULE_SECTION.search(nearest))
    if is_rule_section and not wording.HOW_TO.search(nearest):
        return bool(strength) or (is_listed and len(text.split()) > 2)
    if re.match(_COMMAND, text) or any(map(wording.HOW_TO.search, context.headings[-2:])):
        return False
    if not context.is_english:
        return bool(strength) or (is_listed and not context.is_guide and len(prose(text)) > 11)
    return bool(strength) and not node.is_numbered
