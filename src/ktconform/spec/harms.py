"""What a known violation does to its user: the values of `Harm:`."""

from collections.abc import Mapping

HARMS: Mapping[str, str] = {
    "Pods without quota": "Pods run on more than their queue was charged or allows.",
    "work lost": "A job is stopped, deleted or run twice, with no cause.",
    "job stuck": "A sound job never starts or never goes, or a sound request is refused.",
    "wrong placement": "Pods are sent to other nodes than they should be, or to none that exist.",
    "wrong share": "Quota is held for nothing, or goes to the wrong job first.",
    "missing check": "A request that cannot work is accepted.",
    "wrong detail": "A setting or a status is not what it should be.",
}
"""The gravest first."""
