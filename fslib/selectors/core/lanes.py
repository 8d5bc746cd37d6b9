"""Three loops written with LLVM's portable vectors, for use inside compiled code.

Each docstring gives the NumPy line that the loop equals. numba compiles that line's plain loop
several times slower: it widens bytes to 64 bits first, and takes scattered sums one number at a time.
Arrays must be C-contiguous.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

intrinsic: Any = extending.intrinsic  # its stubs count the typing context as an argument

LANES = 64
CODES = 5  # tallies that fit in the registers together
BUNCH = 4  # rows compared with one other row at a time
AHEAD = 24  # rows are scattered, so each is requested from memory this many rows early
MAX_TALLY = 255  # a lane is one byte
SUMS = 16  # doubles, which fill two cache lines
_BYTES = ir.VectorType(ir.IntType(8), LANES)
_INTS = ir.VectorType(ir.IntType(32), LANES)
_SUMS = ir.VectorType(ir.DoubleType(), SUMS)
_LINE = ir.VectorType(ir.DoubleType(), SUMS // 2)
_PARTS = ir.VectorType(ir.DoubleType(), 4)


def aligned_bytes(*shape: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    spare = np.zeros(size + LANES, np.uint8)
    return spare[-spare.ctypes.data % LANES :][:size].reshape(shape)


def _arrays(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    return [
        context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
        for kind, value in zip(signature.args, args, strict=True)
    ]


def _vector_at(builder: Any, array: Any, position: Any, kind: Any) -> Any:
    return builder.gep(builder.bitcast(array.data, kind.as_pointer()), [position])


def _prefetch(builder: Any, address: Any) -> None:
    flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read, into every cache, as data
    kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *flags])


@intrinsic
def add_matches(typing: Any, counts: Any, block: Any, rows: Any, first: Any) -> Any:
    """``counts[code] += (block[rows] == code).sum(axis=0)`` for CODES codes from ``first`` on.

    It takes up to MAX_TALLY rows of LANES bytes, and reads AHEAD entries past the end of ``rows``.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        counts, block, rows, first = _arrays(context, builder, signature, args)
        offset = builder.insert_element(_BYTES(None), builder.trunc(first, _BYTES.element), first.type(0))
        offset = builder.shuffle_vector(offset, offset, _INTS(None))
        tallies = [cgutils.alloca_once_value(builder, _BYTES(None)) for _ in range(CODES)]
        with cgutils.for_range(builder, rows.nitems) as loop:
            row = builder.load(builder.gep(rows.data, [loop.index]))
            later = builder.load(builder.gep(rows.data, [builder.add(loop.index, loop.index.type(AHEAD))]))
            _prefetch(builder, _vector_at(builder, block, later, _BYTES))
            codes = builder.sub(builder.load(_vector_at(builder, block, row, _BYTES), align=1), offset)
            for code, tally in enumerate(tallies):
                matches = builder.zext(builder.icmp_unsigned("==", codes, _BYTES([code] * LANES)), _BYTES)
                builder.store(builder.add(builder.load(tally), matches), tally)
        for code, tally in enumerate(tallies):
            total = _vector_at(builder, counts, builder.add(first, first.type(code)), _INTS)
            tallied = builder.zext(builder.load(tally), _INTS)
            builder.store(builder.add(builder.load(total, align=4), tallied), total, align=4)

    return types.void(counts, block, rows, types.intp), generate


@intrinsic
def byte_distances(typing: Any, table: Any, first: Any, row: Any) -> Any:
    """``abs(table[first : first + BUNCH] - table[row]).sum(axis=1)``, for rows of whole LANES."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        table, first, row = _arrays(context, builder, signature, args)
        steps = builder.udiv(builder.extract_value(table.shape, 1), row.type(LANES))
        totals = [cgutils.alloca_once_value(builder, _INTS(None)) for _ in range(BUNCH)]
        with cgutils.for_range(builder, steps) as loop:

            def load(row: Any) -> Any:
                address = _vector_at(builder, table, builder.add(builder.mul(row, steps), loop.index), _BYTES)
                return builder.zext(builder.load(address, align=1), _INTS)

            for offset, total in enumerate(totals):
                gap = builder.sub(load(builder.add(first, first.type(offset))), load(row))
                gap = builder.select(builder.icmp_signed("<", gap, _INTS(None)), builder.neg(gap), gap)
                builder.store(builder.add(builder.load(total), gap), total)
        add_up = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_INTS.element, [_INTS]), f"llvm.vector.reduce.add.v{LANES}i32"
        )
        return cgutils.pack_array(builder, [builder.call(add_up, [builder.load(total)]) for total in totals])

    return types.UniTuple(types.int32, BUNCH)(table, types.intp, types.intp), generate


@intrinsic
def add_scattered(typing: Any, sums: Any, columns: Any, parts: Any, scales: Any) -> Any:
    """``sums[columns[: len(parts)]] += parts[:, [0] * 12 + [0, 1, 2, 3]] * scales``, for rows of SUMS sums.

    Any further ``columns`` say what will be wanted next.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        sums, columns, parts, scales = _arrays(context, builder, signature, args)
        whole = columns.nitems.type
        last = builder.sub(columns.nitems, whole(1))
        scale = builder.load(_vector_at(builder, scales, whole(0), _SUMS), align=8)
        spread = ir.VectorType(ir.IntType(32), SUMS)([0] * 12 + [0, 1, 2, 3])
        with cgutils.for_range(builder, builder.extract_value(parts.shape, 0)) as loop:
            ahead = builder.add(loop.index, whole(AHEAD))
            ahead = builder.select(builder.icmp_signed("<", ahead, last), ahead, last)
            later = _vector_at(builder, sums, builder.load(builder.gep(columns.data, [ahead])), _SUMS)
            for line in range(2):
                _prefetch(builder, builder.gep(builder.bitcast(later, _LINE.as_pointer()), [whole(line)]))
            total = _vector_at(builder, sums, builder.load(builder.gep(columns.data, [loop.index])), _SUMS)
            part = builder.load(_vector_at(builder, parts, loop.index, _PARTS), align=8)
            added = builder.fmul(builder.shuffle_vector(part, part, spread), scale)
            builder.store(builder.fadd(builder.load(total, align=8), added), total, align=8)

    return types.void(sums, columns, parts, scales), generate
