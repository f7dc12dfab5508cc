"""The memory cache, the database, and what outlives a restart."""

import contextlib
import json
import sqlite3

import designs
from harness import QordTest, encode, run_qord


class Cache(QordTest):
    def test_a_repeat_is_a_hit_with_the_same_bytes(self):
        daemon = self.start()
        first, second = daemon.estimate(designs.request()), daemon.estimate(designs.request())
        self.assertEqual((first.cache, second.cache), ("miss", "hit"))
        self.assertEqual(first.body, second.body)
        self.assertEqual(daemon.get(f"/reports/{first.json['id']}").body, first.body)

    def test_a_repeat_of_the_same_bytes_needs_no_database(self):
        for cache_bytes, expected in (0, "miss"), (1 << 20, "hit"):
            daemon = self.start("--cache-bytes", cache_bytes)
            daemon.estimate(designs.request())
            daemon.sql("DELETE FROM reports")
            self.assertEqual(daemon.estimate(designs.request()).cache, expected)
            daemon.stop()

    def test_all_that_affects_the_result_is_in_the_key(self):
        daemon = self.start()
        body = encode(designs.layer())
        replies = [daemon.estimate(body, query) for query in (
            "?target=ZU3EG", "?target=ZU9EG", "?target=ZU3EG&minimize=dsp")]
        replies += [daemon.estimate(designs.request(target={"sku": "ZU3EG", **change}))
                    for change in ({"clock_mhz": 100}, {"budget": {"dsp": 64}})]
        self.assertEqual([reply.cache for reply in replies], ["miss"] * 5)
        self.assertEqual(len({reply.json["id"] for reply in replies}), 5)
        self.assertEqual(daemon.sql("SELECT hash FROM graphs"), [(replies[0].json["graph_hash"],)])
        self.assertEqual(daemon.post("/evaluate?target=ZU3EG", body).status, 422)

    def test_an_error_is_not_remembered(self):
        graph_hash = json.loads(
            run_qord("estimate", "-", "--json", stdin=encode(designs.request())).stdout
        )["graph_hash"]
        daemon = self.start()
        by_hash = {"target": "ZU3EG", "graph_hash": graph_hash}
        self.assertEqual(daemon.post("/estimate", by_hash).status, 404)
        daemon.estimate(designs.request())
        self.assertEqual(daemon.post("/estimate", by_hash).status, 200)

    def test_a_report_that_cannot_be_stored_is_served_but_not_remembered(self):
        daemon = self.start()
        daemon.sql("CREATE TRIGGER fault BEFORE INSERT ON reports"
                   " BEGIN SELECT raise(ROLLBACK, 'no room'); END")
        unstored = daemon.estimate(designs.request())
        self.assertEqual(unstored.headers["Cache-Control"], "no-store")
        self.assertIn("INSERT INTO reports", daemon.log)
        daemon.sql("DROP TRIGGER fault")
        stored = daemon.estimate(designs.request())
        self.assertEqual((stored.cache, stored.headers["Cache-Control"]), ("miss", None))
        self.assertEqual(daemon.get(f"/reports/{stored.json['id']}").body, unstored.body)


class Restart(QordTest):
    def test_all_that_was_answered_outlives_a_kill(self):
        daemon = self.start()
        report = daemon.estimate(designs.request(designs.perceptron()))
        base = f"/reports/{report.json['id']}"
        urls = [base, f"/graphs/{report.json['graph_hash']}", f"{base}/bundle.tar", f"{base}/sv"]
        before = [daemon.get(url) for url in urls]
        self.assertEqual([reply.cache for reply in before], ["hit", "hit", "miss", "miss"])
        daemon.kill()

        daemon = self.start()
        after = [daemon.get(url) for url in urls]
        self.assertEqual([reply.body for reply in after], [reply.body for reply in before])
        self.assertEqual([reply.cache for reply in after], ["hit", "hit", "miss", "hit"])
        again = daemon.estimate(designs.request(designs.perceptron()))
        self.assertEqual((again.cache, again.body), ("hit", report.body))

    def test_a_report_is_replayed_with_its_own_target_and_options(self):
        daemon = self.start()
        target = {"sku": "PYNQ-Z2", "clock_mhz": 133.3, "budget": {"dsp": 7, "bram_36k": 2.5}}
        request = designs.request(designs.layer(8, 8), target, options={"minimize": "latency"})
        report = daemon.estimate(request, "?max_interval_cycles=40").json
        daemon.stop()
        run_qord("estimate", "-", "--max-interval-cycles", 40, "--emit", self.folder,
                 stdin=encode(request))
        self.assertEqual(self.start().get(f"/reports/{report['id']}/sv").body,
                         (self.folder / "net.sv").read_bytes())

    def test_another_estimators_report_keeps_its_sv_or_has_none(self):
        daemon = self.start()
        fetched, unfetched = (
            "/reports/" + daemon.estimate(designs.request(designs.layer(size, 2))).json["id"]
            for size in (2, 3))
        sv = daemon.get(f"{fetched}/sv").body
        daemon.stop()
        daemon.sql("UPDATE reports SET estimator_version = 'an-older-one'")

        daemon = self.start()
        self.assertEqual(daemon.get(f"{fetched}/sv").body, sv)
        self.assertEqual(daemon.get(unfetched).status, 200)
        for url in f"{unfetched}/sv", f"{unfetched}/bundle.tar":
            reply = daemon.get(url)
            self.assertEqual(reply.status, 409)
            self.assertIn("an-older-one", reply.json["detail"])

    def assert_refuses_database(self, reason):
        before = self.db.read_bytes()
        result = run_qord("serve", "--listen", "127.0.0.1:0", "--db", self.db)
        self.assertEqual((result.returncode, result.stdout), (2, b""))
        self.assertIn(reason, result.stderr)
        self.assertEqual(self.db.read_bytes(), before)

    def test_a_newer_database_is_refused_and_left_alone(self):
        self.start().stop()
        with contextlib.closing(sqlite3.connect(self.db)) as db:
            db.execute("PRAGMA user_version = 9999")
        self.assert_refuses_database(b"newer")

    def test_a_file_that_is_no_database_is_refused_and_left_alone(self):
        self.db.write_bytes(b"These are my notes.\n" * 100)
        self.assert_refuses_database(b"not a database")
