"""Requests small enough to work out on paper. Each call returns a fresh one, to be edited."""

import json

import contract

JET_TAGGER = contract.ROOT / "examples" / "jet_tagger.json"
SC_EXAMPLE = contract.ROOT / "examples" / "spiking_layer.scir"


def layer(inputs=64, outputs=32, name="net"):
    """One shape-only dense layer at 16 bits, where a lane is one DSP."""
    return {"name": name, "nodes": [
        {"id": "x", "op": "input", "type": "Q8.8", "shape": [inputs]},
        {"id": "w", "op": "constant", "type": "Q8.8", "shape": [outputs, inputs]},
        {"id": "fc", "op": "dense", "inputs": ["x", "w"], "type": "Q8.8"},
        {"id": "y", "op": "output", "inputs": ["fc"]},
    ]}


def perceptron():
    """y = relu([[1, 2], [-1, 0.5]] x + [0.25, 0])"""
    return {"name": "perceptron", "nodes": [
        {"id": "x", "op": "input", "type": "Q8.8", "shape": [2]},
        {"id": "w", "op": "constant", "type": "Q8.8", "shape": [2, 2],
         "values": [[1, 2], [-1, 0.5]]},
        {"id": "b", "op": "constant", "type": "Q8.8", "shape": [2], "raw": [64, 0]},
        {"id": "fc", "op": "dense", "inputs": ["x", "w", "b"], "type": "Q8.8"},
        {"id": "act", "op": "relu", "inputs": ["fc"]},
        {"id": "y", "op": "output", "inputs": ["act"]},
    ]}


def spiking(inputs, outputs):
    graph = layer(inputs, outputs)
    graph["nodes"][2:3] = [
        {"id": "leak", "op": "constant", "type": "Q8.8", "shape": [], "values": 0.125},
        {"id": "gain", "op": "constant", "type": "Q8.8", "shape": [], "values": 1},
        {"id": "fc", "op": "dense_forward", "inputs": ["x", "w", "leak", "gain"]},
    ]
    return graph


def residual():
    """x + w x, whose short path must wait for the long one."""
    graph = layer(16, 16)
    graph["nodes"][2]["fold"] = {"input_parallelism": 2, "output_parallelism": 4}
    graph["nodes"][3:] = [
        {"id": "sum", "op": "add", "inputs": ["x", "fc"], "type": "Q8.8"},
        {"id": "y", "op": "output", "inputs": ["sum"]},
    ]
    return graph


def cnn():
    return json.loads((contract.ROOT / "examples" / "small_cnn_shape.json").read_bytes())["graph"]


def request(graph=None, target="ZU3EG", **fields):
    return {"target": target, "graph": graph or layer(), **fields}


def numbered(number):
    """One of any number of requests that are quick, different, and of the same size."""
    return request(layer(2, 2, f"net{number:05}"))


def check(number, **fields):
    return {"project": "p", "branch": "main", "commit": f"c{number}", "request": numbered(number),
            **fields}


def node(document, identifier):
    """Of a graph or a report."""
    return next(item for item in document["nodes"] if item["id"] == identifier)
