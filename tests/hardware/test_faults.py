"""Small inputs on which peer tools went wrong, each named after its public report."""

import json

import paths  # noqa: F401
import program
from builder import Q8_8, Builder, Format, fold
from simulator import Design, HardwareTest

INT8 = Format(8)


def layer(inputs, outputs, weight=Q8_8, storage="auto", **fields):
    graph = Builder("layer")
    weights = graph.node("constant", [], (outputs, inputs), weight, storage=storage)
    graph.output(graph.dense(graph.input((inputs,), Q8_8), weights, Q8_8, **fields))
    return graph


def node(report, op):
    return next(item for item in report["nodes"] if item["op"] == op)


class Counts(HardwareTest):
    def test_finn_1309_weights_are_counted_wherever_they_are(self):
        for target in "ZU3EG", "xc7z020", "U250", "generic":
            for storage in "auto", "distributed", "block":
                graph = layer(1024, 1000, Format(4), storage)
                weights = node(program.estimate(graph.request(target, max_interval_cycles=4000,
                                                              minimize="dsp")), "constant")
                self.assertGreaterEqual(64 * weights["lut"] + 36864 * weights["bram_36k"]
                                        + 294912 * weights["uram"], 4096000)

    def test_hls4ml_425_width_sets_the_blocks_of_a_shallow_memory(self):
        for depth in 1, 7, 512:
            graph = layer(640, depth, Format(2), "block", fold=fold(640, 1))
            self.assertEqual(node(program.estimate(graph.request()), "constant")["bram_36k"], 18)

    def test_hls4ml_425_fifos_count_towards_the_fit(self):
        request = layer(4096, 2, fold=fold(1, 1)).request()
        report = program.estimate(request)
        request["target"] = {"sku": "ZU3EG", "budget": {
            "bram_36k": sum(item["bram_36k"] for item in report["nodes"]),
            "lut": sum(item["lut"] for item in report["nodes"]) + 200}}
        self.assertFalse(program.estimate(request)["fits"])

    def test_finn_plus_32_and_hls4ml_485_need_no_divisors(self):
        for inputs, most_cycles, expected in (64, 64, (64, 64)), (593, 100, (384, 99)):
            report = program.estimate(
                layer(inputs, 64).request("U250", minimize="dsp", max_interval_cycles=most_cycles))
            self.assertEqual((report["dsp_estimated"], report["interval_cycles"]), expected)


class Simulated(HardwareTest):
    def test_each_has_its_right_answer(self):
        cases = [self.hls4ml_446(), self.finn_1432(), self.finn_297(), self.finn_323(),
                 self.hls4ml_311()]
        self.assert_exact(*(next(case) for case in cases))
        for case in cases:
            with self.subTest(case.__name__):
                next(case, None)

    def hls4ml_446(self):
        request = json.loads((program.ROOT / "examples" / "jet_tagger.json").read_bytes())
        pins = {"fc1": fold(1, 1), "fc2": fold(16, 1), "fc3": fold(16, 1), "fc4": fold(2, 5)}
        yield (design := Design({**request, "overrides": {
            name: {"fold": pin} for name, pin in pins.items()}}))
        self.assertEqual([design.nodes[name]["fold"]["compute_cycles"] for name in pins],
                         [1024, 128, 64, 16])
        self.assertEqual(design.report["interval_cycles"], 1024)

    def finn_1432(self):
        graph = Builder("pool")
        graph.output(graph.node("max_pool", [graph.input((8, 8, 16), INT8)], (4, 4, 16), INT8,
                                window=2))
        yield (design := Design(graph.request(minimize="lut", max_interval_cycles=300)))
        self.assertGreaterEqual(design.ports[0]["lanes"], 4)
        self.assertLessEqual(design.report["interval_cycles"], 300)

    def finn_297(self):
        graph = Builder("converter")
        weights = [graph.constant((12, 12), Format(8, 9)) for _ in range(2)]
        hidden = graph.dense(graph.input((12,), INT8), weights[0], INT8, fold=fold(1, 3))
        graph.output(graph.dense(hidden, weights[1], INT8, fold=fold(4, 1)))
        yield (design := Design(graph.request()))
        converter, = [item for item in design.report["buffers"]
                      if item["kind"] == "converter" and item["from"] == hidden.id]
        self.assertEqual((converter["lanes_in"], converter["lanes_out"]), (3, 4))
        self.assertGreater(min(converter["lut"], converter["ff"]), 0)

    def finn_323(self):
        graph = Builder("extremes")
        x = graph.input((4,), INT8)
        y = graph.output(graph.dense(x, graph.constant((1, 4), INT8, [-128] * 4), Format(18)))
        yield (design := Design(graph.request(), {x.id: [[-128] * 4] * 10}))
        self.assertEqual(design.expected[y.id][0], [65536])

    def hls4ml_311(self):
        graph, number = Builder("average"), Format(10, 3)
        x = graph.input((8, 8, 1), number)
        y = graph.output(graph.node("avg_pool", [x], (1, 1, 1), number, window=8))
        yield (design := Design(graph.request(), {x.id: [[18 * 8] * 64] * 10}))
        self.assertEqual(design.expected[y.id][0], [18 * 8])
