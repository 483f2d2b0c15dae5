"""`ea_steady_state` on DEAP's trees: the scheme's share of the time, and the published medians.

With no arguments it measures the share. Otherwise they are a number of runs, and then beginnings
of the cells' names, such as `20 parity-6 "multiplexer-4 D"`. All the cells take many hours.
"""

import random
import sys
import time
from copy import deepcopy
from functools import partial
from statistics import median

from deap import gp, tools

from cgp_plugins import ea_steady_state
from tests.deap_boolean import Circuit, run_cell
from tests.published import CAP, tree_cells

from .harness import header, show
from .release import ROOT

SCHEMES = ("B", "BP", "F", "FP", "S", "SP", "D", "DP")
OPERATORS = ("clone", "mate", "mutate", "select", "case_errors")


def _usual_toolbox(circuit, scheme):
    """DEAP's own operators, and a compiled tree that is called on each row."""
    toolbox = circuit.toolbox(scheme)
    subtree = partial(gp.genGrow, min_=0, max_=2)
    toolbox.register("clone", deepcopy)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutUniform, expr=subtree, pset=circuit.pset)
    toolbox.register("select", tools.selTournament, tournsize=2)
    toolbox.register("case_errors", circuit.errors_by_row)
    return toolbox


def _share(circuit, toolbox, ngen):
    """All the time that is not spent in the user's operators counts as the scheme's."""
    in_operators = 0.0

    def timed(operator):
        def call(*arguments, **keywords):
            nonlocal in_operators
            start = time.thread_time()
            result = operator(*arguments, **keywords)
            in_operators += time.thread_time() - start
            return result

        return call

    random.seed(0)
    ea_steady_state(circuit.population(3), toolbox, ngen=1)
    for slot in OPERATORS:
        toolbox.decorate(slot, timed)
    population, start = circuit.population(100), time.thread_time()
    ea_steady_state(population, toolbox, ngen=ngen)
    return 1 - in_operators / (time.thread_time() - start)


def scheme_shares():
    header("The scheme's share of the time; at most 20%", *SCHEMES)
    for name, ngen in (("parity-6", 5), ("multiplexer-4", 5), ("multiplexer-8", 1)):
        circuit = Circuit(name)
        shares = (_share(circuit, _usual_toolbox(circuit, scheme), ngen) for scheme in SCHEMES)
        show(name, *(f"{share:.1%}" for share in shares))


def medians(runs, names):
    header("Cell", "Our median", "Theirs", "We solved", "Within", "They solved", "Agrees")
    for cell in tree_cells(ROOT.parent / "shared"):
        if "replacement" in cell.settings and cell.label.startswith(names):
            # A run that passes twice their median says all that it can about ours.
            cap = int(2 * cell.median) if cell.solved_of_50 >= 44 else CAP
            results = [run_cell(cell, seed, cap) for seed in range(runs)]
            show(
                cell.label,
                f"{median(result.evaluations for result in results):,.0f}",
                f"{cell.median:,.0f}" if cell.median else "over the cap",
                f"{sum(result.solved for result in results)}/{runs}",
                f"{cap:,}",
                f"{cell.solved_of_50}/50",
                "yes" if cell.agrees_with(results) else "no",
            )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        medians(int(sys.argv[1]), tuple(sys.argv[2:]) or "")
    else:
        scheme_shares()
