"""What a run has found outlasts a signal, a full disk and a damaged cache."""

import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from cgp_plugins import load_model

SHORT_RUN = ["run", "koza-3", "--max-evaluations", "9", "--json"]
needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")


def command(*arguments, stdout=subprocess.PIPE, **environment):
    line = [sys.executable, "-m", "cgp_plugins", *map(str, arguments)]
    return subprocess.run(line, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment)


def test_a_failed_save_still_prints_the_run(cli, tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "replace", refuse)
    status, out, err = cli(*SHORT_RUN, "--out", tmp_path)
    assert (status, json.loads(out)["evaluations"]) == (2, 9)
    assert "model.json: No space left on device" in err


@needs_full_device
def test_a_failed_print_still_saves_the_run_and_no_command_ends_in_a_traceback(tmp_path):
    with Path("/dev/full").open("w") as full:
        for arguments in ([*SHORT_RUN, "--out", tmp_path], ["export", tmp_path, "--format", "c"]):
            done = command(*arguments, stdout=full)
            assert done.returncode == 2
            assert done.stderr.endswith(b"cgp-plugins: No space left on device: the output.\n")
    assert load_model(tmp_path).inputs[0].name == "x"


SIGNALLED = """
import os, signal, sys
from cgp_plugins import Component, register
from cgp_plugins.cli.main import program

number = int(sys.argv.pop())
signal.signal(number, signal.SIG_DFL)  # The tests may run under nohup.

def build(toolbox):
    calls = iter(range(10**9))
    def mutate(individual):
        if next(calls) == 50:
            os.kill(os.getpid(), number)
        return (toolbox.individual(),)
    return mutate

register("mutation", Component("signalling", build))
sys.exit(program())
"""


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_schedulers_signal_is_ctrl_c(name, tmp_path):
    arguments = ["run", "pagie-1", "--set", "mutation=signalling", "--runs", "2", "--out", tmp_path]
    number = str(int(getattr(signal, name)))
    line = [sys.executable, "-c", SIGNALLED, *arguments, number]
    done = subprocess.run(line, capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("stopped by interrupt")) == (130, 1), done.stderr
    assert str(load_model(tmp_path)) in done.stdout


def test_piped_output_is_utf_8_whatever_the_locale(tmp_path):
    table = tmp_path / "sizes.csv"
    table.write_text("a,duży\n1,2\n2,3\n4,1\n2,7\n8,5\n", encoding="utf-8")
    done = command("run", table, "--max-evaluations", 9, PYTHONIOENCODING="cp1252")
    assert "duży = " in done.stdout.decode("utf-8")


def test_without_the_jit_there_is_a_message():
    done = command(*SHORT_RUN, NUMBA_DISABLE_JIT="1")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert b"Unset NUMBA_DISABLE_JIT" in done.stderr
