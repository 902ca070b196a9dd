"""`ktconform prove`: show that each requirement can fail."""

import argparse
import time
from contextlib import ExitStack
from pathlib import Path

from ktconform.cli import cluster_options
from ktconform.cli.commands import Commands
from ktconform.cli.commands.run import add_profile_flag, default_workers, worker_count
from ktconform.cli.console import complain, say
from ktconform.errors import BadInput, Outage

RESULTS = ("proof.json", "proof-evidence")
READ_ONLY_FLAGS = ("--list",)
_PROGRESS_LINES = 10


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "prove",
        help="show that each requirement can fail, on a real release or under a planted fault",
        description="Runs each requirement's witnesses on local clusters of its own. Exit code: 0 every witness held, "
        "1 one did not or a founding requirement has none, 2 bad input, 3 something could not be tested.",
    )
    add = parser.add_argument
    add("--only", action="append", metavar="ID,...", help="requirements, by id or prefix, such as TOL-02,PAR,founding")
    add_profile_flag(parser)
    add(
        "--on", action="append", metavar="SET,...", help="release sets: default, older, previous, oldest (default: all)"
    )
    add("--list", action="store_true", help="say what the witnesses are, and run nothing")
    add("--out", type=Path, default=Path("ktconform-out"), metavar="DIR", help="for proof.json; default: %(default)s")
    add(
        "--workers",
        type=worker_count,
        default=default_workers("proof"),
        metavar="N",
        help="scenarios at once (default: %(default)s)",
    )
    add(
        "--timeout-scale",
        type=cluster_options.scale_factor,
        default=1.0,
        metavar="N",
        help="stretch every wait N times",
    )


def _words(given: list[str] | None, flag: str) -> list[str]:
    words = [word.strip() for each in given or () for word in each.split(",") if word.strip()]
    if given and not words:
        raise BadInput(f"{flag} names nothing")
    return words


def execute(arguments: argparse.Namespace) -> int:
    with ExitStack() as held:
        return _prove(arguments, held)


def _prove(arguments: argparse.Namespace, held: ExitStack) -> int:
    from ktconform.files import claimed_folder
    from ktconform.language.suite import load_spec
    from ktconform.observe.timeouts import Timeouts
    from ktconform.proof import faults, judgement, outputs
    from ktconform.proof.trials import Bench, trials_of
    from ktconform.proof.witnesses import gather, release_sets, title_of
    from ktconform.spec import profiles, selection
    from ktconform.text import printable

    sets = _words(arguments.on, "--on") or list(release_sets())
    if unknown := [name for name in sets if name not in release_sets()]:
        raise BadInput(f"--on: no release set is called {unknown[0]!r}; choose from {', '.join(release_sets())}")
    spec = load_spec()
    selected = selection.choose(spec, _words(arguments.only, "--only"), profiles.resolve(arguments.profile))
    chosen = dict.fromkeys(each.requirement for each in selected)
    witnesses = [each for each in gather(spec, faults.load(), sets) if each.scenario.requirement in chosen]
    if arguments.list:
        for name in chosen:
            print(
                "\n".join(str(each) for each in witnesses if each.scenario.requirement == name) or f"{name} has none."
            )
        return 0
    out, began = held.enter_context(claimed_folder(arguments.out, RESULTS)), time.monotonic()
    sound = [each for each in witnesses if not each.flaw]
    total = len(trials_of(sound))

    def tell(done: int) -> None:
        if done * _PROGRESS_LINES // total > (done - 1) * _PROGRESS_LINES // total:
            say(f"{done}/{total} trials")

    bench, problems = Bench(Timeouts(arguments.timeout_scale), arguments.workers, say, tell), []
    try:
        for name in release_sets():
            if here := [each for each in sound if each.releases == name]:
                say(f"{title_of(name)}: {len(here)} to show")
                bench.run(name, here)
    except Outage as outage:
        complain(str(outage), outage.log)
        problems.append(str(outage))
    except KeyboardInterrupt:
        problems.append("the run was interrupted")
    results = {trial: each.result for trial, each in bench.conclusions.items()}
    proof = judgement.judge([spec.requirements[name] for name in chosen], witnesses, results)
    proof.problems, proof.seconds = problems, round(time.monotonic() - began, 1)
    print(printable("\n".join(outputs.lines(proof))))
    outputs.keep(proof, witnesses, bench.conclusions, out)
    return proof.exit_code
