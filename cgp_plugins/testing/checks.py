"""The checks. Each one's name is shown when it fails."""

import pickle
import warnings
from typing import Any

import numpy as np

from ..api.component import NEEDS
from ..api.optimizer import Toolbox
from ..compiled import Constructor, Scheme, Search
from ..engine.bridge.deap_operators import Adapter
from ..engine.bridge.gene_mutation import GeneMutation
from ..engine.bridge.search_optimizer import SearchOptimizer
from ..engine.bridge.slots import unwrap
from ..engine.evolution import evolve
from ..kernels.snapshot import snapshot
from ..models.blockwise import on_numbers
from ..models.function import Function
from .under_test import UnderTest

# A prime, so that the last batch is short.
BUDGET = 601


def _expect(holds: Any, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)


def _outcome(toolbox: Toolbox, **options: Any) -> Any:
    result = evolve(toolbox, seed=1, max_evaluations=BUDGET, stop_below=0, **options)
    return (
        result.best,
        result.evaluations,
        result.offspring,
        _snapshot(toolbox.optimizer.population),
    )


def _snapshot(members: Any) -> list[Any]:
    return [(member.genes.tobytes(), member.fitness.wvalues) for member in members]


def valid_genomes(tested: UnderTest) -> None:
    # `generate` and `evaluate` have every gene of every candidate checked.
    _outcome(tested.toolbox(), engine="python")


def parents_left_unchanged(tested: UnderTest) -> None:
    toolbox = tested.toolbox()

    def guard(slot: str, members_of: Any) -> None:
        operator = getattr(toolbox, slot)

        def guarded(*arguments: Any) -> Any:
            members = members_of(*arguments)
            before = _snapshot(members)
            returned = operator(*arguments)
            is_same = _snapshot(members) == before
            _expect(is_same, f"{slot} changed the population. Work on toolbox.clone(member).")
            return returned

        toolbox.register(slot, guarded)

    guard("generate", lambda: toolbox.optimizer.population)
    guard("select", lambda members, *_: members)
    if hasattr(toolbox, "replace"):
        guard("replace", lambda members, *_: members)
    _outcome(toolbox)


def budget_kept(tested: UnderTest) -> None:
    toolbox = tested.toolbox()
    evaluate = toolbox.evaluate
    calls = 0

    def counted(individual: Any) -> Any:
        nonlocal calls
        calls += 1
        return evaluate(individual)

    def with_own(generate: Any = toolbox.generate) -> Any:
        nonlocal calls
        candidates = generate()
        calls += toolbox.optimizer.spent
        return candidates

    toolbox.register("evaluate", counted)
    has_effort = getattr(toolbox.built.get("construct"), "effort", None) is not None
    if has_effort or not isinstance(toolbox.optimizer, SearchOptimizer):
        toolbox.register("generate", with_own)
    # A component may warn that it cannot see into an evaluate that is not the problem's.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        evaluations = _outcome(toolbox)[1]
    _expect(
        calls == evaluations <= BUDGET,
        f"evaluate was called {calls} times, but {evaluations} were counted. "
        "Return candidates from generate, and leave evaluating them to evolve.",
    )


def one_seed_one_run(tested: UnderTest) -> None:
    toolbox = tested.toolbox()
    first = _outcome(toolbox)
    cure = (
        "Draw only from `random` or `numpy.random` in Python, from `rng` in a kernel, and from the "
        "`rng` that a Formula's points get."
    )
    _expect(_outcome(tested.toolbox()) == first, f"two toolboxes gave different runs. {cure}")
    _expect(
        _outcome(toolbox) == first, f"a second run differed. Reset all state in `start`. {cure}"
    )


def pickling(tested: UnderTest) -> None:
    toolbox = tested.toolbox()
    first = _outcome(toolbox)
    try:
        best, restored = pickle.loads(pickle.dumps((first[0], toolbox)))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        cure = "Define functions and classes at the top of a module, and bind with `partial`."
        raise AssertionError(f"{error}. {cure}") from error
    _expect(str(best) == str(first[0]), "an individual came back as another program.")
    _expect(_outcome(restored) == first, "a toolbox came back with another run.")


def fresh_state(tested: UnderTest) -> None:
    toolbox = tested.toolbox()
    before = _starting_states(toolbox)
    _outcome(toolbox)
    for path, value in _starting_states(toolbox).items():
        _expect(
            value.tobytes() == before[path].tobytes(),
            f"{path} is left over from an earlier run. Make a new State and arrays in `start`.",
        )


def _starting_states(toolbox: Toolbox) -> dict[str, Any]:
    """Return what the kernels that `evolve` does not reset itself would start a run with."""
    starters = {slot: getattr(each, "built", None) for slot, each in toolbox.built.items()}
    starters["optimizer"] = getattr(toolbox.optimizer, "search", None)
    kernels: dict[str, Any] = {}
    for slot, starter in starters.items():
        if isinstance(starter, Scheme):
            kernels[slot] = starter.start(toolbox.task.members(Scheme.smallest_population, 1, True))
        elif isinstance(starter, Search | Constructor):
            kernels[slot] = starter.start()
    return {
        f"{path.partition('.')[2]} of the {slot}'s kernel {bound.kernel.__qualname__}": value
        for slot, pair in kernels.items()
        for bound in pair
        for path, value in snapshot(bound.state).items()
    }


def loop_and_deap_agree(tested: UnderTest) -> None:
    """Compare the loop with `generate` and `update`, whole individuals, and no shortcuts."""
    plain = tested.toolbox()
    if not isinstance(plain.optimizer, SearchOptimizer):
        return  # It has no other way to run.
    plain.optimizer.needs = [
        need for need in NEEDS if need != "cases" or plain.task.cases is not None
    ]
    for slot in plain.optimizer.slots:
        operator = unwrap(plain, slot)
        makes_genes = slot in ("mutate", "mate", "reorder", "construct")
        if makes_genes and isinstance(operator, Adapter | GeneMutation):
            plain.register(slot, lambda *arguments, call=operator: call(*arguments))
    _expect(
        _outcome(tested.toolbox()) == _outcome(plain, engine="python"),
        "the loop and DEAP's calls gave different runs. A mutation must change genes through "
        "`set_gene`. A component must declare its `needs`. `ask` must not draw or choose by the "
        "scores of the batch that it is making.",
    )


def program_kept(tested: UnderTest) -> None:
    if tested.kind != "reorder":
        return
    toolbox = tested.toolbox()
    for before in toolbox.population(n=200):
        (after,) = toolbox.reorder(toolbox.clone(before))
        is_same = after.size == before.size and toolbox.evaluate(after) == toolbox.evaluate(before)
        _expect(is_same, f"a reorder must keep the program, but {before} became {after}")


def fast_and_exact_agree(tested: UnderTest) -> None:
    function = tested.component
    if type(function) is Function:
        arguments = np.random.default_rng(0).uniform(-4, 4, (function.arity, 1000))
        arguments = np.column_stack([arguments, [0] * function.arity]).astype(np.float32)
        fast = on_numbers(function, *arguments)
        with np.errstate(all="ignore"):
            exact = function(*arguments.astype(np.float64))
        differs = ~np.isclose(fast, exact, 1e-4, 1e-5, equal_nan=True)
        if differs.any():
            at = differs.argmax()
            raise AssertionError(
                f"at {arguments[:, at]}, the search computes {fast[at]}, and `exact` {exact[at]}."
            )


def one_model_one_export(tested: UnderTest) -> None:
    if tested.kind == "export":
        first, second = tested.exported(), tested.exported()
        _expect(first, "it wrote nothing.")
        _expect(first == second, "the same model was written in two ways.")


CHECKS = (
    valid_genomes,
    program_kept,
    parents_left_unchanged,
    budget_kept,
    one_seed_one_run,
    pickling,
    fresh_state,
    loop_and_deap_agree,
    fast_and_exact_agree,
    one_model_one_export,
)
