"""What the controllers' logs say about a run: the lines that name a scenario, and panics."""

import re
from collections.abc import Mapping
from pathlib import Path

from ktconform.model.controllers import CONTROLLER_TABLE
from ktconform.report.model import Crash, ScenarioResult
from ktconform.spec.versions import TITLES

_NAMESPACE = re.compile(r"kt-[a-z0-9-]{1,13}-[0-9a-f]{6}")
_FATAL = ("panic: ", "fatal error: ")
_RECOVERED = "Observed a panic"
_TRACE_LINES = 40
_LINES_KEPT = 300


def scan(logs: Mapping[str, Path], scenarios: Mapping[str, str]) -> tuple[dict[str, dict[str, str]], list[Crash]]:
    """Finds each scenario's log lines, by file name, and any panics. `scenarios` gives each namespace's."""
    found: dict[str, dict[str, list[str]]] = {}
    crashes: dict[tuple[str, str], Crash] = {}
    names = {TITLES[name]: name for name in CONTROLLER_TABLE}
    for part, path in logs.items():
        title, _, worker = part.partition(" on ")
        name = names.get(title, "")
        file = "-".join([*worker.split(), f"{name}.log"])
        lines = path.read_text(errors="replace").splitlines() if name and path.is_file() else []
        for number, line in enumerate(lines):
            named = _NAMESPACE.search(line)
            scenario = scenarios.get(named[0], "") if named else ""
            if scenario:
                found.setdefault(scenario, {}).setdefault(file, []).append(line)
            if line.startswith(_FATAL) or _RECOVERED in line:
                trace = line.replace("\\n", "\n").replace("\\t", "\t").splitlines()
                trace = trace if len(trace) > 1 else lines[number : number + _TRACE_LINES]
                crash = Crash(controller=name, trace="\n".join(trace[:_TRACE_LINES]), scenario=scenario)
                crashes.setdefault((name, scenario), crash)
    files = {
        scenario: {file: "\n".join(lines[-_LINES_KEPT:]) + "\n" for file, lines in by_file.items()}
        for scenario, by_file in found.items()
    }
    return files, list(crashes.values())


def unexcused(crashes: list[Crash], results: Mapping[str, ScenarioResult]) -> list[Crash]:
    """The panics, but for one that a controller recovered from and that is itself its scenario's known violation."""

    def is_known(crash: Crash) -> bool:
        findings = results[crash.scenario].findings if crash.scenario in results else []
        return _RECOVERED in crash.trace and any(each.known and "panic: " in each.seen for each in findings)

    return [each for each in crashes if not is_known(each)]
