"""One `Dialect` record for each convention of writing decisions into commit messages."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from lore.formats.records.vocabulary import KEY_BY_LOWER, SCALES


class Dialect(NamedTuple):
    """How one convention maps onto lore's vocabulary. Its own keys are given in lower case."""

    # The keys that prove a message to be a record in this dialect.
    marks: tuple[str, ...]
    # Each of its keys, with lore's key for the same thing.
    keys: Mapping[str, str]
    # For each key that holds a level, its words with lore's word for the same level.
    levels: Mapping[str, Mapping[str, str]] = {}
    # Whether it writes `key(scope): value`. Such lines can stand among those of any dialect.
    is_scoped: bool = False

    def level_of(self, key: str, written_key: str, value: str) -> str:
        """Return the level that `High.` or `high, because ...` means, or else the value itself."""
        found = re.match(r"([a-z-]+)(?:$|[.,;:。]| [^\w\s]| because\b)", value.lower())
        word = found[1] if found else ""
        word = self.levels.get(written_key.lower(), {}).get(word, word)
        return word if word in SCALES[key] else value


LORE = Dialect(
    marks=("lore-id", "scope-risk", "not-tested", "reversibility"),
    keys=KEY_BY_LOWER,
    levels={"scope-risk": {"broad": "wide"}},
)
_COMMITLORE = Dialect(
    marks=("record-id", "ruled-out"),
    keys={
        **LORE.keys,
        "record-id": "Lore-id",
        "limit": "Constraint",
        "ruled-out": "Rejected",
        "warn": "Directive",
        "verified": "Tested",
        "unverified": "Not-tested",
        "follows": "Related",
        "certainty": "Confidence",
        "blast": "Scope-risk",
        "undo": "Reversibility",
        "expires": "Expires",
    },
    levels={
        **LORE.levels,
        "certainty": {"firm": "high", "tentative": "medium", "guess": "low"},
        "blast": {"local": "narrow", "module": "moderate", "system": "wide"},
        "undo": {"easy": "clean", "costly": "migration-needed", "permanent": "irreversible"},
    },
)
_CONTEXTUAL_COMMITS = Dialect(
    marks=("constraint", "rejected"),
    keys={key.lower(): key for key in ("Constraint", "Rejected", "Decision", "Learned", "Intent")},
    is_scoped=True,
)
FOREIGN = (_COMMITLORE, _CONTEXTUAL_COMMITS)

# The foreign dialect that a whole message is read in, by the mark that selects it.
BY_MARK = {mark: each for each in FOREIGN if not each.is_scoped for mark in each.marks}
# The dialect of a `key(scope):` line, by its key.
BY_SCOPED_KEY = {key: each for each in FOREIGN if each.is_scoped for key in each.keys}
