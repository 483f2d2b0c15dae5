"""The figures are those of the data's SOURCES.md."""

import csv

import numpy as np
import pytest

from cgp_plugins.errors import DataWarning, InputError
from cgp_plugins.problems.tables.dataset import Dataset
from cgp_plugins.problems.tables.delimited import read_delimited


@pytest.fixture
def load(shared):
    def load(name, header=True, **options):
        frame = read_delimited(shared / "data" / "tables" / name, header=header)
        columns, (target,), (x, y) = Dataset(frame, **options).scaled(np.arange(len(frame)))
        return columns, target, x, y

    return load


@pytest.mark.filterwarnings("ignore::cgp_plugins.errors.DataWarning")
@pytest.mark.parametrize(
    ("name", "shape", "refusal", "options"),
    [
        ("winequality-red.csv", (1599, 11), None, {}),
        ("forestfires.csv", (517, 12), None, {}),
        ("542_pollution.tsv", (60, 15), None, {}),
        ("556_analcatdata_apnea2.tsv", (475, 3), None, {}),
        ("diabetes.tsv", (768, 8), None, {}),
        ("abalone.data", (4177, 8), "--no-header", {"header": False}),
        ("cal_housing.data", (20640, 8), "--no-header", {"header": False}),
        ("jsbach_chorals_harmony.data", (5665, 16), "--no-header", {"header": False}),
        ("bike_sharing_day.csv", (731, 14), "--drop 'dteday'", {"drop": ["dteday"]}),
        ("bike_sharing_hour.csv", (17379, 15), "--drop 'dteday'", {"drop": ["dteday"]}),
        ("energydata_complete.csv.gz", (19735, 27), "--drop 'date'", {"drop": ["date"]}),
    ],
)
def test_shapes(load, name, shape, refusal, options):
    if refusal:
        with pytest.raises(InputError, match=refusal):
            load(name)
    assert load(name, **options)[2].shape == shape


def test_white_wine_equals_the_csv_module(load, shared):
    with (shared / "data/tables/winequality-white.csv").open() as file:
        raw = np.array(list(csv.reader(file, delimiter=";"))[1:], dtype=float)
    _, target, x, y = load("winequality-white.csv")
    assert target.name == "quality"
    np.testing.assert_allclose(x, ((raw - raw.min(0)) / np.ptp(raw, 0))[:, :-1], rtol=1e-11)
    np.testing.assert_allclose(y, (raw[:, -1] - raw[:, -1].mean()) / raw[:, -1].std())


def class_counts(scaled):
    return dict(zip(scaled[1].categories, np.bincount(scaled[3]), strict=True))


def test_adult(load):
    with pytest.warns(DataWarning, match="4,262"):
        assert class_counts(load("adult.data", header=False)) == {"<=50K": 24720, ">50K": 7841}


def test_kidney_disease(load):
    with pytest.warns(DataWarning, match="1,012"):
        scaled = load("kidney_disease.csv", drop=["id"])
    assert class_counts(scaled) == {"ckd": 250, "notckd": 150}
    assert [len(column.categories) for column in scaled[0] if column.categories] == [2] * 10


def test_car(load):
    with pytest.raises(InputError, match="--no-header"):
        load("car.data")
    with pytest.raises(InputError, match=r"(?s)5more.*--categorical 'column3'.*'column4'"):
        load("car.data", header=False)
    scaled = load("car.data", header=False, categorical=["column3", "column4"])
    assert class_counts(scaled) == {"unacc": 1210, "acc": 384, "good": 69, "vgood": 65}


@pytest.mark.parametrize("suffix", ["", "_full"])
def test_arff(load, suffix):
    with pytest.raises(InputError, match="ARFF"):
        load(f"chronic_kidney_disease{suffix}.arff")
