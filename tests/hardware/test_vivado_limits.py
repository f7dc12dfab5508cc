"""Vivado takes at most a million bits in one variable, so larger memories are cut up."""

import re
from xml.etree import ElementTree

import paths  # noqa: F401
import program
from builder import Builder, Format, fold
from simulator import HardwareTest, build_simulation, run_tool

MOST_BITS = 1_000_000
WORD = Format(61)


def large_memories():
    """Each has over a million bits: ROMs from the text and from files, UltraRAM and a ring."""
    graph = Builder("roomy")
    x = graph.input((8300, 2), WORD, fold=fold(1, 1))
    for lanes, table in ((1, graph.constant(x.shape, WORD, storage="block")),
                         (2, graph.node("constant", [], x.shape, WORD, storage="block")),
                         (2, graph.node("constant", [], x.shape, WORD, storage="distributed")),
                         (2, graph.node("constant", [], x.shape, WORD, storage="ultra"))):
        x = graph.node("add", [x, table], x.shape, WORD, overflow="wrap", fold=fold(lanes, lanes))
    graph.output(graph.node("reorder", [x], x.shape, WORD, counts=[4150, 2, 2],
                            strides=[-4, 0, 1], starts=[2 * 8299, 0, 0]))
    return graph.request("U250", minimize="lut")


def variable_bits(folder, top):
    """Of each variable and parameter, as Verilator elaborates them."""
    run_tool(["verilator", "--xml-only", "--xml-output", "design.xml", f"{top}.sv"], folder)
    design = ElementTree.parse(folder / "design.xml")
    types = {each.get("id"): each for each in design.find(".//typetable")}

    def bits(kind):
        if kind.tag == "basicdtype":
            return abs(int(kind.get("left", 0)) - int(kind.get("right", 0))) + 1
        first, last = (int(bound.get("name").partition("h")[2], 16) for bound in kind.find("range"))
        return (abs(last - first) + 1) * bits(types[kind.get("sub_dtype_id")])

    return [bits(types[each.get("dtype_id")]) for each in design.iter("var")]


class Limits(HardwareTest):
    def test_large_memories_keep_within_it_and_pass_the_testbench(self):
        report = program.estimate(large_memories(), self.folder)
        sizes = variable_bits(self.folder, "roomy")
        self.assertLessEqual(max(sizes), MOST_BITS)
        self.assertGreater(sum(sizes), 5 * MOST_BITS)
        self.assertNotIn("var_size_limit", (self.folder / "roomy.tcl").read_text())
        self.assertEqual(
            sorted(re.findall(r'readmemh\("(\S+)"', (self.folder / "roomy.sv").read_text())),
            sorted(re.findall(r"(\S+\.mem)", (self.folder / "roomy_ip.tcl").read_text())))
        run_tool(["verilator", "--lint-only", "-Wall", "roomy.sv"], self.folder)
        command = build_simulation(self.folder, "roomy_tb", ["roomy_tb.sv", "roomy.sv"])
        self.assertIn(f"PASS: latency {report['latency_cycles']} ", run_tool(command, self.folder))

    def test_the_scripts_raise_the_limit_for_a_bus_that_passes_it(self):
        graph = Builder("wide")
        graph.output(graph.input((16400,), WORD))
        report = program.estimate(graph.request("generic"), self.folder)
        self.assertIn(f"A bus inside is {16400 * 61} bits wide", " ".join(report["advice"]))
        for script in "wide.tcl", "wide_ip.tcl":
            self.assertIn("var_size_limit", (self.folder / script).read_text())
