"""Powers of a SIMD vector, to three digits. The system's own would take each lane in turn, fifty times as slowly."""

# numba fixes the signatures of intrinsics, used or not.
# ruff: noqa: ARG001

from typing import Any

from llvmlite import ir
from numba import njit, types

from .simd import WIDTH, intrinsic, repeat

_BITS = ir.VectorType(ir.IntType(32), WIDTH)
MANTISSA, BIAS = 2**23, 127


@njit(forceinline=True)
def power(base: Any, exponent: Any) -> Any:
    """The base must be positive, and the result within float32's range.

    Read as an integer, a float's bits are its logarithm but for a bulge between powers of two, which a cubic fills.
    """
    logarithm, part = _read(base)
    logarithm += part * (repeat(1) - part) * (repeat(0.42286) - repeat(0.15922) * part)
    logarithm = logarithm * exponent
    part = _read(_write(logarithm))[1]
    return _write(logarithm - part * (repeat(1) - part) * (repeat(0.30411) + repeat(0.07825) * part))


@intrinsic
def _read(context: Any, vector: Any) -> Any:
    """Each number's exponent plus its mantissa's fraction, and that fraction."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind, bits = values[0].type, builder.bitcast(values[0], _BITS)
        parts = builder.sub(bits, _BITS(BIAS * MANTISSA)), builder.and_(bits, _BITS(MANTISSA - 1))
        scaled = [builder.fmul(builder.sitofp(part, kind), kind(1 / MANTISSA)) for part in parts]
        return context.make_tuple(builder, signature.return_type, scaled)

    return types.UniTuple(vector, 2)(vector), build


@intrinsic
def _write(_: Any, vector: Any) -> Any:
    """The numbers of which `_read` gives these."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        kind = values[0].type
        bits = builder.fptosi(builder.fmul(values[0], kind(float(MANTISSA))), _BITS)
        return builder.bitcast(builder.add(bits, _BITS(BIAS * MANTISSA)), kind)

    return vector(vector), build
