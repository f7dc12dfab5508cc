"""A small HTTP server on loopback, for standing in for the other end."""

import dataclasses
import http.server
import json
import os
import threading

# A proxy in the environment must not take these requests off the machine.
os.environ["no_proxy"] = "*"


@dataclasses.dataclass
class Seen:
    method: str
    url: str
    headers: object
    body: bytes


class Loopback:
    """`answer` takes a Seen and gives a status, a body and headers, or None to hang up."""

    def __init__(self, test, answer):
        self.seen = seen = []

        class Handler(http.server.BaseHTTPRequestHandler):
            def handle_request(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                request = Seen(self.command, self.path, self.headers, body)
                seen.append(request)
                reply = answer(request)
                if reply is None:
                    return
                status, body, headers = reply
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                try:
                    self.send_response_only(status)
                    for name, value in {"Content-Length": len(body), **headers}.items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(body)
                except ConnectionError:
                    pass  # the client has had enough

            do_GET = do_POST = handle_request

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        test.addCleanup(server.server_close)
        test.addCleanup(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}"
