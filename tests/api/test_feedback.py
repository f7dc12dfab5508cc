"""Graphs that loop through a delay. Each expected value is worked out on paper."""

import io

import numpy

from harness import DaemonTest
from multipart import post_files


def node(name, op, *inputs, **fields):
    return {"id": name, "op": op, "inputs": list(inputs), **fields}


def request(*nodes, **options):
    return {"target": "ZU3EG", "options": options, "graph": {"nodes": list(nodes)}}


def running_sum(shape, *more, **delay):
    return request(node("x", "input", type="int8", shape=shape),
                   node("sum", "add", "x", "before", type="int16"),
                   {**node("before", "delay", "sum", type="int16", shape=shape), **delay},
                   node("y", "output", "sum"), *more)


CLEAR = node("clear", "input", type="bool", shape=[], role="clear")


class Evaluation(DaemonTest):
    def results(self, document, **inputs):
        reply = self.daemon.post("/evaluate", {**document, "inputs": inputs})
        self.assertEqual(reply.status, 200, reply.body)
        return [numpy.ravel(frame).tolist() for frame in reply.json["outputs"]["y"]["values"]]

    def test_a_loop_from_frame_to_frame(self):
        self.assertEqual(self.results(running_sum([2]), x=[[1, 2], [3, 4], [5, 6]]),
                         [[1, 2], [4, 6], [9, 12]])

    def test_a_loop_along_a_sequence_starts_anew_with_each_frame(self):
        document = running_sum([3, 1], node("first", "constant", values=[100], type="int8"),
                               over="sequence", inputs=["sum", "first"])
        self.assertEqual(self.results(document, x=[[1, 2, 3], [4, 5, 6]]),
                         [[101, 103, 106], [104, 109, 115]])

    def test_several_steps(self):
        self.assertEqual(self.results(running_sum([1], steps=2), x=[[1], [2], [3], [4], [5]]),
                         [[1], [2], [4], [6], [9]])

    def test_outside_a_loop_the_shape_and_the_type_follow(self):
        document = request(node("x", "input", type="int8", shape=[1]), node("late", "delay", "x"),
                           node("y", "output", "late"))
        self.assertEqual(self.results(document, x=[[1], [2], [3]]), [[0], [1], [2]])

    def test_an_input_clears_delays(self):
        frames = [[1], [2], [3], [4]]
        self.assertEqual(self.results(running_sum([1], CLEAR), x=frames, clear=[0, 0, 1, 0]),
                         [[1], [3], [3], [7]])
        self.assertEqual(self.results(running_sum([1], CLEAR), x=frames), [[1], [3], [6], [10]])

    def test_an_input_clears_neurons(self):
        def neuron(refractory_period):
            return request(
                node("x", "input", type="Q8.8", shape=[1]), CLEAR,
                node("leak", "constant", type="Q8.8", values=0),
                node("gain", "constant", type="Q8.8", values=1),
                node("fire", "lif_step", "x", "leak", "gain", refractory_period=refractory_period),
                node("y", "output", "fire"))

        self.assertEqual(self.results(neuron(0), x=[[0.5]] * 4, clear=[0, 1, 0, 0]),
                         [[0], [0], [1], [0]])
        # It also ends the rest after a spike.
        self.assertEqual(self.results(neuron(3), x=[[1]] * 4, clear=[0, 0, 1, 0]),
                         [[1], [0], [1], [0]])

    def test_each_sample_of_an_array_starts_clear(self):
        frames = io.BytesIO()
        numpy.save(frames, numpy.ones((2, 3, 2)))
        reply = post_files(self.daemon, "/evaluate?output=y.npy", ("sum.json", running_sum([2])),
                           ("x.npy", frames.getvalue(), "inputs"))
        self.assertEqual(numpy.load(io.BytesIO(reply.body))[:, :, 0].tolist(), [[1, 2, 3]] * 2)

    def test_the_states_type_holds_what_many_steps_add_up_to(self):
        """With a leak of 1 in 64, inputs of 1 add up to nearly 64."""
        document = request(
            node("x", "input", shape=[2], range=[-1, 1]), node("sum", "add", "x", "kept"),
            node("before", "delay", "sum", shape=[2]),
            node("kept", "scale", "before", factor=63 / 64), node("y", "output", "sum"))
        last = self.results(document, x=[[1, -1]] * 500)[-1]
        numpy.testing.assert_allclose(last, [64, -64], rtol=0.02)


class Refusals(DaemonTest):
    def assert_refused(self, document, *words):
        reply = self.daemon.post("/estimate", document)
        self.assertEqual(reply.status, 422, reply.body)
        for word in words:
            self.assertIn(word, reply.json["detail"])

    def test_a_cycle_without_a_delay(self):
        self.assert_refused(running_sum([2], op="relu"), "cycle", "before <- sum", "`delay`")

    def test_a_cycle_through_the_first_value(self):
        self.assert_refused(running_sum([2], inputs=["x", "sum"]), "cycle")

    def test_a_loop_needs_its_shape(self):
        document = running_sum([2])
        del document["graph"]["nodes"][2]["shape"]
        self.assert_refused(document, '"before"', "`shape`")
        document["graph"]["nodes"][2]["shape"] = []
        self.assert_refused(document, '"before"', '"sum"', "[2]")

    def test_a_loop_along_a_sequence_keeps_its_steps_apart(self):
        self.assert_refused(
            running_sum([2, 2], node("mixed", "reorder", "sum", counts=[2, 2], strides=[1, 2]),
                        over="sequence", inputs=["mixed"]), '"mixed"', "one at a time")

    def test_a_state_that_nothing_bounds(self):
        self.assert_refused(request(
            node("x", "input", type="int8", shape=[2]), node("sum", "add", "x", "mixed"),
            node("w", "constant", type="int8", shape=[2, 2]), node("mixed", "dense", "before", "w"),
            node("before", "delay", "sum", shape=[2]), node("y", "output", "sum")),
            '"before"', "`type`")

    def test_one_bit_clears(self):
        self.assert_refused(running_sum([2], {**CLEAR, "shape": [2]}), "one bit")
        self.assert_refused(running_sum([2], CLEAR, {**CLEAR, "id": "other"}), "already clears")
