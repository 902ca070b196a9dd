"""What would be rehearsed, for checking an input in a second."""

from collections import Counter

from ktconform.kube.objects import dig
from ktconform.rehearsal import wording
from ktconform.rehearsal.account import account
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.inputs.renderers import quiet
from ktconform.rehearsal.judge import charts
from ktconform.rehearsal.judge.differences import of_edit
from ktconform.rehearsal.judge.settings import given_changes
from ktconform.rehearsal.judge.views import flavors_of
from ktconform.rehearsal.plan.world import PlannedWorld
from ktconform.rehearsal.render.terminal import show_gaps, show_rest_of_account
from ktconform.rehearsal.request import Request, shown
from ktconform.report.screen import QUIET, Screen
from ktconform.report.words import count, some, title_of


def show(request: Request, inventory: Inventory, world: PlannedWorld) -> None:
    screen = Screen()
    moves = wording.moves(shown(request.old), shown(request.new))
    screen.heading("UPGRADE", ", ".join(f"{title} {move}" for title, move in moves))
    screen.heading("JOBS", "" if world.jobs or world.left_out else "none")
    for job in world.jobs:
        facts = [f"on {', '.join(flavors)}"] if (flavors := flavors_of(job.admitted)) else []
        facts += [f"stands for {count(len(job.stands_for), 'other')}"] if job.stands_for else []
        screen.item(job.state.ljust(8), ", ".join([str(job.ref), *facts]), QUIET)
    for job in world.left_out:
        screen.item("left out", f"{job.ref}: {job.obstacle}", QUIET)
    counts = Counter(obj["kind"] for obj in world.setting)
    screen.heading("AROUND THEM", ", ".join(f"{number} {kind}" for kind, number in counts.items()))
    for name, settings in inventory.settings.items():
        if settings.config or settings.gates or settings.chart:
            screen.heading("CONFIGURATION", title_of(name))
            config = settings.config or {}
            gates = {**(config.get("featureGates") or {}), **settings.gates}
            frameworks = dig(config, "integrations.frameworks")
            screen.rows(
                [
                    ("helm", f"rendered from {settings.config_place}" if "config" in settings.from_chart else ""),
                    ("version", str(config.get("apiVersion", "the one that the release ships"))),
                    ("sections", ", ".join(key for key in config if key not in ("apiVersion", "kind"))),
                    ("frameworks", ", ".join(map(str, frameworks)) if isinstance(frameworks, list) else ""),
                    ("gates", ", ".join(f"{gate}={str(on).lower()}" for gate, on in gates.items())),
                ]
            )
        if inventory.new and inventory.new.settings[name].is_given:
            changes = list(given_changes(settings, settings.overlaid(inventory.new.settings[name])))
            screen.heading("NEW CONFIGURATION", title_of(name) + ("" if changes else ", with no change"))
            for change in changes:
                screen.item("-", change.summary)
    if world.changes:
        screen.heading("CHANGED OBJECTS")
    for ref, obj in world.changes.items():
        screen.item("-", f"{ref}: {of_edit(world.judged.get(ref), obj)}")
    carried = inventory.settings.overlaid(inventory.new.settings if inventory.new else None)
    _, told = charts.upgraded(carried, request.new, quiet)
    if told:
        screen.heading("THE NEW CHARTS")
    for setting in told:
        screen.item("-", f"{setting.summary} {setting.error}")
    items = account(request, inventory, world)
    show_rest_of_account(screen, items)
    screen.heading("HOW THE COPY WOULD DIFFER FROM THE INPUT")
    for action, what, objects in inventory.notes:
        if action != "skipped" or not inventory.seen.keys() >= set(objects):
            screen.item(action.ljust(11), what + (f": {some(objects, 4)}" if objects else ""), QUIET)
    show_gaps(screen, items)
    if wording.accept_flag(items):
        screen.paragraph("While a gap is open, the answer cannot be Safe.", indent=2)
