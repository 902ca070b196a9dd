"""The releases that the input shows to be running."""

import re
from collections.abc import Iterable, Mapping

from ktconform.errors import BadInput
from ktconform.rehearsal import kinds
from ktconform.rehearsal.inputs.helm import Chart
from ktconform.rehearsal.inputs.settings import AllSettings, Settings
from ktconform.rehearsal.kinds import Ref
from ktconform.releases.catalogue import NONE, choose, program
from ktconform.spec.versions import TITLES, Releases, Version


def _release(name: str, text: str) -> Version | None:
    """None for a range, a branch, or a vendor's own numbering."""
    version = Version.parse(text) if re.fullmatch(r"v?\d{1,4}\.\d{1,4}\.\d{1,4}", text, re.ASCII) else None
    oldest, newest = program(name).lines[0], program(name).newest
    return version if version and version.major == newest.major and version.line >= oldest.line else None


def evidence(settings: Settings) -> list[tuple[Version, str]]:
    """Each release that the input names for a controller, with how. The image comes first, as that is what runs."""
    found = [(settings.image_tag, "its Deployment runs")]
    if chart := settings.chart:
        found.append((chart.version, f"the Helm chart at {chart.place} is of"))
    return [(release, how) for text, how in found if (release := _release(settings.name, text))]


def for_charts(charts: Mapping[str, Chart], given: Mapping[str, str]) -> Releases:
    """The releases whose charts render the values: those given, else the charts' own versions, else the defaults."""
    pinned = {name: str(release) for name, chart in charts.items() if (release := _release(name, chart.version))}
    wanted = pinned | dict(given) if charts else {}
    return choose(wanted.get("kueue"), wanted.get("trainer"), wanted.get("jobset"))


def completed(
    found: dict[str, str], settings: AllSettings, objects: Iterable[Ref], wanted: Iterable[str]
) -> dict[str, str]:
    """With `none` for each controller of which the input has no trace. Any other must have been found.

    `wanted` are those that are to be upgraded.
    """
    groups = {kinds.GROUPS[ref.kind] for ref in objects}
    used = {"kueue": True, "trainer": kinds.TRAINER in groups, "jobset": kinds.JOBS["JobSet"] in groups}
    used |= dict.fromkeys(wanted, True)
    needed = [name for name, each in settings.items() if (used[name] or each.is_given) and name not in found]
    if unknown := [name for name in needed if name != "jobset" or {"trainer"}.isdisjoint([*found, *needed])]:
        example = ",".join(f"{name}={found.get(name, 'V')}" for name in settings if name in (*found, *unknown))
        titles = " or ".join(TITLES[name] for name in unknown)
        raise BadInput(f"the input does not say which release of {titles} runs now; add --from {example}")
    return {"trainer": NONE} | found
