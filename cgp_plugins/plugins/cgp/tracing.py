"""Follow a CGP genome back from its outputs, to decode it and to mark its active genes.

A genome is plain if its nodes have two sources and no levels-back. It has kernels of its own, in
which the other cases are compiled away.
"""

from typing import Any

import numpy as np

from cgp_plugins.api import ContractError
from cgp_plugins.compiled import Code, Genome, State, inline, kernel, low_level

from .step_copies import copy_steps

PLAIN_GENES_PER_NODE = 3
# A constant's gene counts ten-thousandths from -5 to 5.
CONSTANT_STEPS, CONSTANT_ZERO = 10_000, 50_000
CONSTANT_CHOICES = 2 * CONSTANT_ZERO + 1

U32, U64 = np.uint32, np.uint64
NOT_YET = U32(2**32 - 1)


@inline
def out_of_reach(layout: Any, node: Any) -> Any:
    """Count the first nodes, which levels-back hides from a node."""
    return max(np.int64(node) - layout.levels_back, 0)


@inline
def source_of(layout: Any, node: Any, gene: Any) -> Any:
    """Return the source that a connection gene of a node names."""
    value = np.int64(U32(gene))
    return value + (value >= layout.terminals) * out_of_reach(layout, node)


@inline
def gene_for(layout: Any, node: Any, source: Any) -> Any:
    """Return the gene by which a node reads a source, or -1 if that is out of its reach."""
    gene = np.int64(source) - (source >= layout.terminals) * out_of_reach(layout, node)
    return gene if source < layout.terminals or gene >= layout.terminals else -1


@inline
def _node_at(
    cgp: State, genes: Any, code: Code, source: Any, is_plain: bool, is_checked: bool
) -> Any:
    """Return a node's function and three sources. Those that it lacks repeat its last."""
    node = source - U64(cgp.terminals)
    first = U64(PLAIN_GENES_PER_NODE if is_plain else cgp.genes_per_node) * node
    function = U32(genes[first])
    if not is_checked and function >= U32(code.functions + code.affines.count):
        raise ContractError("an operator made an invalid genome: an unknown function")
    left, last = U64(U32(genes[first + U64(1)])), U64(U32(genes[first + code.arity[function]]))
    right = last
    if not is_plain:
        second = genes[first + U64(min(code.arity[function], 2))]
        left, right = U64(source_of(cgp, node, left)), U64(source_of(cgp, node, second))
        last = U64(source_of(cgp, node, last))
    if not is_checked and max(left, right, last) >= source:
        raise ContractError("an operator made an invalid genome: a node reads a later one")
    return function, left, right, last


@inline
def _output(cgp: State, genes: Any, output: int) -> Any:
    source = U64(U32(genes[U64(cgp.first_output + output)]))
    if source >= U64(len(cgp.number)):
        raise ContractError("an operator made an invalid genome: an output reads no node")
    return source


@inline
def _add_steps(
    cgp: State, genes: Any, code: Code, source: Any, steps: Any, known: Any, is_plain: bool
) -> Any:
    """Write the step of a node, after those of its sources that have none, here or in `known`."""
    number, depth, ordered = cgp.number, U64(0), U64(cgp.ordered)
    while number[source] == NOT_YET:
        function, left, right, last = _node_at(cgp, genes, code, source, is_plain, False)
        a, b = min(number[left], known[left]), min(number[right], known[right])
        c = min(number[last], known[last])
        if max(a, b, c) == NOT_YET:
            cgp.stack[depth] = source
            source = left if a == NOT_YET else right if b == NOT_YET else last
            depth += U64(1)
            continue
        code.function[steps], code.left[steps], code.right[steps] = function, a, b
        if not is_plain:
            code.third[steps] = c
        number[source], cgp.order[ordered] = U64(cgp.terminals) + steps, source
        steps, ordered = steps + U64(1), ordered + U64(1)
        cgp.ordered = ordered
        if not depth:
            break
        depth -= U64(1)
        source = U64(cgp.stack[depth])
    return steps


@inline
def _trace(cgp: State, genes: np.ndarray, code: Code, likely: int, is_plain: bool) -> None:
    """Write the steps of the first `likely` marked nodes, and of all that the outputs need."""
    steps, outputs = U64(0), len(code.outputs)
    for root in range(likely + outputs):
        source = U64(cgp.marked[root]) if root < likely else _output(cgp, genes, root - likely)
        steps = _add_steps(cgp, genes, code, source, steps, cgp.number, is_plain)
    for output in range(outputs):
        code.outputs[output] = cgp.number[_output(cgp, genes, output)]
    code.steps = code.size = int(steps)


@inline
def _only_change(cgp: State, genome: Genome) -> Any:
    """Return what stands for the one active node or output that a mutant has edited, or -1."""
    changed = -1
    for edit in range(genome.edits):
        gene = U32(genome.edited[edit])
        if genome.active[gene] and gene < cgp.first_constant:
            if changed >= 0 and changed != cgp.owner[gene]:
                return -1
            changed = cgp.owner[gene]
    return changed


@inline
def _patch(cgp: State, genes: Any, code: Code, changed: Any, is_plain: bool) -> None:
    """Write the marked genome's code, with one node or output traced anew in its place."""
    parent, known = cgp.parent, cgp.known
    output = changed - len(known)
    source = _output(cgp, genes, output) if output >= 0 else U64(changed)
    at = parent.steps if output >= 0 else np.int64(known[source]) - cgp.terminals
    copy_steps(parent, 0, code, 0, at, U32(0), U32(0), is_plain)
    end = at
    if output < 0 or known[source] == NOT_YET:
        end = np.int64(_add_steps(cgp, genes, code, source, U64(at), known, is_plain))
    rest = max(parent.steps - at - 1, 0)
    moved, shift = U32(cgp.terminals + at), U32(end - at - 1)
    copy_steps(parent, at + 1, code, end, rest, moved, shift, is_plain)
    for each in range(len(code.outputs)):
        value = parent.outputs[each]
        code.outputs[each] = value + shift if value >= moved else value
    if output >= 0:
        code.outputs[output] = min(cgp.number[source], known[source])
    code.steps = code.size = end + rest


@inline
def _decode(cgp: State, genome: Genome, code: Code, is_plain: bool) -> None:
    """A mutant may keep a few of its parent's steps that it no longer needs, which do no harm."""
    for step in range(cgp.ordered):
        cgp.number[cgp.order[step]] = NOT_YET
    cgp.ordered = 0
    is_mutant = not genome.needs_size and cgp.marked_genome == np.int64(genome.genes.ctypes.data)
    changed = _only_change(cgp, genome) if is_mutant else -1
    if changed >= 0:
        _patch(cgp, genome.genes, code, changed, is_plain)
    else:  # Taking the parent's nodes in order is much quicker than a search from the outputs.
        _trace(cgp, genome.genes, code, cgp.parent.steps if is_mutant else 0, is_plain)
    for index in range(len(code.constants)):
        gene = genome.genes[cgp.first_constant + index]
        if index < cgp.evolvable:
            code.constants[index] = (gene - CONSTANT_ZERO) / CONSTANT_STEPS
        elif 0 <= gene < cgp.choices[cgp.first_constant + index]:
            code.constants[index] = cgp.samples[cgp.first_sample[index - cgp.evolvable] + gene]
        else:
            raise ContractError("an operator made an invalid genome: an unknown constant")


@inline
def _mark_active(cgp: State, genome: Genome, is_plain: bool) -> None:
    """Also keep the genome's code as `parent`, with the steps in the order of their nodes."""
    genes, active, parent, known = genome.genes, genome.active, cgp.parent, cgp.known
    for gene in range(len(active)):
        active[gene] = 0
    cgp.marked_genome = 0
    terminals, step = U64(cgp.terminals), U64(0)
    width = U64(PLAIN_GENES_PER_NODE if is_plain else cgp.genes_per_node)
    _find_active(cgp, genes, is_plain)
    for word in range(len(cgp.is_found)):
        waiting = cgp.is_found[word]
        while waiting:
            source = U64(64 * word + low_level.lowest_bit(waiting))
            function, left, right, last = _node_at(cgp, genes, parent, source, is_plain, True)
            cgp.marked[step], known[source] = source, terminals + step
            parent.function[step], parent.left[step] = function, known[left]
            parent.right[step] = known[right]
            first = width * (source - terminals)
            active[first] = active[first + U64(1)] = 1
            active[first + U64(2)] = parent.arity[function] > 1
            if not is_plain:
                parent.third[step] = known[last]
                active[first + width - U64(1)] = parent.arity[function] + 1 >= width
            waiting &= waiting - U64(1)
            step += U64(1)
    for output in range(len(parent.outputs)):
        active[cgp.first_output + output] = 1
        parent.outputs[output] = known[_output(cgp, genes, output)]
    if len(parent.constants):
        _mark_constants(cgp, active, parent.outputs)
        _mark_constants(cgp, active, parent.left[:step])
        _mark_constants(cgp, active, parent.right[:step])
        if not is_plain:
            _mark_constants(cgp, active, parent.third[:step])
    cgp.marked_genome = np.int64(genes.ctypes.data)
    parent.steps = step


@inline
def _mark_constants(cgp: State, active: Any, values: Any) -> None:
    """The constants are the last of the genes, and the last of the terminals."""
    for value in values:
        if 0 < cgp.terminals - value <= len(cgp.parent.constants):
            active[len(active) - cgp.terminals + value] = 1


@inline
def _find_active(cgp: State, genes: Any, is_plain: bool) -> None:
    """Set a bit of `is_found` for each. Breadth first, since the processor can overlap that."""
    for node in range(cgp.found):
        cgp.known[cgp.marked[node]] = NOT_YET
    for word in range(len(cgp.is_found)):
        cgp.is_found[word] = 0
    cgp.found = 0
    found = done = U64(0)
    for output in range(len(cgp.parent.outputs)):
        found = _enqueue(cgp, _output(cgp, genes, output), found)
    while done < found:
        source = U64(cgp.marked[done])
        done += U64(1)
        cgp.is_found[source >> U64(6)] |= U64(1) << (source & U64(63))
        _, left, right, last = _node_at(cgp, genes, cgp.parent, source, is_plain, False)
        found = _enqueue(cgp, right, _enqueue(cgp, left, found))
        if not is_plain:
            found = _enqueue(cgp, last, found)


@inline
def _enqueue(cgp: State, source: Any, found: Any) -> Any:
    is_new = cgp.known[source] == NOT_YET
    cgp.marked[found], cgp.known[source] = source, source
    cgp.found = found + U64(is_new)
    return found + U64(is_new)


@kernel(boundscheck=False)
def decode_plain(cgp: State, genome: Genome, code: Code) -> None:
    _decode(cgp, genome, code, True)


@kernel(boundscheck=False)
def decode_any(cgp: State, genome: Genome, code: Code) -> None:
    _decode(cgp, genome, code, False)


@kernel(boundscheck=False)
def mark_plain(cgp: State, genome: Genome) -> None:
    _mark_active(cgp, genome, True)


@kernel(boundscheck=False)
def mark_any(cgp: State, genome: Genome) -> None:
    _mark_active(cgp, genome, False)
