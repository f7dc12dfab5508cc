#!/usr/bin/env python3
"""Estimates ONNX models given only an input range, and holds their results against onnxruntime's.
A QONNX model is run by the package qonnx.

Usage: model_agreement.py MODEL.onnx...
"""

import importlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from program import QORD, Json, Refused

FRAMES = 4
OPEN_AXIS = 64  # the length of a symbolic axis that qord asks about
MOST_ERROR = 0.02
TYPES = {"tensor(float)": "float32", "tensor(double)": "float64", "tensor(float16)": "float16",
         "tensor(int64)": "int64", "tensor(int32)": "int32", "tensor(uint8)": "uint8",
         "tensor(bool)": "bool"}
QONNX_OPS = {"BipolarQuant", "IntQuant", "MultiThreshold", "Quant", "Trunc"}


class QonnxSession:
    """qonnx's executor, with the methods of onnxruntime's."""

    def __init__(self, model: Any) -> None:
        for node in model.graph.node:
            if node.op_type in QONNX_OPS | {"XnorPopcountMatMul"}:
                node.domain = "qonnx.custom_op.general"
        wrapper = importlib.import_module("qonnx.core.modelwrapper").ModelWrapper(model)
        infer = importlib.import_module("qonnx.transformation.infer_shapes").InferShapes
        fold = importlib.import_module("qonnx.transformation.fold_constants").FoldConstants
        self.model = wrapper.transform(infer()).transform(fold()).transform(infer())

    def ports(self, ports: Any) -> list[SimpleNamespace]:
        return [SimpleNamespace(name=port.name, shape=self.model.get_tensor_shape(port.name),
                                type="tensor(float)")
                for port in ports if self.model.get_initializer(port.name) is None]

    def get_inputs(self) -> list[SimpleNamespace]:
        return self.ports(self.model.graph.input)

    def get_outputs(self) -> list[SimpleNamespace]:
        return self.ports(self.model.graph.output)

    def run(self, _: None, inputs: dict[str, Any]) -> list[Any]:
        results = importlib.import_module("qonnx.core.onnx_exec").execute_onnx(self.model, inputs)
        return [results[port.name] for port in self.get_outputs()]


def open_session(path: Path) -> Any:
    """Quantizers stay as they are written, since onnxruntime's fused ones round another way."""
    runtime = importlib.import_module("onnxruntime")
    runtime.set_default_logger_severity(3)  # errors only
    model = importlib.import_module("onnx").load(str(path))
    ops = {node.op_type for node in model.graph.node}
    if ops & QONNX_OPS:
        return QonnxSession(model)
    options = runtime.SessionOptions()
    if "DequantizeLinear" in ops:
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return runtime.InferenceSession(str(path), options)


def run_qord(*arguments: str | Path) -> str:
    done = subprocess.run([QORD, *arguments], text=True, capture_output=True, check=False)
    if done.returncode not in (0, 1):
        raise Refused(done.stderr.strip())
    return done.stdout


def noise(chance: Any, shape: list[int], kind: str) -> Any:
    """Uniform from -1 to 1, or 0 and 1 for whole numbers."""
    values = chance.uniform(-1, 1, (FRAMES, *shape))
    return (values if "float" in TYPES[kind] else values > 0).astype(TYPES[kind])


def find_inputs(path: Path, shapes: dict[str, list[int]]) -> tuple[list[str], dict[str, Json]]:
    """The flags for the symbolic axes that qord asks about, and the nodes of its inputs."""
    flags: list[str] = []
    while True:
        try:
            nodes = json.loads(run_qord("import", path, *flags))["graph"]["nodes"]
            return flags, {node["id"]: node for node in nodes if node["op"] == "input"}
        except Refused as refusal:
            asked = re.search(r"--input-shape (\S+)=(\S+),", str(refusal))
            if not asked:
                raise
            shape = [int(size) if size.isdigit() else OPEN_AXIS for size in asked[2].split(",")]
            shapes[asked[1]] = shape
            flags += ["--input-shape", f"{asked[1]}={','.join(map(str, shape))}"]


def as_rows(result: Any) -> Any:
    """A ZipMap gives a map for each row."""
    return [list(row.values()) for row in result] if isinstance(result, list) else result


def worst_error(path: Path, folder: Path) -> float:
    """The RMS error over the RMS of onnxruntime's result, for the worst output."""
    session = open_session(path)
    chance = np.random.default_rng(1)
    shapes = {port.name: [size if isinstance(size, int) and size > 0 else 1 for size in port.shape]
              for port in session.get_inputs()}
    shape_flags, read = find_inputs(path, shapes)
    inputs = {}
    for port in session.get_inputs():
        node, shape = read.get(port.name, {}), shapes[port.name]
        if node and len(shape) == 1:  # its weights may fix an open length
            shape = node["shape"]
        inputs[port.name] = noise(chance, shape, port.type)
        if "scale" in node:  # any of the numbers that its quantizer gives
            low, high = node["range"]
            numbers = chance.integers(low, high, inputs[port.name].shape, endpoint=True)
            inputs[port.name] = ((numbers - node["zero_point"]) * node["scale"]).astype(
                TYPES[port.type])
    given = {name: frames for name, frames in inputs.items() if name in read}
    flags = ["--input-range", "-1,1", *shape_flags]
    run_qord("estimate", path, "--target", "U250", *flags)
    np.savez(folder / "x.npz", **given)
    run_qord("evaluate", path, "--inputs", folder / "x.npz", "--output", folder / "y.npz", *flags)
    runs = [session.run(None, {name: np.asarray(frames[i]) for name, frames in inputs.items()})
            for i in range(FRAMES)]
    errors = []
    with np.load(folder / "y.npz") as results:
        for at, port in enumerate(session.get_outputs()):
            wanted = np.array([as_rows(run[at]) for run in runs], float).ravel()
            error = np.linalg.norm(results[port.name].ravel() - wanted)
            errors.append(float(error and error / np.linalg.norm(wanted)))
    return max(errors)


def main() -> None:
    paths = [Path(name) for name in sys.argv[1:]]
    agreeing = 0
    for path in paths:
        with tempfile.TemporaryDirectory() as folder:
            try:
                error = worst_error(path, Path(folder))
                agreeing += error <= MOST_ERROR
                verdict = f"{'agrees' if error <= MOST_ERROR else 'DIFFERS'}: {error:.3%}"
            except Refused as refusal:
                verdict = f"REFUSED: {refusal}"
        print(f"{path}: {verdict}", flush=True)
    print(f"{agreeing} of {len(paths)} agree")


if __name__ == "__main__":
    main()
