"""Which requests are sent again, and whose answer counts as a refusal, against a scripted server on loopback."""

import base64
import json
import logging
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ktconform.cli import cluster_choice
from ktconform.cli.main import parser
from ktconform.errors import BadInput, Outage
from ktconform.kube.access import Access
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.releases import catalogue, gomodules
from ktconform.runner.health import await_readiness
from ktconform.spec.versions import Version

DROP = None
NOW = {"Retry-After": "0"}


def status(code, message="no", headers=None, **fields):
    return code, json.dumps({"kind": "Status", "message": message, **fields}), headers or {}


class Scripted(BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.heard.append(self.headers.get("Authorization"))
        if step := self.server.script.pop(0) if self.server.script else (200, "{}", {}):
            code, body, headers = step
            self.send_response(code)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def api(*script, **user):
            server.script, server.heard = list(script), []
            config = {
                "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
                "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
                "users": [{"name": "u", "user": user}],
            }
            (tmp_path / "config").write_text(json.dumps(config))
            return Api(Access(str(tmp_path / "config"), "c"))

        server.api = api
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("method", "first"),
    [
        *(("GET", each) for each in (status(500), status(503), (502, "<h1>Bad Gateway</h1>", {}), status(504), DROP)),
        *(("POST", each) for each in (status(429, headers=NOW), status(503, headers=NOW), (429, "Slow down", {}))),
        ("POST", status(500, 'failed calling webhook "mjob.kb.io": Post "https://kueue": write: broken pipe')),
    ],
)
def test_a_passing_failure_is_retried(method, first, server):
    assert server.api(first).open(method, "/api", stream=True).status == 200
    assert len(server.heard) == 2


@pytest.mark.parametrize(
    "first", [DROP, status(500), status(503), status(504, headers=NOW), (502, "", NOW), status(408)]
)
def test_a_write_that_may_have_happened_is_not_repeated(first, server):
    with pytest.raises(Outage):
        server.api(first).request("POST", "/api", {})
    assert len(server.heard) == 1


@pytest.mark.parametrize(
    ("path", "always", "tries"),
    [
        ("/api", status(500), 4),
        ("/api", status(429, headers=NOW), 11),
        ("/api", status(429, headers={"Retry-After": "3600"}), 1),
        ("/api", status(429, "conversion webhook for Workload failed", {"Retry-After": "9"}), 4),
        ("/readyz", (500, "[+]ping ok\n[-]etcd failed", {}), 1),
    ],
)
def test_a_lasting_failure_is_told_promptly(path, always, tries, server):
    began = time.monotonic()
    with pytest.raises(Outage) as raised:
        server.api(*[always] * 20).open("GET", path)
    assert (len(server.heard), raised.value.part) == (tries, "API server")
    assert time.monotonic() - began < 5


def test_a_server_is_unready_only_if_it_stays_so(server):
    unready = (500, "[+]ping ok\n[-]etcd failed", {})
    await_readiness(server.api(unready), 5)
    assert len(server.heard) == 2
    with pytest.raises(Outage, match="etcd failed"):
        await_readiness(server.api(*[unready] * 20), 0.1)


def test_a_refused_token_is_renewed_once(server, tmp_path):
    (tmp_path / "token").write_text("old")
    api = server.api(status(401), tokenFile="token")
    (tmp_path / "token").write_text("new")
    api.request("POST", "/api", {})
    assert server.heard == ["Bearer old", "Bearer new"]
    for user, tries in (({"tokenFile": "token"}, 2), ({"token": "fixed"}, 1)):
        with pytest.raises(Outage, match="401"):
            server.api(*[status(401)] * 3, **user).request("GET", "/api")
        assert len(server.heard) == tries


def test_a_plugin_with_no_expiry_is_asked_again_after_a_401(server):
    script = """printf '{"status": {"token": "%s"}}' $$"""
    server.api(status(401), exec={"command": "sh", "args": ["-c", script]}).request("GET", "/api")
    assert len(set(server.heard)) == 2


@pytest.mark.parametrize(
    ("code", "body", "gist"),
    [
        (403, "<html><style>p {}</style><h1>Blocked &amp; logged</h1></html>", "Blocked & logged"),
        (403, '{"error": "Forbidden"}', "Forbidden"),
        (404, "default backend - 404", "default backend"),
        (413, "", "Too Large"),
        (200, "<title>Sign in</title>", "Sign in"),
    ],
)
def test_a_gateways_answer_is_no_refusal(code, body, gist, server):
    with pytest.raises(Outage, match=f"HTTP {code}.*{gist}") as raised:
        server.api((code, body, {})).request("POST", "/api", {})
    assert raised.value.part == "gateway"
    assert "<" not in raised.value.cause


def test_the_servers_own_refusals_are_kept_whole(server):
    assert server.api((404, "404 page not found\n", {})).served("none.example/v1") == {}
    details = {"causes": [{"field": "spec.suspend"}]}
    with pytest.raises(Refused) as raised:
        server.api(status(500, "webhook denied the request", NOW, details=details)).request("POST", "/api", {})
    assert raised.value.details == raised.value.status["details"] == details


def test_requests_are_logged_without_what_they_carry(server, caplog):
    with caplog.at_level(logging.DEBUG, "ktconform"):
        server.api(status(429, headers=NOW), token="hush").request("POST", "/api", {"hush": 1})
    assert [line.split()[:3] for line in caplog.messages] == [["POST", "/api", "429"], ["POST", "/api", "200"]]
    assert "hush" not in caplog.text


def test_a_relative_kubeconfig_is_found_from_another_folder(server, tmp_path, monkeypatch):
    server.api()
    monkeypatch.chdir(tmp_path)
    access = cluster_choice.access(parser().parse_args(["run", "--kubeconfig", "none:config", "--context", "c"]))
    monkeypatch.chdir("/")
    assert Api(access).request("GET", "/api").body == {}


def test_a_module_proxys_login_is_sent_and_never_shown(server, monkeypatch):
    server.api((404, "", {}))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("GOPROXY", f"http://me:hush%21@127.0.0.1:{server.server_port}")
    with pytest.raises(BadInput) as raised:
        gomodules.check_published(catalogue.program("kueue"), Version.parse("v0.99.0"))
    assert server.heard == [f"Basic {base64.b64encode(b'me:hush!').decode()}"]
    assert "hush" not in str(raised.value)
