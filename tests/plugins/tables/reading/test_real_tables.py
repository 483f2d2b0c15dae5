"""The figures are those of the data's SOURCES.md."""

import csv

import numpy as np
import pytest

from cgp_plugins.errors import DataWarning, InputError
from cgp_plugins.plugins.tables.reading.dataset import Dataset
from cgp_plugins.plugins.tables.reading.reader import Options, read_table


@pytest.fixture
def load(shared):
    def load(name, **options):
        table = Dataset(read_table(shared / "data" / "tables" / name, Options()), **options)
        columns, (target,), (x, y) = table.scaled(np.arange(len(table)))
        return columns, target, x, y

    return load


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("winequality-red.csv", (1599, 11)),
        ("forestfires.csv", (517, 12)),
        ("542_pollution.tsv", (60, 15)),
        ("556_analcatdata_apnea2.tsv", (475, 3)),
        ("diabetes.tsv", (768, 8)),
        ("abalone.data", (4177, 8)),
        ("cal_housing.data", (20640, 8)),
        ("bike_sharing_day.csv", (731, 15)),
        ("bike_sharing_hour.csv", (17379, 16)),
        ("energydata_complete.csv.gz", (19735, 28)),
    ],
)
def test_shapes(load, name, shape):
    assert load(name)[2].shape == shape


def test_major_and_minor_chords_stay_apart(load):
    _, target, x, _ = load("jsbach_chorals_harmony.data")
    assert (x.shape, len(target.categories)) == ((5665, 16), 102)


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
        assert class_counts(load("adult.data")) == {"<=50K": 24720, ">50K": 7841}


def test_kidney_disease(load):
    with pytest.warns(DataWarning, match="row numbers in 'id'.*1,012"):
        scaled = load("kidney_disease.csv")
    assert class_counts(scaled) == {"ckd": 250, "notckd": 150}
    assert [len(column.categories) for column in scaled[0] if column.categories] == [2] * 10


def test_car(load):
    with pytest.raises(InputError, match=r"(?s)5more.*--categorical 'column3'.*'column4'"):
        load("car.data")
    scaled = load("car.data", categorical=["column3", "column4"])
    assert class_counts(scaled) == {"unacc": 1210, "acc": 384, "good": 69, "vgood": 65}


@pytest.mark.parametrize("suffix", ["", "_full"])
def test_arff(load, suffix):
    with pytest.raises(InputError, match="ARFF"):
        load(f"chronic_kidney_disease{suffix}.arff")
