"""What `setup` did, as text and JSON."""

from typing import Any

from lore.features.setup.setup import SetUp, SetupFile
from lore.formats.platforms.agent_scripts import has_stamp
from lore.text.screen import screened

_DONE = {"created": "Created", "updated": "Updated", "removed": "Removed", "kept": "Kept"}
_PLANNED = {
    "created": "Would create",
    "updated": "Would update",
    "removed": "Would remove",
    "kept": "Would keep",
}


def setup_text(done: SetUp) -> str:
    text = "".join(_file_text(file, done) for file in done.files if file.status != "unchanged")
    if not done.changed:
        text += "Nothing to remove\n" if done.uninstall else "Already set up; nothing to change\n"
    elif done.approvals and not done.dry_run:
        text += "\nLeft for you to do\n" + "".join(f"- {step}\n" for step in done.approvals)
        text += "- Commit these files to share them\n"
    return screened(text)


def _file_text(file: SetupFile, done: SetUp) -> str:
    verb = (_PLANNED if done.dry_run else _DONE)[file.status]
    line = f"{verb} {file.file}" + (f": {file.detail}" if file.detail else "") + "\n"
    # The skill and the scripts are long, and the same in every project.
    is_stock = "/skills/" in file.file or has_stamp(file.diff)
    if done.dry_run and not is_stock and file.status != "removed":
        line += "".join(f"  {change}\n" for change in file.diff.splitlines())
    return line


def setup_document(done: SetUp) -> dict[str, Any]:
    files = [file._asdict() for file in done.files]
    return {"success": True, "changed": done.changed, **done._asdict(), "files": files}
