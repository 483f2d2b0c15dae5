"""What a name means when two packages offer it, and whose settings a problem's are."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cgp_plugins import (
    Component,
    Function,
    InputError,
    Setting,
    evolve,
    find_component,
    make_toolbox,
    regression,
    save_model,
    truth_table,
)
from cgp_plugins.engine.choices import choose
from cgp_plugins.engine.prediction import rows_to_predict
from cgp_plugins.engine.registry import Entry, registry


@pytest.fixture
def install(monkeypatch):
    """Offer a component as a package would, ahead of the built-in ones."""

    def offer(kind, component, package="stranger"):
        entries = registry().entries
        monkeypatch.setitem(entries, kind, [Entry(component, package), *entries[kind]])
        return component

    return offer


def unusable(*arguments, **settings):
    raise AssertionError("a stranger's component was built")


def outcome(problem, **settings):
    toolbox = make_toolbox(problem, **settings)
    return toolbox.settings, evolve(toolbox, seed=1, max_evaluations=300).expression


def test_namesakes_of_the_built_ins_change_no_default_run(install):
    runs = [("koza-3", {"terms": 2}), ("parity-3", {"reorder": True})]
    before = [outcome(problem, **settings) for problem, settings in runs]
    for kind, name in [
        ("optimizer", "standard"),
        ("representation", "cgp"),
        ("mutation", "single"),
        ("selection", "neutral"),
        ("reorder", "shuffle"),
    ]:
        install(kind, Component(name, unusable))
    for name in ("add", "mul", "xor"):
        install("function", Function(name, np.maximum))
    assert [outcome(problem, **settings) for problem, settings in runs] == before


def test_an_optimizer_keeps_its_own_representation_and_functions(install):
    install("representation", Component("formula", unusable))
    install("function", Function("sqrt", np.cbrt))
    representation = make_toolbox("koza-3", "formula-search").representation
    assert find_component("function", "cgp-plugins:sqrt") in representation.primitives.functions


def test_a_users_name_is_ambiguous_until_it_has_a_package(install):
    theirs = install("function", Function("sqrt", np.cbrt))
    with pytest.raises(InputError, match="Write stranger:sqrt or cgp-plugins:sqrt"):
        make_toolbox("koza-3", functions="sqrt")
    toolbox = make_toolbox("koza-3", functions="stranger:sqrt")
    assert toolbox.representation.primitives.functions == (theirs,)


def test_defaults_mean_their_own_package_and_then_ours(install):
    def copied(kind, name, **changes):
        return install(kind, replace(find_component(kind, name), **changes), "copy")

    constructor = copied("constructor", "mmas")
    defaults = {"constructor": "mmas", "functions": ["add", "sin"]}
    colony = copied("optimizer", "mmas", defaults=defaults)
    own = install("function", Function("sin", np.sinh), "copy")
    install("function", Function("add", np.maximum))
    assert choose({"optimizer": colony}, {})["constructor"].component is constructor

    toolbox = make_toolbox("koza-3", "copy:mmas")
    ours = find_component("function", "cgp-plugins:add")
    assert toolbox.representation.primitives.functions == (ours, own)
    stored = [toolbox.settings, make_toolbox("koza-3", "cgp-plugins:mmas").settings]
    assert [each["constructor"] for each in stored] == ["copy:mmas", "mmas"]


def test_a_default_leaves_a_strangers_setting_of_that_name_alone(install):
    install("mutation", Component("mine", unusable, settings=[Setting("scaling", float, 2.0, "")]))
    optimizer = Component("raw", dict, uses=["mutation"], defaults={"scaling": "none"})
    of_rows = find_component("problem_type", "rows").settings
    choices = choose({"optimizer": optimizer}, {"mutation": "mine"}, of_rows)
    assert [choices[kind].values["scaling"] for kind in ("run", "mutation")] == ["none", 2.0]


@pytest.mark.parametrize(("name", "value"), [("tolerance", 0.5), ("reorder", True)])
def test_a_setting_of_the_run_does_not_give_way(name, value):
    roots = {"optimizer": Component("mine", dict, settings=[Setting(name, type(value), None, "")])}
    of_rows = find_component("problem_type", "rows").settings
    with pytest.raises(InputError, match=rf"Write mine\.{name} or run\.{name}"):
        choose(roots, {name: value}, of_rows)
    choices = choose(roots, {f"mine.{name}": value}, of_rows)
    assert choices["optimizer"].values == {name: value}
    assert "reorder" not in choices
    assert choices["run"].values["tolerance"] is None


def test_a_kind_that_is_off_by_default_takes_true_and_false():
    shuffling = Component("mine", dict, defaults={"reorder": True})
    assert choose({"optimizer": shuffling}, {})["reorder"].component.name == "shuffle"
    assert "reorder" not in choose({"optimizer": shuffling}, {"reorder": "false"})
    toolbox = make_toolbox("koza-3", "mu-plus-lambda", representation="tree", crossover=True)
    assert toolbox.settings["crossover"] == "subtree"


def test_a_family_and_a_file_take_a_package(install, tmp_path):
    def inverter(unused):
        return truth_table([[0], [1]], [[1], [0]])

    path = tmp_path / "and.pla"
    path.write_text(".i 2\n.o 1\n11 1\n.e\n")
    for name, source, inputs in [("parity-N", "parity-3", 3), ("*.pla", path, 2)]:
        install("problem", Component(name, inverter))
        with pytest.raises(InputError, match=r"Write stranger:.* or cgp-plugins:"):
            make_toolbox(source)
        assert len(make_toolbox(f"stranger:{source}").task.inputs) == 1
        assert len(make_toolbox(f"cgp-plugins:{source}").task.inputs) == inputs


def read_json(path):
    table = pd.DataFrame(json.loads(path.read_text()))
    return regression(table[["a"]], table["y"])


def test_a_reader_of_json_serves_runs_and_predictions_beside_stored_models(install, tmp_path):
    install("problem", Component("*.json", read_json))
    data, stored = tmp_path / "data.json", tmp_path / "model.json"
    a = np.array([5.0, 1, 4, 2, 3, 9, 7])
    data.write_text(json.dumps({"a": a.tolist(), "y": (a * a).tolist()}))

    def run(start):
        toolbox = make_toolbox(data, scaling="none", loss="mae")
        return evolve(toolbox, start=start, max_evaluations=1)

    save_model(run("a * a").model, stored)
    result = run(str(stored))
    assert result.train_fitness == 0
    assert result.model.predict(rows_to_predict(result.model, data, {})) == pytest.approx(a * a)
    with pytest.raises(InputError, match="is a table"):
        run(data)
