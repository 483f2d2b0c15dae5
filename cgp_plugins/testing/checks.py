"""The checks. Each one's name is shown when it fails."""

import pickle
from typing import Any

import numpy as np

from ..problems.real.blockwise import on_numbers
from ..programs.function import Function
from ..search.driver import evolve
from .subject import Subject

# A prime, so that the last batch is short.
BUDGET = 601


def _expect(holds: Any, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)


def _outcome(toolbox: Any, **options: Any) -> Any:
    result = evolve(toolbox, seed=1, max_evaluations=BUDGET, stop_below=0, **options)
    return (
        result.best,
        result.evaluations,
        result.offspring,
        _snapshot(toolbox.optimizer.population),
    )


def _snapshot(members: Any) -> list[Any]:
    return [(list(member), member.fitness.wvalues) for member in members]


def valid_genomes(subject: Subject) -> None:
    # The Python engine has every gene of every candidate checked.
    _outcome(subject.toolbox(), engine="python")


def parents_left_unchanged(subject: Subject) -> None:
    toolbox = subject.toolbox()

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
        guard("replace", lambda members: members)
    _outcome(toolbox)


def budget_kept(subject: Subject) -> None:
    toolbox = subject.toolbox()
    evaluate = toolbox.evaluate
    calls: list[None] = []

    def counted(individual: Any) -> Any:
        calls.append(None)
        return evaluate(individual)

    toolbox.register("evaluate", counted)
    evaluations = _outcome(toolbox)[1]
    _expect(
        len(calls) == evaluations <= BUDGET,
        f"evaluate was called {len(calls)} times, but {evaluations} were counted. "
        "Return candidates from generate, and leave evaluating them to evolve.",
    )


def one_seed_one_run(subject: Subject) -> None:
    toolbox = subject.toolbox()
    first = _outcome(toolbox)
    _expect(
        _outcome(subject.toolbox()) == first,
        "two toolboxes gave different runs. Draw only from `random` or `numpy.random` in Python, "
        "from `rng` in a kernel, and from the `rng` that a Formula's points get.",
    )
    _expect(_outcome(toolbox) == first, "a second run differed. Reset all state in `start`.")


def pickling(subject: Subject) -> None:
    toolbox = subject.toolbox()
    first = _outcome(toolbox)
    try:
        best, restored = pickle.loads(pickle.dumps((first[0], toolbox)))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        cure = "Define functions and classes at the top of a module, and bind with `partial`."
        raise AssertionError(f"{error}. {cure}") from error
    _expect(str(best) == str(first[0]), "an individual came back as another program.")
    _expect(_outcome(restored) == first, "a toolbox came back with another run.")


def kernel_and_python_agree(subject: Subject) -> None:
    _expect(
        _outcome(subject.toolbox()) == _outcome(subject.toolbox(), engine="python"),
        "the engines gave different runs. A mutation must change genes through `set_gene`.",
    )
    function = subject.component
    if type(function) is Function:
        arguments = np.random.default_rng(0).uniform(-4, 4, (function.arity, 1000))
        arguments = np.column_stack([arguments, [0] * function.arity]).astype(np.float32)
        fast = on_numbers(function, *arguments)
        with np.errstate(all="ignore"):
            exact = function.exact(*arguments.astype(np.float64))
        for at in np.flatnonzero(~np.isclose(fast, exact, 1e-4, 1e-5, equal_nan=True)):
            raise AssertionError(
                f"at {arguments[:, at]}, the search computes {fast[at]}, and `exact` {exact[at]}."
            )


CHECKS = (
    valid_genomes,
    parents_left_unchanged,
    budget_kept,
    one_seed_one_run,
    pickling,
    kernel_and_python_agree,
)
