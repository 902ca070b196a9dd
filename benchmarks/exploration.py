"""How many sequences `ktconform explore` tries in an hour, and whether its memory stays level.

    python benchmarks/exploration.py [--out DIR] [flags for ktconform explore]

Use a warm cache and an idle machine. Memory is the peak of all processes, shared pages counted once.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from ktconform.explore import wording
from ktconform.explore.model import FILE, Exploration


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, help="keep the exploration here")
    arguments, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        out = arguments.out or Path(folder)
        subprocess.run([sys.executable, "-m", "ktconform", "explore", "--out", out, *flags], check=False)
        record = Exploration.model_validate_json((out / FILE).read_text())
    print(f"{record.sequences * 3600 / record.seconds:.0f} sequences an hour: {wording.effort(record)}")
    print("Peak on each cluster in turn:", ", ".join(f"{each / 1e9:.2f}" for each in record.memory), "GB")


if __name__ == "__main__":
    main()
