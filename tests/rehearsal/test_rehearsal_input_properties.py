"""Seeded properties of the input reader."""

import contextlib
import json

import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from productions import configuration, text, varied

from ktconform.errors import BadInput
from ktconform.rehearsal.inputs.documents import decode, documents
from ktconform.rehearsal.inputs.inventory import Inventory
from ktconform.rehearsal.inputs.sources import Text
from ktconform.rehearsal.plan.world import plan
from ktconform.rehearsal.trees import copied, mappings
from ktconform.releases.catalogue import choose

seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
words = st.text(st.characters(exclude_categories=["Cs"]), max_size=12)
scalars = st.none() | st.booleans() | st.integers(-(2**53), 2**53) | words
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3))
trees = st.dictionaries(words, values, min_size=1, max_size=4)
OBJECTS = [*varied(), configuration()]
DUMP = yaml.safe_dump_all(OBJECTS[:8] + OBJECTS[-1:])
RELEASES = choose(None, None, None)


def parsed(content):
    return [value for value, _ in documents("file", content)]


def planned(content):
    """Anything but a plan, or a refusal that names the file, is a defect."""
    try:
        return plan(Inventory().read([Text("file", content)]), RELEASES)
    except BadInput as error:
        assert str(error).startswith("file:")
        return None


@seeded
@given(trees, st.booleans(), st.sampled_from([None, 2, "\t"]))
def test_json_reads_as_json_does(tree, ascii_only, indent):
    assert parsed(json.dumps(tree, ensure_ascii=ascii_only, indent=indent)) == [tree]


@seeded
@given(
    st.lists(trees, min_size=1, max_size=3),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "---\n", "# note\n---\n---\n"]),
)
def test_how_a_file_is_saved_makes_no_difference(written, encoding, newline, start):
    content = start + yaml.safe_dump_all(written, default_style='"')
    assert parsed(decode("file", content.replace("\n", newline).encode(encoding))) == written


@seeded
@given(st.binary(max_size=60) | st.text("-:{}[]&*!|>'\"#,\n a1<", max_size=40).map(str.encode))
def test_any_bytes_are_read_or_refused(data):
    with contextlib.suppress(BadInput):
        world = planned(decode("file", data))
        assert world is None or not world.jobs


@seeded
@given(st.integers(0, len(DUMP)), st.integers(0, 40), st.sampled_from(["", " ", "\n", ":", "- ", "\t", "{{"]))
def test_a_damaged_dump_is_planned_or_refused(start, length, noise):
    planned(DUMP[:start] + noise + DUMP[start + length :])


@settings(seeded, max_examples=400)
@given(st.randoms(use_true_random=False), st.sampled_from([None, 3, "text", True, [], {}, ["a"], [{}], {"a": 1}]))
def test_a_field_of_the_wrong_type_is_planned_or_refused(random, value):
    objects = copied(OBJECTS)
    mapping = random.choice([each for each in mappings(objects) if each])
    mapping[random.choice(sorted(mapping))] = value
    planned(text(*objects))


@settings(seeded, max_examples=20)
@given(st.permutations(OBJECTS))
def test_the_order_of_objects_does_not_change_a_state(objects):
    def states(content):
        return {job.ref: (job.state, len(job.workloads)) for job in planned(content).jobs}

    assert states(text(*objects)) == states(text(*OBJECTS))


@seeded
@given(st.text("abcdefgh", min_size=8, max_size=8))
def test_no_environment_value_survives(value):
    content = text(*OBJECTS).replace("hunter2-in-env", f"secret-{value}")
    assert value in content
    assert value not in repr(planned(content))
