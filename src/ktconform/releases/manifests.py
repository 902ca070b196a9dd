"""A release's own manifests, rendered."""

import json
import shutil
from pathlib import Path

import yaml

from ktconform.files import read_yaml, yaml_documents
from ktconform.kube.objects import Obj
from ktconform.releases import gomodules
from ktconform.releases.cache import Say, cached, is_cached
from ktconform.releases.catalogue import Program
from ktconform.releases.processes import Processes
from ktconform.releases.tools import tool
from ktconform.spec.versions import Version


def _key(program: Program, version: Version) -> str:
    return f"manifests/{program.name}-{version}"


def is_rendered(program: Program, version: Version) -> bool:
    return is_cached(_key(program, version))


def kustomize(folder: Path, say: Say) -> list[Obj]:
    command = [tool("kustomize", say), "build", folder.resolve()]
    with Processes() as processes:
        return yaml_documents(processes.run(f"kustomize build of {folder}", command))


def released(program: Program, version: Version, say: Say) -> list[Obj]:
    def fill(folder: Path) -> None:
        source = gomodules.source(program, version, say)
        say(f"Rendering the manifests of {program.name} {version} (once)")
        top = Path(program.manifests).parts[0]
        shutil.copytree(source / top, folder / top, copy_function=shutil.copyfile)
        _leave_out_jobset(folder / program.manifests / "kustomization.yaml")
        (folder / "rendered.json").write_text(json.dumps(kustomize(folder / program.manifests, say), default=str))
        shutil.rmtree(folder / top)

    return list(json.loads((cached(_key(program, version), fill, say) / "rendered.json").read_bytes()))


def _leave_out_jobset(kustomization: Path) -> None:
    """Trainer's overlay downloads JobSet, unless that entry is taken out for a cluster that has its own."""
    recipe = read_yaml(kustomization)
    kept = [entry for entry in recipe.get("resources", []) if "third-party" not in entry]
    if kept != recipe.get("resources", []):
        kustomization.write_text(yaml.safe_dump({**recipe, "resources": kept}))
