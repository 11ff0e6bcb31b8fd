"""Two processor instructions that numba does not name, and arrays laid out for the cache."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_LINE = 64
_instruction: Callable[[Callable], Callable] = intrinsic  # callers leave out the first argument


def aligned_zeros(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """Zeros that start on a cache line, so that a row of 64 bytes is one read from memory."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + _LINE, dtype=np.uint8)
    start = -raw.ctypes.data % _LINE
    return raw[start : start + size].view(dtype).reshape(shape)


@_instruction
def count_bits(typing: Any, word: Any) -> Any:
    """How many bits of the word are set."""
    return types.int64(types.uint64), lambda context, builder, signature, given: builder.ctpop(given[0])


@_instruction
def prefetch(typing: Any, array: Any, place: Any) -> Any:
    """Start fetching `array.flat[place]` of a contiguous array into the cache. It cannot fault."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, given[0]).data
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        address = builder.bitcast(builder.gep(data, [given[1]]), pointer)
        builder.call(fetch, [address, number(0), number(3), number(1)])  # to read, to keep, as data

    return types.void(array, types.int64), generate
