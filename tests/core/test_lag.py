"""A refusal is put down to a webhook's cache only when the scenario has seen that it is untrue."""

from unittest.mock import Mock

import pytest

from ktconform.engine.lag import is_lag
from ktconform.kube.errors import Refused
from ktconform.kube.history import Change
from ktconform.observe.snapshot import Snapshot

DB = {"kind": "StatefulSet", "metadata": {"name": "db", "uid": "db"}}
TOO_SOON = Refused(
    403, {"message": "spec.replicas: Forbidden: workload from previous scale-down is still being deleted"}
)


def workload(reason, owner="db", deleted=False):
    metadata = {"name": "workload", "uid": "workload", "ownerReferences": [{"uid": owner}]}
    status = {"conditions": [{"type": "QuotaReserved", "status": "False", "reason": reason}]}
    return Change({"kind": "Workload", "metadata": metadata, "status": status}, deleted, 1, 0)


@pytest.mark.parametrize(
    ("changes", "is_retried"),
    [
        pytest.param([workload("OnHold")], True, id="on hold"),
        pytest.param([workload("Pending", deleted=True)], True, id="gone"),
        pytest.param([workload("Pending")], False, id="still waiting"),
        pytest.param([workload("OnHold"), workload("Inadmissible")], False, id="no longer on hold"),
        pytest.param([workload("OnHold", owner="other")], False, id="never seen"),
    ],
)
def test_scaling_up_from_zero_is_retried_only_once_the_workload_is_out_of_the_way(changes, is_retried):
    snapshot = Snapshot()
    for change in changes:
        snapshot.apply(change)
    world = Mock(**{"observer.snapshot.return_value": snapshot})
    assert is_lag(world, DB, TOO_SOON) is is_retried
