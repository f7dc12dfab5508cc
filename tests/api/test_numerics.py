"""The types that qord chooses by itself, against numpy."""

import json
import resource

import numpy as np

from harness import run_qord, seeds
from multipart import post_files
from onnx_models import FileTest, conv, model, node, pad, perceptron, relative_error, softmax

RANGE = "--input-range", "-1,1"


def graph_of(*nodes):
    return {"nodes": [*nodes, {"id": "y", "op": "output", "inputs": [nodes[-1]["id"]]}]}


def widths(report):
    return {sum(map(int, each["type"][1:].split("."))) if each["type"][0] == "Q" else 16
            for each in report["nodes"]}


class Defaults(FileTest):
    def test_a_network_of_any_depth_stays_near_float(self):
        for seed in seeds(8):
            chance = np.random.default_rng(seed)
            proto, run = perceptron(chance, [24] * (2 + 4 * seed) + [5])
            path, x = self.save(proto), chance.normal(0, 0.3, (50, 24)).clip(-1, 1)
            self.assertLess(relative_error(self.evaluate(path, x, *RANGE), run(x)), 0.02, seed)
            numerics = self.report(path, *RANGE)["numerics"]
            self.assertEqual((numerics["source"], numerics["ok"]), ("probes", True))

    def test_sixteen_bits_stay_where_they_are_enough(self):
        self.assertEqual(widths(self.report(self.save(perceptron(self.chance, [16, 32, 4])[0]),
                                            *RANGE)), {16})

    def standardizing(self):
        """Its features run from thousandths to thousands, under one range."""
        mean, (proto, run) = 10.0 ** np.arange(-3, 4), perceptron(self.chance, [7, 16, 3])
        proto.graph.node[0].input[0] = "z"
        proto.graph.node.extend([node("Sub", "x mean", "c"), node("Div", "c spread", "z")])
        constants = {"mean": np.float32(mean), "spread": np.float32(mean / 4)}
        proto.graph.initializer.extend(model([], {}, constants).graph.initializer)
        z = self.chance.normal(size=(50, 7)).clip(-3, 3)
        return self.save(proto), mean + mean / 4 * z, run(z)

    def test_layers_are_widened_unless_the_user_set_a_width(self):
        path, x, y = self.standardizing()
        flags = "--input-range", "0,2000"
        self.assertLess(relative_error(self.evaluate(path, x, *flags), y), 0.02)
        self.assertGreater(max(widths(self.report(path, *flags))), 16)
        fixed = self.report(path, *flags, "--word-length", 16)
        self.assertEqual((widths(fixed), fixed["numerics"]["ok"]), ({16}, False))

    def test_a_scaler_may_be_folded_into_the_first_layer(self):
        mean, w, v = 10.0 ** np.arange(-3, 6, 2), self.random(5, 16), self.random(16, 2)
        folded = np.float32(w / (mean[:, None] / 20))
        path = self.save(model(
            [node("Gemm", "x w b", "z"), node("Relu", "z", "r"), node("MatMul", "r v", "y")],
            {"x": [1, 5]}, {"w": folded, "b": np.float32(-mean @ folded), "v": v}))
        z = self.chance.normal(size=(50, 5))
        got = self.evaluate(path, mean + mean / 20 * z, "--input-range", "0,120000")
        self.assertLess(relative_error(got, np.maximum(z @ w, 0) @ v), 0.02)

    def test_a_tone_that_matches_a_long_filter_does_not_saturate(self):
        steps = np.arange(2048)
        w = np.float32(np.sin(np.outer(steps, [0.3, 0.5, 0.7])) / 100)
        path = self.save(model([node("MatMul", "x w", "z"), node("Mul", "z z", "y")],
                               {"x": [1, 2048]}, {"w": w}))
        x = np.sin(np.outer([0.3, 0.5, 0.7], steps))
        self.assertLess(relative_error(self.evaluate(path, x, *RANGE), (x @ w) ** 2), 0.02)

    def test_loud_probes_do_not_hide_the_error_of_small_results(self):
        """Quiet frames wake no unit. One is a thousand times louder, but only in a corner."""
        w, v = self.random(4, 8), self.random(8, 2)
        w[:, 0], v[0] = 1000, 1
        b = np.float32([-1500] + [-0.5] * 7)
        path = self.save(model(
            [node("Gemm", "x w b", "z"), node("Relu", "z", "r"), node("MatMul", "r v", "y")],
            {"x": [1, 4]}, {"w": w, "b": b, "v": v}))
        x = self.random(50, 4)
        x = x[x.sum(axis=1) < 1.4]
        self.assertLess(
            relative_error(self.evaluate(path, x, *RANGE), np.maximum(x @ w + b, 0) @ v), 0.02)

    def test_one_pattern_of_probe_may_give_far_smaller_results_than_the_rest(self):
        """Noise averages out, as under a batch norm that was trained on its like."""
        w = self.random(4, 3)
        path = self.save(model(
            [node("Abs", "x", "a"), node("GlobalAveragePool", "a", "m"), node("Flatten", "m", "f"),
             node("Sub", "f half", "c"), node("MatMul", "c w", "y")],
            {"x": [1, 4, 128, 128]}, {"w": w, "half": np.float32(0.5)}))
        x = self.random(8, 4, 128, 128)
        wanted = (np.abs(x).mean((2, 3), dtype=float) - 0.5) @ w
        self.assertLess(relative_error(self.evaluate(path, x, *RANGE), wanted), 0.01)

    def test_a_detector_that_no_probe_sets_off_is_not_called_wrong(self):
        path = self.save(model([node("Gemm", "x w b", "z"), node("Sigmoid", "z", "y")],
                               {"x": [1, 30]}, {"w": self.random(30, 1), "b": np.float32([-22])}))
        self.assertTrue(self.report(path, *RANGE)["numerics"]["ok"])

    def test_an_evaluation_measures_its_own_frames(self):
        proto, run = perceptron(self.chance, [16, 32, 4])
        x = self.random(20, 16) * 4
        request = {**json.loads(run_qord("import", self.save(proto)).stdout),
                   "options": {"input_range": [-1, 1]}, "inputs": {"x": x.tolist()}}
        reply = json.loads(run_qord("evaluate", "-", stdin=json.dumps(request).encode()).stdout)
        error = relative_error(np.array(next(iter(reply["outputs"].values()))["values"]), run(x))
        self.assertAlmostEqual(reply["numerics"]["relative_error"] / error, 1, 3)
        self.assertFalse(reply["numerics"]["ok"])
        self.assertGreaterEqual(reply["numerics"]["saturations"], np.sum(abs(x) > 2))

    def test_a_softmax_does_not_hide_its_logits_errors(self):
        """Noise drives it to 0 and 1, while real inputs lie near the boundary."""
        w = self.random(20, 2) * 30
        x = self.random(50, 20)
        apart = w[:, 0] - w[:, 1]
        x = (x - np.outer(x @ apart - self.random(50), apart) / (apart @ apart)) / 2
        path = self.save(model([node("MatMul", "x w", "z"), node("Softmax", "z", "y")],
                               {"x": [1, 20]}, {"w": w}))
        got = self.evaluate(path, x, "--input-range", "-8,8")
        self.assertLess(relative_error(got, softmax(x @ w)), 0.02)

    def test_a_large_image_is_probed_by_a_part_of_it(self):
        w = [self.random(4, 4, 3, 3) / 2 for _ in range(10)]
        nodes = [each for i in range(10) for each in (
            node("Conv", f"{f'r{i - 1}' if i else 'x'} w{i}", f"c{i}", pads=[1] * 4),
            node("Relu", f"c{i}", f"r{i}"))]
        path = self.save(model([*nodes, node("GlobalAveragePool", "r9", "y")],
                               {"x": [1, 4, "h", "w"]}, {f"w{i}": w[i] for i in range(10)}))
        typed = json.loads(run_qord("quantize", path, *RANGE, "--input-shape", "1,4,4000,4000",
                                    "--json").stdout)
        self.assertEqual(typed["numerics"]["source"], "probes")
        x = self.random(1, 4, 12, 12)
        small = json.loads(run_qord("import", path, "--input-shape", "1,4,12,12").stdout)
        small["overrides"] = {each["id"]: {"type": each["type"], "rounding": "nearest"}
                              for each in typed["tensors"]}
        got = self.evaluate(self.save(small, "small.json"), x)
        for each in w:
            x = np.maximum(conv(pad(x, [1] * 4), each), 0)
        self.assertLess(relative_error(got, x.mean((2, 3), keepdims=True)), 0.02)

    def test_a_graph_that_cannot_be_run_has_worst_cases(self):
        shape_only = graph_of({"id": "x", "op": "input", "shape": [4], "range": [-1, 1]},
                              {"id": "w", "op": "constant", "shape": [2, 4], "type": "Q2.6"},
                              {"id": "fc", "op": "dense", "inputs": ["x", "w"]})
        report = self.report(self.save(shape_only, "g.json"))
        self.assertEqual((report["numerics"]["source"], report["numerics"]["relative_error"]),
                         ("worst_case", None))
        self.assertEqual(report["nodes"][2]["type"], "Q5.11")  # 4 times 2 is 8
        shape_only["nodes"][0]["type"] = shape_only["nodes"][2]["type"] = "Q8.8"
        self.assertNotIn("numerics", self.report(self.save(shape_only, "g.json")))

    def test_a_chosen_type_rounds_to_nearest_unless_the_node_says_floor(self):
        for fields, wanted in ({}, [0.5, -0.25]), ({"rounding": "floor"}, [0.25, -0.5]):
            graph = graph_of({"id": "x", "op": "input", "shape": [2], "type": "Q1.7"},
                             {"id": "s", "op": "scale", "inputs": ["x"], "factor": 1, **fields})
            got = self.evaluate(self.save(graph, "g.json"), np.array([[0.45, -0.3]]),
                                "--word-length", 4)
            self.assertEqual(got.tolist(), [wanted])


class RuinedResults(FileTest):
    def setUp(self):
        super().setUp()
        proto, self.run_in_float = perceptron(self.chance, [16] * 5 + [4])
        self.path, self.x = self.save(proto), self.random(100, 16)

    def first_line(self, *arguments):
        return run_qord("estimate", *arguments, "--target", "ZU9EG").stdout.decode().split("\n")[0]

    def test_the_error_is_that_of_the_hardware_on_the_samples(self):
        flags = "--samples", self.save(self.x, "samples.npy"), "--word-length", 6
        numerics = self.report(self.path, *flags)["numerics"]
        error = relative_error(self.evaluate(self.path, self.x, *flags), self.run_in_float(self.x))
        self.assertEqual((numerics["source"], numerics["ok"]), ("samples", False))
        self.assertAlmostEqual(numerics["relative_error"], error, 5)
        self.assertIn(f"WRONG RESULTS: an error of {100 * error:.3g}%",
                      self.first_line(self.path, *flags))

    def test_a_width_or_a_type_of_the_users(self):
        self.assertNotIn("WRONG", self.first_line(self.path, *RANGE))
        self.assertIn("WRONG", self.first_line(self.path, *RANGE, "--word-length", 6))
        request = json.loads(run_qord("import", self.path).stdout)
        for spelling in "Q14.2", "Q-1.17":
            request["overrides"] = {"fc1": {"type": spelling}}
            self.assertIn("WRONG", self.first_line(self.save(request, "g.json"), *RANGE))

    def test_a_report_from_samples_is_given_again_by_its_request(self):
        daemon = self.start()
        samples = "x.npy", self.save(self.x, "x.npy").read_bytes(), "samples"
        report = post_files(daemon, "/estimate?target=ZU9EG&word_length=6", self.path, samples)
        request = daemon.get(f"/reports/{report.json['id']}/request").json
        self.assertEqual(daemon.get(f"/reports/{report.json['id']}/sv").status, 200)
        request["graph"] = daemon.get(f"/graphs/{request.pop('graph_hash')}").json
        self.assertEqual(self.report(self.save(request, "again.json")), report.json)
        del request["numerics"]
        self.assertNotIn("numerics", daemon.estimate(request).json)


class GuessedRanges(FileTest):
    def setUp(self):
        super().setUp()
        proto, self.run_in_float = perceptron(self.chance, [4, 8, 2])
        self.path, self.out = self.save(proto), self.folder / "out"

    def emit(self, path, *flags):
        return run_qord("estimate", path, "--target", "ZU9EG", "--emit", self.out, *flags)

    def test_a_guess_serves_an_estimate_but_never_hardware(self):
        self.assertTrue(self.report(self.path)["numerics"]["assumed_range"])
        typed = self.folder / "typed.json"
        self.assertEqual(run_qord("quantize", self.path, "--output", typed).returncode, 0)
        for path in self.path, typed:
            self.assertRegex(self.emit(path).stderr.decode(), '"x" was guessed.*--input-range')
            self.assertFalse(self.out.exists())
        daemon = self.start()
        report = post_files(daemon, "/estimate?target=ZU9EG", self.path).json
        for name in "sv", "bundle.tar":
            self.assertEqual(daemon.get(f"/reports/{report['id']}/{name}").status, 422)
        for flags in (RANGE, ("--input-type", "uint8"),
                      ("--samples", self.save(self.random(5, 4), "x.npy"))):
            self.assertEqual(self.emit(self.path, *flags).returncode, 0)

    def test_an_evaluation_takes_the_range_from_its_frames(self):
        for x in self.chance.integers(0, 256, (20, 4)), np.full((1, 4), 1e4), np.zeros((1, 4)):
            self.assertLess(relative_error(self.evaluate(self.path, x), self.run_in_float(x)), 0.02)

    def test_an_input_type_is_the_ports(self):
        report = self.report(self.path, "--input-type", "uint8")
        self.assertEqual(report["ports"][0]["element_bits"], 8)
        x = self.chance.integers(0, 256, (20, 4))
        self.assertLess(relative_error(self.evaluate(self.path, x, "--input-type", "uint8"),
                                       self.run_in_float(x)), 0.02)

    def test_a_failed_write_leaves_the_old_file(self):
        graph = self.save(json.loads(run_qord("import", self.path).stdout), "g.json")
        before = graph.read_bytes()
        message = self.refusal("quantize", graph, *RANGE, "--output", graph, preexec_fn=lambda:
                               resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertIn("cannot write", message)
        self.assertEqual((graph.read_bytes(), len(list(self.folder.iterdir()))), (before, 2))


class NarrowOperands(FileTest):
    """A type that qord picks holds the result."""

    def result(self, x, *nodes):
        return self.evaluate(self.save(graph_of(*nodes), "g.json"), np.array(x, float))

    def test_averages_of_whole_numbers(self):
        spikes = [[1, 1, 1, 0], [1, 1, 0, 0], [1, 0, 0, 0]]
        for spelling in "bool", "uint4", "int8", "int32":
            x = {"id": "x", "op": "input", "type": spelling, "shape": [2, 2, 1], "range": [0, 1]}
            pool = {"id": "p", "op": "avg_pool", "inputs": ["x"], "window": 2}
            np.testing.assert_allclose(self.result(spikes, x, pool).ravel(), [0.75, 0.5, 0.25])
            written = self.result(spikes, x, {**pool, "type": spelling})
            self.assertEqual(written.ravel().tolist(), [0, 0, 0])

    def test_other_ops_that_would_keep_their_operands_type(self):
        x = {"id": "x", "op": "input", "type": "bool", "shape": [2, 1]}
        ones = {"id": "k", "op": "constant", "values": [[1, 1], [1, 1]]}
        for fields, wanted in (({"op": "graph_forward", "inputs": ["x", "k"]}, [0.5, 0.5]),
                               ({"op": "softmax_attention", "inputs": ["k", "k", "x"]}, [0.5, 0.5]),
                               ({"op": "clip", "inputs": ["x"], "max": 0.25}, [0.25, 0])):
            got = self.result([[1, 0]], x, ones, {"id": "n", **fields})
            np.testing.assert_allclose(got.ravel(), wanted, atol=1e-3)

    def test_a_neuron_fires_as_in_real_numbers(self):
        current = np.zeros(1000)
        current[[60, 220, 270, 310, 320, 350, 370, 400, 410, 430, 440, 450, 460, 470, 480, 490,
                 500, 510, 520, 530, 670, 680, 690, 700, 710, 720, 730, 740, 750, 760, 770, 780,
                 840, 850]] = 1
        for spelling in "Q8.8", "bool":
            got = self.result(
                current[:, None], {"id": "x", "op": "input", "shape": [1], "type": spelling},
                {"id": "k", "op": "constant", "values": 0.04},
                {"id": "n", "op": "lif_step", "inputs": ["x", "k", "k"], "v_threshold": 0.1,
                 "refractory_period": 0})
            v, wanted = 0, []
            for step, each in enumerate(current):
                v += 0.04 * (each - v)
                if v >= 0.1:
                    v, wanted = 0, [*wanted, step]
            self.assertEqual((np.flatnonzero(got).tolist(), wanted), ([460, 510, 710, 760],) * 2)
