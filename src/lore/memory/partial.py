"""Say which part of the history an answer could not see."""

from collections.abc import Iterable

from lore.git.missing import HOW_TO_FETCH
from lore.git.repo import Repo
from lore.index import commits, gaps
from lore.index.database import Database


def partial_history(repo: Repo, db: Database, losses: Iterable[str]) -> list[str]:
    """One warning for each cause. `losses` are those that the query itself has met."""
    found = []
    if commits.depths(db, repo.shallow_boundary()):
        found.append(
            "this is a shallow clone, so the answer is partial; "
            "`git fetch --unshallow` brings the rest"
        )
    if cut := commits.depths(db, db.state("grafted_roots").split()):
        found.append(f"a graft hides the history before {min(cut)[:7]}, so the answer is partial")
    if lost := "; ".join(dict.fromkeys([*gaps.losses(db), *losses])):
        copy, advice = (
            ("partial clone", HOW_TO_FETCH)
            if repo.is_partial()
            else ("repository", "`git fsck` names them")
        )
        found.append(f"this {copy} lacks some objects ({advice}), so the answer is partial: {lost}")
    return found
