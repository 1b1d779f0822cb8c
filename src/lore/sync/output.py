"""Show a proposal of `sync`, or a proposed retirement, as text and JSON."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from lore.check.result import WHICH_LINES, backtest_text
from lore.curate.entries import entry_change_text
from lore.record.commit import Committed
from lore.sync.consent import Retiring
from lore.sync.proposal import ALERT, FORMS, NEW, NOTICE, REFINED, SKIPPED, STALE, Item
from lore.sync.sync import Proposal
from lore.text.plain import as_document, counted, one_line
from lore.text.style import Style, paragraphs

_HEADINGS = {
    NEW: "Proposed additions",
    STALE: "Entries that no longer hold",
    REFINED: "Existing entries updated",
    SKIPPED: "Leads that will not be offered again",
    ALERT: "Conflicts for you to settle",
    NOTICE: "",
}


def proposal_document(proposal: Proposal) -> dict[str, Any]:
    return {
        "items": [_item_document(item) for item in proposal.items],
        "pending": proposal.pending,
        "omitted": proposal.omitted,
        "warnings": proposal.warnings,
    }


def proposal_text(proposal: Proposal, style: Style, *, tells_how_to_reply: bool = True) -> str:
    if not proposal.was_due:
        return ""
    blocks = []
    for marker, items in groupby(proposal.items, lambda item: item.marker):
        lines = [line for item in items for line in _item_lines(item, proposal, style)]
        blocks.append([style.strong(f"## [{marker}] {_HEADINGS[marker]}".rstrip()), *lines])
    closing = []
    if proposal.omitted:
        more = counted(proposal.omitted, "more line")
        closing.append(f"{more} from records could be promoted, with `lore sync --promote REF`.")
    applied = sum(item.applied for item in proposal.items)
    if applied:
        closing.append(f"Applied {counted(applied, 'change')}.")
    elif not proposal.pending:
        is_empty = not any(item.is_open for item in proposal.items)
        closing.append("Nothing to propose." if is_empty else "Nothing was written.")
    if proposal.pending and tells_how_to_reply:
        closing.append(f"Answer with `lore sync --reply TEXT`: {FORMS}.")
    return paragraphs([*blocks, closing])


def retirement_document(retiring: Retiring) -> dict[str, Any]:
    """Return a retirement in the shape of a proposal with one item."""
    retirement, name, warnings, done = retiring
    item = retirement.item._replace(applied=done is not None)
    document = proposal_document(Proposal((item,), bool(name), 0, "", warnings))
    if retirement.guidance:
        document["items"][0]["guidance"] = retirement.guidance
    if isinstance(done, Committed):
        document |= {"hash": done.hash, "lore_id": done.lore_id}
    return document


def retirement_text(retiring: Retiring) -> str:
    retirement, name, _, done = retiring
    if isinstance(done, Committed):
        return f"Retired {retirement.id} with {done.lore_id} in commit {done.hash[:7]}\n"
    if done:
        return entry_change_text(done)
    if not name:
        return "Nothing was written.\n"
    place = f"[{retirement.file}] " if retirement.file else ""
    lines = [
        f"## [{STALE}] Proposed retirement" + ("" if place else ", by an empty commit"),
        f"- {place}[{retirement.id}] {retirement.text}",
        *(f"  {line}" for line in retirement.guidance),
        f"  Reason: {retirement.reason}",
        "Reply `accept all` or `reject all`.",
    ]
    return "".join(one_line(line) + "\n" for line in lines)


def _item_document(item: Item) -> dict[str, Any]:
    optional = {
        "evidence": item.evidence,
        "old_text": item.old_text,
        "superseded_by": item.successor,
        "paths": item.as_entry().paths,
        "checks": [check.written for check in item.as_entry().checks],
        "examples": item.examples,
        "backtest": item.backtest and as_document(item.backtest),
    }
    document = {name: getattr(item, name) for name in ("marker", "id", "file", "text", "applied")}
    document |= {} if item.violations is None else {"violations": item.violations}
    return document | {name: value for name, value in optional.items() if value}


def _item_lines(item: Item, proposal: Proposal, style: Style) -> Iterator[str]:
    if item.marker == NOTICE:
        yield f"- {item.text}"
        return
    text = item.as_entry().written
    if item.marker == STALE:
        text += f" #stale:{proposal.today}"
        text += f" #superseded-by:{item.successor}" if item.successor else ""
    elif item.marker == REFINED:
        change = f'(was: "{item.old_text}") → "{item.text}"'
        wording = item.text if item.text == item.old_text else change
        text = " ".join(
            [wording, *(tag.written for tag in item.tags), f"#verified:{proposal.today}"]
        )
    state = style.good(" (applied)") if item.applied else ""
    state = state or ("" if proposal.pending else style.faint(" (not applied)"))
    place = f"[{one_line(item.file)}] " if item.file else ""
    yield f"- {place}[{style.ref(item.id or '')}] {one_line(text)}{state}"
    if item.evidence:
        yield f"  Evidence: {one_line(item.evidence)}"
    if item.violations:
        count = counted(item.violations, "line breaks", "lines break")
        yield f"  {count} it today. {WHICH_LINES}"
        yield from (f"    {one_line(example)}" for example in item.examples)
    elif item.violations == 0:
        yield "  No line breaks it today."
    yield from (f"  {line}" for line in backtest_text(item.backtest).splitlines())
