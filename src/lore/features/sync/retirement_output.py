"""A proposed retirement, as text and in the JSON of a proposal."""

from typing import Any

from lore.features.curate.output import entry_change_text
from lore.features.record.commit import Committed
from lore.features.sync.consent import Retiring
from lore.features.sync.proposal import STALE
from lore.text.plain import one_line


def retirement_document(retiring: Retiring) -> dict[str, Any]:
    retirement, name, warnings, done = retiring
    item: dict[str, Any] = {
        "marker": STALE,
        "id": retirement.id,
        "file": retirement.file,
        "text": retirement.text,
        "applied": done is not None,
        "evidence": retirement.reason,
    }
    item |= {"guidance": retirement.guidance} if retirement.guidance else {}
    commit = {"hash": done.hash, "lore_id": done.lore_id} if isinstance(done, Committed) else {}
    return {"items": [item], "pending": bool(name), "omitted": 0, "warnings": warnings, **commit}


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
