"""Watches against a server on loopback that ends its streams. It plays no controller."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from ktconform.errors import Outage
from ktconform.kube.access import Access
from ktconform.kube.api import Api, Resource
from ktconform.kube.history import History
from ktconform.kube.watch import can_watch

PODS = Resource("v1", "Pod", "pods", True)
EXPIRED = {"type": "ERROR", "object": {"code": 410, "message": "too old resource version"}}


def pod(revision):
    return {"kind": "Pod", "metadata": {"name": "a", "uid": "a", "resourceVersion": str(revision)}}


@pytest.fixture
def script():
    return {}


@pytest.fixture
def api(script, tmp_path):
    """A server that sends the script's events from each revision, and falls silent at any other."""
    ended = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            query = parse_qs(urlsplit(self.path).query)
            events = script.get(query["resourceVersion"][0]) if "watch" in query else [{"items": script["list"]}]
            self.send_response(script.get("status", 200))
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            if events is None:
                ended.wait()
                self.close_connection = True
                return
            for event in events:
                line = json.dumps(event).encode() + b"\n"
                self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))
            self.wfile.write(b"0\r\n\r\n")

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    config = {
        "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
        "users": [{"name": "c", "user": {}}],
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}],
    }
    (tmp_path / "config").write_text(json.dumps(config))
    yield Api(Access(str(tmp_path / "config"), "c"))
    ended.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def follow(api, script):
    history = History(api)

    def follow(given):
        script.update(given)
        history.follow(PODS, "ns")
        return history

    yield follow
    history.close()


def test_a_kind_cannot_be_watched_until_its_cache_is_filled(api, script):
    script.update({"status": 429, "0": [{"message": "storage is (re)initializing"}]})
    assert not can_watch(api, PODS)
    script.clear()
    assert can_watch(api, PODS)


def test_a_stream_that_ends_is_resumed_with_nothing_lost(follow):
    history = follow({"0": [{"type": "ADDED", "object": pod(5)}], "5": [{"type": "MODIFIED", "object": pod(6)}]})
    history.await_write(pod(6), 30)
    assert [change.revision for change in history.changes()] == [5, 6]


@pytest.mark.parametrize("next_stream", [[EXPIRED], []], ids=["expired", "keeps ending"])
def test_a_gap_ends_every_wait_as_an_outage(follow, next_stream):
    history = follow({"0": [{"type": "ADDED", "object": pod(5)}], "5": next_stream})
    with pytest.raises(Outage, match="a gap in the watch of pods"):
        history.wait(lambda: False, 30)


def test_a_watch_that_has_silently_stalled_is_found_out(follow):
    history = follow({"0": [{"type": "ADDED", "object": pod(5)}], "list": [pod(9)]})
    history.await_write(pod(5), 30)
    with pytest.raises(Outage, match="stalled"):
        history.catch_up(0.2)
