"""What goes on beside a long job, and what ends one. CI also runs these under ThreadSanitizer."""

import contextlib
import select
import socket

import designs
from harness import QordTest, encode, post_head, read_reply
from slow_designs import hard_dependences

NO_DEADLINE = "--job-timeout-ms", 86400000, "--stop-grace-ms", 0


def endless(number=0):
    return encode(hard_dependences(400)) + b" " * number


def is_answered(request):
    return bool(select.select([request], [], [], 0)[0])


class LongJobs(QordTest):
    def occupy(self, daemon, url="/estimate", count=1):
        pending = [daemon.send("POST", url, endless(number)) for number in range(count)]
        for request in pending:
            self.addCleanup(request.connection.close)
        daemon.wait_for_metric("qord_jobs_running", count)
        return pending

    def test_reads_answer_while_the_workers_are_busy_and_the_queue_is_full(self):
        daemon = self.start("--workers", 2, "--queue-length", 0, "--cache-bytes", 0, *NO_DEADLINE)
        check = daemon.post("/checks", designs.check(0)).json
        report = f"/reports/{check['report_id']}"
        urls = ["/targets", "/reports", report, f"{report}/request", f"{report}/sv",
                f"{report}/diff?against={check['report_id']}", "/projects", "/checks?project=p",
                f"/checks/{check['id']}", f"/graphs/{check['report']['graph_hash']}"]
        before = [daemon.get(url).body for url in urls]
        pending = self.occupy(daemon, count=2)
        self.assertEqual([daemon.get(url).body for url in urls], before)
        self.assertEqual(daemon.get("/reports/none/bundle.tar").status, 404)
        self.assertIn("queue", daemon.get(f"{report}/bundle.tar").json["detail"])
        self.assertFalse(any(map(is_answered, pending)))

    def test_a_stop_ends_a_job_inside_isl(self):
        daemon = self.start(*NO_DEADLINE)
        pending, = self.occupy(daemon)
        daemon.stop()
        self.assertIn("stopping", pending.reply().json["detail"])

    def test_a_job_ends_when_its_last_client_leaves(self):
        daemon = self.start("--workers", 1, "--log-requests", *NO_DEADLINE)
        first, = self.occupy(daemon)
        second, queued = (daemon.send("POST", "/estimate", endless(number)) for number in (0, 1))
        daemon.wait_for_metric("qord_in_flight_bytes", 3 * len(endless()) + 1)
        first.connection.close()
        queued.connection.close()
        daemon.wait_for_metric("qord_jobs_queued", 0)
        daemon.wait_for_metric("qord_in_flight_bytes", 2 * len(endless()))
        self.assertEqual((daemon.metric("qord_jobs_running"), is_answered(second)), (1, False))
        second.connection.close()
        daemon.wait_for_metric("qord_jobs_running", 0)
        daemon.estimate(designs.request())
        daemon.stop()
        self.assertEqual(daemon.log.count('"status":499'), 3)

    def test_so_does_one_of_an_old_proxy_and_a_sweep_in_a_slow_point(self):
        daemon = self.start(*NO_DEADLINE)
        with daemon.open_socket() as proxy:
            head = post_head(f"Content-Length: {len(endless())}")
            proxy.sendall(head.replace(b"HTTP/1.1", b"HTTP/1.0") + endless())
            daemon.wait_for_metric("qord_jobs_running", 1)
        daemon.wait_for_metric("qord_jobs_running", 0)
        sweep = daemon.send("POST", '/sweep?axes={"target.clock_mhz":[100]}', endless())
        with contextlib.closing(sweep.connection), sweep.connection.getresponse() as lines:
            self.assertIn(b"progress", lines.readline())
        daemon.wait_for_metric("qord_sweeps_running", 0)

    def test_a_client_that_only_stops_sending_gets_its_reply(self):
        daemon = self.start("--workers", 1, *NO_DEADLINE)
        blocker, = self.occupy(daemon)
        body = encode(designs.request())
        with daemon.open_socket() as client:
            client.sendall(post_head(f"Content-Length: {len(body)}") + body)
            daemon.wait_for_metric("qord_jobs_queued", 1)
            client.shutdown(socket.SHUT_WR)
            self.assertEqual(client.recv(12, socket.MSG_PEEK), b"HTTP/1.1 100")
            blocker.connection.close()
            self.assertEqual(read_reply(client).status, 200)

    def test_so_does_one_beside_an_older_connection(self):
        daemon = self.start("--workers", 1, *NO_DEADLINE)
        with daemon.open_socket():
            for number in range(5):
                body = encode(designs.numbered(number))
                with daemon.open_socket() as client:
                    client.sendall(post_head(f"Content-Length: {len(body)}") + body)
                    client.shutdown(socket.SHUT_WR)
                    self.assertEqual(read_reply(client).status, 200)

    def test_a_graph_that_is_evicted_during_its_estimate_is_stored_again(self):
        daemon = self.start("--workers", 2, "--max-stored-bytes", 1)
        daemon.estimate(designs.request())
        with daemon.writes_held():
            # The second finds its graph stored, which the first one's commit then evicts.
            pending = []
            for request in designs.numbered(0), designs.request(target="U50"):
                pending.append(daemon.send("POST", "/estimate", encode(request)))
                daemon.wait_for_metric("qord_jobs_running", len(pending))
                daemon.get(f"/reports/{len(pending)}")
        reports = {reply.json["id"]: reply for reply in (each.reply() for each in pending)}
        self.assertEqual([reply.headers["Cache-Control"] for reply in reports.values()], [None] * 2)
        self.assertEqual(daemon.metric("qord_store_write_failures_total"), 0)
        (newest, graph_hash), = daemon.sql("SELECT id, graph_hash FROM reports")
        self.assertEqual(daemon.get(f"/reports/{newest}").body, reports[newest].body)
        self.assertEqual(daemon.get(f"/graphs/{graph_hash}").status, 200)
