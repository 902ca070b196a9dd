"""The program as a user installs it, away from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest
from runs import outcomes

from ktconform.layout import SUITE
from ktconform.report import store

WITHOUT_CHECKOUT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def install(origin, folder):
    """Gives the program."""

    def pip(*words):
        subprocess.run([sys.executable, "-m", "pip", "--quiet", *words], check=True, env=WITHOUT_CHECKOUT)

    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    source = f"git+file://{SUITE}"
    if origin == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", folder, SUITE)
        [source] = folder.glob("*.whl")
    pip("--python", folder / "venv/bin/python", "install", "--no-compile", source)
    return folder / "venv/bin/ktconform"


@pytest.mark.cluster
@pytest.mark.parametrize("origin", ["wheel", pytest.param("git", marks=pytest.mark.on_demand)])
def test_it_runs_once_installed(origin, tmp_path):
    program = install(origin, tmp_path)
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --no-such-flag\n")
    command = [program, "run", "--only", "TOL-02", "--trainer", "none"]
    environment = WITHOUT_CHECKOUT | {"PYTEST_ADDOPTS": "-k nothing"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert outcomes(store.load(tmp_path / "ktconform-out")) == {
        "TOL-02/matching": "passed",
        "TOL-02/unrelated": "passed",
    }


@pytest.mark.cluster
@pytest.mark.on_demand
def test_a_users_feature_fails_on_one_release_and_passes_on_the_next(tmp_path):
    command = [install("wheel", tmp_path), "run", "--features", "taints.feature", "--trainer", "none", "--kueue"]
    shutil.copy(SUITE / "examples/own-features/taints.feature", tmp_path)
    for release, code, outcome in (("v0.19.0", 1, "violated"), ("v0.19.2", 0, "passed")):
        done = subprocess.run([*command, release], cwd=tmp_path, env=WITHOUT_CHECKOUT, capture_output=True, check=False)
        assert done.returncode == code, done.stdout + done.stderr
        assert set(outcomes(store.load(tmp_path / "ktconform-out")).values()) == {outcome}
