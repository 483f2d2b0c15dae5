"""A built-in plugin works as well from a distribution of its own."""

import shutil
import sys
from pathlib import Path

import pytest

import cgp_plugins
from cgp_plugins import InputError, evolve, export, find_component, make_toolbox
from cgp_plugins.engine.registry import registry

BUILT_IN = Path(cgp_plugins.__file__).parent / "plugins"


@pytest.fixture
def install_copy(tmp_path, monkeypatch):
    """Install `plugins/NAME` as the package `other_NAME` of the distribution `other-NAME`."""

    def install(name):
        # numba's cache comes along. Where it has the very same kernel, that spares compiling it.
        shutil.copytree(BUILT_IN / name, tmp_path / f"other_{name}")
        info = tmp_path / f"other_{name}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: other-{name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[cgp_plugins]\n{name} = other_{name}\n")
        monkeypatch.syspath_prepend(tmp_path)
        registry.cache_clear()

    yield install
    registry.cache_clear()
    for module in list(sys.modules):
        if module.startswith(("other_ants", "other_circuits")):
            del sys.modules[module]


def run(problem, optimizer, **settings):
    toolbox = make_toolbox(problem, optimizer, **settings)
    return toolbox, evolve(toolbox, seed=1, max_evaluations=2000)


def course(result):
    genes = [list(member) for member in result.population]
    return result.expression, result.evaluations_to_best, result.details, genes


def package_of(instance):
    return type(instance).__module__.partition(".")[0]


def test_a_copy_of_the_ants_makes_the_same_runs(install_copy):
    names = ["as", "aslbt", "acs", "mmas", "drift-ants", "guided-ants"]
    expected = {name: course(run("pagie-1", name, nodes=20)[1]) for name in names}
    install_copy("ants")
    for name in names:
        toolbox, result = run("pagie-1", f"other-ants:{name}", nodes=20)
        assert package_of(toolbox.construct.func.built) == "other_ants"
        assert (result.engine, course(result)) == ("compiled", expected[name])
        assert course(run("pagie-1", f"cgp-plugins:{name}", nodes=20)[1]) == expected[name]
    with pytest.raises(InputError, match="other-ants:mmas"):
        make_toolbox("pagie-1", "mmas")


def test_a_copy_of_the_circuits_makes_the_same_runs_and_files(install_copy, tmp_path):
    _, shrunk = run("multiplier-3", "circuit-search")
    _, evolved = run("multiplier-3", "standard")
    files = {format: export(shrunk, format) for format in ("verilog", "blif", "aiger", "aag")}
    (tmp_path / "shrunk.blif").write_text(files["blif"])
    _, from_file = run(tmp_path / "shrunk.blif", "circuit-search")
    install_copy("circuits")

    toolbox, result = run("other-circuits:multiplier-3", "other-circuits:circuit-search")
    for part in (toolbox.task, toolbox.optimizer, toolbox.representation):
        assert package_of(part) == "other_circuits"
    assert course(result) == course(shrunk)
    for format, written in files.items():
        writer = find_component("export", f"other-circuits:{format}").build
        assert writer.__module__ == "other_circuits.exports"
        assert export(result, f"other-circuits:{format}") == written
    _, result = run(f"other-circuits:{tmp_path / 'shrunk.blif'}", "other-circuits:circuit-search")
    assert course(result) == course(from_file)
    assert course(run("other-circuits:multiplier-3", "standard")[1]) == course(evolved)
    _, result = run("cgp-plugins:multiplier-3", "cgp-plugins:circuit-search")
    assert course(result) == course(shrunk)
    with pytest.raises(InputError, match="other-circuits:"):
        make_toolbox("multiplier-3")
