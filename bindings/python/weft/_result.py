"""How a solve ended."""

from collections.abc import Sequence
from ctypes import Structure
from dataclasses import dataclass
from typing import Any

from . import _abi
from ._library import lib


@dataclass(frozen=True)
class Result:
    """How the solve for one right-hand side ended: C's weft_result."""

    converged: bool
    reason: str
    """A word such as "converged" or "iteration-limit"."""
    iterations: int
    float_iterations: int
    residual: float
    """||b - A x|| / ||b||, recomputed from x."""
    ksp: str
    pc: str
    ordering: str | None
    block_size: int
    shift: float
    repartitioned: bool
    setup_seconds: float
    solve_seconds: float
    reuse: str
    """Whether the preconditioner was "kept", "refreshed" or "rebuilt" since the solve before."""
    initial_residual: float
    b_norm: float
    inconsistency: float
    choices: str | None
    """What `auto` chose, and how each method fared. Of several columns, only the last has it."""


def fields_of(struct: Structure) -> dict[str, Any]:
    fields = {name: getattr(struct, name) for name, *_ in struct._fields_}
    return {
        name: value.decode() if isinstance(value, bytes) else value
        for name, value in fields.items()
    }


def _result_of(raw: _abi.Result, choices: str | None) -> Result:
    fields = fields_of(raw)
    fields["reason"] = lib.weft_reason_name(raw.reason).decode()
    fields["reuse"] = _abi.Reuse(raw.reuse).name.lower()
    return Result(**fields, choices=choices)


def results_of(raw: Sequence[_abi.Result], choices: bytes) -> tuple[Result, ...]:
    """`choices` are those of the last."""
    return tuple(
        _result_of(each, choices.decode() if column == len(raw) - 1 else None)
        for column, each in enumerate(raw)
    )


def describe_failure(raw: _abi.Result) -> str:
    result = _result_of(raw, None)
    return (
        f"{result.reason} after {result.iterations} iterations of {result.ksp} with "
        f"pc={result.pc}, at a relative residual of {result.residual:.2e}: "
        f"{lib.weft_reason_advice(raw.reason).decode()}"
    )
