"""Whether the inner loops are vectorised on older x86 processors, read from their assembly.

It compiles everything afresh, which takes a minute or two, and exits with 1 if a loop is not.
"""

import os
import random
import re
import subprocess
import sys

import numba
import numpy as np

import cgp_plugins
from cgp_plugins.kernels import kernel, maths

PACKED_AVX2 = r"v(add|sub|mul|div|max|and|xor|fn?madd\d+)p[sd].*ymm|vpxor.*ymm"


def interpreters():
    """With AVX2 and no AVX-512, the interpreters' loops use 256 bits, and score correctly."""
    kernel.DiskCache = lambda function: numba.core.caching.NullCache()  # It keeps no assembly.
    random.seed(0)
    for problem in ("pagie-1", "multiplexer-8"):
        toolbox = cgp_plugins.make_toolbox(problem, nodes=200)
        task, members = toolbox.task, toolbox.population(n=100)
        exact = [task.fitness(each.program, task.train) for each in members]
        searched = [toolbox.evaluate(each)[0] for each in members]
        yield f"the scores of {problem}", np.isclose(exact, searched, 1e-3).sum() > 80
    loops = [
        each
        for each in kernel._keep_alive
        if re.match("_unary|_binary|_squared_error|_scorer", each.py_func.__qualname__)
    ]
    yield "a loop for each of 14 functions, and two that score", len(loops) == 14 + 2
    for loop in loops:
        (assembly,) = loop.inspect_asm().values()
        is_packed = re.search(PACKED_AVX2, assembly) is not None
        yield loop.py_func.__qualname__, is_packed and "zmm" not in assembly


def functions():
    """Without FMA instructions, the functions are vectorised and call no library."""
    for name in ("exp", "sigmoid", "tanh", "ln", "sin", "cos", "tan"):
        assembly = assembly_of(getattr(maths, name))
        yield name, "mulpd" in assembly and "fmaf" not in assembly and "vfmadd" not in assembly


def assembly_of(function):
    @numba.njit("void(float32[::1])", error_model="numpy")
    def loop(x):
        for i in range(len(x)):
            x[i] = function(x[i])

    (assembly,) = loop.inspect_asm().values()
    return assembly


PROCESSORS = {"haswell": ("+avx2,+fma", interpreters), "nehalem": ("", functions)}


def check(processor):
    _, checks = PROCESSORS[processor]
    results = list(checks())
    for name, is_good in results:
        print(processor, name, "ok" if is_good else "FAILED")
    return all(is_good for _, is_good in results)


def check_in_new_process(processor):
    """numba reads its target when it is imported."""
    features, _ = PROCESSORS[processor]
    environment = os.environ | {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": features}
    command = [sys.executable, "-m", __spec__.name, processor]
    return subprocess.run(command, env=environment).returncode == 0


def main():
    if len(sys.argv) > 1:
        return check(sys.argv[1])
    results = [check_in_new_process(processor) for processor in PROCESSORS]
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
