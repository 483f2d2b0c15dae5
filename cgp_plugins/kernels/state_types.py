"""Teach numba to read a `State`, index a `SharedList` and call a `CompiledKernel`."""

import operator
from hashlib import sha256
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, intrinsic, models, overload, register_model, unbox
from numba.np.arrayobj import populate_array

WORD = ir.IntType(64)


class SharedType(types.Type):  # type: ignore[misc]
    """The address of a row of words."""


class StateType(SharedType):
    def __init__(self, layout: tuple[tuple[str, Any, int], ...]) -> None:
        self.fields = {name: (field_type, offset) for name, field_type, offset in layout}
        # numba compares types by name, and puts the name in symbols.
        digest = sha256(repr(layout).encode()).hexdigest()[:16]
        super().__init__(f"State_{digest}")


class ListType(SharedType):
    def __init__(self, item_type: SharedType) -> None:
        self.item_type = item_type
        super().__init__(f"List[{item_type}]")


class KernelType(SharedType, types.Callable):  # type: ignore[misc]
    """Two words: the address of a kernel's code, and that of its state."""

    def __init__(self, signature: Any) -> None:
        self.signature = signature
        super().__init__(f"CompiledKernel[{signature}]")

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        expected = self.signature.args
        if len(args) == len(expected) and all(map(context.can_convert, args, expected)):
            return self.signature.replace(recvr=self)
        return None

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [self.signature], False

    def get_impl_key(self, signature: Any) -> type:
        return KernelType


class AddressModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, WORD.as_pointer())


for shared_type in (StateType, ListType, KernelType):
    register_model(shared_type)(AddressModel)


@unbox(StateType)  # type: ignore[untyped-decorator]
def _unbox_state(state_type: StateType, state: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(state, "_address")
    pointer = c.builder.inttoptr(c.pyapi.long_as_longlong(address), WORD.as_pointer())
    c.pyapi.decref(address)
    return NativeValue(pointer, is_error=c.pyapi.c_api_error())


@infer_getattr
class _StateFields(AttributeTemplate):  # type: ignore[misc]
    key = StateType

    def generic_resolve(self, state_type: StateType, name: str) -> Any:
        return state_type.fields[name][0] if name in state_type.fields else None


def _field_pointer(builder: Any, words: Any, offset: Any, llvm_type: Any) -> Any:
    index = WORD(offset) if isinstance(offset, int) else offset
    return builder.bitcast(builder.gep(words, [index]), llvm_type.as_pointer())


def _load_fixed(builder: Any, words: Any, offset: Any, llvm_type: Any) -> Any:
    """Load a word that never changes. Saying so lets LLVM hoist it, and so vectorise."""
    value = builder.load(_field_pointer(builder, words, offset, llvm_type))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@lower_getattr_generic(StateType)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, state_type: StateType, words: Any, name: str) -> Any:
    field_type, offset = state_type.fields[name]
    if isinstance(field_type, SharedType):
        return _load_fixed(builder, words, offset, WORD.as_pointer())
    if not isinstance(field_type, types.Array):
        pointer = _field_pointer(builder, words, offset, context.get_data_type(field_type))
        return context.unpack_value(builder, field_type, pointer)
    item = context.get_data_type(field_type.dtype)
    shape = [_load_fixed(builder, words, offset + 1 + i, WORD) for i in range(field_type.ndim)]
    strides = [WORD(context.get_abi_sizeof(item))]
    for extent in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], extent))
    array = context.make_array(field_type)(context, builder)
    data = _load_fixed(builder, words, offset, item.as_pointer())
    populate_array(array, data, shape, strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


@lower_setattr_generic(StateType)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    field_type, offset = signature.args[0].fields[name]
    if not isinstance(field_type, types.Number | types.Boolean):
        raise TypeError(f"only a state's numbers can be assigned to, and not {name!r}")
    value = context.cast(builder, args[1], signature.args[1], field_type)
    pointer = _field_pointer(builder, args[0], offset, context.get_data_type(field_type))
    context.pack_value(builder, field_type, value, pointer)


@intrinsic  # type: ignore[untyped-decorator]
def _item(typing_context: Any, items: ListType, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _load_fixed(builder, args[0], args[1], WORD.as_pointer())

    return items.item_type(items, types.int64), generate


@overload(operator.getitem, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _index_list(items: Any, index: Any) -> Any:
    def get(items: Any, index: Any) -> Any:
        return _item(items, index)

    return get if isinstance(items, ListType) else None


@lower_builtin(KernelType, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
def _call_kernel(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Use numba's own calling convention, in which an exception travels on, unlike a cfunc's."""
    words, *values = args
    returns, argument_types = signature.return_type, (StateType(()), *signature.args[1:])
    function_type = context.call_conv.get_function_type(returns, argument_types)
    code = _load_fixed(builder, words, 0, function_type.as_pointer())
    state = _load_fixed(builder, words, 1, WORD.as_pointer())
    status, result = context.call_conv.call_function(
        builder, code, returns, argument_types, [state, *values]
    )
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return result
