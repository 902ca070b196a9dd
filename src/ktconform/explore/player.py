"""Playing one sequence on a cluster. Each operation is done, is refused or has no target."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from ktconform.engine import claims
from ktconform.engine.outcome import Conclusion, conclude
from ktconform.engine.run import perform
from ktconform.engine.session import Session
from ktconform.engine.world import World
from ktconform.explore.sequences import Sequence
from ktconform.explore.table import NAME, Entry, read, table
from ktconform.kube.objects import condition
from ktconform.language.subjects import Subject
from ktconform.language.suite import Suite
from ktconform.observe.checks import Broken
from ktconform.observe.snapshot import state_of
from ktconform.spec.model import Scenario, Step

REST = "the controllers come to rest"
SCENE, RESTS, LIFTS = "scene", "rests", "lifts"
"""The oracles besides invariants and epilogue: the job reaches its state, nothing loops, a hindrance can be lifted."""
Effect = Literal["done", "refused", "no-target"]

_WORKLOAD = Subject.parse(f'the Workload of "{NAME}"')


class Move(NamedTuple):
    """A state that was set up, or an operation that did something."""

    name: str
    when: str
    """The state of the job's Workload just before; `none` if it had none."""


@dataclass(eq=False)
class Player:
    """Runs in place of `run_scenario`, and keeps the steps that took effect as a script."""

    sequence: Sequence
    script: list[Step] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)
    """The state with the operations that make it, the sequence's own, and what lifted their hindrances."""
    done: list[str] = field(default_factory=list)
    """The sequence's own operations that did something."""
    effects: list[Effect] = field(default_factory=list)
    part: str = SCENE
    """The oracle that judges the present step, unless an invariant does."""

    def __call__(
        self, suite: Suite, scenario: Scenario, session: Session, on_start: Callable[[World], object]
    ) -> Conclusion:
        self._suite, error = suite, None
        self._world = World(session, replace(scenario, steps=()))
        on_start(self._world)
        try:
            self._play()
        except (Exception, SystemExit) as raised:
            error = raised
        try:
            return conclude(self._world, suite.spec, error)
        finally:
            self._world.close()
            del self._world

    def _play(self) -> None:
        sequence, state, operations = self.sequence, table().states[self.sequence.state], table().operations
        self.moves += [Move(name, "none") for name in (state.name, *table().operations_in(state.name))]
        for text in sequence.scene:
            self._step("Given", text)
        if not state.at_once:
            self._rest("Given")
        for operation in (operations[name] for name in sequence.operations):
            if len(self.done) == (sequence.length or -1):
                break
            self.effects.append(effect := self._try(operation))
            if effect == "done":
                self.done.append(operation.name)
                if sequence.settled:
                    self._rest()
        if sequence.is_cell and not self.done:
            return
        self._rest()
        self._end([state, *(operations[name] for name in self.done)])

    def _end(self, entries: list[Entry]) -> None:
        """Lifts every hindrance, and holds the job to the epilogue. If it need not run, only the invariants judge."""
        is_open = any(each.open_ended for each in entries)
        for name in dict.fromkeys(name for entry in reversed(entries) for name in entry.lifted_by):
            self._try(table().operations[name], must_be_accepted=not is_open)
            self._rest()
        for part in table().epilogue.values():
            if not (is_open or self._is_given_up()) or "check" not in map(_role, part.steps):
                self._try(part, is_move=False)
        self._rest()

    def _is_given_up(self) -> bool:
        """Whether Kueue has said for good that the job cannot be started."""
        found = _WORKLOAD.find(self._world.made(NAME), self._world.observer.snapshot())
        return any(condition(each, "Finished").get("reason") == "FailedToStart" for each in found)

    def _try(self, entry: Entry, *, is_move: bool = True, must_be_accepted: bool = False) -> Effect:
        sandbox = self._world.sandbox
        if not self._has_target(entry):
            return "no-target"
        move, before = Move(entry.name, self._workload_state()), (len(sandbox.own_revisions), len(self.script))
        for text in entry.steps:
            self._world.answer, self.part = None, entry.name
            try:
                self._step("When" if _role(text) == "request" else "Then", text)
            except Broken:
                is_refused = self._world.answer and self._world.answer.refusal
                if is_refused and must_be_accepted:
                    self.part = LIFTS
                if _role(text) != "request" or self.part == LIFTS:
                    raise
                self.script.pop()
                return "refused" if is_refused else "no-target"
        if is_move and len(sandbox.own_revisions) == before[0] and not any(map(_leaves_no_write, entry.steps)):
            del self.script[before[1] :]
            return "no-target"
        self.moves += [move] * is_move
        return "done"

    def _has_target(self, entry: Entry) -> bool:
        world = self._world
        if not entry.suits(self.sequence.kind, self.sequence.state) or (entry.once and entry.name in self.done):
            return False
        if not all(map(self._holds, entry.only_if)) or any(map(self._holds, entry.unless)):
            return False
        for text in entry.steps:
            for subject in read(text)[1].subjects:
                if (subject.group, subject.name) not in world.named:
                    return False
                find = subject.find if _role(text) == "request" else subject.ever
                if not self._find(subject, find):
                    return False
        return True

    def _find(self, subject: Subject, find: Callable[..., object]) -> object:
        return find(self._world.watch(subject), self._world.observer.snapshot())

    def _holds(self, text: str) -> bool:
        """Whether a check holds just now, of any object that it means."""
        values = read(text)[2]
        subject: Subject = values["subject"]
        if (subject.group, subject.name) not in self._world.named:
            return False
        if "state" in values:
            claim = claims.being(self._world, subject, values["state"], of_any=True)
        else:
            claim = claims.having(self._world, subject, values["qualities"], of_any=True)
        return bool(claim(self._world.observer.snapshot()))

    def _workload_state(self) -> str:
        found = _WORKLOAD.find(self._world.watch(_WORKLOAD), self._world.observer.snapshot())
        return state_of(found[-1]) if found else "none"

    def _rest(self, keyword: str = "Then") -> None:
        if self.script[-1].text != REST:
            self._step(keyword, REST)

    def _step(self, keyword: str, text: str) -> None:
        world, step = self._world, Step(keyword, text, 0, role=read(text)[0])
        self.part = RESTS if text == REST else self.part
        self.script.append(step)
        world.scenario = replace(world.scenario, steps=(*world.scenario.steps, step))
        world.begin_step(text)
        perform(self._suite, step, world)


def _role(text: str) -> str:
    return read(text)[0]


def _leaves_no_write(text: str) -> bool:
    """Whether it is a deletion or a restart, whose effect is not among the scenario's own revisions."""
    return bool(read(text)[1].switches or re.match("someone deletes ", text))
