"""A planar drawing of a tree that fills the canvas evenly.

The tree is contracted into its root, level by level (`coarsening`), and then expanded again
(`expansion`). Each node carries the mass of all that is still contracted into it, so space is
reserved for whole branches before they appear. After each level the drawing relaxes: a field evens
out the mass (`density_field`), edges pull, and nodes keep away from nearby edges (`relaxation`).
New nodes appear only where they cross nothing, and no move can carry a node over an edge, so every
level is planar.
"""

import numpy as np
from numpy.typing import NDArray

from fontnet.network.layout.coarsening import coarsen_tree
from fontnet.network.layout.density_field import DensityField
from fontnet.network.layout.expansion import expand_level
from fontnet.network.layout.relaxation import find_contacts, relax_positions
from fontnet.network.tree import Tree

LONGER_SIDE = 1000.0
_EDGE_STIFFNESS = 0.55
"""Stiffer edges show the branches better; softer ones spread the nodes more evenly."""
_MIN_EDGE_LENGTH, _EDGE_LENGTH_RANGE = 0.6, 1.4
"""The lightest edge's relative length, and how much longer the heaviest edge's is."""
_MAX_CONTACTS_PER_NODE = 100
"""Beyond this, as around a hub of thousands, relaxation is slow and gains nothing."""
_ITERATION_BUDGET, _MIN_ITERATIONS, _MAX_ITERATIONS = 2400, 36, 50
"""A level of n nodes gets _ITERATION_BUDGET / √n iterations, within these bounds."""


def compute_layout(tree: Tree) -> NDArray[np.float64]:
    """Return (n, 2) positions, centred on the origin and LONGER_SIDE across.

    The same tree always gives the same drawing. Heavier edges tend to be longer, but lengths are
    not to scale.
    """
    count = len(tree.order)
    layout = np.zeros((count, 2))
    if count < 2:
        return layout
    quantiles = np.searchsorted(np.sort(tree.weight), tree.weight) / count
    for level in reversed(coarsen_tree(tree, _MIN_EDGE_LENGTH + _EDGE_LENGTH_RANGE * quantiles**2)):
        # Each level works in units that give its nodes a mean area of 1.
        node_count = len(level.nodes)
        scale = np.sqrt(node_count / count)
        field = DensityField(node_count)
        positions, masses = layout[level.nodes] * scale, level.masses * scale**2
        expand_level(level, positions, masses)
        stiffness = _EDGE_STIFFNESS * np.sqrt(np.median(level.lengths) / level.lengths)
        velocities = np.zeros_like(positions)
        iterations = _ITERATION_BUDGET / np.sqrt(node_count)
        for _ in range(int(np.clip(iterations, _MIN_ITERATIONS, _MAX_ITERATIONS))):
            contacts = find_contacts(positions, level.parents)
            if len(contacts) > _MAX_CONTACTS_PER_NODE * node_count:
                break
            forces = field.compute_forces(positions, masses)
            relax_positions(
                positions, velocities, level.parents, stiffness, masses, forces, contacts
            )
        layout[level.nodes] = positions / scale
    low, high = layout.min(axis=0), layout.max(axis=0)
    return (layout - (low + high) / 2) * (LONGER_SIDE / (high - low).max())
