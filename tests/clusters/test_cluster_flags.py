"""Mistakes that must end at once, in one message, with the right exit code."""

import argparse
import json
import socket

import pytest

from ktconform.cli import cluster_options
from ktconform.cli.main import main


def parsed(*words):
    parser = argparse.ArgumentParser()
    cluster_options.add_arguments(parser)
    return parser.parse_args(words)


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "config"))
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        server = {"server": f"https://127.0.0.1:{dead.getsockname()[1]}"}
        contexts = [{"name": name, "context": {"cluster": "c"}} for name in ("production", "staging")]
        config = {"current-context": "production", "contexts": contexts, "clusters": [{"name": "c", "cluster": server}]}
        (tmp_path / "config").write_text(json.dumps(config))

        def run(line):
            try:
                code = main(line.split(" "))
            except SystemExit as exit:
                code = exit.code
            return code, capsys.readouterr().err.splitlines()[-1]

        yield run


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run --cluster existing", "needs --context, as the current context is never used"),
        ("clean --cluster existing", "needs --context"),
        ("run --cluster existing --context stagin", "no context 'stagin'; its contexts are: production, staging"),
        ("run --cluster existing --kubeconfig gone --context staging", "gone: No such file"),
        ("run --context staging", "--context goes with --cluster existing, not with --cluster local"),
        ("clean --context staging", "--context goes with --cluster existing"),
        ("run --kind-keep", "--kind-keep goes with --cluster kind"),
        ("run --cluster existing --context staging --kueue-image a:b", "goes with --cluster local or kind"),
        ("run --cluster existing --context staging --namespace-label managed", "is not a label"),
        ("run --kueue-binary manager", "--kueue-binary needs the release whose rules apply"),
        ("run --trainer none --trainer-manifests all.yaml", "--trainer-manifests needs the release"),
        ("run --kueue v0.19.2 --kueue-binary a --kueue-image b", "not allowed with"),
        ("run --kueue v0.19.2 --kueue-image=", "it is empty"),
        ("run --kueue v0.19.2 --kueue-image https://example.invalid/kueue", "is not an image reference"),
        ("run --kueue v0.19.2 --kueue-binary /bin/true", "is not the Kueue controller"),
        ("run --cluster existing --context staging --kueue-gates A=true", "goes with --cluster local or kind"),
        ("run --kueue-gates A=yes", "--kueue-gates: 'A=yes' is not NAME=true or NAME=false"),
        ("up --kueue-gates A=true --kueue-gates A=false", "A is turned both on and off"),
        ("run --trainer none --trainer-gates A=true", "does not go with --trainer none"),
        ("run --trainer-gates TrainJobStatus=true", "opens a port on every interface"),
        ("up --kueue-config config", "--kueue-config config: it holds no documents"),
        ("run --shard 0/2", "is not K/N"),
        ("run --shard 3/2", "is not K/N"),
        ("run --timeout-scale 0.1", "not a number from 1"),
        ("run --timeout-scale nan", "not a number from 1"),
        ("run --cluster kind --kind-config config", "not a kind configuration"),
        ("run --cluster kind --kind-name Big_Name", "lower-case"),
        ("run --cluster kind --kubernetes 1.2", "unknown Kubernetes release"),
    ],
)
def test_bad_input_exits_2(line, message, run):
    code, said = run(line)
    assert (code, message in said) == (2, True), said


@pytest.mark.parametrize("command", ["run", "clean"])
def test_a_dead_server_exits_3(command, run):
    code, said = run(f"{command} --cluster existing --context staging --yes")
    assert code == 3
    assert said.endswith("(context staging): the connection was refused")


def test_kind_with_no_engine_points_to_the_local_cluster(run, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    code, said = run("run --cluster kind")
    assert code == 3
    assert "--cluster local, the default, needs none" in said


def test_a_pre_release_is_a_valid_release():
    cluster = cluster_options.cluster_from(parsed("--kueue", "v0.20.0-rc.1", "--kueue-image", "kueue:rc"), print)
    assert str(cluster.releases["kueue"]) == "v0.20.0-rc.1"


@pytest.mark.parametrize(
    "line",
    [
        "--cluster kind --kueue v0.19.2 --kueue-image a:b --official-images --kind-keep --timeout-scale 2.5",
        "--kueue-config mine.yaml --kueue-gates A=true,B=false --trainer-gates C=true",
        "--cluster existing --context c --namespace-label a=b --namespace-label c=",
    ],
)
def test_a_rerun_chooses_the_same_and_asks_again(line):
    assert cluster_options.rerun_arguments(parsed(*line.split(), "--yes")) == line.split()
