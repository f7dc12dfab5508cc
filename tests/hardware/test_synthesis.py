"""A few runs of Yosys. tools/refit.py makes the many that docs/reference/accuracy.md reports."""

import os
from concurrent.futures import ThreadPoolExecutor

import paths  # noqa: F401
import program
from builder import Q8_8, Builder, Format, fold
from grower import PLAIN
from random_graphs import GROWERS, random_request
from random_networks import random_network
from simulator import HardwareTest, run_tool
from synthesis import cell_delay_ns, measure
from test_designs import buffers_in_uram
from test_reorders import alone, space_to_depth


def wired_weights(target):
    """Of these, only 3, -5 and 201 need a multiplier."""
    graph = Builder("wired_weights")
    weights = graph.constant((2, 4), Q8_8, [0, -1, 256, 3, -64, -5, 1, 201])
    graph.output(graph.dense(graph.input((4,), Q8_8), weights, Q8_8, fold=fold(4, 2)))
    return graph.request(target)


def widths_and_memories(target, storage):
    """A product too narrow for a DSP, and one that takes four, from a wide shallow memory."""
    graph = Builder("widths_and_memories")
    for number, place in (Format(4), "auto"), (Format(32, 16), storage):
        weights = graph.constant((4, 6), number, storage=place)
        graph.output(graph.dense(graph.input((6,), number), weights, number, fold=fold(3, 1)))
    return graph.request(target)


def zeros_in_a_block():
    """A FIFO of four 18-bit words, of which 12 bits each are always zero."""
    graph, wide = Builder("zeros_in_a_block"), Format(18, 13)
    x = graph.input((16, 12), Format(2, 1), fold=fold(4, 4))
    x = graph.node("div_const", [x], x.shape, wide, divisor=1)
    graph.output(graph.node("requantize", [x], x.shape, wide, fold=fold(3, 3)))
    return graph.request("xc7z020", minimize="lut", max_interval_cycles=400)


def in_parallel(work, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


class Synthesis(HardwareTest):
    def test_the_counts_match(self):
        requests = [wired_weights("xc7z020"), widths_and_memories("xc7z020", "block"),
                    widths_and_memories("U250", "ultra"), random_network(1, "ZU3EG"),
                    buffers_in_uram(), space_to_depth(4, 60, 16, 16),
                    alone("skewed_banks", (20, 16), (16, 20), [16, 20], [1, 16], (4, 4))]
        measurements = in_parallel(measure, requests)
        self.assertEqual([item.actual["dsp"] for item in measurements[:3]], [3, 12, 12])
        for item in measurements:
            with self.subTest(item.report["graph_name"], target=item.report["target_name"]):
                for resource, share in ("lut", 0.25), ("ff", 0.15), ("dsp", 0), ("bram_36k",
                                                                                 0), ("uram", 0):
                    actual = item.actual[resource]
                    self.assertAlmostEqual(item.estimated(resource), actual, delta=share * actual,
                                           msg=resource)

    def test_a_block_holds_bits_that_are_always_zero(self):
        item = measure(zeros_in_a_block())
        self.assertEqual((item.estimated("bram_36k"), item.actual["bram_36k"]), (1, 1))

    def test_the_cell_delay_is_near(self):
        request = wired_weights("xc7z020")
        request["graph"]["nodes"][-2]["multiplier"] = "lut"
        report, actual = cell_delay_ns(request)
        self.assertAlmostEqual(report["critical_path_logic_ns"], actual, delta=0.3 * actual)

    def test_yosys_reads_every_op(self):
        def read(seed):
            folder = self.folder / str(seed)
            top = program.estimate(random_request(seed, PLAIN), folder)["top_module"]
            run_tool(["yosys", "-q", "-p",
                      "read_verilog -lib +/xilinx/cells_sim.v +/xilinx/cells_xtra.v; "
                      f"read_verilog -sv {top}.sv; hierarchy -check -top {top}; proc; "
                      "opt_expr; check -assert; select -assert-none t:$div t:$mod t:$dlatch"],
                     folder)

        in_parallel(read, range(len(GROWERS)))
