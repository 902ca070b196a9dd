"""Times a report of 5,000 scenarios: drawing its files, then loading and searching its page in Chromium.

    python benchmarks/large_report.py REPORT

The scenarios of REPORT are repeated, under new ids, until there are enough.
"""

import itertools
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import sync_playwright

from ktconform.report import outputs, store

SIZE = 5000
QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
PAINTED = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def measure(page_file: Path) -> dict[str, float]:
    with sync_playwright() as playwright:
        program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        page = playwright.chromium.launch(executable_path=program, args=QUIET).new_page()
        actions: dict[str, Callable[[], object]] = {
            "load the page": lambda: page.goto(page_file.as_uri()),
            "first search": lambda: page.fill("#search", "toleration"),
            "next search": lambda: page.fill("#search", "toleration flavor"),
            "show all again": lambda: page.fill("#search", ""),
        }
        return {name: timed(action) + timed(lambda: page.evaluate(PAINTED)) for name, action in actions.items()}


def main(source: Path) -> None:
    report = store.load(source)
    repeated = zip(range(SIZE), itertools.cycle(report.scenarios))
    report.scenarios = [each.model_copy(update={"id": f"{each.id}-{number}"}) for number, each in repeated]
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        rounds = [
            {"write every format": timed(lambda: outputs.write_all(report, page.parent)), **measure(page)}
            for _ in range(3)
        ]
        print(f"{SIZE:,} scenarios; report.html is {page.stat().st_size / 1e6:.1f} MB; median of {len(rounds)}")
    for name in rounds[0]:
        print(f"{name:<20} {statistics.median(each[name] for each in rounds):5.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
