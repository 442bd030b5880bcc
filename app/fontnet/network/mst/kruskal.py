"""A spanning tree as a list of edges, into which lighter edges are merged as they are found."""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import minimum_spanning_tree

from fontnet.core.jit import kernel
from fontnet.network.dendrogram import compute_linkage
from fontnet.network.tree import Edges, Tree, widen_distances

_FLOAT64_MANTISSA_BITS = 52
_FLOAT64_EXPONENT_BIAS = 1023


class EdgeList(NamedTuple):
    """Undirected edges whose ends are in either order."""

    first: NDArray[np.intp]
    second: NDArray[np.intp]
    weight: NDArray[np.float32]


class BottleneckIndex(NamedTuple):
    """Gives the bottleneck of any two nodes: the heaviest edge on the tree's path between them.

    A pair that is further apart than its bottleneck closes a cycle as its heaviest edge, so it is
    in no minimum spanning tree.
    """

    positions: NDArray[np.intp]
    """Each node's position in the dendrogram's leaf order."""
    table: NDArray[np.float32]
    """A sparse table: `table[k, i]` is the maximum of the 2 ** k gaps from position i on."""


def merge_edge_lists(parts: Iterable[EdgeList], ranks: NDArray[np.intp]) -> EdgeList:
    """Return the minimum spanning forest of `parts`, sorted by (weight, lower rank, higher rank).

    `ranks` has a distinct tie-breaking rank for each node.
    """
    first, second, weights = map(np.concatenate, zip(*parts, strict=True))
    lower, higher = np.minimum(ranks[first], ranks[second]), np.maximum(ranks[first], ranks[second])
    distinct = np.unique(lower * len(ranks) + higher, return_index=True)[1]
    order = distinct[np.argsort(weights[distinct], kind="stable")]
    # Each edge is weighted by its position in that order, from 1 because SciPy drops zeros.
    graph = coo_array(
        (np.arange(1.0, len(order) + 1), (lower[order], higher[order])), (len(ranks), len(ranks))
    )
    selected = order[np.sort(minimum_spanning_tree(graph).data).astype(np.intp) - 1]
    return EdgeList(first[selected], second[selected], weights[selected])


def build_bottleneck_index(tree: EdgeList) -> BottleneckIndex:
    """Index a spanning tree whose edges are sorted by weight."""
    count = len(tree.weight) + 1
    linkage = compute_linkage(Edges(tree.first, tree.second, tree.weight.astype(float)), count)
    table = np.tile(np.append(linkage.gaps, 0).astype(np.float32), (count.bit_length(), 1))
    for level in range(1, len(table)):
        half = 1 << (level - 1)
        table[level, :-half] = np.maximum(table[level - 1, :-half], table[level - 1, half:])
    return BottleneckIndex(np.argsort(linkage.leaf_order), table)


@kernel
def query_bottleneck(table: NDArray[np.float32], position: int, other_position: int) -> float:
    """Return the bottleneck of the nodes at two positions of a `BottleneckIndex`."""
    low, high = min(position, other_position), max(position, other_position)
    if low == high:
        return 0.0
    exponent_bits = np.float64(high - low).view(np.int64) >> _FLOAT64_MANTISSA_BITS
    level = exponent_bits - _FLOAT64_EXPONENT_BIAS  # floor(log2(high - low))
    return float(max(table[level, low], table[level, high - (1 << level)]))


def root_tree(edges: EdgeList) -> Tree:
    """Root a spanning tree, sorted as by `merge_edge_lists`, at node 0.

    The nodes are in the order that Prim's algorithm gives, so that the layout of a tree does not
    depend on how it was found.
    """
    count = len(edges.weight) + 1
    incident: list[list[tuple[int, int, int]]] = [[] for _ in range(count)]
    pairs = zip(edges.first.tolist(), edges.second.tolist(), strict=True)
    for edge, (first, second) in enumerate(pairs):
        incident[first].append((edge, first, second))
        incident[second].append((edge, second, first))
    parents, weights, order = [-1] * count, np.zeros(count, np.float32), [0]
    frontier = sorted(incident[0])
    while frontier:
        edge, parent, node = heapq.heappop(frontier)
        parents[node], weights[node] = parent, edges.weight[edge]
        order.append(node)
        for entry in incident[node]:
            if entry[0] != edge:
                heapq.heappush(frontier, entry)
    return Tree(np.array(parents, np.intp), widen_distances(weights), np.array(order, np.intp))
