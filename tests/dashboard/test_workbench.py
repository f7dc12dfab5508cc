"""The view "Try it"."""

import json
import re

from selenium.webdriver.common.keys import Keys

import samples
from browser import PageTest, marked
from samples import EXAMPLES, GRAPH, NODE

import designs

SELECTION = """
    const {value, selectionStart, selectionEnd} = document.activeElement;
    return value.slice(selectionStart, selectionEnd);
"""


class Workbench(PageTest):
    def setUp(self):
        super().setUp()
        self.visit("", "Will it fit?")

    def run_text(self, text):
        self.paste(text)
        self.find("textarea").send_keys(Keys.CONTROL, Keys.ENTER)

    def test_every_example_gives_a_report(self):
        seen = set()
        for option in self.find_all("select[name=example] option")[1:]:
            option.click()
            seen.add(self.wait(lambda: self.script(
                """const link = document.querySelector(".result > .facts a");
                return link && !arguments[0].includes(link.hash) && link.hash""", list(seen)),
                "a new report"))
        kinds = {row["kind"] for row in self.daemon.get("/reports").json["reports"]}
        self.assertEqual(kinds, {"estimate", "link", "sweep"})

    def test_a_pasted_graph_follows_the_part_and_outlasts_a_reload(self):
        text = json.dumps(samples.layer(4)["graph"])
        self.run_text(text)
        self.see("4 / 360", ".meter")
        self.choose("target", "xc7z020")
        self.see("4 / 220", ".meter")
        self.assert_fits_a_phone()
        self.click("Compare with the previous run")
        self.see("the same graph", ".facts")
        self.click("Try it")
        self.see(GRAPH)
        self.driver.refresh()
        self.assertEqual(self.find("textarea").get_property("value"), text)

    def test_each_dropped_file_gets_a_part_that_suits_it(self):
        model = self.folder / marked("model")
        model.write_bytes((EXAMPLES / "stripes_cnn.onnx").read_bytes())
        self.visit("projects", "Projects")
        self.drop(model)
        self.see("stripes")
        self.see(model.name, ".editor")
        self.assertIn("ZU3EG", self.linked_report()["target_name"])
        self.drop(EXAMPLES / "link" / "vadd.cfg")
        self.see("Link on U280")
        self.find("input[type=file]").send_keys(str(EXAMPLES / "gemm.json"))
        self.see("gemm")
        self.assertIn("xc7z020", self.linked_report()["target_name"])

    def test_an_error_is_selected_in_the_text(self):
        self.refusals = [400, 422]
        request = samples.layer()
        designs.node(request["graph"], NODE)["op"] = "<img>"
        text = json.dumps(request, indent=1)
        line = text[:text.index('"<img>"')].count("\n") + 1
        for given, place, selected in (
                (text, f"Line {line}, at /graph/nodes/2/op", '"op": "<img>"'),
                ('{"a": 1,\n"\U0001f600": ?}', "Line 2", "?")):
            self.run_text(given)
            self.see(place, ".failure")
            self.assertEqual((self.texts("mark"), self.script(SELECTION)), ([selected], selected))
        self.run_text(" ")
        self.see("There is no design", ".failure")

    def test_editing_a_report_starts_from_that_report(self):
        request = samples.layer(target={"sku": "PYNQ-Z2", "clock_mhz": 80, "budget": {"dsp": 9}})
        request["graph"]["nodes"] += [
            {"id": "wide", "op": "constant", "type": "int64", "shape": [32],
             "raw": [2**53 + 1] * 32},
            {"id": "sum", "op": "add", "inputs": [NODE, "wide"], "type": "int64"},
            {"id": "z", "op": "output", "inputs": ["sum"]}]
        report = self.daemon.estimate(request, "?minimize=latency").json
        self.visit(f"reports/{report['id']}", GRAPH)
        self.click("Edit")
        self.see(GRAPH, ".result h1")
        self.assertEqual(self.linked_report()["id"], report["id"])
        self.choose("target", "ZU3EG")
        self.see("/ 70,560", ".meter")

    def test_a_sweep_and_an_exploration_give_fronts(self):
        self.run_text(json.dumps(samples.sweep()))
        self.see("3 points", ".facts")
        self.assertCountEqual(self.column("Points", "DSP"), ["1", "4", "64"])
        self.run_text(json.dumps({**samples.sweep(), "axes": {"target.sku": ["nothing"]}}))
        self.see("nothing", ".notes")
        self.see("No point could be estimated", ".empty")
        self.run_text(json.dumps(designs.request(designs.perceptron())))
        self.click("Explore trade-offs")
        self.see("designs tried", ".facts")
        self.assertEqual(len(self.rows("Points")), len(self.linked_report()["front"]))

    def test_a_daemon_that_is_gone_is_said_to_be(self):
        self.refusals = ["ERR_CONNECTION"]
        self.daemon.stop()
        self.run_text(json.dumps(samples.layer()))
        self.see("cannot be reached", ".failure")
        self.start("--listen", re.search("//(.*)/", self.home)[1])
        self.click("Try again")
        self.see(GRAPH)
