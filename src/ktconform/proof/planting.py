"""Putting faults into a local cluster, and seeing them take hold. No other kind of cluster is ever given one."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase

from tenacity import RetryError, Retrying, retry_if_exception_type, retry_if_result, stop_after_delay, wait_fixed

from ktconform.clusters import shipped
from ktconform.clusters.local.cluster import LocalCluster
from ktconform.clusters.local.controller import service_account
from ktconform.clusters.local.workers import MANAGER
from ktconform.engine.sandbox import Sandbox
from ktconform.engine.session import Session
from ktconform.errors import BadInput, Outage
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj, dig, labels_of, put
from ktconform.model.blueprints import blueprint
from ktconform.proof import policies, schemas
from ktconform.proof.faults import Bypass, Interception, PlantedFault

_HOOKS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
_PROBE = "probe"
_PROBED = ("Pod", "Job", "Deployment", "LocalQueue", "TrainingRuntime", "JobSet", "LeaderWorkerSet", "AppWrapper")
"""One kind of each API group. The server cannot alter a group's objects until it has read the group's schema."""
_TABLE = {"Accept": "application/json;as=Table;g=meta.k8s.io;v=v1"}


def under(session: Session, fault: str) -> Session:
    return replace(session, labels=((policies.FAULT_LABEL, fault),)) if fault else session


class Planter:
    def __init__(self, cluster: LocalCluster, session: Session) -> None:
        self._api = cluster.api
        self._session = session
        self._installs = {each.part: each.install for each in cluster.controllers.values()}
        self._users = {title: service_account(install) for title, install in self._installs.items()}
        self._users["MultiKueue"] = MANAGER
        self._shipped_crds: dict[str, Obj] = {}

    def plant(self, faults: Mapping[str, PlantedFault]) -> None:
        """Plants all but the changes to CRDs. Each lies idle until a scenario runs under its name."""
        bypassed: dict[str, set[str]] = {}
        for name, fault in faults.items():
            for each in fault.plant:
                if isinstance(each, Bypass):
                    bypassed.setdefault(each.bypass, set()).add(name)
        self._bypass(bypassed)
        for name, fault in faults.items():
            self._intercept(name, [each for each in fault.plant if isinstance(each, Interception)])
        if faults:
            self._await_policies()

    def _intercept(self, name: str, changes: Iterable[Interception]) -> None:
        for number, change in enumerate(changes):
            for obj in policies.policy_and_binding(f"{name}-{number}", name, change, self._users):
                try:
                    self._api.create(obj)
                except Refused as refusal:
                    raise BadInput(f"the fault {name} makes no valid policy: {refusal.message[-400:]}") from refusal

    def _bypass(self, bypassed: Mapping[str, set[str]]) -> None:
        unmatched = set(bypassed)
        for title, install in self._installs.items():
            for configuration in shipped.of_kind(install.manifests, *_HOOKS):
                stored = self._stored(configuration)
                for hook in stored["webhooks"]:
                    if patterns := {each for each in bypassed if fnmatchcase(f"{title} {hook['name']}", each)}:
                        policies.exempt(hook, {name for each in patterns for name in bypassed[each]})
                        unmatched -= patterns
                self._api.patch(stored, {"webhooks": stored["webhooks"]})
        if unmatched:
            raise BadInput(f"a fault bypasses {min(unmatched)}, and there is no such webhook")

    def _await_policies(self) -> None:
        """The server takes policies up in order, so those that were made last speak for the rest."""
        sandbox = Sandbox(self._api, under(self._session, _PROBE), _PROBE)
        sandbox.open_namespace(sandbox.namespace)
        kinds = [kind for kind in _PROBED if kind in self._session.dialect.api_versions()]
        marks = [
            Interception(write=f"anyone creates {kind}", set={f"metadata.labels[{_PROBE}]": "1"}) for kind in kinds
        ]
        refusal = {"write": "anyone creates ConfigMap", "refuse": True, "if": f"$(metadata.name) == '{_PROBE}'"}
        self._intercept(_PROBE, [*marks, Interception.model_validate(refusal)])

        def is_marked(kind: str) -> bool:
            return _PROBE in labels_of(sandbox.create(blueprint(kind, _PROBE, {}), dry_run=True).body)

        def is_refused() -> bool:
            try:
                sandbox.create({"kind": "ConfigMap", "metadata": {"name": _PROBE}}, dry_run=True)
            except Refused as refusal:
                return policies.REFUSAL in refusal.message
            return False

        self._await("the admission policies", lambda: is_refused() and all(map(is_marked, kinds)))

    def change_schemas(self, faults: Iterable[PlantedFault]) -> None:
        """Sets the CRDs as they were shipped, but for these faults' changes."""
        changes = [change for fault in faults for change in fault.schema_changes]
        for kind in {*self._shipped_crds, *map(schemas.kind_of, changes)}:
            if kind not in self._shipped_crds:
                self._shipped_crds[kind] = self._crd_of(kind)
            crd = self._shipped_crds[kind]
            self._serve(schemas.changed(crd, [each for each in changes if schemas.kind_of(each) == kind]), kind)

    def _crd_of(self, kind: str) -> Obj:
        for install in self._installs.values():
            for crd in shipped.of_kind(install.manifests, shipped.CRD):
                if dig(crd, "spec.names.kind") == kind:
                    return self._stored(crd)
        raise BadInput(f"a fault changes the CRD of {kind}, and there is none")

    def _serve(self, crd: Obj, kind: str) -> None:
        """Replaces a CRD and waits until it is served, which a column with a new name shows."""
        column = {"name": secrets.token_hex(4), "type": "string", "jsonPath": ".kind"}
        for version in crd["spec"]["versions"]:
            version["additionalPrinterColumns"] = [column]
        put(crd, "metadata.resourceVersion", self._stored(crd)["metadata"]["resourceVersion"])
        try:
            self._api.request("PUT", self._api.path_of(crd), crd)
        except Refused as refusal:
            raise BadInput(f"the faults make no valid CRD of {kind}: {refusal.message[:400]}") from refusal
        path = self._api.resource(self._session.dialect.api_versions()[kind], kind).path(_PROBE)

        def is_served() -> bool:
            table = self._api.request("GET", path, headers=_TABLE).body
            return any(each["name"] == column["name"] for each in table["columnDefinitions"])

        self._await(f"the changed CRD of {kind}", is_served)

    def _stored(self, obj: Obj) -> Obj:
        return self._api.request("GET", self._api.path_of(obj)).body

    def _await(self, what: str, has_taken_hold: Callable[[], bool]) -> None:
        """Polls, as nothing that can be watched says what the server has loaded."""
        seconds = self._session.timeouts.limit
        again = retry_if_result(lambda held: not held) | retry_if_exception_type((Refused, Outage))
        try:
            Retrying(retry=again, stop=stop_after_delay(seconds), wait=wait_fixed(0.2))(has_taken_hold)
        except RetryError as error:
            cause = error.last_attempt.exception() or "no error"
            raise Outage("API server", f"it did not take up {what} within {seconds:.0f} s: {cause}") from error
