"""Kernels through the daemon and the command line: in graphs, by hash, and when they are wrong."""

import designs
from harness import DaemonTest, encode, run_qord
from kernel_designs import NODE, array, call, function, kernel, loop, request, split

X, Y = array("x", 16), array("y", 16)


def scaler(id="top", **fields):
    return kernel([X, Y], loop("i", 16, "y[i] = x[i] * 3", pipeline=1), id=id, **fields)


def source(id, op="input", type="f32"):
    return {"id": id, "op": op, "type": type, "shape": [16]}


def sink(of):
    return {"id": "out", "op": "output", "inputs": [of]}


class Stages(DaemonTest):
    def report(self, *nodes):
        report = self.daemon.estimate(request(*nodes)).json
        for name in ("lut", "ff", "dsp", "bram_36k"):
            self.assertEqual(sum(part.get(name, 0) for part in report["nodes"] + report["buffers"]),
                             report[f"{name}_estimated"], name)
        return report

    def test_a_guessed_range_never_becomes_cpp(self):
        untyped = request({"id": "in", "op": "input", "shape": [16]},
                          scaler(inputs=["in"], result="y"), sink("top"))
        for query, status in ("", 422), ("?input_range=-1,1", 200):
            report = self.daemon.estimate(untyped, query).json
            self.assertEqual(self.daemon.get(f"/reports/{report['id']}/hls.cpp").status, status)

    def test_infinity_beside_a_fixed_point_number(self):
        arrays = array("x", 2, type="Q8.8"), array("y", 2, type="Q8.8")
        for value in "min(x[i], inf())", "max(x[i], -inf())", "select(x[i] == nan(), 0, x[i])":
            with self.subTest(value):
                document = request(kernel(list(arrays), loop("i", 2, f"y[i] = {value}")))
                reply = self.daemon.post("/evaluate", {**document, "inputs": {"x": [[1.5, -100]]}})
                self.assertEqual(reply.status, 200, reply.body)
                self.assertEqual(reply.json["outputs"]["y"]["values"], [[1.5, -100]])

    def test_kernels_in_a_row_overlap(self):
        alone = self.report(scaler())
        first = scaler("a", inputs=["in"], result="y")
        one = self.report(source("in"), first, sink("a"))
        two = self.report(source("in"), first, scaler("b", inputs=["a"], result="y"), sink("b"))
        self.assertEqual([each["dsp_estimated"] for each in (alone, one, two)], [3, 3, 6])
        self.assertEqual({each["interval_cycles"] for each in (one, two)},
                         {alone["interval_cycles"]})
        self.assertGreater(two["latency_cycles"], one["latency_cycles"] + alone["latency_cycles"])
        self.assertEqual(designs.node(two, "b")["loops"], alone["nodes"][0]["loops"])

    def test_many_inputs_and_a_constant(self):
        names = [f"x{number}" for number in range(7)]
        nodes = [source(name, type="Q8.8") for name in names] + [source("w", "constant", "Q8.8")]
        arrays = [array(name, 16, type="Q8.8") for name in [*names, "w", "y"]]
        body = loop("i", 16, "y[i] = " + " + ".join(f"{name}[i]" for name in [*names, "w"]),
                    pipeline=1)
        report = self.report(*nodes, kernel(arrays, body, inputs=[*names, "w"], result="y"),
                             {"id": "act", "op": "relu", "inputs": ["top"]}, sink("act"))
        stage = designs.node(report, "top")
        # The constant is a table of the kernel's own: 16 words of 16 bits in LUTs.
        self.assertEqual(stage["functions"][0]["parts"]["memory"]["lut"], 4)
        self.assertGreaterEqual(report["latency_cycles"], 16 + 16 + 16)

    def test_an_input_must_fill_its_array(self):
        reply = self.daemon.post("/estimate", request(
            {**source("in"), "shape": [15]}, scaler(inputs=["in"], result="y"), sink("top")))
        self.assertEqual((reply.status, reply.json["pointer"]), (422, "/graph/nodes/1/inputs/0"))


class Identity(DaemonTest):
    def hash_of(self, node):
        return self.daemon.estimate(request(node)).json["graph_hash"]

    def test_directives_by_hash_are_the_same_as_writing_them(self):
        def written(unroll, partition):
            return request(kernel([{**each, "partition": partition} for each in (X, Y)],
                                  loop("i", 16, "y[i] = x[i] * 3", pipeline=1, unroll=unroll)))
        banks = [split("cyclic", 4)]
        by_hash = written(1, [])
        by_hash["graph_hash"] = self.daemon.estimate(by_hash).json["graph_hash"]
        del by_hash["graph"]
        by_hash["overrides"] = {"top": {"directives": {
            "i": {"unroll": 4}, "x": {"partition": banks}, "y": {"partition": banks}}}}
        report = self.daemon.estimate(by_hash).json
        self.assertEqual((report["nodes"][0]["loops"][0]["trip_count"], report["dsp_estimated"]),
                         (4, 4 * 3))
        self.assertEqual(self.daemon.estimate(written(4, banks)).json["id"], report["id"])

    def test_spelling_does_not_change_the_hash(self):
        plain = self.hash_of(kernel([X, Y], {"for": "i", "to": 16, "pipeline": 1, "body": [
            "y[i] = y[i] + select(x[i] > 0, abs(x[i]), 0.5)"]}))
        self.assertEqual(plain, self.hash_of(kernel(
            [{**X, "role": "argument", "storage": "auto", "partition": split("cyclic", 1)}, Y],
            loop("i", "2 * 8", " y[ i ]+=((x[i])>0x0 ? fabsf(x[i]) : .50f);", pipeline=True,
                 step=1, unroll=False, label="i"))))
        self.assertNotEqual(plain, self.hash_of(scaler()))

    def test_the_canonical_graph_reads_back(self):
        arrays = [{**X, "partition": split("block", 2)}, Y, array("n", type="int32"),
                  array("k", 2, type="Q4.4", role="constant", values=[0.5, -1])]
        first = self.daemon.estimate(request(kernel(
            arrays, "n = -(-n) - (n - -3) * (n >> 1 & 7) % 5",
            loop("i", -1, loop("j", "i + 1", {"if": "!(i < j) || n", "then": ["y[j] /= k[1]"],
                                              "else": ["y[j] = 1e-3 - (x[i] - x[j])"]}, unroll=2),
                 start=15, step=-3, label="rows", flatten=False, independent=True),
            {"for": "q", "fixed": {"latency": 9, "resources": {"bram_36k": 0.5}}},
            call("f", "x", 2.5),
            functions=[function("f", [X, array("v")], "x[0] = v", pipeline=2)]))).json
        graph = self.daemon.get(f"/graphs/{first['graph_hash']}").json
        again = self.daemon.estimate({**request(), "graph": graph})
        self.assertEqual((again.cache, again.json["id"]), ("hit", first["id"]))

    def test_the_command_line_prints_the_loop_table(self):
        document = request(kernel([X, Y], loop("rows", 3, loop("i", 10, "y[i] = x[i]"))))
        text = run_qord("estimate", "-", stdin=encode(document)).stdout.decode()
        self.assertRegex(text, r"\n *- rows +66 +22 .* 3 +no")
        self.assertRegex(text, r"\n +\+ i +20 +2 .* 10 +no")


class Mistakes(DaemonTest):
    def assert_refused(self, body, pointer, mentions, arrays=(X, Y), **fields):
        with self.subTest(mentions):
            reply = self.daemon.post("/estimate", request(kernel(list(arrays), *body, **fields)))
            self.assertEqual((reply.status, reply.json.get("pointer")), (422, NODE + pointer),
                             reply.body[:300])
            self.assertIn(mentions, reply.json["detail"])

    def test_statements_that_do_not_parse(self):
        for text, mentions in [
            ("y[i] = x[i] +", "at character 14"), ("y[i] = (x[i]", "expected `)`"),
            ("y[i] = xx[i]", "the nearest is `x`"), ("y[i][0] = 1", "takes 1 index"),
            ("i = 1", "or a scalar can be assigned to"),
            ("y[i] = sinc(x[i])", "`sinc` is not"),
            ("y[i] = min(1)", "takes 2 operands"), ("y[x[i]] = 0", "must be an integer"),
            ("y[i] = x[i] % 2", "only integers"), ("y[i] = i / 0", "divides by zero"),
            ("y[i] = 99999999999999999999", "too large"), ("", "an assignment"),
            ("y[i] = " + "(" * 1100 + "1" + ")" * 1100, "nests at most 1024"),
            ("y[i] = x[i]" + " + i" * 2001, "at most 2000"),
        ]:
            self.assert_refused([loop("i", 16, "y[0] = 0", text)], "/body/0/body/1", mentions)

    def test_an_index_out_of_bounds(self):
        for text, mentions in [("y[i] = x[i + 1]", "is 16 when i = 15"),
                               ("y[i - 1] = 0", "is -1 when i = 0"), ("y[16] = 0", "is 16"),
                               ("y[i / 2 + 9] = 0", "is 16 when i = 1"),
                               ("y[i % 9 * 2] = 0", "is 16 when i = 8"),
                               ("y[(i - 1) % 4] = 0", "is -1 when i = 0"),
                               ("y[i] = i > 0 ? x[i - 2] : 0", "is -1 when i = 1")]:
            self.assert_refused([loop("i", 16, text)], "/body/0/body/0", mentions)

    def test_an_index_that_is_kept_inside(self):
        for statement in ["y[i] = select(i > 0, x[i - 1], 0)", "y[i] = i < 15 && x[i + 1] > 0",
                          {"if": "i == 15", "then": [], "else": ["y[i + 1] = 0"]},
                          {"if": "i % 2 == 0", "then": ["y[i + 1] = 0"]},
                          "y[(i + 1) % 16] = x[i / 4 * 4 + i % 4] + x[i - i % 2]",
                          loop("j", "i + 1", "y[i - j] = 0")]:
            self.daemon.estimate(request(kernel([X, Y], loop("i", 16, statement))))

    def test_an_index_that_is_not_affine_is_noted(self):
        report = self.daemon.estimate(
            request(kernel([X, Y], loop("i", 4, "y[i] = x[i * i]", pipeline=1)))).json
        self.assertIn("`x[i * i]` is not affine", " ".join(report["advice"]))

    def test_an_index_that_only_unrolling_shows_to_be_outside_is_noted(self):
        for body, is_noted in [([loop("i", 5, "y[i * i] = 0", unroll="full")], True),
                               (["n = 16.2", "y[n] = 0"], True), (["n = 15.7", "y[n] = 0"], False)]:
            report = self.daemon.estimate(request(kernel([Y, array("n", type="int8")], *body))).json
            self.assertEqual("comes to 16" in " ".join(report["advice"]), is_noted, body)

    def test_calls(self):
        def calling(name, callee):
            return function(name, [X], call(callee, "x"))
        self.assert_refused([call("f", "x")], "/functions/1/body/0/call", "recursive",
                            functions=[calling("f", "g"), calling("g", "f")])
        self.assert_refused([], "/functions/0/body/0/call", "recursive",
                            functions=[calling("f", "f")])
        self.assert_refused([call("f", "x")], "/body/0/args/0", "[16]",
                            functions=[function("f", [array("x", 8)])])
        self.assert_refused([call("f")], "/body/0", "takes 1 argument",
                            functions=[function("f", [X])])

    def test_unrolling_past_the_limit(self):
        self.assert_refused([loop("i", 10 ** 9, "y[0] += 1", unroll="full")], "/body/0/unroll",
                            "250000")
        self.assert_refused([loop("k", 2, loop("i", 10 ** 9, "y[0] += 1"), pipeline=1)],
                            "/body/0/body/0", "inside its pipeline")
        self.assert_refused([loop("k", 1000, loop("i", 1000, unroll="full"), unroll="full")],
                            "/body/0/body/0", "limit of 250000 operations")

    def test_copies_of_much_that_is_left_out(self):
        unused = loop("j", 0, *["x[0] = " + " + ".join(["s"] * 999)] * 10)
        self.assert_refused([loop("i", 9999, unused, unroll="full")], "/body/0/body/0",
                            "leaves out", arrays=[X, array("s")])

    def test_counts_past_the_limit(self):
        self.assert_refused([loop("i", 2 ** 41)], "/body/0/to", "2^40")
        self.assert_refused([loop("i", 2 ** 40, loop("j", 2 ** 40, "y[0] = x[0]"))], "/body/0",
                            "2^52")
        self.assert_refused([], "/arrays/0/partition", "65536",
                            arrays=[array("x", 10 ** 6, partition=split("complete"))])

    def test_loops_and_directives(self):
        self.assert_refused([loop("i", 4, step=0)], "/body/0/step", "other than 0")
        self.assert_refused([loop("i", 4, loop("j", "x[i]"))], "/body/0/body/0/to", "integer")
        self.assert_refused([loop("i", 4)], "/directives/k", "no loop has the label",
                            directives={"k": {"unroll": 2}})
