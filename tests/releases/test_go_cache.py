import os
import subprocess
import sys

import pytest

BUILD = """
import sys
from ktconform.releases import gocache
with gocache.building():
    gocache.folder().mkdir(exist_ok=True)
    (gocache.folder() / "package").touch()
    assert "fail" not in sys.argv
print("built", flush=True)
sys.stdin.read()
"""


@pytest.fixture
def build(tmp_path):
    def start(*arguments, **settings):
        environment = os.environ | {"KTCONFORM_CACHE": str(tmp_path), "GOCACHE": "", "GOENV": "off"} | settings
        command = [sys.executable, "-c", BUILD, *arguments]
        return subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    return start


def test_the_packages_go_when_the_last_command_that_built_ends(build, tmp_path):
    longer = build()
    assert longer.stdout.readline() == "built\n"
    build().communicate()
    assert (tmp_path / "go/build/package").exists()
    longer.communicate()
    assert not (tmp_path / "go/build").exists()


def test_they_stay_after_a_build_that_failed(build, tmp_path):
    build("fail").communicate()
    assert (tmp_path / "go/build/package").exists()


def test_a_users_own_cache_is_used_and_kept(build, tmp_path):
    build(GOCACHE=str(tmp_path / "own")).communicate()
    assert (tmp_path / "own/package").exists()
    assert not (tmp_path / "go/build").exists()
