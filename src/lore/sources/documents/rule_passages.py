"""Make a passage of each list item, paragraph and table row, with the words that limit it.

Entries store a checksum of the result, so a change to it can end a user's copy.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lore.language.contradiction import forbids
from lore.language.rule_chance import Prose
from lore.language.sentences import sentences
from lore.language.words import cues
from lore.sources.documents.adr_words import CROSSES, ENDED
from lore.sources.documents.document import Passage
from lore.sources.documents.rule_outline import COLONS, STOPS, TICKS, Node

# A list that would make a passage longer than this is split into its items.
_LONGEST_JOINED = 600
# An item's own paragraphs stay together for longer, since they rarely stand alone.
_LONGEST_ITEM = 1500
# A closed sentence that is longer than this explains its list, and does not limit it.
_LONGEST_CONDITION, _LONGEST_LEAD = 120, 300
# A second heading stands before a passage only while all that does so is this short.
_LONGEST_CHAIN = 80
_MOST_LABEL_WORDS = 8
# A heading of only these words is left out for brevity, since it could stand above any rule.
_ANY_RULES = frozenset(
    """agent agents and best code coding conventions critical edit for free general guidelines
    important instructions key my notes practices principles project rules standards style
    """.split()  # noqa: SIM905
)
# Like a ban, such a heading changes what all below it means, even as the title or from far above.
_TURNS = r"(?i)anti-?pattern|mistake|prohibit|bad practice|^when\b|\bonly\b"
# A document takes back a part by a status: beside its heading, as a tag, or in a banner. After a
# rule, "(deprecated)" speaks of the code that the rule names.
_ON_HEADING = rf"(?i)(?:^\W*|[(\[:\u2013\u2014-] ?){ENDED}(?: rules?)?(?:\W*$|[)\]:,]| by | since )"
_ON_ITEM = rf"(?i)^\W*{ENDED}(?:[)\]]|:$)|\((?!deprecated){ENDED}\b[^()]*\)\.?$"
_AFTER_ITEM = rf"(?i)[.!] (?!deprecated){ENDED}\.?$"
_BANNER = (
    rf"(?i)\W*(?:{ENDED}(?:\.?$|[:.] (?!.{{,20}}`))|(?:\w+: )?(?:this|these|the(?= rules| foll))"
    rf"(?: following)? (?:section|file|document|guide|rules) (?:\w+ ){{,3}}{ENDED})"
)


class _Context(NamedTuple):
    """What stands above a node, outermost first."""

    headings: tuple[str, ...] = ()
    lead_ins: tuple[str, ...] = ()


def passages(nodes: Sequence[Node]) -> dict[Passage, Prose]:
    """Return a document's passages, each with what the model needs to judge it."""
    title, found = _title(nodes), {}
    for node, text, context in _walk(nodes, _Context()):
        if re.search(r"\w", text):
            headings = [each for each in context.headings if each != title or _turns(each)]
            stated = after_leads(headings, context.lead_ins, text)
            above = (*context.headings, *context.lead_ins)
            is_lead_in = text.endswith(COLONS) and len(sentences(text)) == 1
            is_bare = node.is_link and not node.quoted
            prose = Prose(_unmarked(text), node.kind, above, is_lead_in or is_bare)
            found[Passage(node.line, stated, "".join(context.headings[-1:]))] = prose
    return found


def limits_of(prose: Prose) -> list[str]:
    """Return the texts that may limit a passage to some paths, as `named_scope` takes them."""
    texts = (*(f"{each}:" for each in prose.headings), prose.text)
    return [text for text in texts if re.search("[/*`]", text)]


def _title(nodes: Sequence[Node]) -> str:
    """Return the first top heading, unless it is one of several that head a list each."""
    tops = [node for node in nodes if node.rank == -6]
    if not tops or (tops[1:] and tops[0].children and tops[0].children[0].rank > 0):
        return ""
    return _label(tops[0].text)


def _walk(nodes: Sequence[Node], context: _Context) -> Iterator[tuple[Node, str, _Context]]:
    """Yield each node that says something by itself, with its own words."""
    for node in nodes:
        if node.kind == "heading":
            # With nothing below it, a heading that is a sentence and no title may be the rule.
            if not node.children and (node.quoted or sum(map(str.islower, node.text.split())) > 2):
                yield node, _completed(node), context
            inner = context._replace(headings=(*context.headings, _label(node.text)))
        elif whole := _with_its_list(node):
            yield node, whole, context
            continue
        else:
            own, lead = _own_and_lead(node)
            yield node, own, context
            inner = context._replace(lead_ins=(*context.lead_ins, _label(lead)))
        yield from _walk(node.children, inner)


def take_withdrawn(nodes: list[Node]) -> Iterator[tuple[int, str]]:
    """Remove what is marked as withdrawn or follows a banner, and yield its lines and words."""
    is_ended, every, nodes[:] = False, nodes[:], []
    for node in every:
        is_ended |= node.kind == "paragraph" and bool(re.match(_BANNER, node.text))
        # After a ban, "No longer required." is its reason.
        is_taken_back = re.search(_AFTER_ITEM, node.text) and not _opens_with_ban(node.text)
        mark = _ON_HEADING if node.kind == "heading" else _ON_ITEM
        if is_ended or is_taken_back or re.search(mark, node.text):
            yield node.line, _joined(node)
        else:
            nodes.append(node)
            yield from take_withdrawn(node.children)


def _with_its_list(node: Node) -> str:
    """Return a node with its children, if they are the rest of it and not rules of their own."""
    kinds = {child.kind for child in node.children}
    if not kinds or "row" in kinds or node.is_link:
        return ""
    is_prose = kinds == {"paragraph"} and not node.children[-1].children
    is_full_item = node.kind != "paragraph" and not _is_label(node.text)
    if not (is_prose or is_full_item or all(map(_is_fragment, node.children))):
        return ""
    whole = _joined(node)
    return whole if len(whole) <= (_LONGEST_ITEM if is_prose else _LONGEST_JOINED) else ""


def _is_fragment(node: Node) -> bool:
    """Say whether an item is a name, or a few words that go on from its lead-in."""
    is_name = len(node.text.split()) < 3 and node.text.isascii()
    return not node.children and _is_label(node.text) and (is_name or node.text[:1].islower())


def _is_label(text: str) -> bool:
    return len(text.split()) <= _MOST_LABEL_WORDS and len(text) < 80 and not text.endswith(STOPS)


def _own_and_lead(node: Node) -> tuple[str, str]:
    """Return what a node says by itself, and what it puts before each of its children."""
    if not node.children or node.is_link or (node.quoted and len(node.text.split()) > 2):
        return _completed(node), ""
    is_short_item = node.kind != "paragraph" and len(node.text) <= _LONGEST_CONDITION
    before = [node.text] if is_short_item else sentences(node.text) or [""]
    is_closed = node.text.endswith(STOPS)
    # An item is named by its opening, and a paragraph leads to its list by its end.
    lead = before.pop(0 if is_closed and node.kind != "paragraph" else -1)
    if is_closed or len(lead) > _LONGEST_LEAD:
        leads = (lead, node.text.partition(": ")[0], "")
        return _completed(node), next(each for each in leads if len(each) <= _LONGEST_CONDITION)
    # "Exceptions:" needs the sentence before it.
    if before and len(cues(lead)) < 2:
        lead = f"{before[-1]} {lead}"
    return _completed(node) if node.quoted else " ".join(before), lead


def _completed(node: Node) -> str:
    if not node.quoted:
        return node.text
    return f"{node.text}{':' * (not node.text.endswith(COLONS))} {node.quoted}"


def _joined(node: Node) -> str:
    whole, was_item = _completed(node), False
    for child in node.children:
        is_item = child.kind != "paragraph"
        if not whole.endswith((*STOPS, *COLONS, ",", ";")):
            whole += ";" if was_item else ":" if is_item else ""
        whole, was_item = f"{whole} {_joined(child)}".strip(), is_item
    return whole


def after_leads(headings: Sequence[str], lead_ins: Sequence[str], text: str) -> str:
    """Put before a text its lead-ins and its nearest headings, but no words twice."""
    named = [each for each in headings if _says_something(each)]
    count = 2 if len("".join([*named[-2:], *lead_ins])) <= _LONGEST_CHAIN else 1
    far, near = named[:-count], named[-count:]
    stated = _unmarked(text)
    for lead in reversed([*filter(_turns, far), *near, *filter(_says_something, lead_ins)]):
        # "Don't: Never ..." would read as a double negative, and a tick or "Do" undoes a ban.
        is_signed = stated.lower().startswith((*TICKS, "do: ")) or _opens_with_ban(stated)
        is_bare_ban = forbids(lead) and not cues(lead)
        is_repeated = f"{stated.lower()}:".startswith(f"{lead.lower()}:")
        if not (is_repeated or (is_signed and is_bare_ban)):
            stated = f"{lead}: {stated}"
    return stated.lstrip(f"{TICKS}\ufe0f ")


def _turns(heading: str) -> bool:
    return forbids(heading) or bool(re.search(_TURNS, heading))


def _says_something(lead: str) -> bool:
    return not _ANY_RULES.issuperset(re.findall(r"[\w`/]+", lead.lower()))


def _label(text: str) -> str:
    """Return a heading or a lead-in without its number, its symbols and its colon."""
    bare = re.sub(r"^\d{1,2}[.)][\d.]* ", "", _unmarked(text))
    return bare.rstrip(":\uff1a.。 ")[: 2 * _LONGEST_LEAD]


def _unmarked(text: str) -> str:
    """Put into words what a cross before a rule means, and drop any picture but a tick."""
    bare = re.sub(
        rf"^(?:(?![{TICKS}])[\u2600-\u27bf\u2b00-\u2bff\ufe0f\u200d\U0001f000-\U0001faff ])+",
        "",
        text,
    )
    if not text.startswith(tuple(CROSSES)) or _opens_with_ban(bare):
        return bare
    # In another script the words may hold a negation that lore does not know.
    return f"Don't: {bare}" if bare[:1].isascii() else text


def _opens_with_ban(text: str) -> bool:
    opening = re.match(r"(?i)(?:do )?[a-z'\u2019]+\b(?!-)|[^\x00-\x7f]{2}", text)
    # "Disable caching" is an order like any other, while "never" and "avoid" tell of no subject.
    return bool(opening and forbids(opening[0]) and not (opening[0].isascii() and cues(opening[0])))
