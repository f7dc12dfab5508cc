"""The ops of ai.onnx.ml, in which scikit-learn's models come."""

import unittest

import numpy as np
from onnx import TensorProto

from ml_cases import B, ON_STREAMS, ONLY_ON_CONSTANTS, POINTS, TREES, W, X, Case, forest
from onnx_models import Refused, check, imported, model, node, softmax


def classifier(labels, batch="n"):
    """As skl2onnx ends an MLPClassifier."""
    nodes = [node("Gemm", "x w b", "z", transB=1), node("Softmax", "z", "p"),
             node("ArgMax", "p", "best", axis=1),
             node("ArrayFeatureExtractor", "labels best", "picked", domain="ai.onnx.ml"),
             node("Reshape", "picked flat", "label"),
             node("ZipMap", "p", "chances", domain="ai.onnx.ml", classlabels_int64s=[0, 1, 2])]
    proto = model(nodes, {"x": [batch, 4]}, {"w": W, "b": B, "labels": labels, "flat": [-1]},
                  ["label", "chances"])
    maps = proto.graph.output[1].type.sequence_type.elem_type.map_type
    maps.key_type, maps.value_type.tensor_type.elem_type = TensorProto.INT64, TensorProto.FLOAT
    return proto


class MachineLearning(unittest.TestCase):
    def test_on_constants(self):
        for case in ON_STREAMS + ONLY_ON_CONSTANTS:
            # The probit is an approximation, and the pairs are coupled only so far.
            is_rough = "prob_a" in case.attributes or "PROBIT" in map(str, case.attributes.values())
            for output, wanted in enumerate(case.results):
                with self.subTest(case.op, output=output):
                    check(imported(case.on_constants(output)), {"x": [np.zeros(())]},
                          {"y": [wanted]}, 2e-3 if is_rough else 1e-5)

    def test_on_streams(self):
        for case in ON_STREAMS:
            with self.subTest(case.op):
                check(imported(case.on_a_stream()), {"in": case.x},
                      {f"y{i}": wanted for i, wanted in enumerate(case.results)}, 2e-3)

    def test_a_network_with_its_labels_and_maps(self):
        scores = X @ W.T + B
        for batch in "n", len(X):
            check(imported(classifier([1, 2, 3], batch)), {"x": X},
                  {"label": 1 + scores.argmax(1), "chances": softmax(scores)})

    def test_other_labels_can_be_cut_off(self):
        for labels, words in (([1, 2, 4], "must be evenly spaced"),
                              (np.array(["a", "b", "c"], object), "can take strings only")):
            with self.assertRaisesRegex(Refused, f'{words}.*--output-node "best,chances"'):
                imported(classifier(labels))

    def test_attributes_that_do_not_suit_are_named(self):
        def regressor(**changes):
            return Case("TreeEnsembleRegressor", POINTS, [0],
                        {**forest("target", [0] * 5, [1.0] * 5, n_targets=1), **changes})

        for words, case in (
                ("has a cycle", regressor(nodes_truenodeids=[0] * 8)),
                ("tree 0 has no node 7", regressor(nodes_truenodeids=[7] * 8)),
                ("a feature that is not there", regressor(nodes_featureids=[2] * 8)),
                ("`nodes_modes` has 7", regressor(nodes_modes=TREES["nodes_modes"][1:])),
                ("no index 1 among 1", regressor(target_ids=[1] * 5)),
                ("no index 0 among -9", regressor(n_targets=-2 ** 63)),
                ("`coefficients`", Case("LinearRegressor", X, [0],
                                        {"coefficients": W, "targets": 5})),
                ("none of its categories", Case("OneHotEncoder", np.array([1]), [0],
                                                {"cats_int64s": [2], "zeros": 0}))):
            with self.subTest(words), self.assertRaisesRegex(Refused, words):
                imported(case.on_constants(0))
        with self.assertRaisesRegex(Refused, "only on constants"):
            imported(regressor().on_a_stream())
