"""The memory cache, the database, and what outlives a restart."""

import json

import designs
from harness import Daemon, QordTest, encode, run_qord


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


class Eviction(QordTest):
    def start_with_room_for(self, count):
        """Of designs.numbered's reports. Half a one more covers the slack that eviction makes."""
        scale = Daemon(self.folder / "scale.db")
        self.addCleanup(scale.stop)
        scale.estimate(designs.numbered(0))
        self.report_bytes = scale.metric("qord_stored_bytes")
        return self.start("--max-stored-bytes", int((count + 0.5) * self.report_bytes))

    def stored(self, daemon):
        return {int(name[3:]) for name, in daemon.sql("SELECT graph_name FROM reports")}

    def test_the_least_recently_used_goes_whatever_the_use(self):
        daemon = self.start_with_room_for(5)
        reports = [daemon.estimate(designs.numbered(number)).json for number in range(5)]
        daemon.estimate(designs.numbered(0))  # from memory
        daemon.estimate(encode(designs.numbered(1)) + b" ")  # from the database
        daemon.get(f"/reports/{reports[2]['id']}")
        daemon.get(f"/reports/{reports[3]['id']}/bundle.tar")
        daemon.estimate(designs.numbered(5))
        self.assertEqual(self.stored(daemon), {0, 1, 2, 3, 5})
        self.assertEqual(daemon.metric("qord_evicted_reports_total"), 1)
        for url in f"/reports/{reports[4]['id']}", f"/graphs/{reports[4]['graph_hash']}":
            self.assertEqual(daemon.get(url).status, 404)
        self.assertEqual(daemon.estimate(designs.numbered(4)).cache, "miss")
        self.assertEqual(self.stored(daemon), {1, 2, 3, 4, 5})

    def test_a_graph_that_a_job_counts_on_outlasts_those_that_were_used_before(self):
        daemon = self.start_with_room_for(3)
        for number in range(3):
            daemon.estimate(designs.numbered(number))
        daemon.estimate(designs.numbered(0), "?clock_mhz=77")
        self.assertEqual(sorted(daemon.sql("SELECT graph_name FROM reports")),
                         [("net00000",), ("net00000",), ("net00002",)])

    def test_storing_a_reports_sv_evicts_others(self):
        daemon = self.start_with_room_for(20)
        first = [daemon.estimate(designs.numbered(number)).json for number in range(20)][0]
        self.assertEqual(daemon.get(f"/reports/{first['id']}/sv").status, 200)
        self.assertEqual(self.stored(daemon) & {0, 1}, {0})

    def test_a_smaller_cap_at_a_restart_goes_by_the_last_runs_uses(self):
        daemon = self.start()
        for number in [*range(40), *reversed(range(39))]:
            daemon.estimate(designs.numbered(number))
        daemon.stop()
        size = self.db.stat().st_size
        daemon = self.start_with_room_for(3)
        self.assertEqual(self.stored(daemon), {0, 1, 39})  # the newest row always stays
        daemon.stop()
        self.assertLess(self.db.stat().st_size, size)

    def test_checks_and_all_that_they_name_stay(self):
        daemon = self.start_with_room_for(3)
        daemon.estimate(designs.numbered(0))  # cache, until a check names it
        moved = designs.check(2, design="net00000", branch="topic")
        moved["request"]["target"] = "ZU9EG"  # so the baseline is estimated again
        checks = [daemon.post("/checks", check).json for check in (designs.check(0), moved)]
        reports = [check["report_id"] for check in checks] + [checks[1]["baseline"]["report_id"]]
        self.assertEqual(len(set(reports)), 3)
        urls = ["/projects", "/checks?project=p", *(f"/checks/{check['id']}" for check in checks),
                *(f"/graphs/{check['report']['graph_hash']}" for check in checks),
                *(f"/reports/{name}{file}" for name in reports for file in ("", "/sv"))]
        before = [daemon.get(url).body for url in urls]
        # A report that can be evicted, of a graph that cannot.
        daemon.estimate(designs.numbered(0), "?clock_mhz=77")
        for number in range(10, 30):
            daemon.estimate(designs.numbered(number))
        self.assertEqual(self.stored(daemon), {0, 2, 27, 28, 29})
        self.assertEqual(daemon.metric("qord_stored_bytes"), 3 * self.report_bytes)
        daemon.stop()

        daemon = self.start("--max-stored-bytes", 1)
        after = [daemon.get(url) for url in urls]
        self.assertEqual([(reply.status, reply.body) for reply in after],
                         [(200, body) for body in before])
        self.assertEqual(daemon.sql("PRAGMA foreign_key_check"), [])
