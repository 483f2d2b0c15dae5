"""The same work in this checkout and in the last release, each in a process of its own."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
RELEASE = "23894d7"

# Each side has its own harness and its own outside components.
WORKER = """
import json, sys, cgp_plugins
from tests.benchmarks import harness, outside
for offer in outside.COMPONENTS:
    cgp_plugins.register(*offer)
for line in sys.stdin:
    problem, seeds, settings, limits = json.loads(line)
    print(harness.rate(problem, seeds, settings, **limits), flush=True)
"""


def released_source():
    """Unpack it where its compiled code outlasts this run."""
    folder = Path(tempfile.gettempdir(), f"cgp-plugins-{RELEASE}")
    if not folder.is_dir():
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        # Beside its source, for the sake of its own entry points.
        install = ["pip", "install", "--quiet", "--no-deps", "--target", folder, folder]
        subprocess.run([sys.executable, "-m", *install], check=True)
    return folder


@contextmanager
def rates_in(source):
    """Give a function that measures as `harness.rate` does, with the package in that folder."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"PYTHONPATH": str(source)}
    command = [sys.executable, "-c", WORKER]
    with subprocess.Popen(command, cwd=source, env=environment, **pipes) as worker:

        def rate(problem, seeds, settings, **limits):
            print(json.dumps([str(problem), list(seeds), settings, limits]), file=worker.stdin)
            worker.stdin.flush()
            return float(worker.stdout.readline())

        yield rate
