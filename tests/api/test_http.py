"""HTTP itself: paths, methods, framing and the size of a body."""

import contextlib

import designs
from harness import DaemonTest, QordTest, Reply, encode, post_head, read_reply


def exchange_bytes(daemon, data):
    """Sends a POST to /estimate exactly as given, and reads the reply."""
    with daemon.open_socket() as client:
        client.sendall(data)
        return read_reply(client)


class Routing(DaemonTest):
    def test_what_is_not_there(self):
        nobody = "0" * 32
        for url in ("/nowhere", "/reports//sv", f"/reports/{nobody}", f"/reports/{nobody}/sv",
                    f"/reports/{nobody}/bundle.tar", f"/reports/{nobody}/other", "/reports/%FF",
                    "/reports/" + "a" * 5000, f"/graphs/{nobody * 2}", "/schema/none.json",
                    "/schema/..%2Fopenapi.yaml", "/healthz%00more", "/%C3%0D%0A"):
            with self.subTest(url[:60]):
                self.assertEqual(self.daemon.get(url).status, 404)

    def test_another_method_is_told_which_to_use(self):
        for method, url, allowed in (("GET", "/estimate", "POST"),
                                     ("DELETE", "/reports/1", "GET, HEAD")):
            reply = self.daemon.send(method, url).reply()
            self.assertEqual((reply.status, reply.headers["Allow"]), (405, allowed))

    def test_one_connection_serves_every_kind_of_reply(self):
        body = encode(designs.request())
        requests = [("GET", "/healthz", None, 200), ("POST", "/estimate", body, 200),
                    ("POST", "/estimate", body, 200), ("POST", "/estimate", b"{", 400),
                    ("POST", "/nowhere", body, 404), ("HEAD", "/targets", None, 200),
                    ("GET", "/targets", None, 200)]
        with contextlib.closing(self.daemon.connect()) as connection:
            connection.connect()
            first_socket = connection.sock
            for method, url, data, status in requests:
                connection.request(method, url, data)
                self.assertEqual(Reply.read(connection.getresponse()).status, status)
                self.assertIs(connection.sock, first_socket)

    def test_a_chunked_body_is_the_same_request(self):
        body = encode(designs.request())
        whole = self.daemon.estimate(body)
        self.daemon.sql("DELETE FROM reports")
        chunked = self.daemon.send("POST", "/estimate", iter([body[:7], body[7:]])).reply()
        self.assertEqual((chunked.cache, chunked.body), ("hit", whole.body))

    def test_a_body_of_unclear_length_is_refused(self):
        for headers in (["Content-Length: 2", "Content-Length: 3"],
                        ["Content-Length: 2", "Transfer-Encoding: chunked"],
                        ["Transfer-Encoding: gzip"]):
            reply = exchange_bytes(self.daemon, post_head(*headers))
            self.assertEqual((reply.status, reply.headers["Connection"]), (400, "close"))

    def test_a_query_of_too_many_parameters(self):
        reply = self.daemon.post("/estimate?" + "target=ZU3EG&" * 65, designs.layer())
        self.assertEqual(reply.status, 413)


class BodyLimit(QordTest):
    LIMIT = 1000

    def setUp(self):
        super().setUp()
        self.daemon = self.start("--max-body-bytes", self.LIMIT)

    def test_the_limit_is_exact(self):
        for length, status in (self.LIMIT, 200), (self.LIMIT + 1, 413):
            body = encode(designs.request()).ljust(length)
            for data in body, iter([body[:500], body[500:]]):
                self.assertEqual(self.daemon.send("POST", "/estimate", data).reply().status, status)

    def test_a_client_that_sends_it_all_first_still_gets_the_reply(self):
        body = b" " * (20 << 20)
        for url, data, status in (("/estimate", body, 413), ("/estimate", iter([body]), 413),
                                  ("/nowhere", body, 404)):
            self.assertEqual(self.daemon.send("POST", url, data).reply().status, status)

    def test_a_client_that_asks_first_need_not_send(self):
        head = post_head(f"Content-Length: {self.LIMIT + 1}", "Expect: 100-continue")
        self.assertEqual(exchange_bytes(self.daemon, head).status, 413)

    def test_a_body_too_large_to_read_and_drop_is_refused_at_once(self):
        head = post_head(f"Content-Length: {1 << 40}")
        self.assertEqual(exchange_bytes(self.daemon, head).status, 413)
