"""`comment` against a server on loopback that behaves as GitHub documents."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.gated import on_main, with_new_line
from tests.support.workspace import REPORT, Workspace

TOKEN = "ghs_s3cret"
BOT = {"login": "github-actions[bot]", "type": "Bot"}


class Handler(BaseHTTPRequestHandler):
    """A stand-in for GitHub's API."""

    def answer(self):
        server, url = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
        server.requests.append(self.command)
        assert self.headers["authorization"] == f"Bearer {TOKEN}"
        if server.interruptions:
            return server.interruptions.pop(0)
        if url.path == "/api/v3/user" or (self.command != "GET" and server.read_only):
            return 403, {}, {"message": "Resource not accessible by integration"}
        if self.command == "GET":
            query = parse_qs(url.query)
            page, size = int(query.get("page", [1])[0]), int(query.get("per_page", [30])[0])
            link = f'<{server.api}/repositories/1/issues/7/comments?per_page={size}&page={page + 1}>; rel="next"'
            more = {"link": link} if page * size < len(server.comments) else {}
            return 200, more, server.comments[(page - 1) * size : page * size]
        if self.command == "POST":
            assert url.path == "/api/v3/repos/o/r/issues/7/comments"
            server.comments.append({"id": len(server.comments), "user": BOT, **body})
            return 201, {}, {}
        server.comments[int(url.path.removeprefix("/api/v3/repos/o/r/issues/comments/"))].update(body)
        return 200, {}, {}

    def respond(self):
        status, headers, body = self.answer()
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *_):
        pass


@pytest.fixture
def github(workspace):
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.comments, server.requests, server.interruptions, server.read_only = [], [], [], False
    server.api = f"http://127.0.0.1:{server.server_port}/api/v3"
    with_new_line(on_main(workspace)).write({"reports/event.json": {"pull_request": {"number": 7}}})
    workspace.env |= {
        "GITHUB_API_URL": server.api,
        "GITHUB_TOKEN": TOKEN,
        "GITHUB_REPOSITORY": "o/r",
        "GITHUB_EVENT_PATH": "reports/event.json",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()


def test_keeps_one_comment_of_its_own_among_many(workspace, github):
    workspace.cli("comment", "--since", "main").expect(0)
    [ours] = github.comments
    assert "Mutation testing: fail" in ours["body"]
    pasted = [{"id": n, "body": ours["body"], "user": {"login": "someone", "type": "User"}} for n in range(250)]
    github.comments[:] = [*pasted, ours | {"id": 250}]
    with_new_line(workspace, "Killed").cli("comment", "--since", "main").expect(0)
    assert ["testing: pass" in comment["body"] for comment in github.comments] == [False] * 250 + [True]
    assert github.requests.count("GET") == 5


def test_a_pass_does_not_stay_up_when_the_next_run_fails(workspace, github):
    with_new_line(workspace, "Killed").cli("comment").expect(0)
    workspace.write({REPORT: ""}).cli("comment").expect(0)
    assert ["not measured" in comment["body"] for comment in github.comments] == [True]


@pytest.mark.parametrize("report", [None, "not a report"])
def test_a_pass_does_not_stay_up_without_a_usable_report(workspace, github, report):
    package = with_new_line(Workspace(workspace.root / "packages/p", workspace.root), "Killed")
    named = f"packages/p/{REPORT}"
    workspace.cli("comment", named).expect(0)
    package.write({REPORT: report}) if report else (package.root / REPORT).unlink()
    workspace.cli("comment", named).expect(0)
    [comment] = github.comments
    assert ("testing: not measured" in comment["body"], named in comment["body"]) == (True, True)


def test_no_proxy_may_hold_an_ipv6_range(workspace, github):
    hosts, closed = "fd00::/8,127.0.0.1", "http://127.0.0.1:1"
    workspace.cli("comment", NO_PROXY=hosts, no_proxy=hosts, http_proxy=closed).expect(0)
    assert len(github.comments) == 1
    assert "cannot reach" in workspace.cli("comment", NO_PROXY="fd00::/8", no_proxy="fd00::/8", http_proxy=closed).err


def test_waits_out_rate_limits_and_follows_a_moved_repository(workspace, github):
    github.interruptions += [
        (429, {"retry-after": "0"}, {}),
        (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()))}, {}),
        (301, {"location": f"{github.api}/repositories/1/issues/7/comments"}, {}),
    ]
    workspace.cli("comment").expect(0)
    assert github.requests == ["GET"] * 4 + ["POST"]
    github.interruptions += [(429, {"retry-after": "0"}, {})] * 9
    assert "Try later" in workspace.cli("comment").expect(3).err


def test_a_read_only_token_does_not_fail_the_job(workspace, github):
    github.read_only = True
    assert "read-only" in workspace.cli("comment").expect(0).err


def test_the_token_is_never_printed_or_sent_elsewhere(workspace, github):
    github.interruptions.append((401, {}, {"message": f"Bad credentials: {TOKEN}"}))
    assert TOKEN not in workspace.cli("comment").expect(2).err
    github.interruptions.append((307, {"location": github.api.replace("127.0.0.1", "localhost")}, {}))
    assert "another host" in workspace.cli("comment").expect(2).err
    assert github.requests == ["GET", "GET"]
