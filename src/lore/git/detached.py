"""Start a module of lore's that outlives its caller."""

import subprocess
import sys
from collections.abc import Sequence

_WINDOWS_FLAGS = ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP")


def start_detached(module: str, args: Sequence[str], stdin: int) -> None:
    """The process shares no pipe with the caller, since an agent waits until those close."""
    subprocess.Popen(
        # Without -P, a folder named `lore` in the user's project would be run in our place.
        [sys.executable, "-P", "-m", module, *args],
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=sum(getattr(subprocess, flag, 0) for flag in _WINDOWS_FLAGS),
    )
