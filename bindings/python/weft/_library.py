"""Loads libweft. Its calls release the GIL, and raise an exception in place of a status."""

import ctypes
import os
from collections.abc import Mapping
from pathlib import Path

from ._abi import FUNCTIONS, Status
from ._errors import BadArgumentError, BadFileError, OutOfMemoryError, SystemFailureError

_ERRORS: dict[int, type[Exception]] = {
    Status.BAD_ARGUMENT: BadArgumentError,
    Status.BAD_FILE: BadFileError,
    Status.OUT_OF_MEMORY: OutOfMemoryError,
    Status.SYSTEM_FAILURE: SystemFailureError,
}


def _raise_on_failure(status: int) -> None:
    if status:
        raise _ERRORS[status](lib.weft_error_message().decode(errors="replace"))


def _load() -> ctypes.CDLL:
    path = os.environ.get("WEFT_LIBRARY") or str(Path(__file__).parent / "lib/libweft.so.0")
    try:
        library = ctypes.CDLL(path)
    except OSError as error:
        raise ImportError(
            f"{error}. Install weft with pip, or set WEFT_LIBRARY to the path of libweft.so"
        ) from None
    for name, (result, *parameters) in FUNCTIONS.items():
        function = getattr(library, name)
        function.restype = _raise_on_failure if result is Status else result
        function.argtypes = parameters
    return library


lib = _load()


def _word_for(key: str, value: object) -> str:
    if isinstance(value, bool):
        value = "on" if value else "off"
    elif isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    word = f"{key.replace('_', '-')}={value}"
    if word.split() != [word] or "\0" in word:
        raise BadArgumentError(f"an option cannot hold white space or NUL: {word!r}")
    return word


def encode_options(options: Mapping[str, object]) -> bytes:
    """Turns {"max_it": 50} into b"max-it=50". None leaves an option as it is."""
    return os.fsencode(
        " ".join(_word_for(key, value) for key, value in options.items() if value is not None)
    )
