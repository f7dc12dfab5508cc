"""The planner on published networks, whose fewest possible lanes are known."""

import unittest

import paths  # noqa: F401
import program
from networks import NETWORKS, request_for


class Networks(unittest.TestCase):
    def test_each_needs_the_fewest_lanes(self):
        self.assertGreater(len(NETWORKS), 10)
        for network in NETWORKS:
            with self.subTest(network["network"], cycles=network["max_cycles"]):
                report = program.estimate(request_for(network))
                self.assertEqual(report["dsp_estimated"], network["fewest_lanes"])
                self.assertLessEqual(report["interval_cycles"], network["max_cycles"])
                self.assertTrue(report["optimal"])
