"""Contracting a tree into its root in O(log n) rounds.

A round first merges light leaves into their parents, then splices light nodes out of chains.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.network.tree import Tree

_MASS_LIMIT_GROWTH = 1.6


class Level(NamedTuple):
    """The tree before one round. All fields but `nodes` refer to nodes by index in `nodes`."""

    nodes: NDArray[np.intp]
    parents: NDArray[np.intp]
    masses: NDArray[np.float64]
    lengths: NDArray[np.float64]
    """The summed length of the original edges that the edge to the parent replaces."""
    is_merged_leaf: NDArray[np.bool_]
    """Whether the node is merged into its parent in this round."""
    spliced_children: NDArray[np.intp]
    """For a node spliced out of a chain in this round, its child; otherwise -1."""


def coarsen_tree(tree: Tree, edge_lengths: NDArray[np.float64]) -> list[Level]:
    """Return the levels, from the whole tree to the last that has two nodes or more.

    `edge_lengths` has the relative length of each node's edge to its parent.
    """
    nodes = tree.order
    parents = np.append(np.argsort(nodes), -1)[tree.parent[nodes]]
    masses, lengths = np.ones(len(nodes)), edge_lengths[nodes]
    levels, mass_limit = [], 1.0
    while len(nodes) > 1:
        new_parents, new_masses, new_lengths = parents.copy(), masses.copy(), lengths.copy()
        is_merged_leaf = _merge_leaves(parents, new_masses, mass_limit)
        spliced_children = _splice_chains(
            new_parents, new_masses, new_lengths, is_merged_leaf, mass_limit
        )
        remains = ~is_merged_leaf & (spliced_children < 0)
        if not remains.all():
            levels.append(Level(nodes, parents, masses, lengths, is_merged_leaf, spliced_children))
            nodes, parents = nodes[remains], renumber_nodes(remains)[new_parents[remains]]
            masses, lengths = new_masses[remains], new_lengths[remains]
        mass_limit *= _MASS_LIMIT_GROWTH
    return levels


def renumber_nodes(remains: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Map each index to its index among the nodes that remain, and -1 to itself."""
    return np.append(np.cumsum(remains) - 1, -1)


def _merge_leaves(
    parents: NDArray[np.intp], masses: NDArray[np.float64], mass_limit: float
) -> NDArray[np.bool_]:
    """Add each light leaf's mass to its parent's, and return which nodes were merged."""
    is_merged = (np.bincount(parents[1:], minlength=len(parents)) == 0) & (masses <= mass_limit)
    np.add.at(masses, parents[is_merged], masses[is_merged])
    return np.asarray(is_merged)


def _splice_chains(
    parents: NDArray[np.intp],
    masses: NDArray[np.float64],
    lengths: NDArray[np.float64],
    is_merged_leaf: NDArray[np.bool_],
    mass_limit: float,
) -> NDArray[np.intp]:
    """Remove light nodes that have one child, never two in a row, and return their children."""
    children = np.flatnonzero(~is_merged_leaf)[1:]
    only_children, spliced_children = np.full((2, len(parents)), -1)
    only_children[parents[children]] = children
    child_counts = np.bincount(parents[children], minlength=len(parents))
    protected_nodes = {0}
    for node in np.flatnonzero((child_counts == 1) & (masses <= mass_limit)).tolist():
        if node not in protected_nodes:
            child = spliced_children[node] = only_children[node]
            protected_nodes.add(child)
            masses[child] += masses[node] / 2
            masses[parents[node]] += masses[node] / 2
            parents[child] = parents[node]
            lengths[child] += lengths[node]
    return np.asarray(spliced_children)
