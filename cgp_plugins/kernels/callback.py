"""Call a Python function from a kernel. Its exceptions, and Ctrl-C, pass through the kernel."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .kernel import inline
from .state import Scratch


class Callback(Scratch):
    """A function from an integer to a number, or to None. It is for this process alone.

    Kernels read its address from here, so their code can be cached.
    """

    def __init__(self, function: Callable[[int], Any]) -> None:
        super().__init__(address=id(function))
        vars(self)["_function"] = function


@inline
def call_python(callback: Callback, argument: int) -> Any:
    """Return the function's result as a float, in which None is 0."""
    return _call(callback.address, argument)


@intrinsic  # type: ignore[untyped-decorator]
def _call(typing_context: Any, address: Any, argument: Any) -> Any:
    # The loop never releases the GIL. ctypes would swallow exceptions, and objmode is slow.
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        api = context.get_python_api(builder)
        boxed = api.long_from_longlong(args[1])
        result = api.call_function_objargs(builder.inttoptr(args[0], api.pyobj), [boxed])
        api.decref(boxed)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            context.call_conv.return_exc(builder)
        number = cgutils.alloca_once_value(builder, api.double(0))
        with builder.if_then(builder.icmp_unsigned("!=", result, api.borrow_none())):
            builder.store(api.float_as_double(result), number)
        api.decref(result)
        return builder.load(number)

    return types.float64(types.int64, types.int64), generate
