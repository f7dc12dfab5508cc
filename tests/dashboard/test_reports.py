"""Each kind of report, their list, and two side by side."""

import random

import samples
from browser import PageTest, marked
from samples import GRAPH, NODE

import designs
import links
import report_rows

BARS = """
    return [...document.querySelectorAll(".gantt td .lane > :last-child")].map((bar) => {
        const own = bar.getBoundingClientRect(), lane = bar.parentNode.getBoundingClientRect();
        return [(own.left - lane.left) / lane.width, own.width / lane.width];
    });
"""


class Estimates(PageTest):
    def show(self, request):
        report = self.daemon.estimate(request).json
        self.visit(f"reports/{report['id']}", GRAPH)
        return report

    def test_a_network(self):
        report = self.show(samples.layer(8))
        self.assertEqual(self.driver.title, f"{GRAPH} · qord")
        self.assertEqual(self.texts(".heading .badge"), ["Fits"])
        self.assertIn("DSP2.2%8 / 360", self.texts(".meter"))
        self.assertEqual(self.texts(".tiles .value")[::3], ["256 cycles", NODE])
        self.assertEqual(self.texts(".notes li"),
                         [line.replace("`", "") for line in report["advice"]])
        self.assertEqual(self.rows("Folding"), [{
            "Node": NODE, "In × out": "64 × 32", "Parallelism": "8 × 1", "Fold": "8 × 32",
            "MACs": "2,048", "DSP": "8", "Cycles": "256", "Padding": "0%"}])
        luts = [int(cell.replace(",", "")) for cell in self.column("Cost by node", "LUT")]
        self.assertEqual(sum(luts), report["lut_estimated"])
        self.click("LUT")
        self.assertEqual(self.column("Cost by node", "LUT"),
                         [f"{count:,}" for count in sorted(luts, reverse=True)])

        node = designs.node(report, NODE)
        drawn = self.script(BARS)[self.column("Schedule", "Node").index(NODE)]
        for share, cycles in zip(drawn, (node["start_cycle"], node["latency_cycles"])):
            self.assertAlmostEqual(share, cycles / report["latency_cycles"], delta=0.005)

        for label, route, suffix in ("SystemVerilog", "sv", "sv"), ("Bundle", "bundle.tar", "tar"):
            self.assertEqual(self.download(label, f"{report['top_module']}.{suffix}"),
                             self.daemon.get(f"/reports/{report['id']}/{route}").body)
        self.assert_fits_a_phone()

    def test_a_design_that_does_not_fit(self):
        self.show(samples.layer(8, {"sku": "ZU3EG", "clock_mhz": 900, "budget": {"lut": 1}}))
        self.assertEqual(self.texts(".heading .badge"), ["Does not fit: LUT", "Misses timing"])
        self.assertEqual(self.texts(".meter.bad > :first-child"), ["LUT"])

    def test_a_kernel(self):
        report = self.show(samples.kernel())
        self.see(f"Kernel {NODE}", "h2")
        [loop] = self.rows("Loops")
        self.assertEqual((loop["Trip count"], loop["II"]), ("100", "2, target 1"))
        self.assertIn("ports of a", loop["II limited by"])
        self.see("store b[i]", ".gantt td")
        self.assertEqual(self.download("HLS C++", f"{report['top_module']}.cpp"),
                         self.daemon.get(f"/reports/{report['id']}/hls.cpp").body)
        self.assert_fits_a_phone()


class Links(PageTest):
    def test_a_finding_stands_at_its_line(self):
        lines = [marked("# "), "[connectivity]", "nk=a:1", "sp=a_1.x:HBM[40]", "sp=a_1.y:HBM[1]",
                 "sp=a_1.z:HBM[1]", "[hls]", "[connectivity]", "sp=a_1.w:<img>"]
        report = self.daemon.post("/link?target=U280", "\r\n".join(lines).encode()).json
        self.visit(f"reports/{report['id']}", "Link on U280")
        self.assertEqual(self.texts(".listing tr:not(.added) td > code"), lines)
        self.assertEqual(self.texts(".listing tr:has(.error) td > code"), [lines[3], lines[8]])
        self.assertEqual(self.texts(".listing .added td > code"), ["slr=a_1:SLR0"])
        banks = {row["Memory"]: row for row in self.rows("Banks")}
        shared = sum(port["gb_per_s"] for port in report["ports"] if port["memory"] == "HBM[1]")
        self.assertAlmostEqual(float(banks["HBM[1]"]["GB/s"]), shared, delta=0.0051)
        self.assertEqual((banks["HBM[1]"]["Ports"], banks["HBM[40]"]["GB/s"]), ("2", "–"))
        self.assertEqual(self.find_all(".slr .meter"), [], "no unit's size is known")
        self.assertEqual(self.download("Config", "link.cfg").decode(), report["config"])
        self.assert_fits_a_phone()

    def test_units_stand_in_their_slrs(self):
        report = self.daemon.post("/link", {"target": "U280", "units": [
            links.unit("a_1", links.port(), slr=2, resources={"dsp": 1440})]}).json
        self.visit(f"reports/{report['id']}", "Link on U280")
        self.assertEqual(self.texts(".slr h3"), ["SLR2", "SLR1", "SLR0"])
        self.assertEqual(self.texts(".slr:has(.chip) :is(h3, .chip)"), ["SLR2", "a_1"])
        self.assertIn("DSP50.0%1,440 / 2,880", self.texts(".slr:has(.chip) .meter"))
        self.assert_fits_a_phone()


class Fronts(PageTest):
    PLOT = "DSP against Interval (cycles)"

    def test_a_sweeps_point_opens_its_report(self):
        summary = self.daemon.post("/sweep", samples.sweep()).lines[-1]
        self.visit(f"reports/{summary['id']}", GRAPH)
        self.assertEqual(self.plotted(self.PLOT)["Best in these two"],
                         [[32, 64], [512, 4], [2048, 1]])
        self.assertCountEqual(self.column("Points", f"{NODE}.fold.input_parallelism"),
                              ["1", "4", "64"])
        self.click_plot(self.PLOT, 512, 4)
        self.see("4 / 360", ".meter")

        self.driver.back()
        self.choose("y", "lut_estimated")
        self.driver.refresh()
        self.find('canvas[aria-label="LUT against Interval (cycles)"]')
        self.assert_fits_a_phone()

    def test_an_explorations_row_opens_its_report(self):
        report = self.daemon.post("/explore?max_points=4", samples.layer()).json
        self.visit(f"reports/{report['id']}", GRAPH)
        self.assertEqual(self.column("Points", "Settings"),
                         [point["label"] for point in report["front"]])
        self.find_all("td button")[-1].send_keys("\n")
        self.see(f"{report['front'][-1]['lut_estimated']:,} / 70,560", ".meter")


class List(PageTest):
    def test_two_ticked_reports_are_compared(self):
        self.visit("reports", "There are no reports yet", ".empty")
        for lanes in 4, 16:
            self.daemon.estimate(samples.layer(lanes))
        self.click("Reports")
        self.see(GRAPH, "td")
        for box in reversed(self.find_all("td input")):
            box.send_keys(" ")
        self.click("Compare the two")
        self.see("Comparison")
        self.assertIn({"Figure": "DSP", "Before": "4", "After": "16", "Change": "+12",
                       "Relative": "+300.0%"}, self.rows("Totals"))
        [node] = [row for row in self.rows("Node by node") if row["Node"] == NODE]
        self.assertEqual((node["DSP"], node["Interval"]), ("+12", "−384"))
        self.assertIn("input parallelism 4 → 16", node["Other changes"])
        self.assert_fits_a_phone()
        self.click("Swap sides")
        self.see("−75.0%", "td")

    def test_filters_order_and_pages_are_in_the_address(self):
        luts = random.Random(1).sample(range(100, 220), 120)
        report_rows.insert(self.db, [
            {"id": f"{lut:032x}", "kind": "estimate", "sku": "ZU3EG", "created_at": 0,
             "graph_name": GRAPH if lut % 2 else "other", "fits": True, "lut_estimated": lut}
            for lut in luts])
        self.visit("reports", "other", "td")
        self.find("[name=graph_name]").send_keys(GRAPH, "\n")
        self.wait(lambda: set(self.column("Reports", "Graph")) == {GRAPH}, "the filter")
        self.click("LUT")
        self.see("LUT ↑", "th")
        self.click("Next page")
        self.see("First page", "a")
        self.driver.refresh()
        self.assertEqual(self.column("Reports", "LUT ↑"), [str(n) for n in range(201, 220, 2)])
        self.assert_fits_a_phone()
        self.choose("fits", "false")
        self.see("No report matches", ".empty")
