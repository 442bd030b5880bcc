"""Measures of the quality of a tree's layout, given as (n, 2) positions."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

type Points = NDArray[np.float64]


def count_crossings(positions: Points, lower: NDArray[np.intp], higher: NDArray[np.intp]) -> int:
    """Count the pairs of edges that cross, by testing every pair."""

    def compute_side(start: Points, end: Points, point: Points) -> Points:
        edge, offset = end - start, point - start
        return edge[..., 0] * offset[..., 1] - edge[..., 1] * offset[..., 0]

    starts, ends = positions[lower], positions[higher]
    count = 0
    for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
        others = starts[:index], ends[:index]
        splits_others = compute_side(start, end, others[0]) * compute_side(start, end, others[1])
        is_split = compute_side(*others, start) * compute_side(*others, end)
        count += int(np.count_nonzero((splits_others < 0) & (is_split < 0)))
    return count


def measure_evenness(positions: Points) -> float:
    """Return the median distance between nearest nodes, as a fraction of a square grid's."""
    gaps = KDTree(positions).query(positions, k=2)[0][:, 1]
    return float(np.median(gaps) / np.ptp(positions, axis=0).max() * np.sqrt(len(positions)))
