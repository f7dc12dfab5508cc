"""Models of ONNX's Attention and RotaryEmbedding, each with its inputs and its result by numpy."""

import numpy as np
from onnx import helper

from onnx_models import model, node, softmax

chance = np.random.default_rng(7)


def random(*shape):
    return chance.uniform(-1, 1, shape).astype(np.float32)


def rows(x):
    """From [1, heads, steps, features] to rows that have all heads."""
    return x.transpose(0, 2, 1, 3).reshape(1, x.shape[2], -1)


def attended(q, k, v, terms=0, scale=0.5):
    k, v = (np.repeat(x, q.shape[1] // k.shape[1], 1) for x in (k, v))
    return softmax(q @ k.swapaxes(2, 3) * scale + terms) @ v


def attention(inputs, weights, wanted, **attributes):
    names = [name if name in {*inputs, *weights} else "" for name in ("q k v m pk pv n".split())]
    return model([helper.make_node("Attention", names, ["y"], **attributes)],
                 {name: x.shape for name, x in inputs.items()}, weights, opset=24), inputs, wanted


def attentions():
    q, k, v = random(1, 4, 3, 4), random(1, 2, 3, 4), random(1, 2, 3, 5)
    own, bias = {"q": q, "k": k, "v": v}, random(3, 3)
    later = np.triu(np.full((3, 3), -np.inf), 1)
    yield attention(own, {}, attended(q, k, v, scale=2), scale=2.0)
    yield attention({name: rows(x) for name, x in own.items()}, {"m": bias},
                    rows(attended(q, k, v, later + bias)), is_causal=1, q_num_heads=4,
                    kv_num_heads=2)
    yield attention(own, {"m": later.T == 0}, attended(q, k, v, later.T))
    yield attention(own, {"n": [2]}, attended(q, k[:, :, :2], v[:, :, :2]))
    yield attention({"q": q[:, :, 1:], "k": k[:, :, 1:], "v": v[:, :, 1:], "pk": k[:, :, :1],
                     "pv": v[:, :, :1]}, {}, attended(q, k, v, later)[:, :, 1:], is_causal=1)


def rotations():
    x, angles, steps = random(1, 2, 3, 6), 3 * random(5, 2), [[4, 0, 2]]
    for interleaved, (real, imaginary) in enumerate([([0, 1], [2, 3]), ([0, 2], [1, 3])]):
        turned = (x[..., real] + 1j * x[..., imaginary]) * np.exp(1j * angles[steps[0]])
        y = x.copy()
        y[..., real], y[..., imaginary] = turned.real, turned.imag
        for given, wanted in (x, y), (rows(x), rows(y)):
            turn = node("RotaryEmbedding", "x cos sin steps", "y", interleaved=interleaved,
                        rotary_embedding_dim=4, num_heads=2)
            yield model([turn], {"x": given.shape},
                        {"cos": np.cos(angles), "sin": np.sin(angles), "steps": steps},
                        opset=23), {"x": given}, wanted


CASES = [*attentions(), *rotations()]
