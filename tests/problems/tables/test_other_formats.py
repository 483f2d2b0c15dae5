import json

import pytest

from cgp_plugins import DataWarning, InputError, make_toolbox

ROWS = [{"a": 1, "y": 2}, {"a": 3, "y": 5}]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (json.dumps(ROWS), "JSON"),
        (json.dumps({"rows": ROWS}, indent=1), "JSON"),
        (json.dumps([[1, 2], [3, 5]]), "JSON"),
        ("\n".join(map(json.dumps, ROWS)), "JSON"),
        (".i 2\n.o 2\n01 10\n10 10\n11 01\n.e\n", "a truth table in PLA or PLU"),
        ("# and\n.i 2\n.o 1\n.p 1\n12 10 8\n.e\n", "a truth table in PLA or PLU"),
    ],
)
def test_another_format_is_named(tmp_path, text, name):
    (tmp_path / "t.txt").write_text(text)
    with pytest.raises(InputError, match=f"seems to be {name}") as caught:
        make_toolbox(tmp_path / "t.txt")
    assert "--no-header" not in str(caught.value)


def test_a_table_that_only_looks_like_one_still_loads(tmp_path):
    (tmp_path / "t.csv").write_text("[[m]],[s]\n1,2\n3,5\n")
    with pytest.warns(DataWarning, match="seems to be JSON"):
        assert len(make_toolbox(tmp_path / "t.csv", test_size=0).task.train.x) == 2
