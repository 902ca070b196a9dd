"""`runbook.sh`: what this upgrade needs, as data, above the steps that every upgrade shares."""

import re
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path

from ktconform.clusters import shipped
from ktconform.kube.objects import name_of
from ktconform.rehearsal import kinds
from ktconform.rehearsal.judge.remedy_plan import RemedyPlan
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.plan.configs import Setup
from ktconform.rehearsal.plan.world import PlannedWorld
from ktconform.rehearsal.request import Request
from ktconform.releases.catalogue import program
from ktconform.report.escape import one_line

FILE = "runbook.sh"
YOUR_TURN = 3
"""The exit code with which it asks for a release to be installed."""

_SHEBANG = "#!/usr/bin/env bash\n"
_NAME = re.compile(r"(?:[a-z0-9][-a-z0-9]*)?/[a-z0-9][-a-z0-9.]*")
_WEBHOOKS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")


def render(
    request: Request, world: PlannedWorld, plan: RemedyPlan, old: Mapping[str, Setup], new: Mapping[str, Setup]
) -> str:
    members = {job.ref: [each.ref for each in (job, *job.stands_for)] for job in world.jobs}

    def with_members(refs: Iterable[Ref]) -> list[Ref]:
        """A name that no cluster would take is left out, so each that remains is one plain word."""
        return [each for ref in refs for each in members.get(ref, [ref]) if _NAME.fullmatch(_id(each))]

    def releases(names: Iterable[str], setups: Mapping[str, Setup]) -> str:
        return "\n".join(f"{name} {setups[name].install.version}" for name in names)

    steps = request.steps("kueue-first")
    tried = [ref for ref in members if ref not in plan.untried]
    data = {
        "RELEASES": " ".join(f"{name}:{old[name].install.version}:{new[name].install.version}" for name in old),
        "RUNNING": releases(old, old),
        "REHEARSED": "\n".join(_id(ref) for ref in with_members(tried) if ref.kind == "TrainJob"),
        "PAUSE": "\n".join(map(_id, with_members(plan.pause))),
        "DELETE": "\n".join(f"{_resource(ref)} {_id(ref)}" for ref in with_members(plan.delete)),
        "CONVERTS": "yes" * bool(plan.patch),
        "NEW_WEBHOOKS": "\n".join(
            f"{name} {each}" for name in old for each in _webhooks(new[name]) if each not in _webhooks(old[name])
        ),
    }
    upgrades: list[str] = []
    rollbacks: list[str] = []
    for number, names in enumerate(steps, 1):
        notes = [text for name in names for text in plan.settings.get(name, ())]
        if number == len(steps):
            notes += ["Apply the changed queues, flavors and runtimes too."] * bool(world.changes)
            notes += ["Merge the corrections of your manifests, as sync resumes after this."] * bool(plan.edits)
        upgrades.append(_call("hand_over", number, releases(names, new), "\n".join(map(one_line, notes))))
        rollbacks.insert(0, _call("roll_back", number, releases(reversed(names), old)))
    images = " ".join(f"{name}) echo {image_name(name)} ;;" for name in old)
    return "\n".join(
        [
            _SHEBANG + "# Written by `ktconform rehearse`. It needs bash, awk and kubectl. See --help.\n",
            *(f"{name}={shlex.quote(value)}" for name, value in data.items()),
            f'\nimage_of() {{ case "$1" in {images} esac; }}',
            "upgrades() {", *upgrades, "}",
            "rollbacks() {", *rollbacks, "}\n",
            Path(__file__).with_name("steps.sh").read_text(),
        ]
    )  # fmt: skip


def with_heading(script: str, heading: str) -> str:
    """The script with a comment at its top."""
    return f"{_SHEBANG}# {one_line(heading)}\n{script.removeprefix(_SHEBANG)}"


def image_name(controller: str) -> str:
    """The last part of its official image's name, which a mirror keeps."""
    return program(controller).image.rpartition("/")[2]


def _call(function: str, *arguments: object) -> str:
    return f"  {function} {shlex.join(map(str, arguments))}"


def _id(ref: Ref) -> str:
    return f"{ref.namespace}/{ref.name}"


def _resource(ref: Ref) -> str:
    plural = re.sub("ys$", "ies", f"{ref.kind.lower()}{'e' * ref.kind.endswith('s')}s")
    return f"{plural}.{kinds.GROUPS[ref.kind]}".rstrip(".")


def _webhooks(setup: Setup) -> list[str]:
    return [f"{obj['kind'].lower()}/{name_of(obj)}" for obj in shipped.of_kind(setup.install.manifests, *_WEBHOOKS)]
