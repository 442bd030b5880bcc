"""The minimum spanning tree of a complete graph, by Prim's algorithm."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fontnet.network.tree import Tree, widen_distances


def compute_prim_tree(distances: NDArray[np.float32]) -> Tree:
    """Return the tree of a symmetric (n, n) matrix, as `grow_prim_tree` defines it."""
    return grow_prim_tree(len(distances), distances.__getitem__)


def grow_prim_tree(count: int, get_row: Callable[[int], NDArray[np.float32]]) -> Tree:
    """Return the tree of `count` nodes, rooted at node 0, in O(n²) time and O(n) memory.

    `get_row(node)` gives the node's finite distances to all nodes, and is called once for each.
    Edges are compared by (weight, lower node, higher node), so the tree is unique. A distance of
    zero is an edge like any other.
    """
    parents, order = np.full(count, -1, np.intp), np.zeros(count, np.intp)
    weights = np.zeros(count, np.float32)
    # The lightest known edge to each node, or NaN once it is in the tree: NaN compares as false.
    frontier = np.full(count, np.inf, np.float32)
    node = 0
    for step in range(1, count):
        frontier[node] = np.nan
        row = get_row(node)
        closer = (row <= frontier).nonzero()[0]
        # Of two equal edges that share a node, the one with the lower other end comes first.
        closer = closer[(row[closer] < frontier[closer]) | (node < parents[closer])]
        frontier[closer], parents[closer] = row[closer], node
        # Non-negative floats sort as their bits do, and NaN sorts last that way.
        tied = (frontier == frontier[frontier.view(np.int32).argmin()]).nonzero()[0]
        if len(tied) > 1:
            ends = tied, parents[tied]
            tied = tied[np.lexsort((np.maximum(*ends), np.minimum(*ends)))]
        order[step] = node = int(tied[0])
        weights[node] = frontier[node]
    return Tree(parents, widen_distances(weights), order)
