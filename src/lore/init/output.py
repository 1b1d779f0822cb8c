"""Show what `init` drafted or did, as text and JSON."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from lore.init.draft_folder import DRAFT
from lore.init.entries import DraftScope
from lore.init.init import Initialized
from lore.memory.inventory import totals_of
from lore.mirror.mirror import Mirrored, mirror_text
from lore.sources.bank.layout import BANK, SUMMARY_FILE
from lore.text.plain import Document, as_document, counted, one_line
from lore.text.style import Style

_MOST_SCOPES_SHOWN = 12
_NEXT = "Edit it as you like, then run `lore init --accept`, or `lore init --reject`."


def init_document(done: Initialized) -> Document:
    entries = [
        {"id": e.id, "layer": e.layer, "scope": e.scope, "file": e.file, "text": e.text}
        | {"paths": e.paths, "evidence": evidence}
        for e, evidence in done.entries
    ]
    document = {
        "success": True,
        "message": _message(done, tells_how_to_go_on=True),
        "status": done.status,
        "scopes": [{"name": scope.name, "paths": scope.paths} for scope in done.scopes],
        "entries": entries,
        "mirror_targets": done.targets,
        "preserved": done.preserved,
        "mirrors": done.mirrors,
        "archive": done.archive,
        "documents": done.documents,
        "warnings": done.warnings,
    }
    return as_document(document)


def init_text(
    done: Initialized, style: Style, *, shows_draft: bool = True, tells_how_to_go_on: bool = True
) -> str:
    blocks = []
    if shows_draft:
        blocks = [scopes_text(done.scopes, style, _MOST_SCOPES_SHOWN), *_files(done, style)]
    closing = "".join(f"{one_line(line)}\n" for line in _consequences(done))
    closing += mirror_text(Mirrored(done.mirrors, False, ())) if done.mirrors else ""
    return "\n".join(filter(None, [*blocks, f"{closing}{_message(done, tells_how_to_go_on)}\n"]))


def scopes_text(scopes: Sequence[DraftScope], style: Style, most: int | None = None) -> str:
    shown = scopes[:most]
    width = max((len(scope.name) for scope in shown), default=0)
    rows = [one_line(f"  {scope.name:<{width}}  {', '.join(scope.paths)}") for scope in shown]
    rows += [f"  and {len(scopes) - len(shown)} more"] if len(shown) < len(scopes) else []
    return "\n".join([style.strong("Scopes"), *rows, ""]) if scopes else ""


def _files(done: Initialized, style: Style) -> Iterator[str]:
    for file, drafted in groupby(done.entries, key=lambda each: each.entry.file):
        lines = [style.strong(one_line(file))]
        for entry, evidence in drafted:
            notes = [f"Evidence: {evidence}"] if evidence else []
            notes += [f"Paths: {', '.join(entry.paths)}"] if entry.paths else []
            lines.append(f"- {one_line(entry.text)}")
            lines += [f"  {style.faint(one_line('  '.join(notes)))}"] if notes else []
        yield "\n".join([*lines, ""])


def _consequences(done: Initialized) -> Iterator[str]:
    if totals := totals_of(done.documents):
        yield f"Read in place, and not copied: {totals}. `lore doctor` lists the files."
    if left_out := sum(each.is_left_out for each in done.documents):
        yield f"Left out: {counted(left_out, 'document')}. `lore doctor` says why."
    if done.archive:
        yield f"The old bank is saved in {done.archive}/"
    elif done.replaces:
        yield f"On acceptance, the present bank moves to {BANK}/.archive/"
    if done.status == "drafted" and done.targets:
        yield f"To be mirrors: {', '.join(done.targets)}"
    if done.preserved:
        yield f"Left as written, with no section of lore's: {', '.join(done.preserved)}"


def _message(done: Initialized, tells_how_to_go_on: bool) -> str:
    if done.status == "accepted" and not done.entries:
        return f"Started an empty bank in {BANK}/. `lore add TEXT` records a rule."
    size = counted(len(done.entries), "entry", "entries")
    size += f" and {counted(len(done.scopes), 'scope')}" if done.scopes else ""
    advice = f" {_NEXT}" if tells_how_to_go_on else ""
    return {
        "drafted": f"The draft in {DRAFT}/ has {size}.{advice}",
        "accepted": f"Moved {size} into {BANK}/ and wrote {SUMMARY_FILE}. "
        "Commit them; `lore add TEXT` records more.",
        "rejected": "Discarded the draft.",
        "kept": f"A bank already exists in {BANK}/, and is kept. "
        "`lore sync` updates it; `lore init --force` archives it and starts anew.",
    }[done.status]
