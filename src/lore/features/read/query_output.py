"""The answer to a `query`, as text and as JSON."""

from typing import TYPE_CHECKING, Any

from lore.text.plain import one_line
from lore.text.style import Style

if TYPE_CHECKING:
    from lore.features.read.hits import Hit
    from lore.features.read.query import Answer


def answer_document(answer: "Answer") -> dict[str, Any]:
    return answer._asdict() | {"results": [hit._asdict() for hit in answer.results]}


def answer_text(answer: "Answer", style: Style) -> str:
    if not answer.results:
        place = f" in {answer.scope}" if answer.scope else ""
        return (
            one_line(f'No entry or guidance{place} matches "{answer.question}".')
            + "\nTry other words, or `lore search TEXT`, which reads whole commit messages.\n"
        )
    closing = [f"No statement mentions: {', '.join(answer.unmatched)}."] if answer.unmatched else []
    closing += ["More match; raise --limit to see them."] if answer.more else []
    blocks = [_hit_text(hit, style) for hit in answer.results]
    blocks += [style.faint(one_line(" ".join(closing))) + "\n"] if closing else []
    return "\n".join(blocks)


def _hit_text(hit: "Hit", style: Style) -> str:
    state = f"superseded by {hit.superseded_by}" if hit.superseded_by else hit.status
    mark = "" if hit.status == "active" else style.alarm(one_line(f"[{state}]")) + " "
    details = [hit.date, hit.intent, hit.replaces and f"replaces {hit.replaces}"]
    return (
        f"{mark}{style.key(hit.kind.capitalize() + ':')} {one_line(hit.text)}\n"
        f"  {style.ref(one_line(f'[{hit.citation}]'))}"
        f" {style.faint(one_line('  '.join(filter(None, details))))}\n"
    ) + "".join(f"  {style.alarm(one_line(note))}\n" for note in hit.notes)
