import numpy as np
import pytest

from cgp_plugins import Function, custom_problem, evolve, make_toolbox
from cgp_plugins.compiled import kernel
from cgp_plugins.engine.custom import whole_arrays
from cgp_plugins.engine.custom.column_functions import column_functions
from cgp_plugins.models.real_functions import REAL_FUNCTIONS

RNG = np.random.default_rng(0)
# With these, every way of computing gives the same bits.
EXACT = ["add", "sub", "mul", "div", "relu", "if", Function("halve", lambda x: x / 2)]


@kernel
def compared(state, program, rng):
    """Fail unless the arrays give what their rows give, while one of them is edited in place."""
    if state.calls % 7 == 0:
        state.x[state.calls % len(state.x), 1] += 1
    state.calls += 1
    batches = [state.x, state.x[::2], state.x[:0]] if state.calls % 5 == 0 else [state.x[::1]]
    results = [program(rows) for rows in batches]
    for batch in range(len(batches)):
        for row in range(len(batches[batch])):
            for output, wanted in enumerate(program(batches[batch][row])):
                got = results[batch][row, output]
                if got != wanted and not (np.isnan(got) and np.isnan(wanted)):
                    raise AssertionError("an array and its row differ")
    return np.abs(results[0][:, 0] - state.x[:, 0] ** 5).sum()


@pytest.mark.parametrize(
    ("room", "settings"),
    [(2**23, {"nodes": 60}), (0, {"nodes": 8}), (2**23, {"representation": "tree"})],
    ids=["cached", "in parts", "trees"],
)
def test_an_array_gives_what_its_rows_give(monkeypatch, room, settings):
    monkeypatch.setattr(whole_arrays, "_VALUES", room)
    fitness = compared.bind(x=RNG.uniform(1, 2, (37, 3)), calls=0)
    problem = custom_problem(fitness, 3, 1 if "representation" in settings else 2)
    toolbox = make_toolbox(problem, functions=EXACT, constants=3, **settings)
    evolve(toolbox, seed=1, max_evaluations=3000)
    assert fitness.state.calls > 1000


def test_the_wrong_number_of_columns_is_named():
    problem = custom_problem(compared.bind(x=np.ones((4, 3)), calls=0), 2)
    with pytest.raises(ValueError, match="rows with the wrong number of inputs"):
        evolve(make_toolbox(problem, functions=EXACT))


@pytest.mark.parametrize("function", REAL_FUNCTIONS, ids=lambda function: function.name)
def test_a_function_is_within_a_few_last_bits_of_numpys(function):
    sizes = np.concatenate(
        [
            10 ** RNG.uniform(-320, 308, 5000),
            10 ** RNG.uniform(-3, 7, 20_000),
            RNG.uniform(700, 750, 1000),
            1 + RNG.normal(0, 1e-6, 1000),
            np.arange(1, 600_000, 97) * np.pi / 2,
            [0, 1, np.inf, np.nan],
        ]
    )
    a = np.concatenate([sizes, -sizes])
    values, rows = np.concatenate([a, RNG.permutation(a), a]), len(a)
    (compiled,) = column_functions([function]).items
    compiled.call(values, 2 * rows, 0, rows, rows, rows)
    a, b, got = values.reshape(3, rows)
    with np.errstate(all="ignore"):
        wanted = function(*(a, b)[: function.arity])
    np.testing.assert_allclose(got, wanted, rtol=4 * np.finfo(float).eps, atol=1e-323)
    assert (got[a == 0] == wanted[a == 0]).all()
