"""Every Boolean cell beside its reference. Usage: python -m tests.benchmarks.boolean_results"""

from statistics import median

from ..published import CAP, cgp_cells, tree_cells
from .data import SHARED


def shown(evaluations):
    return "over the cap" if evaluations in (None, CAP) else f"{evaluations:,.0f}"


if __name__ == "__main__":
    print("| Cell | Our median | Theirs | We solved | They solved | Agrees |\n" + "|---" * 6 + "|")
    for cell in [*tree_cells(SHARED), *cgp_cells(SHARED)]:
        is_slow = cell.solved_of_50 < 44 or cell.median > 60_000 or "10000 reorder" in cell.label
        results = cell.run(50 if is_slow else 200)
        columns = (
            cell.label,
            shown(median(result.evaluations for result in results)),
            shown(cell.median),
            f"{sum(result.solved for result in results)}/{len(results)}",
            f"{cell.solved_of_50}/50",
            "yes" if cell.agrees_with(results) else "NO",
        )
        print(f"| {' | '.join(columns)} |", flush=True)
