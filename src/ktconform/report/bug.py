"""A draft of an upstream bug report, for one scenario that broke."""

from collections.abc import Iterator

import yaml

from ktconform.errors import BadInput
from ktconform.layout import MANIFESTS
from ktconform.report import account, reproduction, script, words
from ktconform.report.escape import markdown, markdown_block, markdown_code
from ktconform.report.formats.markdown import folded, link
from ktconform.report.model import Report, ScenarioResult, Setup, Transcript

_BROKEN = ("violated", "known-violation")
_NO_SCHEDULER = "No scheduler has the Pods' `schedulerName`, so they need no node and pull no image."
_WRAPPER_KIND = MANIFESTS / "wrapper-kind.yaml"


def choose(report: Report, name: str | None) -> ScenarioResult:
    """Picks a scenario by its id, or a requirement's gravest. With no id, just one requirement must have broken."""
    if name is None:
        named = [each for each in report.scenarios if each.outcome == "violated"] or report.scenarios
    else:
        named = [each for each in report.scenarios if name.lower() in _names(each)]
        if not named:
            raise BadInput(f"it has no scenario or requirement called {name!r}")
    broken = [each for each in named if each.outcome in _BROKEN]
    if not broken:
        outcomes = ", ".join(dict.fromkeys(words.OUTCOMES[each.outcome] for each in named))
        raise BadInput(f"{name} is no violation ({outcomes})" if name else "it has no violation")
    if len({each.requirement for each in broken}) > 1:
        raise BadInput(f"name one of the scenarios that broke: {words.some([each.id for each in broken], 20)}")
    return min(broken, key=lambda each: each.outcome != "violated")


def others(report: Report, result: ScenarioResult) -> list[ScenarioResult]:
    """One scenario for each further defect of the same requirement, which needs a draft of its own."""
    broken = (each for each in report.scenarios if each.requirement == result.requirement and each.outcome in _BROKEN)
    by_title = {_title(each): each for each in reversed(list(broken)) if _title(each) != _title(result)}
    return list(reversed(by_title.values()))


def draft(report: Report, result: ScenarioResult) -> str:
    """A bug report in Markdown, under the headings of the Kubernetes projects' template."""
    result = reproduction.renamed(result)
    sections = {
        "What happened": _happened(report, result),
        "What you expected to happen": _expected(result),
        "How to reproduce it": _reproduce(report, result),
        "Environment": _environment(report),
    }
    blocks = [f"# {markdown(_title(result))}", *_already_known(result)]
    if more := [f"{markdown_code(each.id)} ({markdown(_title(each), 200)})" for each in others(report, result)]:
        blocks.append(f"> This is {markdown_code(result.id)}. The same rule also broke in {words.some(more, 5)}.")
    for heading, body in sections.items():
        blocks += [f"## {heading}", *body]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _names(result: ScenarioResult) -> set[str]:
    return {name.lower() for name in (result.id, result.requirement, *result.aliases)}


def _title(result: ScenarioResult) -> str:
    known = next((finding.known for finding in account.findings_of(result)), None)
    return known.summary if known else f"Does not hold: {result.title}"


def _already_known(result: ScenarioResult) -> Iterator[str]:
    for known in {each.known.summary: each.known for each in result.findings if each.known}.values():
        if known.reports:
            yield f"> Already reported in {', '.join(map(link, known.reports))}. Add to that, rather than file again."
        if known.fixed_in:
            yield f"> {markdown(words.sentence(words.fix(known)))}"
        if known.racy:
            yield "> This is a race, and shows on some runs only."


def _happened(report: Report, result: ScenarioResult) -> Iterator[str]:
    for finding in account.findings_of(result):
        place = f"The invariant {finding.invariant}" if finding.invariant else account.step_of(result, finding)
        waited = f" (after waiting {words.seconds(finding.waited)})" if finding.waited else ""
        lines = [("object", finding.object), ("expected", finding.expected), ("seen", finding.seen + waited)]
        yield f"{markdown(place) if finding.invariant else markdown_code(place)} did not hold:"
        yield markdown_block("\n".join(f"{label:<9} {text}" for label, text in lines if text))
    if not result.findings:
        yield markdown(words.sentence(account.headline(result)))
    if result.logged:
        yield "The controllers logged:"
        yield markdown_block("\n".join(result.logged))
    if result.health:
        yield f"The cluster at the time: {markdown(result.health)}"
    for crash in report.crashes:
        if crash.scenario == result.id:
            yield f"{markdown(words.title_of(crash.controller))} panicked:\n\n{markdown_block(crash.trace)}"
    if result.timeline:
        yield folded("Every change, in order", markdown_block("\n".join(map(words.moment, result.timeline))))


def _expected(result: ScenarioResult) -> Iterator[str]:
    yield markdown(words.sentence(result.rule or result.title))
    if result.sources:
        yield f"See {', '.join(map(link, result.sources))}."
    if result.ours:
        yield "We found no upstream promise of this, so it may be a request rather than a bug."


def _reproduce(report: Report, result: ScenarioResult) -> Iterator[str]:
    if result.steps:
        steps = [step for step in result.steps if step.status != "not-run"] or result.steps
        yield markdown_block("\n".join([f"Scenario: {result.title}", *words.step_lines(steps)]), "gherkin")
    if result.transcript and result.transcript.requests:
        yield from _by_script(result, result.transcript)
    elif result.manifests:
        yield "These are the objects that the steps create, in order. Any later change to them is in the steps."
        manifests = reproduction.manifests(result)
        yield markdown_block(manifests, "yaml")
        if "schedulerName: ktconform" in manifests:
            yield _NO_SCHEDULER
    yield f"Or let ktconform do it:\n\n{markdown_block(words.rerun(report, result.id), 'sh')}"


def _by_script(result: ScenarioResult, transcript: Transcript) -> Iterator[str]:
    yield from _prerequisites(transcript.setup)
    if any(each.get("kind") == "Wrapper" for each in result.manifests):
        kind = markdown_block(_WRAPPER_KIND.read_text(encoding="utf-8"), "yaml")
        yield folded("Apply this first: a kind of job that no controller runs", kind)
    text = script.render(result, transcript)
    ending = "says whether the defect showed" if script.judges(result, transcript) else "prints the objects to compare"
    yield f"This script needs only kubectl, and a cluster that you can spare. At the end it {ending}."
    yield markdown_block(text, "sh")
    if "schedulerName: ktconform" in text:
        yield _NO_SCHEDULER
    if removal := script.clean_up(transcript):
        yield f"To clean up, or before you run it again:\n\n{markdown_block(removal, 'sh')}"


def _prerequisites(setup: Setup) -> Iterator[str]:
    if setup.settings:
        yield f"Kueue must be configured {markdown(words.listed(setup.settings))}."
    if setup.kueue_config or setup.frameworks_on or setup.frameworks_off:
        yield "Make these changes to the ConfigMap `kueue-manager-config`, and restart Kueue:"
        notes = [f"# Add {name} to integrations.frameworks." for name in setup.frameworks_on]
        notes += [f"# Remove {name} from integrations.frameworks." for name in setup.frameworks_off]
        changes = [yaml.safe_dump(setup.kueue_config, sort_keys=False)] if setup.kueue_config else []
        yield markdown_block("\n".join([*notes, *changes]), "yaml")
    for name, gates in sorted(setup.gates.items()):
        flag = "--feature-gates=" + ",".join(f"{gate}={str(is_on).lower()}" for gate, is_on in sorted(gates.items()))
        yield f"{markdown(words.title_of(name))} must run with {markdown_code(flag)}."
    if setup.nodes:
        yield "The Nodes are simulated, so [KWOK](https://github.com/kubernetes-sigs/kwok) must run in the cluster."


def _environment(report: Report) -> list[str]:
    lines = [
        markdown(words.release(each)) + (f": {markdown_code(each.origin)}" if each.origin else "")
        for each in report.components
    ]
    if report.cluster:
        local = ", with the controllers as processes and KWOK nodes" if report.cluster == "local" else ""
        lines.append(f"Cluster: {markdown(report.cluster)}{local}")
    if gates := words.gates(report):
        lines.append(f"Feature gates: {markdown_code(gates)}")
    lines.append(f"Found by ktconform {markdown(report.ktconform)}".rstrip())
    config = report.settings.kueue_config
    shown = folded("Kueue's configuration", markdown_block(yaml.safe_dump(config), "yaml")) if config else ""
    return ["\n".join(f"- {line}" for line in lines), shown]
