"""All that the package knows of what its releases have stored: their keys, versions and modules.

Each function gives old data today's form, so that no reader has to know another. The first release
is commit e8f7567, and the second is 23894d7.
"""

import base64
import random
import zlib
from collections.abc import Mapping
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

import cgp_plugins

Json = dict[str, Any]

# Model files

_COLUMN_BEFORE_VERSION_3 = {
    "is_strict": False,
    "had_gaps": False,
    **dict.fromkeys(["decimal", "origin", "unit", "date_order", "missing"]),
}


def model_document(document: Json) -> Json:
    """Versions 1 and 2 answer for every row, with their fills and with protected functions."""
    if document["version"] >= 3:
        return document
    return {
        "notation": "steps",
        **document,
        "inputs": [_COLUMN_BEFORE_VERSION_3 | column for column in document["inputs"]],
        "targets": [_COLUMN_BEFORE_VERSION_3 | column for column in document["targets"]],
        "steps": [{"protected": True} | step for step in document["steps"]],
    }


# Checkpoints. Their values are as `engine/saving/encoding.py` writes them.

# The second release had these settings on every problem, and these values left them off.
_SETTINGS_LEFT_OFF = {"minimise": False, "linear_scaling": False, "scaling": "none"}
_TREE_BEFORE_ITS_SETTINGS = {"constants": 0, "initial": "grow"}
_SPARE_SAMPLES = 32
# These saved a list, in this order.
_FORMULA_SEARCH = ("population", "attempts", "last_gain", "scored", "made", "start_fitness")
_CIRCUIT_SEARCH = (
    "population", "start", "genes", "cost", "own_cost", "age", "last_gain", "restarts",
)  # fmt: skip


def checkpoint_definition(stored: Json, version: int, now: Json) -> Json:
    """Return what made the stored run the one it is, in the keys of the present run."""
    if stored.get("representation", "").removeprefix("cgp-plugins:") == "tree":
        stored = _TREE_BEFORE_ITS_SETTINGS | stored
    if version >= 2:
        return stored
    dropped = [key for key, off in _SETTINGS_LEFT_OFF.items() if stored.get(key) == off]
    definition = {key: value for key, value in stored.items() if key in now or key not in dropped}
    if _optimizer_of(stored) == "formula-search":
        definition["inner"] = "standard"
    if _optimizer_of(stored) == "circuit-search":
        slot = "toolbox.generate"
        definition[slot] = definition[slot].replace("CircuitSearch.", "TableSearch.")
    return definition


def _optimizer_of(definition: Json) -> str:
    return definition["optimizer"].removeprefix("cgp-plugins:")


def checkpoint_state(run: Json, version: int, found: Mapping[str, tuple[str, Any]]) -> Json:
    """`found` has the kind and the present contents of each object that may hold state."""
    state, optimizer = run["state"], _optimizer_of(run["definition"])
    if version >= 2:
        return state
    state = _with_samples_in_order(state)
    if "islands" in state:
        return state | {"islands": [_run(each, optimizer, found) for each in state["islands"]]}
    return _run(state, optimizer, found)


def _with_samples_in_order(value: Any) -> Any:
    """Wherever the scheme D is saved, its samples were in the members' order, not the marks'."""
    if isinstance(value, list):
        return list(map(_with_samples_in_order, value))
    if not isinstance(value, dict):
        return value
    pairs = value.get("dict", ())
    fields = {key: each for key, each in pairs if isinstance(key, str)}
    if "0.remark.state.sample" not in fields:
        return {key: _with_samples_in_order(each) for key, each in value.items()}
    samples = _array(fields.pop("0.remark.state.sample"))[_array(fields["0.marks.order"])]
    return _dict(fields | {"0.remark.state.samples": samples.tolist() + [0] * _SPARE_SAMPLES})


def _array(saved: Json) -> Any:
    dtype, _, packed = saved["array"]
    return np.frombuffer(zlib.decompress(base64.b64decode(packed)), dtype)


def _run(state: Json, optimizer: str, found: Mapping[str, tuple[str, Any]]) -> Json:
    changes = {}
    for path, (kind, present) in found.items():
        saved = state["components"].get(path, {})
        if path == "optimizer" and "" in saved:
            saved = {"": _optimizer(optimizer, saved[""])}
        if path == "construct" and isinstance(saved.get(""), dict):
            saved = {"": _colony(saved[""])}
        if (change := _change(saved, path, kind, present)) is not None:
            changes[path] = [kind, change]
    (start, *holders), uses_built_in, *front = state["records"]["tuple"]
    records = {"start": start, "holders": holders, "uses_built_in": uses_built_in}
    records["front"] = front[0] if front else []
    return {
        "own stream": state["streams"][2],
        **{key: value for key, value in state.items() if key != "components"},
        "numba's streams": [],
        "changes": changes,
        "fitness data": {},
        "records": _dict(records),
    }


def _optimizer(name: str, saved: Any) -> Any:
    if name == "formula-search":
        values, fronts, starts = saved["tuple"]
        fields = dict(zip(_FORMULA_SEARCH, values, strict=True))
        plain = {
            "is_relative": False,
            "discounted": [],
            "attempts": fields["attempts"] // len(fronts),
        }
        contests = [
            [_dict(plain | {"fits": [_fit(*fit["tuple"]) for fit in front]})] for front in fronts
        ]
        return _dict(fields | {"contests": contests, "starts": starts, "outlying": [], "rare": []})
    if name == "circuit-search":
        values, sample = saved["tuple"]
        fields = dict(zip(_CIRCUIT_SEARCH, values, strict=True))
        return _dict(fields | {"sample": sample, "flattening": None})
    return saved


def _colony(saved: Json) -> Json:
    """Its distance was a number among its fields. The run's settings name it too."""
    return {"dict": [field for field in saved["dict"] if not field[0].endswith(".trails.kind")]}


def _fit(genes: Any, score: Any, size: Any, error: Any, _formula: Any, complexity: Any) -> Json:
    return _dict(
        {"genes": genes, "score": score, "size": size, "error": error, "complexity": complexity}
    )


def _change(saved: Json, path: str, kind: str, present: Any) -> Any:
    """Version 1 has every value, changed or not. What could be the caller's data is left alone."""
    if "" not in saved:  # They are an object's attributes.
        if not saved or kind != "items":
            return None
        state = {name: saved[name] for name in saved if _is_state(present.get(name), path)}
        return [_dict(state), None]
    value = saved[""]
    if kind in ("declared", "kernels"):
        return [value]
    if not _is_blank(present):
        return None
    if kind == "whole":
        return value.get("set", value)
    pairs = list(enumerate(value)) if isinstance(value, list) else value["dict"]
    return [{"dict": pairs}, [key for key, _ in pairs]]


def _is_state(value: Any, path: str) -> bool:
    is_generator = isinstance(value, random.Random | np.random.Generator | np.random.RandomState)
    if path.startswith("optimizer") or is_generator or _is_blank(value):
        return True
    return np.isscalar(value) and not path.startswith(("the fitness", "toolbox.evaluate"))


def _is_blank(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.flags.writeable and not value.any()
    if isinstance(value, list | tuple | dict):
        return all(map(_is_blank, value.values() if isinstance(value, dict) else value))
    return not value


def _dict(items: Json) -> Json:
    return {"dict": [[key, value] for key, value in items.items()]}


# Pickles. The releases wrote each object as its class and its attributes.


def estimator_state(state: Json) -> Json:
    """The first release's estimators had no `stop_below`, and kept no front."""
    lacking: Json = {"stop_below": None}
    if "model_" in state:
        lacking["front_"] = []
    return lacking | state


class _Attributes:
    """Stands for an object of which only the attributes are read, if anything is."""

    def __init__(self, *arguments: Any) -> None:
        pass


class _Tuple(tuple[Any, ...]):
    """Stands for a named tuple."""

    def __new__(cls, *items: Any) -> "_Tuple":
        return super().__new__(cls, items)


class _Replaced:
    """Turns into today's object once pickle has given it its attributes."""

    def today(self, state: Json) -> Any:
        raise NotImplementedError

    def __setstate__(self, state: Json) -> None:
        made = self.today(state)
        vars(self).update(vars(made))
        self.__class__ = type(made)


class _Result(_Replaced):
    def today(self, state: Json) -> Any:
        return cgp_plugins.from_stored("result", 1, state)


def _built_in_definition(*arguments: Any) -> Any:
    raise cgp_plugins.InputError(
        "This function was made from a built-in one of an earlier release. Make it again."
    )


class _Function(_Replaced):
    is_gate = False

    def today(self, state: Json) -> Any:
        exact = state["exact"]
        try:
            ours = cgp_plugins.find_component("function", f"cgp-plugins:{state['name']}")
        except cgp_plugins.InputError:
            ours = None
        # A gate's definition is a partial.
        if ours and getattr(exact, "func", exact) in (ours.exact, _built_in_definition):
            return ours
        function = cgp_plugins.from_stored("own function", 1, {"is_gate": self.is_gate})
        vars(function).update(state)
        return function


class _Gate(_Function):
    is_gate = True


class _Representation(_Replaced):
    name: str

    def arguments(self, state: Json) -> Json:
        raise NotImplementedError

    def today(self, state: Json) -> Any:
        fields = {
            "package": "cgp-plugins",
            "name": self.name,
            "primitives": state["primitives"],
            "arguments": self.arguments(state),
            "columns": state.get("columns", ()),
            "weights": (-1.0,),
            "affines": state.get("affines", ()),
            "needs_rows": state.get("_needs_rows", False),
        }
        representation = cgp_plugins.from_stored("representation", 1, fields)
        representation.complete = state.get("complete")
        return representation


class _Cartesian(_Representation):
    name = "cgp"

    def arguments(self, state: Json) -> Json:
        return {key: state.get(key) for key in ("nodes", "constants", "levels_back")}


class _Tree(_Representation):
    name = "tree"

    def arguments(self, state: Json) -> Json:
        return {"max_nodes": state["capacity"]}


class _Netlists(_Representation):
    name = "netlist"

    def arguments(self, state: Json) -> Json:
        return {"xor": state["has_xor"]}


class _Formulas(_Representation):
    name = "formula"

    def arguments(self, state: Json) -> Json:
        vocabulary = state["vocabulary"]
        varying = {column for _, _, column, _ in vocabulary.leaves}
        return {
            "is_positive": [name == " positive" for name, *_ in vocabulary.columns],
            "varies": [column in varying for column in range(len(vocabulary.columns))],
        }


class _ScaledRegression(_Attributes):
    """After a run with the user's own `evaluate`, a representation held this one's method."""

    train: Any
    outputs: int
    targets: tuple[Any, ...]

    @property
    def completed(self) -> Any:
        x, y = self.train
        problem = cgp_plugins.regression(x, y, weights=getattr(self.train, "weights", None))
        terms = self.outputs // len(self.targets)
        toolbox = cgp_plugins.make_toolbox(problem, terms=terms, scaling="none", test_size=0)
        return toolbox.task.complete


# By their old paths. Text is today's path of a class whose attributes are still the same.
_OLD_NAMES: dict[str, Any] = {
    "contracts.code.Primitives": "api.code.Primitives",
    "contracts.individual.Fitness": "api.individual.Fitness",
    "contracts.individual.Individual": "api.individual.Individual",
    "contracts.lazy._Scratch": "kernels.lazy._Scratch",
    "contracts.problem.Rows": _Tuple,
    "formulas.algebra.Base": _Tuple,
    "formulas.representation.Formulas": _Formulas,
    "formulas.vocabulary.Vocabulary": _Attributes,
    **{f"functions.gates.{name}": _built_in_definition for name in ("_apply", "majority", "mux")},
    **{
        f"functions.real.{name}": _built_in_definition
        for name in (
            "arcsin", "divide", "equals", "fast_divide", "fast_power", "fast_relu", "if_positive",
            "ln", "power", "relu", "sigmoid", "sqrt",
        )
    },
    "problems.real.regression.ScaledRegression": _ScaledRegression,
    "programs.affine.Affine": "models.affine.Affine",
    "programs.column.Column": "models.column.Column",
    "programs.function.Function": _Function,
    "programs.function.Gate": _Gate,
    "programs.model.Model": "models.model.Model",
    "programs.program.Constant": "models.program.Constant",
    "programs.program.Program": "models.program.Program",
    "programs.program.Step": "models.program.Step",
    "programs.recent_values.RecentValues": _Attributes,
    "representations.cgp.genome.Cartesian": _Cartesian,
    "representations.tree.genome.Tree": _Tree,
    "search.result.Member": "engine.search.result.Member",
    "search.result.Progress": "engine.search.result.Progress",
    "search.result.Result": _Result,
    "synthesis.representation.Netlists": _Netlists,
}  # fmt: skip


def old_module(name: str) -> ModuleSpec | None:
    """Say how to import a module that the releases' pickles name, if this is one."""
    if any(f"cgp_plugins.{old}".startswith(f"{name}.") for old in _OLD_NAMES):
        return ModuleSpec(name, _OldModuleLoader(), is_package=True)
    return None


class _OldModuleLoader(Loader):
    def exec_module(self, module: ModuleType) -> None:
        for old, today in _OLD_NAMES.items():
            place, _, name = f"cgp_plugins.{old}".rpartition(".")
            if place == module.__name__:
                setattr(module, name, _imported(today) if isinstance(today, str) else today)


def _imported(path: str) -> Any:
    module, _, name = f"cgp_plugins.{path}".rpartition(".")
    return getattr(import_module(module), name)
