"""The part of the C headers that the package uses. tests/test_abi.py compares the two."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_void_p,
)
from enum import IntEnum
from typing import Any


class Status(IntEnum):
    OK = 0
    BAD_ARGUMENT = 1
    BAD_FILE = 2
    OUT_OF_MEMORY = 3
    SYSTEM_FAILURE = 4


class Type(IntEnum):
    DOUBLE = 0
    FLOAT = 1
    COMPLEX_DOUBLE = 2
    COMPLEX_FLOAT = 3


class IndexType(IntEnum):
    INT32 = 0
    INT64 = 1


class Memory(IntEnum):
    HOST = 0
    DEVICE = 1


class Reuse(IntEnum):
    KEPT = 0
    REFRESHED = 1
    REBUILT = 2


class Verdict(IntEnum):
    """What a convergence test says of an iterate."""

    GO_ON = 0
    ACCEPT = 1
    GIVE_UP = 2


class ContextInfo(Structure):
    _fields_ = (
        ("on_gpu", c_bool),
        ("device_name", c_char_p),
        ("lanes", c_int),
        ("rank", c_int),
        ("ranks", c_int),
        ("bytes", c_int64),
        ("peak_bytes", c_int64),
        ("allocations", c_int64),
        ("copied_bytes", c_int64),
    )


class Arrays(Structure):
    _fields_ = (
        ("rows", c_int64),
        ("cols", c_int64),
        ("entries", c_int64),
        ("row", c_void_p),
        ("column", c_void_p),
        ("value", c_void_p),
        ("type", c_int),
        ("index_type", c_int),
        ("index_base", c_int),
        ("memory", c_int),
    )


class Export(Structure):
    _fields_ = (
        ("format", c_int),
        ("room", c_int64),
        ("row", c_void_p),
        ("column", c_void_p),
        ("value", c_void_p),
        ("index_type", c_int),
        ("index_base", c_int),
        ("memory", c_int),
        ("block_size", c_int),
        ("leading", c_int64),
    )


class SourceInfo(Structure):
    _fields_ = (("rows", c_int64), ("cols", c_int64), ("is_complex", c_bool), ("has_rhs", c_bool))


class Result(Structure):
    _fields_ = (
        ("converged", c_bool),
        ("reason", c_int),
        ("iterations", c_int64),
        ("float_iterations", c_int64),
        ("residual", c_double),
        ("ksp", c_char_p),
        ("pc", c_char_p),
        ("ordering", c_char_p),
        ("block_size", c_int),
        ("shift", c_double),
        ("repartitioned", c_bool),
        ("setup_seconds", c_double),
        ("solve_seconds", c_double),
        ("reuse", c_int),
        ("initial_residual", c_double),
        ("b_norm", c_double),
        ("inconsistency", c_double),
    )


class Progress(Structure):
    _fields_ = (
        ("iteration", c_int64),
        ("residual_norm", c_double),
        ("b_norm", c_double),
        ("x", c_void_p),
        ("residual", c_void_p),
    )


Apply = CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)
Monitor = CFUNCTYPE(None, c_void_p, POINTER(Progress))
Test = CFUNCTYPE(c_int, c_void_p, POINTER(Progress))


class Operator(Structure):
    _fields_ = (
        ("matrix", c_void_p),
        ("graph", c_void_p),
        ("input", c_void_p),
        ("output", c_void_p),
        ("callback", Apply),
        ("data", c_void_p),
    )


_in = c_void_p  # a handle, or the address of an array
_out = POINTER(c_void_p)

# The result and the parameters of each function.
FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "weft_version": (c_char_p,),
    "weft_error_message": (c_char_p,),
    "weft_reason_name": (c_char_p, c_int),
    "weft_reason_advice": (c_char_p, c_int),
    "weft_context_create": (Status, c_char_p, _out),
    "weft_context_create_fortran_mpi": (Status, c_int, c_char_p, _out),
    "weft_context_destroy": (None, _in),
    "weft_context_get_info": (Status, _in, POINTER(ContextInfo)),
    "weft_context_set_stream": (Status, _in, _in),
    "weft_vector_create": (Status, _in, c_int, c_int64, _out),
    "weft_vector_destroy": (None, _in),
    "weft_vector_get": (Status, _in, _in, c_int),
    "weft_vector_set": (Status, _in, _in, c_int),
    "weft_matrix_create_bsr": (Status, _in, POINTER(Arrays), c_int, c_bool, _out),
    "weft_matrix_create_coo": (Status, _in, POINTER(Arrays), _out),
    "weft_matrix_create_csr": (Status, _in, POINTER(Arrays), _out),
    "weft_matrix_destroy": (None, _in),
    "weft_matrix_export": (Status, _in, POINTER(Export), POINTER(c_int64)),
    "weft_matrix_get_local_size": (Status, _in, POINTER(c_int64), POINTER(c_int64)),
    "weft_matrix_set_coordinates": (Status, _in, c_int, _in, c_int),
    "weft_matrix_set_near_null_space": (Status, _in, c_int, c_int, _out),
    "weft_matrix_set_values": (Status, _in, _in, c_int),
    "weft_source_close": (None, _in),
    "weft_source_get_info": (Status, _in, POINTER(SourceInfo)),
    "weft_source_get_matrix": (Status, _in, c_int, _out),
    "weft_source_open": (Status, _in, c_char_p, _out),
    "weft_solver_create_operator": (Status, POINTER(Operator), _in, c_char_p, _out),
    "weft_solver_destroy": (None, _in),
    "weft_solver_get_choices": (Status, _in, POINTER(c_char_p)),
    "weft_solver_precondition_arrays": (Status, _in, _in, _in, c_int),
    "weft_solver_refresh": (Status, _in),
    "weft_solver_set_convergence_test": (Status, _in, Test, _in),
    "weft_solver_set_monitor": (Status, _in, Monitor, _in),
    "weft_solver_set_null_space": (Status, _in, c_bool, c_int, _out),
    "weft_solver_set_options": (Status, _in, c_char_p),
    "weft_solver_set_preconditioner": (Status, _in, POINTER(Operator)),
    "weft_solver_solve_arrays": (Status, _in, c_int64, _in, _in, c_int64, c_int, POINTER(Result)),
}
