"""The C compiler compares weft/_abi.py with the headers."""

import ctypes
import os
import re
import subprocess
from enum import IntEnum
from pathlib import Path

import pytest

from weft import _abi

INCLUDE = Path(__file__).parents[3] / "include"
SCALARS = {
    ctypes.c_bool: "bool",
    ctypes.c_int: "int",
    ctypes.c_int64: "int64_t",
    ctypes.c_double: "double",
    _abi.Status: "int",
}
PRELUDE = """
#include <stddef.h>
#include <weft/weft_bindings.h>
#include <weft/weft_graph.h>
#include <weft/weft_loop.h>
#include <weft/weft_structure.h>
#define CHECK(...) _Static_assert(__VA_ARGS__, #__VA_ARGS__);
#define IS(value, type) _Generic((value), type: 1, default: 0)
#define IS_POINTER(value) (__builtin_classify_type(value) == __builtin_classify_type((void *)0))
"""


def declared(base):
    found = vars(_abi).values()
    return [x for x in found if isinstance(x, type) and issubclass(x, base) and x is not base]


def c_name(declaration):
    return "weft" + re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", declaration.__name__)


def check_type(value, ctype):
    if ctype not in SCALARS:
        return f"CHECK(IS_POINTER({value}))"
    or_enum = f" || IS({value}, unsigned)" if SCALARS[ctype] == "int" else ""
    return f"CHECK(IS({value}, {SCALARS[ctype]}){or_enum})"


def checks_of_struct(struct, name):
    yield f"CHECK(sizeof({name}) == {ctypes.sizeof(struct)})"
    # A member that is missing here may hide in the padding.
    yield f"{name} all_of_{name} = {{{', '.join('0' for _ in struct._fields_)}}};"
    for field, ctype in struct._fields_:
        yield f"CHECK(offsetof({name}, {field}) == {getattr(struct, field).offset})"
        yield check_type(f"all_of_{name}.{field}", ctype)


def checks_of_enum(enum):
    yield from (f"CHECK(WEFT_{member.name} == {member.value})" for member in enum)
    cases = " ".join(f"case WEFT_{member.name}:" for member in enum)
    yield f"void all_of_{c_name(enum)}({c_name(enum)} x) {{ switch (x) {{ {cases} break; }} }}"


def checks_of_function(name, result, *parameters):
    headers = " ".join(path.read_text() for path in INCLUDE.glob("weft/*.h"))
    returned, listed = re.search(rf"WEFT_API ([\w *]+?)\b{name}\(([^;]*)\);", headers).groups()
    listed = re.sub(r"\(\*(\w+)\)\([^)]*\)", r"*\1", listed)  # a callback is some pointer
    listed = [] if listed == "void" else listed.split(",")
    assert len(listed) == len(parameters), name
    assert (result is None) == (returned == "void "), name
    yield f"void check_{name}({', '.join(listed) or 'void'}) {{"
    for declaration, ctype in zip(listed, parameters, strict=True):
        value = re.search(r"\w+$", declaration)[0]
        yield check_type(value, ctype)
        if getattr(ctype, "_type_", None) in declared(ctypes.Structure):
            yield f"CHECK(IS(*{value}, {c_name(ctype._type_)}))"
    yield "}" if result is None else f"{returned} result; {check_type('result', result)} }}"


def complaints_about(lines):
    flags = ["-std=c11", "-fsyntax-only", "-Werror=missing-field-initializers", "-Werror=switch"]
    command = [os.environ.get("CC", "cc"), *flags, f"-I{INCLUDE}", "-xc", "-"]
    source = PRELUDE + "\n".join(lines)
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False).stderr


def test_structs_match():
    structs = declared(ctypes.Structure)
    assert _abi.Result in structs
    assert not complaints_about(x for s in structs for x in checks_of_struct(s, c_name(s)))


def test_enums_match():
    assert _abi.Verdict in declared(IntEnum)
    assert not complaints_about(x for enum in declared(IntEnum) for x in checks_of_enum(enum))


def test_functions_match():
    functions = _abi.FUNCTIONS.items()
    assert not complaints_about(x for k, v in functions for x in checks_of_function(k, *v))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda fields: fields[:-1],
        lambda fields: (fields[1], fields[0], *fields[2:]),
        lambda fields: (("rows", ctypes.c_double), *fields[1:]),
    ],
)
def test_a_wrong_struct_is_noticed(spoil):
    wrong = type("Wrong", (ctypes.Structure,), {"_fields_": spoil(_abi.SourceInfo._fields_)})
    assert "error" in complaints_about(checks_of_struct(wrong, "weft_source_info"))
