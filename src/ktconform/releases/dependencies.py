"""CRDs of other projects, at the versions that a release of Kueue is built against."""

import json
import re
from dataclasses import replace
from pathlib import Path

from ktconform.errors import Outage
from ktconform.kube.objects import Obj
from ktconform.releases import documents, gomodules
from ktconform.releases.cache import Say, cached
from ktconform.releases.catalogue import program
from ktconform.spec.versions import Version


def crd(name: str, module: str, path: str, release: Version, say: Say) -> list[Obj]:
    """The objects of one file in a module that Kueue's `release` requires."""
    kueue = program("kueue")

    def fill(folder: Path) -> None:
        wanted = required_version((gomodules.source(kueue, release, say) / "go.mod").read_text(), module)
        if wanted is None:
            raise Outage(f"download of kueue {release}", f"its go.mod does not require {module}")
        file = gomodules.source(replace(kueue, name=module, module=module), wanted, say) / path
        (folder / "crd.json").write_text(json.dumps(documents.objects(file.read_bytes(), str(file))))

    return list(json.loads((cached(f"manifests/{name}-for-{release}", fill, say) / "crd.json").read_bytes()))


def required_version(go_mod: str, module: str) -> Version | None:
    found = re.search(rf"^(?:require)?\s*{re.escape(module)} (v\S+)\s*(?://.*)?$", go_mod, re.MULTILINE)
    return Version.parse(found[1]) if found else None
