import warnings

import numpy as np
import pandas as pd
import pytest

from cgp_plugins import DataWarning, make_toolbox


@pytest.fixture
def task_of(tmp_path):
    """Read a file's text or bytes, a path or a DataFrame, with its rows unscaled and in order."""

    def read(content, **options):
        if isinstance(content, str | bytes):
            path = tmp_path / "table.csv"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            content = path
        with warnings.catch_warnings(record=True) as notices:
            warnings.simplefilter("always", DataWarning)
            task = make_toolbox(content, scaling="none", test_size=0, **options).task
        order = np.argsort(np.random.default_rng(0).permutation(len(task.train.x)))
        return task.changed(
            train=task.train.part(order), notice="".join(str(n.message) for n in notices)
        )

    return read


@pytest.fixture
def read(task_of):
    """Return a table's columns as the search sees them, with categories as their text."""

    def read(content, **options):
        task = task_of(content, **options)
        values = pd.DataFrame(np.column_stack(task.train))
        if task.train.gaps is not None:
            values.iloc[:, : len(task.inputs)] = np.where(task.train.gaps, np.nan, task.train.x)
        found = {}
        for column, (_, cells) in zip((*task.inputs, *task.targets), values.items(), strict=True):
            cells = cells.map(dict(enumerate(column.categories))) if column.categories else cells
            found[column.name] = [None if pd.isna(cell) else cell for cell in cells]
        return found

    return read
