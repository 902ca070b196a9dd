"""The program as a user installs it, away from the checkout."""

import os
import subprocess
import sys

import pytest
from runs import outcomes

from ktconform.layout import SUITE
from ktconform.report import store


@pytest.mark.cluster
@pytest.mark.parametrize("origin", ["wheel", pytest.param("git", marks=pytest.mark.on_demand)])
def test_it_runs_once_installed(origin, tmp_path):
    def pip(*words):
        subprocess.run([sys.executable, "-m", "pip", "--quiet", *words], check=True)

    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    source = f"git+file://{SUITE}"
    if origin == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, SUITE)
        [source] = tmp_path.glob("*.whl")
    pip("--python", tmp_path / "venv/bin/python", "install", "--no-compile", source)
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --no-such-flag\n")
    command = [tmp_path / "venv/bin/ktconform", "run", "--only", "TOL-02", "--trainer", "none"]
    environment = os.environ | {"PYTEST_ADDOPTS": "-k nothing"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert outcomes(store.load(tmp_path / "ktconform-out")) == {
        "TOL-02/matching": "passed",
        "TOL-02/unrelated": "passed",
    }
