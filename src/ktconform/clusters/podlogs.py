"""A container's log, copied into a file as it grows."""

import contextlib
import threading
from pathlib import Path

import urllib3

from ktconform.errors import Outage
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, name_of

_SILENCE_SECONDS = 86_400


def follow(api: Api, pod: Obj, container: str, file: Path, *, from_now: bool = False) -> None:
    """Returns at once. A log is evidence only, so losing it decides nothing."""
    query = {"container": container, "follow": "true"} | ({"tailLines": "0"} if from_now else {})

    def copy() -> None:
        with contextlib.suppress(Outage, Refused, OSError, urllib3.exceptions.HTTPError), file.open("ab", 0) as log:
            path = api.resource("v1", "Pod").path(pod["metadata"]["namespace"], name_of(pod), "log")
            for chunk in api.open("GET", path, query=query, stream=True, timeout=_SILENCE_SECONDS).stream(amt=None):
                log.write(chunk)

    threading.Thread(target=copy, daemon=True).start()
