"""Times the default run of this checkout against that of an earlier commit, in turn, on the earlier one's scenarios.

    python benchmarks/speed.py --against a807a2e --runs 3 [flags for ktconform run]

Use an idle machine and a warm cache. It exits 1 if any outcome differs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from repeat import cost

from ktconform.report import store
from ktconform.report.model import Report

HERE = Path(__file__).resolve().parents[1]


def timed(checkout: Path, out: Path, flags: list[str]) -> tuple[float, Report]:
    """The seconds from the start of the program to its exit, and its report."""
    command, began = [sys.executable, "-m", "ktconform", "run", "--out", str(out), *flags], time.monotonic()
    environment = os.environ | {"PYTHONPATH": str(checkout / "src")}
    subprocess.run(command, cwd=checkout, env=environment, capture_output=True, check=False)
    return time.monotonic() - began, store.load(out)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--against", default="a807a2e", metavar="COMMIT")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path("ktconform-out"))
    arguments, flags = parser.parse_known_args()
    out, walls, differing = arguments.out.resolve(), dict[str, list[float]](old=[], new=[]), set[str]()
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", arguments.against], cwd=HERE, capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        for number in range(1, arguments.runs + 1):
            outcomes: list[dict[str, str]] = []
            for name, checkout in (("old", Path(folder)), ("new", HERE)):
                only = ["--only", ",".join(outcomes[0])] if outcomes else []
                seconds, report = timed(checkout, out / f"{name}-{number}", flags + only)
                walls[name].append(seconds)
                outcomes.append({each.id: each.outcome for each in report.scenarios})
                print(f"{name}: {seconds:.0f} s in all; {cost(report)}", flush=True)
            differing |= {name for name, _ in outcomes[0].items() ^ outcomes[1].items()}
    print(f"median wall time, new to old: {median(walls['new']) / median(walls['old']):.2f}")
    print(f"outcomes that differ: {', '.join(sorted(differing)) or 'none'}")
    return 1 if differing else 0


if __name__ == "__main__":
    os.environ.setdefault("KTCONFORM_SOURCE", "go")
    sys.exit(main())
