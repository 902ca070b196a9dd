"""Which of the input's kustomizations to build."""

import os
import shlex
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ktconform.errors import BadInput
from ktconform.rehearsal.inputs.documents import MAX_DEPTH
from ktconform.rehearsal.inputs.kustomization import NAMES, Kustomization, file_in
from ktconform.report.words import some


class Overlays:
    """Each that no other includes is built. Two that share a base are alternatives, and the user names one."""

    def __init__(self, arguments: Sequence[str], files: Iterable[str], read: Callable[[str], bytes]) -> None:
        named = [os.path.dirname(each) or "." if os.path.basename(each) in NAMES else each for each in arguments]
        self._input = [Path(each).resolve() for each in named]
        self._read = read
        self._all: dict[str, Kustomization] = {}
        self._parts: dict[Kustomization, list[Kustomization]] = {}
        found = [self._load(path) for path in files if os.path.basename(path) in NAMES and os.path.isfile(path)]
        found = [each for each in dict.fromkeys(found) if self.parts(each) and not each.is_component]
        asked_for = {self._load(path) for folder in named if (path := file_in(folder))}
        chosen = self._outermost([each for each in found if each in asked_for])
        taken = {base for each in chosen for base in self._bases(each)}
        others = [each for each in self._outermost(found) if each not in chosen]
        rivals = [each for each in others if taken & self._bases(each)]
        others = [each for each in others if each not in rivals]
        self._refuse_alternatives(others)
        self.chosen = chosen + others
        self.used = self._files(self.chosen)
        """The real paths of the files that the chosen ones are built from."""
        self.unchosen = self._files(rivals) - self.used
        self.unused = self._files(list(self._all.values())) - self.used - self.unchosen
        """Those of components that nothing includes."""

    def _load(self, path: str) -> Kustomization:
        folder = os.path.realpath(os.path.dirname(path) or ".")
        if folder not in self._all:
            self._all[folder] = Kustomization(path, self._read, self._is_input)
        return self._all[folder]

    def _is_input(self, real: str) -> bool:
        return any(map(Path(real).is_relative_to, self._input))

    def parts(self, top: Kustomization, above: tuple[Kustomization, ...] = ()) -> list[Kustomization]:
        """It, and all that it includes."""
        if top in above or len(above) > MAX_DEPTH:
            raise BadInput(f"{top.path}: it includes itself, or is included more than {MAX_DEPTH} levels deep")
        if top not in self._parts:
            below = [part for path in top.children for part in self.parts(self._load(path), (*above, top))]
            self._parts[top] = list(dict.fromkeys([top, *below]))
        return self._parts[top]

    def _outermost(self, among: list[Kustomization]) -> list[Kustomization]:
        included = {part for each in among for part in self.parts(each)[1:]}
        return [each for each in among if each not in included]

    def _bases(self, top: Kustomization) -> set[str]:
        """It and its bases. What only a component brings is for sharing, and makes no overlay a rival."""
        parts, found = [top], {os.path.realpath(top.path)}
        for part in parts:
            for path in part.bases:
                if (real := os.path.realpath(path)) not in found:
                    found.add(real)
                    parts += [self._load(path)] if path in part.children else []
        return found

    def _files(self, tops: list[Kustomization]) -> set[str]:
        return {os.path.realpath(path) for top in tops for part in self.parts(top) for path in (part.path, *part.files)}

    def _refuse_alternatives(self, tops: list[Kustomization]) -> None:
        bases = {top: self._bases(top) for top in tops}
        for top in tops:
            if rivals := [other.folder for other in tops if other is not top and bases[top] & bases[other]]:
                raise BadInput(
                    f"{top.path}: there are several overlays of one base to choose from: "
                    f"{some([top.folder, *rivals], 8)}; add the folder of each that your cluster runs to the "
                    f"arguments, such as {shlex.quote(top.folder)}"
                )
