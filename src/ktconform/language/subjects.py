"""The objects that a step speaks of, such as `the Pods of "train"`."""

import re
from dataclasses import dataclass

from ktconform.dialects import multikueue, overrides
from ktconform.kube.objects import Obj, dig, is_deleting, name_of, put, uid_of
from ktconform.model.kinds import KINDS
from ktconform.observe.groups import parts_of
from ktconform.observe.snapshot import Snapshot

BELOW = {word: kind.name for kind in KINDS.values() if kind.role != "fixture" for word in kind.words}
FIXTURES = {word: kind.name for kind in KINDS.values() if kind.role == "fixture" for word in kind.words}
DEFAULT_NAME = "main"
DEFAULT_QUEUE = "default"
"""A LocalQueue of this name takes the jobs that name none."""
JOB = "job"

MEANINGS = {
    '"x"': "The job, Pod or other object that the scenario calls x, as it is now. After a dry run, the answer to that.",
    '"x" as created': "That object as the API server returned it on creation.",
    'the Workload of "x"': "The Workload of x or of anything below it. Likewise the JobSet, and Trainer's snapshot.",
    'the Pods of "x"': 'Every Pod below x, of which there must be one. Likewise Jobs and Workloads; `the "j" Pods` '
    'are those of one replicated job, or a LeaderWorkerSet\'s "leader", "worker" or "group 0".',
    'the override "m" of "x"': "The TrainJob's override whose manager is m.",
    'Kueue\'s override of "x"': "Whatever Kueue has written among the TrainJob's overrides.",
    'the queue "q"': f"The ClusterQueue, or any of: {', '.join(FIXTURES)}. With no name, the one with none.",
    'on the worker "w", ...': "Starts any step about that cluster. There, a job of the manager's means its copy.",
}
_FORMS = (
    r'"(?P<name>[^"]+)"(?P<created> as created)?',
    rf'the (?:"(?P<job>[^"]+)" )?(?P<below>{"|".join(BELOW)}) of "(?P<name>[^"]+)"',
    r'(?:the override "(?P<manager>[^"]+)"|(?P<kueue>Kueue\'s) override) of "(?P<name>[^"]+)"',
    rf'the (?P<fixture>{"|".join(FIXTURES)})(?: "(?P<name>[^"]+)")?',
)
PATTERN = "|".join(re.sub(r"\(\?P<\w+>", "(?:", form) for form in _FORMS)


def group_of(kind: str) -> str:
    """The name space of a scenario in which objects of this kind are known."""
    return kind if KINDS[kind].role == "fixture" else JOB


@dataclass
class Created:
    """An object that a step created, or tried with a dry run."""

    submitted: Obj
    created: Obj
    latest: Obj
    """The answer to our last write."""
    dry_run: bool = False
    deleted: bool = False

    def ever(self, snapshot: Snapshot) -> list[Obj]:
        """The last version of each object that has gone by its name, oldest first."""
        return [snapshot.last.get(uid_of(self.created), self.latest)]

    def ever_below(self, snapshot: Snapshot, kind: str) -> list[Obj]:
        return snapshot.ever_below(uid_of(self.created), kind)


class Copy(Created):
    """A job of the manager's as a worker knows it: by each copy that is sent, and by the Workload that goes ahead."""

    def ever(self, snapshot: Snapshot) -> list[Obj]:
        return self._sent(snapshot, self.created["kind"], re.escape(name_of(self.created)))

    def ever_below(self, snapshot: Snapshot, kind: str) -> list[Obj]:
        name = re.escape(f"{self.created['kind'].lower()}-{name_of(self.created)}") + r"-\w{5}"
        ahead = self._sent(snapshot, kind, name) if kind == "Workload" else []
        below = (obj for copy in self.ever(snapshot) for obj in snapshot.ever_below(uid_of(copy), kind))
        return list({uid_of(obj): obj for obj in (*ahead, *below)}.values())

    @staticmethod
    def _sent(snapshot: Snapshot, kind: str, name: str) -> list[Obj]:
        sent = (obj for obj in snapshot.last.values() if obj["kind"] == kind and multikueue.is_sent(obj))
        return [obj for obj in sent if re.fullmatch(name, name_of(obj))]


def _live(objects: list[Obj], snapshot: Snapshot) -> list[Obj]:
    return [obj for obj in objects if uid_of(obj) in snapshot.live]


@dataclass(frozen=True)
class Subject:
    text: str
    group: str
    """JOB, or the kind of a fixture."""
    name: str
    below: str = ""
    """The kind of the descendants that are meant."""
    job: str = ""
    manager: str = ""
    as_created: bool = False

    @classmethod
    def parse(cls, text: str) -> "Subject":
        parts = next(match for form in _FORMS if (match := re.fullmatch(form, text))).groupdict("")
        return cls(
            text,
            FIXTURES.get(parts.get("fixture", ""), JOB),
            parts["name"] or DEFAULT_NAME,
            BELOW.get(parts.get("below", ""), ""),
            parts.get("job", ""),
            overrides.KUEUE_MANAGER if parts.get("kueue") else parts.get("manager", ""),
            bool(parts.get("created")),
        )

    def is_fixed(self, made: Created) -> bool:
        """Whether it is an answer to a request, which no wait can change."""
        return self.as_created or made.dry_run

    def find(self, made: Created, snapshot: Snapshot) -> list[Obj]:
        if self.below:
            found = _live(self.ever(made, snapshot), snapshot)
            return [obj for obj in found if not is_deleting(obj)] or ([] if self.below == "Pod" else found)
        obj = made.created if self.is_fixed(made) else next(iter(_live(made.ever(snapshot), snapshot)), None)
        if obj is None:
            return []
        return self._override(obj) if self.manager else [obj]

    def ever(self, made: Created, snapshot: Snapshot) -> list[Obj]:
        """Those that are gone too, oldest first."""
        return self._of_job(made.ever_below(snapshot, self.below)) if self.below else made.ever(snapshot)

    def under(self, made: Created, snapshot: Snapshot, kind: str) -> list[Obj]:
        """The objects of a kind that are below it now."""
        if not self.below:
            return _live(made.ever_below(snapshot, kind), snapshot)
        return [obj for owner in self.ever(made, snapshot) for obj in snapshot.below(uid_of(owner), kind)]

    def _of_job(self, found: list[Obj]) -> list[Obj]:
        return [obj for obj in found if not self.job or self.job in parts_of(obj)]

    def _override(self, trainjob: Obj) -> list[Obj]:
        """One manager's override, which older releases spread over several entries, or none while Kueue's is idle."""
        entries = [each for each in overrides.entries(trainjob) if each.get("manager") == self.manager]
        if not entries and self.manager != overrides.KUEUE_MANAGER:
            return []
        whole = {**(entries[0] if entries else {})}
        if len(entries) > 1:
            whole["trainingRuntimeSpec"] = {}
            put(whole, overrides.JOBS, [job for each in entries for job in dig(each, overrides.JOBS, [])])
        return [{**whole, "kind": "Override", "metadata": trainjob["metadata"]}]
