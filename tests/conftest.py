import gc
import os
import random
import shutil
import signal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cgp_plugins.cli.main import main
from cgp_plugins.engine.registry import SCRIPT, registry

# numba makes very many lasting objects, which each collection would visit.
gc.set_threshold(200_000)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and would pass that on to the processes that tests stop.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure():
    # The workers fill the cores already, and idle BLAS threads would spin beside them.
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and published results that may sit beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        _do_without("../shared is absent")
    return folder


@pytest.fixture(scope="session", autouse=True)
def hypothesis_started():
    """On first use it looks for what holds its generator, which it cannot see once frozen."""
    given(st.none())(lambda _: None)()


@pytest.fixture(autouse=True)
def short_collections():
    """What outlives a test is mostly numba's, and no later collection need look at it."""
    yield
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def seeded_random():
    """Outside `evolve`, operators follow the global `random`."""
    random.seed(0)


@pytest.fixture(autouse=True)
def only_installed_components():
    """What a test registers is gone after it."""
    yield
    for entries in registry().entries.values():
        entries[:] = [entry for entry in entries if entry.package != SCRIPT]


@pytest.fixture
def cli(capsys):
    """Run a command in this process, and return its status, its output and its errors."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def program():
    """Find an outside tool that a test checks us against."""
    return lambda name: shutil.which(name) or _do_without(f"{name} is not installed")


def _do_without(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
