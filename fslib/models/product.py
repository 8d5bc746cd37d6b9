"""A matrix product for results that are one hidden layer wide, written with LLVM's portable vectors.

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
_LANES = 16
# The largest tile that stays in the registers. Each sum is taken in the same order whatever the tile.
_ROWS, _COLUMNS = (3, WIDTH) if binding.get_host_cpu_features().get("avx512f") else (5, _LANES)


def _tile(n_rows: int, n_columns: int) -> Any:
    @intrinsic
    def fill(typing: Any, out: Any, left: Any, right: Any, top: Any, side: Any) -> Any:
        """The part of ``out = left @ right`` from row ``top`` and column ``side`` on."""

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
            kinds, (top, side) = signature.args, args[3:]
            arrays = [context.make_array(kinds[at])(context, builder, args[at]) for at in range(3)]
            vector = ir.VectorType(context.get_value_type(kinds[0].dtype), _LANES)
            name = f"llvm.fmuladd.v{_LANES}f{kinds[0].dtype.bitwidth}"
            multiply_add = cgutils.get_or_insert_function(
                builder.module, ir.FunctionType(vector, [vector] * 3), name
            )

            def address(at: int, row: Any, column: Any, kind: Any = vector) -> Any:
                number = cgutils.get_item_pointer(context, builder, kinds[at], arrays[at], [row, column])
                return builder.bitcast(number, kind.as_pointer())

            rows = [builder.add(top, top.type(row)) for row in range(n_rows)]
            columns = [builder.add(side, side.type(column)) for column in range(0, n_columns, _LANES)]
            sums = {cell: cgutils.alloca_once_value(builder, vector(None)) for cell in product(rows, columns)}
            with cgutils.for_range(builder, builder.extract_value(arrays[1].shape, 1)) as loop:
                for (row, column), total in sums.items():
                    factor = builder.load(address(1, row, loop.index, vector.element))
                    factor = builder.insert_element(vector(None), factor, top.type(0))
                    factor = builder.shuffle_vector(
                        factor, factor, ir.VectorType(ir.IntType(32), _LANES)(None)
                    )
                    terms = factor, builder.load(address(2, loop.index, column), align=1), builder.load(total)
                    builder.store(builder.call(multiply_add, terms), total)
            for cell, total in sums.items():
                builder.store(builder.load(total), address(0, *cell), align=1)

        return types.void(out, left, right, types.intp, types.intp), generate

    return fill


_fill_tile, _fill_row = _tile(_ROWS, _COLUMNS), _tile(1, WIDTH)


@compiled
def multiply(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """``out[:] = left @ right``, where ``right`` and ``out`` are C-contiguous and WIDTH wide."""
    tiled = len(left) // _ROWS * _ROWS
    for side in range(0, WIDTH, _COLUMNS):
        for top in range(0, tiled, _ROWS):
            _fill_tile(out, left, right, top, side)
    for top in range(tiled, len(left)):
        _fill_row(out, left, right, top, 0)
