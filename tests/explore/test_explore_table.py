import itertools

from ktconform.explore import sequences
from ktconform.explore.player import LIFTS, RESTS, SCENE
from ktconform.explore.table import explorable_kinds, read, table
from ktconform.language.suite import load_spec
from ktconform.observe.invariants import INVARIANTS

KINDS = ["Job", "TrainJob"]


def drawn(seed):
    return list(itertools.islice(sequences.search(KINDS, lambda _: True, seed), 400))


def test_every_step_is_in_the_vocabulary_and_every_name_is_defined_once():
    parts = table().states, table().operations, table().epilogue
    assert len({name for part in parts for name in part}) == sum(map(len, parts))
    for entry in (entry for part in parts for entry in part.values()):
        assert all(read(text)[0] == "check" for text in (*entry.only_if, *entry.unless))
        assert all(read(text)[0] for text in (*entry.given, *entry.steps))
        assert set(entry.lifted_by) <= table().operations.keys()
        assert {*entry.states, *entry.not_in} <= table().states.keys()


def test_known_violations_name_what_the_explorer_has():
    notes = [note for rule in load_spec().requirements.values() for known in rule.known for note in known.explored]
    assert notes
    for note in notes:
        assert note.oracle in {*INVARIANTS, *table().epilogue, SCENE, RESTS, LIFTS}
        assert {name for choice in note.moves for name in choice} <= {*table().states, *table().operations}
        assert set(note.kinds) <= set(explorable_kinds())


def test_a_request_that_only_a_feature_makes_is_swept_too():
    cells = [each for each in sequences.sweep(KINDS, lambda _: True) if each.is_cell]
    steps = {(each.kind, *table().operations[each.operations[0]].steps) for each in cells}
    assert ("TrainJob", '"train" is given deadline 900') in steps
    assert ("Job", '"train" is given deadline 900') not in steps
    assert len(set(cells)) == len(cells)


def test_the_sweep_tries_each_operation_in_each_state_before_it_repeats_one_on_another_kind():
    cells = [each for each in sequences.sweep(KINDS, lambda _: True) if each.is_cell]
    cells = [each for each in cells if not table().operations[each.operations[0]].is_harvested]
    pairs = {(each.state, each.operations) for each in cells}
    first_pass = cells[: len(pairs)]
    assert {(each.state, each.operations) for each in first_pass} == pairs
    assert {(each.kind, each.operations) for each in first_pass if each.operations == ("move",)} == {
        (kind, ("move",)) for kind in KINDS
    }


def test_a_states_trait_takes_the_place_of_its_kinds():
    assert 'a queued Job "train" with parallelism 2 and completions 2' in sequences.Sequence("Job", "nearly-done").scene


def test_a_seed_gives_the_same_sequences_each_time():
    assert drawn(7) == drawn(7) != drawn(8)
    assert {each.settled for each in drawn(7)} == {True, False}
    assert len({sequences.wave_of(each.scenario) for each in drawn(7)}) == 3


def test_an_operation_that_is_known_to_end_a_sequence_is_seldom_drawn():
    def moves(*dead_ends):
        some = itertools.islice(sequences.search(["Job"], lambda _: True, 7, dead_ends), 400)
        return sum(each.operations.count("move") for each in some)

    assert 0 < moves(("Job", "move")) < moves(("TrainJob", "move")) / 4
