"""Cucumber's JSON format, for BDD tooling.

It has no word for a known violation, so any step that broke is `failed`, and the tag `@outcome-...` tells them apart.
Only a scenario that passed has steps that all passed.
"""

import json
from collections import defaultdict
from typing import Any

from ktconform.report import account, words
from ktconform.report.escape import plain
from ktconform.report.model import Outcome, Report, ScenarioResult, StepRecord

_STATUS: dict[Outcome, str] = {
    "passed": "passed",
    "violated": "failed",
    "known-violation": "failed",
    "could-not-test": "failed",
    "not-implemented": "pending",
    "not-applicable": "skipped",
    "skipped": "skipped",
}


def render(report: Report) -> str:
    features = defaultdict(list)
    for result in report.scenarios:
        features[plain(result.file or result.requirement), plain(result.feature)].append(_scenario(report, result))
    document = [
        {"keyword": "Feature", "id": uri, "uri": uri, "name": name or uri, "line": 1, "elements": scenarios}
        for (uri, name), scenarios in features.items()
    ]
    return json.dumps(document) + "\n"


def _scenario(report: Report, result: ScenarioResult) -> dict[str, Any]:
    status = _STATUS[result.outcome]
    ending = {"status": status}
    if status != "passed":
        ending["error_message"] = plain(account.text(report, result))
    shown = {"passed": {"status": "passed"}, "failed": ending, "not-run": {"status": "skipped"}}
    steps = [_step(step, shown[step.status]) for step in result.steps]
    if not steps or (status != "passed" and all(step["result"]["status"] != status for step in steps)):
        # An invariant broke, or the environment did, so no written step carries the outcome.
        text = words.OUTCOMES[result.outcome] if status == "passed" else account.headline(result)
        steps.append(_step(StepRecord(keyword="*", text=text, line=result.line), ending))
    # Steps are not timed one by one, and tools add up their nanoseconds.
    steps[0]["result"]["duration"] = int(min(result.seconds, 1e9) * 1e9)
    profile = [f"profile-{result.profile}"] if result.profile else []
    tags = dict.fromkeys([result.requirement, result.id, f"outcome-{result.outcome}", *profile])
    return {
        "keyword": "Scenario",
        "type": "scenario",
        "id": plain(result.id),
        "name": plain(result.title),
        "description": plain(result.reason or result.rule),
        "line": result.line or 1,
        "tags": [{"name": f"@{plain(tag)}", "line": result.line or 1} for tag in tags],
        "steps": steps,
    }


def _step(step: StepRecord, result: dict[str, str]) -> dict[str, Any]:
    table = {"rows": [{"cells": list(map(plain, row))} for row in step.table]} if step.table else {}
    written = {"keyword": f"{plain(step.keyword)} ", "name": plain(step.text), "line": step.line or 1}
    doc_string = {"doc_string": {"value": plain(step.doc_string), "line": step.line + 1}} if step.doc_string else {}
    return {**written, **table, **doc_string, "result": dict(result)}
