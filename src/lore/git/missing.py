"""Objects that this copy of the repository lacks, and what an answer loses by that."""

import os
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from contextvars import ContextVar

# An answer may lose these. Each completes "the answer is partial: ...".
RENAMES = "a file that was renamed and edited in one commit may count as new"
FILE_LISTS = "it is unknown which files some commits changed"
OLD_TEXT = "the earlier text of some files was not read"

HOW_TO_FETCH = "`git fetch --refetch --no-filter` brings them, or before git 2.36 a full clone"

_REFUSED_FETCH = rb"promisor remote|lazy fetching disabled|transport '\w+' not allowed"
_COMPLAINT = (
    rb"[Uu]nable to read (?:tree|root tree|[0-9a-f]{40})"
    rb"|[Cc]annot read blob|bad tree object|not a tree object|[Cc]ould not read [0-9a-f]{40}"
    rb"|object .* is corrupt"
)
# Losses come to light deep inside a query, far from the code that reports them.
_losses: ContextVar[list[str]] = ContextVar("losses")


def collect_losses() -> list[str]:
    """Return the list to which this thread's `note_loss` adds from now on."""
    _losses.set(losses := list[str]())
    return losses


def note_loss(loss: str) -> None:
    _losses.get([]).append(loss)


def lacks_object(complaint: bytes) -> bool:
    """Whether git gave up because it could not read a blob or a tree."""
    return was_fetch_refused(complaint) or bool(re.search(_COMPLAINT, complaint))


def was_fetch_refused(complaint: bytes) -> bool:
    """Return whether git wanted an object that a partial clone left on the server."""
    return bool(re.search(_REFUSED_FETCH, complaint))


def objects_named(complaint: bytes) -> list[str]:
    return re.findall(r"\b[0-9a-f]{40,64}\b", complaint.decode(errors="replace"))


def arrival_stamp(common_dir: str, awaited: Iterable[str]) -> int:
    """A number that changes when any pack arrives, or one of these objects. No process starts."""
    own = os.path.join(common_dir, "objects")
    stores = [own]
    with suppress(OSError), open(os.path.join(own, "info", "alternates"), "rb") as file:
        stores += [os.path.join(own, os.fsdecode(line)) for line in file.read().splitlines()]
    found = []
    for store in stores:
        with suppress(OSError):
            found += sorted(n for n in os.listdir(f"{store}/pack") if n.endswith(".idx"))
    for name in awaited:
        for store in stores:
            with suppress(OSError):
                found.append(f"{name} {os.stat(f'{store}/{name[:2]}/{name[2:]}').st_size}")
    return zlib.crc32(repr(found).encode())
