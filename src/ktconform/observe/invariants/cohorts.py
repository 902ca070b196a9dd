"""How quota is shared in a tree of Cohorts, for one resource of one flavor."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

Name = tuple[str, str]
"""A kind, ClusterQueue or Cohort, and a name."""
_NONE = Decimal(0)


@dataclass(frozen=True)
class Terms:
    """What a ClusterQueue or a Cohort sets. A Cohort that is only named sets nothing."""

    parent: str = ""
    quota: Decimal = _NONE
    borrowing_limit: Decimal | None = None
    lending_limit: Decimal | None = None


class CohortTree:
    """Each member keeps for itself what it does not lend, and draws on its parent for whatever it uses beyond that."""

    def __init__(self, terms: Mapping[Name, Terms], reserved: Mapping[Name, Decimal]) -> None:
        """`reserved` is by ClusterQueue."""
        self._terms = defaultdict(Terms, terms)
        self._reserved = reserved
        self._children: dict[Name, list[Name]] = defaultdict(list)
        for name, each in terms.items():
            self._children["Cohort", each.parent].append(name)

    def overdraft(self, queue: Name) -> str:
        """The first limit that is exceeded among those that a further reservation in this queue draws on."""
        line = [queue]
        while parent := self._terms[line[-1]].parent:
            if ("Cohort", parent) in line:
                return ""
            line.append(("Cohort", parent))
        for name in line:
            quota, used = self._totals(name)
            limit = _NONE if name == line[-1] else self._terms[name].borrowing_limit
            if limit is not None and used > quota + limit:
                allowed = (quota + limit).normalize()
                return f"{used.normalize():f} is drawn on the {name[0]} {name[1]}, where the limits allow {allowed:f}"
            if used <= self._kept(name, quota):
                break
        return ""

    def _totals(self, name: Name) -> tuple[Decimal, Decimal]:
        """Its own quota with what its children lend, and how much is drawn on that."""
        quota, used = self._terms[name].quota, self._reserved.get(name, _NONE)
        for child in self._children[name]:
            its_quota, its_use = self._totals(child)
            kept = self._kept(child, its_quota)
            quota += its_quota - kept
            used += max(its_use - kept, _NONE)
        return quota, used

    def _kept(self, name: Name, quota: Decimal) -> Decimal:
        limit = self._terms[name].lending_limit
        return _NONE if limit is None else max(quota - limit, _NONE)
