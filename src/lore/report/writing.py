"""Write the report where it was asked for, or where git does not see it."""

import os
from collections.abc import Callable
from typing import NamedTuple

from lore.errors import LoreError
from lore.files import name_in
from lore.memory.inventory import for_others
from lore.memory.session import Session
from lore.report.report import Contents, Counts, report
from lore.transaction import replace_file

# Every page has had these words near its start.
_START, _TITLE_END = b"<!doctype html>", " · project memory</title>".encode()
_HEAD_BYTES = 4096


class Report(NamedTuple):
    """`path` is absolute."""

    path: str
    counts: Counts
    warnings: tuple[str, ...]


def write_report(session: Session, output: str | None, draw: Callable[[Contents], str]) -> Report:
    """`output` is relative to the session's folder. The caller draws, as `render` lies above."""
    repo = session.repo
    usual = os.path.join(repo.git_dir, "lore", "report.html")
    path = (
        usual if output is None else os.path.abspath(os.path.join(repo.root, repo.prefix, output))
    )
    hint = "name another file with -o FILE"
    # The page is renamed into place, which would destroy a link or a device.
    if os.path.islink(path) or (os.path.exists(path) and not os.path.isfile(path)):
        raise LoreError(f"{path} is not a regular file", hint=hint, field="output")
    if path != usual and os.path.exists(path) and not _may_replace(repo.root, path):
        raise LoreError(f"{path} exists, and is no report of lore's", hint=hint, field="output")
    team_session, untracked = for_others(session)
    contents = team_session.ask(report)
    try:
        replace_file(path, draw(contents).encode())
    except OSError as error:
        raise LoreError(f"cannot write {path}: {error.strerror}", hint=hint) from None
    # The page has its warnings in it, and must not even name these files.
    notes = [f"{file} is left out of the page, as git does not track it" for file in untracked]
    notes += [f"{file} is left out of the page, as git ignores it" for file in contents.left_out]
    return Report(path, contents.counts, (*contents.warnings, *notes))


def _may_replace(root: str, path: str) -> bool:
    """Return whether a file is an earlier page, or an empty one such as `mktemp` makes."""
    with open(path, "rb") as file:
        start = file.read(_HEAD_BYTES)
    if not start:
        return path.endswith(".html") or not name_in(root, os.path.realpath(path))
    return start.startswith(_START) and _TITLE_END in start
