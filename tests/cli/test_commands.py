import json
import os
import signal
import subprocess
import sys

import pytest

from cgp_plugins import evolve, load_model, make_toolbox

PENDULUM = "examples/pendulum.csv"


def test_json_is_one_line_for_each_seed(cli):
    status, out, _ = cli(
        "run", "pagie-1", "--json", "--seed", 3, "--runs", 2, "--max-generations", 5
    )
    first, second = map(json.loads, out.splitlines())
    assert (status, first["seed"], second["seed"], second["evaluations"]) == (0, 3, 4, 21)
    assert " ".join(first) == (
        "problem optimizer seed engine solved evaluations evaluations_to_best offspring "
        "train_fitness test_fitness size seconds expression"
    )


def test_there_is_no_test_fitness_without_test_rows(cli):
    out = cli("run", "koza-3", "--json", "--test-size", 0, "--max-evaluations", 9)[1]
    assert json.loads(out)["test_fitness"] is None


def test_a_table_gives_a_formula_and_both_errors(cli):
    status, out, _ = cli("run", PENDULUM, "--target", "length", "--max-evaluations", 5000)
    assert status == 0
    assert "\nlength = " in out
    assert "training 0." in out
    assert "test 0." in out


@pytest.mark.filterwarnings("default")
def test_the_user_is_told_of_missing_inputs(cli, tmp_path):
    (tmp_path / "gaps.csv").write_text("a,y\n1,2\n?,3\n4,1\n2,7\n8,5\n")
    status, out, err = cli("run", tmp_path / "gaps.csv", "--json", "--max-evaluations", 9)
    assert (status, len(out.splitlines())) == (0, 1)
    assert "Missing input values: 1 (1 in 'a')" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["koza-3", "--set", "nodes"], "KEY=VALUE"),
        (["koza-3", "--runs", "0"], "runs must be"),
        (["koza-3", "--max-seconds", "soon"], "max_seconds must be"),
        (["absent.csv"], "absent.csv"),
        ([PENDULUM, "--target", "peroid"], "Did you mean 'period'"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(cli, arguments, message):
    status, out, err = cli("run", *arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err


def test_plugins_lists_components_with_their_settings(cli):
    (cgp,) = [each for each in json.loads(cli("plugins", "--json")[1]) if each["name"] == "cgp"]
    assert (cgp["package"], cgp["settings"][0]["name"]) == ("cgp-plugins", "nodes")
    assert "nodes=100: the number of nodes" in cli("plugins")[1]


def test_plugins_takes_a_kind_a_name_or_a_setting(cli):
    def listed(word):
        return [
            (each["kind"], each["name"]) for each in json.loads(cli("plugins", word, "--json")[1])
        ]

    assert listed("representations")[:1] == listed("representation")[:1] != []
    assert {kind for kind, _ in listed("losses")} == {"loss"}
    assert sorted(listed("mmas")) == [("constructor", "mmas"), ("optimizer", "mmas")]
    assert listed("parity-6") == [("problem", "parity-N")]
    assert listed("levels_back") == [("representation", "cgp")]
    assert "objectives" in cli("plugins", "run")[1]
    assert "linear_scaling" in cli("plugins", "problem_types")[1]
    assert "verilog" in cli("plugins", "exports")[1]
    status, _, errors = cli("plugins", "optimisers")
    assert (status, "Did you mean 'optimizers'" in errors) == (2, True)


def test_help_does_not_import_numba():
    command = [sys.executable, "-X", "importtime", "-m", "cgp_plugins", "run", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "cgp_plugins.cli.run" in done.stderr
    assert "numba" not in done.stderr


def test_a_terminal_shows_progress_and_ctrl_c_reports_the_best_so_far():
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    arguments = ["run", "pagie-1", "--max-seconds", "100", "--stop-below", "0", "--runs", "2"]
    with subprocess.Popen(
        [sys.executable, "-m", "cgp_plugins", *arguments],
        stdout=subprocess.PIPE,
        stderr=terminal,
        text=True,
    ) as process:
        os.close(terminal)
        shown = b""
        while shown.count(b"evaluations, best") < 2:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        out = process.communicate()[0]
    os.close(screen)
    assert process.returncode == 130
    assert out.count("f = ") == out.count("stopped by interrupt") == 1


@pytest.mark.parametrize("objectives", ["error,size", "error,size,depth"])
def test_each_program_of_a_printed_front_is_saved(cli, tmp_path, objectives):
    settings = ["--optimizer", "nsga2", "--set", f"objectives={objectives}"]
    assert cli("run", "pagie-1", *settings, "--max-evaluations", 20_000, "--out", tmp_path)[0] == 0
    toolbox = make_toolbox("pagie-1", "nsga2", objectives=objectives)
    front = evolve(toolbox, seed=0, max_evaluations=20_000).front
    assert (len({each.size for each in front}) < len(front)) == ("depth" in objectives)
    saved = [str(load_model(path)) for path in (tmp_path / "front").iterdir()]
    assert sorted(saved) == sorted(str(each.model) for each in front)


@pytest.mark.parametrize("setting", ["max_depth", "restart_after", "smooth_after"])
def test_a_count_too_large_for_a_kernel_is_refused(cli, setting):
    status, _, errors = cli("run", "parity-3", "--optimizer", "as", "--set", f"{setting}=1e20")
    assert (status, f"{setting} must be" in errors) == (2, True)
