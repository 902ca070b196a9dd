"""Worker clusters."""

from ktconform.dialects import multikueue
from ktconform.engine import workers
from ktconform.engine.world import World
from ktconform.language import needs
from ktconform.language.needs import Needs
from ktconform.language.phrases import phrase
from ktconform.language.subjects import Subject
from ktconform.language.workers import MANAGING, RELEASE
from ktconform.releases import catalogue
from ktconform.spec.model import WORKER_NAME


def _new_worker(name: str, kueue: str, trainer: str) -> Needs:
    """A manager connects only to a worker that serves every kind that it manages, and TrainJob is one of those."""
    catalogue.choose(kueue or None, trainer or None, None)
    return needs.of_creation(multikueue.CLUSTER, name) + Needs(("trainer",), ("workers",), (MANAGING,))


@phrase(
    'a worker "{name}"[ with Kueue {kueue} and Trainer {trainer}][ whose kubeconfig {flaw}]',
    role="request",
    needs=_new_worker,
    name=WORKER_NAME,
    kueue=RELEASE,
    trainer=RELEASE,
    flaw="is missing|names a file",
)
def a_worker(world: World, name: str, flaw: str) -> None:
    """Another real cluster, on the manager's releases unless others are named, with the scenario's namespace in it.

    A queue with admission check "MultiKueue" then sends its jobs to the scenario's workers. Any step is carried out
    on a worker if it starts with `on the worker "east",`. There, a job of the manager's means its copy.
    """
    workers.join(world, name, has_kubeconfig=flaw != "is missing", self_contained=not flaw)


@phrase(
    'the connection to the worker "{name}" {how}',
    role="request",
    needs=lambda name: needs.of_subject(Subject.parse(f'the worker "{name}"')),
    how="is cut|breaks for a moment",
)
def connection_is_cut(world: World, name: str, how: str) -> None:
    """The manager's connections are ended and refused, for good or until it has noticed. The worker itself runs on."""
    worker = world.workers[name]
    assert isinstance(worker, workers.WorkerWorld)
    worker.cut(briefly=how != "is cut")


@phrase('"{name}" has been admitted for longer than a worker may be lost', role="setup", needs=needs.of_job)
def has_outlasted_timeout(world: World, name: str) -> None:
    """Waits until the job's admission is older than the manager's timeout for lost workers."""
    workers.outlast_timeout(world, name)
