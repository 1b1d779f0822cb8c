"""What `mirror` and `compress` did, as text and JSON."""

from typing import Any

from lore.config import BANK_CONFIG_FILE
from lore.mirror.compress import Compressed
from lore.mirror.mirror import Mirrored, MirrorOutcome
from lore.sources.bank.layout import SUMMARY_FILE
from lore.text.plain import counted, one_line

_DONE = {
    "created": "Created {file}",
    "updated": "Updated {file}",
    "taken-over": "Took over {file}; its text is under My notes",
    "wiped": "Wiped the notes of {file}; they are saved in {archive}",
    "unchanged": "{file} is up to date",
    "linked": "{file} is the same file as {detail}",
    "unstructured": "Left {file} alone",
    "refused": "Left {file} alone",
}
_FOUND = _DONE | {
    "created": "{file} is missing; run `lore {command}`",
    "updated": "{file} is out of date; run `lore {command}`",
    "taken-over": "{file} would be taken over",
    "unstructured": "{file} is no mirror",
    "refused": "{file} cannot be a mirror",
}


def mirror_text(done: Mirrored) -> str:
    if not done.files:
        example = '"mirror_targets": ["AGENTS.md"]'
        return f"No agent file to mirror; name some in {BANK_CONFIG_FILE}, as in {example}\n"
    return "".join(_outcome_line(outcome, done.check) for outcome in done.files)


def _outcome_line(outcome: MirrorOutcome, check: bool) -> str:
    wording = (_FOUND if check else _DONE)[outcome.status]
    return one_line(wording.format(command="mirror", **outcome._asdict())) + "\n"


def mirror_document(done: Mirrored) -> dict[str, Any]:
    files = [outcome._asdict() for outcome in done.files]
    return {"success": done.success, "check": done.check, "files": files, "warnings": done.warnings}


def compress_text(done: Compressed) -> str:
    wording = (_FOUND if done.check else _DONE)[done.status]
    text = wording.format(file=SUMMARY_FILE, command="compress")
    if not done.check:
        text += f" ({counted(done.entries, 'active entry', 'active entries')})"
    if done.archive:
        text += f"\nThe old summary had edits, and is saved in {done.archive}"
    return text + "\n" + (mirror_text(done.mirrors) if done.mirrors and done.mirrors.files else "")


def compress_document(done: Compressed) -> dict[str, Any]:
    return {
        "success": done.success,
        "check": done.check,
        "file": SUMMARY_FILE,
        "status": done.status,
        "entries": done.entries,
        "archive": done.archive,
        "mirrors": [outcome._asdict() for outcome in done.mirrors.files] if done.mirrors else [],
        "warnings": done.warnings,
    }
