"""Everything that the input holds, told apart by content."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from ktconform.errors import BadInput
from ktconform.kube.objects import Obj, dig
from ktconform.rehearsal import kinds
from ktconform.rehearsal.inputs import recipes, unread, values, versions
from ktconform.rehearsal.inputs.checks import check
from ktconform.rehearsal.inputs.documents import Place, documents
from ktconform.rehearsal.inputs.installations import FoundRecipe, Installations
from ktconform.rehearsal.inputs.placeholders import Placeholders
from ktconform.rehearsal.inputs.renderers import quiet
from ktconform.rehearsal.inputs.settings import CONFIGURATION_GROUPS, AllSettings
from ktconform.rehearsal.inputs.sources import Text, texts
from ktconform.rehearsal.inputs.unread import Unread
from ktconform.rehearsal.kinds import Ref
from ktconform.rehearsal.notes import Notes
from ktconform.rehearsal.trees import copied
from ktconform.releases.cache import Say

_SNAPSHOT = "-runtime-snapshot"
_CRD, _STORED = "CustomResourceDefinition", "status.storedVersions"
_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "kustomization")
_CONFIG_MAP = {"apiVersion": "v1", "kind": "ConfigMap"}
_RECIPE = "a recipe, not the objects that it makes"
_NO_OBJECT = "no Kubernetes object, configuration or Helm values"
_INSTALLED_BESIDE = ("Namespace", "ServiceAccount", "Deployment")
"""What a controller's rendered manifests may hold besides its settings."""
_WHY_SKIPPED = {
    "Secret": "Secrets are never loaded",
    **dict.fromkeys(
        ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "APIService", "CustomResourceDefinition"),
        "only the releases' own CRDs and webhooks are installed",
    ),
    **dict.fromkeys(("MultiKueueCluster", "MultiKueueConfig"), "a rehearsal reaches no other cluster"),
}


class Inventory:
    def __init__(self, namespace: str = "", placeholders: Placeholders | None = None) -> None:
        """`namespace` is for the objects that name none."""
        self.namespace = namespace
        self.placeholders = Placeholders() if placeholders is None else placeholders
        self.objects: dict[Ref, Obj] = {}
        """Those of known kinds, in the order read, with every environment value replaced."""
        self.foreign: dict[Ref, Obj] = {}
        """The metadata of jobs whose controllers do not run here."""
        self.snapshots: dict[Ref, Obj] = {}
        """The runtime that a TrainJob really uses, by that TrainJob."""
        self.places: dict[Ref, Place] = {}
        self.settings = AllSettings(self.placeholders)
        self.new: Inventory | None = None
        """What `--to-config` holds."""
        self.sources: list[str] = []
        self.notes = Notes()
        self.seen: dict[str, None] = {}
        """Every file and object that was met, whatever became of it."""
        self.consulted: dict[str, str] = {}
        """The objects that were read and not kept, each with what it was read for."""
        self.unread: list[Unread] = []
        self.homeless: set[Ref] = set()
        """The objects that were put in `default`, for want of a namespace."""
        self.stored_versions: dict[str, list[str]] = {}
        """By the name of a controller's CRD, the API versions in which production may have objects stored."""
        self.trials: list[Ref] = []
        """The objects that were made up, to try queues that have no job."""
        self._recipes: list[FoundRecipe] = []
        self._shelf = values.Shelf()
        self._generated: Counter[tuple[str, str, str]] = Counter()

    def of_kind(self, *wanted: str) -> list[Obj]:
        return [obj for ref, obj in self.objects.items() if ref.kind in wanted]

    @cached_property
    def has_nodes(self) -> bool:
        """Whether the input has nodes. Ask only once everything has been read."""
        return bool(self.of_kind("Node"))

    def read(self, found: Iterable[Text]) -> "Inventory":
        return self.gather(found).render({}, quiet)

    def gather(self, found: Iterable[Text]) -> "Inventory":
        """Reads the files. Helm values have no effect until `render`."""
        for text in found:
            self.seen[text.name] = None
            if text.is_built:
                self.consulted[text.name] = "files that kustomize built from"
            elif text.content is None:
                unseen = Unread(
                    text.name, "unread-input", f"{text.why}, and it was not looked into; name it to have it read"
                )
                doubt = unseen if text.start is None else unread.in_text(text.name, text.start, text.why)
                self._skip(text.name, text.why, doubt)
            else:
                self._take_text(text, text.content)
        return self

    def _take_text(self, text: Text, content: str) -> None:
        try:
            found = list(documents(text.name, content))
        except BadInput:
            if text.named or unread.in_text(text.name, content, ""):
                raise
            self._skip(text.name, "not valid YAML, and not about jobs or queues", unread.in_broken(text.name, content))
            return
        self.sources.append(text.name)
        self._shelf.sources[text.name] = text.named
        for value, place in found:
            self.take(value, place, named=text.named)
        if not found:
            failed = Unread(text.name, "partial-export", "it is empty; did the command that wrote it fail?")
            self._skip(text.name, "an empty file", failed if text.named else None)

    def render(self, given: Mapping[str, str], say: Say) -> "Inventory":
        """Follows the recipes, and has helm render the values, with the charts of the `given` releases if any."""
        found = Installations(self._recipes, self._shelf)
        for file in self._shelf.files:
            is_for_helm = file.subject in found.referred or any(values.layers(file.values, file.place))
            if file.named and not (is_for_helm or file.subject.endswith("Chart.yaml")):
                raise file.place.fault(f"this is {_NO_OBJECT}")
        settled = found.used | found.unused
        self.unread = [each for each in self.unread if each.subject not in settled] + found.unread
        self.consulted |= dict.fromkeys(found.used, "read for a controller's Helm chart, which helm rendered")
        for subject, why in found.unused.items():
            self.notes.add("skipped", why, subject)
        self.settings.install(found.charts, versions.for_charts(found.charts, given), say)
        if self._recipes and not (self.objects or self.has_settings()):
            advice = self.unread[0].what if self.unread else "render it and pass the result"
            raise self._recipes[0].place.fault(f"this is {_RECIPE}; {advice}")
        return self

    def _skip(self, subject: str, why: str, doubt: Unread | None) -> None:
        self.notes.add("skipped", why, subject)
        self.unread += filter(None, [doubt])

    def has_settings(self) -> bool:
        return any(each.config or each.gates or each.chart for each in self.settings.values())

    def take(self, value: Any, place: Place, *, named: bool = True) -> None:
        if isinstance(value, list) and (named or all(isinstance(item, dict) and "kind" in item for item in value)):
            for index, item in enumerate(value):
                self.take(item, place / index)
        elif _is_kustomization(value, place):
            folder = os.path.dirname(place.source) or "."
            advice = f"give the folder in which it is kustomization.yaml, or what `kustomize build {folder}` prints"
            if named:
                raise place.fault(f"a kustomization is a recipe, not the objects; {advice}")
            doubt = Unread(place.source, "unread-input", f"a kustomization under another name; {advice}")
            self._skip(place.source, _RECIPE, doubt)
        elif isinstance(value, dict) and ("kind" in value or {"apiVersion", "metadata"} <= value.keys()):
            self._take_object(value, place)
        elif not self._take_patch(value, place):
            self._shelf.files.append(values.ValuesFile(place.source, value, place, named))
            if not (named or any(values.layers(value, place))):
                self.notes.add("skipped", _NO_OBJECT, place.source)
            self.unread += filter(None, [unread.in_text(place.source, str(value), _NO_OBJECT)])

    def _take_patch(self, value: Any, place: Place) -> bool:
        """Reads a patch for a controller's ConfigMap, which replaces the whole configuration."""
        return isinstance(value, dict) and self.settings.take_manifest(value | _CONFIG_MAP, place)

    def _take_object(self, obj: Obj, place: Place) -> None:
        kind = obj.get("kind")
        if isinstance(kind, str) and kind.endswith("List") and ("items" in obj or kind == "List"):
            return self._take_list(obj, place)
        for field in ("kind", "apiVersion"):
            if not (isinstance(obj.get(field), str) and obj[field]):
                raise place.fault(f"this object has no {field}")
        if kinds.is_known(obj) and not (kind == "Deployment" and self.settings.take_manifest(obj, place)):
            return self._keep(self.objects, obj, place)
        if kind in kinds.FOREIGN_JOBS or (kind != "Secret" and not kinds.is_known(obj) and _names_a_queue(obj)):
            return self._keep(self.foreign, {key: obj.get(key) for key in ("apiVersion", "kind", "metadata")}, place)
        return self._take_other(obj, place)

    def _take_other(self, obj: Obj, place: Place) -> None:
        """Reads or skips an object that is not kept."""
        kind, name = obj["kind"], str(dig(obj, "metadata.name", ""))
        shown = str(Ref(kind, str(dig(obj, "metadata.namespace", "")), name)) if name else f"{kind} in {place.source}"
        self.seen[shown] = None
        if kind == "ConfigMap" or kinds.group_of(obj) == recipes.FLUX_SOURCES:
            self._shelf.objects.append((obj, place, shown))
        if recipes.is_recipe(obj):
            self._recipes.append(FoundRecipe(obj, place, shown, self._shelf.sources.get(place.source, False)))
            self.notes.add("skipped", _RECIPE, shown)
        elif kind == "ConfigMap" and self._shelf.take_config_map(obj, place, shown):
            return
        elif self.settings.take_manifest(obj, place):
            self.consulted[shown] = "read for a controller's configuration or feature gates"
        elif kind == _CRD and name.endswith(kinds.CRD_ENDINGS) and type(stored := dig(obj, _STORED)) is list and stored:
            self.stored_versions[name] = list(map(str, stored))
            self.consulted[shown] = "read for the API versions that objects are stored in"
        elif kind == "ConfigMap" and name.endswith(_SNAPSHOT):
            self._take_snapshot(obj, place)
            self.consulted[shown] = "read for the runtime that a TrainJob was made with"
        else:
            _refuse_near_miss(obj, place)
            self._skip(
                shown, _WHY_SKIPPED.get(kind, "a kind that a rehearsal has no use for"), unread.in_object(obj, shown)
            )

    def _take_list(self, listing: Obj, place: Place) -> None:
        items = listing.get("items") or []
        if not isinstance(items, list):
            raise (place / "items").fault("items must be a list")
        if dig(listing, "metadata.continue") or dig(listing, "metadata.remainingItemCount"):
            what = "one page of a longer list; export it whole, as `kubectl get` does"
            self.notes.gap("partial-export", what, place.source)
        # The API's own lists, unlike kubectl's, name the kind only once.
        kind = listing["kind"].removesuffix("List")
        shared = {"apiVersion": listing.get("apiVersion"), "kind": kind} if kind else {}
        for index, item in enumerate(items):
            self.take(shared | item if isinstance(item, dict) else item, place / "items" / index)

    def _take_snapshot(self, obj: Obj, place: Place) -> None:
        data, metadata = obj.get("data"), obj["metadata"]
        job = Ref(
            "TrainJob",
            str(metadata.get("namespace") or self.namespace or "default"),
            metadata["name"].removesuffix(_SNAPSHOT),
        )
        for text in data.values() if isinstance(data, dict) else ():
            for runtime, _ in documents(f"{place.source} ({metadata['name']})", str(text)):
                if isinstance(dig(runtime, "spec"), dict):
                    self.snapshots[job] = self._hide(copied(runtime["spec"]))

    def _keep(self, shelf: dict[Ref, Obj], obj: Obj, place: Place) -> None:
        metadata = obj.get("metadata")
        if not (isinstance(metadata, dict) and (metadata.get("name") or metadata.get("generateName"))):
            raise place.fault(f"this {obj['kind']} has no metadata.name")
        obj = obj | {"metadata": {key: value for key, value in metadata.items() if key != "managedFields"}}
        check(obj, place)
        if (
            shelf is self.objects
            and obj["kind"] in (*kinds.JOBS, *kinds.RUNTIMES, "LocalQueue")
            and not obj.get("spec")
        ):
            raise place.fault(f"this {obj['kind']} has no spec; is the file cut short?")
        obj = self._hide(_without_nulls(obj))
        self._name(obj)
        ref = Ref.of(obj)
        self.seen[str(ref)] = None
        if ref in shelf and not _is_same(shelf[ref], obj):
            raise place.fault(f"{ref} is also at {self.places[ref]}, and the two differ; give only one")
        shelf[ref], self.places[ref] = obj, place

    def _name(self, obj: Obj) -> None:
        kind, metadata = obj["kind"], obj["metadata"]
        homeless = kind not in kinds.CLUSTER_SCOPED and not metadata.get("namespace")
        if kind in kinds.CLUSTER_SCOPED:
            metadata.pop("namespace", None)
        elif homeless:
            metadata["namespace"] = self.namespace or "default"
        if not metadata.get("name"):
            key = (kind, metadata.get("namespace", ""), metadata["generateName"])
            self._generated[key] += 1
            metadata["name"] = key[2][:58] + hashlib.sha256(str(self._generated[key]).encode()).hexdigest()[:5]
            self.notes.add("substituted", "a name, made from generateName", Ref.of(obj))
        if homeless:
            self.notes.add("substituted", f"the namespace {metadata['namespace']}, as the file names none", Ref.of(obj))
            if not self.namespace:
                self.homeless.add(Ref.of(obj))

    def _hide(self, obj: Obj) -> Obj:
        before = len(self.placeholders)
        self.placeholders.hide(obj)
        if len(self.placeholders) > before:
            self.notes.add("substituted", "every environment value that is not empty, by a placeholder")
        return obj


def read(arguments: Sequence[str], namespace: str = "") -> Inventory:
    return Inventory(namespace).read(texts(arguments))


def read_settings(
    path: str, inventory: Inventory | None = None, releases: Mapping[str, str] | None = None, say: Say = quiet
) -> AllSettings:
    """Reads `--to-config`, and keeps it as `inventory.new`. Any jobs in it must be those of the inventory."""
    old = inventory or Inventory()
    old.new = new = Inventory(old.namespace, old.placeholders).gather(texts([path], say)).render(releases or {}, say)
    if not (any(each.is_given for each in new.settings.values()) or new.of_kind(*kinds.JUDGED)):
        raise BadInput(f"{path}: there is no controller configuration in it, and no queue, flavor or runtime")
    given = old.objects | old.foreign
    for ref, obj in (new.objects | new.foreign).items():
        is_installation = ref.kind in _INSTALLED_BESIDE and ref not in given and not _names_a_queue(obj)
        if obj != given.get(ref) and not is_installation and ref.kind not in kinds.JUDGED:
            what = "only configuration, queues, flavors and runtimes"
            advice = "take it out, or give it with the input to have it there from the start"
            raise new.places[ref].fault(f"--to-config changes {what}, so {ref} cannot be applied; {advice}")
    return new.settings


def _without_nulls(value: Any) -> Any:
    """A copy without nulls, which to Kubernetes are fields left out."""
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value


def _names_a_queue(obj: Obj) -> bool:
    labels = dig(obj, "metadata.labels")
    return isinstance(labels, dict) and kinds.QUEUE_LABEL in labels and "spec" in obj and obj["kind"] != "Service"


def _is_kustomization(value: Any, place: Place) -> bool:
    group = str(dig(value, "apiVersion", ""))
    return group.startswith("kustomize.config.k8s.io/") or os.path.basename(place.source).lower() in _KUSTOMIZATIONS


def _refuse_near_miss(obj: Obj, place: Place) -> None:
    """Refuses a misspelt job, which must not pass for an unrelated kind."""
    group, written = kinds.group_of(obj), obj["kind"].lower()
    if not (written.isascii() and written.replace("-", "").isalnum()):
        raise (place / "kind").fault("a kind is made of ASCII letters and digits")
    if group in CONFIGURATION_GROUPS:
        raise (place / "kind").fault(f"there is no {obj['kind']} in {obj['apiVersion']}; is it a Configuration?")
    for kind, right in kinds.GROUPS.items():
        is_typo = group == right and bool(group) and SequenceMatcher(None, kind.lower(), written).ratio() > 0.85
        if is_typo or (kind.lower() == written and "." not in group):
            raise place.fault(f"there is no {obj['kind']} in {obj['apiVersion']}; is it a {kind} of {right or 'v1'}?")
    if obj["kind"] == "TrainJob":
        raise place.fault(f"there is no {obj['kind']} in {obj['apiVersion']}; is it a TrainJob of {kinds.TRAINER}?")


def _is_same(one: Obj, other: Obj) -> bool:
    """Whether two dumps that overlap hold the same object, perhaps at different moments."""
    uid = one["metadata"].get("uid")
    return one == other or bool(uid and uid == other["metadata"].get("uid") and one.get("spec") == other.get("spec"))
