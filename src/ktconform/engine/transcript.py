"""What a scenario asked of the API server, kept so that someone else can do the same by hand."""

import contextlib
import copy
import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from ktconform.clusters.base import kueue_configurations
from ktconform.dialects.kueue_config import first_with
from ktconform.engine.looks import Looks, name_pattern, resource_of
from ktconform.engine.session import WRAPPERS
from ktconform.engine.world import World
from ktconform.errors import Outage
from ktconform.kube.api import Write
from ktconform.kube.errors import Refused
from ktconform.kube.objects import dig, name_of, put, uid_of
from ktconform.language.suite import Suite
from ktconform.model.kinds import KINDS
from ktconform.report.model import Generated, Request, ScenarioResult, Setup, Transcript

_PATH = re.compile(
    r"/(?:api/v1|apis/(?P<group>[^/]+)/(?P<version>[^/]+))(?:/namespaces/(?P<namespace>[^/]+)(?=/))?"
    r"/(?P<plural>[^/]+)(?:/(?P<name>[^/]+)(?:/(?P<subresource>.+))?)?"
)


class Recorder:
    """Notes each write of a scenario from now on. The rest of the work is done only if the scenario breaks."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._requests: list[tuple[Request, int]] = []
        """Each with the last revision before it."""
        self._end: int | None = None
        world.api = world.sandbox.api = world.sandbox.api.watched(self._note)

    def stop(self) -> None:
        self._end = self._world.observer.revision()

    def attach(self, suite: Suite, result: ScenarioResult) -> None:
        """Gives a result that broke its transcript. Trouble here costs the transcript, and never the outcome."""
        if result.outcome in ("violated", "known-violation") and "workers" not in self._world.scenario.needs:
            with contextlib.suppress(Exception):
                result.transcript = self._transcript(suite, result)

    @contextlib.contextmanager
    def _note(self, write: Write) -> Iterator[None]:
        path = _PATH.fullmatch(write.path)
        if self._end is not None or not path or path["plural"].endswith("reviews"):  # A review only asks.
            yield
            return
        parts = {key: unquote(text) for key, text in path.groupdict("").items()}
        request = Request(
            step=self._world.steps_begun,
            method=write.method,
            resource=".".join(filter(None, [parts["plural"], parts["version"], parts["group"]])),
            namespace=parts["namespace"],
            name=parts["name"],
            subresource=parts["subresource"],
            options=dict(write.options),
            body=_storable(write.body, is_secret=parts["plural"] == "secrets"),
        )
        if self._requests and _is_retry(request, self._requests[-1][0]):
            self._requests.pop()
        self._requests.append((request, self._world.observer.revision()))
        try:
            yield
        except (Refused, Outage) as refusal:
            request.refusal = refusal.message if isinstance(refusal, Refused) else refusal.cause
            raise

    def _transcript(self, suite: Suite, result: ScenarioResult) -> Transcript:
        world, looks = self._world, Looks(self._world, suite)
        assert self._end is not None
        for request, revision in self._requests:
            request.generated = list(self._generated(request, revision))
        is_broken_step = any(step.status == "failed" for step in result.steps)
        found = []
        for number in range(1, world.steps_begun + 1):
            later = (revision for request, revision in self._requests if request.step > number)
            is_last = is_broken_step and number == world.steps_begun
            found += looks.of_step(number, next(later, self._end), is_broken=is_last)
        return Transcript(
            requests=[request for request, _ in self._requests],
            looks=found,
            by_hand=[
                number
                for number, step in enumerate(world.scenario.steps[: world.steps_begun], 1)
                if step.role == "request" and all(request.step != number for request, _ in self._requests)
            ],
            setup=_setup(world),
        )

    def _generated(self, request: Request, revision: int) -> Iterator[Generated]:
        """The names and uids in a request that will differ on another cluster."""
        snapshot, text = self._world.observer.snapshot_at(revision), json.dumps([request.name, request.body])
        made = {uid_of(each.created): each.created for each in self._world.sandbox.made if not each.dry_run}
        for uid, obj in (made | snapshot.last).items():
            pattern = name_pattern(obj, snapshot)
            alike = [uid_of(each) for each in snapshot.of_kind(obj["kind"]) if re.fullmatch(pattern, name_of(each))]
            values = {"uid": uid} | ({"name": name_of(obj)} if "[" in pattern else {})
            for field, value in values.items():
                if f'"{value}"' in text:
                    yield Generated(
                        value=value,
                        field=field,
                        resource=resource_of(self._world, obj["kind"]),
                        namespace=dig(obj, "metadata.namespace", ""),
                        pattern=pattern,
                        index=alike.index(uid) if uid in alike else 0,
                    )


def _is_retry(request: Request, last: Request) -> bool:
    def aim(each: Request) -> object:
        created = dig(each.body, "metadata.name") if each.method == "POST" else ""
        return each.step, each.method, each.resource, each.name, created

    return bool(last.refusal) and aim(request) == aim(last)


def _storable(body: Any, *, is_secret: bool) -> Any:
    """A copy, without the revision that it was meant for, or a Secret's values."""
    if not isinstance(body, dict):
        return None if is_secret else copy.deepcopy(body)
    body = copy.deepcopy(body)
    put(body, "metadata.resourceVersion", None)
    if is_secret:
        body |= {key: dict.fromkeys(body[key], "") for key in ("data", "stringData") if body.get(key)}
        put(body, "metadata.annotations", None)
    return {key: value for key, value in body.items() if (key, value) != ("metadata", {})}


def _setup(world: World) -> Setup:
    """What the scenario needs of the configuration that it ran under, spelt for its release of Kueue."""
    scenario, release = world.scenario, world.session.releases["kueue"]
    setup = Setup(settings=sorted(scenario.settings), nodes="nodes" in scenario.needs)
    for gate in sorted(scenario.gates):
        setup.gates.setdefault(gate.controller, {})[gate.name] = gate.on
    found = first_with(scenario.settings, kueue_configurations())
    if not (found and release):
        return setup
    used = {KINDS[each.kind].framework for each in scenario.creates}
    if used.intersection(found.frameworks_on):
        setup.frameworks_on = [name for name in found.frameworks_on if name in used or name == "pod"]
    if scenario.settings:
        version = world.dialect.api_versions()["Workload"].rpartition("/")[2]
        config = found.over({"apiVersion": f"config.kueue.x-k8s.io/{version}"}, release)
        for path in ("apiVersion", "controller", "integrations.frameworks"):
            put(config, path, None)
        if WRAPPERS not in scenario.settings:
            put(config, "integrations.externalFrameworks", None)
        setup.kueue_config = {key: value for key, value in config.items() if value != {}}
        setup.frameworks_off = list(found.frameworks_off)
        for name, gates in (("kueue", found.kueue_gates), ("trainer", found.trainer_gates)):
            if gates:
                setup.gates[name] = gates | setup.gates.get(name, {})
    return setup
