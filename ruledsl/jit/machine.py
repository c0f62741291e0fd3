"""Makes and loads object code for this processor, with llvmlite alone. Loading needs no linker."""

import ctypes
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from ruledsl.jit.signatures import Signature

ENTRY = "ruledsl_entry"

# All that machine code calls in the interpreter. They are part of Python's stable ABI.
PYTHON_FUNCTIONS = (
    "PyBool_FromLong",
    "PyErr_Occurred",
    "PyEval_RestoreThread",
    "PyEval_SaveThread",
    "PyFloat_AsDouble",
    "PyFloat_FromDouble",
    "PyLong_AsLongLong",
    "PyLong_FromLongLong",
    "PyObject_IsTrue",
    "PyTuple_GetItem",
    "PyTuple_New",
    "PyTuple_SetItem",
    "PyTuple_Size",
    "Py_IncRef",
)
_METH_O = 8  # a built-in function of one argument


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_new_builtin = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.POINTER(_MethodDefinition), ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))


@cache
def description() -> tuple[str, str, str, str]:
    """llvmlite's version, the system, the processor and its features. Other functions here need
    the setting up that this does. It raises OSError where memory may not be made executable.
    """
    llvm.check_jit_execution()
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    for name in PYTHON_FUNCTIONS:
        llvm.add_symbol(name, ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value)
    features = ""
    with suppress(RuntimeError):  # LLVM cannot tell on every system
        features = llvm.get_host_cpu_features().flatten()
    return llvmlite.__version__, llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def target_machine() -> Any:
    _, triple, processor, features = description()
    target = llvm.Target.from_triple(triple)
    relocation = {"x86": "static", "ppc": "pic"}.get(target.name[:3], "default")  # as in numba
    return target.create_target_machine(
        processor, features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )


def assemble(module: Any) -> bytes:
    return bytes(target_machine().emit_object(module))


def load(code: bytes, signature: Signature) -> Callable[..., Any]:
    """A built-in function that takes the tuple of a kernel's arguments. See `entry`."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    definition = _MethodDefinition(b"kernel", engine.get_function_address(ENTRY), _METH_O, None)
    # The function owns this tuple, which keeps the code and its definition alive.
    constants = (NotImplemented, None, *(node.cls for node in signature.walk()), engine, definition)
    function: Callable[..., Any] = _new_builtin(definition, constants, None)
    return function
