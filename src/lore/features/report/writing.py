"""Write the report where it was asked for, or where git does not see it."""

import os
from collections.abc import Callable
from typing import NamedTuple

from lore.errors import LoreError
from lore.features.report.report import Contents, Counts, report
from lore.memory.session import Session
from lore.store.atomic import replace_file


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
    contents = session.ask(report)
    try:
        replace_file(path, draw(contents).encode())
    except OSError as error:
        raise LoreError(f"cannot write {path}: {error.strerror}", hint=hint) from None
    return Report(path, contents.counts, contents.warnings)
