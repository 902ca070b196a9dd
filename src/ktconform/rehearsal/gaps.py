"""The names of gaps: things that were not tried, and could hide harm."""

from collections.abc import Iterable

from ktconform.errors import BadInput

GAPS = {
    "unread-configuration": "a controller's configuration was not read",
    "no-configuration": "the export has no configuration for Kueue",
    "old-configuration-refused": "the old release refuses the configuration",
    "installation-changes": "a change to a controller's installation was not tried",
    "helm": "the upgrade of a Helm chart was not tried with Helm",
    "other-release": "the input runs another release than --from",
    "unread-input": "input that may hold jobs or queues was not read",
    "partial-export": "the export is incomplete",
    "stored-versions": "objects may be stored in an API version that the new release drops",
    "policies": "your admission policies and quotas did not run",
    "namespace": "a job and its LocalQueue may be meant for one namespace",
    "stand-in-queues": "stand-ins took the place of missing queues",
    "admission-checks": "admission checks did not run",
    "absent-controller": "objects of a controller that is given as none were not tried",
    "other-kinds": "jobs of other frameworks were not rehearsed",
    "grouped-jobs": "jobs that another stood for did not compete for the changed quota",
    "contention": "the jobs' competition for quota could not be compared",
    "never-started": "jobs never started, with or without the upgrade",
    "controller-panics": "a new controller panicked, though no job was seen to suffer",
    "jobs-not-rehearsed": "jobs could not be rehearsed",
    "objects-not-rehearsed": "queues, runtimes or other objects could not be rehearsed",
}
"""Each with its words for a headline, in the order in which they are shown."""


def accepted(arguments: Iterable[str]) -> frozenset[str]:
    """The names in the values of `--accept`."""
    names = frozenset(name.strip() for argument in arguments for name in argument.split(","))
    if unknown := sorted(names - GAPS.keys()):
        raise BadInput(f"--accept: there is no gap named {unknown[0]!r}; the names are {', '.join(GAPS)}")
    return names
