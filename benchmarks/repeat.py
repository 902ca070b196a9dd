"""Runs the whole suite again and again, and says what each run cost and whether any outcome varied.

    python benchmarks/repeat.py --runs 20 --busy 5 [flags for ktconform run]

Every second run is shuffled, or all. The last `--busy` runs share the machine with a spinning process on each core.
"""

import argparse
import os
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from ktconform.report import store
from ktconform.report.model import Report


def run_once(out: Path, flags: list[str], *, busy: bool) -> Report:
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in os.sched_getaffinity(0) if busy]
    try:
        (out / store.FILE).unlink(missing_ok=True)
        subprocess.run(
            [sys.executable, "-m", "ktconform", "run", "--out", out, *flags], capture_output=True, check=False
        )
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
    return store.load(out)


def cost(report: Report) -> str:
    usage = report.usage
    assert usage
    cluster = usage.cluster_cpu_seconds or 0.0
    return (
        f"wall {report.seconds:4.0f} s, ready {usage.ready_seconds:4.1f} s, CPU {cluster:.0f} s cluster + "
        f"{usage.suite_cpu_seconds:.0f} s suite, floor {cluster / usage.cores:.0f} s, "
        f"{(usage.peak_memory_bytes or 0) / 1e9:.1f} GB"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--busy", type=int, default=0)
    parser.add_argument("--shuffle-all", action="store_true")
    parser.add_argument("--out", type=Path, default=Path("ktconform-out"))
    arguments, flags = parser.parse_known_args()
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    racy: set[str] = set()
    for number in range(1, arguments.runs + 1):
        busy, shuffled = number > arguments.runs - arguments.busy, arguments.shuffle_all or number % 2 == 0
        report = run_once(arguments.out / str(number), flags + ["--shuffle", str(number)] * shuffled, busy=busy)
        for result in report.scenarios:
            seen[result.id][result.outcome] += 1
            if any(known.racy for known in result.known_not_seen) and result.outcome == "passed":
                racy.add(result.id)
        print(f"{number:2} {'busy' if busy else '':4} {'shuffled' if shuffled else '':8} {cost(report)}", flush=True)
    wrong = {name: each for name, each in seen.items() if len(each) > 1 or {"violated", "could-not-test"} & each.keys()}
    for name in sorted(racy):
        if seen[name].keys() == {"passed", "known-violation"}:
            print(name, dict(wrong.pop(name)), "(a recorded race)")
    for name, outcomes in wrong.items():
        print(name, dict(outcomes))
    print(
        f"{len(seen)} scenarios in {arguments.runs} runs: {len(wrong)} varied otherwise, or were violated or not tested"
    )
    return 1 if wrong else 0


if __name__ == "__main__":
    os.environ.setdefault("KTCONFORM_SOURCE", "go")
    sys.exit(main())
