"""A proof as text, and in its folder."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ktconform.engine.outcome import Conclusion
from ktconform.files import write_atomically
from ktconform.proof.judgement import Proof
from ktconform.proof.trials import Trial, trials_of
from ktconform.proof.witnesses import Witness
from ktconform.text import redacted

FILE = "proof.json"
_EVIDENCE = "proof-evidence"
_SORTS = {"fault": "planted faults", "release": "real releases", "supplied": "behaviours supplied by a policy"}


def lines(proof: Proof) -> Iterator[str]:
    for each in (*proof.standing("failed"), *proof.standing("could-not-test")):
        if each.standing == "failed" or not proof.problems:
            yield f"{each.standing}: {each.description}"
            yield f"    {each.detail}"
    yield from (f"could not test: {each}" for each in proof.problems)
    proved, sorts = set(proof.proved), Counter(each.sort for each in proof.standing("shown"))
    yield (
        f"{len(proved)} of {len(proof.requirements)} requirements were seen to fail, "
        f"{len(proved & set(proof.founding))} of the {len(proof.founding)} founding ones among them"
    )
    tally = ", ".join(f"{words}: {sorts[sort]}" for sort, words in _SORTS.items())
    yield f"{sorts.total()} of {len(proof.witnesses)} witnesses held in {proof.seconds:.0f} s ({tally})"
    if lacking := [name + " (founding)" * (name in proof.founding) for name in proof.without_witness]:
        yield f"No witness: {', '.join(lacking)}"


def keep(proof: Proof, witnesses: Sequence[Witness], conclusions: Mapping[Trial, Conclusion], out: Path) -> None:
    """Writes the proof, with the evidence of the witnesses that did not hold."""
    write_atomically(out / FILE, redacted(proof.model_dump_json(indent=2)) + "\n")
    shutil.rmtree(out / _EVIDENCE, ignore_errors=True)
    unheld = [each for each, showing in zip(witnesses, proof.witnesses, strict=True) if showing.standing != "shown"]
    for trial in trials_of(unheld):
        folder = out / _EVIDENCE / trial.scenario / (trial.fault or trial.releases)
        for name, text in conclusions[trial].files.items() if trial in conclusions else ():
            folder.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / name, redacted(text))
