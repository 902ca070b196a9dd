"""What every format shows of one rehearsed object."""

from ktconform.rehearsal.model import Check, Verdict
from ktconform.rehearsal.render.digest import Entry


def test_a_broken_job_shows_what_contention_does_to_it_and_no_lesser_change():
    checks = [
        Check(disturbance="contention", outcome="changed", seen="it waits"),
        Check(disturbance="left-alone", outcome="changed", seen="a label differs"),
        Check(disturbance="evict", outcome="broken", seen="it never starts"),
    ]
    entry = Entry(Verdict(kind="TrainJob", name="train", outcome="broken", checks=checks), [])
    assert entry.findings == [("under contention", "it waits"), ("evicted", "it never starts")]
