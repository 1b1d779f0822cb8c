"""Note when each agent last ran the hook in this clone, so that `doctor` can say that it works."""

import os
from contextlib import suppress


def note_call(common_dir: str, agent: str) -> None:
    folder = os.path.join(common_dir, "lore", "fired")
    with suppress(OSError):
        try:
            os.utime(os.path.join(folder, agent))
        except FileNotFoundError:
            os.makedirs(folder, exist_ok=True)
            open(os.path.join(folder, agent), "ab").close()


def last_calls(common_dir: str) -> dict[str, float]:
    """By the agent's key in `AGENTS`, in seconds since 1970."""
    with suppress(OSError), os.scandir(os.path.join(common_dir, "lore", "fired")) as found:
        return {each.name: each.stat().st_mtime for each in found}
    return {}
