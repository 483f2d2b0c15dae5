"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983), as two kernels."""

import math

from cgp_plugins import Component, Setting, hookimpl
from cgp_plugins.compiled import Search, State, kernel, mutant, replace, uniform


@kernel
def ask(state, population, rng):
    # Metropolis's rule, drawn in advance: the scoring of a child stops once it is past this.
    state.limit = population.members.fitness[0] - state.temperature * math.log(1 - uniform(rng))
    population.cutoff = state.limit
    mutant(population, 0, rng)
    return True


@kernel
def tell(state, population, rng):
    if population.candidates.fitness[0] <= state.limit:
        replace(population, 0, 0)
    state.temperature *= state.cooling


class Annealing(Search):
    def __init__(self, toolbox, temperature, cooling):
        self.temperature, self.cooling = temperature, cooling

    def start(self):
        state = State(temperature=self.temperature, cooling=self.cooling, limit=0.0)
        return ask.bind(state), tell.bind(state)


@hookimpl
def cgp_optimizers():
    settings = [
        Setting("temperature", float, 0.001, "at the start, in units of fitness", at_least=0),
        Setting("cooling", float, 0.9999, "its factor for each child", above=0, at_most=1),
    ]
    summary = "simulated annealing"
    return [Component("annealing", Annealing, summary, settings=settings, uses=["mutation"])]
