"""Packages that are really built and installed, into a folder on the path of a new process."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def python(site, *arguments, cwd=None):
    environment = {**os.environ, "PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True)


COMMANDS = """
import contextlib, gc, io, json, sys, traceback
from cgp_plugins.cli.main import main
gc.disable()
for line in sys.argv[1:]:
    status, output, errors = 1, io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
        try:
            status = main(line.split())
        except Exception:
            traceback.print_exc()
    print(json.dumps([line, status, output.getvalue(), errors.getvalue()]))
"""


def commands(site, *lines):
    """Run them in one process, since starting it takes longer than they do."""
    printed = python(site, "-c", COMMANDS, *lines).stdout.splitlines()
    return [subprocess.CompletedProcess(*json.loads(each)) for each in printed]


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    """The folder that the plugin guide has its reader make."""
    folder, page = tmp_path_factory.mktemp("guide"), (ROOT / "docs/plugins.md").read_text()
    for name, text in re.findall(r"```\w+ file=(\S+)\n(.*?)```", page, re.S):
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def site(tmp_path_factory, guide):
    folder, packages = tmp_path_factory.mktemp("site"), (ROOT / "examples/plugins").iterdir()
    pip = ["-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index", "--target"]
    done = python("", *pip, folder, guide, *packages)
    assert done.returncode == 0, done.stderr
    return folder


def test_the_packages_pass_their_own_tests(site, guide):
    tests = [*ROOT.glob("examples/plugins/*/test_*.py"), guide / "test_few_genes.py"]
    done = python(
        site, "-m", "pytest", "--import-mode=importlib", "-pno:cacheprovider", *tests, cwd=guide
    )
    assert "17 passed" in done.stdout, done.stdout


ENGINES = {
    "hypotenuse --optimizer abc --set sources=2 --set mutation=few-genes": "python",
    "pagie-1 --optimizer abc": "compiled",
    "pagie-1 --optimizer annealing --set temperature=0.1": "compiled",
    "parity-6 --optimizer steady-state --set replacement=lexicase": "compiled",
    "parity-6 --optimizer steady-state --set replacement=crowding --set selection=lexicase": (
        "compiled"
    ),
}


def test_they_are_listed_and_run_from_the_command_line(site):
    lines = [f"run {line} --json --max-evaluations 500" for line in ENGINES]
    listed, *results = (
        json.loads(each.stdout) for each in commands(site, "plugins --json", *lines)
    )
    # There is a built-in selection named lexicase, beside the example's scheme.
    listing = {each["name"]: each for each in listed if each["kind"] != "selection"}
    packages = [listing[name]["package"] for name in ("abc", "lexicase", "root", "few-genes")]
    assert packages == ["cgp-abc", "cgp-lexicase", "cgp-sqrt", "cgp-few-genes"]
    assert [setting["name"] for setting in listing["abc"]["settings"]] == ["sources", "limit"]
    assert listing["hypotenuse"]["help"]
    assert [each["engine"] for each in results] == list(ENGINES.values())
    assert {each["evaluations"] for each in results} == {500}


def lay_down(site, name, source, requires="cgp-plugins"):
    info = site / f"{name}-1.dist-info"
    info.mkdir(exist_ok=True)
    (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\nRequires-Dist: {requires}\n")
    (info / "entry_points.txt").write_text(f"[cgp_plugins]\nplugin = {name}\n")
    imports = "from cgp_plugins import Component, Function, hookimpl"
    (site / f"{name}.py").write_text(f"{imports}\n{source}")


RAISES = """
def mutate(individual):
    return 1 / 0
@hookimpl
def cgp_mutations():
    return [Component("twice", lambda toolbox: mutate)]
"""


def test_each_faulty_plugin_is_named_and_all_else_works(tmp_path):
    lay_down(tmp_path, "broken", "import no_such_module")
    lay_down(tmp_path, "misspelt", "@hookimpl\ndef cgp_optimisers(): return []")
    lay_down(tmp_path, "unmarked", "def cgp_optimizers(): return []")
    lay_down(tmp_path, "wrong", "@hookimpl\ndef cgp_optimizers(): return [1]")
    lay_down(tmp_path, "newer", RAISES, "cgp_plugins>=99")
    lay_down(tmp_path, "one", f"{RAISES}@hookimpl(optionalhook=True)\ndef cgp_later(): return []")
    lay_down(tmp_path, "other", RAISES)

    done, listing, clash, raised = commands(
        tmp_path,
        "run koza-3 --json --max-evaluations 9",
        "plugins",
        "run koza-3 --set mutation=twice",
        "run koza-3 --set mutation=one:twice",
    )
    assert json.loads(done.stdout)["evaluations"] == 9
    for fault in [
        "broken .*no_such_module",
        "misspelt .*Did you mean 'cgp_optimizers'",
        "unmarked .*lacks the decorator",
        "wrong .*must be a Component",
        "newer .*needs cgp_plugins>=99",
    ]:
        assert re.search(fault, done.stderr)
    assert "Traceback" not in done.stderr

    assert 'broken.py", line 2' in listing.stderr
    assert clash.returncode == 2
    for errors in (clash.stderr, listing.stderr):
        assert "one:twice" in errors
        assert "other:twice" in errors
    assert 'one.py", line 4, in mutate' in raised.stderr


def test_an_edited_function_is_compiled_again_even_with_no_cache_to_write_to(tmp_path):
    script = (
        "import numba.core.caching as caching, sys\n"
        "from cgp_plugins import Formula, Individual, make_toolbox\n"
        "toolbox = make_toolbox(Formula(lambda x: 0 * x, 'x', lambda rng: rng.random((5, 1))),"
        " nodes=1, functions='level')\n"
        # All but the function is loaded while there is still a cache.
        "plain = make_toolbox('koza-3', functions='add'); plain.evaluate(plain.individual())\n"
        # The tests may run as root, whom no file mode stops.
        "def refuse(self): raise PermissionError\n"
        "if sys.argv[1:]: caching._CacheLocator.ensure_cache_path = refuse\n"
        "print(toolbox.evaluate(Individual(toolbox.representation, [0, 0, 0, 1]))[0])\n"
    )
    for level, *read_only in [(2,), (3,), (4, "read-only")]:
        source = f"LEVEL = {level}\n@hookimpl\ndef cgp_functions():\n"
        lay_down(
            tmp_path, "edited", f"{source} return [Function('level', lambda x: x * 0 + LEVEL)]"
        )
        done = python(tmp_path, "-c", script, *read_only)
        assert done.stdout == f"{level**2:.1f}\n", done.stderr
