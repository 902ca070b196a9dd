import pytest

from ktconform.dialects import overrides
from ktconform.dialects.apis import Dialect
from ktconform.language import traits, writers
from ktconform.language.readers import READERS, look_for
from ktconform.model.blueprints import blueprint
from ktconform.observe.snapshot import Snapshot


def made(kind, text):
    obj = blueprint(kind, "x", {})
    writers.give(obj, kind, traits.parse(text), None)
    return obj


def has(obj, text):
    return all(look_for(obj, trait, Snapshot(), str) for trait in traits.parse(text))


@pytest.mark.parametrize("kind", ["Pod", "Job", "JobSet", "Deployment", "ClusterTrainingRuntime"])
def test_a_trait_that_is_given_is_found_and_a_near_miss_is_not(kind):
    obj = made(kind, 'selector "a=1, b=2", tolerations "a=1:NoSchedule, b=2:NoSchedule" and requests "cpu=500m"')
    assert has(obj, 'selector "b=2, a=1", requests "cpu=0.5" and tolerations "a=1:NoSchedule" among others')
    assert not has(obj, 'selector "a=1"')
    assert not has(obj, 'selector "a=1, b=2, c=3"')
    assert not has(obj, 'tolerations "b=2:NoSchedule, a=1:NoSchedule" in that order')
    assert not has(obj, "no selector")
    assert has(obj, 'no gates and no selector "c"')


def test_a_repeat_is_counted():
    assert not has(made("Job", 'tolerations "a=1:NoSchedule, a=1:NoSchedule"'), 'tolerations "a=1:NoSchedule"')


def test_nothing_is_absent_from_a_job_or_container_that_does_not_exist():
    obj = made("JobSet", 'jobs "node, helper"')
    assert has(obj, 'no selector for job "helper"')
    assert not has(obj, 'no selector for job "ghost"')
    assert not has(obj, 'no variables for container "ghost"')


def test_giving_one_job_a_trait_leaves_other_blueprints_and_jobs_alone():
    assert has(made("JobSet", 'jobs "node, helper" and image "x" for job "helper"'), 'image "example.com/train:1"')
    assert has(blueprint("Job", "x", {}), 'image "example.com/train:1"')


def test_every_trait_can_be_read_or_written():
    unplaced = {name for name, definition in traits.definitions().items() if "codec" not in definition}
    assert unplaced == READERS.keys() | writers.WRITERS.keys()


@pytest.mark.parametrize(
    ("field", "entry"),
    [
        (overrides.SPECS, {"targetJobs": [{"name": "node"}], "nodeSelector": {"a": "1"}}),
        (overrides.TEMPLATES, {"targetJobs": [{"name": "node"}], "spec": {"nodeSelector": {"a": "1"}}}),
    ],
)
def test_one_override_is_spelt_for_each_older_list_and_reads_back(field, entry):
    trainjob = made("TrainJob", 'selector "a=1" in override "example.com/alice"')
    dialect = Dialect({"trainer": "trainer.kubeflow.org/v1alpha1"}, field)
    written = dialect.write(trainjob)
    assert written["spec"] == {field: [entry]}
    assert dialect.read(written)["spec"] == trainjob["spec"]
