"""Putting a run's report and evidence into its folder."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryFile

from ktconform.report import outputs, store
from ktconform.report.model import Report, ScenarioResult
from ktconform.runner.logged import errors_in
from ktconform.spec.reader import RULE_ID
from ktconform.text import redacted

EVIDENCE = "evidence"
_WITHOUT_ID = "plain-features"
_ROOM_BYTES = 8 << 20


@contextlib.contextmanager
def room_for_the_report(out: Path) -> Iterator[None]:
    """Holds some disk space meanwhile, so that the results survive a disk that fills up."""
    with TemporaryFile(dir=out) as ballast:
        with contextlib.suppress(OSError):
            os.posix_fallocate(ballast.fileno(), 0, _ROOM_BYTES)
        yield


def _folder_of(result: ScenarioResult) -> str:
    """Ids that come from titles share one folder, so that ours can be told from whatever else is in `evidence`."""
    return result.id if RULE_ID.fullmatch(result.requirement) else f"{_WITHOUT_ID}/{result.id}"


def take_evidence(results: Iterable[ScenarioResult], folder: Path) -> dict[str, dict[str, str]]:
    """Reads back the files that `save` wrote into an evidence folder. The results no longer point at it."""
    found = {}
    for result in results:
        own, result.evidence = folder / _folder_of(result), ""
        if own.is_dir() and not Path(result.id).is_absolute() and ".." not in own.relative_to(folder).parts:
            files = (each for each in own.iterdir() if each.is_file() and not each.is_symlink())
            found[result.id] = {each.name: each.read_text(encoding="utf-8", errors="replace") for each in files}
    return found


def save(report: Report, evidence: Mapping[str, Mapping[str, str]], out: Path) -> None:
    """Writes every format, and the evidence. An earlier run's evidence goes, so that none is taken for this run's."""
    if out.resolve() == Path(report.rerun_out).resolve():
        report.rerun_out += "-2"
    report.folder = os.fspath(out)
    for result in report.scenarios:
        if result.id in evidence and result.outcome != "not-applicable":
            result.evidence = f"{EVIDENCE}/{_folder_of(result)}"
            result.logged = errors_in(evidence[result.id]) if result.findings else []
    for earlier in (out / EVIDENCE).glob("*") if (out / store.FILE).exists() else ():
        if RULE_ID.fullmatch(earlier.name) or earlier.name == _WITHOUT_ID:
            shutil.rmtree(earlier, ignore_errors=True)
    outputs.write_all(report, out)
    for result in report.scenarios:
        for name, text in evidence[result.id].items() if result.evidence else ():
            (out / result.evidence).mkdir(parents=True, exist_ok=True)
            (out / result.evidence / name).write_text(redacted(text), encoding="utf-8", errors="backslashreplace")
