"""Finding and removing what dead runs have left."""

import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from ktconform.clusters import lease, permissions
from ktconform.clusters.existing import contact
from ktconform.clusters.kind import claims
from ktconform.clusters.kind.engine import Engine
from ktconform.clusters.sweep import Sweeper
from ktconform.errors import BadInput, Outage
from ktconform.kube.access import Access
from ktconform.kube.api import Api
from ktconform.kube.errors import Refused
from ktconform.releases import processes
from ktconform.releases.cache import Say


class Cleaner:
    def __init__(self, say: Say, *, dry_run: bool = False, timeout_scale: float = 1.0) -> None:
        self._say = say
        self._dry_run = dry_run
        self._scale = timeout_scale
        self.found = False

    def _removes(self, what: str) -> bool:
        self.found = True
        self._say(f"{'Would remove' if self._dry_run else 'Removing'} {what}")
        return not self._dry_run

    def clean_folders(self) -> None:
        for folder in processes.abandoned_folders():
            if self._removes(f"the folder {folder}"):
                shutil.rmtree(folder, ignore_errors=True)

    def clean_kind(self, name: str | None) -> None:
        """Deletes the clusters that were due for it. One that was to be kept only loses the runs' objects."""
        engine = Engine(self._say, self._scale)
        present = set(engine.clusters())
        if name and name not in present and not claims.is_due(name):
            raise BadInput(f"--kind-name {name}: no such cluster; there are: {', '.join(sorted(present)) or 'none'}")
        for claim in claims.abandoned(engine.identity):
            if claim.name in present and self._removes(f"the kind cluster {claim.name}"):
                engine.delete(claim.name)
            present.discard(claim.name)
            if not self._dry_run:
                claim.settle()
        if name and name in present and not claims.is_due(name):
            with processes.Processes() as scratch:
                self.clean_existing(engine.access(name, scratch.scratch))

    def clean_existing(self, access: Access) -> None:
        reached = contact.make(access, self._scale)
        self._say(f"Looking in {reached.server} (context {reached.context}) as {reached.user}")
        api = Api(access, timeout=30 * self._scale)
        permissions.check(api, reached.user)
        sweeper = Sweeper(api, self._scale)
        runs = sweeper.leftovers()
        try:
            with ThreadPoolExecutor(16) as pool:
                alive = list(pool.map(lambda run: lease.is_alive(api, run, self._say, self._scale), runs))
        except Refused as refusal:
            raise Outage("clean-up", refusal.message) from refusal
        dead = []
        for (run, objects), lives in zip(runs.items(), alive, strict=True):
            counts = ", ".join(f"{count} {kind}" for kind, count in Counter(obj["kind"] for obj in objects).items())
            if lives:
                self._say(f"Run {run} is alive, so its objects stay")
            elif self._removes(f"what run {run} left: {counts}"):
                dead.append(run)
        if dead:
            sweeper.sweep(dead)
