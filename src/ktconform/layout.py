"""Where the suite's data lives, in a checkout and in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
SUITE = _PACKAGE / "suite" if (_PACKAGE / "suite" / "features").is_dir() else _PACKAGE.parent.parent
FEATURES = SUITE / "features"
STEPS = SUITE / "steps"
CLUSTERS = SUITE / "clusters"
MANIFESTS = SUITE / "manifests"
