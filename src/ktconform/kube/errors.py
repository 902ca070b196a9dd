"""An answer of "no" from the API server. Getting no answer is an Outage instead."""

from typing import Any


class Refused(Exception):
    def __init__(self, code: int, status: dict[str, Any]) -> None:
        self.code = code
        self.reason = str(status.get("reason", ""))
        self.message = str(status.get("message", ""))
        super().__init__(f"{code} {self.message}")

    @property
    def is_stale_write(self) -> bool:
        return self.code == 409 and "the object has been modified" in self.message

    @property
    def is_unauthorized(self) -> bool:
        """Our own identity lacks a permission, which says nothing about a controller."""
        return self.code == 403 and " is forbidden: User " in self.message and "admission webhook" not in self.message
