"""Counts the requirements that fail in one run and pass in another.

    python benchmarks/upstream_fixes.py OLD_REPORT NEW_REPORT

One counts if a scenario of it broke in the old run and passed in the new, and no other failed or was withheld there.
"""

import argparse
from pathlib import Path

from ktconform.report import store
from ktconform.report.diff.changes import compare
from ktconform.report.model import Report


def mended(old: Report, new: Report) -> list[str]:
    fixed = {change.latest.requirement for change in compare(old, new).changes["fixed"]}
    unsound = {each.requirement for each in new.scenarios if each.outcome not in ("passed", "not-applicable")}
    return sorted(fixed - unsound)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old", type=Path, metavar="OLD_REPORT")
    parser.add_argument("new", type=Path, metavar="NEW_REPORT")
    arguments = parser.parse_args()
    found = mended(store.load(arguments.old), store.load(arguments.new))
    print(", ".join(found))
    print(f"{len(found)} requirements fail in the old run and pass in the new")


if __name__ == "__main__":
    main()
