import pytest

from cgp_plugins import Component, InputError, custom_problem, register, run_study

SCRIPT = """
import random
import numpy as np

TARGET, WEIGHTS, GENES, calls = 3, {"a": np.ones(2)}, 2, []

class Plant:
    def __init__(self):
        self.gain, self.steps = 1.5, 0

    def miss(self, value):
        self.steps += 1
        return abs(self.gain * value - TARGET)

plant = Plant()

def fitness(program):
    calls.append(0)
    return plant.miss(program([1.0])[0]) * WEIGHTS["a"].sum()

def mutate(individual):
    for gene in random.sample(range(len(individual)), GENES):
        individual[gene] = random.randrange(individual.representation.choices[gene])
    return (individual,)

def build(toolbox):
    return mutate
"""


def study_of(script, variant="v", runs=1):
    names = {"__name__": "script"}
    exec(script, names)
    register("mutation", Component("mine", names["build"]))
    return {
        "problems": ["q"],
        "tables": {"q": {"data": custom_problem(names["fitness"], inputs=1)}},
        "variants": {variant: {"mutation": "mine"}, "plain": {}},
        "runs": runs,
        "max_evaluations": 20,
    }


@pytest.mark.parametrize(
    ("old", "new", "culprit"),
    [
        ("= 3,", "= 4,", "problem 'q'.*TARGET"),
        ("np.ones", "np.zeros", "problem 'q'.*WEIGHTS"),
        ("1.5", "2.5", "problem 'q'.*plant.gain"),
        ("value - TARGET", "value + TARGET", "problem 'q'.*plant.miss"),
        ("2, []", "1, []", "variant 'v'.*GENES"),
        ("[gene])", "[gene]) // 2", "variant 'v'.*mutate"),
    ],
)
def test_an_edit_is_refused_and_nothing_is_written(tmp_path, old, new, culprit):
    run_study(study_of(SCRIPT), tmp_path)
    before = (tmp_path / "study.json").read_text()
    with pytest.raises(InputError, match=culprit):
        run_study(study_of(SCRIPT.replace(old, new)), tmp_path)
    assert (tmp_path / "study.json").read_text() == before


def test_counters_and_comments_are_no_edit(tmp_path):
    study = study_of(SCRIPT)
    run_study(study, tmp_path)
    assert len(run_study(study | {"runs": 2}, tmp_path)) == 4
    assert len(run_study(study_of(f"# A comment.\n{SCRIPT}", runs=3), tmp_path)) == 6


def test_an_edited_component_may_run_as_another_variant(tmp_path):
    run_study(study_of(SCRIPT), tmp_path)
    edited = study_of(SCRIPT.replace("2, []", "1, []"), "w")
    assert run_study(edited, tmp_path).variant.tolist() == ["plain", "w"]
