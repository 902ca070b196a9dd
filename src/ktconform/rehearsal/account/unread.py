"""The account of input that was not read, and may matter."""

import os

from ktconform.rehearsal.account.items import Account
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.inputs.unread import Unread
from ktconform.rehearsal.plan.world import PlannedWorld


def enter(account: Account, inventory: Inventory, world: PlannedWorld) -> None:
    namespaces = {job.ref.namespace for job in (*world.jobs, *world.left_out)}
    for unread in inventory.unread:
        if unread.namespace and unread.namespace not in namespaces:
            account.irrelevant("in a namespace that has no job", unread.subject)
        elif not _is_supplied(unread, inventory):
            account.gap(unread.gap, unread.what, unread.subject)


def _is_supplied(unread: Unread, inventory: Inventory) -> bool:
    """Whether the input holds it in another form, which was read."""
    settings = inventory.settings.get(unread.controller)
    if settings and settings.has_manifests:
        return True
    if not unread.folder:
        return False
    folder = os.path.normpath(os.path.join("/", unread.folder)).rstrip("/") + "/"
    return any(folder in os.path.abspath(source) for source in inventory.sources)
