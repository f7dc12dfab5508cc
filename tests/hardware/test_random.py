"""Seeded random graphs over every op. QORD_SEEDS=FIRST:LAST tries others."""

import os

import paths  # noqa: F401
from grower import WILD
from random_graphs import GROWERS, random_request
from simulator import Design, HardwareTest


class RandomGraphs(HardwareTest):
    def test_each_is_exact(self):
        first, last = os.environ.get("QORD_SEEDS", f"0:{len(GROWERS)}").split(":")
        self.assert_exact(*(Design(random_request(seed, WILD))
                            for seed in range(int(first), int(last))))
