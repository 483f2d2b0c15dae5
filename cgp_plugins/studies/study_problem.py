"""A problem as a study has it: loaded once, with a record of what it was."""

import hashlib
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..api.pickled import Pickled
from ..api.problem import Problem
from ..engine.choices import Choice
from ..engine.problems import find_problem
from ..engine.toolbox import DATA_SEED, TEST_SIZE, check_has_no_split
from ..errors import InputError, suggest

SPLIT = ("test_size", "data_seed")


@dataclass(frozen=True)
class StudyProblem:
    name: str
    loaded: Pickled[Problem]
    test_size: float
    data_seed: int | None
    """Without one, each run has the split of its own seed."""
    definition: dict[str, Any]
    """All that makes it this problem, as JSON."""


def load_problem(name: str, source: Any, options: Mapping[str, Any]) -> StudyProblem:
    """`options` are the problem's own settings, and those of `SPLIT`."""
    component, arguments = find_problem(source)
    known = [*(setting.name for setting in component.settings), *SPLIT]
    if unknown := options.keys() - known:
        key = min(unknown)
        raise InputError(f"There is no option {key!r}. {suggest(key, known)}")
    values = {each.keyword: each.parse(options.get(each.name)) for each in component.settings}
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        problem = Choice(component, values).build(*arguments, expected=Problem)
    for notice in notices:
        warnings.warn(f"{name}: {notice.message}", notice.category, stacklevel=2)
    test_size, data_seed = TEST_SIZE.parse(options.get("test_size")), options.get("data_seed")
    data_seed = None if data_seed is None else DATA_SEED.parse(data_seed)
    definition = {"test_size": test_size, "data_seed": data_seed, **values}
    if problem.has_own_test:
        check_has_no_split(options.get("test_size"))
        test = problem.task(0, 0).test or ()
        digest = hashlib.sha256(b"".join(part.tobytes() for part in test))
        test_size, definition = 0, definition | {"test_size": 0, "test": digest.hexdigest()}
    if arguments and isinstance(arguments[0], Path):
        with arguments[0].open("rb") as file:
            definition["sha256"] = hashlib.file_digest(file, "sha256").hexdigest()
    elif isinstance(source, str):
        definition["name"] = source
    else:
        task = problem.task(0, 0)
        data = task.train.x.tobytes() + task.train.y.tobytes() + task.identity
        definition["sha256"] = hashlib.sha256(data).hexdigest()
    return StudyProblem(name, Pickled(problem), test_size, data_seed, definition)
