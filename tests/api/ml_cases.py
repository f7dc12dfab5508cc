"""Nodes of ai.onnx.ml, each with an input and its results by numpy or on paper."""

import statistics
from typing import NamedTuple

import numpy as np
from onnx import helper

from constant_cases import plus_input
from onnx_models import model, softmax

chance = np.random.default_rng(6)
X, W, VECTORS = (chance.uniform(-1, 1, (rows, 4)).astype(np.float32) for rows in (9, 3, 5))
B = np.float32([0.1, -0.2, 0.3])


class Case(NamedTuple):
    op: str
    x: np.ndarray
    results: list
    attributes: dict
    others: dict = {}

    def node(self, *outputs):
        attributes = {name: value.ravel().tolist() if isinstance(value, np.ndarray) else value
                      for name, value in self.attributes.items()}
        return helper.make_node(self.op, ["in", *self.others], outputs, domain="ai.onnx.ml",
                                **attributes)

    def on_constants(self, output):
        names = ["c" if i == output else f"other{i}" for i in range(len(self.results))]
        return plus_input([self.node(*names)], {"in": self.x, **self.others})

    def on_a_stream(self):
        names = [f"y{i}" for i in range(len(self.results))]
        return model([self.node(*names)], {"in": ["n", *self.x.shape[1:]]}, self.others, names)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def features():
    yield Case("Scaler", X, [(X - W[0]) * W[1]], {"offset": W[0], "scale": W[1]})
    for norm, size in ("L1", abs(X).sum(1)), ("L2", np.linalg.norm(X, axis=1)):
        yield Case("Normalizer", X, [X / size[:, None]], {"norm": norm})
    yield Case("Normalizer", X / 4 + 0.7, [(X + 2.8) / (X + 2.8).max(1)[:, None]], {"norm": "MAX"})
    yield Case("Binarizer", X, [X > 0.25], {"threshold": 0.25})
    yield Case("ArrayFeatureExtractor", X, [X[:, [3, 0]]], {}, {"at": [3, 0]})
    yield Case("FeatureVectorizer", X, [X[:, :3]], {"inputdimensions": [3]})
    yield Case("FeatureVectorizer", X, [np.pad(X, [(0, 0), (0, 2)])], {"inputdimensions": [6]})


def linear_models():
    scores, weights = X @ W.T + B, {"coefficients": W, "intercepts": B}
    yield Case("LinearRegressor", X, [scores], {**weights, "targets": 3})
    for name, function in ("SOFTMAX", softmax), ("LOGISTIC", sigmoid):
        yield Case("LinearClassifier", X, [5 + 2 * scores.argmax(1), function(scores)],
                   {**weights, "classlabels_ints": [5, 7, 9], "post_transform": name})
    score = scores[:, :1]
    yield Case("LinearClassifier", X, [np.where(score > 0, 1, -1), np.hstack([1 - score, score])],
               {"coefficients": W[0], "intercepts": B[:1], "classlabels_ints": [-1, 1]})


def support_vector_machines():
    dots, weights = X @ VECTORS.T, chance.uniform(-1, 1, (2, 5)).astype(np.float32)
    kernels = {"LINEAR": dots, "POLY": (dots / 2 + 1) ** 3, "SIGMOID": np.tanh(dots / 2 + 1),
               "RBF": np.exp(-((X[:, None] - VECTORS) ** 2).sum(2) / 2)}
    given = {"support_vectors": VECTORS, "kernel_params": [0.5, 1.0, 3.0]}
    for name, kernel in kernels.items():
        yield Case("SVMRegressor", X, [kernel @ weights[0] + B[0]],
                   {**given, "kernel_type": name, "coefficients": weights[0], "rho": B[:1],
                    "n_supports": 5})
    # The classes have vectors 0 and 1, 2, and 3 and 4. The pairs are 0:1, 0:2 and 1:2.
    (a, b), owns = weights, np.eye(3)[[0, 0, 1, 2, 2]].T
    pairs = [a * (owns[0] + owns[1]), b * owns[0] + a * owns[2], b * (owns[1] + owns[2])]
    scores = kernels["RBF"] @ np.transpose(pairs) + B
    votes = [np.bincount(row, minlength=3) for row in np.where(scores > 0, [0, 0, 1], [1, 2, 2])]
    yield Case("SVMClassifier", X, [np.argmax(votes, 1), scores],
               {**given, "kernel_type": "RBF", "coefficients": weights, "rho": B,
                "vectors_per_class": [2, 1, 2], "classlabels_ints": [0, 1, 2]})


def calibrated():
    """Scores that are the logits of one set of chances, pair by pair, give back those chances."""
    chances = np.array([0.5, 0.2, 0.3])
    logits = np.log(chances[[0, 0, 1]] / chances[[1, 2, 2]])
    yield Case("SVMClassifier", X[:1], [[40], [chances]],
               {"support_vectors": W, "coefficients": np.zeros(6), "rho": logits / 2,
                "vectors_per_class": [1, 1, 1], "classlabels_ints": [40, 1, 2],
                "prob_a": [-2.0] * 3, "prob_b": [0.0] * 3, "kernel_params": [0.0] * 3})
    same = {"coefficients": np.eye(3), "intercepts": np.zeros(3), "classlabels_ints": [0, 1, 2]}
    yield Case("LinearClassifier", np.float32([chances]),
               [[0], [list(map(statistics.NormalDist().inv_cdf, chances))]],
               {**same, "post_transform": "PROBIT"})
    yield Case("LinearClassifier", np.float32([[1, 0, 2]]),
               [[2], [[sigmoid(-1), 0, sigmoid(1)]]], {**same, "post_transform": "SOFTMAX_ZERO"})


def categories():
    words, numbers = np.array(["b", "zz", "a"], object), np.array([7, 1, 3])
    yield Case("LabelEncoder", words, [[2, -1, 0.5]],
               {"keys_strings": ["a", "b"], "values_floats": [0.5, 2.0], "default_float": -1.0})
    yield Case("LabelEncoder", np.float32([np.nan, 2, 3]), [[4, 6, -1]],
               {"keys_floats": [2.0, np.nan], "values_int64s": [6, 4]})
    yield Case("CategoryMapper", words, [[8, 5, 9]],
               {"cats_strings": ["a", "b"], "cats_int64s": [9, 8], "default_int64": 5})
    yield Case("OneHotEncoder", numbers, [[[0, 1], [0, 0], [1, 0]]], {"cats_int64s": [3, 7]})
    yield Case("OneHotEncoder", words, [[[0, 1], [0, 0], [1, 0]]], {"cats_strings": ["a", "b"]})
    yield Case("Imputer", np.float32([[1, np.nan], [np.nan, 4]]), [[[1, 8], [7, 4]]],
               {"imputed_value_floats": [7.0, 8.0], "replaced_value_float": np.nan})


POINTS = np.float32([[0, 0], [1, 5], [2, 1], [np.nan, 5]])
# Tree 0 asks x0 <= 1, which a missing value passes, and then x1 > 2. Tree 1 asks x1 == 1.
TREES = {"nodes_treeids": [0, 0, 0, 0, 0, 1, 1, 1], "nodes_nodeids": [0, 1, 2, 3, 4, 0, 1, 2],
         "nodes_modes": ["BRANCH_LEQ", "BRANCH_GT", *["LEAF"] * 3, "BRANCH_EQ", "LEAF", "LEAF"],
         "nodes_featureids": [0, 1, 0, 0, 0, 1, 0, 0], "nodes_values": [1.0, 2, 0, 0, 0, 1, 0, 0],
         "nodes_truenodeids": [1, 3, 0, 0, 0, 1, 0, 0],
         "nodes_falsenodeids": [2, 4, 0, 0, 0, 2, 0, 0],
         "nodes_missing_value_tracks_true": [1, 0, 0, 0, 0, 0, 0, 0]}
# For each point, its leaf in each tree.
LEAVES = np.array([[2, 4], [1, 4], [0, 3], [1, 4]])


def forest(kind, ids, weights, **more):
    return {**TREES, "nodes_values": np.float32(TREES["nodes_values"]), f"{kind}_ids": ids,
            f"{kind}_treeids": [0, 0, 0, 1, 1], f"{kind}_nodeids": [2, 3, 4, 1, 2],
            f"{kind}_weights": weights, **more}


def trees():
    weights = np.float32([0.5, 0.375, 0.125, 0.0625, 0.25])
    for name, how in ("SUM", np.sum), ("AVERAGE", np.mean), ("MIN", np.min), ("MAX", np.max):
        yield Case("TreeEnsembleRegressor", POINTS, [how(weights[LEAVES], 1) + 3],
                   forest("target", [0] * 5, weights, n_targets=1, aggregate_function=name,
                          base_values=[3.0]))
    ids, labels = [0, 1, 2, 1, 0], np.array([4, 1, 9])
    scores = (np.eye(3)[ids] * weights[:, None])[LEAVES].sum(1)
    yield Case("TreeEnsembleClassifier", POINTS, [labels[scores.argmax(1)], softmax(scores)],
               forest("class", ids, weights, classlabels_int64s=labels, post_transform="SOFTMAX"))
    score = weights[LEAVES].sum(1)
    yield Case("TreeEnsembleClassifier", POINTS, [score > 0.5, np.transpose([1 - score, score])],
               forest("class", [0] * 5, weights, classlabels_int64s=[0, 1]))
    margin = score - 0.5
    yield Case("TreeEnsembleClassifier", POINTS,
               [margin > 0, sigmoid(np.transpose([-margin, margin]))],
               forest("class", [0] * 5, weights - 0.25, classlabels_int64s=[0, 1],
                      post_transform="LOGISTIC"))

    def tensor(kind, values):
        return helper.make_tensor("", kind, [len(values)], values)

    # x1 is one of 1 and 5, and then x0 < 2.
    yield Case("TreeEnsemble", POINTS[:3], [[[0, 7], [8, 0], [0, 9]]],
               {"n_targets": 2, "tree_roots": [0], "nodes_featureids": [1, 0],
                "nodes_modes": tensor(2, [6, 1]), "nodes_splits": tensor(1, [0, 2]),
                "membership_values": tensor(1, [1, 5, np.nan]), "nodes_truenodeids": [1, 1],
                "nodes_trueleafs": [0, 1], "nodes_falsenodeids": [0, 2], "nodes_falseleafs": [1, 1],
                "leaf_targetids": [1, 0, 1], "leaf_weights": tensor(1, [7, 8, 9])})


ON_STREAMS = [*features(), *linear_models(), *support_vector_machines()]
ONLY_ON_CONSTANTS = [*calibrated(), *categories(), *trees()]
