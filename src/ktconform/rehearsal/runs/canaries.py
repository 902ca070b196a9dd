"""The canaries of a rehearsal's cluster, which stay in place while its controllers are replaced."""

import contextlib
import time
from collections.abc import Iterable
from functools import partial

from ktconform.dialects.apis import Dialect
from ktconform.errors import Outage
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.kube.objects import Obj
from ktconform.model.kinds import KINDS
from ktconform.observe.canaries import Canaries, answers, canary_object
from ktconform.observe.timeouts import Timeouts

_UNMANAGED = "kube-system"
"""Kueue leaves the jobs there alone, so what an upgrade does to queued jobs cannot pass for a dead controller."""
_WITH_WEBHOOKS = ("ClusterQueue", "ClusterTrainingRuntime", "Job", "JobSet", "TrainJob")


class ClusterCanaries:
    _canaries: Canaries
    _dialect: Dialect

    def __init__(self, api: Api, seconds: float) -> None:
        """Each controller has `seconds` to answer."""
        self._api = api
        self._timeouts = Timeouts(seconds / Timeouts().canary)

    def create(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._canaries = Canaries(self._api, dialect, None, self._timeouts, partial(self._create, _UNMANAGED))

    def restart(self, dialect: Dialect) -> None:
        """Adapts to a controller that has been replaced."""
        self._dialect = dialect
        self._canaries.restart(dialect, None)

    def queue_in(self, namespace: str) -> None:
        """Has the canaries of Kueue's work queues made in a namespace that it manages."""
        self._canaries.queue_with(partial(self._create, namespace))

    def _create(self, namespace: str, obj: Obj, dry_run: bool) -> Obj:
        metadata = obj["metadata"] | ({"namespace": namespace} if KINDS[obj["kind"]].namespaced else {})
        if namespace == _UNMANAGED:
            metadata.pop("labels", None)
        return self._api.create(self._dialect.write(obj | {"metadata": metadata}), dry_run=dry_run).body

    def try_writes(self) -> None:
        """Raises an Outage if a webhook does not answer. A refusal is an answer."""
        for kind in self._dialect.api_versions().keys() & _WITH_WEBHOOKS:
            with contextlib.suppress(Refused):
                self._create(_UNMANAGED, canary_object(kind, "ktconform-trial"), dry_run=True)

    def answers(self, part: str, seconds: float) -> bool:
        """Whether that controller is alive."""
        return all(answers(self._api, canary, seconds) for canary in self._canaries if canary.part == part)

    def catch_up(self, kinds: Iterable[str] = ()) -> None:
        """Returns once every controller has worked off its queue, and Kueue those of `kinds`. Raises an Outage if not.

        Kueue may have stopped minding a kind of job, which is for the jobs' own results to show.
        """
        now = time.monotonic()
        for kind in kinds:
            with contextlib.suppress(Outage):
                self._canaries.after(now, [kind])
        self._canaries.after(now)
