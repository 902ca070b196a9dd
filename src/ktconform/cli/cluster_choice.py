"""From the flags of `cluster_options` to a cluster that has not started."""

import os
import select
import sys
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ktconform.clusters import gates
from ktconform.clusters.base import Cluster
from ktconform.clusters.existing import configuration
from ktconform.clusters.existing.cluster import ExistingCluster
from ktconform.clusters.kind import shape
from ktconform.clusters.kind.cluster import KindCluster
from ktconform.clusters.local.cluster import LocalCluster
from ktconform.clusters.user_settings import UserSettings
from ktconform.errors import BadInput
from ktconform.kube import kubeconfig
from ktconform.kube.access import Access
from ktconform.model.controllers import ADD_ONS
from ktconform.releases import catalogue, images, ways
from ktconform.releases.cache import Say
from ktconform.releases.installs import Source
from ktconform.spec.versions import CONTROLLERS, Version

_PIPED_ANSWER_SECONDS = 2


def _mirror(arguments: Namespace) -> str:
    if arguments.registry_mirror:
        return images.mirror_host(arguments.registry_mirror)
    return images.mirror_host(os.environ.get(ways.MIRROR_VARIABLE, ""), f"${ways.MIRROR_VARIABLE}")


def _way(arguments: Namespace) -> str:
    return "images" if arguments.official_images else ways.chosen(getattr(arguments, "source", None))


def _release(name: str, version: Version, arguments: Namespace, *, as_image: bool) -> Source:
    source = Source(name, version, way=_way(arguments), mirror=_mirror(arguments))
    return source.as_official_image() if as_image else source


def _sources(arguments: Namespace, *, as_images: bool) -> list[Source]:
    found = []
    for name, version in catalogue.choose(arguments.kueue, arguments.trainer, arguments.jobset).items():
        offered = {part: getattr(arguments, f"{name}_{part}") for part in ("binary", "image", "manifests")}
        binary, image, manifests = offered.values()
        if (part := next(filter(offered.get, offered), None)) and not (getattr(arguments, name) and version):
            newest = catalogue.program(name).newest
            raise BadInput(f"--{name}-{part} needs the release whose rules apply beside it, such as --{name} {newest}")
        if image:
            images.Reference.parse(image)
        if version and (binary or image):
            found.append(Source(name, version, binary, image or "", manifests))
        elif version:
            release = _release(name, version, arguments, as_image=as_images)
            found.append(replace(release, manifests=manifests))
    return found


def _add_ons(arguments: Namespace) -> list[Source]:
    chosen = catalogue.choose_add_ons(vars(arguments))
    as_image = arguments.official_images
    return [_release(name, version, arguments, as_image=as_image) for name, version in chosen.items() if version]


def _kwok(arguments: Namespace) -> Source:
    return _release("kwok", catalogue.program("kwok").newest, arguments, as_image=arguments.official_images)


def _user_settings(arguments: Namespace) -> UserSettings:
    for name, part in (("kueue", "config"), ("kueue", "gates"), ("trainer", "gates")):
        if getattr(arguments, f"{name}_{part}") and getattr(arguments, name) == catalogue.NONE:
            raise BadInput(f"--{name}-{part} does not go with --{name} none")
    given = {}
    for name in ("kueue", "trainer"):
        try:
            given[name] = gates.parse(",".join(getattr(arguments, f"{name}_gates") or ()))
        except ValueError as error:
            raise BadInput(f"--{name}-gates: {error}") from None
    return UserSettings(configuration.read(arguments.kueue_config) if arguments.kueue_config else None, given)


def local(arguments: Namespace, say: Say) -> LocalCluster:
    if arguments.registry_mirror and _way(arguments) == "go":
        raise BadInput("--registry-mirror goes with --official-images or --cluster kind, and not with the source go")
    cluster = LocalCluster(
        [*_sources(arguments, as_images=arguments.official_images), *_add_ons(arguments)],
        catalogue.kubernetes_release(arguments.kubernetes),
        say,
        timeout_scale=arguments.timeout_scale,
        kwok=_kwok(arguments),
        user=_user_settings(arguments),
    )
    cluster.workers.release = partial(_release, arguments=arguments, as_image=arguments.official_images)
    cluster.workers.choose(*(getattr(arguments, f"worker_{name}", None) for name in ("kueue", "trainer")))
    return cluster


def kind(arguments: Namespace, say: Say) -> KindCluster:
    return KindCluster(
        _sources(arguments, as_images=True),
        _kwok(arguments),
        shape.choose(
            arguments.kind_config,
            arguments.kind_node_image,
            arguments.kubernetes,
            arguments.kind_name,
            keep=arguments.kind_keep,
        ),
        say,
        container_image=_container_image(arguments),
        mirror=_mirror(arguments),
        timeout_scale=arguments.timeout_scale,
        user=_user_settings(arguments),
    )


def _container_image(arguments: Namespace) -> str:
    return str(images.Reference.parse(arguments.container_image)) if arguments.container_image else ""


def access(arguments: Namespace) -> Access:
    location = arguments.kubeconfig or kubeconfig.default_location()
    kubeconfig.select(location, arguments.context)
    return Access(kubeconfig.absolute(location), arguments.context)


def existing(arguments: Namespace, say: Say) -> ExistingCluster:
    given = {name: text for name in (*CONTROLLERS, *ADD_ONS) if (text := getattr(arguments, name, None))}
    claimed = {name: catalogue.parse_release(name, text) for name, text in given.items()}
    catalogue.choose(arguments.kueue, arguments.trainer, arguments.jobset)
    return ExistingCluster(
        access(arguments),
        claimed,
        say,
        confirm=(lambda: None) if arguments.yes else _ask,
        namespace_labels=dict(label.split("=") for label in arguments.namespace_label or []),
        container_image=_container_image(arguments),
        kueue_config=configuration.read(arguments.kueue_config) if arguments.kueue_config else None,
        timeout_scale=arguments.timeout_scale,
    )


def _ask() -> None:
    """Asks for consent, and gives up on a pipe that nobody writes to, which would hold up a CI job."""
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    try:
        typed = sys.stdin.isatty()
        answer = sys.stdin.readline() if typed or select.select([sys.stdin], [], [], _PIPED_ANSWER_SECONDS)[0] else ""
    except (AttributeError, OSError, ValueError):
        typed, answer = False, ""
    if not (typed and answer):
        print(file=sys.stderr)
    if answer.strip().lower() not in ("y", "yes"):
        raise BadInput("not confirmed, so nothing was created" + ("" if answer else "; --yes skips the question"))


BUILDERS: dict[str, Callable[[Namespace, Say], Cluster]] = {"local": local, "kind": kind, "existing": existing}
