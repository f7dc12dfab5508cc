"""Every schedule of many random kernels is legal, and the advice on it keeps its word."""

import copy
import json
import random
import re
import unittest

from harness import seeds
from kernel_designs import PLAIN_CORES, array, estimate, kernel, loop, request, split
from kernel_random import random_request
from kernel_replay import violations

PROMISE = re.compile(r"Give (\w+) the `partition` (.*?), and its ports allow II (\d+)\.")


def kinds_broken(document, report):
    return {line.split(":")[0] for line in violations(document, report)}


class RandomKernels(unittest.TestCase):
    def test_no_port_is_overbooked_and_no_dependence_is_broken(self):
        limits = set()
        for seed in seeds(200):
            document = random_request(random.Random(seed))
            report = estimate(document)
            limits |= {each["ii_limit_kind"] for each in report["nodes"][0]["loops"]}
            self.assertEqual(violations(document, report)[:3], [], json.dumps(document))
        self.assertEqual(limits, {None, "ports", "recurrence"})

    def test_wide_bodies(self):
        """Past 64 elements, an access may be ordered only with the nearest stores."""
        for row, column, ahead, stores, trips, banks, flatten in [
            (-1, 2, 6, 18, 4, split("complete"), True), (2, 1, 3, 24, 3, split("cyclic", 3), True),
            (-1, 2, 6, 18, 4, split("complete"), False), (2, 1, 3, 24, 9, None, False),
            (3, -1, 0, 2, 4, split("block", 8), True),
        ]:
            at = f"{row}*i + {column}*j + 60"
            nest = loop("i", 3, loop(
                "j", trips, loop("k", 70, f"T[k] = A[{at} + k + {ahead}]"),
                loop("n", stores, f"A[{at} + n] = T[n] * T[69 - n] * T[3] * T[4] * T[5]"),
                pipeline=1), flatten=flatten)
            arrays = [array("A", 400, partition=[banks] if banks else []),
                      array("T", 70, partition=[split("complete")])]
            for tool in ("vitis_hls", "vivado_hls"):
                document = request(kernel(arrays, nest), tool=tool)
                self.assertEqual(violations(document, estimate(document))[:3], [], (at, tool))


class TheChecker(unittest.TestCase):
    def setUp(self):
        self.sum = request(kernel(
            [array("A", 32), array("x", 32, storage="ram_1p", partition=[split("cyclic", 2)])],
            loop("i", 8, "A[i + 1] = A[i] + x[2*i] * x[2*i + 2]", pipeline=1)),
            operators=PLAIN_CORES)
        self.report = estimate(self.sum)
        self.node = self.report["nodes"][0]
        self.assertEqual(kinds_broken(self.sum, self.report), set())

    def entries(self, op, name=None):
        return [each for each in self.node["schedule"]
                if (each["op"], each.get("array")) == (op, name)]

    def test_it_sees_an_ii_too_low_for_a_recurrence(self):
        self.node["loops"][0]["ii"] -= 1
        self.assertIn("order", kinds_broken(self.sum, self.report))

    def test_it_sees_an_ii_too_low_for_the_ports(self):
        document = request(kernel([array("x", 32), array("y", 32)],
                                  loop("i", 8, "y[i] = x[i] + x[i + 1] + x[i + 2]", pipeline=1)))
        report = estimate(document)
        report["nodes"][0]["loops"][0]["ii"] -= 1
        self.assertEqual(kinds_broken(document, report), {"port"})

    def test_it_sees_two_accesses_on_one_port(self):
        first, second = sorted(self.entries("load", "x"), key=lambda each: each["begin"])
        second.update(begin=first["begin"], end=first["end"])
        self.assertIn("port", kinds_broken(self.sum, self.report))

    def test_it_sees_a_user_before_its_operand(self):
        self.entries("store", "A")[0]["begin"] = self.entries("fadd")[0]["end"] - 2
        self.assertIn("operand", kinds_broken(self.sum, self.report))

    def test_it_sees_a_wrong_bank(self):
        self.entries("load", "x")[0]["bank"] = 1
        self.assertEqual(kinds_broken(self.sum, self.report), {"bank"})


class PartitionAdvice(unittest.TestCase):
    def test_the_partition_that_it_names_gives_the_ii_that_it_promises(self):
        def terms(pattern, count):
            return " + ".join(pattern.format(k) for k in range(count))

        for source, value in [
            (array("x", 256), terms("x[8*i + {}]", 8)),
            (array("x", 256, storage="ram_1p"), terms("x[3*i + {}]", 3)),
            (array("x", 256), terms("x[i + 32*{}]", 8)),
            (array("x", 6, 32, storage="ram_s2p"), terms("x[{}][i]", 6)),
            (array("x", 256, partition=split("cyclic", 2)), terms("x[8*i + {}]", 8)),
            (array("x", 4, 128, partition=split("complete")),
             " + ".join(terms(f"x[{row}][4*i + {{}}]", 4) for row in range(4))),
        ]:
            with self.subTest(value):
                document = request(kernel([source, array("y", 32)],
                                          loop("i", 32, f"y[i] = {value}", pipeline=1)))
                before = estimate(document)
                name, partition, ii = PROMISE.search(" ".join(before["advice"])).groups()
                advised = copy.deepcopy(document)
                advised["overrides"] = {
                    "top": {"directives": {name: {"partition": json.loads(partition)}}}}
                self.assertGreater(before["nodes"][0]["loops"][0]["ii"], 1)
                self.assertEqual((int(ii), estimate(advised)["nodes"][0]["loops"][0]["ii"]), (1, 1))
