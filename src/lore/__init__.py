"""Project memory from git history: which rules hold in a file, and what was already rejected."""

from typing import TYPE_CHECKING, Any

from lore.errors import GitError, LoreError

if TYPE_CHECKING:
    from lore.api import (
        Answer,
        Audit,
        Brief,
        Check,
        Committed,
        Compressed,
        Diagnosis,
        Duplicates,
        EntryChange,
        EntryList,
        Guidance,
        History,
        Initialized,
        ListedRecord,
        Listing,
        Mirrored,
        Project,
        Proposal,
        Report,
        Review,
        SetUp,
        Squash,
        Staleness,
        Trace,
        Validation,
        Why,
    )

__version__ = "0.2.0"
__all__ = [
    "Answer",
    "Audit",
    "Brief",
    "Check",
    "Committed",
    "Compressed",
    "Diagnosis",
    "Duplicates",
    "EntryChange",
    "EntryList",
    "GitError",
    "Guidance",
    "History",
    "Initialized",
    "ListedRecord",
    "Listing",
    "LoreError",
    "Mirrored",
    "Project",
    "Proposal",
    "Report",
    "Review",
    "SetUp",
    "Squash",
    "Staleness",
    "Trace",
    "Validation",
    "Why",
]


def __getattr__(name: str) -> Any:
    """Load the library on first use: the command imports this package, and must start fast."""
    if name not in __all__:
        raise AttributeError(f"module 'lore' has no attribute {name!r}")
    from lore import api

    return getattr(api, name)
