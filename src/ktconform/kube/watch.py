"""Watches that resume where they left off, and say so when they cannot."""

import contextlib
import json
import threading
import time
from collections.abc import Callable, Iterator

import urllib3

from ktconform.errors import Outage
from ktconform.kube.api import SERVER, Api, Resource
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, describe, name_of

_SERVER_SECONDS = 600
_MAX_FRUITLESS_RESUMES = 5


class Watch:
    """Hands each change to `on_change(obj, deleted)` from a thread of its own, until closed.

    It starts with the objects that exist, unless `since` gives a revision. A stream that ends is resumed from the
    last revision. If that fails there is a gap: `on_gap` is told, and nothing more is delivered.
    """

    def __init__(
        self,
        api: Api,
        resource: Resource,
        on_change: Callable[[Obj, bool], None],
        on_gap: Callable[[Outage], None],
        *,
        namespace: str = "",
        since: str = "0",
        **selectors: str,
    ) -> None:
        self._api = api
        self._resource = resource
        self._path = resource.path(namespace)
        self._selectors = selectors
        self._revision = since
        self._on_change = on_change
        self._on_gap = on_gap
        self._closed = False
        self._response = self._open()
        threading.Thread(target=self._run, daemon=True).start()

    def close(self) -> None:
        self._closed = True
        with contextlib.suppress(OSError, ValueError, RuntimeError):
            self._response.shutdown()

    def _open(self) -> urllib3.BaseHTTPResponse:
        query = {
            "watch": "true",
            "resourceVersion": self._revision,
            "allowWatchBookmarks": "true",
            "timeoutSeconds": str(_SERVER_SECONDS),
            **self._selectors,
        }
        response = self._api.open("GET", self._path, query=query, stream=True)
        # The request's own timeout has covered the headers; from here on, silence is normal.
        connection = response.connection
        if connection is not None and (socket := getattr(connection, "sock", None)) is not None:
            socket.settimeout(_SERVER_SECONDS + self._api.timeout)
        return response

    def _run(self) -> None:
        fruitless = 0
        try:
            while True:
                fruitless = 0 if self._deliver() else fruitless + 1
                if self._closed:
                    return
                if fruitless > _MAX_FRUITLESS_RESUMES:
                    raise Outage(SERVER, "the stream keeps ending")
                self._response = self._open()
                if self._closed:
                    self.close()
        except (Outage, Refused, ValueError) as error:
            if not self._closed:
                self._on_gap(Outage(SERVER, f"a gap in the watch of {self._resource.plural}: {error}"))

    def _deliver(self) -> bool:
        delivered = False
        for line in self._lines():
            event = json.loads(line)
            obj = event["object"]
            if event["type"] == "ERROR":
                raise Refused(obj.get("code", 500), obj)
            delivered = True
            revision = obj["metadata"]["resourceVersion"]
            # The objects that exist at the start arrive in no order.
            self._revision = max(self._revision, revision, key=int)
            if event["type"] != "BOOKMARK":
                self._on_change(obj, event["type"] == "DELETED")
        return delivered

    def _lines(self) -> Iterator[bytes]:
        pending = b""
        try:
            with contextlib.suppress(urllib3.exceptions.HTTPError, OSError):
                for chunk in self._response.stream(amt=None):
                    *lines, pending = (pending + chunk).split(b"\n")
                    yield from lines
        finally:
            self._response.close()


def can_watch(api: Api, resource: Resource) -> bool:
    """Whether a kind can be watched, which it cannot while the API server is filling its cache."""
    try:
        Watch(api, resource, lambda *_: None, lambda _: None, fieldSelector="metadata.name=ktconform-none").close()
    except Outage:
        return False
    return True


def await_object(api: Api, obj: Obj, holds: Callable[[Obj | None], bool], timeout: float, *, since: str = "0") -> bool:
    """Whether the object comes to satisfy `holds` in time. It is given None once the object is deleted."""
    outcome: list[Outage] = []
    done = threading.Event()

    def changed(current: Obj, deleted: bool) -> None:
        if holds(None if deleted else current):
            done.set()

    def broke(outage: Outage) -> None:
        outcome.append(outage)
        done.set()

    resource = api.resource(obj["apiVersion"], obj["kind"])
    namespace = obj["metadata"].get("namespace", "")
    selector = f"metadata.name={name_of(obj)}"
    deadline = time.monotonic() + timeout
    watch = Watch(api, resource, changed, broke, namespace=namespace, since=since, fieldSelector=selector)
    try:
        reached = done.wait(deadline - time.monotonic())
    finally:
        watch.close()
    if outcome:
        raise Outage(SERVER, f"while waiting for {describe(obj)}: {outcome[0].cause}")
    return reached
