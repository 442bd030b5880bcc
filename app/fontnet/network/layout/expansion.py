"""Undoing one round of `coarsening` without creating a crossing.

A spliced node returns to a point on the edge that replaced it. Leaves are placed inside a disc
around their parent that no other edge or disc enters.
"""

import numpy as np
from numpy.typing import NDArray

from fontnet.network.layout.coarsening import Level, renumber_nodes
from fontnet.network.layout.relaxation import (
    CONTACT_RADIUS,
    MAX_GAP_FRACTION,
    find_contacts,
    measure_gaps,
)

_MAX_FAN_LEAVES = 6
"""A parent with more new leaves than this is a hub, and has them arranged in a spiral."""
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_ANGLES = np.arange(32) * (2 * np.pi / 32) + 0.05
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
"""The candidate directions of a leaf, turned slightly so that none is parallel to an axis."""
_CROWDING_SOFTNESS = 1.1
_CONTACT_CROWDING = 0.2
"""How much a nearby edge crowds a direction, relative to the node's own edge."""


def expand_level(level: Level, positions: NDArray[np.float64], masses: NDArray[np.float64]) -> None:
    """Fill in the (n, 2) `positions` of the nodes that the round removed, given the others'."""
    spliced = np.flatnonzero(level.spliced_children >= 0)
    children, parents = level.spliced_children[spliced], level.parents[spliced]
    fractions = level.lengths[children] / (level.lengths[children] + level.lengths[spliced])
    edges = positions[parents] - positions[children]
    positions[spliced] = positions[children] + fractions[:, None] * edges

    leaves = np.flatnonzero(level.is_merged_leaf)
    leaves = leaves[np.lexsort((-masses[leaves], level.parents[leaves]))]
    is_inner = ~level.is_merged_leaf
    inner_parents = renumber_nodes(is_inner)[level.parents]
    offsets = _compute_leaf_offsets(
        positions[is_inner], inner_parents[is_inner], inner_parents[leaves], masses[leaves]
    )
    positions[leaves] = positions[level.parents[leaves]] + offsets


def _compute_leaf_offsets(
    positions: NDArray[np.float64],
    parents: NDArray[np.intp],
    leaf_parents: NDArray[np.intp],
    leaf_masses: NDArray[np.float64],
) -> NDArray[np.float64]:
    """Return each new leaf's offset from its parent. `leaf_parents` is sorted."""
    leaf_counts = np.bincount(leaf_parents, minlength=len(positions))
    clearances, crowding = _measure_surroundings(positions, parents, leaf_counts > 0)
    ranks = np.arange(len(leaf_parents)) - np.searchsorted(leaf_parents, leaf_parents)
    offsets = np.empty((len(leaf_parents), 2))

    # Each parent's heaviest leaf takes its least crowded direction, then its next leaf, and so on.
    for rank in range(_MAX_FAN_LEAVES):
        leaves = np.flatnonzero((ranks == rank) & (leaf_counts[leaf_parents] <= _MAX_FAN_LEAVES))
        nodes = leaf_parents[leaves]
        choices = crowding[nodes].argmin(axis=1)
        radii = MAX_GAP_FRACTION * np.minimum(clearances[nodes], CONTACT_RADIUS)
        offsets[leaves] = radii[:, None] * _DIRECTIONS[choices]
        crowding[nodes] += _compute_crowding(_DIRECTIONS[choices])
        crowding[nodes, choices] = np.inf

    # A sunflower spiral is even, and has no two leaves in line with its centre.
    hubs = np.flatnonzero(leaf_counts > _MAX_FAN_LEAVES)
    for hub in hubs.tolist():
        leaves = np.arange(leaf_counts[hub]) + np.searchsorted(leaf_parents, hub)
        clearance = min(clearances[hub], _measure_clearance(positions, parents, hub))
        hub_distances = np.linalg.norm(positions[hubs[hubs != hub]] - positions[hub], axis=1)
        radius = min(
            max(MAX_GAP_FRACTION * clearance, clearance - CONTACT_RADIUS),
            np.sqrt(leaf_masses[leaves].sum() / np.pi),
            MAX_GAP_FRACTION * hub_distances.min(initial=np.inf),
        )
        radii = radius * np.sqrt(1 - ranks[leaves] / len(leaves))
        angles = (leaves + 1) * _GOLDEN_ANGLE
        offsets[leaves] = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return offsets


def _measure_surroundings(
    positions: NDArray[np.float64], parents: NDArray[np.intp], is_needed: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For the needed nodes, return the distance to the nearest obstacle, and how crowded each of
    the _DIRECTIONS is. An obstacle is a nearby edge, or the far end of one of the node's edges."""
    children = np.arange(1, len(parents))
    edges = positions[parents[1:]] - positions[1:]
    contacts = find_contacts(positions, parents)
    nodes = np.concatenate([children, parents[1:], contacts[:, 0]])
    vectors = np.concatenate([edges, -edges, -measure_gaps(positions, parents, contacts)[:, :2]])
    weights = np.repeat([1, _CONTACT_CROWDING], [2 * len(children), len(contacts)])
    nodes, vectors, weights = (array[is_needed[nodes]] for array in (nodes, vectors, weights))
    distances = np.linalg.norm(vectors, axis=1)
    clearances = np.full(len(positions), np.inf)
    np.minimum.at(clearances, nodes, distances)
    terms = weights[:, None] * _compute_crowding(vectors / distances[:, None])
    crowding = [np.bincount(nodes, column, len(positions)) for column in terms.T]
    return clearances, np.stack(crowding, axis=1, dtype=np.float64)


def _compute_crowding(unit_vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return how much an obstacle along each vector crowds each of the _DIRECTIONS."""
    cosines: NDArray[np.float64] = np.einsum("ij,kj->ik", unit_vectors, _DIRECTIONS)
    return 1 / (_CROWDING_SOFTNESS - cosines)


def _measure_clearance(
    positions: NDArray[np.float64], parents: NDArray[np.intp], node: int
) -> float:
    """Return the distance from `node` to the nearest edge that does not end at it."""
    children = np.flatnonzero((parents >= 0) & (parents != node))
    children = children[children != node]
    pairs = np.column_stack([np.full(len(children), node), children])
    gaps = measure_gaps(positions, parents, pairs)[:, :2]
    return float(np.linalg.norm(gaps, axis=1).min(initial=np.inf))
