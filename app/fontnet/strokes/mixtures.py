"""Gaussian mixtures over how a stroke's size and position differ from its template's (4.1).

Each quantity is a residual from where the neighbouring strokes predict the stroke, so its mean is
0. Its three Gaussians have increasing widths, which gives a heavy tail: a stroke of twice its
usual length is unlikely, but does not rule its character out.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.strokes.geometry import POINT_COUNT, FloatArray


class Quantity(IntEnum):
    """What is measured of a stroke, relative to its own direction, and then of a component."""

    ALONG = 0
    ACROSS = 1
    LENGTH = 2
    TURN = 3
    BEND = 4
    COMPONENT_X = 5
    COMPONENT_Y = 6
    COMPONENT_WIDTH = 7
    COMPONENT_HEIGHT = 8


STROKE_QUANTITIES = slice(Quantity.ALONG, Quantity.COMPONENT_X)
POSITION_QUANTITIES = slice(Quantity.ALONG, Quantity.LENGTH)
SHAPE_QUANTITIES = slice(Quantity.LENGTH, Quantity.COMPONENT_X)
COMPONENT_QUANTITIES = slice(Quantity.COMPONENT_X, None)
STROKE_QUANTITY_COUNT = int(Quantity.COMPONENT_X)

_INITIAL_DEVIATIONS = (0.03, 0.025, 0.06, 0.045, 0.02, 0.03, 0.03, 0.06, 0.06)
_INITIAL_WEIGHTS, _INITIAL_WIDTH_RATIOS = (0.55, 0.33, 0.12), (1, 2, 3.5)
_INITIAL_SCALE_EXPONENTS = ((-0.15, -0.15, -0.05, -0.15, 0), (0.1, -0.1, 0.55, 0.4, 1.2))


class Mixtures(NamedTuple):
    weights: NDArray[np.float64]
    """len(Quantity) × Gaussians, narrowest first."""
    deviations: NDArray[np.float64]
    scale_exponents: NDArray[np.float64]
    """2 × STROKE_QUANTITY_COUNT. A stroke's deviations are proportional to these powers of its
    character's stroke count and of its own length."""

    def build_cost_tables(self) -> FloatArray:
        """Return len(Quantity) × Gaussians × (a, b), where `a x² + b` is a Gaussian's cost at x."""
        offsets = np.log(self.deviations / self.weights)
        offsets -= offsets.min(axis=1, keepdims=True)
        return np.stack([0.5 / self.deviations**2, offsets], axis=2, dtype=np.float32)

    def compute_densities(self, values: NDArray[np.floating], quantity: int) -> NDArray[np.float64]:
        """Return values × Gaussians: each Gaussian's weighted density."""
        deviations = self.deviations[quantity]
        densities = np.exp(-0.5 * (values[:, None] / deviations) ** 2) / deviations
        return np.asarray(self.weights[quantity] * densities / np.sqrt(2 * np.pi) + 1e-30)


def create_initial_mixtures() -> Mixtures:
    """Return the starting point of EM."""
    return Mixtures(
        np.tile(_INITIAL_WEIGHTS, (len(Quantity), 1)),
        np.outer(_INITIAL_DEVIATIONS, _INITIAL_WIDTH_RATIOS),
        np.array(_INITIAL_SCALE_EXPONENTS),
    )


def compute_costs(cost_tables: FloatArray, values: FloatArray) -> FloatArray:
    """Return the negative log density of the likeliest Gaussian, shifted to be 0 at a value of 0.

    The first axis of `values` corresponds to that of `cost_tables`.
    """
    slopes, offsets = cost_tables.T[..., None]
    costs = slopes * (values * values).reshape(len(values), -1) + offsets
    return np.asarray(costs.min(axis=0)).reshape(values.shape)


def _build_shape_basis() -> FloatArray:
    identity, fractions = np.eye(POINT_COUNT), np.linspace(0, 1, POINT_COUNT)[1:-1, None]
    chord = identity[-1] - identity[0]
    bends = (identity[1:-1] - identity[0] - fractions * chord) / np.sqrt(POINT_COUNT - 2)
    return np.vstack([identity.mean(axis=0), chord, bends]).astype(np.float32)


_SHAPE_BASIS = _build_shape_basis()
CENTER, CHORD, FIRST_BEND = range(3)
"""Rows of `decompose_strokes`."""


def decompose_strokes(points: FloatArray) -> FloatArray:
    """Map (x, y) × strokes × POINT_COUNT to (x, y) × POINT_COUNT × strokes.

    The middle axis holds the centre, the chord, and each inner point's offset from the chord.
    """
    return _SHAPE_BASIS @ points.transpose(0, 2, 1)


def compute_headings(shapes: FloatArray) -> FloatArray:
    """Return (x, y) × strokes: the unit vector along the chord of each decomposed stroke."""
    chords = shapes[:, CHORD] + np.float32(1e-5)
    return np.asarray(chords / np.hypot(*chords))


def measure_strokes(residuals: FloatArray, headings: FloatArray) -> FloatArray:
    """Return the stroke quantities, on the first axis, of decomposed `residuals`."""
    (x, y), (cosine, sine) = residuals[:, :FIRST_BEND], headings
    quantities = np.empty((STROKE_QUANTITY_COUNT, *residuals.shape[2:]), np.float32)
    quantities[Quantity.ALONG : Quantity.BEND : 2] = x * cosine + y * sine
    quantities[Quantity.ACROSS : Quantity.BEND : 2] = y * cosine - x * sine
    quantities[Quantity.BEND] = np.sqrt(np.square(residuals[:, FIRST_BEND:]).sum(axis=(0, 1)))
    return quantities
