"""A kubeconfig user's proof of identity, kept fresh for as long as a run lasts."""

import atexit
import base64
import json
import os
import ssl
import subprocess
import tempfile
import threading
import time
from datetime import datetime
from pathlib import Path
from typing import Any

from ktconform.errors import Outage
from ktconform.kube.kubeconfig import Entry

_PART = "credential plugin"
_EXTENSION = "client.authentication.k8s.io/exec"
_PLUGIN_SECONDS, _LOGIN_SECONDS = 60, 600
_RENEW_SECONDS_EARLY = 10


class Credentials:
    def __init__(self, cluster: Entry, user: Entry) -> None:
        self._cluster = cluster
        self._user = user
        self._authorization = ""
        self._renew_at = float("inf")
        self._is_renewable = False
        self._new_lock()
        os.register_at_fork(after_in_child=self._new_lock)
        self.certificate_file: str | None = None
        """Holds the client certificate and its key, if there are any."""
        self.certificates = 0
        """How many it has held so far."""
        self._fetch()

    def _new_lock(self) -> None:
        self._lock = threading.Lock()

    def authorization(self) -> str:
        """The header's value; empty if a certificate alone identifies the user."""
        with self._lock:
            if time.time() >= self._renew_at:
                self._fetch()
            return self._authorization

    def renew(self, refused: str) -> bool:
        """Fetches new credentials in place of those that the server has refused. False if they are fixed."""
        with self._lock:
            if self._is_renewable and refused == self._authorization:
                self._fetch()
            return self._is_renewable

    def _fetch(self) -> None:
        user, fields = self._user, self._user.fields
        certificate, key, token = user.content("client-certificate"), user.content("client-key"), fields.get("token")
        if fields.get("tokenFile"):
            token = user.content("tokenFile").decode(errors="replace")
            self._renew_at = time.time() + 60  # Projected tokens are replaced in place.
            self._is_renewable = True
        elif fields.get("auth-provider") and not token:
            token = (fields["auth-provider"].get("config") or {}).get("id-token")
            if not token:
                raise user.error("Kubernetes has retired this auth-provider; use your provider's exec plugin")
        elif fields.get("exec") and not (token or certificate):
            status = self._ask_plugin(fields["exec"])
            token, self._is_renewable = status.get("token"), True
            certificate, key = (status.get(name, "").encode() for name in ("clientCertificateData", "clientKeyData"))
        if certificate or key:
            self._hold(certificate + b"\n" + key)
        if token := str(token or "").strip():
            if not (token.isascii() and token.isprintable()):
                raise user.error("its token holds a line break or another character that no token has")
            self._authorization = f"Bearer {token}"
        elif fields.get("username"):
            pair = f"{fields['username']}:{fields.get('password', '')}"
            self._authorization = f"Basic {base64.b64encode(pair.encode()).decode()}"

    def _hold(self, pem: bytes) -> None:
        """The ssl module reads keys from files only. Where it can, this one stays in memory, and dies with us."""
        if hasattr(os, "memfd_create"):
            descriptor = os.memfd_create("client-certificate")
            os.write(descriptor, pem)
            if self.certificate_file:
                os.dup2(descriptor, int(Path(self.certificate_file).name), inheritable=False)
                os.close(descriptor)
            else:
                self.certificate_file = f"/proc/self/fd/{descriptor}"
        else:
            if not self.certificate_file:
                descriptor, self.certificate_file = tempfile.mkstemp(prefix="ktconform-")
                os.close(descriptor)
                atexit.register(Path(self.certificate_file).unlink, missing_ok=True)
            Path(self.certificate_file).write_bytes(pem)
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_cert_chain(self.certificate_file, password="")
        except ssl.SSLError:
            raise self._user.error("its client certificate and key are not a matching, unencrypted PEM pair") from None
        self.certificates += 1

    def _ask_plugin(self, plugin: dict[str, Any]) -> dict[str, Any]:
        command = str(plugin.get("command") or "")
        # A login may need the terminal, as for a device code. Only the foreground may read from it.
        interactive = plugin.get("interactiveMode") != "Never" and _in_foreground()
        spec: dict[str, Any] = {"interactive": interactive}
        if plugin.get("provideClusterInfo"):
            spec["cluster"] = self._cluster_info()
        request = {"apiVersion": plugin.get("apiVersion"), "kind": "ExecCredential", "spec": spec}
        env = {str(each["name"]): str(each["value"]) for each in plugin.get("env") or []}
        try:
            done = subprocess.run(
                [
                    self._user.file.parent / command if os.sep in command else command,
                    *map(str, plugin.get("args") or []),
                ],
                env={**os.environ, **env, "KUBERNETES_EXEC_INFO": json.dumps(request, default=str)},
                stdin=None if interactive else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=None if interactive else subprocess.PIPE,
                timeout=_LOGIN_SECONDS if interactive else _PLUGIN_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            raise Outage(_PART, f"{command} gave no answer in {error.timeout:.0f} s") from None
        except OSError as error:
            hint = " ".join(str(plugin.get("installHint") or "").split())
            raise self._user.error(f"cannot run its plugin {command!r}: {error.strerror}. {hint}".strip()) from None
        if done.returncode:
            said = (done.stderr or b"")[-1000:].decode(errors="replace").strip()
            raise Outage(_PART, f"{command} ended with exit code {done.returncode}", said)
        try:
            status = dict(json.loads(done.stdout)["status"])
            expiry = status.get("expirationTimestamp")
            expires = datetime.fromisoformat(expiry).timestamp() if expiry else float("inf")
        except (ValueError, KeyError, TypeError):
            raise Outage(_PART, f"{command} did not print an ExecCredential") from None
        if not (status.get("token") or status.get("clientCertificateData")):
            raise Outage(_PART, f"{command} gave neither a token nor a certificate")
        # A plugin may hand back its cached token until the very end, and must not then run for every request.
        self._renew_at = max(expires - _RENEW_SECONDS_EARLY, min(expires, time.time() + 1))
        return status

    def _cluster_info(self) -> dict[str, Any]:
        fields = self._cluster.fields
        info = {key: value for key, value in fields.items() if key not in ("extensions", "certificate-authority")}
        if authority := self._cluster.content("certificate-authority"):
            info["certificate-authority-data"] = base64.b64encode(authority).decode()
        for extension in fields.get("extensions") or []:
            if extension.get("name") == _EXTENSION:
                info["config"] = extension.get("extension")
        return info


def _in_foreground() -> bool:
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False
