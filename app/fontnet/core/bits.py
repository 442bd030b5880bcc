"""Bit operations for kernels."""

import numpy as np

from fontnet.core.jit import kernel


@kernel
def count_bits(word: np.uint64) -> np.int64:
    """Return the number of set bits in `word`."""
    # LLVM turns this loop into one instruction where the CPU has it.
    count = np.int64(0)
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count
