"""Runs the real program, which the environment variable QORD names."""

import contextlib
import dataclasses
import http.client
import json
import os
import re
import signal
import socket
import sqlite3
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import contract

QORD = os.path.abspath(os.environ.get("QORD", contract.ROOT / "build" / "qord"))
# Only turns a hang into a failure. No test depends on how long anything takes.
PATIENCE_S = 120


def run_qord(*arguments, stdin=b"", **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run([QORD, *map(str, arguments)], input=stdin, stderr=subprocess.PIPE,
                          timeout=PATIENCE_S, check=False, **options)


def encode(document):
    return json.dumps(document).encode()


def wait_until(is_done, describe=lambda: "it never happened"):
    deadline = time.monotonic() + PATIENCE_S
    while not is_done():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.01)


def post_head(*headers, url="/estimate"):
    return "\r\n".join([f"POST {url} HTTP/1.1", "Host: 127.0.0.1", *headers, "", ""]).encode()


def read_reply(client, method="POST", url="/estimate"):
    """From a socket on which the test wrote the request itself."""
    response = http.client.HTTPResponse(client)
    response.begin()
    reply = Reply.read(response)
    contract.check_reply(method, url, reply)
    return reply


@dataclasses.dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage = dataclasses.field(repr=False)
    body: bytes

    @classmethod
    def read(cls, response):
        with response:
            return cls(response.status, response.headers, response.read())

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def lines(self):
        return [json.loads(line) for line in self.body.splitlines()]

    @property
    def cache(self):
        return self.headers["X-Cache"]


class Pending:
    """A request that has been sent whole. `select` can wait on it."""

    def __init__(self, connection, method, url, body, headers):
        self.connection, self.method, self.url = connection, method, url
        connection.request(method, url, body, headers)

    def fileno(self):
        return self.connection.sock.fileno()

    def reply(self):
        """Every reply is held against openapi.yaml."""
        with contextlib.closing(self.connection):
            reply = Reply.read(self.connection.getresponse())
        contract.check_reply(self.method, self.url, reply)
        return reply


class Daemon:
    def __init__(self, db, *flags, **options):
        self.db = db
        self.log_path = db.with_suffix(".log")
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                [QORD, "serve", "--listen", "127.0.0.1:0", "--db", db, *map(str, flags)],
                stdout=subprocess.PIPE, stderr=log, **options)
        with self.process.stdout as output:
            announcement = output.readline()
        match = re.fullmatch(rb"listening on http://127\.0\.0\.1:([1-9]\d*)\n", announcement)
        if not match:
            self.kill()
            raise AssertionError(f"the daemon said {announcement!r}\n{self.log}")
        self.address = ("127.0.0.1", int(match[1]))

    @property
    def log(self):
        return self.log_path.read_text(encoding="utf-8", errors="replace")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def wait(self):
        """A sanitizer's finding also shows here, as a failed exit."""
        try:
            status = self.process.wait(PATIENCE_S)
        finally:
            self.kill()
        assert status == 0, f"the daemon ended with {status}\n{self.log}"

    def stop(self, how=signal.SIGTERM):
        if self.process.returncode is None:
            self.process.send_signal(how)
            self.wait()

    def connect(self):
        return http.client.HTTPConnection(*self.address, timeout=PATIENCE_S)

    def open_socket(self):
        return socket.create_connection(self.address, timeout=PATIENCE_S)

    def send(self, method, url, body=None, headers=None):
        return Pending(self.connect(), method, url, body, headers or {})

    def get(self, url):
        return self.send("GET", url).reply()

    def post(self, url, document):
        """Takes bytes, or a document that must match the schema if the daemon accepts it."""
        is_bytes = isinstance(document, bytes)
        reply = self.send("POST", url, document if is_bytes else encode(document)).reply()
        if reply.status == 200 and not is_bytes:
            contract.check_request("POST", url, document)
        return reply

    def estimate(self, document, query=""):
        reply = self.post("/estimate" + query, document)
        assert reply.status == 200, reply
        return reply

    def metric(self, name):
        return float(re.search(rf"^{re.escape(name)} (\S+)$", self.get("/metrics").body.decode(),
                               re.M)[1])

    def wait_for_metric(self, name, value):
        wait_until(lambda: self.metric(name) == value,
                   lambda: f"{name} is {self.metric(name)}, not {value}")

    def sql(self, statement, *values):
        with contextlib.closing(sqlite3.connect(self.db)) as db, db:
            return db.execute(statement, values).fetchall()

    @contextlib.contextmanager
    def writes_held(self):
        """Takes the database's write lock, which keeps each new estimate in its place."""
        with contextlib.closing(sqlite3.connect(self.db)) as db:
            db.execute("BEGIN IMMEDIATE")
            yield


def seeds(count):
    """A sanitized run is several times as slow, so it may take a share."""
    return range(count // int(os.environ.get("QORD_SEEDS_DIVISOR", 1)))


class QordTest(unittest.TestCase):
    """Gives each test a folder of its own, and stops the daemons that it starts."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="qord-api-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.db = self.folder / "qord.db"

    def start(self, *flags, **options):
        daemon = Daemon(self.db, *flags, **options)
        self.addCleanup(daemon.stop)
        return daemon

    def refusal_to_start(self, *flags, **options):
        """The message of a daemon that must not start."""
        result = run_qord("serve", "--listen", "127.0.0.1:0", "--db", self.db, *flags, **options)
        self.assertEqual((result.returncode, result.stdout), (2, b""), result)
        return result.stderr.decode()


class DaemonTest(QordTest):
    """For tests that need one daemon with the usual settings."""

    def setUp(self):
        super().setUp()
        self.daemon = self.start()
