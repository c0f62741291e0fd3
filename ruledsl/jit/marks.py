"""The decorators for functions that kernels call, and the record of what they have marked."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


class Helper(NamedTuple):
    function: Callable[..., Any]
    forceinline: bool = False
    fastmath: bool = False
    releases_gil: bool = False  # when it is called from Python


# By the object that a kernel calls. Kernels are among the helpers, so they can call each other.
helpers: dict[Callable[..., Any], Helper] = {}
primitives: dict[Callable[..., Any], Callable[..., Any]] = {}


def helper(function: F) -> F:
    """Lets kernels call this function."""
    helpers[function] = Helper(function)
    return function


def inlined(function: F) -> F:
    """A helper for inner loops, where passing arrays would cost more than the work."""
    helpers[function] = Helper(function, forceinline=True)
    return function


def stands_in_for(compiled: F) -> Callable[[F], F]:
    """Plain Python runs this function, and machine code the helper that gives the same results."""

    def decorate(function: F) -> F:
        helpers[function] = helpers[compiled]
        return function

    return decorate


def primitive(emit: Callable[..., Any]) -> Callable[[F], F]:
    """Lets kernels call a function that numba cannot compile: `emit` writes its machine code.

    It takes 64-bit integers and arrays, and returns a 64-bit integer.
    """

    def decorate(function: F) -> F:
        primitives[function] = emit
        return function

    return decorate


def _emit_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    from llvmlite.ir import FunctionType, IntType, VoidType

    array, row, column = arguments
    array, number = context.make_array(signature.args[0])(context, builder, array), IntType(32)
    index = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)
    address = builder.bitcast(builder.gep(array.data, [index]), IntType(8).as_pointer())
    kind = FunctionType(VoidType(), [address.type, number, number, number])
    function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
    builder.call(function, [address, number(0), number(3), number(1)])  # data, to read and to keep
    return row


@primitive(_emit_prefetch)
def prefetch(table: Any, row: int, column: int) -> int:
    """Starts to bring a cell of a contiguous table into the processor's cache, and goes on."""
    return row


def _emit_trailing_zeros(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    from llvmlite.ir import IntType

    return builder.cttz(arguments[0], IntType(1)(0))


@primitive(_emit_trailing_zeros)
def trailing_zeros(word: Any) -> int:
    """The place of the lowest set bit of a 64-bit word that is not zero."""
    return (int(word) & -int(word)).bit_length() - 1
