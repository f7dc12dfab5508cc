"""What the routes answer for sound requests."""

import io
import json
import tarfile

import designs
from harness import DaemonTest, encode

RESOURCES = ("lut", "ff", "dsp", "bram_36k", "uram")


class Estimate(DaemonTest):
    def test_64_by_32_on_zu3eg(self):
        # 2,048 products on 360 DSPs need 6 cycles. The fewest lanes that do it are 11 by 32.
        report = self.daemon.estimate(designs.request()).json
        expected = {"target_name": "zynq-ultrascale-plus:ZU3EG", "clock_mhz": 250,
                    "dsp_budget": 360, "dsp_estimated": 352, "interval_cycles": 6, "fits": True,
                    "optimal": True, "graph_name": "net", "top_module": "net"}
        self.assertEqual({key: report[key] for key in expected}, expected)
        self.assertEqual([node["id"] for node in report["nodes"]], ["w", "x", "fc", "y"])
        self.assertAlmostEqual(report["frames_per_second"], 250e6 / 6, delta=1)

    def test_nodes_and_buffers_add_up_to_the_totals(self):
        jet_tagger = json.loads(designs.JET_TAGGER.read_bytes())
        for request in jet_tagger, designs.request(designs.residual()):
            report = self.daemon.estimate(request).json
            self.assertTrue(report["buffers"])
            for resource in RESOURCES:
                parts = [part[resource] for part in report["nodes"] + report["buffers"]]
                self.assertEqual(sum(parts), report[f"{resource}_estimated"], resource)

    def test_a_design_that_does_not_fit_is_a_report(self):
        request = designs.request(target={"sku": "ZU3EG", "budget": {"ff": 1}})
        report = self.daemon.estimate(request).json
        self.assertEqual((report["fits"], report["fits_ff_budget"], report["limiting_resource"]),
                         (False, False, "ff"))

    def test_generic_has_no_budgets(self):
        report = self.daemon.estimate(designs.request(target="generic")).json
        self.assertEqual({report[f"{resource}_budget"] for resource in RESOURCES}, {None})
        self.assertTrue(report["fits"])

    def test_an_unlisted_part(self):
        target = {"family": "7series", "part": "xc7s6", "budget": {"dsp": 8}}
        report = self.daemon.estimate(designs.request(designs.layer(8, 8), target)).json
        self.assertEqual((report["clock_mhz"], report["interval_cycles"]), (100, 8))

    def test_a_query_takes_the_place_of_the_bodys_fields(self):
        options = {"minimize": "dsp", "max_interval_cycles": 64}
        in_body = self.daemon.estimate(designs.request(options=options))
        self.assertEqual(in_body.json["dsp_estimated"], 2048 // 64)
        query = "?target=zu3eg&minimize=dsp&max_interval_cycles=64"
        other = designs.request(target="U280", options={"minimize": "lut"})
        for document in designs.layer(), other:
            self.assertEqual(self.daemon.estimate(document, query).body, in_body.body)

    def test_graph_hash_with_overrides(self):
        graph_hash = self.daemon.estimate(designs.request()).json["graph_hash"]
        fold = {"input_parallelism": 4, "output_parallelism": 2}
        by_hash = self.daemon.estimate(
            {"target": "ZU3EG", "graph_hash": graph_hash, "overrides": {"fc": {"fold": fold}}})
        self.assertEqual(by_hash.json["dsp_estimated"], 4 * 2)
        self.assertEqual(by_hash.json["interval_cycles"], (64 // 4) * (32 // 2))
        self.assertEqual(self.daemon.get(f"/reports/{by_hash.json['id']}/sv").status, 200)

        pinned = designs.layer()
        designs.node(pinned, "fc")["fold"] = fold
        self.assertEqual(self.daemon.estimate(designs.request(pinned)).body, by_hash.body)

    def test_the_stored_graph_has_the_same_hash(self):
        for graph in designs.perceptron(), designs.spiking(4, 3), designs.residual(), designs.cnn():
            first = self.daemon.estimate(designs.request(graph))
            stored = self.daemon.get(f"/graphs/{first.json['graph_hash']}").json
            self.assertEqual(self.daemon.estimate(designs.request(stored)).body, first.body)

    def test_spelling_does_not_change_the_report(self):
        plain = encode(designs.request(designs.layer(8, 4)))
        report = self.daemon.estimate(plain).body
        reordered = designs.request(designs.layer(8, 4))
        reordered["graph"]["nodes"].reverse()
        spellings = {
            "byte-order mark": b"\xef\xbb\xbf" + plain,
            "CRLF": plain.replace(b", ", b",\r\n") + b"\r\n",
            "8.0 for 8": plain.replace(b"[8]", b"[8.0]"),
            "another name for the type": plain.replace(b"Q8.8", b"ap_fixed<16,8>"),
            "node order": encode(reordered),
        }
        for name, body in spellings.items():
            with self.subTest(name):
                reply = self.daemon.estimate(body)
                self.assertEqual((reply.cache, reply.body), ("hit", report))

    def test_the_coarse_model_plans_a_fold_but_has_no_hardware(self):
        # 360 / 64 gives 5 rows at a time, so 320 DSPs and ceil(32 / 5) cycles.
        request = designs.request(designs.spiking(64, 32), options={"model": "coarse"})
        report = self.daemon.estimate(request).json
        plan = report["dense_fold_plan"]
        self.assertEqual((report["fits"], plan["dsp_per_cycle"], plan["compute_cycles"]),
                         (False, 320, 7))
        for file in "sv", "bundle.tar":
            self.assertEqual(self.daemon.get(f"/reports/{report['id']}/{file}").status, 422)

    def test_every_listed_target_can_be_asked_for(self):
        targets = {row["sku"]: row for row in self.daemon.get("/targets").json["targets"]}
        self.assertEqual(targets["ZU3EG"]["budget"],
                         {"lut": 70560, "ff": 141120, "dsp": 360, "bram_36k": 216, "uram": 0})
        for row in targets.values():
            report = self.daemon.estimate(encode(designs.request(designs.layer(2, 2),
                                                                 row["target_name"]))).json
            self.assertEqual({key: report[f"{key}_budget"] for key in RESOURCES}, row["budget"])


class Hardware(DaemonTest):
    def test_the_sv_has_the_reported_module_and_ports(self):
        report = self.daemon.estimate(designs.request(designs.perceptron())).json
        sv = self.daemon.get(f"/reports/{report['id']}/sv").body.decode()
        self.assertRegex(sv, r"\bmodule perceptron\b")
        self.assertEqual({port["signal"] for port in report["ports"]}, {"s_axis_x", "m_axis_y"})
        for wire in "s_axis_x_tdata", "s_axis_x_tready", "m_axis_y_tlast":
            self.assertIn(wire, sv)

    def test_every_kind_of_target_has_its_sv(self):
        for target in ("generic", "pynq-z2", "xc7z020clg484-1", "U280",
                       {"sku": "generic", "family": "7series"},
                       {"sku": "ZU3EG", "clock_mhz": 333.3,
                        "budget": {"bram_36k": 0.5, "ff": None}},
                       {"family": "ultrascale+", "part": "xcau10p-ffvb676-1-e"}):
            with self.subTest(target):
                report = self.daemon.estimate(designs.request(designs.layer(2, 2), target)).json
                header = self.daemon.get(f"/reports/{report['id']}/sv").body.splitlines()[1]
                self.assertIn(report["target_name"], header.decode())

    def test_the_bundle_holds_the_sv_and_no_time_or_owner(self):
        report = self.daemon.estimate(designs.request(designs.layer(4, 4))).json
        bundle = self.daemon.get(f"/reports/{report['id']}/bundle.tar")
        self.assertEqual(bundle.headers.get_filename(), "net.tar")
        with tarfile.open(fileobj=io.BytesIO(bundle.body)) as archive:
            self.assertEqual(archive.extractfile("net/net.sv").read(),
                             self.daemon.get(f"/reports/{report['id']}/sv").body)
            self.assertEqual({(file.mtime, file.uid, file.gid, file.uname, file.mode)
                              for file in archive}, {(0, 0, 0, "", 0o644)})

    def test_a_graphs_name_stays_text(self):
        name = "../é\"; x=1 '); DROP TABLE reports; --"
        report = self.daemon.estimate(designs.request(designs.layer(2, 2, name))).json
        self.assertEqual(report["graph_name"], name)
        self.assertEqual(self.daemon.sql("SELECT graph_name FROM reports"), [(name,)])
        bundle = self.daemon.get(f"/reports/{report['id']}/bundle.tar")
        self.assertRegex(bundle.headers["Content-Disposition"],
                         r'(?a)^attachment; filename="\w+\.tar"$')
        with tarfile.open(fileobj=io.BytesIO(bundle.body)) as archive:
            for path in archive.getnames():
                self.assertRegex(path, r"(?a)^\w+/\w[\w.]*$")


class Evaluate(DaemonTest):
    def test_frames_by_graph_and_by_hash(self):
        # (1, 0.5) gives (2.25, -0.75) and (-2, 1) gives (0.25, 2.5), before the relu.
        # (100, 100) gives 300.25, which saturates.
        inputs = {"x": [[1, 0.5], [-2, 1], [100, 100]]}
        raw = [[576, 0], [64, 640], [32767, 0]]
        graph_hash = self.daemon.estimate(designs.request(designs.perceptron())).json["graph_hash"]
        expected = {"graph_hash": graph_hash, "outputs": {"y": {
            "type": "Q8.8", "shape": [2], "raw": raw,
            "values": [[word / 256 for word in frame] for frame in raw]}}}
        for source in {"graph": designs.perceptron()}, {"graph_hash": graph_hash}:
            self.assertEqual(self.daemon.post("/evaluate", {**source, "inputs": inputs}).json,
                             expected)

    def test_a_word_past_int64_is_a_string(self):
        graph = {"nodes": [{"id": "x", "op": "input", "type": "uint64", "shape": [2]},
                           {"id": "y", "op": "output", "inputs": ["x"]}]}
        reply = self.daemon.post("/evaluate", {"graph": graph, "inputs": {"x": [[1, 2.0 ** 63]]}})
        self.assertEqual(reply.json["outputs"]["y"]["raw"], [[1, str(2 ** 63)]])
