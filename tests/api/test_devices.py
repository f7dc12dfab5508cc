"""The part list against the file that it was drawn from, where that is beside the project."""

import json
import unittest

import contract
import designs
from harness import DaemonTest

SOURCE = contract.ROOT.parent / "shared" / "devices.json"
KEYS = {"lut": "lut", "ff": "ff", "dsp": "dsp", "bram_36k": "bram36", "uram": "uram"}


class Devices(DaemonTest):
    def test_every_part_and_board_has_its_budgets(self):
        if not SOURCE.exists():
            print(f"\nSkipped the check of the part list: there is no {SOURCE}")
            raise unittest.SkipTest("no devices.json")
        for device in json.loads(SOURCE.read_bytes())["devices"]:
            # A board may be followed by a remark on its package, in brackets.
            boards = [board.partition(" (")[0] for board in device.get("boards", [])]
            for name in device["id"], *device.get("parts", []), *boards:
                with self.subTest(name):
                    report = self.daemon.estimate(designs.request(designs.layer(2, 2), name)).json
                    self.assertEqual({key: report[f"{key}_budget"] for key in KEYS},
                                     {key: device[theirs] for key, theirs in KEYS.items()})
