"""Our team's steps."""

from ktconform.steps import CheckResult, Obj, Subject, World, action, check, dig, never, update


@action("the quota of {subject} is cut to nothing")
def cut_quota(world: World, subject: Subject) -> None:
    """Sets every nominal quota of a queue to 0."""

    def cut(queue: Obj) -> None:
        for group in queue["spec"]["resourceGroups"]:
            for flavor in group["flavors"]:
                for resource in flavor["resources"]:
                    resource["nominalQuota"] = "0"

    update(world, subject, cut)


@check("{subject} never tolerates/tolerate more than {number} taints")
def tolerates_few(world: World, subject: Subject, number: int) -> None:
    """No Pod has more tolerations, counting the two that Kubernetes adds."""

    def has_too_many(pod: Obj) -> CheckResult:
        count = len(dig(pod, "spec.tolerations", []))
        return CheckResult(count > number, f"{count} tolerations")

    never(world, subject, has_too_many)
