"""Build some correct circuit, by splitting the table on one input after another.

Each input is split by Shannon's rule or by Davio's, and any gate that fits the rows in question
is used again. The size depends much on that plan, so a hill climber improves it.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.core.types import int64
from numpy.typing import NDArray

from cgp_plugins.api import current_random
from cgp_plugins.compiled import CompiledKernel, Scratch, State, bit_blocks, inline, kernel

from ..netlist import AND, XOR
from ..simulation import simulate
from ..table import TruthTable

# The rules for an input. The odd ones take its inverse.
SHANNON, DAVIO = 0, 2
MAX_GATES = 10_000
_MAX_BYTES = 2**29
_WORK = 30_000_000
_MOST_PLANS = 400
_NONE = -1


class Plan(NamedTuple):
    order: list[int]
    rules: list[int]
    outputs: list[int]


class Decomposition:
    def __init__(self, task: TruthTable, has_xor: bool) -> None:
        x = bit_blocks.table_of(task.train.x)
        inputs = len(task.inputs)
        self.most_gates = min(MAX_GATES, _MAX_BYTES // x[0].nbytes)
        self._inputs, self._outputs = inputs, task.outputs
        self._rules = 4 if has_xor else 2
        values = bit_blocks.empty_table(1 + inputs + self.most_gates + 3, x.shape[1])
        values[1 : 1 + inputs] = x
        stage, low, count = np.zeros((3, inputs + 2), np.int64)
        self._state = Scratch(
            values=values,
            wanted=bit_blocks.table_of(task.train.y),
            specified=bit_blocks.table_of(task.care),
            genes=np.zeros(task.outputs + 3 * (self.most_gates + 3), np.int32),
            first=1 + inputs,
            nodes=0,
            work=0,
            # For each depth of the recursion. `blocks` lists the `count` that have a cared row.
            target=bit_blocks.empty_table(inputs + 2, x.shape[1]),
            care=bit_blocks.empty_table(inputs + 2, x.shape[1]),
            blocks=np.zeros((inputs + 2, x.shape[1]), np.int64),
            count=count,
            stage=stage,
            low=low,
        )
        array = int64[::1]
        self._build = CompiledKernel(
            _build.bind(self._state), int64(array, array, array, int64)
        ).call

    def genes(self, is_first: bool) -> NDArray[np.int32] | None:
        """Return a netlist's, or None if all plans need too many gates. Later ones vary more."""
        state = self._state
        state.work = 0
        random = current_random()
        usual = self._usual_plans()
        if not is_first:
            usual = [random.choice(usual)]
        # The work goes with the square of the gates, so few plans get the full room.
        for most, plans in ((min(self.most_gates, 1000), usual), (self.most_gates, usual[:2])):
            sizes = [self._gates(plan, most) for plan in plans]
            if min(sizes) <= most:
                break
        else:
            return None
        most, best = min(sizes), plans[sizes.index(min(sizes))]
        for _ in range(_MOST_PLANS if is_first else random.choice([0, 100, _MOST_PLANS])):
            if state.work > _WORK:
                break
            if (gates := self._gates(plan := self._changed(best), most)) <= most:
                most, best = gates, plan
        return state.genes[: self._outputs + 3 * self._gates(best, most)].copy()

    def _gates(self, plan: Plan, most: int) -> int:
        return self._build(*map(np.array, plan), most)

    def _usual_plans(self) -> list[Plan]:
        """Arithmetic wants the bits of its two numbers side by side."""
        inputs = list(range(self._inputs))
        half = (self._inputs + 1) // 2
        paired = sorted(inputs, key=lambda at: at % half)
        return [
            Plan(order, [rule] * self._inputs, list(range(self._outputs)))
            for order in (paired[::-1], inputs[::-1], inputs, paired)
            for rule in range(self._rules - 2, -1, -2)
        ]

    def _changed(self, plan: Plan) -> Plan:
        order, rules, outputs = map(list, plan)
        random = current_random()
        kind = random.random()
        if kind < 0.65:
            moved = order if kind < 0.55 else outputs
            moved.insert(random.randrange(len(moved)), moved.pop(random.randrange(len(moved))))
        elif kind < 0.95:
            rules[random.randrange(len(rules))] = random.randrange(self._rules)
        else:
            rules = [random.randrange(self._rules)] * len(rules)
        return Plan(order, rules, outputs)


@kernel(boundscheck=False)
def _build(state: State, order: Any, rules: Any, outputs: Any, most: int) -> int:
    """Return the number of gates, which is over `most` if it has given up."""
    state.nodes = state.first
    for output in outputs:
        count = 0
        for block in range(state.care.shape[1]):
            bit_blocks.store(state.target, 0, block, bit_blocks.load(state.wanted, output, block))
            bit_blocks.store(state.care, 0, block, bit_blocks.load(state.specified, output, block))
            state.blocks[0, count] = block
            count += bit_blocks.has_bit(bit_blocks.load(state.care, 0, block))
        state.count[0], state.stage[0] = count, 0
        depth, literal = 0, _NONE
        while depth >= 0:
            if state.nodes - state.first > most:
                return most + 1
            literal = _step(state, depth, literal, order, rules)
            depth += 1 if literal == _NONE else -1
        state.genes[output] = literal
    return state.nodes - state.first


@inline
def _step(state: State, depth: int, found: int, order: Any, rules: Any) -> int:
    """Return the literal for a depth's target, or set up the next depth for half of its rows."""
    stage = state.stage[depth]
    state.stage[depth] += 1
    if stage == 0:
        for node in range(state.nodes):
            found = _fitting(state, depth, node)
            if found != _NONE:
                return found
    column = order[depth]
    split, is_davio = 2 * column + 2 + rules[column] % 2, rules[column] >= DAVIO
    if stage == 0:
        _halve(state, depth, split ^ 1, 0)
        return _NONE
    if stage == 1:
        state.low[depth] = found
        whole = _fitting(state, depth, found >> 1)
        if whole == _NONE:
            _halve(state, depth, split, found if is_davio else 0)
        return whole
    low = state.low[depth]
    if is_davio and low > 1:
        return _gate(state, low, _gate(state, split, found, AND), XOR)
    high = found ^ low if is_davio else found
    if min(low, high) <= 1:  # One half is constant, and one gate does.
        fixed, other, where = (low, high, split) if low <= 1 else (high, low, split ^ 1)
        return _gate(state, where, other ^ fixed, AND) ^ fixed
    if_high = _gate(state, split, high, AND)
    if_low = _gate(state, split ^ 1, low, AND)
    return _gate(state, if_high ^ 1, if_low ^ 1, AND) ^ 1


@inline
def _halve(state: State, depth: int, side: int, known: int) -> None:
    """Go on with the rows where `side` is true, and with what `known` leaves of the target."""
    count = 0
    for block in state.blocks[depth, : state.count[depth]]:
        care = bit_blocks.load(state.care, depth, block) & (
            bit_blocks.load(state.values, side >> 1, block) ^ bit_blocks.all_if(side)
        )
        rest = (
            bit_blocks.load(state.target, depth, block)
            ^ bit_blocks.load(state.values, known >> 1, block)
            ^ bit_blocks.all_if(known)
        )
        bit_blocks.store(state.care, depth + 1, block, care)
        bit_blocks.store(state.target, depth + 1, block, rest)
        state.blocks[depth + 1, count] = block
        count += bit_blocks.has_bit(care)
    state.count[depth + 1], state.stage[depth + 1] = count, 0


@inline
def _fitting(state: State, depth: int, node: int) -> int:
    """Return the node's literal that equals the target on the cared rows, if there is one."""
    differs = agrees = False
    for block in state.blocks[depth, : state.count[depth]]:
        care = bit_blocks.load(state.care, depth, block)
        value = bit_blocks.load(state.values, node, block)
        wrong = value ^ bit_blocks.load(state.target, depth, block)
        differs |= bit_blocks.has_bit(wrong & care)
        agrees |= bit_blocks.has_bit(~wrong & care)
        state.work += 1
        if differs and agrees:
            return _NONE
    return 2 * node + differs


@inline
def _gate(state: State, a: int, b: int, kind: int) -> int:
    if kind == AND and b <= 1:
        return a if b else 0
    at = len(state.wanted) + 3 * (state.nodes - state.first)
    state.genes[at], state.genes[at + 1], state.genes[at + 2] = a, b, kind
    simulate(state.values, state.nodes, a, b, kind)
    state.nodes += 1
    state.work += state.values.shape[1]
    return 2 * state.nodes - 2
