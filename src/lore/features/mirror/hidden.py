"""Keep a new mirror from hiding the user's own file from an agent that reads only one."""

from contextlib import suppress

from lore.errors import LoreError
from lore.formats.platforms.agents import FIRST_MATCH_ORDERS
from lore.formats.platforms.mirror import has_own_text
from lore.store.files import read_text
from lore.store.places import is_file


def files_hidden_by(root: str, new_file: str) -> list[str]:
    """List the files with text of the user's that some agent would no longer read."""
    hidden = []
    for order in FIRST_MATCH_ORDERS:
        read_now = next((file for file in order if is_file(root, file)), None)
        if read_now and new_file in order[: order.index(read_now)]:
            with suppress(LoreError):
                if not has_own_text(read_now, read_text(root, read_now) or ""):
                    continue
            hidden.append(read_now)
    return list(dict.fromkeys(hidden))
