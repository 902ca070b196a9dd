"""Reading what a job asks of a topology. `dialects/topology.py` reads where Kueue has placed it."""

from typing import Any

from ktconform.dialects.topology import HOSTNAME, POD_SET, Domain, all_domains, assigned_levels, domains
from ktconform.rehearsal.kinds import KUEUE
from ktconform.rehearsal.trees import values_of

__all__ = ["HOSTNAME", "POD_SET", "Domain", "all_domains", "assigned_levels", "domains", "requested_levels"]

REQUIRED, PREFERRED, UNCONSTRAINED, SLICE = (
    f"{KUEUE}/podset-{word}-topology" for word in ("required", "preferred", "unconstrained", "slice-required")
)


def requested_levels(manifests: Any) -> list[str]:
    """The levels that the Pod templates inside name. One that will run anywhere needs only the hostname."""
    levels = [str(level) for key in (REQUIRED, PREFERRED, SLICE) for level in values_of(manifests, key)]
    return levels + [HOSTNAME] * any(values_of(manifests, UNCONSTRAINED))
