"""Whether Kueue and Trainer can run a TrainJob together, found by trying one before all the others."""

import re

from ktconform.releases.catalogue import catalogue
from ktconform.report.model import Mismatch, ScenarioResult
from ktconform.spec.model import Scenario, Symptom

TRIAL = "PAIR-01/first-trainjob"
REASON = "these releases cannot run a queued TrainJob together"
_QUEUES_A_TRAINJOB = re.compile(r'(queued (suspended )?|a queue "default".*)TrainJob "\w+"(?! is tried)', re.DOTALL)
_UNPLACED = Symptom("Kueue's override", "", ("nothing for job",))


def depends_on_it(scenario: Scenario) -> bool:
    text = "\n".join(step.text for step in scenario.steps)
    return scenario.id != TRIAL and bool(_QUEUES_A_TRAINJOB.search(text))


def mismatch(trial: ScenarioResult) -> Mismatch | None:
    """Kueue admitted the TrainJob and no override of its own ever arrived. Any other failure is one rule's business."""
    if trial.outcome != "violated" or not any(_UNPLACED.matches(each.step, "", each.seen) for each in trial.findings):
        return None
    if any(moment.kind == "TrainJob" and moment.state == "active" for moment in trial.timeline):
        summary = (
            "Kueue starts queued TrainJobs without their placement: no flavor's labels or tolerations reach the Pods."
        )
    else:
        summary = "Kueue admits queued TrainJobs and charges their quota, and they never start."
    return Mismatch(summary=summary, working_pairs=catalogue()["working_pairs"])
