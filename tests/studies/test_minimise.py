import pandas as pd

from cgp_plugins import run_study, write_report


def test_evaluations_after_the_first_solution_do_not_count(tmp_path):
    variants = {"v": {"grid": {"minimise": [False, True]}}}
    study = {"problems": ["parity-3"], "runs": 3, "max_evaluations": 20_000, "variants": variants}
    runs = run_study(study, tmp_path)
    plain, small = runs[~runs.minimise], runs[runs.minimise]
    assert small.evaluations.tolist() == [20_000] * 3
    assert small.evaluations_to_solution.tolist() == plain.evaluations.tolist()
    write_report(tmp_path)
    success = pd.read_csv(tmp_path / "tables" / "success.csv")
    assert success["median evaluations"].tolist() == [plain.evaluations.median()] * 2
    assert success["expected running time"].nunique() == 1
