"""GitHub and GitLab on loopback: the events that they send, and the two calls that qord makes.

They follow the forges' documentation, and refuse what the forges are known to refuse."""

import hashlib
import hmac
import json
import queue
import re
import uuid
from urllib.parse import parse_qs, unquote, urlsplit

from harness import PATIENCE_S, encode
from loopback import Loopback

SECRET = "It's a Secret to Everybody"
TOKEN = "api-token-9f3a"
PROJECT_ID, FORK_ID = 15, 16


def sha(name):
    return hashlib.sha1(name.encode()).hexdigest()


class Forge:
    """`faults` lists functions that each answer one request in place of the API, or are None."""

    def __init__(self, test):
        self.files, self.faults, self.statuses = {}, [], queue.Queue()
        self.server = Loopback(test, self.answer)
        self.seen = self.server.seen
        self.url = self.server.url + self.prefix

    def flags(self, folder, secret=SECRET):
        (folder / f"{self.name}-secret").write_text(secret + "\n")
        (folder / "token").write_text(TOKEN + "\n")
        return (f"--{self.name}-secret-file", folder / f"{self.name}-secret",
                f"--{self.name}-token-file", folder / "token", f"--{self.name}-api-url", self.url,
                "--public-url", "https://qord.example/")

    def commit(self, name, files):
        for path, content in files.items():
            self.files[sha(name), path] = content if isinstance(content, bytes) else encode(content)
        return sha(name)

    def next_status(self):
        return self.statuses.get(timeout=PATIENCE_S)

    def answer(self, request):
        fault = self.faults.pop(0) if self.faults else None
        return (fault or self.serve)(request)

    def serve(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}, {}
        url = urlsplit(request.url)
        pattern = self.file_route if request.method == "GET" else self.status_route
        match = re.fullmatch(self.prefix + pattern, url.path)
        if match and request.method == "POST":
            status = json.loads(request.body)
            if request.headers["Content-Type"] != "application/json" or not self.takes(status):
                return 422, {"message": "Validation Failed"}, {}
            self.statuses.put({**status, **match.groupdict()})
            return 201, status, {}
        key = match and (parse_qs(url.query)["ref"][0], unquote(match["path"]))
        if key not in self.files:
            return 404, {"message": "Not Found"}, {}
        return self.give(request, self.files[key])

    def give(self, request, content):
        return 200, content, {}


class GitHub(Forge):
    name, prefix, failure, error = "github", "/api/v3", "failure", "error"
    file_route = r"/repos/acme/camera/contents/(?P<path>.+)"
    status_route = r"/repos/(?P<repository>acme/camera)/statuses/(?P<sha>\w+)"
    repository = {"full_name": "acme/camera", "default_branch": "trunk"}

    def takes(self, status):
        text = status["description"]
        return (status["state"] in ("error", "failure", "pending", "success")
                and status["context"] == "qord" and len(text) <= 140 and max(text) <= "\uffff")

    def give(self, request, content):
        if not request.headers["User-Agent"]:
            return 403, b"Request forbidden by administrative rules.", {}
        is_raw = request.headers["Accept"] == "application/vnd.github.raw+json"
        return 200, content if is_raw else {"type": "file", "encoding": "base64"}, {}

    def push(self, commit, branch="trunk"):
        return {"ref": f"refs/heads/{branch}", "before": sha("before"), "after": commit,
                "commits": [{"id": commit, "message": "a \0 in it"}],
                "repository": dict(self.repository)}

    def review(self, commit, action="opened"):
        """From a fork's own trunk."""
        return {"action": action, "number": 7, "repository": dict(self.repository),
                "pull_request": {"head": {"sha": commit, "ref": "trunk",
                                          "repo": {"full_name": "fork/camera"}},
                                 "base": {"ref": "trunk"}}}

    def headers(self, body, delivery=None):
        return {"X-GitHub-Event": "pull_request" if b"pull_request" in body else "push",
                "X-GitHub-Delivery": delivery or str(uuid.uuid4()),
                "X-Hub-Signature-256":
                    "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest()}


class GitLab(Forge):
    name, prefix, failure, error = "gitlab", "/api/v4", "failed", "failed"
    file_route = rf"/projects/{PROJECT_ID}/repository/files/(?P<path>[^/]+)/raw"
    status_route = r"/projects/(?P<repository>\d+)/statuses/(?P<sha>\w+)"
    project = {"id": PROJECT_ID, "path_with_namespace": "acme/camera", "default_branch": "trunk"}

    def takes(self, status):
        return (status["state"] in ("pending", "running", "success", "failed", "canceled")
                and status["name"] == "qord" and len(status["description"]) <= 255)

    def push(self, commit, branch="trunk"):
        return {"object_kind": "push", "ref": f"refs/heads/{branch}", "before": sha("before"),
                "after": commit, "project": dict(self.project)}

    def review(self, commit, action="open", **attributes):
        """From a fork's own trunk."""
        return {"object_kind": "merge_request", "project": dict(self.project),
                "object_attributes": {"action": action, "iid": 7, "last_commit": {"id": commit},
                                      "source_branch": "trunk", "source_project_id": FORK_ID,
                                      "target_branch": "trunk", **attributes}}

    def headers(self, body, delivery=None):
        return {"X-Gitlab-Event": "Merge Request Hook" if b"merge_request" in body else "Push Hook",
                "Idempotency-Key": delivery or str(uuid.uuid4()), "X-Gitlab-Token": SECRET}
