"""Tokens, and the checks that keep another site's page away from a local daemon."""

import re

import contract
import designs
from harness import DaemonTest, QordTest, encode

READER, WRITER = "reader-0123456789abcdef", "writer/0123456789+abcdef=="


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


class TokenTest(QordTest):
    def token_flags(self, content=f"read {READER}\nwrite {WRITER}\n"):
        path = self.folder / "tokens"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return "--token-file", path


class Tokens(TokenTest):
    def test_every_route_is_guarded_as_the_contract_says(self):
        daemon = self.start(*self.token_flags())
        public = set()
        for (method, pattern), operation in contract.OPERATIONS.items():
            url = re.sub(r"\{\w+\}", "0", pattern)
            nobody, reader, writer = (daemon.send(method, url, None, headers).reply().status
                                      for headers in ({}, bearer(READER), bearer(WRITER)))
            with self.subTest(f"{method} {pattern}"):
                if operation.get("security") == []:
                    public.add(pattern)
                    self.assertEqual((nobody, reader), (writer, writer))
                else:
                    self.assertNotIn(writer, (401, 403))
                    self.assertEqual((nobody, reader), (401, writer if method == "GET" else 403))
        self.assertEqual(public, {"/healthz", "/readyz", "/", "/dashboard/{name}", "/openapi.yaml",
                                  "/schema/{name}", "/webhooks/github", "/webhooks/gitlab"})

    def test_only_the_whole_token_will_do_and_none_is_logged(self):
        daemon = self.start(*self.token_flags(), "--log-requests")
        body = encode(designs.request())

        def post(headers, query="", data=body):
            return daemon.send("POST", "/estimate" + query, data, headers).reply()

        self.assertEqual(post({"Authorization": f"bearer  {WRITER} "}).status, 200)
        # The reply is now in memory, which must not get round the check.
        for reply in (post(bearer(WRITER[:-1])), post(bearer(WRITER + "=")), post(bearer("")),
                      post(bearer(WRITER.upper())), post({"Authorization": WRITER}),
                      post({"Authorization": f"Basic {WRITER}"}), post({}, f"?token={READER}"),
                      post({}, data=b" " * (20 << 20))):
            self.assertEqual(reply.status, 401)
            self.assertNotIn(b"0123456789", reply.body)
        self.assertEqual(post(bearer(READER)).status, 403)
        daemon.stop()
        self.assertEqual(daemon.log.count('"route":"/estimate"'), 10)
        self.assertNotIn("0123456789", daemon.log)

    def test_a_file_as_people_write_it(self):
        daemon = self.start(*self.token_flags(
            f'\ufeff# Who may ask\r\n\r\n  Read-Only\t{READER}  # the wall\r\nwrite: "{WRITER}"'))
        self.assertEqual([daemon.send("POST", "/estimate", b"{", bearer(token)).reply().status
                          for token in (READER, WRITER)], [403, 400])

    def test_a_mistake_in_the_file_is_named_without_its_token(self):
        for content, mentions in (
                ("# nobody\n", "holds no token"), (f"\n{READER}\n", ":2: a line is"),
                (f"admin {READER}", ":1: a line is"), (f"read {READER} {WRITER}", ":1: a line is"),
                ("write 0123456789", ":1: a token is"), (f"write {WRITER}#rest", ":1: a token is"),
                (f"read {READER}\nwrite {READER}", ":2: an earlier line"),
                (f"write {WRITER} # ci\rread {READER}\r", ":1: the line ends in a carriage return"),
                (f"read {READER * 200}", ":1: the line is too long"),
                (f"read {READER}\0more", "UTF-8"), (f"read {READER}".encode("utf-16"), "UTF-8"),
                (f"read {READER}".encode("utf-16-be"), "UTF-8")):
            with self.subTest(content[:40]):
                message = self.refusal_to_start(*self.token_flags(content))
                self.assertIn(mentions, message)
                self.assertNotIn("0123456789", message)
        self.assertIn("No such file", self.refusal_to_start("--token-file", self.folder / "none"))


class BeyondLoopback(TokenTest):
    """The database, which is opened next, is no good: so none of these gets as far as listening."""

    def test_it_takes_tokens_or_the_flag_that_does_without(self):
        self.db.write_text("These are my notes.\n" * 100)
        for flags, mentions in (((), "give --token-file, or --no-tokens"),
                                (self.token_flags(), "not a database"),
                                (("--no-tokens",), "not a database"),
                                (("--no-tokens", *self.token_flags()), "not both")):
            with self.subTest(flags):
                self.assertIn(mentions, self.refusal_to_start("--listen", "0.0.0.0:0", *flags))


class OtherSites(DaemonTest):
    def status(self, headers, method="GET", url="/targets"):
        return self.daemon.send(method, url, None, headers).reply().status

    def test_a_name_that_is_not_the_daemons(self):
        for host, status in (("localhost:1", 200), ("LocalHost", 200), ("127.0.0.1", 200),
                             ("[::1]:8080", 200), ("other.example", 403), ("localhos", 403),
                             ("localhost.other.example", 403), ("127.0.0.1.example:80", 403)):
            with self.subTest(host):
                self.assertEqual(self.status({"Host": host}), status)

    def test_names_that_were_allowed(self):
        self.daemon.stop()
        self.daemon = self.start("--allowed-hosts", "a.example, qord.example:8443")
        self.assertEqual([self.status({"Host": host}) for host in (
            "a.example", "QORD.example:443", "qord", "b.a.example")], [200, 200, 403, 403])
        self.assertEqual(self.status({"Host": "a.example", "Origin": "https://a.example"}), 200)

    def test_a_page_of_another_origin_records_nothing(self):
        host, port = self.daemon.address
        for origin in ("http://other.example", "null", f"http://{host}:{port + 1}",
                       f"http://{host}", f"http://{host}:{port}.other.example"):
            reply = self.daemon.send("POST", "/checks", encode(designs.check(0)),
                                     {"Origin": origin, "Content-Type": "text/plain"}).reply()
            self.assertEqual(reply.status, 403, origin)
        self.assertEqual(self.daemon.sql("SELECT id FROM checks"), [])
        self.assertEqual(self.status({"Origin": f"http://{host}:{port}"}), 200)

    def test_another_site_may_link_to_it_but_not_embed_it(self):
        for site, destination, status in (
                ("cross-site", "script", 403), ("same-site", "iframe", 403),
                ("cross-site", "document", 200), ("same-origin", "empty", 200)):
            self.assertEqual(
                self.status({"Sec-Fetch-Site": site, "Sec-Fetch-Dest": destination}), status)
