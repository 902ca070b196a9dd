"""What a failed request means, and whether to send it again."""

import html
import json
import re
import ssl
import time
from typing import Any

import urllib3

from ktconform.errors import Outage
from ktconform.kube.errors import Intercepted, Refused

SERVER = "API server"
_HEALTH_PATHS = ("/readyz", "/livez", "/healthz")
_UNKNOWN_PATH = b"404 page not found"
_MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1\s*>|\Z)|<[^>]*(?:>|\Z)", re.DOTALL | re.IGNORECASE)
_STALE_WEBHOOK_CONNECTION = re.compile(rb"failed calling webhook.*(?:broken pipe|connection reset by peer)")
"""The server kept a connection that the webhook's end had closed. Admission comes first, so nothing was stored."""
_BACKOFF_SECONDS = (0.1, 0.3, 0.9)
_MOST_RETRIES = 10


def failure(method: str, path: str, response: urllib3.BaseHTTPResponse) -> Refused | Outage:
    """The error for an answer that is no success."""
    code, status = response.status, _status(response.data)
    if status is None:
        # The API server marks every answer with an audit id, the few in plain text included.
        is_own = "Audit-Id" in response.headers or (code == 404 and response.data.strip() == _UNKNOWN_PATH)
        if not (is_own or code == 401 or (path in _HEALTH_PATHS and code == 500)):
            return intercepted(method, path, response)
        status = {"message": _gist(response.data, 500)}
    message = str(status.get("message", ""))
    # A webhook's own denial can carry any code, 500 included.
    if "denied the request" in message or (400 <= code < 500 and code not in (401, 408, 429)):
        return Refused(code, status)
    return Outage(SERVER, f"{code} {message}")


def intercepted(method: str, path: str, response: urllib3.BaseHTTPResponse) -> Intercepted:
    said = _gist(response.data, 200) or response.reason or "nothing more"
    cause = f"{method} {path} was answered with HTTP {response.status}, and not by the API server: {said}"
    return Intercepted(response.status, cause)


def _status(data: bytes) -> dict[str, Any] | None:
    """The Status object that an answer holds, if it holds one."""
    try:
        body = json.loads(data)
    except ValueError:
        return None
    if not isinstance(body, dict):
        return None
    is_status = body.get("kind") == "Status" or ("message" in body and body.keys() <= {"reason", "message"})
    return body if is_status else None


def _gist(data: bytes, length: int) -> str:
    text = html.unescape(_MARKUP.sub(" ", data[:65_536].decode(errors="replace")))
    return " ".join(text.split())[:length]


class Retries:
    """Decides, for one request, how long to wait before each further try. None means that there is none.

    A write is sent again only where the answer shows that it was not carried out. Health checks are never repeated.
    """

    def __init__(self, method: str, path: str, seconds: float) -> None:
        self._is_read = method == "GET"
        self._left = 0 if path in _HEALTH_PATHS else _MOST_RETRIES
        self._backoff = iter(_BACKOFF_SECONDS)
        self._deadline = time.monotonic() + seconds

    def after_answer(self, response: urllib3.BaseHTTPResponse) -> float | None:
        code, asked = response.status, _retry_after(response)
        # 502 and 504 say that the request was passed on, and not what became of it.
        is_unhandled = code == 429 or (code >= 500 and code not in (502, 504) and asked is not None)
        is_unhandled |= code == 500 and bool(_STALE_WEBHOOK_CONNECTION.search(response.data))
        if not (is_unhandled or (self._is_read and code in (500, 502, 503, 504))):
            return None
        # A conversion webhook that is down makes the server ask for patience for ever.
        if asked is None or b"webhook" in response.data:
            return self._within_bounds(next(self._backoff, None))
        return self._within_bounds(asked)

    def after_error(self, error: Exception) -> float | None:
        """The pause after a dropped connection. One that is refused or times out is not tried again."""
        is_dropped = isinstance(error, urllib3.exceptions.ProtocolError) or any(
            isinstance(each, ssl.SSLEOFError) for each in error.args
        )
        return self._within_bounds(next(self._backoff, None)) if self._is_read and is_dropped else None

    def _within_bounds(self, seconds: float | None) -> float | None:
        self._left -= 1
        return None if seconds is None or self._left < 0 or time.monotonic() + seconds > self._deadline else seconds


def _retry_after(response: urllib3.BaseHTTPResponse) -> float | None:
    try:
        return urllib3.Retry().get_retry_after(response)
    except urllib3.exceptions.InvalidHeader:
        return None
