"""Kernels: functions over a `State` that numba compiles once and loops call by address."""

import logging
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, partial, update_wrapper
from time import perf_counter
from types import FunctionType
from typing import Any, TypeVar, overload

import numba
from numba.core import event
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from ..errors import InputError
from .disk_cache import DiskCache
from .fingerprint import fingerprint
from .state import Shared, State
from .state_types import KernelType

F = TypeVar("F", bound=Callable[..., Any])

log = logging.getLogger("cgp_plugins.compiler")


class Kernel:
    """A function whose first argument is its `State`. Make one with the `kernel` decorator."""

    __qualname__: str

    def __init__(self, function: Any, **options: Any) -> None:
        self.function = function
        self.options = {"error_model": "numpy", "no_cfunc_wrapper": True, **options}
        self._compiled: dict[Any, tuple[Callable[..., Any], int]] = {}
        update_wrapper(self, function, updated=())  # type: ignore[arg-type]

    def bind(self, state: State | None = None, /, **fields: Any) -> "BoundKernel":
        """Pair the kernel with a state, or with the fields of a new one."""
        return BoundKernel(self, State(**fields) if state is None else state)

    def compile(self, signature: Any) -> tuple[Callable[..., Any], int]:
        """Return the compiled function as Python calls it, and its address."""
        if signature not in self._compiled:
            if (listed := kernels_listed.get()) is not None:
                listed.append((self, signature))
                return _stop_listing, 0
            start = perf_counter()
            self._compiled[signature] = self._compile(signature)
            _seconds_compiling.set(_seconds_compiling.get() + perf_counter() - start)
        return self._compiled[signature]

    def _compile(self, signature: Any) -> tuple[Callable[..., Any], int]:
        if numba.config.DISABLE_JIT:
            raise InputError("The search runs only as compiled code. Unset NUMBA_DISABLE_JIT.")
        source = self.function
        renamed = FunctionType(
            source.__code__, source.__globals__, None, source.__defaults__, source.__closure__
        )
        # A set, such as the flags of fastmath, has another order in each process.
        options = {k: sorted(v) if isinstance(v, set) else v for k, v in self.options.items()}
        # Machines that share a folder would otherwise race to write their code to one file.
        processor = cpu_target.target_context.codegen().magic_tuple()
        # numba names cache files and symbols after the function, so stale code is never found.
        digest = fingerprint(source, str(signature), str(options), processor)
        renamed.__qualname__ = f"{source.__qualname__}_{digest}"
        dispatcher = numba.njit(**self.options)(renamed)
        with suppress(RuntimeError):  # No source file, or nowhere to write: compile each time.
            dispatcher._cache = DiskCache(renamed)
        with event.install_listener("numba:compile", _Announcer()):
            entry_point = dispatcher.compile(signature)
        result = dispatcher.overloads[signature.args]
        _keep_alive.append(dispatcher)
        return entry_point, result.library.get_pointer_to_function(result.fndesc.llvm_func_name)

    def __repr__(self) -> str:
        return f"the kernel {self.__qualname__}"

    def __reduce__(self) -> str:
        return self.__qualname__


_keep_alive: list[Any] = []
_seconds_compiling = ContextVar("seconds_compiling", default=0.0)
kernels_listed: ContextVar[list[tuple[Kernel, Any]] | None] = ContextVar("listed", default=None)
"""If it is set, kernels are only added to it, and calling one raises `KernelCalledError`."""
on_compiling: ContextVar[Callable[[], Any] | None] = ContextVar("on_compiling", default=None)
"""It is called whenever a kernel is not in the disk cache."""


class KernelCalledError(Exception):
    pass


def _stop_listing(*arguments: Any) -> None:
    raise KernelCalledError


def search_clock() -> float:
    """Return the seconds on a clock that stands still while a kernel is compiled or loaded."""
    return perf_counter() - _seconds_compiling.get()


class BoundKernel:
    """A kernel and its state: what a component returns in order to keep a run compiled."""

    def __init__(self, kernel: Kernel, state: State) -> None:
        self.kernel, self.state = kernel, state


class CompiledKernel(Shared):
    """A bound kernel, compiled for one role. Kernels call it as a field, and Python by `call`.

    `call` does not check the types of its arguments.
    """

    def __init__(self, bound: BoundKernel, signature: Any) -> None:
        self._bound, self._signature, state = bound, signature, bound.state
        entry_point, address = bound.kernel.compile(_with_state(state._numba_type_, signature))
        self.call = partial(entry_point, state)
        self._share(_kernel_type(signature), [address, state._address])

    @property
    def state(self) -> State:
        return self._bound.state

    def in_role(self, signature: Any) -> "CompiledKernel":
        """Let callers pass other arguments, to a kernel that only raises an exception."""
        self._numba_type_ = _kernel_type(signature)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledKernel, (self._bound, self._signature)


_kernel_type = cache(KernelType)


@cache
def _with_state(state_type: Any, signature: Any) -> Any:
    return signature.return_type(state_type, *signature.args)


@overload
def kernel(function: Callable[..., Any], /) -> Kernel: ...
@overload
def kernel(**options: Any) -> Callable[[Callable[..., Any]], Kernel]: ...
def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Mark a function for compiling on first use. `options` go to `numba.njit`.

    Indices are checked, unless `boundscheck=False` is given.
    """
    options = {"boundscheck": True, **options}
    return partial(Kernel, **options) if function is None else Kernel(function, **options)


@overload
def inline(function: F, /) -> F: ...
@overload
def inline(**options: Any) -> Callable[[F], F]: ...
def inline(function: Any = None, /, **options: Any) -> Any:
    """Let kernels call a function at no cost. It stays a plain function for Python."""
    if function is None:
        return partial(inline, **options)
    function.inline_options = options  # A study's worker has to register it again.
    usual = {"forceinline": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return register_jitable(**usual, **options)(function)


class _Announcer(event.Listener):  # type: ignore[misc]
    """numba sends this event only when its cache has missed."""

    def on_start(self, event: Any) -> None:
        _announce_compiling()
        if call := on_compiling.get():
            call()

    def on_end(self, event: Any) -> None:
        pass


@cache
def _announce_compiling() -> None:
    log.warning("Compiling the search for this machine. Later runs reuse the result.")
