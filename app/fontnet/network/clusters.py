"""Clusters at a threshold, and each node's centralities within its cluster.

A cluster is a connected component of the tree's edges of weight ≤ T_D. With d the length of the
path along the tree and n the cluster's size (Nakamoto et al., section 3.4):

    closeness     (n - 1) / Σ d
    eccentricity  1 / max d
    betweenness   the number of unordered pairs whose path passes through the node

A singleton has NaN, NaN and 0. On a tree all three take one pass up and one pass down.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.core.jit import kernel
from fontnet.network.tree import Tree

_TIE_TOLERANCE = 1e-12
"""Sums that are mathematically equal can differ by this fraction."""


class Clustering(NamedTuple):
    """The result of `compute_clustering`. Each field has one value a node."""

    cluster: NDArray[np.intp]
    """Numbered from 0 by descending size and then by lowest node."""
    closeness: NDArray[np.float64]
    eccentricity: NDArray[np.float64]
    betweenness: NDArray[np.int64]


def compute_clustering(tree: Tree, threshold: float) -> Clustering:
    """Remove the edges heavier than `threshold`, and describe the components that remain."""
    count = len(tree.order)
    roots, betweenness = np.arange(count), np.zeros(count, np.int64)
    closeness, eccentricity = np.full((2, count), np.nan)
    scratch = np.zeros((2, count), np.intp), np.zeros((3, count))
    _fill_centralities(
        *tree, float(threshold), *scratch, roots, closeness, eccentricity, betweenness
    )
    _, lowest_nodes, components, sizes = np.unique(roots, True, True, True)
    size_ranks = np.argsort(np.lexsort((lowest_nodes, -sizes)))
    return Clustering(size_ranks[components], closeness, eccentricity, betweenness)


def list_members(cluster: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """Return each cluster's nodes, in ascending order."""
    return np.split(np.argsort(cluster, kind="stable"), np.cumsum(np.bincount(cluster)))[:-1]


def find_typical_nodes(
    cluster: NDArray[np.intp], centrality: NDArray[np.number]
) -> NDArray[np.intp]:
    """Return each cluster's node of highest `centrality`, and the lowest node on a tie."""
    values = np.nan_to_num(centrality.astype(np.float64))
    maxima = np.zeros(cluster.max(initial=-1) + 1)
    np.maximum.at(maxima, cluster, values)
    candidates = np.flatnonzero(values >= maxima[cluster] * (1 - _TIE_TOLERANCE))
    typical_nodes = np.full(len(maxima), len(cluster))
    np.minimum.at(typical_nodes, cluster[candidates], candidates)
    return typical_nodes


@kernel
def _fill_centralities(
    parents: NDArray[np.intp],
    weights: NDArray[np.float64],
    order: NDArray[np.intp],
    threshold: float,
    integers: NDArray[np.intp],
    floats: NDArray[np.float64],
    roots: NDArray[np.intp],
    closeness: NDArray[np.float64],
    eccentricity: NDArray[np.float64],
    betweenness: NDArray[np.int64],
) -> None:
    """`integers` and `floats` are zeroed work space, which is slow to compile an allocation for."""
    count = len(order)
    descendant_counts, longest_via = integers[0], integers[1]
    distance_sums, longest, second_longest = floats[0], floats[1], floats[2]

    def record_path(node: int, length: float, via: int) -> None:
        if length > longest[node]:
            second_longest[node], longest[node], longest_via[node] = longest[node], length, via
        elif length > second_longest[node]:
            second_longest[node] = length

    for position in range(count - 1, -1, -1):
        node = order[position]
        parent, subtree_size = parents[node], descendant_counts[node] + 1
        if parent >= 0 and weights[node] <= threshold:
            betweenness[parent] += descendant_counts[parent] * subtree_size
            descendant_counts[parent] += subtree_size
            distance_sums[parent] += distance_sums[node] + subtree_size * weights[node]
            record_path(parent, longest[node] + weights[node], node)

    for node in order:
        parent, subtree_size = parents[node], descendant_counts[node] + 1
        if parent >= 0 and weights[node] <= threshold:
            roots[node] = roots[parent]
            outside_count = descendant_counts[roots[node]] + 1 - subtree_size
            betweenness[node] += descendant_counts[node] * outside_count
            change = (outside_count - subtree_size) * weights[node]
            distance_sums[node] = distance_sums[parent] + change
            onward = second_longest[parent] if longest_via[parent] == node else longest[parent]
            record_path(node, onward + weights[node], parent)
        if descendant_counts[roots[node]]:
            closeness[node] = descendant_counts[roots[node]] / distance_sums[node]
            eccentricity[node] = 1 / longest[node]
