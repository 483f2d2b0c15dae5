from itertools import product

import numpy as np
import pytest

from cgp_plugins import evolve, make_toolbox


@pytest.mark.parametrize(
    ("names", "weights"),
    [
        ("p3 p2 p1 p0", [8, 4, 2, 1]),
        ("p[10] p[8] p[11] p[9]", [4, 1, 8, 2]),
        ("cout s_0 s_1 s_2", [8, 1, 2, 4]),
        ("w x y z", [1, 2, 4, 8]),
    ],
)
def test_names_give_the_outputs_their_significance(tmp_path, names, weights):
    rows = list(product((0, 1), repeat=4))
    products = [(2 * a + b) * (2 * c + d) for a, b, c, d in rows]
    lines = [".i 4", ".o 4", f".ob {names}"]
    for row, number in zip(rows, products, strict=True):
        bits = [number // weight % 2 for weight in weights]
        lines.append(f"{''.join(map(str, row))} {''.join(map(str, bits))}")
    (tmp_path / "m.pla").write_text("\n".join([*lines, ".e\n"]))
    toolbox = make_toolbox(tmp_path / "m.pla", "circuit-search", max_error=1)
    result = evolve(toolbox, seed=0, max_evaluations=5_000)
    errors = np.abs(np.array(result.model.predict(rows)) @ weights - products)
    assert errors.max() == result.details["worst_case_error"] == 1
