"""A review as Markdown and as JSON."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from lore.brief.render import BriefItem
from lore.check.result import Violation, gating
from lore.review.knowledge_diff import AtRisk, Remark
from lore.review.review import Review
from lore.text.markdown import as_code, as_prose
from lore.text.plain import as_document, counted, one_line, shell_word
from lore.text.screen import masked_data

# GitHub cuts a comment at 65,536 characters, and a job's summary at 1 MiB.
_MOST_LISTED, _MOST_FROM_DOCUMENTS = 50, 15
_LONGEST_BLOCK = 20_000


def review_document(review: Review) -> dict[str, Any]:
    """Return the JSON of a review. Its own keys are always there, even if they are null."""
    return dict.fromkeys(review._fields) | as_document(review, omit_none=True)


def review_markdown(review: Review) -> str:
    review = masked_data(review)
    failing = gating(review.violations)
    advisory = [each for each in review.violations if each.advisory]
    found = counted(len(failing), "violation") if failing else "no violations"
    if advisory:
        found += f", {counted(len(advisory), 'advisory match', 'advisory matches')}"
    if review.broken:
        found += f", {counted(len(review.broken), 'broken check')}"
    if review.fails_on_loss:
        found += ", but a squash would lose guidance"  # action.yml looks for these words.
    governing = {each.ref for each in review.governing[:_MOST_FROM_DOCUMENTS]}
    guidance = (item for item in review.guidance if item.ref not in governing)
    blocks = [
        f"## Project memory: {found}",
        f"{counted(len(review.files), 'file')} changed since {as_code(review.base)}.",
        *_section("Violations", map(_violation, failing)),
        *_section("Advisory matches, which fail no gate", map(_violation, advisory)),
        *_section("Checks that cannot be run", map(as_code, review.broken)),
        *_section("Allowed by a comment", map(_violation, review.allowed)),
        *_section("Earlier work that this change undoes", map(_undone, review.undone)),
        *_section("Entries that this change makes stale", map(_statement, review.stale)),
        *_section("Knowledge retired", map(_statement, review.retired)),
        *_section("Knowledge changed", map(_statement, review.changed)),
        *_section("Knowledge added", map(_statement, review.added)),
        *_from_documents("Rules and ADRs withdrawn", review.documents_withdrawn),
        *_from_documents("Rules and ADRs changed", review.documents_changed),
        *_from_documents("Rules and ADRs added", review.documents_added),
        *_section("Lost in a title-only squash", map(_at_risk, review.at_risk)),
        *_how_to_keep(review),
        *_from_documents("ADRs that govern the changed files", review.governing),
        *_section("Guidance for the changed files", map(_guidance, guidance)),
    ]
    if review.omitted:
        command = f"lore brief --diff {shell_word(review.base)} --budget 8000"
        blocks.append(f"{review.omitted:,} more: {as_code(command)}")
    return "\n\n".join([*blocks, *_section("Warnings", map(as_code, review.warnings))]) + "\n"


def _from_documents(title: str, remarks: Iterable[Remark]) -> Sequence[str]:
    return _section(title, map(_statement, remarks), _MOST_FROM_DOCUMENTS)


def _section(title: str, items: Iterable[str], most: int = _MOST_LISTED) -> Sequence[str]:
    lines = [f"- {item}" for item in items]
    if hidden := len(lines[most:]):
        lines[most:] = [f"- and {hidden:,} more: see `lore review --json`"]
    return [f"### {title}", "\n".join(lines)] if lines else []


def _violation(found: Violation) -> str:
    lines = [
        f"{as_code(f'{found.file}:{found.line}')} {as_code(found.text)}",
        f"{as_code(found.id)} {as_prose(found.rule)}",
    ]
    if found.note:
        lines.append(f"**Note:** {as_prose(found.note)}")
    if found.allowed:
        lines.append(f"Reason: {as_prose(found.allowed)}")
    return "\n  - ".join(lines)


def _statement(item: Remark | BriefItem) -> str:
    note = f" ({as_prose(item.note)})" if item.note else ""
    return f"{as_code(item.ref)} {as_prose(item.text)}{note}"


def _guidance(item: BriefItem) -> str:
    return _statement(item._replace(text=item.lead + item.text))


def _undone(item: BriefItem) -> str:
    lead = "It brings back what was reverted: " if item.kind == "reverted" else ""
    return _statement(item._replace(text=lead + item.text, note=item.date))


def _at_risk(record: AtRisk) -> str:
    revived = ", ".join(map(as_code, record.withdraws))
    note = f" ({revived} would be in force again)" if revived else ""
    return f"{as_code(record.lore_id)} {as_prose(record.intent)}{note}"


def _how_to_keep(review: Review) -> list[str]:
    if not review.at_risk:
        return []
    squash = as_code(f"lore squash {shell_word(review.base + '..HEAD')}")
    whole = f"{squash} writes a message that keeps it all."
    saving = f"To keep their lines in the bank, run {as_code(review.promote or '')}. "
    blocks = [saving + whole if review.promote else whole]
    if review.fails_on_loss and review.promote:
        blocks.append("This review fails until those lines are in the bank. Then commit `.lore/`.")
    if review.fails_on_loss and any(record.withdraws for record in review.at_risk):
        blocks.append(
            "To keep a rule withdrawn, retire it on the base first, or merge without a squash."
        )
    if review.squash_trailers and len(review.squash_trailers) <= _LONGEST_BLOCK:
        text = "\n".join(map(one_line, review.squash_trailers.split("\n")))
        fence = max(["``", *re.findall("`+", text)], key=len) + "`"
        blocks.append("If you squash on the forge, paste this at the end of the message:")
        blocks.append(f"{fence}text\n{text}\n{fence}")
    return blocks
