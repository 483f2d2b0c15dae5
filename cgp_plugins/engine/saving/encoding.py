"""Python values and individuals as JSON, exactly, and back. No class is ever taken from a file."""

import base64
import math
import pickle
import random
import zlib
from collections import deque
from typing import Any

import numpy as np

from ...api.individual import Fitness, Individual
from ...api.pickled import Pickled
from ...api.representation import Representation
from ...errors import InputError

_COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset)}


class UnsavableError(InputError):
    """A value has no form in JSON."""


class Encoder:
    """Each individual is written once, in `individuals`. With `may_pickle`, it is for no file."""

    def __init__(self, may_pickle: bool = False) -> None:
        self.individuals: list[Any] = []
        self._may_pickle = may_pickle
        self._numbers: dict[int, tuple[int, Individual]] = {}

    def __call__(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
            return value
        if kind is list:
            return list(map(self, value))
        tag, content = self._tagged(value, kind)
        return {tag: content}

    def _tagged(self, value: Any, kind: type) -> tuple[str, Any]:
        if kind is float:
            return "float", repr(value)
        if kind is bytes:
            return "bytes", value.hex()
        if kind in _COLLECTIONS.values():
            return kind.__name__, list(map(self, value))
        if kind is dict:
            return "dict", [[self(key), self(item)] for key, item in value.items()]
        if kind is deque:
            return "deque", [self(list(value)), value.maxlen]
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufc":
            packed = base64.b64encode(zlib.compress(value.tobytes(), 1)).decode()
            tag = "array" if isinstance(value, np.ndarray) else "scalar"
            return tag, [value.dtype.str, list(value.shape), packed]
        if kind is Individual:
            return "individual", self._number_of(value)
        if kind is Fitness:
            return "fitness", self(value.wvalues)
        if kind is random.Random:
            version, words, gauss = value.getstate()
            return "random", self([version, np.array(words, np.uint32), gauss])
        if kind is np.random.Generator and type(value.bit_generator) is np.random.PCG64:
            return "generator", self(value.bit_generator.state)
        if self._may_pickle:
            return "pickled", Pickled(value).packed
        raise UnsavableError(f"a {kind.__qualname__}")

    def _number_of(self, individual: Individual) -> int:
        if id(individual) not in self._numbers:
            self._numbers[id(individual)] = (number := len(self.individuals)), individual
            self.individuals.append(None)  # Its attributes may name other individuals.
            parts = [individual.genes, list(individual.fitness.wvalues), vars(individual)]
            if set(weights := individual.fitness.weights) != {-1}:
                parts.append(list(map(float, weights)))
            self.individuals[number] = self(parts)
        return self._numbers[id(individual)][0]


def is_savable(value: Any) -> bool:
    try:
        Encoder()(value)
    except (UnsavableError, RecursionError):
        return False
    return True


class Decoder:
    def __init__(self, individuals: list[Any], representation: Representation) -> None:
        self._encoded, self._representation = individuals, representation
        self._individuals: dict[int, Individual] = {}

    def __call__(self, data: Any) -> Any:
        if isinstance(data, list):
            return list(map(self, data))
        if not isinstance(data, dict):
            return data
        ((tag, content),) = data.items()
        match tag:
            case "float":
                return float(content)
            case "bytes":
                return bytes.fromhex(content)
            case "dict":
                return {self(key): self(item) for key, item in content}
            case "deque":
                return deque(*self(content))
            case "array" | "scalar":
                dtype, shape, packed = content
                array = np.frombuffer(zlib.decompress(base64.b64decode(packed)), dtype)
                return array.reshape(shape).copy() if tag == "array" else array[0]
            case "individual":
                return self._individual(content)
            case "fitness":
                fitness = Fitness()
                fitness.wvalues = self(content)
                return fitness
            case "random":
                (version, words, gauss), stream = self(content), random.Random()
                stream.setstate((version, tuple(words.tolist()), gauss))
                return stream
            case "generator":
                generator = np.random.default_rng(0)
                generator.bit_generator.state = self(content)
                return generator
            case "pickled" if isinstance(content, bytes):  # JSON has no bytes.
                return pickle.loads(content)
        return _COLLECTIONS[tag](self(content))

    def _individual(self, number: int) -> Individual:
        if number not in self._individuals:
            genes, weighted, attributes, *weights = self._encoded[number]
            self._individuals[number] = individual = Individual(self._representation, self(genes))
            if weights:
                individual.fitness = Fitness((), tuple(*weights))
            individual.fitness.wvalues = tuple(self(weighted))
            vars(individual).update(self(attributes))
        return self._individuals[number]
