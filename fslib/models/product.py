"""Matrix products for results as wide as the hidden layer or the outputs, in LLVM's portable vectors.

On matrices this small, BLAS spends longer on packing them than on multiplying.
"""

from itertools import product
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from fslib.selectors.core.jit import compiled
from fslib.selectors.core.lanes import intrinsic

WIDTH = 112  # the hidden layer, rounded up to whole vectors
LANES = 16
_USED = 104  # and to half vectors
# The largest tile that stays in the registers. Each sum is taken in the same order whatever the tile.
_ROWS, _COLUMNS = (3, _USED) if binding.get_host_cpu_features().get("avx512f") else (5, LANES)


def _spread(builder: Any, number: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


def _tile(n_rows: int, n_columns: int) -> Any:
    @intrinsic
    def fill(typing: Any, out: Any, left: Any, right: Any, top: Any, side: Any) -> Any:
        """The part of ``out = left @ right`` from row ``top`` and column ``side`` on."""

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            kinds = signature.args
            top, side = args[3:]
            arrays = [context.make_array(kinds[at])(context, builder, args[at]) for at in range(3)]
            number = context.get_value_type(kinds[0].dtype)

            def address(at: int, row: Any, column: Any, kind: Any) -> Any:
                found = cgutils.get_item_pointer(context, builder, kinds[at], arrays[at], [row, column])
                return builder.bitcast(found, kind.as_pointer())

            rows = [builder.add(top, top.type(row)) for row in range(n_rows)]
            columns = {
                builder.add(side, side.type(column)): ir.VectorType(number, min(LANES, n_columns - column))
                for column in range(0, n_columns, LANES)
            }
            sums = {
                (row, column): cgutils.alloca_once_value(builder, columns[column](None))
                for row, column in product(rows, columns)
            }
            with cgutils.for_range(builder, builder.extract_value(arrays[1].shape, 1)) as loop:
                for (row, column), total in sums.items():
                    vector = columns[column]
                    factor = _spread(builder, builder.load(address(1, row, loop.index, number)), vector)
                    other = builder.load(address(2, loop.index, column, vector), align=1)
                    name = f"llvm.fmuladd.v{vector.count}f{kinds[0].dtype.bitwidth}"
                    multiply_add = cgutils.get_or_insert_function(
                        builder.module, ir.FunctionType(vector, [vector] * 3), name
                    )
                    builder.store(builder.call(multiply_add, [factor, other, builder.load(total)]), total)
            for (row, column), total in sums.items():
                builder.store(builder.load(total), address(0, row, column, columns[column]), align=1)

        return types.void(out, left, right, types.intp, types.intp), generate

    return fill


_fill_tile = _tile(_ROWS, _COLUMNS)
_fill_row = _tile(1, _USED)
_fill_strip = _tile(5, LANES)


@compiled
def multiply(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """``out[:] = left @ right``, where ``right`` and ``out`` are C-contiguous and zero past _USED."""
    tiled = len(left) // _ROWS * _ROWS
    for side in range(0, _USED, _COLUMNS):
        for top in range(0, tiled, _ROWS):
            _fill_tile(out, left, right, top, side)
    for top in range(tiled, len(left)):
        _fill_row(out, left, right, top, 0)


@compiled
def multiply_narrow(left: np.ndarray, right: np.ndarray, out: np.ndarray, n_rows: int) -> None:
    """The same for ``n_rows`` or up to four more, where they are a multiple of LANES wide."""
    for side in range(0, out.shape[1], LANES):
        for top in range(0, n_rows, 5):
            _fill_strip(out, left, right, top, side)
