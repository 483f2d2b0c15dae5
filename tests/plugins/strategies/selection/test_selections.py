import math
from collections import Counter

import pytest
from deap import tools
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, chisquare

from cgp_plugins import make_toolbox

BASE = make_toolbox("koza-3", nodes=1, selection="neutral")


def pool(*fitness):
    members = BASE.population(n=len(fitness))
    for number, (member, value) in enumerate(zip(members, fitness, strict=True)):
        member.number, member.fitness.values = number, (value,)
    return members


def numbers(members):
    return [member.number for member in members]


def shares(chosen, size):
    counts = Counter(numbers(chosen))
    return [counts[number] for number in range(size)]


@given(st.lists(st.sampled_from([0, 1, 1 + 1e-12, 2, math.inf]), min_size=1), st.data())
def test_neutral_is_deaps_sel_best(fitness, data):
    members, k = pool(*fitness), data.draw(st.integers(1, len(fitness)))
    assert numbers(BASE.select(members, k)) == numbers(tools.selBest(members, k))


def test_nan_counts_as_the_worst():
    assert numbers(BASE.select(pool(math.nan, 3, math.nan, 1), 2)) == [3, 1]


@pytest.mark.parametrize(
    ("name", "original", "settings"),
    [("random", tools.selRandom, {}), ("tournament", tools.selTournament, {"tournsize": 3})],
)
def test_a_twin_draws_as_deap_does(name, original, settings):
    members = pool(3, 1, 1, math.inf, 2)
    twin = make_toolbox("koza-3", selection=name, **settings).select
    counts = [
        shares(chosen, 5)
        for chosen in (twin(members, 20_000), original(members, 20_000, **settings))
    ]
    assert chi2_contingency(counts).pvalue > 1e-3


def test_fuss_picks_by_the_stretch_of_fitness_that_is_nearest_to_each():
    select = make_toolbox("koza-3", selection="fuss").select
    *counts, infinite = shares(select(pool(0, 2, 2, 10, math.inf), 20_000), 5)
    assert infinite == 0
    assert chisquare(counts, [2000, 5000, 5000, 8000]).pvalue > 1e-3
    assert set(numbers(select(pool(math.inf, math.inf), 50))) == {0, 1}
