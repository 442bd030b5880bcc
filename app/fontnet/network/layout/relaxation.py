"""One step of force-directed relaxation that cannot make edges cross.

Two edges can only come to cross by a node of one passing over the other. So a node and an edge
near it may each close less than half of the gap between them, measured across that gap, and no
node moves far enough to meet an edge that was not near.

Positions have the shape (n, 2). An edge is named by its child node. Arrays are allocated outside
the kernels, which halves the time to compile them.
"""

import numpy as np
from numpy.typing import NDArray

from fontnet.core.jit import kernel

CONTACT_RADIUS = 0.8
MAX_GAP_FRACTION = 0.45
_REPULSION = 0.12
_MOMENTUM = 0.7
_EXPECTED_CONTACTS_PER_NODE = 12
_COLUMN_WIDTH, _ROW_HEIGHT = CONTACT_RADIUS / 2, CONTACT_RADIUS
_EPSILON = 1e-18
_MIN_SQUARED_GAP = 1e-10


def find_contacts(positions: NDArray[np.float64], parents: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return a (node, edge) row for each node within CONTACT_RADIUS of an edge not its own."""
    x, y = (column - (column.min() - 2 * CONTACT_RADIUS) for column in positions.T)
    column_count, row_count = int(x.max() / _COLUMN_WIDTH) + 4, int(y.max() / _ROW_HEIGHT) + 3
    cell_starts = np.zeros(row_count * column_count + 1, np.int32)
    nodes_by_cell = np.empty(len(positions), np.int32)
    _sort_into_cells(x, y, column_count, cell_starts, nodes_by_cell)
    capacity = _EXPECTED_CONTACTS_PER_NODE * len(positions)
    while True:
        contacts = np.empty((capacity + 1, 2), np.intp)
        count = _list_contacts(x, y, parents, column_count, cell_starts, nodes_by_cell, contacts)
        if count <= capacity:
            return contacts[:count]
        capacity = count


def measure_gaps(
    positions: NDArray[np.float64], parents: NDArray[np.intp], pairs: NDArray[np.intp]
) -> NDArray[np.float64]:
    """For each (node, edge) pair, return the dx and dy from the edge's nearest point to the node,
    and how far that point is along the edge, from 0 at the child to 1 at the parent."""
    gaps = np.empty((len(pairs), 3))
    _fill_gaps(positions, parents, pairs, gaps)
    return gaps


def relax_positions(
    positions: NDArray[np.float64],
    velocities: NDArray[np.float64],
    parents: NDArray[np.intp],
    stiffness: NDArray[np.float64],
    masses: NDArray[np.float64],
    field_forces: NDArray[np.float64],
    contacts: NDArray[np.intp],
) -> None:
    """Move the nodes one step, in place. `velocities` holds the last step, and is updated too.

    A node steps by the sum of its forces over the sum of their derivatives.
    """
    gaps = measure_gaps(positions, parents, contacts)
    forces, derivatives = field_forces * masses[:, None], masses.copy()
    _add_forces(positions, parents, stiffness, contacts, gaps, forces, derivatives)
    step_scales = np.empty(len(positions))
    _update_velocities(forces, derivatives, parents, contacts, gaps, step_scales, velocities)
    positions += velocities


@kernel
def _project_on_edge(
    dx: float, dy: float, edge_dx: float, edge_dy: float
) -> tuple[float, float, float]:
    """Return a row of `measure_gaps` for a point at (dx, dy) from the edge's start."""
    fraction = (dx * edge_dx + dy * edge_dy) / (edge_dx * edge_dx + edge_dy * edge_dy)
    fraction = min(max(fraction, 0.0), 1.0)
    return dx - fraction * edge_dx, dy - fraction * edge_dy, fraction


@kernel
def _fill_gaps(
    positions: NDArray[np.float64],
    parents: NDArray[np.intp],
    pairs: NDArray[np.intp],
    gaps: NDArray[np.float64],
) -> None:
    for pair in range(len(pairs)):
        node, child = pairs[pair, 0], pairs[pair, 1]
        x, y, parent = positions[child, 0], positions[child, 1], parents[child]
        gaps[pair, 0], gaps[pair, 1], gaps[pair, 2] = _project_on_edge(
            positions[node, 0] - x,
            positions[node, 1] - y,
            positions[parent, 0] - x,
            positions[parent, 1] - y,
        )


@kernel
def _sort_into_cells(
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    column_count: int,
    cell_starts: NDArray[np.int32],
    nodes_by_cell: NDArray[np.int32],
) -> None:
    """A counting sort of the nodes by grid cell."""

    def get_cell(node: int) -> int:
        return int(y[node] / _ROW_HEIGHT) * column_count + int(x[node] / _COLUMN_WIDTH)

    for node in range(len(x)):
        cell_starts[get_cell(node)] += 1
    for cell in range(1, len(cell_starts)):
        cell_starts[cell] += cell_starts[cell - 1]
    for node in range(len(x)):
        cell = get_cell(node)
        cell_starts[cell] -= 1
        nodes_by_cell[cell_starts[cell]] = node


@kernel
def _list_contacts(
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    parents: NDArray[np.intp],
    column_count: int,
    cell_starts: NDArray[np.int32],
    nodes_by_cell: NDArray[np.int32],
    contacts: NDArray[np.intp],
) -> int:
    """Return the number of contacts, and store as many as fit before the last row of `contacts`."""
    count = 0
    for child in range(1, len(x)):
        parent = parents[child]
        low, high = (child, parent) if y[child] < y[parent] else (parent, child)
        edge_dx, edge_dy = x[high] - x[low], y[high] - y[low]
        for row in range(int(y[low] / _ROW_HEIGHT) - 1, int(y[high] / _ROW_HEIGHT) + 2):
            # The part of the edge that lies within one row of this one.
            entry = ((row - 1) * _ROW_HEIGHT - y[low]) / (edge_dy + _EPSILON)
            leave = ((row + 2) * _ROW_HEIGHT - y[low]) / (edge_dy + _EPSILON)
            entry_x = x[low] + edge_dx * min(max(entry, 0.0), 1.0)
            leave_x = x[low] + edge_dx * min(max(leave, 0.0), 1.0)
            first_cell = row * column_count + int(min(entry_x, leave_x) / _COLUMN_WIDTH) - 2
            last_cell = row * column_count + int(max(entry_x, leave_x) / _COLUMN_WIDTH) + 2
            for index in range(cell_starts[first_cell], cell_starts[last_cell + 1]):
                node = nodes_by_cell[index]
                dx, dy, _ = _project_on_edge(x[node] - x[low], y[node] - y[low], edge_dx, edge_dy)
                # Storing every candidate avoids a branch that the CPU could not predict.
                slot = min(count, len(contacts) - 1)
                contacts[slot, 0], contacts[slot, 1] = node, child
                is_near = dx * dx + dy * dy < CONTACT_RADIUS * CONTACT_RADIUS
                count += is_near & (node != child) & (node != parent)
    return count


@kernel
def _add_forces(
    positions: NDArray[np.float64],
    parents: NDArray[np.intp],
    stiffness: NDArray[np.float64],
    contacts: NDArray[np.intp],
    gaps: NDArray[np.float64],
    forces: NDArray[np.float64],
    derivatives: NDArray[np.float64],
) -> None:
    """Add the attraction along each edge and the repulsion across each contact."""
    for child in range(1, len(positions)):
        parent = parents[child]
        for axis in range(2):
            force = (positions[parent, axis] - positions[child, axis]) * stiffness[child]
            forces[child, axis] += force
            forces[parent, axis] -= force
        derivatives[child] += stiffness[child]
        derivatives[parent] += stiffness[child]
    for contact in range(len(contacts)):
        node, child = contacts[contact, 0], contacts[contact, 1]
        dx, dy, fraction = gaps[contact, 0], gaps[contact, 1], gaps[contact, 2]
        derivative = _REPULSION / (dx * dx + dy * dy + _EPSILON)
        strength = derivative - _REPULSION / (CONTACT_RADIUS * CONTACT_RADIUS)
        for target, weight in ((node, 1.0), (child, fraction - 1), (parents[child], -fraction)):
            forces[target, 0] += dx * strength * weight
            forces[target, 1] += dy * strength * weight
            derivatives[target] += derivative * abs(weight)


@kernel
def _update_velocities(
    forces: NDArray[np.float64],
    derivatives: NDArray[np.float64],
    parents: NDArray[np.intp],
    contacts: NDArray[np.intp],
    gaps: NDArray[np.float64],
    step_scales: NDArray[np.float64],
    velocities: NDArray[np.float64],
) -> None:
    """Accelerate the nodes, then shorten each step until it closes no gap by too much."""
    for node in range(len(forces)):
        dx = _MOMENTUM * velocities[node, 0] + forces[node, 0] / derivatives[node]
        dy = _MOMENTUM * velocities[node, 1] + forces[node, 1] / derivatives[node]
        velocities[node, 0], velocities[node, 1] = dx, dy
        length = np.sqrt(dx * dx + dy * dy) + _EPSILON
        step_scales[node] = min(1.0, MAX_GAP_FRACTION * CONTACT_RADIUS / length)
    for contact in range(len(contacts)):
        node, child = contacts[contact, 0], contacts[contact, 1]
        dx, dy = gaps[contact, 0], gaps[contact, 1]
        limit = MAX_GAP_FRACTION * max(dx * dx + dy * dy - _MIN_SQUARED_GAP, 0.0)
        for target, sign in ((node, -1.0), (child, 1.0), (parents[child], 1.0)):
            approach = sign * (velocities[target, 0] * dx + velocities[target, 1] * dy)
            if approach * step_scales[target] > limit:
                step_scales[target] = limit / approach
    for node in range(len(forces)):
        for axis in range(2):
            velocities[node, axis] *= step_scales[node]
