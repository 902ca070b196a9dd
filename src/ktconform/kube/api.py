"""Requests to an API server, with objects as plain dictionaries."""

import copy
import json
import logging
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

import urllib3
from kubernetes.client import ApiClient

from ktconform.errors import Outage
from ktconform.kube.access import Access, load, tls_context
from ktconform.kube.errors import Refused
from ktconform.kube.failures import SERVER as SERVER
from ktconform.kube.failures import Retries, failure, intercepted
from ktconform.kube.objects import Obj, name_of

FIELD_MANAGER = "ktconform"
MERGE = "application/merge-patch+json"
JSON_PATCH = "application/json-patch+json"
APPLY = "application/apply-patch+yaml"
METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
_USUAL_HEADERS = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": FIELD_MANAGER}
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Resource:
    api_version: str
    kind: str
    plural: str
    namespaced: bool

    def path(self, namespace: str = "", name: str = "", subresource: str = "") -> str:
        scope = ("namespaces", namespace) if namespace and self.namespaced else ()
        parts = (quote(part, safe=":") for part in (*scope, self.plural, name, subresource) if part)
        return f"{_root(self.api_version)}/{'/'.join(parts)}"


NAMESPACES = Resource("v1", "Namespace", "namespaces", namespaced=False)
Served = dict[str, dict[str, Resource]]
"""By API version and kind."""


@dataclass(frozen=True)
class Reply:
    body: Obj
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Write:
    method: str
    path: str
    body: Any
    options: Mapping[str, str]
    """Its query and its own headers, with the user whom it impersonates."""


Watcher = Callable[[Write], AbstractContextManager[None]]


def _root(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


class Api:
    """A thread-safe client. Raises Refused for an answer of "no", and Outage for anything else amiss."""

    def __init__(self, access: Access, timeout: float = 30.0, served: Served | None = None) -> None:
        settings = load(access)
        settings.configuration.connection_pool_maxsize = 32
        self._configuration = settings.configuration
        self._headers = settings.headers
        self._credentials = settings.credentials
        self._pool: urllib3.PoolManager = ApiClient(settings.configuration).rest_client.pool_manager
        # `tls_context` holds these. urllib3 would load them into it again, from every thread.
        self._pool.connection_pool_kw.update(cert_file=None, ca_cert_data=None)
        self._resources = dict(served or {})
        self._watcher: Watcher | None = None
        self._is_other_user = False
        self.timeout = timeout

    @property
    def server(self) -> str:
        return str(self._configuration.host).rstrip("/")

    def as_user(self, user: str) -> "Api":
        """The same connection, with requests made in another user's name."""
        other = copy.copy(self)
        kept = [header for header in self._headers if not header[0].lower().startswith("impersonate-")]
        other._headers = (*kept, ("Impersonate-User", user))
        other._is_other_user = True
        return other

    def watched(self, watcher: Watcher) -> "Api":
        """The same connection, on which each write is made inside what `watcher` gives for it."""
        other = copy.copy(self)
        other._watcher = watcher
        return other

    def _watching(self, method: str, path: str, body: Any, options: Mapping[str, str]) -> AbstractContextManager[None]:
        if method == "GET" or not self._watcher:
            return nullcontext()
        user = {name: value for name, value in self._headers if name == "Impersonate-User" and self._is_other_user}
        return self._watcher(Write(method, path, body, {**options, **user}))

    def disconnect(self) -> None:
        """Drops idle connections, as a process must before it forks. The next request makes a new one."""
        self._pool.clear()

    def open(
        self,
        method: str,
        path: str,
        body: Any = None,
        query: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        *,
        stream: bool = False,
        timeout: float | None = None,
    ) -> urllib3.BaseHTTPResponse:
        """Sends a request, and again where `Retries` allows it, or once with renewed credentials after a 401."""
        target = path + (f"?{urlencode(query)}" if query else "")
        data = None if body is None else json.dumps(body).encode()
        retries, may_renew = Retries(method, path, self.timeout), True
        while True:
            authorization = self._credentials.authorization()
            sent = urllib3.HTTPHeaderDict(self._headers)
            sent.update(_USUAL_HEADERS | ({"Authorization": authorization} if authorization else {}))
            sent.update(headers or {})
            try:
                response = self._send(method, target, data, sent, stream, timeout)
                if response.status < 300:
                    return response
                error = failure(method, path, response)
            except (urllib3.exceptions.HTTPError, OSError) as cause:
                if (seconds := retries.after_error(cause)) is None:
                    raise Outage(SERVER, f"no answer to {method} {path}: {cause}") from cause
            else:
                if isinstance(error, Refused):
                    raise error
                if response.status == 401 and may_renew and self._credentials.renew(authorization):
                    may_renew = False
                    continue
                if (seconds := retries.after_answer(response)) is None:
                    raise error
            time.sleep(seconds)

    def _send(
        self,
        method: str,
        target: str,
        data: bytes | None,
        headers: urllib3.HTTPHeaderDict,
        stream: bool,
        timeout: float | None,
    ) -> urllib3.BaseHTTPResponse:
        # A renewed certificate gives another context, and with it new connections.
        self._pool.connection_pool_kw["ssl_context"] = tls_context(self._configuration, self._credentials)
        began, status = time.monotonic(), "no answer"
        try:
            response = self._pool.request(
                method,
                self.server + target,
                body=data,
                headers=headers,
                preload_content=not stream,
                redirect=False,
                timeout=urllib3.Timeout(
                    connect=max(min(self.timeout, 10.0), self.timeout / 3), read=timeout or self.timeout
                ),
            )
            status = str(response.status)
            return response
        finally:
            _log.debug("%s %s %s %.0f ms", method, target, status, 1000 * (time.monotonic() - began))

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        query: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        with self._watching(method, path, body, {**(query or {}), **(headers or {})}):
            response = self.open(method, path, body, query, headers)
        try:
            return Reply(json.loads(response.data), tuple(response.headers.getlist("Warning")))
        except ValueError as error:
            raise intercepted(method, path, response) from error

    def served(self, api_version: str, *, refresh: bool = False) -> dict[str, Resource]:
        """The kinds of one API version; empty if it is not served."""
        if refresh or api_version not in self._resources:
            listed = (self._get_or_none(_root(api_version)) or {}).get("resources", [])
            self._resources[api_version] = {
                each["kind"]: Resource(api_version, each["kind"], each["name"], each["namespaced"])
                for each in listed
                if "/" not in each["name"]
            }
        return self._resources[api_version]

    def resource(self, api_version: str, kind: str) -> Resource:
        found = self.served(api_version).get(kind) or self.served(api_version, refresh=True).get(kind)
        if found is None:
            raise Refused(404, {"reason": "NotFound", "message": f"the cluster serves no {kind} in {api_version}"})
        return found

    def path_of(self, obj: Obj, subresource: str = "") -> str:
        resource = self.resource(obj["apiVersion"], obj["kind"])
        return resource.path(obj["metadata"].get("namespace", ""), name_of(obj), subresource)

    def get(self, resource: Resource, name: str, namespace: str = "") -> Obj | None:
        return self._get_or_none(resource.path(namespace, name))

    def _get_or_none(self, path: str) -> Obj | None:
        try:
            return self.request("GET", path).body
        except Refused as refusal:
            if refusal.code != 404:
                raise
            return None

    def list(self, resource: Resource, namespace: str = "", *, metadata_only: bool = False, **query: str) -> list[Obj]:
        headers = {"Accept": METADATA_ONLY} if metadata_only else None
        items = self.request("GET", resource.path(namespace), None, query, headers).body.get("items") or []
        return [{**item, "apiVersion": resource.api_version, "kind": resource.kind} for item in items]

    def create(self, obj: Obj, *, dry_run: bool = False, strict: bool = True) -> Reply:
        """Creates an object, strictly by default, as an unknown field is otherwise dropped with only a warning."""
        path = self.resource(obj["apiVersion"], obj["kind"]).path(obj.get("metadata", {}).get("namespace", ""))
        query = {"fieldValidation": "Strict" if strict else "Warn"} | ({"dryRun": "All"} if dry_run else {})
        return self.request("POST", path, obj, query)

    def patch(self, obj: Obj, patch: Any, *, subresource: str = "", content_type: str = MERGE) -> Reply:
        headers = {"Content-Type": content_type}
        return self.request("PATCH", self.path_of(obj, subresource), patch, {"fieldValidation": "Strict"}, headers)

    def apply(self, obj: Obj, *, manager: str = FIELD_MANAGER, force: bool = True) -> Reply:
        query = {"fieldManager": manager, "fieldValidation": "Strict", "force": str(force).lower()}
        return self.request("PATCH", self.path_of(obj), obj, query, {"Content-Type": APPLY})

    def delete(self, obj: Obj, propagation: str = "Background", *, at_once: bool = False) -> None:
        """Deletes an object, `at_once` with no grace period. One that is gone already is no error."""
        path = self.path_of(obj)
        body: Obj = {"propagationPolicy": propagation, **({"gracePeriodSeconds": 0} if at_once else {})}
        try:
            with self._watching("DELETE", path, body, {}):
                self.open("DELETE", path, body)
        except Refused as refusal:
            if refusal.code != 404:
                raise
