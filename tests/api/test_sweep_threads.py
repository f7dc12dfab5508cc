"""Sweeps beside other work. CI also runs these under ThreadSanitizer."""

import contextlib
import json
import signal

import designs
from harness import QordTest, encode


def sweep_of(clocks, **fields):
    return encode({"request": designs.request(designs.layer(8, 8)), **fields, "axes": {
        "target.clock_mhz": {"from": 100, "to": 100 + (clocks - 1) / 1000, "step": 0.001},
        "target.budget.dsp": {"from": 1, "to": 64}}})


ENDLESS = sweep_of(10**6)


class SweepThreads(QordTest):
    @contextlib.contextmanager
    def sweeping(self, daemon):
        with contextlib.closing(daemon.send("POST", "/sweep", ENDLESS).connection) as connection:
            with connection.getresponse() as response:
                while json.loads(response.readline())["done"] == 0:
                    pass
                yield response

    def test_the_lines_do_not_depend_on_the_workers(self):
        answers = []
        for workers in 1, 4:
            daemon = self.start("--workers", workers)
            connection = daemon.send("POST", "/sweep", sweep_of(10, keep="all")).connection
            with contextlib.closing(connection), connection.getresponse() as response:
                answers.append([line for line in response if b"progress" not in line])
            daemon.stop()
        self.assertEqual([json.loads(line).get("index") for line in answers[0]],
                         [*range(640), None])
        self.assertEqual(answers[0], answers[1])

    def test_estimates_go_on_and_a_sweep_stops_when_its_client_leaves(self):
        daemon = self.start("--workers", 1, "--queue-length", 0, "--max-sweeps", 1)
        with self.sweeping(daemon):
            daemon.estimate(designs.request())
            refusal = daemon.post("/sweep", sweep_of(1))
            self.assertEqual((refusal.status, refusal.headers["Retry-After"]), (503, "1"))
        daemon.wait_for_metric("qord_sweeps_running", 0)
        self.assertEqual(daemon.get("/reports?kind=sweep").json["reports"], [])
        self.assertEqual(daemon.post("/sweep", sweep_of(1)).lines[-1]["points"], 64)

    def test_a_short_sweep_finishes_beside_an_endless_one(self):
        daemon = self.start("--workers", 1)
        with self.sweeping(daemon):
            self.assertEqual(daemon.post("/sweep", sweep_of(2)).lines[-1]["points"], 128)

    def test_stopping_ends_a_sweep_with_a_line_that_says_so(self):
        daemon = self.start("--stop-grace-ms", 0)
        with self.sweeping(daemon) as response:
            daemon.process.send_signal(signal.SIGTERM)
            last = json.loads(response.read().splitlines()[-1])
        daemon.wait()
        self.assertEqual(last, {"type": "error", "fatal": True, "detail": "the daemon is stopping"})
