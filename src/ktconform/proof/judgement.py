"""From the trials to what has been proved."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from ktconform.proof.trials import Trial, green_trial, red_trial
from ktconform.proof.witnesses import Witness, title_of
from ktconform.report.model import Finding, ScenarioResult
from ktconform.spec.model import Requirement

Standing = Literal["shown", "failed", "could-not-test"]


class Showing(BaseModel):
    """What became of one witness."""

    requirement: str
    scenario: str
    sort: str
    releases: str
    description: str
    standing: Standing
    detail: str
    """Where it broke and what was seen, or why that does not count."""


class Proof(BaseModel):
    format: Literal[1] = 1
    requirements: list[str]
    founding: list[str]
    witnesses: list[Showing]
    problems: list[str] = []
    seconds: float = 0.0

    def standing(self, standing: Standing) -> list[Showing]:
        return [each for each in self.witnesses if each.standing == standing]

    @property
    def proved(self) -> list[str]:
        shown = {each.requirement for each in self.standing("shown")}
        return [name for name in self.requirements if name in shown]

    @property
    def without_witness(self) -> list[str]:
        witnessed = {each.requirement for each in self.witnesses}
        return [name for name in self.requirements if name not in witnessed]

    @property
    def exit_code(self) -> int:
        if self.standing("failed") or set(self.founding) & set(self.without_witness):
            return 1
        return 3 if self.problems or self.standing("could-not-test") or not self.proved else 0


def judge(rules: Sequence[Requirement], witnesses: Sequence[Witness], results: Mapping[Trial, ScenarioResult]) -> Proof:
    showings = []
    for each in witnesses:
        standing, detail = _standing(each, results)
        showings.append(
            Showing(
                requirement=each.scenario.requirement,
                scenario=each.scenario.id,
                sort=each.sort,
                releases=title_of(each.releases),
                description=str(each),
                standing=standing,
                detail=detail,
            )
        )
    founding = [rule.id for rule in rules if rule.founding]
    return Proof(requirements=[rule.id for rule in rules], founding=founding, witnesses=showings)


def _standing(witness: Witness, results: Mapping[Trial, ScenarioResult]) -> tuple[Standing, str]:
    """Judges one witness. A result has findings only if every controller was seen to work afterwards."""
    if witness.flaw:
        return "failed", witness.flaw
    ran = []
    for trial in filter(None, (red_trial(witness), green_trial(witness))):
        result = results.get(trial)
        if not result or result.outcome == "could-not-test":
            return "could-not-test", result.reason if result else "it never ran"
        ran.append(result)
    red, *control = ran
    if control and control[0].outcome != "passed":
        how = "with the behaviour supplied" if witness.sort == "supplied" else "without the fault"
        return "failed", f"it does not pass {how}: {_told(control[0].findings)}"
    if not red.findings:
        return "failed", "it passed, and should have broken"
    if shown := [each for each in red.findings if witness.is_shown_by(each)]:
        return "shown", _told(shown)
    return "failed", f"it broke in another way than recorded: {_told(red.findings)}"


def _told(findings: Sequence[Finding]) -> str:
    return "; ".join(f"at {each.invariant or repr(each.step)}, saw {each.seen}" for each in findings)
