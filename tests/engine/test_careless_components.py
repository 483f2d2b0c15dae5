"""Mistakes that are natural in a first component, none of which may give a wrong run."""

import numpy as np
import pytest

from cgp_plugins import Component, ContractError, Optimizer, evolve, make_toolbox, register
from cgp_plugins.compiled import Scheme, kernel


def steady_state(replace):
    toolbox = make_toolbox("adder-2", "steady-state", population=12, nodes=30)
    toolbox.register("replace", replace)
    return toolbox


@pytest.mark.parametrize("engine", ["auto", "python"])
def test_a_scheme_may_not_sort_the_population(engine):
    def worst(population):
        population.sort(key=lambda member: member.fitness)
        return 0

    with pytest.raises(ContractError, match="sort its indices"):
        evolve(steady_state(worst), seed=1, max_evaluations=600, engine=engine)


class Niches:
    def start(self, size):
        self.seen, self.entries = {}, np.zeros(1)

    def enter(self, population, index):
        key = population[index].passed.tobytes()
        self.seen[key] = self.seen.get(key, 0) + 1
        self.entries += 1

    def __call__(self, population):
        counts = [self.seen[member.passed.tobytes()] for member in population]
        return counts.index(max(counts))

    def observe(self):
        return {"entries": self.entries, "evaluations": -1}


def test_the_log_keeps_what_was_observed_at_the_time():
    log = evolve(steady_state(Niches()), seed=1, max_evaluations=200).logbook
    assert np.ravel(log.select("entries")).tolist() == log.select("evaluations")


def test_records_that_are_keyed_by_bytes_are_checkpointed(tmp_path):
    whole = evolve(steady_state(Niches()), seed=1, max_evaluations=400)
    for budget in (150, 400):
        options = {"max_evaluations": budget, "checkpoint": tmp_path / "run.json"}
        resumed = evolve(steady_state(Niches()), seed=1, **options)
    assert resumed.population == whole.population


def test_an_optimizer_whose_start_skips_its_base_begins_afresh():
    class Climber(Optimizer):
        def start(self):
            pass

        def generate(self):
            if not self.population:
                return self.toolbox.population(n=1)
            return list(self.toolbox.mutate(self.toolbox.clone(self.population[0])))

        def update(self, candidates):
            self.population = [max(candidates + self.population, key=lambda each: each.fitness)]

    register("optimizer", Component("climber", Climber, uses=["mutation"]))
    toolbox = make_toolbox("adder-2", "climber")
    first, second = (evolve(toolbox, seed=1, max_evaluations=100).best for _ in range(2))
    assert first == second


@kernel
def by_genes(state, members, chosen, rng):
    chosen[0] = members.genes[0, 0]


def test_a_selection_kernel_cannot_need_genes():
    register("selection", Component("genes", lambda toolbox: by_genes.bind(), needs=["genes"]))
    with pytest.raises(ContractError, match="sees only scores"):
        make_toolbox("adder-2", "mu-plus-lambda", selection="genes")


def test_a_scheme_has_to_start_two_kernels():
    class Half(Scheme):
        def start(self, members):
            return by_genes.bind()

    register("replacement", Component("half", lambda toolbox: Half()))
    with pytest.raises(ContractError, match="must return two bound kernels"):
        evolve(make_toolbox("adder-2", "steady-state", replacement="half"))
