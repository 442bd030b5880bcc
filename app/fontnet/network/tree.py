"""A spanning tree as three flat arrays, and the queries that need no compiled code."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Tree(NamedTuple):
    """A rooted tree over nodes 0 to n - 1. Each field has the shape (n,)."""

    parent: NDArray[np.intp]
    """-1 for the root."""
    weight: NDArray[np.float64]
    """The weight of the edge to the parent; 0 for the root."""
    order: NDArray[np.intp]
    """The nodes in topological order: each comes after its parent."""


class Edges(NamedTuple):
    """Undirected edges, each from its lower node to its higher one."""

    lower: NDArray[np.intp]
    higher: NDArray[np.intp]
    weight: NDArray[np.float64]


def widen_distances(distances: NDArray[np.float32]) -> NDArray[np.float64]:
    """Convert to float64 through the shortest decimals, so that 0.3 is within T_D = 0.3."""
    return distances.astype(str).astype(np.float64)


def get_sorted_edges(tree: Tree) -> Edges:
    """Return the n - 1 edges, sorted by (weight, lower node, higher node)."""
    children = tree.order[1:]
    parents, weights = tree.parent[children], tree.weight[children]
    lower, higher = np.minimum(children, parents), np.maximum(children, parents)
    order = np.lexsort((higher, lower, weights))
    return Edges(lower[order], higher[order], weights[order])


def count_degrees(tree: Tree) -> NDArray[np.intp]:
    """Return the degree of each node."""
    children = tree.order[1:]
    return np.bincount(np.concatenate([children, tree.parent[children]]), minlength=len(tree.order))


def find_hubs(tree: Tree) -> NDArray[np.intp]:
    """Return the nodes of highest degree, in ascending order."""
    degrees = count_degrees(tree)
    return np.flatnonzero(degrees == degrees.max(initial=0))


def find_path(tree: Tree, source: int, target: int) -> tuple[list[int], list[float]]:
    """Return the nodes from `source` to `target`, both included, and the weights between them."""
    ascent, target_ancestors = _list_ancestors(tree, source), _list_ancestors(tree, target)
    while len(ascent) > 1 and len(target_ancestors) > 1 and ascent[-2] == target_ancestors[-2]:
        ascent.pop()
        target_ancestors.pop()
    descent = target_ancestors[-2::-1]
    return ascent + descent, tree.weight[ascent[:-1] + descent].tolist()


def _list_ancestors(tree: Tree, node: int) -> list[int]:
    """Return the path from `node` to the root, both included."""
    ancestors = [node]
    while (parent := int(tree.parent[ancestors[-1]])) >= 0:
        ancestors.append(parent)
    return ancestors
