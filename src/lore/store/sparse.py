"""Files that a sparse checkout leaves out are read from git, and never written."""

import os
from collections.abc import Iterable

from lore.errors import LoreError
from lore.formats.bank.layout import LARGEST_FILE
from lore.git.checkout import Tracked, how_to_check_out, left_out, left_out_at, tracked_contents
from lore.store.places import name_in


class LeftOutError(LoreError):
    """The work needs a file that is outside the sparse checkout."""


def contents_from_git(root: str, files: dict[str, Tracked]) -> dict[str, bytes | str]:
    """Each file's bytes, or the reason why there are none."""
    blobs = tracked_contents(root, files.values(), LARGEST_FILE) if files else {}
    lacking = next((path for path, file in files.items() if file.blob not in blobs), None)
    advice = how_to_check_out(root, lacking) if lacking else ""
    reason = f"it is outside the sparse checkout, and git cannot supply it here; {advice}"
    return {path: blobs.get(file.blob, reason) for path, file in files.items()}


def read_left_out(root: str, real: str) -> bytes | None:
    """None unless the file at this absolute path is tracked and left out."""
    name = name_in(root, real)
    if not name or not (tracked := left_out_at(root, name)):
        return None
    content = contents_from_git(root, {name: tracked})[name]
    if isinstance(content, str):
        raise LeftOutError(f"cannot read {name}: {content}")
    return content


def require_checked_out(root: str, reals: Iterable[str]) -> None:
    """`git add` would pass over a file written outside the checkout, so the change would be lost.

    A new file is outside if the closest folder above it that git knows is left out.
    """
    for name in (name_in(root, real) for real in reals):
        place = name
        while place and not os.path.lexists(os.path.join(root, place)):
            if left_out(root, place):
                hint = f"{how_to_check_out(root, name)}, and try again"
                raise LeftOutError(f"{name} is outside this sparse checkout", hint=hint)
            place = place.rpartition("/")[0]
