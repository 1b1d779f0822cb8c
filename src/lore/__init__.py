"""Project memory from git history: which rules hold in a file, and what was already rejected."""

from typing import TYPE_CHECKING, Any

from lore.errors import GitError, LoreError

if TYPE_CHECKING:
    from lore.api import Project

__version__ = "0.3.0"
__all__ = ["GitError", "LoreError", "Project"]


def __getattr__(name: str) -> Any:
    """Load `Project` on first use: the command imports this package, and must start fast."""
    if name != "Project":
        raise AttributeError(f"module 'lore' has no attribute {name!r}")
    from lore.api import Project

    return Project
