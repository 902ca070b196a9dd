"""Repeating a write that was refused for a reason that passes."""

from collections.abc import Callable
from typing import TypeVar

from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_exponential

from ktconform.kube.errors import Refused

T = TypeVar("T")

_NEW_NAMESPACE = ("error looking up service account", "status unknown for quota")


def retrying(write: Callable[[], T], is_lag: Callable[[Refused], bool], seconds: float) -> T:
    """Repeats a write that lost a race, came before its namespace was ready, or met a cache that is behind."""

    def will_pass(error: BaseException) -> bool:
        return isinstance(error, Refused) and (error.is_stale_write or is_new_namespace(error.message) or is_lag(error))

    pauses = wait_exponential(0.02, max=1)
    return Retrying(retry=retry_if_exception(will_pass), stop=stop_after_delay(seconds), wait=pauses, reraise=True)(
        write
    )


def is_new_namespace(message: str) -> bool:
    """Whether a refusal says that Kubernetes has yet to set up the namespace."""
    return any(words in message for words in _NEW_NAMESPACE)
