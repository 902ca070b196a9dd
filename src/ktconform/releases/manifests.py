"""A controller's manifests, rendered: those of a release, or those that the user offers."""

import json
import os
import shutil
from pathlib import Path

from ktconform.errors import BadInput, Outage
from ktconform.kube.objects import Obj, dig, labels_of, name_of
from ktconform.releases import documents, gomodules
from ktconform.releases.cache import Say, cached, is_cached
from ktconform.releases.catalogue import Program
from ktconform.releases.processes import Command, Processes
from ktconform.releases.tools import tool
from ktconform.spec.versions import MAIN_CRD, TITLES, Version

_RECIPES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_SUFFIXES = (".yaml", ".yml", ".json")
_NAMESPACED = ("Deployment", "Service", "ServiceAccount", "ConfigMap", "Secret", "Role", "RoleBinding")


def _key(program: Program, version: Version) -> str:
    return f"manifests/{program.name}-{version}"


def is_rendered(program: Program, version: Version) -> bool:
    return is_cached(_key(program, version))


def released(program: Program, version: Version, say: Say) -> list[Obj]:
    def fill(folder: Path) -> None:
        source = gomodules.source(program, version, say)
        say(f"Rendering the manifests of {program.name} {version} (once)")
        (folder / "rendered.json").write_text(json.dumps(kustomize(source / program.manifests, say)))

    return list(json.loads((cached(_key(program, version), fill, say) / "rendered.json").read_bytes()))


def offered(name: str, path: Path, say: Say) -> list[Obj]:
    """The user's manifests, from a file, a kustomization, or a folder of files at any depth."""
    given = f"--{name}-manifests {path}"
    try:
        found = _read(path, given, say)
    except OSError as error:
        raise BadInput(f"{given}: cannot read {error.filename}: {error.strerror}") from error
    found = [obj for obj in found if not (_is_helms_own_job(obj) or (name == "trainer" and _is_of_subchart(obj)))]
    crds = [obj for obj in found if obj["kind"] == "CustomResourceDefinition"]
    if MAIN_CRD[name] not in map(name_of, crds):
        raise BadInput(f"{given}: these are not all of {TITLES[name]}'s manifests: the CRD {MAIN_CRD[name]} is missing")
    if not deployment(name, found):
        raise BadInput(f"{given}: they hold no Deployment of {TITLES[name]}")
    if not manager(name, found):
        raise BadInput(f"{given}: Deployment {name_of(deployment(name, found))} has no container")
    # Queues and runtimes that come with an installation could only be created once its webhooks answer.
    groups = {dig(crd, "spec.group") for crd in crds}
    return _with_namespace(name, [obj for obj in found if obj["apiVersion"].partition("/")[0] not in groups], given)


def _is_helms_own_job(obj: Obj) -> bool:
    """Helm runs these as it installs, tests or removes a chart."""
    return obj["kind"] in ("Job", "Pod") and "helm.sh/hook" in dig(obj, "metadata.annotations", {})


def _is_of_subchart(obj: Obj) -> bool:
    """Trainer's chart may bring JobSet and LeaderWorkerSet, which have flags of their own."""
    names = (name_of(obj), str(labels_of(obj).get("helm.sh/chart")), str(dig(obj, "spec.group")))
    return any(each.startswith(("jobset", "lws-", "leaderworkerset")) for each in names)


def _read(path: Path, given: str, say: Say) -> list[Obj]:
    folder = path.parent if path.name in _RECIPES and path.exists() else path
    if _recipe(folder):
        try:
            return kustomize(folder, say)
        except Outage as outage:
            if outage.part.startswith("kustomize"):
                raise BadInput(f"{given}: kustomize cannot build it: {outage.log or outage.cause}") from outage
            raise
    if not path.is_dir():
        return documents.objects(path.read_bytes(), given)
    if (path / "Chart.yaml").exists():
        raise BadInput(f"{given}: this is a Helm chart; give what `helm template --include-crds` prints for it")
    visible = (file for file in path.rglob("*") if not any(part[0] == "." for part in file.relative_to(path).parts))
    files = sorted(file for file in visible if file.suffix.lower() in _SUFFIXES and not file.is_dir())
    if recipes := [file for file in files if file.name in _RECIPES]:
        raise BadInput(f"{given}: it holds kustomizations, so name the one to build, such as {recipes[0].parent}")
    return [obj for file in files for obj in documents.objects(file.read_bytes(), str(file))]


def _with_namespace(name: str, found: list[Obj], given: str) -> list[Obj]:
    """Adds what Helm does as it installs: the Namespace, and its name on the objects that give none."""
    if not (namespace := deployment(name, found)["metadata"].get("namespace")):
        raise BadInput(f"{given}: Deployment {name_of(deployment(name, found))} names no namespace")
    for obj in found:
        if obj["kind"] in _NAMESPACED and not obj["metadata"].get("namespace"):
            obj["metadata"]["namespace"] = namespace
    if any(obj["kind"] == "Namespace" and name_of(obj) == namespace for obj in found):
        return found
    return [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}, *found]


def deployment(name: str, manifests: list[Obj]) -> Obj:
    """The controller's own; empty if there is none."""
    found = [obj for obj in manifests if obj["kind"] == "Deployment"] or [{}]
    return next((each for each in found if each and name in name_of(each) and "manager" in name_of(each)), found[0])


def manager(name: str, manifests: list[Obj]) -> Obj:
    """The container that runs the controller; empty if there is none."""
    containers = dig(deployment(name, manifests), "spec.template.spec.containers") or [{}]
    return dict(next((each for each in containers if each.get("name") == "manager"), containers[0]))


def _recipe(folder: Path) -> Path | None:
    return next((folder / name for name in _RECIPES if (folder / name).is_file()), None)


def kustomize(folder: Path, say: Say) -> list[Obj]:
    program = tool("kustomize", say)
    with Processes() as processes:
        command: Command = [program, "build", _without_jobset(folder.resolve(), processes.scratch / "tree")]
        return documents.objects(processes.run(f"kustomize build of {folder}", command), str(folder))


def _without_jobset(folder: Path, scratch: Path) -> Path:
    """Trainer's overlay without the entry that downloads JobSet, for a cluster that has its own.

    The entry is taken out of a copy, and the folder to build is returned.
    """
    file = _recipe(folder)
    recipe = next(iter(documents.parse(file.read_bytes(), str(file))), None) if file else None
    resources = [str(entry) for entry in dig(recipe, "resources", [])]
    kept = [entry for entry in resources if "third-party/jobset" not in entry]
    if not (file and recipe) or kept == resources:
        return folder
    top = Path(os.path.commonpath([folder, *((folder / entry).resolve() for entry in resources)]))
    shutil.copytree(top, scratch, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns(".git"))
    (scratch / file.relative_to(top)).write_text(json.dumps({**recipe, "resources": kept}))
    return scratch / folder.relative_to(top)
