"""The kinds that only some scenarios create, which a cluster need not serve and an identity need not be allowed."""

from ktconform.clusters import permissions
from ktconform.kube.api import Api
from ktconform.model.kinds import KINDS
from ktconform.spec.model import Scenario


class Extras:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._groups = permissions.served_groups(api)
        self._permissions = permissions.extra()
        self._obstacles: dict[str, str] = {}

    def obstacle(self, scenario: Scenario) -> str:
        """Why the scenario cannot have one of its objects here; usually empty."""
        for kind in dict.fromkeys(each.kind for each in scenario.creates if each.kind in KINDS):
            if kind not in self._obstacles:
                self._obstacles[kind] = self._obstacle_to(kind)
            if self._obstacles[kind]:
                return self._obstacles[kind]
        return ""

    def _obstacle_to(self, kind: str) -> str:
        group = KINDS[kind].group
        listed = [each for each in self._permissions if each.group == group]
        if not listed:
            return ""
        served = (self._api.served(version).get(kind) for version in self._groups.get(group, []))
        if not (resource := next(filter(None, served), None)):
            return f"it needs the kind {kind} of {group}, which the cluster does not serve"
        for each in (each for each in listed if each.resource.partition("/")[0] == resource.plural):
            if not permissions.allows(self._api, group, each.resource, each.verb, each.name):
                return f"it needs leave to {each.verb} {each.subject}, which the role {permissions.EXTRA_ROLE} gives"
        return ""
