"""Whether a recorded fix is in a release that the suite knows, or is only upstream's word."""

import re
from functools import cache

from ktconform.files import read_yaml
from ktconform.layout import CLUSTERS
from ktconform.spec.versions import Version

_BOUNDS = re.compile(r"(Kueue|Trainer|JobSet) ([^;]+)")
_RELEASE = re.compile(r"v\d+\.\d+\.\d+", re.ASCII)


@cache
def _newest(name: str) -> Version:
    return Version.parse(read_yaml(CLUSTERS / "releases.yaml")["programs"][name]["lines"][-1])


def is_announced_only(fixed_in: str) -> bool:
    """Whether text such as `Kueue v0.18.7, v0.19.3` names a release later than the newest that is run."""
    return any(
        not _newest(title.lower()).at_least(Version.parse(release))
        for title, releases in _BOUNDS.findall(fixed_in)
        for release in _RELEASE.findall(releases)
    )
