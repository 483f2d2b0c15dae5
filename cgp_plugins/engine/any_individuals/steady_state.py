"""`ea_steady_state`: Fieldsend and Moraglio's Algorithm 1, in the manner of DEAP's algorithms."""

import random
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from deap import tools

from ...api.setting import Setting
from ...errors import ContractError, InputError
from ..bridge.replacement import Replace
from ..bridge.slots import unwrap
from ..custom.cases import checked_errors
from .replacement import Replacement
from .running import RunningScheme, check_size, started
from .scores import Errors, errors_of, summed

_CXPB = Setting("cxpb", float, 0.9, "", at_least=0, at_most=1)
_NGEN = Setting("ngen", int, 50, "", at_least=0)


def ea_steady_state(
    population: list[Any],
    toolbox: Any,
    cxpb: float = _CXPB.default,
    ngen: int = _NGEN.default,
    stats: Any = None,
    halloffame: Any = None,
    verbose: bool = False,
    *,
    until: Callable[[Any], Any] | None = None,
) -> tuple[list[Any], tools.Logbook]:
    """Evolve a list of DEAP individuals in place, one child at a time. Return it and a logbook.

    A child comes from `mate` with probability `cxpb`, and otherwise from `mutate`. It takes the
    place of the member that `replace` picks. A generation is as many children as members.
    The toolbox has `case_errors`, whose sum is the fitness, or `evaluate`, or both.
    The run ends early once `until` is true of a scored individual.
    """
    cxpb, ngen = _CXPB.parse(cxpb), _NGEN.parse(ngen)
    _check_slots(toolbox, cxpb)
    run = _Run(population, toolbox)
    logbook = tools.Logbook()
    logbook.header = ["gen", "nevals", *run.scheme.observe(), *(stats.fields if stats else ())]

    def ends_the_run(scored: list[Any]) -> bool:
        if halloffame is not None:
            halloffame.update(scored)
        return until is not None and any(map(until, scored))

    def record(gen: int, nevals: int) -> None:
        figures = run.scheme.observe() | (stats.compile(population) if stats else {})
        logbook.record(gen=gen, nevals=nevals, **figures)
        if verbose:
            print(logbook.stream)

    gen, is_over = 0, ends_the_run(population)
    record(gen, len(population))
    while gen < ngen and not is_over:
        gen, children = gen + 1, 0
        while children < len(population) and not is_over:
            is_over = ends_the_run([run.step(cxpb)])
            children += 1
        record(gen, children)
    return population, logbook


def _check_slots(toolbox: Any, cxpb: float) -> None:
    needed = {"clone": True, "select": True, "mate": cxpb > 0, "mutate": cxpb < 1, "replace": True}
    for slot, is_needed in needed.items():
        if is_needed and not hasattr(toolbox, slot):
            example = ', such as make_replacement("DP")' if slot == "replace" else ""
            raise InputError(f"ea_steady_state needs toolbox.{slot}. Register one{example}.")
    if not hasattr(toolbox, "case_errors") and not hasattr(toolbox, "evaluate"):
        raise InputError(
            "ea_steady_state needs toolbox.case_errors. Register a function that gives an "
            "individual's error on each case."
        )


class _Run:
    """It scores all the members at its start, since a valid fitness says nothing of the cases."""

    def __init__(self, population: list[Any], toolbox: Any) -> None:
        check_size(population)
        self._population, self._toolbox = population, toolbox
        self._cases: int | None = None
        self._index: dict[int, int] = {}
        for index, member in enumerate(population):
            if id(member) in self._index:  # DEAP's selections list one object several times.
                population[index] = toolbox.clone(member)
            self._index[id(population[index])] = index
        self._score(population, toolbox.map)
        self.scheme = self._start_scheme()

    def _start_scheme(self) -> RunningScheme:
        replace, has_cases = unwrap(self._toolbox, "replace"), self._cases is not None
        if isinstance(replace, Replacement):
            replace, _ = replace.build(self._population[0], has_cases)
        elif isinstance(replace, Replace):  # That of `make_toolbox` follows the members by itself.
            replace.start()
            replace = partial(Replace.__call__, replace)
        read = attrgetter("case_errors") if has_cases else partial(errors_of, cases=0)
        return started(replace, self._population, read)

    def step(self, cxpb: float) -> Any:
        """Breed and score a child, offer it to the scheme, and return it."""
        population, toolbox = self._population, self._toolbox
        first = self._select(population)
        child, parents = toolbox.clone(population[first]), [first]
        if random.random() < cxpb:
            second = self._select(population[:first] + population[first + 1 :])
            parents.append(second)
            child, _ = toolbox.mate(child, toolbox.clone(population[second]))
        else:
            (child,) = toolbox.mutate(child)
        self._score([child], map)
        victim = self.scheme.victim(population, child, parents)
        if victim is not None:
            del self._index[id(population[victim])]
            population[victim], self._index[id(child)] = child, victim
            self.scheme.enter(population, victim)
        return child

    def _select(self, pool: list[Any]) -> int:
        (parent,) = self._toolbox.select(pool, 1)
        if id(parent) not in self._index:
            raise ContractError("select must return members of the population, and not copies")
        return self._index[id(parent)]

    def _score(self, individuals: list[Any], mapper: Callable[..., Any]) -> None:
        toolbox, has_evaluate = self._toolbox, hasattr(self._toolbox, "evaluate")
        if hasattr(toolbox, "case_errors"):
            results = mapper(toolbox.case_errors, individuals)
            for individual, returned in zip(individuals, results, strict=True):
                errors = checked_errors(returned, self._cases, "case_errors")
                total = summed(errors)
                individual.case_errors, self._cases = errors, len(errors)
                if not has_evaluate:
                    _set_fitness(individual.fitness, errors, total)
        if has_evaluate:
            results = mapper(toolbox.evaluate, individuals)
            for individual, values in zip(individuals, results, strict=True):
                individual.fitness.values = values


def _set_fitness(fitness: Any, errors: Errors, total: float) -> None:
    """A value that DEAP maximises is the negated error."""
    weights = fitness.weights
    if len(weights) not in (1, len(errors)):
        raise InputError(
            f"The fitness has {len(weights)} weights. Give it one, for the sum of the errors, or "
            f"one for each of the {len(errors)} cases, or register evaluate."
        )
    if len(weights) == 1:
        fitness.values = (total if weights[0] < 0 else -total,)
    else:
        fitness.values = tuple(np.where(np.less(weights, 0), errors, -errors).tolist())
