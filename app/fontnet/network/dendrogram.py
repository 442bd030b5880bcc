"""Every clustering at once, in a form that a browser can cut with no graph code.

As T_D rises past each edge, a smaller cluster is merged into a larger one. Listing the larger
one's nodes first gives a leaf order in which every cluster, at every threshold, is one contiguous
run. The first node of a run is the cluster's union-find root until a larger cluster absorbs it.
A colour tied to the root is therefore kept for as long as the cluster grows.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.core.jit import kernel
from fontnet.core.union_find import find_root
from fontnet.network.tree import Edges, Tree, get_sorted_edges

HUE_COUNT = 7
"""The number of cluster colours in the page's theme."""


class Linkage(NamedTuple):
    """The single-linkage merges of a tree of n nodes."""

    leaf_order: NDArray[np.intp]
    """Shape (n,). Every cluster is one run of it."""
    gaps: NDArray[np.float64]
    """Shape (n - 1,). The threshold at which each node of `leaf_order` joins the next."""
    largest_sizes: NDArray[np.intp]
    """Shape (n - 1,). The size of the largest cluster after each edge has been added."""
    sizes: NDArray[np.intp]
    """Shape (n,). The size of the largest cluster whose root each node is."""
    absorbers: NDArray[np.intp]
    """Shape (n,). The root of the cluster that absorbed that cluster; the last root has itself."""


class Dendrogram(NamedTuple):
    """What the page needs to colour the clusters. The field names are keys of stored networks."""

    sequence: NDArray[np.intp]
    """`Linkage.leaf_order`."""
    gaps: NDArray[np.float64]
    hue: NDArray[np.intp]
    """For each node, the colour of any cluster whose root it is, below HUE_COUNT."""
    largest: NDArray[np.intp]
    """`Linkage.largest_sizes`."""


def compute_linkage(edges: Edges, node_count: int) -> Linkage:
    """Merge the nodes along the `edges` of a spanning tree, which must be sorted by weight."""
    parents, absorbers, last_nodes, next_nodes = (list(range(node_count)) for _ in range(4))
    sizes, gaps_after, merged_sizes = [1] * node_count, [0.0] * node_count, []
    larger = 0
    for lower, higher, weight in zip(*(column.tolist() for column in edges), strict=True):
        larger, smaller = find_root(parents, lower), find_root(parents, higher)
        if sizes[smaller] > sizes[larger]:
            larger, smaller = smaller, larger
        next_nodes[last_nodes[larger]], gaps_after[last_nodes[larger]] = smaller, weight
        parents[smaller] = absorbers[smaller] = larger
        last_nodes[larger] = last_nodes[smaller]
        sizes[larger] += sizes[smaller]
        merged_sizes.append(sizes[larger])
    leaf_order = [larger][:node_count]
    for _ in range(node_count - 1):
        leaf_order.append(next_nodes[leaf_order[-1]])
    return Linkage(
        np.array(leaf_order, np.intp),
        np.array(gaps_after)[leaf_order[:-1]],
        np.maximum.accumulate(np.array(merged_sizes, np.intp)),
        np.array(sizes, np.intp),
        np.array(absorbers, np.intp),
    )


def compute_dendrogram(tree: Tree, positions: NDArray[np.float64]) -> Dendrogram:
    """Order and colour the clusters of `tree`, whose nodes are drawn at (n, 2) `positions`."""
    linkage = compute_linkage(get_sorted_edges(tree), len(positions))
    starts = np.argsort(linkage.leaf_order)
    sums = np.pad(positions[linkage.leaf_order].cumsum(axis=0), ((1, 0), (0, 0)))
    centres = (sums[starts + linkage.sizes] - sums[starts]) / linkage.sizes[:, None]
    roots = np.argsort(-linkage.sizes, kind="stable")[: np.count_nonzero(linkage.sizes > 1)]
    hues = np.zeros(len(positions), np.intp)
    _assign_hues(roots, linkage.sizes, linkage.absorbers, centres, np.empty(HUE_COUNT), hues)
    return Dendrogram(linkage.leaf_order, linkage.gaps, hues, linkage.largest_sizes)


@kernel
def _assign_hues(
    roots: NDArray[np.intp],
    sizes: NDArray[np.intp],
    absorbers: NDArray[np.intp],
    centres: NDArray[np.float64],
    clearances: NDArray[np.float64],
    hues: NDArray[np.intp],
) -> None:
    """Give each root, largest first, the hue whose nearest use is furthest away, and never that of
    the next two clusters to absorb it. Hue 0 is reserved for the last cluster, which borders all.
    """
    for rank in range(1, len(roots)):
        root, absorber = roots[rank], absorbers[roots[rank]]
        for hue in range(HUE_COUNT):
            clearances[hue] = np.inf
        for other_rank in range(rank):
            other = roots[other_rank]
            dx, dy = centres[other, 0] - centres[root, 0], centres[other, 1] - centres[root, 1]
            clearance = (dx * dx + dy * dy) / sizes[other]
            if clearance < clearances[hues[other]]:
                clearances[hues[other]] = clearance
        clearances[0] = clearances[hues[absorber]] = clearances[hues[absorbers[absorber]]] = -1
        for hue in range(HUE_COUNT):
            if clearances[hue] > clearances[hues[root]]:
                hues[root] = hue
