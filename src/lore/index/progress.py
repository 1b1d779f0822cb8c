"""How long work tells its caller how far it has come."""

from collections.abc import Callable

# Called during long work with what is being done, how much of it is done, and of how much.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """Progress for callers that show none."""
