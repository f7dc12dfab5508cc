"""Reorders, resizing and stacked products as exporters write them, against numpy."""

import json
import math
import random

import numpy as np

from harness import encode, run_qord
from onnx_models import FileTest, Refused, conv, imported, model, node, pad, relative_error, softmax
from test_onnx import ModelTest


def any_step(chance, x):
    """An op, its attributes, its further inputs, and what it makes of x."""
    axis = chance.randrange(x.ndim)
    length = x.shape[axis]
    order = chance.sample(range(x.ndim), x.ndim)
    first = chance.choice([n for n in range(1, x.size + 1) if x.size % n == 0])
    shape = [first, -1, math.gcd(x.size // first, 6)]
    indices = [chance.randrange(-length, length) for _ in range(chance.randint(1, 5))]
    start, step = chance.randrange(length), chance.choice([1, 2, -1])
    sides = [chance.randrange(min(size, 3)) for size in x.shape * 2]
    mode = chance.choice(["constant", "edge", "reflect"])
    repeats = [1 + (each == axis) for each in range(x.ndim)]
    wider = [3 if size == 1 else size for size in x.shape]
    return chance.choice([
        *[("Transpose", {"perm": order}, [], x.transpose(order))] * 3,
        *[("Reshape", {}, [shape], x.reshape(shape))] * 2,
        ("Gather", {"axis": axis}, [indices], x.take(indices, axis)),
        ("Slice", {}, [[start], [999 * step], [axis], [step]],
         x.take(range(length)[start::step], axis)),
        ("Pad", {"mode": mode}, [sides], np.pad(x, list(zip(sides, sides[x.ndim:])), mode)),
        ("Tile", {}, [repeats], np.tile(x, repeats)),
        ("Expand", {}, [wider], np.broadcast_to(x, wider)),
        ("Concat", {"axis": axis}, None, np.concatenate([x, x], axis))])


def conv_transpose(x, w, stride, sides=(0,) * 4, groups=1):
    """Each pixel adds its kernel to the result."""
    (_, channels, height, width), (_, filters, down, across) = x.shape, w.shape
    y = np.zeros((1, groups, filters, height * stride + down, width * stride + across))
    for c, i, j in np.ndindex(channels, height, width):
        y[0, c * groups // channels, :, i * stride:i * stride + down,
          j * stride:j * stride + across] += x[0, c, i, j] * w[c]
    top, left, bottom, right = sides
    return y.reshape(1, -1, *y.shape[3:])[:, :, top:-stride - bottom, left:-stride - right]


def stretched(x, axis, places):
    return np.apply_along_axis(lambda line: np.interp(places, range(len(line)), line), axis, x)


class Reorders(ModelTest):
    def test_random_chains(self):
        for seed in range(60):
            chance, nodes, weights = random.Random(seed), [], {}
            y = x = self.random(1, *(chance.randint(1, 4) for _ in range(3)))
            while len(nodes) < 5 and y.size < 300:
                op, attributes, given, y = any_step(chance, y)
                name, own = f"t{len(nodes)}", {f"c{len(weights) + i}": value
                                               for i, value in enumerate(given or [])}
                nodes.append(node(op, " ".join([name, *([name] if given is None else own)]),
                                  f"t{len(nodes) + 1}", **attributes))
                weights.update(own)
            # A dense layer makes the last order count.
            weights["w"] = self.random(y.shape[-1], 2)
            with self.subTest(seed):
                self.agree([*nodes, node("MatMul", f"t{len(nodes)} w", "y")], {"t0": x}, weights,
                           y @ weights["w"])

    def test_a_channel_shuffle_goes_into_the_next_weights_unless_they_have_groups(self):
        x, first = self.random(1, 2, 3, 3), self.random(6, 2, 1, 1)
        shuffled = conv(x, first)[:, [0, 3, 1, 4, 2, 5]]
        nodes = [node("Conv", "x first", "a"), node("Reshape", "a cut", "b"),
                 node("Transpose", "b", "c", perm=[0, 2, 1, 3, 4]), node("Reshape", "c whole", "d")]
        weights = {"first": first, "cut": [1, 2, 3, 3, 3], "whole": [1, 6, 3, 3]}
        w = self.random(2, 6, 2, 2)
        self.agree([*nodes, node("Conv", "d w", "y")], {"x": x}, {**weights, "w": w},
                   conv(shuffled, w), "conv2d conv2d")
        w = self.random(2, 3, 2, 2)
        self.agree([*nodes, node("Conv", "d w", "y", group=2)], {"x": x}, {**weights, "w": w},
                   np.concatenate([conv(shuffled[:, :3], w[:1]), conv(shuffled[:, 3:], w[1:])], 1),
                   "conv2d reorder conv2d")

    def test_a_pixel_unshuffle_moves_whole_pixels_and_leaves_the_rest_to_the_weights(self):
        x, first, w = self.random(1, 2, 4, 4), self.random(3, 2, 1, 1), self.random(2, 12, 2, 2)
        y = conv(x, first).reshape(1, 3, 2, 2, 2, 2).transpose(0, 1, 3, 5, 2, 4)
        reply = self.agree(
            [node("Conv", "x first", "a"), node("Reshape", "a cut", "b"),
             node("Transpose", "b", "c", perm=[0, 1, 3, 5, 2, 4]), node("Reshape", "c whole", "d"),
             node("Conv", "d w", "y")], {"x": x},
            {"first": first, "w": w, "cut": [1, 3, 2, 2, 2, 2], "whole": [1, 12, 2, 2]},
            conv(y.reshape(1, 12, 2, 2), w), "conv2d reorder conv2d")
        reorder, = (each for each in reply["graph"]["nodes"] if each["op"] == "reorder")
        self.assertEqual((reorder["counts"][-1], reorder["strides"][-1]), (2 * 3, 1))

    def test_blocks_that_cancel_are_free(self):
        x, w = self.random(1, 4, 2, 3), self.random(2, 4, 2, 2)
        self.agree([node("DepthToSpace", "x", "a", blocksize=2),
                    node("SpaceToDepth", "a", "b", blocksize=2), node("Conv", "b w", "y")],
                   {"x": x}, {"w": w}, conv(x, w), "conv2d")

    def test_readers_of_one_order_share_its_buffer(self):
        x, w = self.random(1, 3, 4), self.random(3, 2)
        self.agree([node("Transpose", "x", "t", perm=[0, 2, 1]), node("MatMul", "t w", "a"),
                    node("MatMul", "t w", "b"), node("Mul", "a b", "y")], {"x": x}, {"w": w},
                   (x.transpose(0, 2, 1) @ w) ** 2, "reorder dense dense mul")

    def test_joined_images_can_be_an_output(self):
        x, w = self.random(1, 2, 2, 3), self.random(3, 2, 1, 1)
        self.agree([node("Conv", "x w", "a"), node("Flatten", "a", "b"), node("Flatten", "x", "c"),
                    node("Concat", "b c", "y", axis=1)], {"x": x}, {"w": w},
                   np.concatenate([conv(x, w).ravel(), x.ravel()]))

    def test_a_scatter_replaces_a_part_of_a_stream(self):
        """As PyTorch exports `x[:, 1:3] = conv(x)`, whose parts arrive channels-last."""
        x, w = self.random(1, 4, 2, 3), self.random(2, 4, 1, 1)
        y = x.copy()
        y[:, 1:3] = conv(x, w)
        self.agree([node("Conv", "x w", "a"), node("ScatterND", "x i a", "y")], {"x": x},
                   {"w": w, "i": [[[0, 1], [0, 2]]]}, y)

    def test_a_pad_can_crop(self):
        x = self.random(1, 4, 5)
        self.agree([node("Pad", "x sides", "y")], {"x": x}, {"sides": [0, -1, 2, 0, 1, -3]},
                   np.pad(x[:, 1:, :2], [(0, 0), (0, 1), (2, 0)]))

    def test_too_many_scattered_indices_are_refused(self):
        indices = self.chance.permutation(10000)
        with self.assertRaisesRegex(Refused, '"it".*evenly spaced runs, and the limit is 4096'):
            imported(model([node("Gather", "x i", "y", axis=1, name="it")], {"x": [1, 10000]},
                           {"i": indices}))


class Resizing(ModelTest):
    def test_a_transposed_convolution_has_each_weight_once_and_no_zeros(self):
        for side, stride, sides, groups, size in (
                (2, 2, (0, 0, 0, 0), 1, 3), (4, 2, (1, 1, 1, 1), 1, 3), (4, 2, (1, 1, 1, 1), 2, 16),
                (3, 2, (1, 1, 0, 0), 2, 3), (5, 3, (4, 0, 1, 2), 1, 4), (3, 1, (0, 1, 2, 0), 1, 3)):
            x, w = self.random(1, 2, size, size), self.random(2, 2, side, side)
            bias = self.random(2 * groups)
            with self.subTest(side=side, stride=stride, size=size):
                reply = self.agree(
                    [node("ConvTranspose", "x w bias", "y", strides=[stride] * 2, pads=sides,
                          group=groups)], {"x": x}, {"w": w, "bias": bias},
                    conv_transpose(x, w, stride, sides, groups) + bias[:, None, None])
                nodes = {each["id"]: each for each in reply["graph"]["nodes"]}
                self.assertEqual(sum(math.prod(nodes[each["inputs"][1]]["shape"])
                                     for each in nodes.values() if each["op"] == "conv2d"), w.size)

    def test_an_image_keeps_its_channels_last(self):
        x, w = self.random(1, 2, 3, 4), self.random(1, 2, 3, 3)
        weights = {"none": np.float32([]), "scales": np.float32([1, 1, 2, 2]), "w": w}
        down, across = ((np.arange(2 * size) - 0.5) / 2 for size in (3, 4))
        for mode, y, ops in (("nearest", x.repeat(2, 2).repeat(2, 3), "reorder"),
                             ("linear", stretched(stretched(x, 2, down), 3, across),
                              "interpolate interpolate")):
            self.agree([node("Resize", "x none scales", "a", mode=mode), node("Conv", "a w", "y")],
                       {"x": x}, weights, conv(y, w), ops + " conv2d")


class Products(ModelTest):
    def test_heads_of_attention_need_no_reordering(self):
        x, weights, nodes = self.random(1, 5, 6), {"cut": [1, 5, 2, 3], "whole": [1, 5, 6]}, []
        for name, order in ("q", [0, 2, 1, 3]), ("k", [0, 2, 3, 1]), ("v", [0, 2, 1, 3]):
            weights[f"w{name}"] = self.random(6, 6)
            nodes += [node("MatMul", f"x w{name}", f"{name}1"),
                      node("Reshape", f"{name}1 cut", f"{name}2"),
                      node("Transpose", f"{name}2", name, perm=order)]
        nodes += [node("MatMul", "q k", "s"), node("Softmax", "s", "p"), node("MatMul", "p v", "m"),
                  node("Transpose", "m", "t", perm=[0, 2, 1, 3]), node("Reshape", "t whole", "y")]
        q, k, v = ((x @ weights[f"w{name}"]).reshape(5, 2, 3).swapaxes(0, 1) for name in "qkv")
        reply = self.agree(nodes, {"x": x}, weights,
                           (softmax(q @ k.swapaxes(1, 2)) @ v).swapaxes(0, 1))
        ops = [each["op"] for each in reply["graph"]["nodes"]]
        self.assertEqual((ops.count("matmul"), ops.count("reorder")), (2, 0))
        self.assertEqual([port for port in reply["ports"] if port["name"] == "y"], [])

    def test_stacks_broadcast(self):
        for left, right in (((1, 2, 3, 4), (1, 2, 4, 5)), ((1, 1, 3, 4), (1, 2, 4, 2)),
                            ((1, 2, 3, 4), (4, 2)), ((1, 2, 1, 3, 2), (1, 1, 3, 2, 2)),
                            ((4,), (1, 2, 4, 3))):
            a, b = self.random(*left), self.random(*right)
            first, second = {"a": a}, {"b": b}
            for inputs, weights in (first | second, {}), (first, second), (second, first):
                with self.subTest(left=left, right=right, streams=list(inputs)):
                    self.agree([node("MatMul", "a b", "y")], inputs, weights, a @ b)

    def test_einsum(self):
        a, b = self.random(1, 3, 2, 4), self.random(1, 5, 2, 4)
        for equation in "bqhd,bkhd->bhqk", "...qhd,...khd->...kq":
            self.agree([node("Einsum", "a b", "y", equation=equation)], {"a": a, "b": b}, {},
                       np.einsum(equation, a, b))


class LargeImages(FileTest):
    def detector(self, side):
        """With an upsampling, a join, and a head that adds a constant for each of its cells."""
        weights = {"w1": self.random(16, 3, 3, 3) / 3, "w2": self.random(16, 16, 3, 3) / 7,
                   "w3": self.random(2, 32, 1, 1) / 4, "cells": self.random(1, 2, side * side),
                   "none": np.float32([]), "scales": np.float32([1, 1, 2, 2]), "flat": [1, 2, -1]}
        nodes = [node("Conv", "x w1", "a", pads=[1] * 4), node("Relu", "a", "b"),
                 node("Conv", "b w2", "c", pads=[1] * 4, strides=[2, 2]),
                 node("Resize", "c none scales", "d"), node("Concat", "b d", "e", axis=1),
                 node("Conv", "e w3", "f"), node("Reshape", "f flat", "g"),
                 node("Add", "g cells", "y")]
        return self.save(model(nodes, {"x": [1, 3, side, side]}, weights)), weights

    def test_a_detector_is_probed_by_a_part_of_its_image(self):
        """Its whole frame has more values than probes may take."""
        numerics = self.report(self.detector(640)[0], "--input-range", "-1,1")["numerics"]
        self.assertEqual((numerics["source"], numerics["ok"]), ("probes", True))

    def test_the_types_of_that_part_serve_the_whole(self):
        path, weights = self.detector(224)
        x = self.random(1, 3, 224, 224)
        b = np.maximum(conv(pad(x, [1] * 4), weights["w1"]), 0)
        d = conv(pad(b, [1] * 4), weights["w2"], 2).repeat(2, 2).repeat(2, 3)
        y = conv(np.concatenate([b, d], 1), weights["w3"]).reshape(1, 2, -1) + weights["cells"]
        self.assertLess(relative_error(self.evaluate(path, x, "--input-range", "-1,1"), y), 0.005)


class Graphs(FileTest):
    def estimate(self, x, op, inputs=("x",), **fields):
        nodes = [{"id": "x", "op": "input", "shape": x, "type": "Q4.4"},
                 {"id": "it", "op": op, "inputs": list(inputs), **fields},
                 {"id": "y", "op": "output", "inputs": ["it"]}]
        return run_qord("estimate", "-", "--json",
                        stdin=encode({"graph": {"nodes": nodes}, "target": "ZU9EG"}))

    def test_a_buffer_holds_only_what_is_still_needed(self):
        """The least pixels of a 60 by 60 image, worked out on paper.
        Blocks hold a line and the next one's first pixel, less the two that can leave before."""
        line, frame = 60 * 4, 3600 * 4
        for name, least, counts, strides, more in (
                ("crop", 1, [20, 20, 4], [line, 4, 1], {"starts": [20 * line, 80, 0]}),
                ("first pixel", 1, [4], [1], {}),
                ("channels", 1, [3600, 2], [4, 1], {"starts": [0, 2]}),
                ("mirror", 60, [60, 60, 4], [line, -4, 1], {"starts": [0, line - 4, 0]}),
                ("upsample", 60, [60, 2, 60, 2, 4], [line, 0, 4, 0, 1], {}),
                ("space to depth", 59, [30, 30, 2, 8], [2 * line, 8, line, 1], {}),
                ("reflect", 120, [1, 60, 1, line], [0, line, 0, 1],
                 {"starts": [line, 0, frame - 2 * line, 0], "runs": [3, 1], "shape": [3720, 4]}),
                ("transpose", 3600 - 119, [60, 60, 4], [4, line, 1], {})):
            with self.subTest(name):
                done = self.estimate([60, 60, 4], "reorder", counts=counts, strides=strides, **more)
                pixels = sum(each["depth"] * each["lanes_in"] / 4
                             for each in json.loads(done.stdout)["buffers"])
                # A pixel or two are on their way, and a depth may be rounded up.
                self.assertGreaterEqual(pixels, least)
                self.assertLessEqual(pixels, 1.05 * least + 3)

    def test_mistakes_are_named(self):
        for op, fields, words in (
                ("reorder", {"counts": [3, 2], "strides": [4]}, "`strides` must have 2 numbers"),
                ("reorder", {"counts": [3, 2], "strides": [4, 4]}, "no element 12"),
                ("reorder", {"counts": [3], "strides": [-1]}, "no element -2"),
                ("reorder", {"counts": [3, 2], "strides": [1, 1], "runs": [3]}, "add up to 2"),
                ("reorder", {"counts": [3], "strides": [1], "shape": [4]}, "loops give 3"),
                ("reorder", {"counts": [2 ** 30] * 3, "strides": [0] * 3}, "at most"),
                ("concat", {"inputs": ["x", "x"], "axis": 2}, "no axis 2"),
                ("interpolate", {"axis": -3, "size": 2, "step": 1}, "no axis -3"),
                ("matmul", {"inputs": ["x", "x"]}, "must be [A, R, B, n]")):
            done = self.estimate([3, 4], op, **fields)
            self.assertEqual(done.returncode, 2)
            self.assertIn(words, done.stderr.decode())
