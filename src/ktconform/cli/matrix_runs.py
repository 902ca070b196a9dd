"""Running the suite once for each pair of releases, for `ktconform matrix`."""

import contextlib
import itertools
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ktconform.errors import BadInput
from ktconform.files import read_yaml
from ktconform.layout import CLUSTERS
from ktconform.releases.catalogue import NONE, catalogue, parse_release
from ktconform.releases.processes import Processes
from ktconform.report import store
from ktconform.report.model import Component, Problem, Report

RUN = [sys.executable, "-m", "ktconform", "run"]
_CLEAN_UP_SECONDS = 120


@dataclass(frozen=True)
class Pair:
    kueue: str
    trainer: str

    @property
    def folder(self) -> str:
        return f"kueue-{self.kueue}_trainer-{self.trainer}"


def choose_pairs(kueues: Sequence[str], trainers: Sequence[str], named: Sequence[str]) -> list[Pair]:
    """Pairs each Kueue with each Trainer, then adds the named pairs. An axis left out is the default release."""
    if not (kueues or trainers or named):
        return [Pair(**pair) for pair in read_yaml(CLUSTERS / "matrix.yaml")]
    default = catalogue()["default"]
    crossed = itertools.product(kueues or [default["kueue"]], trainers or [default["trainer"]])
    given = [*(crossed if kueues or trainers else ()), *map(_named_pair, named)]
    return list(dict.fromkeys(Pair(_release("kueue", kueue), _release("trainer", trainer)) for kueue, trainer in given))


def run(pair: Pair, flags: Sequence[str], out: Path) -> tuple[Path, Report]:
    """Runs one pair in a process of its own, with its output on standard error. One that dies is inconclusive."""
    path = out / pair.folder / store.FILE
    for earlier in (path, path.with_name("report.html")):
        earlier.unlink(missing_ok=True)
    code = _execute([*RUN, f"--kueue={pair.kueue}", f"--trainer={pair.trainer}", f"--out={path.parent}", *flags])
    if code == 2:
        raise BadInput(f"the run of Kueue {pair.kueue} with Trainer {pair.trainer} refused its arguments")
    if path.is_file():
        return path, store.load(path)
    return path, Report(
        format=1,
        scenarios=[],
        components=[Component(name="kueue", claimed=pair.kueue), Component(name="trainer", claimed=pair.trainer)],
        problems=[Problem(part="ktconform run", cause=f"it ended with exit code {code}, and left no report")],
    )


def _execute(command: list[str]) -> int:
    with Processes() as processes:
        child = processes.spawn("ktconform run", command, Path(os.devnull), stdout=2, stderr=2, cwd=None)
        try:
            return child.wait()
        except KeyboardInterrupt:
            child.send_signal(signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(_CLEAN_UP_SECONDS)
            raise


def _named_pair(text: str) -> tuple[str, str]:
    parts = sorted(part.strip().partition("=") for part in text.split(","))
    if [name for name, _, _ in parts] != ["kueue", "trainer"]:
        raise BadInput(f"--pair {text}: give both releases, as in kueue=v0.19.2,trainer=v2.4.0")
    return parts[0][2], parts[1][2]


def _release(name: str, text: str) -> str:
    return str(parse_release(name, text) or NONE)
