"""The graph's rows keep boxes and links apart."""

import random
from itertools import combinations, pairwise

from lore.report.graph import _layout


def test_links_run_downward_and_no_place_is_used_twice():
    for seed in range(100):
        pairs = set(random.Random(seed).sample(list(combinations(range(12), 2)), 20))
        centres, routes = _layout(pairs, 12)
        assert set(routes) == pairs
        places = centres + [point for route in routes.values() for point in route[1:-1]]
        assert len(set(places)) == len(places)
        for (newer, older), route in routes.items():
            assert (route[0], route[-1]) == (centres[newer], centres[older])
            assert {below[1] - above[1] for above, below in pairwise(route)} == {132}
