"""An imported model, simulated."""

import json
import math
import os
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy
import onnx
from onnx import helper, numpy_helper

import paths  # noqa: F401
import program
from exact import parse_type
from simulator import HERE, Design, HardwareTest, build_simulation, run_tool, write_bench

sys.path.append(str(program.ROOT / "tests" / "api"))
from ml_cases import support_vector_machines  # noqa: E402
from qonnx_models import Network, binary_cnn, residual_cnn  # noqa: E402

CORPUS = program.ROOT.parent / "shared" / "models"
NO_CORPUS = "the corpus of models, ../shared/models, is not here"


class Exports(HardwareTest):
    def assert_testbench_passes(self, path):
        folder = self.folder / path.stem
        report = json.loads(subprocess.check_output(
            [program.QORD, "estimate", path, "--target", "xc7z020", "--input-range", "-1,1",
             "--minimize", "dsp", "--max-interval-cycles", "600", "--json", "--emit", folder]))
        top = report["top_module"]
        self.assertEqual((top, report["numerics"]["ok"]), (path.stem, True))
        command = build_simulation(folder, f"{top}_tb", [f"{top}_tb.sv", f"{top}.sv"])
        self.assertIn("PASS", run_tool(command, folder), top)

    def test_the_example_passes_its_testbench_given_only_its_range(self):
        self.assert_testbench_passes(program.ROOT / "examples" / "stripes_cnn.onnx")

    def test_so_do_tables_norms_and_reductions(self):
        chance = numpy.random.default_rng(0)
        weights = [numpy_helper.from_array(numpy.float32(chance.uniform(-1, 1, shape)), name)
                   for name, shape in (("w", (4, 6)), ("g", 6))]
        nodes = [helper.make_node(op, inputs.split(), [output])
                 for op, inputs, output in (
                     ("MatMul", "x w", "a"), ("Gelu", "a", "b"),
                     ("LayerNormalization", "b g", "c"), ("PRelu", "c g", "d"),
                     ("ReduceSum", "d tokens", "e"), ("LogSoftmax", "e", "y"))]
        x, y = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
                for name, shape in (("x", [1, 3, 4]), ("y", None)))
        weights.append(numpy_helper.from_array(numpy.array([1]), "tokens"))
        path = self.folder / "tokens.onnx"
        onnx.save(helper.make_model(helper.make_graph(nodes, "net", [x], [y], weights)), str(path))
        self.assert_testbench_passes(path)

    def test_so_does_a_support_vector_classifier(self):
        *_, classifier = support_vector_machines()
        path = self.folder / "votes.onnx"
        onnx.save(classifier.on_a_stream(), str(path))
        self.assert_testbench_passes(path)

    def test_so_do_quantized_networks(self):
        for build in binary_cnn, residual_cnn:
            chance = numpy.random.default_rng(0)
            net = Network(chance, chance.uniform(-1, 1, (30, 2, 6, 6)))
            path = self.folder / f"{build.__name__}.onnx"
            onnx.save(net.model(build(net)), str(path))
            self.assert_testbench_passes(path)

    @unittest.skipUnless(CORPUS.is_dir(), NO_CORPUS)
    def test_so_do_brevitas_exports(self):
        for name in "tfc_w1a1", "unsw_w2a2":
            self.assert_testbench_passes(CORPUS / "quantized" / f"{name}.onnx")

    @unittest.skipUnless(CORPUS.is_dir(), NO_CORPUS)
    def test_so_does_each_export_from_pytorch(self):
        models = sorted((CORPUS / "pytorch").glob("*.onnx"))
        self.assertGreaterEqual(len(models), 16)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(self.assert_testbench_passes, models))


@unittest.skipUnless(CORPUS.is_dir(), NO_CORPUS)
class Corpus(HardwareTest):
    def test_the_jet_tagger_is_bit_exact_with_types_from_samples(self):
        samples = self.folder / "samples.npy"
        numpy.save(samples, numpy.random.default_rng(0).normal(size=(300, 16)))
        graphs = [json.loads(subprocess.check_output(
            [program.QORD, "quantize", CORPUS / "jet_mlp_keras.onnx", "--samples", samples,
             "--json", *flags]))["graph"] for flags in ([], ["--max-error", "0.05"])]
        self.assert_exact(*(Design({"graph": {**graph, "name": f"jet{i}"}, "target": "PYNQ-Z2",
                                    "options": {"minimize": "dsp", "max_interval_cycles": 200}})
                            for i, graph in enumerate(graphs)))

    def test_mnist_fits_and_reads_its_sample_as_2(self):
        report = json.loads(subprocess.check_output(
            [program.QORD, "estimate", CORPUS / "mnist_cnn.onnx", "--target", "xc7z020",
             "--input-range", "0,255", "--json", "--emit", self.folder]))
        self.assertTrue(report["fits"])
        pixels = numpy_helper.to_array(onnx.load_tensor(str(CORPUS / "mnist_input_0.pb")))
        number = parse_type(next(n["type"] for n in report["nodes"] if n["op"] == "input"))
        words = [round(math.ldexp(pixel, number.fraction)) for pixel in pixels.ravel()]

        design = Design(None, {"Input3": [words]}, 1)
        design.folder, design.report = self.folder, report
        design.top, design.ports = report["top_module"], report["ports"]
        write_bench([design], self.folder)
        command = build_simulation(self.folder, "bench",
                                   ["bench.sv", HERE / "streams.sv", f"{design.top}.sv"],
                                   "-Wno-fatal")
        log = run_tool([*command, "+frames=1", "+stalls=0"], self.folder)

        at, port = next((at, port) for at, port in enumerate(design.ports)
                        if port["direction"] == "output")
        bits = port["element_bits"]
        beats = [int(line.split()[-1], 16) for line in log.splitlines()
                 if line.startswith(f"0 {at} ")]
        # Flipping the sign bit orders two's complement words as unsigned ones.
        scores = [(beat >> lane * bits) % (1 << bits) ^ 1 << bits - 1
                  for beat in beats for lane in range(port["lanes"])][:10]
        self.assertEqual(len(scores), 10)
        self.assertGreater(scores[2], max(scores[:2] + scores[3:]))
