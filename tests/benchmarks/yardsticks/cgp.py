"""(1 + 4) CGP with Single mutation and the 14 functions, as one hard-wired loop.

Usage: python -m tests.benchmarks.yardsticks.cgp koza-3|pagie-1|wine-white [RUNS]
It prints evaluations a CPU second, and never stops early. Its polynomials are only good enough to
time. A row of `genes` is a node's function and two sources, and the last row has the output.
"""

import sys
import time

import numba as nb
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from ..data import WINE
from .stream import U64, below

F32, I32 = np.float32, np.int32
BINARY, FUNCTIONS = 4, 14
ROUNDER = F32(12582912.0)  # 1.5 * 2**23: adding it leaves the nearest integer in the low bits
HALF_PI = F32(np.pi / 2)
inline = nb.njit(inline="always", error_model="numpy", fastmath={"contract"})


@intrinsic
def to_bits(_, x):
    return nb.int32(nb.float32), lambda c, builder, s, a: builder.bitcast(a[0], ir.IntType(32))


@intrinsic
def from_bits(_, x):
    return nb.float32(nb.int32), lambda c, builder, s, a: builder.bitcast(a[0], ir.FloatType())


@inline
def exp(x):
    x = min(max(x, F32(-87)), F32(88))
    t = x * F32(1.44269504) + ROUNDER
    k = t - ROUNDER
    r = x - k * F32(0.693359375) + k * F32(2.12194440e-4)
    tail = F32(1 / 6) + r * (F32(1 / 24) + r * (F32(1 / 120) + r * F32(1 / 720)))
    return (F32(1) + r * (F32(1) + r * (F32(0.5) + r * tail))) * from_bits(
        I32(I32(to_bits(t) + 127) << 23)
    )


@inline
def log(x):
    bits = I32(to_bits(x) - I32(0x3F3504F3))
    m = from_bits(I32(I32(bits & I32(0x7FFFFF)) + I32(0x3F3504F3)))
    s = (m - F32(1)) / (m + F32(1))
    z = s * s
    series = F32(1) + z * (F32(1 / 3) + z * (F32(1 / 5) + z * (F32(1 / 7) + z * F32(1 / 9))))
    value = F32(I32(bits >> I32(23))) * F32(0.69314718) + F32(2) * s * series
    return value if x > 0 else F32(0)


@inline
def sin(x):
    t = x * F32(1 / np.pi) + ROUNDER
    k = t - ROUNDER
    r = x - k * F32(3.140625) - k * F32(9.67502593994140625e-4) - k * F32(1.509957990978376e-7)
    r = min(max(r, F32(-1.6)), F32(1.6))
    z = r * r
    tail = F32(-1 / 5040) + z * (F32(1 / 362880) + z * F32(-1 / 39916800))
    value = r + r * z * (F32(-1 / 6) + z * (F32(1 / 120) + z * tail))
    return from_bits(I32(to_bits(value) ^ I32(to_bits(t) << I32(31))))


@inline
def apply(f, v, out, a, b):
    rows = v.shape[1]
    if f == 0:
        for i in range(rows):
            v[out, i] = v[a, i] + v[b, i]
    elif f == 1:
        for i in range(rows):
            v[out, i] = v[a, i] - v[b, i]
    elif f == 2:
        for i in range(rows):
            v[out, i] = v[a, i] * v[b, i]
    elif f == 3:
        for i in range(rows):
            v[out, i] = v[a, i] / (v[b, i] + F32(1e-10))
    elif f == 4:
        for i in range(rows):
            v[out, i] = -v[a, i]
    elif f == 5:
        for i in range(rows):
            v[out, i] = sin(v[a, i])
    elif f == 6:
        for i in range(rows):
            v[out, i] = sin(v[a, i] + HALF_PI)
    elif f == 7:
        for i in range(rows):
            v[out, i] = sin(v[a, i]) / sin(v[a, i] + HALF_PI)
    elif f == 8:
        for i in range(rows):
            v[out, i] = F32(1) - F32(2) / (exp(v[a, i] + v[a, i]) + F32(1))
    elif f == 9:
        for i in range(rows):
            v[out, i] = max(v[a, i], F32(0))
    elif f == 10:
        for i in range(rows):
            v[out, i] = exp(v[a, i])
    elif f == 11:
        for i in range(rows):
            v[out, i] = log(v[a, i])
    elif f == 12:
        for i in range(rows):
            v[out, i] = abs(v[a, i])
    else:
        for i in range(rows):
            v[out, i] = F32(1) / (F32(1) + exp(-v[a, i]))


@nb.njit(error_model="numpy", fastmath={"reassoc", "contract"})
def mean_squared_error(values, row, y):
    total = F32(0)
    for i in range(len(y)):
        miss = values[row, i] - y[i]
        total += miss * miss
    return total / len(y) if total == total else np.inf


@inline
def trace(genes, inputs, end, active, order):
    active[:] = False
    active[genes[end, 1]] = True
    count = 0
    for j in range(genes[end, 1], inputs - 1, -1):
        if active[j]:
            order[count] = j
            count += 1
            active[genes[j, 1]] = True
            if genes[j, 0] < BINARY:
                active[genes[j, 2]] = True
    return count


@nb.njit(error_model="numpy", fastmath={"contract"})
def run(x, y, nodes, generations, seed):
    """Each node has two value rows: the parent's, and a spare for a child that changes it."""
    rng = np.array([seed * 7919 + 1], np.uint64)
    inputs, end = len(x), len(x) + nodes
    parent = np.zeros((end + 1, 3), np.int16)
    for j in range(inputs, end + 1):
        parent[j, 0], parent[j, 1], parent[j, 2] = (
            below(rng, FUNCTIONS),
            below(rng, j),
            below(rng, j),
        )
    child, winner = parent.copy(), parent.copy()
    values = np.zeros((2 * end, len(y)), F32)
    values[:inputs] = x
    parent_row, child_row, order = np.arange(end), np.arange(end), np.zeros(end, np.int64)
    cached, dirty = np.zeros(end, np.bool_), np.zeros(end, np.bool_)
    parent_active, child_active = cached.copy(), cached.copy()
    trace(parent, inputs, end, parent_active, order)
    best = np.inf
    for _ in range(generations):
        winning = np.inf
        for k in range(5):  # four children, then a fifth pass that adopts the winner
            if k == 4 and winning > best:
                break
            source = winner if k == 4 else parent
            for j in range(end + 1):
                child[j, 0], child[j, 1], child[j, 2] = source[j, 0], source[j, 1], source[j, 2]
            while k < 4:
                j = inputs + below(rng, nodes + 1)
                gene = 1 if j == end else below(rng, 3)
                choices = FUNCTIONS if gene == 0 else j
                if choices > 1:
                    child[j, gene] = (child[j, gene] + 1 + below(rng, choices - 1)) % choices
                if j == end or parent_active[j]:
                    break
            count = trace(child, inputs, end, child_active, order)
            for t in range(count - 1, -1, -1):
                j = order[t]
                f, a = child[j, 0], child[j, 1]
                b = child[j, 2] if f < BINARY else a
                rewired = f != parent[j, 0] or a != parent[j, 1]
                rewired = rewired or (f < BINARY and b != parent[j, 2])
                dirty[j] = rewired or not cached[j] or dirty[a] or dirty[b]
                child_row[j] = parent_row[j]
                if dirty[j]:
                    child_row[j] = (parent_row[j] + end) % (2 * end)
                    apply(f, values, U64(child_row[j]), U64(child_row[a]), U64(child_row[b]))
            if k < 4:
                fitness = mean_squared_error(values, U64(child_row[child[end, 1]]), y)
                if fitness <= winning:
                    winning, winner, child = fitness, child, winner
            else:
                best, parent, child = winning, child, parent
                parent_active, child_active = child_active, parent_active
                for j in range(inputs, end):
                    cached[j] = parent_active[j]
                for t in range(count):
                    parent_row[order[t]] = child_row[order[t]]
    return best


def workload(name):
    """Return training inputs, targets, nodes and generations."""
    rng = np.random.default_rng(0)
    if name == "koza-3":
        x = rng.uniform(-1, 1, (1, 16))
        return x, x[0] ** 6 - 2 * x[0] ** 4 + x[0] ** 2, 50, 100_000
    if name == "pagie-1":
        axis = np.linspace(-5, 5, 26)
        x = np.reshape(np.meshgrid(axis, axis), (2, -1))[:, rng.permutation(676)[:541]]
        return x, (1 / (1 + x**-4)).sum(0), 950, 100_000
    table = np.loadtxt(WINE, delimiter=";", skiprows=1)[rng.permutation(4898)[:3918]]
    x, y = table[:, :-1], table[:, -1]
    return ((x - x.min(0)) / np.ptp(x, axis=0)).T, (y - y.mean()) / y.std(), 800, 25_000


def rate(name, seeds):
    x, y, nodes, generations = workload(name)
    arguments = np.ascontiguousarray(x, F32), y.astype(F32), nodes
    run(*arguments, 2, 0)
    start = time.process_time()
    for seed in seeds:
        run(*arguments, generations, seed)
    return 4 * generations * len(seeds) / (time.process_time() - start)


if __name__ == "__main__":
    print(round(rate(sys.argv[1], range(int((sys.argv[2:] or [5])[0])))))
