"""Plain Pods."""

from ktconform.engine import actors
from ktconform.engine.world import World
from ktconform.language.needs import of_job
from ktconform.language.phrases import phrase
from ktconform.language.subjects import Subject

_PHASES = {"succeeds": "Succeeded", "fails": "Failed"}


@phrase('the Pod "{name}" {outcome}', role="request", needs=of_job, outcome="|".join(_PHASES))
def pod_ends(world: World, name: str, outcome: str) -> None:
    """Writes the status that a kubelet would to a Pod of the scenario's own, once it is running."""
    actors.report_pods(world, Subject.parse(f'"{name}"'), _PHASES[outcome])
