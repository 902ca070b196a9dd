"""What became of each file, object and setting of the input: it was exercised, it does not matter, or it is a gap."""

from collections import defaultdict

from ktconform.rehearsal import wording
from ktconform.rehearsal.account import objects, settings, unread
from ktconform.rehearsal.account.items import Account
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.model import Item, Verdict
from ktconform.rehearsal.plan.world import PlannedWorld
from ktconform.rehearsal.request import Request


def account(
    request: Request, inventory: Inventory, world: PlannedWorld, verdicts: list[Verdict] | None = None
) -> list[Item]:
    """Accounts for all input. Without verdicts it is that of the plan, to which the runs can only add gaps."""
    items = Account()
    inventories = [inventory, *filter(None, [inventory.new])]
    for each in inventories:
        for (name, what), subjects in each.notes.gaps.items():
            items.gap(name, what, *subjects)
        unread.enter(items, each, world)
    settings.enter(items, request, inventory)
    objects.enter(items, inventory, world, verdicts)
    for each in inventories:
        items.exercised("files that were read", *each.sources)
        for action, what, skipped in each.notes:
            if action == "skipped":
                items.irrelevant(what, *(subject for subject in skipped if subject in each.seen))
        lost = [subject for subject in each.seen if subject not in items]
        if lost:
            items.gap("objects-not-rehearsed", "a rehearsal does not create these", *lost)
    return items.items(request.accepted)


def mark(verdicts: list[Verdict], items: list[Item]) -> None:
    """Puts each gap on the verdicts of its subjects."""
    gaps: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        for subject in item.subjects if item.gap else ():
            gaps[subject].append(item)
    for verdict in verdicts:
        found = gaps.get(wording.name(verdict), [])
        verdict.gaps = list(dict.fromkeys(item.gap for item in found))
        if found and verdict.outcome == "unaffected":
            verdict.summary = f"unaffected only as far as it was tried: {'; '.join(item.what for item in found)}"
