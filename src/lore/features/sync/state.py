"""What `sync` remembers between runs. It lives under the git directory, where nothing conflicts."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from lore.features.sync.proposal import Item, item_from_state
from lore.formats.bank.layout import BANK, GLOBAL
from lore.git.branch import as_ancestor, current_branch, last_to_change
from lore.git.repo import Repo
from lore.store.transaction import Transaction

_FILE = "lore-sync.json"


class Baseline(NamedTuple):
    """`commit` is None if all of the history is new."""

    commit: str | None
    # False if the commit is a guess, in which case its own records were never examined.
    was_synced: bool


class SyncState:
    def __init__(self, repo: Repo, files: Transaction) -> None:
        self._repo, self._files = repo, files
        branch = current_branch(repo)

        def parse(state: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
            return state, state.setdefault("branches", {}).setdefault(branch, {})

        self._state, self._branch = files.load_state(_FILE, parse, {})

    def baseline(self, shared: str) -> Baseline:
        """Return where the last sync ended. `shared` is another tool's `last_sync_sha`."""
        for revision in (self._branch.get("baseline", ""), shared):
            if commit := as_ancestor(self._repo, revision):
                return Baseline(commit, True)
        return Baseline(last_to_change(self._repo, f"{BANK}/{GLOBAL}", f"{BANK}/scopes"), False)

    @property
    def rejected(self) -> set[str]:
        return set(self._state.get("rejected", ()))

    @property
    def waiting(self) -> list[Item]:
        return list(map(item_from_state, self._branch.get("items", ())))

    def keep(self, items: Sequence[Item]) -> None:
        """Store a proposal for a later reply, with the last commit that it covers."""
        self._branch.update(items=[item._asdict() for item in items], head=self._repo.head)
        self._save()

    def settle(self, rejected: Iterable[Item]) -> None:
        self._branch.pop("items", None)
        self._branch["baseline"] = self._branch.pop("head", "")
        self._state["rejected"] = sorted(self.rejected | {item.fingerprint for item in rejected})
        self._save()

    def _save(self) -> None:
        self._files.write_state(_FILE, json.dumps(self._state))
