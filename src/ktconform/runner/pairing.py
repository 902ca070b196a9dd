"""Whether Kueue and Trainer can run a TrainJob together, found by trying one before all the others."""

from ktconform.language.subjects import DEFAULT_QUEUE
from ktconform.language.suite import Suite
from ktconform.layout import FEATURES
from ktconform.releases.catalogue import catalogue
from ktconform.report.model import Mismatch, ScenarioResult
from ktconform.spec.model import Scenario, Spec, Symptom
from ktconform.spec.reader import parse_feature

TRIAL = "PAIR-01/first-trainjob"
REASON = "these releases cannot run a queued TrainJob together"
_UNPLACED = Symptom("Kueue's override", "", ("nothing for job",))


def depends_on_it(scenario: Scenario) -> bool:
    """Whether it really creates a TrainJob that goes into a queue."""
    has_default = any(each[:2] == ("LocalQueue", DEFAULT_QUEUE) for each in scenario.creates)
    trainjobs = (each for each in scenario.creates if each.kind == "TrainJob" and not each.tried)
    return scenario.id != TRIAL and any(each.queued or has_default for each in trainjobs)


def with_trial(suite: Suite) -> Suite:
    """Adds our trial of the pair to a user's suite that queues a TrainJob."""
    if TRIAL in suite.spec.scenarios or not any(map(depends_on_it, suite.spec.each_scenario())):
        return suite
    ours = suite.vocabulary.bind([parse_feature(FEATURES / "together" / "pairing.feature", FEATURES)])
    return Suite(Spec((*suite.spec.features, *ours.features)), suite.vocabulary)


def mismatch(trial: ScenarioResult) -> Mismatch | None:
    """The mismatch, if Kueue admitted the TrainJob and no override of its own ever arrived."""
    if trial.outcome != "violated" or not any(_UNPLACED.matches(each.step, "", each.seen) for each in trial.findings):
        return None
    if any(moment.kind == "TrainJob" and moment.state == "active" for moment in trial.timeline):
        summary = (
            "Kueue starts queued TrainJobs without their placement: no flavor's labels or tolerations reach the Pods."
        )
    else:
        summary = "Kueue admits queued TrainJobs and charges their quota, and they never start."
    return Mismatch(summary=summary, working_pairs=catalogue()["working_pairs"])
