"""JUnit XML. A violation is a failure, and trouble with the environment is an error.

The file is red exactly when the exit code is not 0, since some CI servers look at nothing else.
"""

from collections import defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ktconform.report import account, words
from ktconform.report.digest import MISMATCH, Digest
from ktconform.report.escape import one_line, plain
from ktconform.report.model import Report, ScenarioResult

_RUN = "ktconform"
_TOTALS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(report: Report) -> str:
    digest = Digest(report)
    suites: dict[str, list[Element]] = defaultdict(list)
    for result in report.scenarios:
        suites[result.feature or result.requirement].append(_scenario(digest, result))
    if run := _run_cases(digest, [case for cases in suites.values() for case in cases]):
        suites[_RUN] += run
    homes = {result.feature: result.profile for result in report.scenarios}
    shared = {each.name: each.claimed for each in report.components}
    shared |= {f"profile.{each.profile.name}": each.word for each in digest.standings}
    root = Element("testsuites", name=_RUN, time=f"{report.seconds:.3f}")
    for name, cases in suites.items():
        spent = sum(float(case.attrib["time"]) for case in cases)
        suite = SubElement(root, "testsuite", _totals(cases), name=one_line(name), time=f"{spent:.3f}")
        if facts := shared | ({"profile": homes[name]} if homes.get(name) else {}):
            properties = SubElement(suite, "properties")
            for key, value in facts.items():
                SubElement(properties, "property", name=one_line(key), value=one_line(value))
        suite.extend(cases)
    totals = _totals(list(root.iter("testcase")))
    del totals["skipped"]  # Jenkins' schema does not allow it on the root.
    root.attrib.update(totals)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _totals(cases: list[Element]) -> dict[str, str]:
    counted = {name: sum(case.find(tag) is not None for case in cases) for name, tag in _TOTALS.items()}
    return {name: str(number) for name, number in {"tests": len(cases), **counted}.items()}


def _scenario(digest: Digest, result: ScenarioResult) -> Element:
    case = _case(result.requirement, f"{result.id}: {result.title}", result.seconds)
    if result.outcome == "passed":
        return case
    told = account.text(digest.report, result) if result.findings or result.outcome == "could-not-test" else ""
    outcome = "violated in the baseline too" if digest.is_excused(result) else words.OUTCOMES[result.outcome]
    message = f"{outcome}: {account.headline(result)}"
    if digest.fails_the_run(result):
        return _with(case, "failure", message, told, type=result.outcome)
    if result.outcome == "could-not-test":
        return _with(case, "error", message, told, type=result.outcome)
    return _with(case, "skipped", message, told)


def _run_cases(digest: Digest, scenarios: list[Element]) -> list[Element]:
    """What is wrong with the run as a whole."""
    report, verdict = digest.report, digest.verdict
    cases = []
    if report.mismatch:
        advice = [report.mismatch.summary, *(f"These work: {pair}" for pair in report.mismatch.working_pairs)]
        cases.append(_with(_case(_RUN, "mismatched pair"), "failure", MISMATCH, "\n".join(advice), type="mismatch"))
    for number, crash in enumerate(report.crashes, 1):
        panicked = f"{words.title_of(crash.controller)} panicked"
        cases.append(_with(_case(_RUN, f"crash {number}"), "failure", panicked, crash.trace, type="crash"))
    for number, problem in enumerate(report.problems, 1):
        cause = f"{problem.part}: {problem.cause}"
        cases.append(_with(_case(_RUN, f"problem {number}"), "error", cause, problem.log, type="problem"))
    tag = "failure" if verdict.word == "fail" else "error"
    if verdict.exit_code and all(case.find(tag) is None for case in scenarios + cases):
        cases.append(_with(_case(_RUN, "verdict"), tag, digest.conclusion, "", type=verdict.word))
    return cases


def _case(group: str, name: str, seconds: float = 0.0) -> Element:
    return Element("testcase", classname=one_line(group), name=one_line(name), time=f"{seconds:.3f}")


def _with(case: Element, tag: str, message: str, body: str, **attributes: str) -> Element:
    SubElement(case, tag, attributes, message=one_line(message)).text = plain(body) or None
    return case
