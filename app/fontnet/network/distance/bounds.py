"""A lower bound on the distance from a query's ink to a glyph, from the glyph's perimeter.

A glyph with the perimeter P and c outlines has at most k·P + 4·k²·c pixels of background within k
pixels of its ink. So if N pixels of the query are outside its ink, their distances to it sum to at
least Σ max(0, N − k·P − 4·k²·c) over k ≥ 0. This rules out glyphs that are much lighter.
"""

import numpy as np
from numpy.typing import NDArray


def bound_distance_sums(
    counts: NDArray[np.int64], perimeters: NDArray[np.int64], outline_counts: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Return Σ (count − k·P − 4·k²·c) over its positive terms, from k = 0."""
    root = 2 * counts / (perimeters + np.sqrt(perimeters**2 + 16 * outline_counts * counts))
    terms = np.ceil(root).astype(np.int64)
    k_sum, square_sum = terms * (terms - 1) // 2, terms * (terms - 1) * (2 * terms - 1) // 6
    return np.asarray(terms * counts - perimeters * k_sum - 4 * outline_counts * square_sum)
