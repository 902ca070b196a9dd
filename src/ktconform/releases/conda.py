"""Run as a script, `conda.py PREFIX PACKAGE_CACHE SPEC...`: installs conda-forge packages with no conda.

It has a process of its own because the installer's native threads cannot be interrupted.
$KTCONFORM_CONDA_CHANNEL is the address of a mirror, whose login or token is never printed.
"""

import asyncio
import os
import re
import sys
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def main(prefix: str, packages: str, specs: list[str]) -> None:
    channel = os.environ.get("KTCONFORM_CONDA_CHANNEL") or "conda-forge"
    records = await solve([channel], specs, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, cache_dir=Path(packages), show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(main(sys.argv[1], sys.argv[2], sys.argv[3:]))
    except Exception as error:
        print(re.sub(r"(?<=://)[^/@\s]+@|(?<=/t/)[^/\s]+", "", str(error)), file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # Those threads can crash an interpreter that shuts down in the usual way.
