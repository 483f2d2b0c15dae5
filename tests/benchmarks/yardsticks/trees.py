"""Steady-state tree GP with DP replacement and 100 members, as one hard-wired loop.

Usage: python -m tests.benchmarks.yardsticks.trees PROBLEM [RUNS], with a problem such as parity-6.
It prints evaluations a CPU second. A run stops when it is solved, or at 100,000 evaluations.
"""

import sys
import time

import numba as nb
import numpy as np
from numba.extending import intrinsic

from .stream import U64, below, uniform

MAX_NODES, GATES = 10_000, 16


@intrinsic
def popcount(_, word):
    return nb.int64(nb.uint64), lambda context, builder, sig, args: builder.ctpop(args[0])


def pack(bits):
    padded = np.concatenate([bits.astype(bool), np.zeros(-len(bits) % 64, bool)])
    return np.packbits(padded, bitorder="little").view(U64)


def truth_table(name):
    kind, n = name.split("-")
    n = int(n)
    width = n + n.bit_length() - 1 if kind == "multiplexer" else n
    rows = np.arange(2**width)
    x = (rows >> np.arange(width)[:, None]) & 1
    y = {
        "parity": lambda: x.sum(0) % 2 == 0,
        "majority": lambda: x.sum(0) > n / 2,
        "comparator": lambda: (x[: n // 2] == x[n // 2 :]).all(0),
        "multiplexer": lambda: x[rows >> n, rows],
    }[kind]()
    return np.array([pack(column) for column in x]), pack(y), pack(np.ones(len(rows)))


@nb.njit
def grow(tree, inputs, rng):
    pending = np.ones(64, np.int64)
    top, size = 1, 0
    while top:
        top -= 1
        level = pending[top]
        if size == 0 or (level < 10 and below(rng, 2)):
            tree[size] = below(rng, GATES)
            pending[top] = pending[top + 1] = level + 1
            top += 2
        else:
            tree[size] = GATES + below(rng, inputs)
        size += 1
    return size


@nb.njit(inline="always")
def subtree_end(trees, member, at):
    missing = 1
    while missing:
        missing += 1 if trees[member, at] < GATES else -1
        at += 1
    return at


@nb.njit
def evaluate(tree, size, values, stack, inputs, target, mask, failed):
    words, top = values.shape[1], 0
    for i in range(size - 1, -1, -1):
        gate = np.int64(tree[i])
        if gate >= GATES:
            stack[top] = gate - GATES
            top += 1
            continue
        left, right = U64(stack[top - 1]), U64(stack[top - 2])
        top -= 1
        out = U64(inputs + 2 * (top - 1))
        if out == right:
            out += U64(1)
        stack[top - 1] = out
        m0, m1 = U64(-(gate & 1)), U64(-((gate >> 1) & 1))
        m2, m3 = U64(-((gate >> 2) & 1)), U64(-((gate >> 3) & 1))
        for w in range(words):
            a, b = values[left, w], values[right, w]
            values[out, w] = (a & ((b & m3) | (~b & m2))) | (~a & ((b & m1) | (~b & m0)))
    errors = 0
    for w in range(words):
        failed[w] = (values[stack[0], w] ^ target[w]) & mask[w]
        errors += popcount(failed[w])
    return errors


@nb.njit(inline="always")
def tournament(errors, rng):
    a, b = below(rng, len(errors)), below(rng, len(errors) - 1)
    b += b >= a
    return b if errors[b] < errors[a] else a


@nb.njit(inline="always")
def covers(failed, a, b):
    for w in range(failed.shape[1]):  # noqa: SIM110 (numba has no generators here)
        if failed[a, w] & ~failed[b, w]:
            return False
    return True


@nb.njit
def admit(failed, errors, sizes, marked, new):
    for j in range(len(marked)):
        if marked[j] and errors[j] <= errors[new] and covers(failed, j, new):  # noqa: SIM102
            if errors[j] < errors[new] or sizes[j] <= sizes[new]:
                return
    for j in range(len(marked)):
        if marked[j] and errors[new] <= errors[j] and covers(failed, new, j):
            marked[j] = False
    marked[new] = True


@nb.njit(inline="always")
def other_symbol(symbol, inputs, rng):
    if symbol < GATES:
        return (symbol + 1 + below(rng, GATES - 1)) % GATES
    return GATES + (symbol - GATES + 1 + below(rng, inputs - 1)) % inputs


@nb.njit
def run(x, target, mask, members, seed, budget):
    rng = np.array([seed * 7919 + 1], np.uint64)
    inputs, words = x.shape
    trees, child = np.zeros((members, MAX_NODES), np.uint8), np.zeros(MAX_NODES, np.uint8)
    sizes, errors = np.zeros(members, np.int64), np.zeros(members, np.int64)
    failed, marked = np.zeros((members, words), np.uint64), np.zeros(members, np.bool_)
    values = np.zeros((inputs + MAX_NODES + 4, words), np.uint64)
    values[:inputs] = x
    stack, unmarked, best = np.zeros(MAX_NODES, np.int64), np.zeros(members, np.int64), 0
    for step in range(budget):
        if step < members:
            slot, size = step, grow(child, inputs, rng)
        else:
            p = q = tournament(errors, rng)
            if uniform(rng) < 0.9:
                while q == p:
                    q = tournament(errors, rng)
                while True:
                    cut, graft = below(rng, sizes[p]), below(rng, sizes[q])
                    rest, length = subtree_end(trees, p, cut), subtree_end(trees, q, graft) - graft
                    size = sizes[p] - (rest - cut) + length
                    if size <= MAX_NODES:
                        break
                for i in range(cut):
                    child[i] = trees[p, i]
                for i in range(length):
                    child[cut + i] = trees[q, graft + i]
                for i in range(sizes[p] - rest):
                    child[cut + length + i] = trees[p, rest + i]
            else:
                size, changed = sizes[p], False
                for i in range(size):
                    child[i] = trees[p, i]
                    if uniform(rng) < 0.05:
                        child[i], changed = other_symbol(child[i], inputs, rng), True
                if not changed:
                    i = below(rng, size)
                    child[i] = other_symbol(child[i], inputs, rng)
            count = 0
            for j in range(members):
                unmarked[count] = j
                count += not marked[j]
            if count:
                slot, rival = unmarked[below(rng, count)], unmarked[below(rng, count)]
            else:
                slot = rival = best
                while slot == best or rival == best or slot == rival:  # noqa: SIM109
                    slot, rival = below(rng, members), below(rng, members)
            if (errors[rival], sizes[rival]) > (errors[slot], sizes[slot]):
                slot = rival
        marked[slot], sizes[slot] = False, size
        for i in range(size):
            trees[slot, i] = child[i]
        errors[slot] = evaluate(child, size, values, stack, inputs, target, mask, failed[slot])
        admit(failed, errors, sizes, marked, slot)
        if errors[slot] < errors[best]:
            best = slot
        if errors[slot] == 0:
            break
    return step + 1


def rate(problem, seeds):
    table = truth_table(problem)
    run(*table, 100, 0, 200)
    start = time.process_time()
    spent = sum(run(*table, 100, seed, 100_000) for seed in seeds)
    return spent / (time.process_time() - start)


if __name__ == "__main__":
    print(round(rate(sys.argv[1], range(int((sys.argv[2:] or [30])[0])))))
