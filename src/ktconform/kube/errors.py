"""An answer of "no" from the API server. Getting no answer is an Outage instead."""

from typing import Any

from ktconform.errors import Outage

GATEWAY = "gateway"


class Intercepted(Outage):
    """Something in front of the API server answered in its place, so the cluster has refused nothing."""

    def __init__(self, code: int, cause: str) -> None:
        self.code = code
        super().__init__(GATEWAY, cause)


class Refused(Exception):
    def __init__(self, code: int, status: dict[str, Any]) -> None:
        self.code = code
        self.status = status
        self.details: dict[str, Any] = status.get("details") or {}
        self.reason = str(status.get("reason", ""))
        self.message = str(status.get("message", ""))
        super().__init__(f"{code} {self.message}")

    @property
    def is_stale_write(self) -> bool:
        return self.code == 409 and "the object has been modified" in self.message

    @property
    def is_invalid(self) -> bool:
        """The API server itself holds the object to be against its schema."""
        return self.code in (400, 422) and self.status.get("kind") == "Status"

    @property
    def is_unauthorized(self) -> bool:
        """Whether our own identity lacks a permission, which says nothing about a controller."""
        return self.code == 403 and " is forbidden: User " in self.message and "admission webhook" not in self.message
