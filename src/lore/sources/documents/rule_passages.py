"""Make a passage of each list item and paragraph, with the headings and lead-ins that limit it.

Nothing here drops prose for its wording. The tables only decide which words stand before a
passage. Entries store a checksum of the result, so a change to a table can end a user's copy.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lore.language.rule_chance import Prose
from lore.language.sentences import sentences
from lore.sources.documents.blocks import Block
from lore.sources.documents.document import Passage
from lore.sources.documents.rule_outline import CROSS, Node, outline
from lore.text.markdown import without_code

# A list that would make a passage longer than this is split into its items.
_LONGEST_JOINED = 600
_COLONS = (":", "\uff1a")
_REFERS_BACK = (
    r"(?i)(?:it|its|this|that|these|those|they|such|otherwise|instead|then|but|however|so|also"
    r"|except\w*|unless|the (?:only )?exception|in (?:that|this|these|those) cases?|if so)\b"
)
_OBLIGES = (
    r"(?i)\b(?:must|shall|should|never|always|do not|don't|avoid|prefer|ensure|use|keep|follow)\b"
)
_FORBIDS = re.compile(
    r"(?i)\b(?:don'?ts?|do not|never|not to|not (?:allowed|permitted)|(?:must|should|may) not|avoid"
    r"|no-?nos|forbidden|prohibited|banned|disallowed|anti-?patterns?|mistakes|bad practices?"
    r"|\w{0,8}(?:禁止|严禁|不要|금지)\w{0,8}|verboten|interdit\w*|prohibido|запрещено)\b"
)
# The nearest heading always stands before a passage. One further up does if it has these.
_LIMITS = (
    r"(?i)[(`/]|\b(?:when|whenever|if|unless|only|except|before|after|while|during|ask first|legacy"
    r"|frontend|front-end|backend|back-end|client|server|python|typescript|javascript|rust|go|java"
    r"|kotlin|swift|ruby|php|sql|css|shell|bash|c|ios|android|windows|tests?|testing|migrations?"
    r"|scripts)\b"
)
_SECTION_LIMIT = (
    r"(?i)(?:these|the following|this section|the rules|everything)\b.{0,40}\bappl(?:y|ies)"
    r"(?: only)? (?:only|to|when|in|if)\b(?! (?:all|every|the (?:whole|entire)))"
    r"|(?:use|apply|follow) (?:these rules|the rules below) (?:only )?(?:when|if)\b"
)
# The statuses with which a document takes back a section or an item.
_WITHDRAWN = re.compile(
    r"(?i)(?:^|[(\[:\u2013\u2014-] ?)\W{0,3}(?:deprecated|obsolete|superseded|outdated|retired"
    r"|archived|withdrawn|no longer (?:appl\w+|used|valid|in \w+)|(?:old|former|previous)(?= \w))"
    r"(?: (?:rules?|conventions?|guid\w+|section|approach|practices?))?"
    r"(?:$|[)\]:,.(]| [(\u2013\u2014-]| (?:by|since|as of|in) )"
    r"|^th(?:is|ese|e following) (?:section|file|document|guide|rules?|conventions?)(?: below)?"
    r" (?:(?:is|are|has been|have been) (?:now )?(?:deprecated|obsolete|outdated|superseded)"
    r"|(?:is |are )?no longer)"
)
# A heading of only these words does not limit its rules.
_GENERIC_WORDS = """
    a about additional agent agents ai all always and any apply architecture are as assistant
    basic below best boundaries changes claude code codebase coding common constraints contributing
    convention conventions core critical design development do don'ts do's dos edit engineering
    essential file files follow following for free gemini general golden good gotchas guidance guide
    guideline guidelines hard here important in instructions invariants is keep key main mandatory
    md mind misc must my non-negotiable non-negotiables note notes of other our patterns please
    points practices preferences principles project quality remember reminders repo repository
    required requirements rule rules should some specific standard standards strict style summary
    the these things this tips to use we workflow working you your security naming formatting error
    handling database logging performance imports agreements commands build instruction overview
    purpose related warning
"""
_GENERIC = frozenset(_GENERIC_WORDS.split())


class _Heading(NamedTuple):
    level: int
    # It is empty for a sentence that limits the rest of its section.
    text: str
    # What it puts before each passage below it.
    lead: str


class _Context(NamedTuple):
    """The headings and lead-ins above a node, and those of them that stand before its text."""

    headings: tuple[str, ...]
    leads: tuple[str, ...]

    def led_by(self, lead: str) -> "_Context":
        lead = _label(lead)[:_LONGEST_JOINED]
        leads = self.leads if _is_generic(lead) else (*self.leads, lead)
        return _Context((*self.headings, lead), leads)


def passages(blocks: Sequence[Block], lines: Sequence[str], is_guide: bool) -> dict[Passage, Prose]:
    """Return a document's passages, each with what the model needs to judge it."""
    is_plain_text = is_guide and not any(block.kind == "heading" for block in blocks)
    found = {}
    for outer, above in _in_sections(outline(blocks, lines), lines, is_plain_text):
        title = above.headings[-1] if above.headings else ""
        for node, context in _parts(outer, above):
            if re.search(r"\w", node.text):
                form = "step" if node.is_numbered else node.kind
                prose = Prose(_marked(node.text), form, context.headings, node.is_lead_in)
                found[Passage(node.line, _after_leads(node, context), title)] = prose
    return found


def _in_sections(
    nodes: Sequence[Node], lines: Sequence[str], is_plain_text: bool
) -> Iterator[tuple[Node, _Context]]:
    """Yield each outermost node with the headings above it."""
    above: list[_Heading] = []
    for node in _without_withdrawn(nodes):
        if node.kind == "heading":
            text = _label(node.text)[:_LONGEST_JOINED]
            above = [each for each in above if each.level < node.depth]
            if not _is_whole_rule(text):
                is_title = node is nodes[0] and not _limits_as_title(text)
                above.append(_Heading(node.depth, text, "" if is_title else text))
                continue
            above.append(_Heading(node.depth, text, ""))
            node = Node("item", text, node.line, 1)
        elif node.kind == "paragraph" and re.match(_SECTION_LIMIT, node.text):
            level = above[-1].level if above else 0
            first, *rest = sentences(node.text)
            listed = _joined(node) if re.search(r"(?:when|if|to|in):$", node.text) else ""
            # A later limit in one section takes the place of an earlier one.
            above = [each for each in above if each.text or not each.lead]
            above.append(_Heading(level, "", _label(listed or first)))
            if listed:
                continue
            node.text = " ".join(rest)
        if is_plain_text and node.children and re.fullmatch(r"For .{1,80}:", node.text):
            # Without headings, "For shell scripts:" opens a section that examples interrupt.
            above = [_Heading(0, _label(node.text), _label(node.text))]
        elif is_plain_text and re.fullmatch(r"[A-Z]\w+(?: \w+){0,3}:?", lines[node.line - 1]):
            above = []
        headings = tuple(each.text for each in above if each.text)
        yield node, _Context(headings, _heading_leads(above))


def _without_withdrawn(nodes: Sequence[Node]) -> Iterator[Node]:
    """Leave out each section that its heading or a banner marks as withdrawn."""
    level, is_withdrawn = 0, False
    for node in nodes:
        if node.kind == "heading" and not (is_withdrawn and node.depth > level):
            level, is_withdrawn = node.depth, bool(_WITHDRAWN.search(_label(node.text)))
        elif node.kind == "paragraph" and _is_banner(node.text):
            is_withdrawn = True
        if not is_withdrawn:
            yield node


def _parts(node: Node, context: _Context) -> Iterator[tuple[Node, _Context]]:
    """Yield a node with the list that completes it, or else the node and each item by itself."""
    text = node.text
    is_lead = bool(node.children) and text.endswith(_COLONS)
    if _WITHDRAWN.search(_words(text) if is_lead else _status_tag(text)):
        return
    if not node.children or (node.kind == "paragraph" and not is_lead and not _is_label(node)):
        yield from ((part, context) for part in _apart_from_example(node))
    elif _is_completed_by_list(node, is_lead) and (whole := _joined(node)):
        yield Node(node.kind, whole, node.line, node.depth, node.is_numbered), context
        return
    else:
        *before, lead = sentences(text) or [""]
        if before and re.match(_REFERS_BACK, lead):
            before, lead = [], text
        own = " ".join(before) if is_lead else text
        yield replace(node, text=own, is_lead_in=not is_lead and _is_label(node)), context
        context = context.led_by(lead)
    for child in node.children:
        yield from _parts(child, context)


def _apart_from_example(node: Node) -> list[Node]:
    """Split off a last sentence that introduces a code block. It is cited by that block's line."""
    if not node.text.endswith(_COLONS):
        return [node]
    *before, last = sentences(node.text)
    last = re.sub(r"(?i),? (?:for example|e\.g\.|like (?:so|this)),?:$|:$", "", last)
    if before and node.code_line:
        lead_in = replace(node, text=last, line=node.code_line, is_lead_in=True)
        return [replace(node, text=" ".join(before)), lead_in]
    return [replace(node, text=" ".join([*before, last]), is_lead_in=not before)]


def _is_completed_by_list(node: Node, is_lead: bool) -> bool:
    """Say whether the children are the rest of the node's sentence, and do not stand alone."""
    words = len(node.text.split())
    if not is_lead:
        is_sentence = not (_is_label(node) or _is_generic(node.text))
        return words > 2 and (_obliges(node.text) or is_sentence)
    if words < 3 or _is_generic(node.text) or not _obliges(node.text):
        return False
    is_choice = re.search(r"(?i)\b(?:one of|either|order)\b", node.text)
    stand_alone = any(child.kind == "row" or _obliges(child.text) for child in node.children)
    return bool(is_choice) or not stand_alone


def _joined(node: Node) -> str:
    """Return a node and all below it as one text, or nothing if that is too long."""
    kept = [child for child in node.children if not _WITHDRAWN.search(_status_tag(child.text))]
    parts = [_joined(child) if child.children else _marked(child.text) for child in kept]
    if not all(parts) or any(part.endswith(":") for part in parts):
        return ""
    own = node.text if node.text.endswith((".", *_COLONS)) else f"{node.text}:"
    whole = f"{own} {'; '.join(part.rstrip('.;,') for part in parts)}"
    return whole if parts and len(whole) <= _LONGEST_JOINED else ""


def _after_leads(node: Node, context: _Context) -> str:
    # Stored checksums were made with a space after each ideographic full stop.
    text = re.sub("。 ?", "。 ", _marked(node.text)).rstrip()
    # "Don't: Never ..." would read as a double negative, and a tick undoes a prohibition.
    is_signed = _FORBIDS.match(_words(text)) or re.match("[✅✓✔]|No ", node.text)
    leads = [lead for lead in context.leads if not (is_signed and _is_bare_prohibition(lead))]
    return ": ".join((*dict.fromkeys(leads), text))


def _heading_leads(above: Sequence[_Heading]) -> tuple[str, ...]:
    """Return the nearest heading that names a subject, and those above it that set a limit."""
    named = [each.lead for each in above if not _is_generic(each.lead)]
    outer = [lead for lead in named[:-1] if re.search(_LIMITS, lead) or _forbids(lead)]
    return (*outer, *named[-1:])


def _label(text: str) -> str:
    """Return a heading or a lead-in without its number, its symbols and its colon."""
    bare = re.sub(r"^[^\w`(\[\"'./*@]+|^\d[\d.]*[.)]? ", "", text).rstrip(":\uff1a. ")
    return f"Don't ({bare})" if re.match(CROSS, text) and not _FORBIDS.search(bare) else bare


def _marked(text: str) -> str:
    """Put into words what a cross before a rule means, and drop any other symbol there."""
    bare = re.sub(r"^[^\w`(\[\"'./*@<$#~-]+", "", text)
    is_negative = _FORBIDS.match(_words(bare)) or re.match(r"(?i)no\b|bad\b|wrong\b", bare)
    return f"Don't: {bare}" if re.match(CROSS, text) and not is_negative else bare


def _words(text: str) -> str:
    """Return a text without its code, its quotations and the symbols before its first word."""
    words = re.sub(r'"[^"]{1,200}"', "X", without_code(text, "X")).replace("\u2019", "'")
    return re.sub(r"^[\W\d_]+", "", words)


def _status_tag(text: str) -> str:
    """Return where an item would be marked as withdrawn: a tag before it, or an aside after it."""
    tag = re.match(r"\W{0,3}\w+(?:$|[)\]:])", text)
    aside = re.search(r"\((?:obsolete|withdrawn|superseded|no longer appl)[^()]*\)\.?$", text)
    found = tag or aside
    return found[0] if found else ""


def _is_banner(text: str) -> bool:
    """Say whether a paragraph withdraws its whole section, and not just the list below it."""
    is_about_itself = text == "Deprecated" or re.match(r"(?i)deprecated: .{0,20}`", text)
    return bool(_WITHDRAWN.match(_words(text))) and not text.endswith(":") and not is_about_itself


def _is_label(node: Node) -> bool:
    """Say whether a few words without a full stop stand above a list, as its heading."""
    return bool(node.children) and len(node.text.split()) <= 6 and not node.text.endswith(".")


def _is_whole_rule(heading: str) -> bool:
    opens = re.match(r"(?i)(?:never|always|do not|don't|prefer|avoid|use) (?!do\b)", heading)
    points_ahead = re.search(r"(?i)\b(?:following|below|this|these)\b", heading)
    return bool(opens) and len(heading.split()) >= 4 and not points_ahead


def _limits_as_title(text: str) -> bool:
    return bool(re.search(r"(?i)^(?:when|if)\b|\bonly\b|\(.*/", text) or _forbids(text))


def _is_generic(heading: str) -> bool:
    words = re.findall(r"[^\W\d][\w'-]*", heading.lower().replace("\u2019", "'"))
    return not re.search(r"[`\d]", heading) and _GENERIC.issuperset(words)


def _obliges(text: str) -> bool:
    return bool(re.search(_OBLIGES, _words(text)))


def _forbids(lead: str) -> bool:
    is_mixed = re.search(r"(?i)\bdo'?s? ?(?:and|&|/|vs\.?) ?do", lead.replace("\u2019", "'"))
    return bool(_FORBIDS.search(_words(lead))) and not is_mixed


def _is_bare_prohibition(lead: str) -> bool:
    return _forbids(lead) and _is_generic(_FORBIDS.sub("", lead).replace("What", ""))
