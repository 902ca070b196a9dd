"""Users' own manifests, as a step gives them."""

from pathlib import Path

from ktconform.dialects import marks
from ktconform.errors import BadInput
from ktconform.kube.objects import Obj, dig, labels_of, name_of
from ktconform.language import needs
from ktconform.language.needs import Needs
from ktconform.model.controllers import CONTROLLER_TABLE
from ktconform.model.kinds import KINDS
from ktconform.releases import documents
from ktconform.spec.model import Creation


def read(docstring: str | None = None, folder: Path = Path(), file: str = "") -> list[Obj]:
    """The objects in a step's doc string, or else in a file beside the feature."""
    where = str(folder / file) if file else "the doc string"
    try:
        found = documents.objects((folder / file).read_bytes() if file else (docstring or "").encode(), where)
    except OSError as error:
        raise BadInput(f"{where}: {error.strerror}") from error
    if not found:
        raise BadInput(f"{where}: it holds no object")
    namespaces = {name_of(obj) if obj["kind"] == "Namespace" else obj["metadata"].get("namespace") for obj in found}
    if len(named := sorted(filter(None, namespaces))) > 1:
        raise BadInput(f"{where}: a scenario has one namespace, and these objects are in {' and '.join(named)}")
    for obj in found:
        group, known = obj["apiVersion"].rpartition("/")[0], KINDS[obj["kind"]]
        if obj["kind"] in KINDS and group != known.group:
            raise BadInput(f"{where}: a {known.name} must be of {known.group or 'v1'}, and not of {obj['apiVersion']}")
        if obj["kind"] == "CustomResourceDefinition" or group == "admissionregistration.k8s.io":
            raise BadInput(
                f"{where}: a {obj['kind']} would act on other scenarios too; install it in the cluster first"
            )
    return found


def needs_of(docstring: str | None = None, folder: Path = Path(), file: str = "") -> Needs:
    return needs.total(map(_needs, read(docstring, folder, file)))


def _needs(obj: Obj) -> Needs:
    queued = marks.QUEUE in labels_of(obj)
    owners = [each.name for each in CONTROLLER_TABLE.values() if obj["apiVersion"].startswith(f"{each.group}/")]
    return Needs(
        controllers=(*owners, "kueue") if queued else tuple(owners),
        offers=("nodes",) if obj["kind"] == "Node" else (),
        resources=tuple(
            name for group in dig(obj, "spec.resourceGroups", []) for name in group.get("coveredResources", [])
        ),
        creates=(Creation(obj["kind"], name_of(obj), queued),),
        names_a_queue=marks.QUEUE in str(obj),
    )
