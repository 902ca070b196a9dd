"""What the user asks to have rehearsed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ktconform.dialects.launch import check_local
from ktconform.errors import BadInput
from ktconform.releases.catalogue import NONE, choose
from ktconform.releases.installs import Source
from ktconform.spec.versions import CONTROLLERS, TITLES, Releases

SAMPLE_FROM = "kueue=v0.15.0,trainer=v2.1.0"
ORDERS = {"kueue-first": ("kueue", "jobset", "trainer"), "trainer-first": ("jobset", "trainer", "kueue")}


@dataclass(frozen=True)
class Request:
    old: Releases
    new: Releases
    kubernetes: str
    order: str = "kueue-first"
    interval: bool = False
    rollback: bool = False
    remedy: bool = True
    timeout_scale: float = 1.0
    accepted: frozenset[str] = frozenset()
    """The names of the gaps that the user accepts."""
    reconfigured: frozenset[str] = frozenset()
    """The controllers that `--to-config` has settings for. They are restarted even if their release stays."""
    contention: bool = True
    candidates: Mapping[str, Source] = field(default_factory=dict)
    """What takes the place of a new release."""

    @property
    def upgraded(self) -> set[str]:
        return {name for name in self.old if self.old[name] != self.new[name] or name in self.candidates}

    def steps(self, order: str = "") -> list[list[str]]:
        """The controllers that are upgraded together. Trainer's manifests bring JobSet along.

        With the same releases on both sides, all are restarted, as a change of configuration needs.
        """
        present = [name for name in ORDERS[order or self.order] if self.old[name]]
        upgraded = self.upgraded
        changing = [name for name in present if name in upgraded | self.reconfigured] if upgraded else present
        kueue, rest = [name for name in changing if name == "kueue"], [name for name in changing if name != "kueue"]
        return [step for step in ((kueue, rest) if changing[0] == "kueue" else (rest, kueue)) if step]


def releases(old_text: str, new_text: str | None) -> tuple[Releases, Releases]:
    """The old and new releases. One that `--to` leaves out stays; with no `--to`, the target is the default."""
    return between(pairs("--from", old_text), new_text)


def between(old_given: dict[str, str], new_text: str | None) -> tuple[Releases, Releases]:
    old = _chosen("--from", old_given)
    if new_text is None:
        new_given = {name: NONE for name in CONTROLLERS if old[name] is None}
    else:
        new_given = pairs("--to", new_text)
        if unknown := sorted(new_given.keys() - old_given.keys() - {"jobset"}):
            raise BadInput(f"--to names a release of {TITLES[unknown[0]]}, so --from must too")
        kept = {name: str(old[name] or NONE) for name in CONTROLLERS}
        if new_given.get("trainer", kept["trainer"]).removeprefix("v") != kept["trainer"].removeprefix("v"):
            del kept["jobset"]
        new_given = kept | new_given
    new = _chosen("--to", new_given)
    for name in CONTROLLERS:
        if (old[name] is None) != (new[name] is None):
            raise BadInput(f"{TITLES[name]} is none on one side only; a rehearsal neither installs nor removes one")
        if new_text is None and (was := old[name]) and (now := new[name]) and not now.at_least(was):
            raise BadInput(f"{TITLES[name]} {was} is newer than the default, {now}; say with --to where to go")
    if not any(old.values()):
        raise BadInput("--from: every controller is none, so there is nothing to upgrade")
    return old, new


def shown(releases: Releases) -> dict[str, str]:
    return {name: str(release or NONE) for name, release in releases.items()}


def pairs(flag: str, text: str) -> dict[str, str]:
    given: dict[str, str] = {}
    for pair in text.split(","):
        name, _, version = (part.strip() for part in pair.partition("="))
        if name.lower() not in CONTROLLERS or not version:
            raise BadInput(f"{flag} {text}: expected releases such as kueue=v0.19.2,trainer=v2.4.0")
        if name.lower() in given:
            raise BadInput(f"{flag} {text}: {name} is given twice")
        given[name.lower()] = version
    return given


def _chosen(flag: str, given: dict[str, str]) -> Releases:
    if given.get("jobset") == NONE and given.get("trainer") != NONE:
        raise BadInput(f"{flag}: Trainer cannot run without JobSet; add trainer=none")
    try:
        chosen = choose(given.get("kueue"), given.get("trainer"), given.get("jobset"))
    except BadInput as error:
        raise BadInput(f"{flag}: {error}") from None
    for name, version in chosen.items():
        try:
            if version:
                check_local(name, version)
        except BadInput as error:
            raise BadInput(f"{flag}: {str(error).partition(';')[0]}, so it cannot be rehearsed") from None
    return chosen
