"""Invented reports, for testing what is drawn from one."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

from ktconform.language.suite import load_spec
from ktconform.report.model import Component, Finding, Known, Moment, Report, ScenarioResult, StepRecord, Usage
from ktconform.report.site.reference import Reference
from ktconform.spec.model import Phrase, Term

HOSTILE = (
    "<script>window.hacked=1</script></noscript></pre><img src=x onerror=window.hacked=1>\"' ]]> &amp; "
    "[click](http://evil.invalid) ``` | @octocat [bold red] \x1b[2J\x00\x07\r\u202e\ud800"
    "\n::error::forged\n##[error]forged"
)
STEPS = [
    ("Given", 'a queue with 1 CPU of a flavor tainted "pool=spot:NoSchedule"'),
    ("And", 'a TrainJob "train" that requests 1 CPU'),
    ("When", '"train" is changed to tolerate "pool=spot:NoSchedule"'),
    ("Then", 'the Workload of "train" is admitted'),
    ("And", 'the Pods of "train" are running'),
]
DEFECT = Known(label="B1", summary="Stale tolerations are kept", fixed_in="Kueue v0.6.0", reports=["kueue#1304"])
RACE = Known(label="O2", summary="A resumed job keeps its old selector", racy=True)


def steps(failing=None):
    def status(index):
        return "passed" if failing is None or index < failing else "failed" if index == failing else "not-run"

    return [
        StepRecord(keyword=keyword, text=text, line=13 + index, status=status(index))
        for index, (keyword, text) in enumerate(STEPS)
    ]


def finding(**fields):
    usual = {"step": STEPS[3][1], "line": 16, "object": "Workload tol-02/train-5d1f0", "at": 30.7, "waited": 30.0}
    return Finding(**{**usual, "expected": "admitted", "seen": "pending: untolerated taint", **fields})


def timeline():
    changes = [
        (0.10, "TrainJob", "train", "suspended", ""),
        (0.14, "JobSet", "train", "suspended", ""),
        (0.18, "Workload", "train-5d1f0", "pending", ""),
        (0.25, "Workload", "train-5d1f0", "pending", "untolerated taint"),
        (0.70, "TrainJob", "train", "suspended", "tolerations changed"),
    ]
    return [Moment(at=at, kind=kind, name=name, state=state, note=note) for at, kind, name, state, note in changes]


def scenario(name="TOL-02/matching", outcome="passed", **fields):
    usual = {
        "requirement": name.partition("/")[0],
        "title": "A matching toleration gets the job admitted",
        "rule": "Changing the tolerations of a waiting job retries its admission",
        "feature": "Toleration changes",
        "file": "features/kueue/tolerations.feature",
        "line": 12,
        "seconds": 0.8,
        "sources": ["kueue#1304"],
    }
    if outcome == "passed":
        usual |= {"steps": steps(), "timeline": timeline()}
    elif outcome in ("violated", "known-violation", "not-implemented"):
        usual |= {
            "steps": steps(failing=3),
            "timeline": timeline(),
            "findings": [finding(known=DEFECT if outcome == "known-violation" else None)],
            "health": "controllers ready throughout, no API errors, no watch gaps",
            "evidence": f"evidence/{name}",
            "manifests": [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tol-02", "uid": "1"}}],
        }
    else:
        reasons = {"skipped": "it needs real containers", "not-applicable": "it needs Kueue from v0.20.0"}
        usual |= {"reason": reasons.get(outcome, "the API server stopped answering")}
    return ScenarioResult(id=name, outcome=outcome, **{**usual, **fields})


def report(*scenarios, kueue="v0.19.2", trainer="v2.4.0", **fields):
    releases = {"kueue": kueue, "trainer": trainer, "jobset": "v0.13.0", "kubernetes": "v1.34.3"}
    usual = {
        "cluster": "local",
        "seconds": 100.0,
        "components": [Component(name=name, claimed=claimed) for name, claimed in releases.items()],
        "usage": Usage(suite_cpu_seconds=20.0, cluster_cpu_seconds=150.0, cores=2),
        "rerun": ["--kueue", kueue],
    }
    return Report(format=1, scenarios=list(scenarios), **{**usual, **fields})


def mixed(**fields):
    """One scenario of each outcome, and a race that did not show."""
    return report(
        scenario("TOL-02/unrelated"),
        scenario("TOL-02/matching", "violated"),
        scenario("TOL-03/stale", "known-violation", title="A preempted job forgets the flavor's tolerations"),
        scenario("RUN-01/logs", "skipped"),
        scenario("RUN-02/outage", "could-not-test"),
        scenario("NEW-01/future", "not-applicable"),
        scenario("OWN-11/proposed", "not-implemented"),
        scenario("SEL-01/race", known_not_seen=[RACE]),
        **fields,
    )


def profiled(kueue=("passed", "passed"), topology=("passed", "passed"), kinds=(), **fields):
    """A run of a suite with three profiles, of two scenarios each. `kinds` is outside the default run."""
    parts = [("kueue", "TOL-01", kueue, ""), ("topology", "TAS-01", topology, ""), ("kinds", "KND-01", kinds, "builds")]
    results = [
        scenario(f"{rule}/{slug}", outcome, profile=name)
        for name, rule, outcomes, _ in parts
        for slug, outcome in zip("ab", outcomes, strict=False)
    ]
    profiles = [{"name": name, "needs": needs, "size": 2, "requirements": [rule]} for name, rule, _, needs in parts]
    return report(*results, profiles=profiles, **fields)


def large(size):
    outcomes = ["violated", "known-violation", "skipped", "not-applicable", *["passed"] * 6]
    return report(*(scenario(f"BIG-{n // 5:02}/case-{n}", outcomes[n % len(outcomes)]) for n in range(size)))


def hostile():
    """Hostile text in every field that holds text."""
    text = HOSTILE
    known = Known(label=text, summary=text, releases=text, fixed_in=text, reports=[text])
    fields = {
        **dict.fromkeys(["requirement", "title", "rule", "feature", "file", "reason", "health", "evidence"], text),
        "profile": text,
        "aliases": [text],
        "sources": [text],
        "known_not_seen": [known],
        "steps": [StepRecord(keyword=text, text=text, table=[[text]], status="failed")],
        "findings": [Finding(step=text, object=text, expected=text, seen=text, at=1.0, known=known)],
        "timeline": [Moment(at=0.5, kind=text, name=text, state=text, note=text)],
        "manifests": [{text: text}],
    }
    outcomes = ["violated", "known-violation", "could-not-test", "skipped", "passed"]
    return report(
        *(scenario(f"{outcome}{text}", outcome, **fields) for outcome in outcomes),
        **dict.fromkeys(["ktconform", "started", "cluster", "dialect"], text),
        components=[
            Component(name=name, claimed=text, observed=text + "1", origin=text, newer_than_known=True)
            for name in ("kueue", "trainer", text)
        ],
        selection={"only": [text], "profiles": [text]},
        profiles=[{"name": name, "covers": text, "needs": text, "size": 9} for name in (text, text + "2")],
        baseline={"path": text, "scenarios": {}},
        mismatch={"summary": text, "working_pairs": [text]},
        problems=[{"part": text, "cause": text, "log": text}],
        crashes=[{"controller": text, "trace": text, "scenario": text}],
        rerun=[text],
    )


def assert_inert(markdown):
    """Rendered, the Markdown shows HOSTILE as text, and has no element or link that came from it."""
    html = MarkdownIt("commonmark").enable("table").render(markdown)
    assert "&lt;script&gt;window.hacked=1" in html
    assert not re.search(r'<(script|img)|</noscript|href="(?!https://github.com/)|[\x00-\x08\x0b-\x1f]', html)
    assert "@octocat" not in re.sub(r"<code.*?</code>", "", html, flags=re.DOTALL)


def spec():
    return load_spec(Path(__file__).with_name("features"))


def reference():
    phrases = [
        Phrase("the Workload of {job} is {state}", r'the Workload of "\w+" is \w+', "Waits for the state.", "checks"),
        Phrase("a queue with:", "a queue with:", "Creates a `ClusterQueue`.", "set-up", takes_table=True),
    ]
    return Reference(spec(), phrases, [Term("state", "admitted", "It has quota, and has passed every check.")])
