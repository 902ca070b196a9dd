"""Making changes."""

from collections.abc import Sequence

from ktconform.engine import actors, update
from ktconform.engine.world import World
from ktconform.language.needs import of_job
from ktconform.language.phrases import phrase
from ktconform.language.subjects import Subject
from ktconform.language.traits import Trait

_SWITCHES = {
    "suspends": ("spec.suspend", True),
    "resumes": ("spec.suspend", False),
    "deactivates": ("spec.active", False),
    "reactivates": ("spec.active", True),
}
_PHASES = {"turns ready": "Running", "succeeds": "Succeeded", "fails": "Failed"}


@phrase("{subject} {verb} {traits}", role="request", verb="is given|are given|gains")
def is_given(world: World, subject: Subject, verb: str, traits: Sequence[Trait]) -> None:
    """One request changes these traits. What is given replaces a list or a mapping; what is gained is added to it."""
    update.give(world, subject, traits, adding=verb == "gains")


@phrase("someone {verb} {subject}", role="request", verb="|".join(_SWITCHES))
def someone_switches(world: World, verb: str, subject: Subject) -> None:
    """Sets a job's suspend flag, or a Workload's active flag, by hand."""
    update.set_field(world, subject, *_SWITCHES[verb])


@phrase("someone deletes {subject}[ {orphaning}]", role="request", orphaning="and orphans what it owns")
def someone_deletes(world: World, subject: Subject, orphaning: str) -> None:
    """What it owns is collected in the background, unless it is orphaned."""
    update.delete(world, subject, "Orphan" if orphaning else "Background")


@phrase('the client "{client}" applies {traits} to "{name}"', role="request", needs=of_job)
def client_applies(world: World, client: str, traits: Sequence[Trait], name: str) -> None:
    """Server-side apply under that field manager, without force. It withdraws what the client applied before."""
    update.apply_as(world, client, name, traits)


@phrase('the manifest of "{name}" is applied again', role="request", needs=of_job)
def manifest_is_applied_again(world: World, name: str) -> None:
    """The merge patch that `kubectl apply` sends for the unchanged manifest."""
    update.apply_again(world, name)


@phrase('"{name}" is scaled to {number} through its scale subresource', role="request", needs=of_job)
def is_scaled(world: World, name: str, number: int) -> None:
    """What `kubectl scale` and autoscalers do."""
    update.scale(world, name, number)


@phrase(
    '{which} ["{job}" ]Pod of "{name}" {outcome}',
    role="request",
    needs=of_job,
    which="each|one",
    outcome="|".join(_PHASES),
)
def pods_report(world: World, which: str, job: str, name: str, outcome: str) -> None:
    """Writes the status that a kubelet would, to the Pods that are running by now."""
    pods = Subject.parse(f'the "{job}" Pods of "{name}"' if job else f'the Pods of "{name}"')
    actors.report_pods(world, pods, _PHASES[outcome], only_one=which == "one")


@phrase(
    'the check of "{name}" turns {answer}[ with {traits}]', role="request", needs=of_job, answer="Ready|Retry|Rejected"
)
def check_turns(world: World, name: str, answer: str, traits: Sequence[Trait]) -> None:
    """Answers the manual admission check on the job's Workload. The traits are its updates to every pod set."""
    actors.answer_check(world, name, answer, traits)


@phrase('the controller of "{name}" reports {number} active Pod/Pods', role="request", needs=of_job)
def controller_reports(world: World, name: str, number: int) -> None:
    """Writes the status of a Job that names a third party as its controller."""
    actors.report_active(world, name, number)
