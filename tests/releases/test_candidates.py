"""Binaries and images that users offer. Images are served by Debian's `docker-registry`, on loopback."""

import json
import sys
import tarfile
from pathlib import Path

import pytest

from ktconform.errors import BadInput, Outage
from ktconform.releases import images, tools, wrapping
from ktconform.releases.candidates import check_controller
from ktconform.releases.gobinary import build_info


def script(folder, text, mode=0o755):
    (folder / "manager").write_text(text)
    (folder / "manager").chmod(mode)
    return folder / "manager"


@pytest.fixture
def own_images(tmp_path, monkeypatch):
    """A cache with our tools and no image."""
    crane = tools.tool("crane", print)
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/tools").symlink_to(crane.parents[2])
    monkeypatch.setenv("KTCONFORM_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda folder: folder / "gone", "there is no such file"),
        (lambda folder: folder, "is not a file"),
        (lambda folder: script(folder, "#!/bin/sh\n", 0o644), "chmod"),
        (lambda folder: script(folder, ""), "cannot run on this machine"),
        (lambda folder: script(folder, "#!/bin/sh\necho hello"), "is not the Kueue controller"),
        (lambda folder: tools.tool("kustomize", print), "is not the Kueue controller"),
    ],
    ids=["absent", "folder", "not-executable", "empty", "script", "another-go-program"],
)
def test_a_binary_that_is_no_controller_is_refused(make, cause, tmp_path):
    with pytest.raises(BadInput, match=f"^--kueue-binary F: .*{cause}"):
        check_controller("kueue", make(tmp_path), "--kueue-binary F")


@pytest.mark.cluster
def test_a_released_binary_shows_what_it_is(default_installs):
    for install in default_installs.values():
        check_controller(install.name, install.binary, "given")
        wrapping.check_static(install.binary, images.architecture(), "given")
        assert build_info(install.binary).version == str(install.version)
    with pytest.raises(BadInput, match=r"is a build of JobSet \(sigs.k8s.io/jobset\), not of Kueue"):
        check_controller("kueue", default_installs["jobset"].binary, "given")


def test_only_a_static_linux_program_can_be_wrapped(tmp_path):
    for binary in (script(tmp_path, "#!/bin/sh\n"), Path(sys.executable)):
        with pytest.raises(BadInput, match="CGO_ENABLED=0"):
            wrapping.check_static(binary, images.architecture(), "given")


@pytest.mark.usefixtures("own_images")
class TestImages:
    def test_the_program_comes_out_as_it_went_in(self, registry, tmp_path):
        reference = registry.publish("team/kueue:rc1", script(tmp_path, "first"))
        image = images.resolve(reference, print)
        assert images.binary(image, "/manager", print).read_text() == "first"
        assert image.digest == registry.digest(reference)

    def test_a_tag_that_has_moved_is_followed(self, registry, tmp_path):
        for content in ("monday", "tuesday"):
            reference = registry.publish("team/kueue:nightly", script(tmp_path, content))
            assert images.binary(images.resolve(reference, print), "/manager", print).read_text() == content

    def test_a_vendors_entrypoint_serves_where_the_usual_path_is_absent(self, registry, tmp_path):
        reference = registry.publish("vendor/kueue:1", script(tmp_path, "vendor"), "/opt/bin/queueing")
        assert images.binary(images.resolve(reference, print), "/manager", print).read_text() == "vendor"

    def test_a_link_is_followed_inside_the_image_only(self, registry, tmp_path):
        base = registry.publish("vendor/base:1", script(tmp_path, "the image's"), "/etc/hostname")
        link = tarfile.TarInfo("manager")
        link.type, link.linkname = tarfile.SYMTYPE, "/etc/hostname"
        with tarfile.open(tmp_path / "link.tar", "w") as layer:
            layer.addfile(link)
        registry.crane("append", "-b", base, "-f", tmp_path / "link.tar", "-t", f"{base}-linked")
        assert images.binary(images.resolve(f"{base}-linked", print), "/manager", print).read_text() == "the image's"

    def test_an_archive_for_kind_is_named_by_its_digest(self, registry, tmp_path):
        image = images.resolve(registry.publish("team/kueue:kind", script(tmp_path, "x")), print)
        with tarfile.open(images.archive(image, images.architecture(), print)) as archive:
            (entry,) = json.load(archive.extractfile("manifest.json"))
        assert entry["RepoTags"] == [f"{registry.host}/team/kueue:{image.digest.replace(':', '-')}"]

    @pytest.mark.parametrize("name", ["team/kueue:no-such-tag", "no/such-name:v1"])
    def test_an_image_that_does_not_exist_is_bad_input(self, name, registry):
        with pytest.raises(BadInput, match="does not exist"):
            images.resolve(f"{registry.host}/{name}", print)

    def test_a_registry_that_is_down_is_an_outage(self, closed_port):
        with pytest.raises(Outage, match="connection refused"):
            images.resolve(f"127.0.0.1:{closed_port}/kueue:v1", print)
