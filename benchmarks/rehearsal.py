"""Wall time and peak memory of `ktconform rehearse`, on generated dumps or on files.

    python benchmarks/rehearsal.py                  dumps of 200 and 2,000 jobs
    python benchmarks/rehearsal.py --jobs 15
    python benchmarks/rehearsal.py export.yaml      your own files or folders

Run it twice: the first run also builds the releases. Memory is the peak of all processes, shared pages counted once.
"""

import argparse
import contextlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil
import yaml

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "rehearsal"))
import productions as made

UPGRADE = ["--from", "kueue=v0.15.0,trainer=v2.1.0", "--to", "kueue=v0.19.2,trainer=v2.4.0"]
STATES = ("running", "queued", "finished", "queued", "paused")
OVERRIDE = {"targetJobs": [{"name": "node"}], "spec": {"nodeSelector": {"example.com/zone": "b"}}}


def one_job(number):
    """Five states of four shapes. No two jobs have the same image, arguments or environment."""
    name, state, shape = f"job-{number}", STATES[number % 5], number // 5 % 4
    env = [{"name": f"SETTING_{each}", "value": f"{number}-{each}"} for each in range(12)]
    own = {"image": f"example.com/model:{number}", "args": [f"--seed={number}"], "env": env}
    if shape == 3:
        manifest = made.job(name)
        manifest["spec"]["template"]["spec"]["containers"][0] |= own
        return made.exported(manifest, state)
    spec = {"podTemplateOverrides": [OVERRIDE]} if shape == 2 else {}
    manifest = made.trainjob(name, "torch" if shape == 1 else "plain", trainer=own, **spec)
    pod = made.pod_template("node")
    pod["spec"]["containers"][0] |= own
    jobset = made.obj("jobset.x-k8s.io/v1alpha2", "JobSet", name)
    jobset["spec"] = {"replicatedJobs": [{"name": "node", "template": {"spec": {"template": pod}}}]}
    job = made.obj("batch/v1", "Job", f"{name}-node-0", {"template": pod})
    for child, owner in ((jobset, "TrainJob"), (job, "JobSet")):
        child["metadata"]["ownerReferences"] = [{"kind": owner, "name": name, "uid": name, "controller": True}]
    return [*made.exported(manifest, state), jobset, job]


def dump(jobs):
    setting = [*made.queues(gpus=(jobs + 4) // 5), made.runtime(), made.runtime("torch", torch={})]
    listing = json.loads(made.text(*setting, *(obj for number in range(jobs) for obj in one_job(number))))
    return yaml.dump(listing, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper))


def resident(process):
    total = 0
    with contextlib.suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                total += each.memory_full_info().pss
    return total


def measure(files, upgrade, out):
    command = [sys.executable, "-m", "ktconform", "rehearse", *upgrade, "--out", str(out), *map(str, files)]
    began, before, peak = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, resident(process))
        with contextlib.suppress(psutil.TimeoutExpired):
            process.wait(2)
    wall, cpu = time.monotonic() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    record = json.loads((out / "rehearsal.json").read_text())
    jobs = [each for each in record["objects"] if each["is_job"]]
    size = sum(each.stat().st_size for file in map(Path, files) for each in (file, *file.rglob("*"))) / 1e6
    print(
        f"{len(jobs)} jobs in {size:.1f} MB, {sum(not each['represented_by'] for each in jobs)} rehearsed: "
        f"{wall:.0f} s, {cpu:.0f} CPU-s on {os.cpu_count()} cores, {peak / 1e9:.2f} GB; "
        f"{record['answer']['word']}, {dict(Counter(each['outcome'] for each in jobs))}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--jobs", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--to", default=UPGRADE[3], help="for files (default: %(default)s)")
    parser.add_argument("--out", type=Path, help="keep the last report here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        out, file = arguments.out or Path(folder), Path(folder) / "dump.yaml"
        if arguments.files:
            measure(arguments.files, [*UPGRADE[:3], arguments.to], out)
        for jobs in [] if arguments.files else arguments.jobs:
            file.write_text(dump(jobs))
            measure([file], UPGRADE, out)


if __name__ == "__main__":
    os.environ.setdefault("KTCONFORM_SOURCE", "go")
    main()
