"""Requests to an API server, with objects as plain dictionaries."""

import copy
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import quote, urlencode

import urllib3
from kubernetes.client import ApiClient

from ktconform.errors import Outage
from ktconform.kube.access import Access, load
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, name_of

SERVER = "API server"
FIELD_MANAGER = "ktconform"
MERGE = "application/merge-patch+json"
JSON_PATCH = "application/json-patch+json"
APPLY = "application/apply-patch+yaml"
_METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"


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


def _root(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


class Api:
    """Safe to share between threads. Raises Refused for an answer of "no", and Outage for anything else amiss."""

    def __init__(self, access: Access, timeout: float = 30.0, served: Served | None = None) -> None:
        settings = load(access)
        settings.configuration.connection_pool_maxsize = 32
        self._configuration = settings.configuration
        self._headers = settings.headers
        self._pool: urllib3.PoolManager = ApiClient(settings.configuration).rest_client.pool_manager
        self._resources = dict(served or {})
        self.timeout = timeout

    @property
    def server(self) -> str:
        return str(self._configuration.host).rstrip("/")

    def as_user(self, user: str) -> "Api":
        """The same connection, with requests made in another user's name."""
        other = copy.copy(self)
        kept = [header for header in self._headers if not header[0].lower().startswith("impersonate-")]
        other._headers = (*kept, ("Impersonate-User", user))
        return other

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
        sent = urllib3.HTTPHeaderDict(self._headers)
        sent.update({"Accept": "application/json", "Content-Type": "application/json", "User-Agent": FIELD_MANAGER})
        sent.update({auth["key"]: auth["value"] for auth in self._configuration.auth_settings().values()})
        sent.update(headers or {})
        try:
            response = self._pool.request(
                method,
                self.server + path + (f"?{urlencode(query)}" if query else ""),
                body=None if body is None else json.dumps(body).encode(),
                headers=sent,
                preload_content=not stream,
                redirect=False,
                timeout=urllib3.Timeout(
                    connect=max(min(self.timeout, 10.0), self.timeout / 3), read=timeout or self.timeout
                ),
            )
            if response.status >= 300:
                raise _failure(response.status, response.data)
        except (urllib3.exceptions.HTTPError, OSError) as error:
            raise Outage(SERVER, f"no answer to {method} {path}: {error}") from error
        return response

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        query: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        response = self.open(method, path, body, query, headers)
        try:
            return Reply(json.loads(response.data), tuple(response.headers.getlist("Warning")))
        except ValueError as error:
            raise Outage(SERVER, f"the answer to {method} {path} is not JSON") from error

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
        headers = {"Accept": _METADATA_ONLY} if metadata_only else None
        items = self.request("GET", resource.path(namespace), None, query, headers).body.get("items") or []
        return [{**item, "apiVersion": resource.api_version, "kind": resource.kind} for item in items]

    def create(self, obj: Obj, *, dry_run: bool = False, strict: bool = True) -> Reply:
        """Strict by default, as an unknown field is otherwise dropped with only a warning."""
        path = self.resource(obj["apiVersion"], obj["kind"]).path(obj.get("metadata", {}).get("namespace", ""))
        query = {"fieldValidation": "Strict" if strict else "Warn"} | ({"dryRun": "All"} if dry_run else {})
        return self.request("POST", path, obj, query)

    def patch(self, obj: Obj, patch: Any, *, subresource: str = "", content_type: str = MERGE) -> Reply:
        headers = {"Content-Type": content_type}
        return self.request("PATCH", self.path_of(obj, subresource), patch, {"fieldValidation": "Strict"}, headers)

    def apply(self, obj: Obj, *, manager: str = FIELD_MANAGER, force: bool = True) -> Reply:
        query = {"fieldManager": manager, "fieldValidation": "Strict", "force": str(force).lower()}
        return self.request("PATCH", self.path_of(obj), obj, query, {"Content-Type": APPLY})

    def delete(self, obj: Obj, propagation: str = "Background") -> None:
        """An object that is gone already is no error."""
        try:
            self.open("DELETE", self.path_of(obj), {"propagationPolicy": propagation})
        except Refused as refusal:
            if refusal.code != 404:
                raise


def _failure(code: int, data: bytes) -> Exception:
    try:
        status = cast(Obj, dict(json.loads(data)))
    except (ValueError, TypeError):
        status = {"message": data.decode(errors="replace")[:500].strip()}
    message = str(status.get("message", ""))
    # A webhook's own denial can carry any code, 500 included.
    if "denied the request" in message or (400 <= code < 500 and code not in (401, 408, 429)):
        return Refused(code, status)
    return Outage(SERVER, f"{code} {message}")
