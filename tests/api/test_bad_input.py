"""Each mistake gets a problem document that points at it."""

import designs
from harness import DaemonTest

X, W, FC = 0, 1, 2  # places in designs.layer()


def edited(index, **fields):
    request = designs.request()
    request["graph"]["nodes"][index].update(fields)
    return request


class BadInput(DaemonTest):
    def assert_problem(self, document, status, pointer, mentions="", url="/estimate"):
        reply = self.daemon.post(url, document)
        self.assertEqual((reply.status, reply.json.get("pointer")), (status, pointer), reply)
        self.assertIn(mentions, reply.json["detail"])

    def test_broken_json_has_a_line_and_column(self):
        problem = self.daemon.post("/estimate", b'{\n  "graph": ?\n}').json
        self.assertEqual((problem["status"], problem["line"], problem["column"]), (400, 2, 12))

    def test_bodies_that_are_not_json(self):
        for body in (b"", b" ", b'{"graph": ', b'{"a": "\xff"}', b"\xff\xfe{\x00}\x00", b"{} {}",
                     b'{"a": NaN}', b'{"target": "a", "target": "b"}'):
            with self.subTest(body):
                self.assertEqual(self.daemon.post("/estimate", body).status, 400)

    def test_nesting_without_end(self):
        self.assertIn(self.daemon.post("/estimate", b"[" * 100000).status, (400, 413))

    def test_json_that_is_no_request(self):
        self.assert_problem(b"[]", 422, "")

    def test_a_cycle(self):
        self.assert_problem(edited(FC, inputs=["fc", "w"]), 422, "/graph/nodes/2/inputs/0", "cycle")

    def test_an_unknown_op(self):
        self.assert_problem(edited(FC, op="dnese"), 422, "/graph/nodes/2/op", "dense")

    def test_an_unknown_field(self):
        self.assert_problem(edited(FC, roundng="floor"), 422, "/graph/nodes/2/roundng", "rounding")

    def test_a_pointer_escapes_its_keys(self):
        self.assert_problem(edited(FC, **{"a/b~c": 1}), 422, "/graph/nodes/2/a~1b~0c")

    def test_a_pointer_into_a_bare_graph(self):
        self.assert_problem(edited(FC, op="dnese")["graph"], 422, "/nodes/2/op",
                            url="/estimate?target=ZU3EG")

    def test_an_unknown_input(self):
        self.assert_problem(edited(FC, inputs=["x", "v"]), 422, "/graph/nodes/2/inputs/1")

    def test_a_repeated_id(self):
        self.assert_problem(edited(W, id="x"), 422, "/graph/nodes/1/id")

    def test_an_unknown_part(self):
        self.assert_problem(designs.request(target="ZU3EGG"), 422, "/target", "ZU3EG")
        self.assert_problem(designs.request(target={"sku": "ZU3EGG"}), 422, "/target/sku", "ZU3EG")

    def test_shapes_that_differ(self):
        self.assert_problem(edited(W, shape=[32, 63]), 422, "/graph/nodes/2/inputs/1", "63")

    def test_sizes_that_overflow(self):
        for shape in [2 ** 32, 2 ** 32], [2 ** 30] * 3:
            reply = self.daemon.post("/estimate", edited(X, shape=shape))
            self.assertEqual(reply.status, 413, reply)
            self.assertRegex(reply.json["pointer"], r"^/graph/nodes/0/shape(/0)?$")

    def test_a_size_that_is_not_whole(self):
        self.assert_problem(edited(X, shape=[8.5]), 422, "/graph/nodes/0/shape/0")

    def test_an_ambiguous_type(self):
        self.assert_problem(edited(X, type="fixed<16,6>"), 422, "/graph/nodes/0/type")

    def test_an_override_of_no_node(self):
        request = designs.request(overrides={"fcc": {"multiplier": "lut"}})
        self.assert_problem(request, 422, "/overrides/fcc")

    def test_an_unknown_graph_hash(self):
        self.assert_problem({"target": "ZU3EG", "graph_hash": "0" * 64}, 404, "/graph_hash")

    def test_a_frame_of_the_wrong_length(self):
        request = {"graph": designs.perceptron(), "inputs": {"x": [[1, 2], [3]]}}
        self.assert_problem(request, 422, "/inputs/x/1", url="/evaluate")

    def test_bad_queries(self):
        for query in ("minimise=dsp", "minimize=speed", "minimize", "max_interval_cycles=1x",
                      "target=%FF%1B", "target=ZU3EG%00more"):
            with self.subTest(query):
                reply = self.daemon.post(f"/estimate?{query}", designs.request())
                self.assertEqual(reply.status, 422, reply)

    def test_a_refused_request_is_not_stored(self):
        self.daemon.post("/estimate", edited(W, shape=[32, 63]))
        self.assertEqual(self.daemon.sql("SELECT hash FROM graphs"), [])
