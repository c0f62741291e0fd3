"""The way into a kernel's machine code: a built-in function that reads Python's objects itself.

It is called with a tuple of constants and the tuple of arguments. The constants are
NotImplemented, None and then the class of each node of the signature. It returns NotImplemented
if the arguments have another signature.
"""

import ctypes
import sys
from itertools import count
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.extending import intrinsic

from ruledsl.jit import marks
from ruledsl.jit.signatures import Signature

_BYTE, _INT, _WORD, _DOUBLE = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.DoubleType()
_OBJECT = _BYTE.as_pointer()
_LONG = ir.IntType(8 * ctypes.sizeof(ctypes.c_long))
_NOT_IMPLEMENTED, _NONE, _FIRST_CLASS = range(3)

# Offsets in PyObject, and in numpy's PyArrayObject and PyArray_Descr, on 64-bit machines. They are
# part of numpy's ABI, since its accessors are compiled into every extension.
_HEAD = object.__basicsize__
_CLASS = _HEAD - 8
_DATA, _DIMENSIONS, _SHAPE, _STRIDES, _, _DTYPE, _FLAGS = range(_HEAD, _HEAD + 56, 8)
_DTYPE_CODE, _BYTE_ORDER = _HEAD + 9, _HEAD + 10
_C_CONTIGUOUS = 1
_SWAPPED = ord(">" if sys.byteorder == "little" else "<")


def entry_function(kernel: Any, signature: Signature) -> Any:
    """A Python function for numba to compile with the C calling convention."""
    if sys.maxsize < 2**32:
        raise OSError("kernels are compiled for 64-bit machines only")

    @intrinsic
    def fits(typing: Any, constants: Any, given: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            return _Emitter(context, builder).fits(signature, *values)

        return types.boolean(constants, given), emit

    @intrinsic
    def unbox(typing: Any, given: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            return _Emitter(context, builder).unbox(signature, *values)

        return _numba_type(signature)(given), emit

    releases_gil = marks.helpers[kernel].releases_gil

    def entry(constants: Any, given: Any) -> Any:
        if not fits(constants, given):
            return _constant(constants, _NOT_IMPLEMENTED)
        arguments = unbox(given)
        if _error_is_set():  # an integer was too large
            return _null()
        thread = _release_gil() if releases_gil else _null()
        try:
            result = kernel(*arguments)
        except Exception:  # Python raises SystemError for a null result
            if releases_gil:
                _take_gil(thread)
            return _null()
        if releases_gil:
            _take_gil(thread)
        return _box(constants, result)

    return entry


def _numba_type(signature: Signature) -> Any:
    if signature.kind == "array":
        layout = "C" if signature.is_contiguous else "A"
        return types.Array(from_dtype(np.dtype(signature.dtype)), signature.dimensions, layout)
    if signature.kind == "tuple":
        return types.BaseTuple.from_types([*map(_numba_type, signature.items)], signature.cls)
    return {"bool": types.boolean, "int": types.int64, "float": types.float64}[signature.kind]


@intrinsic
def _constant(typing: Any, constants: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _Emitter(context, builder).constant(*values)

    return types.voidptr(constants, types.int64), emit


@intrinsic
def _box(typing: Any, constants: Any, result: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _Emitter(context, builder).box(result, *values)

    return types.voidptr(constants, result), emit


@intrinsic
def _error_is_set(typing: Any) -> Any:
    def emit(context: Any, builder: Any, *_: Any) -> Any:
        error = _Emitter(context, builder).call("PyErr_Occurred", _OBJECT)
        return builder.icmp_unsigned("!=", error, _OBJECT(None))

    return types.boolean(), emit


@intrinsic
def _release_gil(typing: Any) -> Any:
    def emit(context: Any, builder: Any, *_: Any) -> Any:
        return _Emitter(context, builder).call("PyEval_SaveThread", _OBJECT)

    return types.voidptr(), emit


@intrinsic
def _take_gil(typing: Any, thread: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        _Emitter(context, builder).call("PyEval_RestoreThread", ir.VoidType(), *values)
        return context.get_dummy_value()

    return types.none(thread), emit


@intrinsic
def _null(typing: Any) -> Any:
    return types.voidptr(), lambda *_: _OBJECT(None)


class _Emitter:
    """Writes the instructions that turn Python's objects into numba's values, and back."""

    def __init__(self, context: Any, builder: Any) -> None:
        self._context, self._builder = context, builder

    def call(self, name: str, returned: Any, *arguments: Any) -> Any:
        module = self._builder.module
        function = module.globals.get(name) or ir.Function(
            module, ir.FunctionType(returned, [argument.type for argument in arguments]), name
        )
        return self._builder.call(function, arguments)

    def _field(self, address: Any, offset: int, kind: Any) -> Any:
        builder = self._builder
        return builder.load(
            builder.bitcast(builder.gep(address, [_WORD(offset)]), kind.as_pointer())
        )

    def _item(self, items: Any, index: int) -> Any:
        return self.call("PyTuple_GetItem", _OBJECT, items, _WORD(index))

    def constant(self, constants: Any, index: Any) -> Any:
        value = self.call("PyTuple_GetItem", _OBJECT, constants, index)
        self.call("Py_IncRef", ir.VoidType(), value)
        return value

    def fits(self, signature: Signature, constants: Any, given: Any) -> Any:
        builder, classes = self._builder, count(_FIRST_CLASS)
        end = builder.append_basic_block()
        failures = []

        def require(found: Any, wanted: Any, comparison: str = "==") -> None:
            following = builder.append_basic_block()
            failures.append(builder.block)
            builder.cbranch(builder.icmp_unsigned(comparison, found, wanted), following, end)
            builder.position_at_end(following)

        def check(node: Signature, value: Any) -> None:
            require(self._field(value, _CLASS, _OBJECT), self._item(constants, next(classes)))
            if node.kind == "array":
                dtype = self._field(value, _DTYPE, _OBJECT)
                require(self._field(dtype, _DTYPE_CODE, _BYTE), _BYTE(ord(node.dtype)))
                require(self._field(dtype, _BYTE_ORDER, _BYTE), _BYTE(_SWAPPED), "!=")
                require(self._field(value, _DIMENSIONS, _INT), _INT(node.dimensions))
                flag = builder.and_(self._field(value, _FLAGS, _INT), _INT(_C_CONTIGUOUS))
                require(flag, _INT(int(node.is_contiguous)))
            elif node.kind == "tuple":
                require(self.call("PyTuple_Size", _WORD, value), _WORD(len(node.items)))
                for index, item in enumerate(node.items):
                    check(item, self._item(value, index))

        check(signature, given)
        success = builder.block
        builder.branch(end)
        builder.position_at_end(end)
        result = builder.phi(ir.IntType(1))
        for block in (success, *failures):
            result.add_incoming(result.type(int(block is success)), block)
        return result

    def unbox(self, node: Signature, value: Any) -> Any:
        if node.kind == "int":
            return self.call("PyLong_AsLongLong", _WORD, value)
        if node.kind == "float":
            return self.call("PyFloat_AsDouble", _DOUBLE, value)
        if node.kind == "bool":
            return self._builder.trunc(self.call("PyObject_IsTrue", _INT, value), ir.IntType(1))
        if node.kind == "array":
            return self._unbox_array(node, value)
        items = [self.unbox(item, self._item(value, i)) for i, item in enumerate(node.items)]
        return self._context.make_tuple(self._builder, _numba_type(node), items)

    def _unbox_array(self, node: Signature, value: Any) -> Any:
        array = self._context.make_array(_numba_type(node))(self._context, self._builder)
        shape, strides = (
            [
                self._field(self._field(value, field, _OBJECT), 8 * axis, _WORD)
                for axis in range(node.dimensions)
            ]
            for field in (_SHAPE, _STRIDES)
        )
        data, item_size = self._field(value, _DATA, array.data.type), np.dtype(node.dtype).itemsize
        self._context.populate_array(
            array, data=data, shape=shape, strides=strides, itemsize=item_size, meminfo=None
        )
        return array._getvalue()

    def box(self, kind: Any, constants: Any, value: Any) -> Any:
        builder = self._builder
        if kind == types.none:
            return self.constant(constants, _WORD(_NONE))
        if isinstance(kind, types.BaseTuple):
            items = self.call("PyTuple_New", _OBJECT, _WORD(len(kind)))
            for index, item_kind in enumerate(kind):
                item = self.box(item_kind, constants, builder.extract_value(value, index))
                self.call("PyTuple_SetItem", _INT, items, _WORD(index), item)
            return items
        if isinstance(kind, types.Boolean):
            return self.call("PyBool_FromLong", _OBJECT, builder.zext(value, _LONG))
        if isinstance(kind, types.Float):
            number = self._context.cast(builder, value, kind, types.float64)
            return self.call("PyFloat_FromDouble", _OBJECT, number)
        number = self._context.cast(builder, value, kind, types.int64)
        return self.call("PyLong_FromLongLong", _OBJECT, number)
