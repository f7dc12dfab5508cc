"""Writes each target's first inputs, from the examples and the other tests' data.

Usage: seeds.py FOLDER BUILD
"""

import io
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "tools"), str(ROOT / "tests/api")]

import numpy as np  # noqa: E402
from onnx.external_data_helper import set_external_data  # noqa: E402

import attention_models  # noqa: E402
import constant_cases  # noqa: E402
import ml_cases  # noqa: E402
import designs  # noqa: E402
import kernel_designs  # noqa: E402
import kernel_random  # noqa: E402
import multipart as forms  # noqa: E402
import test_onnx_functions  # noqa: E402
from grower import WILD  # noqa: E402
import nir_model  # noqa: E402
from onnx_models import model, node  # noqa: E402
from qonnx_models import Network, binary_cnn, residual_cnn  # noqa: E402
from random_graphs import FORMULAS, GROWERS, random_request  # noqa: E402
from random_loops import random_loop_request  # noqa: E402
from recurrent_models import layers  # noqa: E402
from test_cpp_pragmas import DIRECTIVES, PLAIN  # noqa: E402
from test_import import EVERY_STATEMENT  # noqa: E402
from test_kernel_language import EVERY_FIELD  # noqa: E402

MOST_BYTES = 8192
ONNX_CASES = Path("/usr/share/libonnx-testdata/data")


def examples(pattern):
    return [path.read_bytes() for path in sorted((ROOT / "examples").glob(pattern))]


def requests_in(folder):
    return [json.loads(line)["request"]
            for path in sorted((ROOT / "tests/data" / folder).glob("*.jsonl"))
            for line in path.read_text().splitlines()[::4]]


def random_kernels():
    return [kernel_random.random_request(random.Random(seed)) for seed in range(20)]


def graph():
    yield from examples("*.json") + requests_in("kernels") + random_kernels()
    yield kernel_designs.request(EVERY_FIELD)
    yield from (random_loop_request(seed, WILD) for seed in range(16))
    for seed in range(3 * len(GROWERS)):
        request = random_request(seed, WILD)
        frames = {node["id"]: np.ones([2, *node["shape"]], int).tolist()
                  for node in request["graph"]["nodes"] if node["op"] == "input"}
        yield request | ({}, {"inputs": frames}, {"samples": frames, "max_error": 0.1})[seed % 3]
    for axes in ({"target.budget.dsp": [4, 64], "options.minimize": ["lut", "dsp"]},
                 {"target": ["U50", "ZU3EG"],
                  "target.clock_mhz": {"from": 50, "to": 99, "step": 7}},
                 {"node.fc.fold.input_parallelism": [1, 2], "node.w.type": ["Q2.6"]}):
        yield {"request": designs.request(designs.residual()), "axes": axes, "keep": "all"}
    for request in designs.request(designs.residual()), random_kernels()[0]:
        yield request | {"max_points": 4}


def formula():
    """The first character chooses the types."""
    return [f"{number % 6}{text}" for number, text in enumerate(FORMULAS)]


def statements():
    texts = ["y[i] += x[i + j] * y[2 * j]", "s = sqrt(abs(A[i][j])) / exp(s - 1.5e-1)",
             "n = (n << 3) % 7 ^ ~u | x[u & 7] >> j\nu -= min(n, 0x1F)\ny[7 - i] = max(u, -n)",
             "A[j][i] *= select(i >= j && !(u == 2 || n != 1), s, 0.5)", "y[i] = n < 2 ? 1 : y[0]",
             "h = h * 2654435761u + 1 >> 16\nb = h & 4\np[h % 9] = (unsigned char)-i - 1ull",
             "w = (w << 130) / (int300)(n | 1)\nf = (ap_ufixed<9,2,AP_RND_CONV,AP_WRAP,2>)w * f",
             "s = pow(reinterpret<f32>(h), -inf()) + floor(f)\ny[j] = (Q4.4)s",
             'q[j] = i\n{"if": "!empty(q[0])", "then": ["u = q[0]"], "line": 3}',
             '{"for": "k", "from": "u", "to": "min(n, 8)", "tripcount": {"max": 8}, '
             '"body": ["y[k] = x[(int)(k - 1)]"]}\n{"while": "n < 9", "do": true, "body": ["n++"]}']
    return texts + [f"\n{text}" for text in texts]


def scir():
    return [*examples("*.scir"), EVERY_STATEMENT]


def with_external_weights():
    proto = model([node("MatMul", "x w", "y")], {"x": ["batch", "width"]},
                  {"w": np.ones((4, 2), np.float32)})
    weights = proto.graph.initializer[0]
    set_external_data(weights, "w.data", offset=8, length=32)
    weights.ClearField("raw_data")
    return proto.SerializeToString()


def quantized(build):
    chance = np.random.default_rng(0)
    net = Network(chance, chance.uniform(-1, 1, (4, 2, 6, 6)))
    return net.model(build(net)).SerializeToString()


def onnx():
    return [*examples("*.onnx"), with_external_weights(),
            test_onnx_functions.nested().SerializeToString(),
            constant_cases.plus_input(
                [node("Cast", "a", "b", to=17), node("BitCast", "b", "c", to=3)],
                {"a": [1.5, -3]}).SerializeToString(),
            *map(quantized, (binary_cnn, residual_cnn)),
            *(layer.model().SerializeToString() for layer in layers()),
            *(proto.SerializeToString() for _, proto, _ in constant_cases.CASES),
            *(case.on_a_stream().SerializeToString() for case in ml_cases.ON_STREAMS),
            *(case.on_constants(len(case.results) - 1).SerializeToString()
              for case in ml_cases.ONLY_ON_CONSTANTS),
            *(proto.SerializeToString() for proto, _, _ in attention_models.CASES),
            *(path.read_bytes() for path in sorted(ONNX_CASES.glob("*/*/model.onnx")))]


def link():
    config = ("platform=xilinx_u280_gen3x16_xdma_1_202211_1\n[connectivity]\nnk=k:2:a.b\n"
              "sc=a.out:b.in:16\nconnect=a/x:b/y\nsp=a.m:HBM[0:3].1.RAMA\nsp=b.m:DDR[1]\n"
              "slr=b:SLR2\n[clock]\nfreqHz=300000000:a,b\ndefaultFreqHz=1e8\nid=0:a\n"
              "[profile]\ndata=k:a:m\nstall=all:all\n")
    port = {"name": "m", "pattern": "random", "direction": "both", "rama": False, "outstanding": 4,
            "buffer_bytes": 10**9, "traffic_bytes": 10**6}
    units = [{"name": name, "kernel": "k", "resources": {"lut": 200000, "bram_36k": 1.5},
              "ports": [port]} for name in "ab"]
    system = {"target": "U280", "options": {"max_utilization": 0.7}, "units": units,
              "streams": [{"from": "a.out", "to": "b.in", "width_bits": 64}]}
    return [*examples("link/*"), *requests_in("link"), config, system, system | {"config": config}]


def edges():
    return ["source,destination\n0,1\n1,2\n", '# c\r\n"7.0e+00";"3"\r\n', ",a,b\n0,5,6\n",
            "%%MatrixMarket matrix\n3 3 1\n1\t2 0.5\n"]


def samples():
    yield from ("1,2,3,4\n0.5,-1e2,3,4\n", '\ufeff,a,b,c,d\r\n0,"1",2,3,4\r\n', "1,5;2;3;4\n",
                "# c\n1\t2\t3\t4\tcat\n", "1 2 3 4\n", [[1, 2, 3, 4]],
                {"samples": {"a": [[1, 2]], "b": [[3, 4.5]]}, "layout": "nchw"})
    yield "b_0,b_1,a[0],a[1]\n1,2,3,4\n"
    for save in np.savez, np.savez_compressed:
        file = io.BytesIO()
        save(file, a=np.ones((3, 2), "f4"), b=np.ones((3, 2), "i1"))
        yield file.getvalue()
    for kind in "<f2", ">f4", "<f8", "<i8", "|u1", "|b1":
        for array in np.ones((3, 4), kind), np.ones((2, 2, 1, 2), kind, order="F"):
            file = io.BytesIO()
            np.save(file, array)
            yield file.getvalue()


def manifest():
    return examples("ci/qord.json")


def multipart():
    """The first line is the rest of the Content-Type."""
    files = [("m/a.onnx", "1"), ("m/w", ""), ("x/w", "\r\n--"), ("x.npy", "2", "samples"),
             (None, "x/w", "inputs"), (None, "U50", "target"), ("", ""), (None, "3", "e.csv")]
    for count in range(len(files) + 1):
        yield b'; boundary="bb"; charset=x\n' + forms.multipart(*files[:count], boundary="bb")[0]
    nested = b"Content-Type: multipart/mixed; boundary=cc\r\n" + forms.part(
        None, forms.multipart(*files[:2], boundary="cc")[0])
    yield b";boundary=bb\n" + forms.multipart(nested, boundary="bb")[0]


def tcl():
    yield from examples("hls/**/*.tcl")
    yield ("open_project p; add_files [file join [file dirname [info script]] a.cpp] -cflags -I.\n"
           "array set o {n 2}; proc u {l {n 1} args} {global o; return [expr {$n * $o(n)}]}\n"
           "foreach s {s t} {open_solution $s; set_directive_unroll -factor [u a] f/$s\n"
           "if {$argc > 0} {continue} else {csynth_design}}; switch -- a {a {set_top f}}\n")


def hls_config():
    yield from examples("hls/**/*.cfg")
    yield ("platform=U50\nfreqhz=3e8\n[hls]\nrelative_roots=file/..;cwd\nsyn.file=D:\\x\\a.cpp\n"
           "syn.file_cflags=a.cpp,-I 'a b'\nsyn.op=op:mul impl:dsp\nclock_uncertainty=9%\n")


def kernel_report():
    yield (ROOT / "tests/data/csynth.xml").read_bytes()
    yield {"graph_name": "top", "lut_estimated": 9, "implemented": {"ff": 2}, "nodes": [
        {"arguments": [{"name": "in", "interface": "axis", "width_bits": 8},
                       *({"name": name, "interface": "m_axi", "bundle": "b", "bursts": False,
                          "direction": "both", "bytes": 64} for name in "xy")]}]}


def cpp():
    idioms = ROOT / "tests/data/cpp"
    for path in sorted(idioms.glob("*.cpp")):
        program = path.read_text().replace("static void run", "void f")
        yield (idioms / "head.h").read_text() + program
    source = PLAIN
    for place, pragma, *_ in DIRECTIVES:
        source = source.replace(f"/*{place}*/", f"/*{place}*/\n#pragma HLS {pragma}\n")
    yield source
    yield """#include <ap_fixed.h>
    ap_fixed<9, 2, AP_RND> f(ap_uint<70> &x, int n) {
        x(n + 3, n) = (x[0], x(2, 4)) * ap_int<4>("0x3");
        return x.xor_reduce() / ap_fixed<5, 1>(0.4);
    }"""


def tree():
    """The helper's reply to each of those, which a script in its place keeps."""
    build = Path(sys.argv[2]).resolve()
    with tempfile.TemporaryDirectory() as name:
        spy = Path(name, "spy")
        spy.write_text(f"#!/bin/sh\n'{build}/qord-cpp' $1 | /usr/bin/tee '{name}/reply'\n")
        spy.chmod(0o700)
        for source in cpp():
            subprocess.run([build / "qord", "import", "-", "--format", "cpp", "--top", "f"],
                           input=source.encode(), stdout=subprocess.DEVNULL, check=True,
                           env={"QORD_CPP_HELPER": spy})
            yield Path(name, "reply").read_bytes()


def nir():
    def each(kind, **fields):
        return nir_model.node(kind, **fields)

    def network(edges, shape, *layers):
        nodes = dict(zip("abcdefgh", [each("Input", shape=shape), *layers, each("Output")]))
        return nir_model.graph(edges, **nodes)

    three, matrix = np.array([1, 2, 3]), np.float32([[1, -1, 0.5]] * 3)
    leaky = {"r": 4.0 * three, "v_leak": 0.1}
    window = {"stride": [1, 1], "padding": [1, 0]}
    inner = network("a b d, b c b", [3], each("LIF", tau=5e-3, **leaky, v_threshold=1, v_reset=0.2),
                    each("Linear", weight=matrix))
    for graph in (
            network("a b c d e f", [2, 4, 4],
                    each("Conv2d", weight=np.ones((2, 1, 2, 2)), **window, dilation=1, groups=2,
                         bias=[0, 1], input_shape=[4, 4]),
                    each("IF", r=500, v_threshold=[1, 2]),
                    each("AvgPool2d", kernel_size=2, **window),
                    each("Flatten", start_dim=0, end_dim=-1, input_type=[2, 6, 2])),
            network("a b c d e, a d", [3], each("Affine", weight=matrix, bias=three), inner,
                    each("CubaLI", tau_mem=three / 99, tau_syn=2e-3, w_in=2, **leaky)),
            network("a b c d e f g", [1, 3],
                    each("Conv1d", weight=matrix[:1, None], padding="same"),
                    each("Scale", scale=three), each("Threshold", threshold=0.5),
                    each("Delay", delay=three / 1e3), each("I", r=9))):
        yield nir_model.write(graph)


def nir_entries():
    for image in nir():
        yield subprocess.run([Path(sys.argv[2], "qord-nir"), str(64 << 20)], input=image,
                             stdout=subprocess.PIPE, check=True).stdout


def as_bytes(seed):
    if isinstance(seed, bytes):
        return seed
    return (seed if isinstance(seed, str) else json.dumps(seed, separators=",:")).encode()


if __name__ == "__main__":
    for target in (graph, statements, scir, onnx, link, edges, samples, manifest, multipart, tcl,
                   hls_config, kernel_report, formula, cpp, tree, nir, nir_entries):
        folder = Path(sys.argv[1]) / target.__name__
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(map(as_bytes, target())):
            if len(seed) <= MOST_BYTES or target in (tree, nir, nir_entries):
                (folder / f"seed-{number}").write_bytes(seed)
