"""Kubeconfigs as people have them, against a server on loopback that says what it was sent."""

import base64
import codecs
import contextlib
import json
import os
import socket
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import serialization

from ktconform.clusters.existing import contact
from ktconform.clusters.local.pki import Authority
from ktconform.errors import BadInput, Outage
from ktconform.kube.access import Access
from ktconform.kube.api import Api

AUTHORITY = Authority()


def b64(data):
    return base64.b64encode(data).decode()


# Self-signed, so that the server can trust exactly this one.
CLIENT = Authority()
CLIENT_CERTIFICATE, CLIENT_KEY = CLIENT.certificate, CLIENT.key


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = {name.lower(): self.headers.get_all(name) for name in self.headers}
        peer = self.connection.getpeercert(binary_form=True)
        body = json.dumps({"headers": sent, "path": self.path, "certificate": b64(peer or b"")}).encode()
        self.send_response(401 if sent.get("authorization") == ["Bearer expired-token"] else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Tunnel(BaseHTTPRequestHandler):
    """A proxy that leads to the test's server, whatever is asked for."""

    def do_CONNECT(self):
        self.server.asked.append((self.path, self.headers["Proxy-Authorization"]))
        self.send_response(200)
        self.end_headers()
        with socket.create_connection(self.server.target) as far:
            threading.Thread(target=pump, args=(self.connection, far), daemon=True).start()
            pump(far, self.connection)

    def log_message(self, *_):
        pass


def pump(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)


@contextlib.contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    with server:
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    pair = tmp_path_factory.mktemp("tls") / "pair.pem"
    pair.write_bytes(b"".join(AUTHORITY.serving_pair("api.cluster.invalid")))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pair)
    context.load_verify_locations(cadata=CLIENT_CERTIFICATE.decode())
    context.verify_mode = ssl.CERT_OPTIONAL
    mirror = ThreadingHTTPServer(("127.0.0.1", 0), Mirror)
    mirror.socket = context.wrap_socket(mirror.socket, server_side=True)
    with serving(mirror):
        yield mirror


@pytest.fixture
def proxy(server):
    tunnel = ThreadingHTTPServer(("127.0.0.1", 0), Tunnel)
    tunnel.target, tunnel.asked = server.server_address, []
    with serving(tunnel):
        yield tunnel


@pytest.fixture
def kubeconfig(server, tmp_path):
    def write(user=None, encode=str.encode, **cluster):
        fields = {"server": f"https://127.0.0.1:{server.server_port}"}
        fields |= {"certificate-authority-data": b64(AUTHORITY.certificate)}
        fields |= {key.replace("_", "-"): value for key, value in cluster.items()}
        document = {
            "current-context": "staging",
            "contexts": [{"name": "staging", "context": {"cluster": "c", "user": "u"}}],
            "clusters": [{"name": "c", "cluster": fields}],
            "users": [{"name": "u", "user": user or {"token": "plain-token"}}],
        }
        (tmp_path / "config").write_bytes(encode(yaml.safe_dump(document)))
        return Access(str(tmp_path / "config"), "staging")

    return write


def received(access_or_api):
    api = access_or_api if isinstance(access_or_api, Api) else Api(access_or_api)
    return api.request("GET", "/version").body


def plugin(tmp_path, script, **fields):
    (tmp_path / "login").write_text(f"#!{sys.executable}\nimport json, os, sys\n{script}\n")
    (tmp_path / "login").chmod(0o755)
    exec_ = {"apiVersion": "client.authentication.k8s.io/v1", "command": "./login", "interactiveMode": "Never"}
    return {"exec": exec_ | fields}


@pytest.mark.parametrize(
    "encode",
    [
        str.encode,
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
    ],
    ids=["clean", "bom-crlf", "utf-16"],
)
def test_a_token_is_sent(kubeconfig, encode):
    assert received(kubeconfig(encode=encode))["headers"]["authorization"] == ["Bearer plain-token"]


def test_files_are_found_beside_the_kubeconfig(kubeconfig, tmp_path):
    (tmp_path / "token").write_text("from-a-file\n")
    (tmp_path / "ca.crt").write_bytes(AUTHORITY.certificate)
    access = kubeconfig({"tokenFile": "token"}, certificate_authority_data=None, certificate_authority="ca.crt")
    assert received(access)["headers"]["authorization"] == ["Bearer from-a-file"]


def test_a_server_under_a_path_keeps_it(kubeconfig, server):
    access = kubeconfig(server=f"https://127.0.0.1:{server.server_port}/k8s/clusters/c-1/")
    assert received(access)["path"] == "/k8s/clusters/c-1/version"


@pytest.mark.parametrize("source", ["data", "plugin"])
def test_a_client_certificate_is_presented(source, kubeconfig, tmp_path):
    status = {"clientCertificateData": CLIENT_CERTIFICATE.decode(), "clientKeyData": CLIENT_KEY.decode()}
    users = {
        "data": {"client-certificate-data": b64(CLIENT_CERTIFICATE), "client-key-data": b64(CLIENT_KEY)},
        "plugin": plugin(tmp_path, f"print({json.dumps({'status': status})!r})"),
    }
    presented = x509.load_der_x509_certificate(base64.b64decode(received(kubeconfig(users[source]))["certificate"]))
    assert presented.public_bytes(serialization.Encoding.PEM) == CLIENT_CERTIFICATE


def test_a_plugin_gets_its_arguments_environment_and_cluster(kubeconfig, tmp_path):
    script = """
info = json.loads(os.environ["KUBERNETES_EXEC_INFO"])
token = ",".join([sys.argv[1], os.environ["REGION"], info["spec"]["cluster"]["server"]])
print(json.dumps({"status": {"token": token}}))
"""
    user = plugin(tmp_path, script, args=["get"], env=[{"name": "REGION", "value": "north"}], provideClusterInfo=True)
    assert received(kubeconfig(user))["headers"]["authorization"][0].startswith("Bearer get,north,https://127.0.0.1:")


@pytest.mark.parametrize(("expiry", "last"), [("2001-01-01T00:00:00Z", "xxx"), ("2999-01-01T00:00:00Z", "x")])
def test_a_plugin_runs_again_only_when_its_token_has_expired(expiry, last, kubeconfig, tmp_path):
    script = f"""
with open(__file__ + ".calls", "a") as calls: calls.write("x")
print(json.dumps({{"status": {{"token": open(__file__ + ".calls").read(), "expirationTimestamp": {expiry!r}}}}}))
"""
    api = Api(kubeconfig(plugin(tmp_path, script)))
    received(api)
    assert received(api)["headers"]["authorization"] == [f"Bearer {last}"]


def test_a_plugin_that_fails_stops_the_run_with_its_words(kubeconfig, tmp_path):
    with pytest.raises(Outage, match="exit code 1") as caught:
        contact.make(kubeconfig(plugin(tmp_path, "sys.exit('your session has ended')")))
    assert caught.value.log == "your session has ended"


def test_a_missing_plugin_gives_its_install_hint(kubeconfig):
    with pytest.raises(BadInput, match=r"cannot run its plugin 'no-such-login'.*Install it first"):
        Api(kubeconfig({"exec": {"command": "no-such-login", "installHint": "Install it\nfirst"}}))


def test_as_is_honoured_and_replaced_whole_by_a_scenarios_user(kubeconfig):
    api = Api(kubeconfig({"token": "t", "as": "tester", "as-groups": ["a", "b"], "as-user-extra": {"team": ["ml"]}}))

    def names(api):
        return {key: value for key, value in received(api)["headers"].items() if key.startswith("impersonate")}

    assert names(api) == {
        "impersonate-user": ["tester"],
        "impersonate-group": ["a", "b"],
        "impersonate-extra-team": ["ml"],
    }
    assert names(api.as_user("alice")) == {"impersonate-user": ["alice"]}


def test_proxy_url_is_used_with_its_password(kubeconfig, proxy):
    address = f"http://me:p%40ss@127.0.0.1:{proxy.server_port}"
    assert received(kubeconfig(server="https://api.cluster.invalid", proxy_url=address))["path"] == "/version"
    assert proxy.asked == [("api.cluster.invalid:443", f"Basic {b64(b'me:p@ss')}")]


def test_the_environments_proxy_is_used_but_never_for_this_machine(kubeconfig, proxy, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{proxy.server_port}")
    received(kubeconfig())
    received(kubeconfig(server="https://api.cluster.invalid"))
    assert proxy.asked == [("api.cluster.invalid:443", None)]


def test_files_are_merged_as_in_the_kubeconfig_variable(kubeconfig, tmp_path):
    (tmp_path / "first").write_text("users: [{name: u, user: {token: first-wins}}]")
    location = os.pathsep.join([str(tmp_path / "absent"), str(tmp_path / "first"), kubeconfig().kubeconfig])
    assert received(Access(location, "staging"))["headers"]["authorization"] == ["Bearer first-wins"]


def test_broken_yaml_is_not_quoted_back(tmp_path):
    (tmp_path / "config").write_text('users:\n- user: {token: "hunter2hunter2\n')
    with pytest.raises(BadInput, match="not valid YAML") as caught:
        Api(Access(str(tmp_path / "config"), "staging"))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"user": {"token": "expired-token"}}, "does not accept the kubeconfig's credentials"),
        ({"certificate_authority_data": b64(CLIENT_CERTIFICATE)}, "not one that the kubeconfig trusts"),
        ({}, "what answers there is not Kubernetes"),
    ],
)
def test_first_contact_says_what_is_wrong(changes, cause, kubeconfig):
    with pytest.raises(Outage, match=cause):
        contact.make(kubeconfig(**changes))
