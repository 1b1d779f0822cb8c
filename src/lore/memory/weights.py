"""The tables in `weights.json`, which `benchmarks/fit_relevance.py` fits to labelled lines."""

import json
import os
from collections.abc import Mapping
from functools import cache
from math import exp

FILE = os.path.join(os.path.dirname(__file__), "weights.json")


@cache
def tables() -> dict[str, dict[str, float]]:
    with open(FILE, encoding="utf-8") as file:
        found: dict[str, dict[str, float]] = json.load(file)
    return found


def chance(table: str, signals: Mapping[str, float]) -> float:
    """A logistic score from 0 to 1. The weight under the empty name always counts."""
    weights = tables()[table]
    total = weights[""] + sum(weights.get(name, 0) * value for name, value in signals.items())
    return 1 / (1 + exp(-max(total, -30)))


def rarity(cue: str) -> float:
    """From near 0 for a word that most source files have, to 1 for one that few do."""
    return tables()["rarity"].get(cue, 1.0)
