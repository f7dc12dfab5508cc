"""A kill, a stop, clients that leave, and a full disk."""

import concurrent.futures
import contextlib
import http.client
import itertools
import json
import os
import resource
import signal
import socket
import struct

import designs
from harness import QordTest, Reply, encode, post_head, read_reply, wait_until

ENDLESS_SWEEP = encode({"request": designs.request(), "axes": {
    f"target.budget.{name}": list(range(1, 101)) for name in ("lut", "ff", "dsp", "uram")}})


def ask_for_ever(daemon, numbers, answers):
    """Sends new estimates and checks on one connection, until one gets no 200.

    Returns that reply, or None if the connection broke.
    """
    with contextlib.closing(daemon.connect()) as connection:
        while True:
            number = next(numbers)
            url, folder, document = (
                ("/estimate", "reports", designs.numbered(number)) if number % 2
                else ("/checks", "checks", designs.check(number)))
            try:
                connection.request("POST", url, encode(document))
                reply = Reply.read(connection.getresponse())
            except (ConnectionError, http.client.HTTPException):
                return None
            if reply.status != 200:
                return reply
            answers[f"/{folder}/{reply.json['id']}"] = reply.body


class Kill(QordTest):
    def test_all_that_was_answered_outlives_fifty_kills_under_load(self):
        numbers, answers = itertools.count(), {}
        for turn in range(50):
            daemon = self.start("--workers", 3)
            goal = len(answers) + 1 + turn % 5
            with concurrent.futures.ThreadPoolExecutor(4) as pool:
                clients = [pool.submit(ask_for_ever, daemon, numbers, answers) for _ in range(4)]
                try:
                    wait_until(lambda: len(answers) >= goal)
                finally:
                    daemon.kill()
            self.assertEqual([client.result() for client in clients], [None] * 4)

        daemon = self.start()
        self.assertEqual({url.split("/")[1] for url in answers}, {"reports", "checks"})
        with contextlib.closing(daemon.connect()) as connection:
            for url, body in answers.items():
                connection.request("GET", url)
                self.assertEqual(connection.getresponse().read(), body, url)
        self.assertEqual(daemon.sql("PRAGMA integrity_check"), [("ok",)])
        self.assertEqual(daemon.sql("PRAGMA foreign_key_check"), [])
        self.assertEqual(daemon.sql("SELECT checks FROM projects"),
                         daemon.sql("SELECT count(*) FROM checks"))


class Stop(QordTest):
    """test_concurrency.py has the jobs that finish, and those that are cancelled."""

    def assert_told_to_come_back(self, reply):
        self.assertEqual((reply.status, reply.headers["Retry-After"]), (503, "1"))
        self.assertIn("stopping", reply.json["detail"])

    def test_under_load_a_check_is_recorded_only_if_it_was_answered(self):
        daemon, numbers, answers = self.start(), itertools.count(), {}
        with concurrent.futures.ThreadPoolExecutor(6) as pool:
            clients = [pool.submit(ask_for_ever, daemon, numbers, answers) for _ in range(6)]
            try:
                wait_until(lambda: len(answers) >= 30)
            finally:
                daemon.stop()
        for refusal in filter(None, (client.result() for client in clients)):
            self.assert_told_to_come_back(refusal)
        self.assertEqual({f"/checks/{name}" for name, in daemon.sql("SELECT id FROM checks")},
                         {url for url in answers if url.startswith("/checks")})

    def test_requests_that_are_still_arriving_are_refused(self):
        daemon = self.start()
        with daemon.open_socket() as in_head, daemon.open_socket() as in_body:
            in_head.sendall(b"POST /estim")
            in_body.sendall(post_head("Content-Length: 2") + b"{")
            daemon.wait_for_metric("qord_in_flight_bytes", 1)
            daemon.stop()
            for client in in_head, in_body:
                self.assert_told_to_come_back(read_reply(client))

    def test_clients_that_wait_to_be_accepted_are_answered(self):
        daemon = self.start()
        daemon.process.send_signal(signal.SIGSTOP)
        try:
            pending = [daemon.send("GET", "/healthz") for _ in range(100)]
            daemon.process.terminate()
        finally:
            daemon.process.send_signal(signal.SIGCONT)
        daemon.wait()
        for reply in (request.reply() for request in pending):
            if reply.status != 200:
                self.assert_told_to_come_back(reply)

    def test_a_sweep_ends_with_a_line_that_says_why(self):
        daemon = self.start("--stop-grace-ms", 0)
        sweep = daemon.send("POST", "/sweep", ENDLESS_SWEEP)
        daemon.wait_for_metric("qord_sweeps_running", 1)
        daemon.process.terminate()
        self.assertEqual(sweep.reply().lines[-1],
                         {"type": "error", "fatal": True, "detail": "the daemon is stopping"})
        daemon.wait()


class ClientsThatLeave(QordTest):
    """Under AddressSanitizer, memory that was lost also fails the daemon's exit."""

    def leave(self, client, is_abrupt):
        if is_abrupt:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        client.close()

    def assert_nothing_is_held(self, daemon):
        for name in "in_flight_bytes", "jobs_queued", "jobs_running", "sweeps_running":
            daemon.wait_for_metric(f"qord_{name}", 0)
        daemon.wait_for_metric("qord_connections", 1)  # the one that asks

    def start_patiently(self):
        """So that no timeout tidies up."""
        return self.start("--idle-timeout-s", 86400, "--upload-timeout-ms", 86400000)

    def test_after_any_byte_of_a_request(self):
        daemon = self.start_patiently()
        body = encode(designs.numbered(0))
        plain = post_head(f"Content-Length: {len(body)}") + body
        chunked = post_head("Transfer-Encoding: chunked") + b"1\r\n{\r\n1\r\n}\r\n0\r\n\r\n"
        for request, is_abrupt in itertools.product((plain, chunked), (False, True)):
            for length in range(len(request) + 1):
                client = daemon.open_socket()
                client.sendall(request[:length])
                self.leave(client, is_abrupt)
            self.assert_nothing_is_held(daemon)

    def test_while_a_job_is_queued_shared_or_running(self):
        daemon = self.start_patiently()
        with daemon.writes_held():
            pending = [daemon.send("POST", "/estimate", encode(designs.numbered(turn // 2)))
                       for turn in range(12)]
            daemon.wait_for_metric("qord_in_flight_bytes", 12 * len(encode(designs.numbered(0))))
            stayer = pending.pop()
            for turn, request in enumerate(pending):
                self.leave(request.connection.sock, turn % 3)
        self.assertEqual(stayer.reply().json["graph_name"], "net00005")
        self.assert_nothing_is_held(daemon)

    def test_in_the_middle_of_a_reply(self):
        daemon = self.start_patiently()
        report = daemon.estimate(designs.request()).json
        daemon.sql("UPDATE reports SET body = zeroblob(20000000)")  # more than a socket holds
        for is_abrupt in False, True:
            for request in (daemon.send("GET", f"/reports/{report['id']}"),
                            daemon.send("POST", "/sweep", ENDLESS_SWEEP)):
                self.assertEqual(request.connection.sock.recv(12), b"HTTP/1.1 200")
                self.leave(request.connection.sock, is_abrupt)
        self.assert_nothing_is_held(daemon)


class FullDisk(QordTest):
    def test_estimates_go_on_uncached_and_checks_are_refused_until_there_is_room(self):
        daemon = self.start()
        kept = daemon.post("/checks", designs.check(0))
        # Less than one commit adds to the write-ahead log.
        pid, limit = daemon.process.pid, resource.RLIMIT_FSIZE
        usual = resource.prlimit(pid, limit)
        resource.prlimit(pid, limit, (16384, usual[1]))

        for _ in range(2):
            unstored = daemon.estimate(designs.numbered(1))
            self.assertEqual((unstored.cache, unstored.headers["Cache-Control"]),
                             ("miss", "no-store"))
        self.assertEqual(daemon.get(f"/reports/{unstored.json['id']}").status, 404)
        refusal = daemon.post("/checks", designs.check(2))
        self.assertEqual(refusal.status, 503)
        self.assertIn("could not be stored", refusal.json["detail"])
        self.assertEqual(daemon.get(f"/checks/{kept.json['id']}").body, kept.body)
        self.assertEqual(daemon.get(f"/reports/{kept.json['report_id']}/sv").status, 200)
        self.assertEqual(daemon.get("/readyz").json, {"status": "ready", "store": "failing"})
        self.assertEqual(daemon.metric("qord_store_write_failures_total"), 4)
        causes = [json.loads(line) for line in daemon.log.splitlines()]
        self.assertIn(refusal.headers["X-Request-Id"], [line.get("request_id") for line in causes])

        resource.prlimit(pid, limit, usual)
        stored = daemon.estimate(designs.numbered(1))
        self.assertEqual((stored.body, stored.headers["Cache-Control"]), (unstored.body, None))
        self.assertEqual(daemon.post("/checks", designs.check(3)).status, 200)
        self.assertEqual(daemon.get("/readyz").json["store"], "ok")
        self.assertEqual(daemon.sql("SELECT commit_name FROM checks ORDER BY 1"),
                         [("c0",), ("c3",)])
        self.assertEqual(daemon.sql("PRAGMA integrity_check"), [("ok",)])

    def test_a_log_that_cannot_grow_is_used_again(self):
        daemon = self.start()
        room = 1 << 20
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (room, room))
        for number in range(40):  # each writes more than ten pages of 4 KiB
            self.assertEqual(daemon.post("/checks", designs.check(number)).status, 200)
        self.assertGreater(os.path.getsize(f"{self.db}-wal"), room - 8192)
        self.assertEqual(daemon.sql("SELECT count(*) FROM checks"), [(40,)])
        self.assertEqual(daemon.sql("PRAGMA integrity_check"), [("ok",)])
