"""The shortlist: a cheap comparison that selects the labels worth a beam search.

A descriptor holds the strength of the ink's edges in eight directions over a grid, after most of
the slant is removed. The grid is finer where the edges are denser, which evens out the writer's
proportions. A label's prototype is the mean descriptor of synthetic images of it, whitened so that
the variation within a label is nearly isotropic. None of this has a part in any score.
"""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.core.options import Script
from fontnet.core.vectors import normalize_rows
from fontnet.imaging.resample import resize_image
from fontnet.strokes.geometry import FloatArray

MIN_SHORTLIST_SIZE, _MAX_SHORTLIST_SIZE = 5, 48
_MAX_SIMILARITY_GAP = 0.11
"""Between those sizes, a label is shortlisted if its similarity is within this of the highest."""
_QUANTIZATION = 127
_SIZE, _MARGIN = 48, 3
_CROP_THRESHOLD = 0.3
_ASPECT_EXPONENT = 0.1
"""1 preserves the ink's aspect ratio, and 0 stretches it to a square."""
_BLUR_SIGMA = 0.7
_DIRECTION_COUNT, _GRID_SIZE = 8, 8
_CELL_SIGMA = 0.68
"""The width of a cell's Gaussian window, in cells."""
_GRID_SPAN = 3.7
"""The width of the grid, in standard deviations of the edges' positions."""
_TYPICAL_RISE = 0.1
_SLANT_FRACTION, _SLANT_PRIOR = 0.6, 0.05
"""Only this fraction of the estimated slant is removed, since diagonal strokes bias it."""


class Prefilter(NamedTuple):
    labels: NDArray[np.str_]
    projection: FloatArray
    """(Descriptor size + 1) × dimensions: an affine map, with the translation in its last row."""
    prototypes: FloatArray
    """Labels × dimensions, each of unit length."""
    biases: FloatArray
    """Added to each label's cosine similarity, so that fewer rare characters are shortlisted."""

    def select_labels(
        self, coverage: FloatArray, script: Script, min_count: int = MIN_SHORTLIST_SIZE
    ) -> list[str]:
        """Return the shortlist among the labels of `script`, most like the image first."""
        projected = project_descriptors(describe_image(coverage)[None], self.projection)[0]
        is_latin = self.labels.view(np.uint32) < 128
        indices = np.flatnonzero((is_latin == (script == "latin")) | (script == "auto"))
        similarities = (self.prototypes @ projected + self.biases)[indices]
        near_count = np.count_nonzero(similarities > similarities.max() - _MAX_SIMILARITY_GAP)
        count = max(min_count, min(int(near_count), _MAX_SHORTLIST_SIZE))
        return list(self.labels[indices[np.argsort(-similarities)[:count]]].tolist())

    def write_file(self, path: Path) -> None:
        prototypes = (_QUANTIZATION * self.prototypes).round().astype(np.int8)
        np.savez_compressed(path, self.labels, self.projection, prototypes, self.biases)

    @staticmethod
    def read_file(path: Path) -> Prefilter:
        with np.load(path) as stored:
            labels, projection, prototypes, biases = stored.values()
        return Prefilter(labels, projection, prototypes / np.float32(_QUANTIZATION), biases)


def project_descriptors(descriptors: FloatArray, projection: FloatArray) -> FloatArray:
    """Apply `Prefilter.projection` to each row, and scale each result to unit length."""
    return normalize_rows(descriptors @ projection[:-1] + projection[-1])


def describe_image(coverage: FloatArray) -> FloatArray:
    """Return a unit vector for one character. `coverage` is from 0 (background) to 1 (ink)."""
    is_ink = coverage >= _CROP_THRESHOLD * coverage.max()
    left, top, width, height = cv2.boundingRect(is_ink.view(np.uint8))
    sides = (_SIZE * (side / max(width, height)) ** _ASPECT_EXPONENT for side in (width, height))
    resized = resize_image(coverage[top : top + height, left : left + width], *sides)
    image = np.asarray(cv2.GaussianBlur(np.pad(resized, _MARGIN), (3, 3), _BLUR_SIGMA), np.float32)
    magnitudes, angles = cv2.cartToPolar(*_compute_gradients(_remove_slant(image)))
    strengths = np.sqrt(magnitudes)

    # Each pixel's strength is divided between the two nearest directions.
    fractions, lower = np.modf(angles.ravel() * np.float32(_DIRECTION_COUNT / (2 * np.pi)))
    planes, pixels = np.zeros((_DIRECTION_COUNT, len(lower)), np.float32), np.arange(len(lower))
    for offset, weights in enumerate((1 - fractions, fractions)):
        directions = (lower.astype(np.intp) + offset) % _DIRECTION_COUNT
        planes[directions, pixels] = strengths.ravel() * weights
    rows, columns = (_compute_cell_weights(strengths.sum(axis=axis)) for axis in (1, 0))
    descriptor = np.sqrt(rows @ planes.reshape(-1, *strengths.shape) @ columns.T).ravel()
    return np.asarray(descriptor / np.linalg.norm(descriptor))


def estimate_slant(image: FloatArray) -> tuple[float, float]:
    """Return dy/dx of the nearly horizontal edges of `image`, and dx/dy of the nearly vertical."""
    x, y = _compute_gradients(image)
    xx, yy, xy = x * x, y * y, x * y
    magnitudes = np.sqrt(xx + yy)
    horizontality = (yy - xx) / (magnitudes * (xx + yy) + 1e-6)
    prior = _SLANT_PRIOR * magnitudes.sum()
    rise, lean = (
        -float(np.vdot(weights, xy) / (np.vdot(weights, squares) + prior))
        for weights, squares in (
            (horizontality.clip(min=0), yy),
            ((-horizontality).clip(min=0), xx),
        )
    )
    return rise, lean


def _remove_slant(image: FloatArray) -> FloatArray:
    rise, lean = _SLANT_FRACTION * np.add(estimate_slant(image), (_TYPICAL_RISE, 0))
    height, width = image.shape
    margin_x, margin_y = int(abs(lean) * height / 2), int(abs(rise) * width / 2)
    shear = [[1, lean, -margin_x - lean * height / 2], [rise, 1, -margin_y - rise * width / 2]]
    size, flags = (width + 2 * margin_x, height + 2 * margin_y), cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(image, np.array(shear), size, flags=flags | cv2.INTER_LINEAR))


def _compute_gradients(image: FloatArray) -> tuple[FloatArray, FloatArray]:
    return np.asarray(cv2.Sobel(image, -1, 1, 0)), np.asarray(cv2.Sobel(image, -1, 0, 1))


def _compute_cell_weights(profile: FloatArray) -> FloatArray:
    """Return cells × pixels along one axis, given the edge strength at each of those pixels.

    A pixel's grid coordinate is the mean of its standardized position and of its quantile.
    """
    masses, positions = profile / profile.sum(), np.arange(len(profile), dtype=np.float32)
    positions -= masses @ positions
    standardized = positions / (_GRID_SPAN * np.sqrt(masses @ positions**2)) + 0.5
    coordinates = (standardized + masses.cumsum() - masses / 2) * (_GRID_SIZE / 2)
    offsets = coordinates - np.arange(0.5, _GRID_SIZE, dtype=np.float32)[:, None]
    # The cap avoids subnormal numbers, whose arithmetic is slow.
    return np.asarray(np.exp(-0.5 * np.minimum((offsets / _CELL_SIGMA) ** 2, 40)))
