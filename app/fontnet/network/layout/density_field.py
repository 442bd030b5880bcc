"""The long-range force that spreads nodes evenly over the canvas.

Mass repels mass as charge does, and the canvas holds a uniform charge of the opposite sign, so the
force vanishes only where the nodes cover it evenly. It is solved on a mesh by cosine transforms.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.core.jit import kernel

_ASPECT_RATIO = 1.3
_SUPERELLIPSE_EXPONENT = 3.0
"""Shapes the canvas: 2 gives an ellipse, and larger values approach a rectangle."""
_SUPERELLIPSE_AREA = 3.53
"""The area of |x|³ + |y|³ ≤ 1."""
_MESH_MARGIN = 1.25
_MIN_HALF_HEIGHT_CELLS = 8


class DensityField:
    """The field of a canvas of the given `area`, centred on the origin."""

    def __init__(self, area: int) -> None:
        half_height = np.sqrt(area / _SUPERELLIPSE_AREA / _ASPECT_RATIO)
        self._cell_size = min(1.0, half_height / _MIN_HALF_HEIGHT_CELLS)
        radii = (_ASPECT_RATIO * half_height / self._cell_size, half_height / self._cell_size)
        shape = [2 * cv2.getOptimalDFTSize(round(radius * _MESH_MARGIN)) for radius in radii]
        x, y = (
            np.abs(np.arange(size) - (size - 1) / 2) / radius
            for size, radius in zip(shape, radii, strict=True)
        )
        is_inside = np.add.outer(x**_SUPERELLIPSE_EXPONENT, y**_SUPERELLIPSE_EXPONENT) <= 1
        self._background = (is_inside * (-area / is_inside.sum())).astype(np.float32)
        laplacian = np.add.outer(
            *(2 - 2 * np.cos(np.pi * np.arange(size) / size) for size in shape)
        )
        laplacian[0, 0] = np.inf
        self._inverse_laplacian = (1 / laplacian).astype(np.float32)

    def compute_forces(
        self, positions: NDArray[np.float64], masses: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """Return the (n, 2) force on a unit mass at each of the (n, 2) `positions`."""
        charge, forces = self._background.copy(), np.zeros(positions.shape)
        _deposit_masses(positions, masses, self._cell_size, charge)
        potential = np.asarray(cv2.idct(cv2.dct(charge) * self._inverse_laplacian), np.float32)
        _sample_gradient(positions, self._cell_size, potential, forces)
        return forces


@kernel
def _locate_cell(coordinate: float, cell_size: float, cell_count: int) -> tuple[int, float]:
    """Return the cell and the fraction within it, clamped so that its neighbours exist."""
    index = min(max(coordinate / cell_size + (cell_count - 1) / 2, 1.0), cell_count - 2.001)
    return int(index), index - int(index)


@kernel
def _deposit_masses(
    positions: NDArray[np.float64],
    masses: NDArray[np.float64],
    cell_size: float,
    charge: NDArray[np.float32],
) -> None:
    for node in range(len(positions)):
        cell_x, fraction_x = _locate_cell(positions[node, 0], cell_size, charge.shape[0])
        cell_y, fraction_y = _locate_cell(positions[node, 1], cell_size, charge.shape[1])
        for x, weight_x in ((cell_x, 1 - fraction_x), (cell_x + 1, fraction_x)):
            for y, weight_y in ((cell_y, 1 - fraction_y), (cell_y + 1, fraction_y)):
                charge[x, y] += masses[node] * weight_x * weight_y


@kernel
def _sample_gradient(
    positions: NDArray[np.float64],
    cell_size: float,
    potential: NDArray[np.float32],
    forces: NDArray[np.float64],
) -> None:
    for node in range(len(positions)):
        cell_x, fraction_x = _locate_cell(positions[node, 0], cell_size, potential.shape[0])
        cell_y, fraction_y = _locate_cell(positions[node, 1], cell_size, potential.shape[1])
        for x, weight_x in ((cell_x, 1 - fraction_x), (cell_x + 1, fraction_x)):
            for y, weight_y in ((cell_y, 1 - fraction_y), (cell_y + 1, fraction_y)):
                weight = weight_x * weight_y / (2 * cell_size)
                forces[node, 0] += (potential[x - 1, y] - potential[x + 1, y]) * weight
                forces[node, 1] += (potential[x, y - 1] - potential[x, y + 1]) * weight
