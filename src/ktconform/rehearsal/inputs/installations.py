"""Which chart, with which values, the input installs each controller from."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass

from ktconform.kube.objects import Obj
from ktconform.rehearsal.inputs import values
from ktconform.rehearsal.inputs.documents import Place
from ktconform.rehearsal.inputs.helm import Chart
from ktconform.rehearsal.inputs.recipes import Recipe
from ktconform.rehearsal.inputs.unread import Unread
from ktconform.rehearsal.inputs.values import Layer, Shelf, ValuesFile
from ktconform.report.words import some
from ktconform.spec.versions import TITLES

_BASE = re.compile(r"(?:values[-_.]?)?(?:base|common|defaults?|global)?(?:[-_.]?values)?\.\w+")
"""The name of a file that others are laid over."""


@dataclass(frozen=True)
class FoundRecipe:
    obj: Obj
    place: Place
    subject: str
    named: bool


class Installations:
    """A recipe decides. Without one, the files that are named do, and without those the files of the folders."""

    def __init__(self, recipes: list[FoundRecipe], shelf: Shelf) -> None:
        self.charts: dict[str, Chart] = {}
        self.unread: list[Unread] = []
        self.used: dict[str, None] = {}
        """The recipes, files and ConfigMaps that have a say in a chart."""
        self.unused: dict[str, str] = {}
        """Those for another installation, each with why."""
        self._shelf = shelf
        self._take_recipes(recipes)
        loose: dict[str, list[tuple[ValuesFile, Layer]]] = defaultdict(list)
        self.referred = set(self.used)
        """The recipes, and what they refer to."""
        for file in shelf.files:
            if file.subject not in self.referred:
                for name, layer in values.layers(file.values, file.place):
                    if file.named or not self._is_of_another_chart(file, layer):
                        loose[name].append((file, layer))
        for name, found in loose.items():
            self._take_loose(name, found)

    def _take_recipes(self, found: list[FoundRecipe]) -> None:
        followed = [(each, Recipe(each.obj, each.place, each.subject, self._shelf)) for each in found]
        named = {chart.name for each, recipe in followed if each.named for chart in recipe.charts}
        for each, recipe in followed:
            if not each.named and recipe.charts and named.issuperset(chart.name for chart in recipe.charts):
                self.unused[each.subject] = "another installation than the one that was named"
                continue
            self.unread += recipe.unread
            for chart in recipe.charts:
                first = self.charts.setdefault(chart.name, chart)
                if (first.written, first.version) != (chart.written, chart.version):
                    raise each.place.fault(
                        f"{TITLES[chart.name]} is also installed at {first.place}, in another way; "
                        "name only the file of the one that your cluster runs, after any folder"
                    )
                self.used |= dict.fromkeys([each.subject, *recipe.used])

    def _is_of_another_chart(self, file: ValuesFile, layer: Layer) -> bool:
        about = self._shelf.beside(file.subject)
        return bool(about) and layer[0] is file.values and all(key for _, key, _ in values.pinned(about))

    def _take_loose(self, name: str, found: list[tuple[ValuesFile, Layer]]) -> None:
        chosen = [(file, layer) for file, layer in found if file.named]
        if not chosen and name not in self.charts:
            chosen = _in_order(name, found)
        why = f"Helm values that {TITLES[name]}'s installation does not refer to; name the file to have them used"
        self.unused |= {file.subject: why for file, layer in found if (file, layer) not in chosen}
        for file, layer in chosen:
            chart = self.charts.setdefault(name, Chart(name, Place(file.place.source)))
            chart.values.append(layer)
            self.used[file.subject] = None
            for pinned, _, version in values.pinned(self._shelf.beside(file.subject)):
                chart.version = chart.version or (version if pinned == name else "")


def _in_order(name: str, found: list[tuple[ValuesFile, Layer]]) -> list[tuple[ValuesFile, Layer]]:
    """The files of a folder, if their order is plain: a base, and one file over it."""
    ranks: dict[bool, list[tuple[ValuesFile, Layer]]] = {True: [], False: []}
    for file, layer in found:
        ranks[bool(_BASE.fullmatch(os.path.basename(file.subject)))].append((file, layer))
    for rank in ranks.values():
        if len({file.subject for file, _ in rank}) > 1 and any(layer[0] != rank[0][1][0] for _, layer in rank):
            subjects = list(dict.fromkeys(file.subject for file, _ in found))
            raise rank[0][0].place.fault(
                f"there are several sets of Helm values for {TITLES[name]} to choose from: {some(subjects, 8)}; "
                "add those that your cluster uses to the arguments, in the order in which Helm gets them"
            )
    return ranks[True] + ranks[False]
