"""Evaluate a function of many rows a block at a time."""

from collections.abc import Callable

import numpy as np

from .validation import Array

BLOCK_SIZE = 2048  # points; it bounds the memory that one evaluation takes
BLOCK_ENTRY_COUNT = 50_000  # few enough to stay in the processor's cache


def map_row_blocks(function: Callable[..., Array], *arrays: Array, size: int = BLOCK_SIZE) -> Array:
    """function(*arrays), computed for at most `size` rows at a time."""
    blocks = split_rows(len(arrays[0]), size)
    return np.concatenate([function(*(array[rows] for array in arrays)) for rows in blocks])


def split_rows(row_count: int, size: int) -> list[slice]:
    """Slices of at most `size` rows that cover them all; there is always at least one."""
    return [slice(start, start + size) for start in range(0, max(row_count, 1), size)]
