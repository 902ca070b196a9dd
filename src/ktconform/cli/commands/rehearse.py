"""`ktconform rehearse`: what an upgrade does to the user's own jobs."""

import argparse
import re
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ktconform.cli.cluster_options import add_candidate_arguments, scale_factor
from ktconform.cli.commands import Commands
from ktconform.cli.console import say
from ktconform.errors import BadInput

if TYPE_CHECKING:
    from ktconform.rehearsal.inputs.inventory import Inventory
    from ktconform.rehearsal.request import Request
    from ktconform.releases.installs import Source
    from ktconform.spec.versions import Releases

_OUT = Path("ktconform-out")
_EXAMPLE = """\
example:
  ktconform rehearse --from kueue=v0.15.0,trainer=v2.1.0 --to kueue=v0.19.2,trainer=v2.4.0 export.yaml config.yaml

exit codes:
  0  safe
  1  something is broken, or the new release refuses the configuration
  2  bad input; nothing was started
  3  inconclusive: a gap could hide harm, or nothing could be rehearsed"""


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "rehearse",
        help="rehearse an upgrade with your own jobs",
        description="Rebuilds your jobs on a local cluster, upgrades it, disturbs each job and says what breaks.\n"
        "With no input, it rehearses a small sample.",
        epilog=_EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument_group("input").add_argument
    add("files", nargs="*", metavar="FILE_OR_FOLDER", help="a repository, dumps, manifests or Helm values; - is stdin")
    add("--context", metavar="C", help="also export the jobs of this kubeconfig context, read-only")
    add("--kubeconfig", metavar="F", help="where to find that context")
    add("-n", "--namespace", type=_namespace, default="", metavar="NS", help="for objects that name none")
    add("--to-config", metavar="FILE", help="the new configuration, queues, flavors or runtimes; a folder too")
    add = parser.add_argument_group("the upgrade").add_argument
    add("--from", dest="old", metavar="kueue=V,trainer=V", help="the releases now, if the input lacks them; or V none")
    add("--to", dest="new", metavar="kueue=V,trainer=V", help="the new ones; one that is left out stays as it is")
    add("--order", choices=["kueue-first", "trainer-first"], default="kueue-first", help="default: %(default)s")
    add("--interval", action="store_true", help="also disturb the jobs between the two upgrades")
    add("--rollback", action="store_true", help="also go back to the old releases, and disturb the jobs then")
    add("--no-remedy", action="store_true", help="do not look for steps that make the upgrade safe")
    add("--no-contention", action="store_true", help="do not compare who is admitted and preempted")
    add("--kubernetes", metavar="V", help="the Kubernetes release, such as 1.34")
    add("--timeout-scale", type=scale_factor, default=1.0, metavar="N", help="stretch every wait N times")
    add_candidate_arguments(parser, "What to upgrade to, in place of the release that --to names.")
    add = parser.add_argument_group("output").add_argument
    add("--accept", action="append", default=[], metavar="GAP", help="answer in spite of this gap; may be repeated")
    add("--out", type=Path, metavar="DIR", help=f"default: {_OUT}")
    add = parser.add_argument_group("instead of rehearsing").add_mutually_exclusive_group().add_argument
    add("--dry-run", action="store_true", help="read the input and print what would be rehearsed")
    add("--show", type=Path, metavar="RECORD", help="print a rehearsal.json again; with --out, write its pages too")
    add("--schema", action="store_true", help="print the JSON Schema of rehearsal.json")


def _namespace(text: str) -> str:
    if text and not re.fullmatch(r"[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?", text):
        raise argparse.ArgumentTypeError("a namespace is made of lower-case letters, digits and -")
    return text


def execute(arguments: argparse.Namespace) -> int:
    from ktconform.files import claimed_folder
    from ktconform.rehearsal.model import FILE, Rehearsal
    from ktconform.rehearsal.plan.world import plan
    from ktconform.rehearsal.render import outputs, preview, terminal
    from ktconform.report import schema
    from ktconform.report.screen import emit

    if arguments.schema:
        emit(schema.render(Rehearsal, FILE))
    elif arguments.show:
        rehearsal = outputs.load(arguments.show)
        if arguments.out:
            with claimed_folder(arguments.out, outputs.RESULTS):
                outputs.write_all(rehearsal, arguments.out)
        terminal.show(rehearsal, arguments.out)
    elif arguments.dry_run:
        request, inventory = _read(arguments)
        preview.show(request, inventory, plan(inventory, request.old))
    else:
        return _rehearse(arguments, arguments.out or _OUT)
    return 0


def _rehearse(arguments: argparse.Namespace, out: Path) -> int:
    from ktconform.files import claimed_folder
    from ktconform.rehearsal.conduct import rehearse
    from ktconform.rehearsal.judge.answer import answer
    from ktconform.rehearsal.render import outputs, terminal

    with ExitStack() as stack:
        # Bad input must not leave the last answer looking like its own, and makes no new folder either.
        if existed := out.exists():
            stack.enter_context(claimed_folder(out, outputs.RESULTS))
        request, inventory = _read(arguments)
        if not existed:
            stack.enter_context(claimed_folder(out, outputs.RESULTS))
        rehearsal = rehearse(request, inventory, inventory.new.settings if inventory.new else None, say)
        # Helm values that a chart ignores join the record last, and belong in the headline too.
        rehearsal.answer = answer(rehearsal)
        outputs.write_all(rehearsal, out)
    say("")
    terminal.show(rehearsal, out)
    return rehearsal.answer.exit_code


def _read(arguments: argparse.Namespace) -> tuple["Request", "Inventory"]:
    from ktconform.rehearsal.gaps import accepted
    from ktconform.rehearsal.inputs.inventory import read_settings
    from ktconform.rehearsal.plan import trials
    from ktconform.rehearsal.request import SAMPLE_FROM, Request, between, pairs, shown
    from ktconform.releases.catalogue import kubernetes_release

    kubernetes, gaps = kubernetes_release(arguments.kubernetes), accepted(arguments.accept)
    old_text = SAMPLE_FROM if arguments.old is None and not _has_input(arguments) else arguments.old
    given = {} if old_text is None else pairs("--from", old_text)
    inventory = _inventory(arguments, given)
    running = _running(inventory, given, {} if arguments.new is None else pairs("--to", arguments.new))
    stays = arguments.new is None and arguments.to_config is not None and _has_input(arguments)
    old, new = between(running, ",".join(map("=".join, running.items())) if stays else arguments.new)
    request = Request(
        old,
        new,
        kubernetes,
        order=arguments.order,
        interval=arguments.interval,
        rollback=arguments.rollback,
        remedy=not arguments.no_remedy,
        timeout_scale=arguments.timeout_scale,
        accepted=gaps,
        contention=not arguments.no_contention,
        candidates=_candidates(arguments, new),
    )
    if request.interval and (not request.upgraded or len(request.steps()) < 2):
        raise BadInput("--interval: there is none, unless both Kueue and Trainer or JobSet are upgraded")
    inventory.settings = inventory.settings.on(old, say)
    if arguments.to_config is not None:
        settings = read_settings(arguments.to_config, inventory, shown(new), say)
        request = replace(request, reconfigured=frozenset(name for name, each in settings.items() if each.is_given))
    trials.add(inventory, old, say)
    return request, inventory


def _candidates(arguments: argparse.Namespace, new: "Releases") -> dict[str, "Source"]:
    from ktconform.rehearsal.request import pairs
    from ktconform.releases.images import Reference
    from ktconform.releases.installs import Source

    found, named = {}, pairs("--to", arguments.new) if arguments.new else {}
    for name, version in new.items():
        binary, image, manifests = (
            getattr(arguments, f"{name}_{part}", None) for part in ("binary", "image", "manifests")
        )
        if binary or image or manifests:
            if not (version and name in named):
                raise BadInput(f"a candidate for {name} needs the release that it is to be, as in --to {name}=V")
            if image:
                Reference.parse(image)
            found[name] = Source(name, version, binary, image or "", manifests)
    return found


def _running(inventory: "Inventory", given: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    """The releases that run now: those that `--from` gives, and then those that the input shows."""
    from ktconform.rehearsal.inputs import versions
    from ktconform.spec.versions import TITLES

    found = {}
    for name, settings in inventory.settings.items():
        if name not in given:
            for release, evidence in versions.evidence(settings)[:1]:
                say(f"From {TITLES[name]} {release}, as {evidence} that release")
                found[name] = str(release)
    wanted = [name for name, release in new.items() if release != "none"]
    return found | given if given else versions.completed(found, inventory.settings, inventory.objects, wanted)


def _has_input(arguments: argparse.Namespace) -> bool:
    return bool(arguments.files) or arguments.context is not None or arguments.kubeconfig is not None


def _inventory(arguments: argparse.Namespace, releases: dict[str, str]) -> "Inventory":
    from ktconform.kube.access import Access
    from ktconform.kube.api import Api
    from ktconform.kube.kubeconfig import default_location
    from ktconform.layout import MANIFESTS
    from ktconform.rehearsal.inputs import live
    from ktconform.rehearsal.inputs.inventory import Inventory
    from ktconform.rehearsal.inputs.sources import Text, texts

    if not _has_input(arguments):
        sample = MANIFESTS / "sample-production.yaml"
        say(f"No input was given, so this is the sample production, {sample}")
        return Inventory().read([Text("the sample production", sample.read_text())])
    if not releases and (absent := [name for name in arguments.files if name != "-" and not Path(name).exists()]):
        raise BadInput(f"{absent[0]}: cannot read it, as it is not there, and no --from says which releases run now")
    inventory = Inventory(arguments.namespace).gather(texts(arguments.files, say))
    if arguments.context is not None or arguments.kubeconfig is not None:
        api = Api(Access(arguments.kubeconfig or default_location(), arguments.context or ""))
        say(f"Reading from context {arguments.context}; nothing is written there")
        live.export(api, arguments.context, inventory)
    return inventory.render(releases, say)
