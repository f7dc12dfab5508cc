"""Two real daemons behind a real HAProxy, which runs deploy/haproxy.cfg as it is shipped."""

import functools
import http.client
import itertools
import os
import shutil
import socket
import ssl
import subprocess
import time

import paths  # noqa: F401
from contract import ROOT
from harness import PATIENCE_S, Daemon, Pending, QordTest, Reply, encode
from mock_forge import GitHub, GitLab

HAPROXY = shutil.which("haproxy", path=os.environ["PATH"] + ":/usr/sbin") or "haproxy"
TOKEN = "0123456789abcdef"
DAEMONS = ("primary", "replica")


@functools.cache
def key_and_certificate():
    return subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
         "-nodes", "-keyout", "-", "-days", "1", "-subj", "/CN=qord",
         "-addext", "subjectAltName=IP:127.0.0.1"], capture_output=True, check=True).stdout


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


class Client:
    """Speaks TLS to the proxy, under a name or from an address of its own."""

    def __init__(self, cluster, name=None, address="127.0.0.1"):
        self.cluster, self.address = cluster, address
        self.headers = {"Authorization": f"Bearer {TOKEN}"}
        if name:
            self.headers["X-Qord-Client"] = name

    def send(self, method, url, body=None, headers=None):
        connection = http.client.HTTPSConnection(
            "127.0.0.1", self.cluster.port, context=self.cluster.tls, timeout=PATIENCE_S,
            source_address=(self.address, 0))
        self.cluster.addCleanup(connection.close)
        return Pending(connection, method, url, body, {**self.headers, **(headers or {})})

    def ask(self, *request, **options):
        """Leaves the contract out of it, for a request or a reply that is outside it."""
        return Reply.read(self.send(*request, **options).connection.getresponse())

    def get(self, url):
        return self.send("GET", url).reply()

    def post(self, url, document):
        return self.send("POST", url, encode(document)).reply()

    metric = Daemon.metric

    @property
    def daemon(self):
        return self.ask("GET", "/healthz").headers["X-Qord-Daemon"]


class ClusterTest(QordTest):
    def setUp(self):
        super().setUp()
        self.certificate = self.folder / "qord.pem"
        self.certificate.write_bytes(key_and_certificate())
        self.tls = ssl.create_default_context(cafile=self.certificate)
        (self.folder / "tokens").write_text(f"write {TOKEN}\n")
        self.forges = GitHub(self), GitLab(self)
        self.addresses = {name: self.reserve_address() for name in DAEMONS}
        self.daemons = {}
        for name in DAEMONS:
            self.start_daemon(name)
        self.start_proxy()

    def reserve_address(self):
        """Bound but not listening: while a daemon is down, it refuses clients and stays ours."""
        holder = socket.socket()
        self.addCleanup(holder.close)
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return "%s:%d" % holder.getsockname()

    def start_daemon(self, name):
        hooks = [flag for forge in self.forges for flag in forge.flags(self.folder)]
        self.daemons[name] = Daemon(
            self.folder / f"{name}.db", "--listen", self.addresses[name], "--workers", 1,
            "--token-file", self.folder / "tokens", "--log-requests",
            *(hooks if name == "primary" else ()))
        self.addCleanup(self.daemons[name].stop)

    def start_proxy(self):
        self.proxy_log = self.folder / "haproxy.log"
        with socket.create_server(("127.0.0.1", 0)) as listener, self.proxy_log.open("wb") as log:
            self.port = listener.getsockname()[1]
            proxy = subprocess.Popen(
                [HAPROXY, "-db", "-dW", "-f", ROOT / "deploy/haproxy.cfg"],  # -dW: no warnings
                env={"QORD_PROXY_UNPRIVILEGED": "1", "QORD_PROXY_LISTEN": f"fd@{listener.fileno()}",
                     "QORD_PROXY_CERTIFICATE": self.certificate,
                     "QORD_PRIMARY": self.addresses["primary"],
                     "QORD_REPLICA": self.addresses["replica"]},
                pass_fds=[listener.fileno()], stdout=log, stderr=log)
        self.addCleanup(proxy.wait)
        self.addCleanup(proxy.kill)
        self.url = f"https://127.0.0.1:{self.port}"
        try:
            self.clients = {name: self.client_of(name) for name in DAEMONS}
        except OSError as error:
            raise AssertionError(self.proxy_log.read_text()) from error

    def client_of(self, daemon):
        for number in itertools.count():
            self.assertLess(number, 100, f"no client lands on the {daemon}")
            client = Client(self, f"client-{number}")
            if client.daemon == daemon:
                return client

    def wait_for_proxy(self, name, state):
        wait_for(lambda: f"Server daemons/{name} is {state}" in self.proxy_log.read_text())
