"""What a run would do to an existing cluster, for the user to agree to."""

import textwrap
from collections.abc import Mapping

from ktconform.clusters.base import RUN_LABEL
from ktconform.clusters.existing.configuration import Configuration
from ktconform.clusters.existing.contact import Contact
from ktconform.clusters.existing.survey import Sighting
from ktconform.spec.versions import CONTROLLERS, TITLES, Releases

_WIDTH = 110


def text(
    contact: Contact,
    releases: Releases,
    reasons: Mapping[str, str],
    sightings: Mapping[str, Sighting],
    configuration: Configuration | None,
    namespace_labels: Mapping[str, str],
    container_image: str,
) -> str:
    """What the run will do, for the user's consent. `reasons` says how each controller's release was settled."""
    rows = [("server", f"{contact.server} (context {contact.context})"), ("identity", contact.user)]
    rows.append(("Kubernetes", contact.git_version))
    for name in CONTROLLERS:
        found = sightings.get(name, Sighting())
        differs = f"; but {found.evidence} says {found.release}" if found.release not in (None, releases[name]) else ""
        rows.append((TITLES[name], f"{releases[name] or 'none'}, {reasons[name]}{differs}"))
    if releases["kueue"]:
        rows.append(("Kueue config", _configuration(configuration)))
    labels = ", ".join([RUN_LABEL, *map("=".join, namespace_labels.items())])
    pods = "Pods name a scheduler that nobody runs, so they take no capacity and pull no image"
    rows += [
        ("creates", f"a Namespace for each scenario, labelled {labels}, with its queues, runtimes, jobs and Pods"),
        (
            "",
            "ClusterQueues, ResourceFlavors, AdmissionChecks, priority classes and ClusterTrainingRuntimes of its own",
        ),
        ("", f"{pods}, except for a few small ones that run {container_image}" if container_image else pods),
        ("afterwards", "all of that is removed; no Node is created, and nothing that exists is changed"),
    ]
    lines = (
        textwrap.fill(
            value,
            _WIDTH,
            initial_indent=f"  {key:<14}",
            subsequent_indent=" " * 16,
            break_long_words=False,
            break_on_hyphens=False,
        )
        for key, value in rows
    )
    return "\n".join(["This will run on an existing cluster:", *lines])


def _configuration(configuration: Configuration | None) -> str:
    if configuration:
        return f"{configuration.source}; waitForPodsReady.blockAdmission is off"
    return (
        "cannot be read, so it is taken to be the one that Kueue ships; --kueue-config FILE says otherwise. "
        "If waitForPodsReady.blockAdmission is on, do not go ahead: our Pods never turn ready, and would halt "
        "everyone's admission"
    )
