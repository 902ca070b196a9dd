"""The scripts in bug drafts, run as printed on a cluster, with kubectl alone."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from markdown_it import MarkdownIt

from ktconform.cli.main import main
from ktconform.releases.tools import tool

pytestmark = pytest.mark.cluster
UP = []
SHOWN = {
    "ADM-34/waiting": "kueue runtime patch not found",  # An edit, and the controller's own error.
    "ADM-06/mpi": 'for job "launcher"',  # A field of a Workload, whose name is generated.
    "TOL-26/deactivated": "$(pick workloads",  # An edit of that Workload.
    "PAR-34/job": "managedJobsNamespaceSelector",  # A configuration.
    "ADM-11/from-export": "if refused ",  # A refusal.
    "VAL-01/missing-job": '"$accepted" = yes',  # The lack of one.
}


def test_each_script_shows_its_defect_and_a_script_without_the_cause_does_not(staging, ktconform, tmp_path, capsys):
    ran = ktconform("run", "--only", ",".join(SHOWN))
    assert ran.outcomes == dict.fromkeys(SHOWN, "known-violation"), ran.said
    scripts, removals = {}, []
    for name, words in SHOWN.items():
        assert main(["bug", str(tmp_path / "ktconform-out"), name]) == 0
        draft = capsys.readouterr().out
        assert words in draft
        scripts[name], removal, _ = (each.content for each in MarkdownIt().parse(draft) if each.info == "sh")
        removals.append(removal)
    # The namespace is not excluded, so Kueue admits the Job.
    scripts["no cause"] = scripts["PAR-34/job"].replace("par-34", "near-miss").replace("/excluded:", "/other:")
    kubectl = tool("kubectl", print).parent
    env = {"PATH": f"{kubectl}:{os.defpath}", "KUBECONFIG": str(staging.kubeconfig), "HOME": str(tmp_path)}

    def shell(text):
        return subprocess.run(["sh", "-c", text], env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    with ThreadPoolExecutor(len(scripts)) as pool:
        ended = dict(zip(scripts, pool.map(shell, scripts.values()), strict=True))
        said = {name: (each.returncode, each.stdout.splitlines()[-1].partition(":")[0]) for name, each in ended.items()}
        assert said == dict.fromkeys(SHOWN, (1, "REPRODUCED")) | {"no cause": (0, "NOT REPRODUCED")}, ended
        assert [each.stderr for each in pool.map(shell, removals[-2:]) if each.returncode] == []
