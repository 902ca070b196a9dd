"""The configuration that each controller is started with."""

from dataclasses import dataclass, field, replace

from ktconform.clusters import shipped
from ktconform.dialects.launch import LISTENING_GATES, replaced_fields
from ktconform.kube.objects import Obj, dig, put
from ktconform.model.kinds import KINDS
from ktconform.rehearsal.inputs.settings import INSTALLATION as INSTALLATION
from ktconform.rehearsal.inputs.settings import Settings
from ktconform.rehearsal.kinds import SERVING
from ktconform.rehearsal.notes import Notes
from ktconform.rehearsal.plan.jobs import Job
from ktconform.rehearsal.trees import copied
from ktconform.releases.installs import Install
from ktconform.spec.versions import TITLES


@dataclass(frozen=True)
class Setup:
    install: Install
    config: Obj
    gates: dict[str, bool] = field(default_factory=dict)
    """For its command line."""
    source: str = ""
    """Where the user's settings were read; empty if there are none."""
    fallback: "Setup | None" = None
    """The same release with none of the user's settings."""

    def without(self, gate: str) -> "Setup":
        config = copied(self.config)
        dig(config, "featureGates", {}).pop(gate, None)
        return replace(self, config=config, gates={name: on for name, on in self.gates.items() if name != gate})


def setup(install: Install, settings: Settings, jobs: list[Job], notes: Notes) -> Setup:
    name, title = install.name, TITLES[install.name]
    plain = Setup(install, _shipped(install, jobs))
    if name == "kueue" and settings.config is None:
        notes.add("substituted", "Kueue's configuration, as the input has none, by the one that each release ships")
    if gate := LISTENING_GATES.get(name):
        notes.add("substituted", "feature gates that open a port beyond loopback are off", f"{title} {gate}")
    if settings.chart:
        notes.add("skipped", f"what {title}'s Helm chart makes, but for the configuration and the feature gates")
    if settings.config is None and not settings.gates:
        return plain
    config, gates = copied(settings.config or plain.config), dict(settings.gates)
    # The old release is set up first. Applying the new manifests replaces a ConfigMap that nobody has edited.
    if name != "kueue" and (settings.is_unedited or settings.config == plain.config):
        settings.is_unedited, config = True, plain.config
        notes.add("substituted", f"{title}'s configuration, as it is unedited, by the one that each release ships")
    if replaced := replaced_fields(name, settings.config or {}):
        notes.add("substituted", f"these fields of {title}'s configuration, by settings for loopback", *replaced)
    return Setup(install, config, gates, str(settings.config_place or settings.gates_place), plain)


def _shipped(install: Install, jobs: list[Job]) -> Obj:
    """The release's own configuration, with the integrations that the queued jobs show to be on."""
    config = shipped.configuration(install.manifests)
    wanted = {KINDS[job.ref.kind].framework for job in jobs if job.queue and job.ref.kind in ("Pod", *SERVING)}
    if install.name == "kueue" and wanted:
        put(config, "integrations.frameworks", sorted({*dig(config, "integrations.frameworks", []), *wanted, "pod"}))
    return config
