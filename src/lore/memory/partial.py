"""Say which part of the history an answer could not see."""

from collections.abc import Iterable

from lore.git.grafts import grafted_roots, replaced_objects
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
    if cut := commits.depths(db, grafted_roots(repo)):
        found.append(f"a graft hides the history before {min(cut)[:7]}, so the answer is partial")
    if replaced := commits.depths(db, replaced_objects(repo)):
        found.append(
            f"lore does not follow `git replace`, so the answer may be partial: commit "
            f"{min(replaced)[:7]} is read with its original message and parents"
        )
    if lost := "; ".join(dict.fromkeys([*gaps.losses(db), *losses])):
        copy, advice = (
            ("partial clone", "`git fetch --refetch --no-filter` brings them")
            if repo.is_partial()
            else ("repository", "`git fsck` names them")
        )
        found.append(f"this {copy} lacks some objects ({advice}), so the answer is partial: {lost}")
    return found
