"""The tangent distance (Simard et al., 1993) between an image's glyphs and faces' thumbnails.

It is the mean squared distance between the edges of two glyphs, in thumbnail pixels, discounting
small shifts, scalings, shears and changes of blur and contrast.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.identification.glyph_sample import GlyphSample
from fontnet.identification.thumbnail_index import (
    BLUR_SIGMA,
    GLYPH_SIZE,
    THUMBNAIL_SIZE,
    Thumbnails,
)
from fontnet.models.runtime import FloatArray

_TANGENT_RIDGE = 0.02
_ENERGY_WEIGHT = 1.0
_ROWS_PER_PRODUCT = 256
"""Thumbnails are converted to floats in chunks that fit the CPU cache."""


class GlyphQuery(NamedTuple):
    """One glyph of the image, prepared for comparison."""

    probes: FloatArray
    """(THUMBNAIL_SIZE², 8) Its pixels from 0 to 255, then a basis of its tangent space."""
    edge_energy: float
    gain_range: tuple[float, float]

    def compute_distances(self, thumbnails: Thumbnails, shapes: NDArray[np.int32]) -> FloatArray:
        """Return the distance to each of the thumbnails at the indices `shapes`."""
        products = np.empty((len(shapes), self.probes.shape[1]), np.float32)
        for start in range(0, len(shapes), _ROWS_PER_PRODUCT):
            chunk = slice(start, start + _ROWS_PER_PRODUCT)
            pixels = thumbnails.pixels.take(shapes[chunk], axis=0).astype(np.float32)
            np.matmul(pixels, self.probes, out=products[chunk])
        # Inner products, without their components in the tangent space.
        query_products, tangents = self.probes[:, 0] @ self.probes, products[:, 1:]
        query_square = query_products[0] - query_products[1:] @ query_products[1:]
        overlaps = products[:, 0] - tangents @ query_products[1:]
        squares = thumbnails.squared_norms[shapes] - np.einsum("ij,ij->i", tangents, tangents)
        gains = np.minimum(
            np.maximum(overlaps / (squares + 1), self.gain_range[0]), self.gain_range[1]
        )
        errors = np.maximum(query_square - gains * (2 * overlaps - gains * squares), 0)
        # Least squares alone favours faint, textured glyphs, which are never very wrong.
        errors += _ENERGY_WEIGHT * (np.sqrt(abs(query_square)) - gains * np.sqrt(abs(squares))) ** 2
        return np.asarray(errors / (255**2 * self.edge_energy), np.float32)


def prepare_queries(sample: GlyphSample) -> list[GlyphQuery]:
    """Return a query for each glyph of `sample`."""
    patches = np.array(
        [
            _extract_patch(sample, position, box)
            for position, box in zip(sample.positions, sample.boxes, strict=True)
        ]
    )
    dy, dx = np.gradient(patches, axis=(1, 2))
    y, x = (np.indices(patches.shape[1:], np.float32) - (THUMBNAIL_SIZE - 1) / 2) / (GLYPH_SIZE / 2)
    laplacians = cv2.Laplacian(patches.reshape(-1, THUMBNAIL_SIZE), -1).reshape(patches.shape)
    directions = [dx, dy, 0.8 * dx * x, 0.8 * dy * y, 0.4 * dx * y, 0.2 * dy * x]
    # A thin stroke's Laplacian resembles the stroke, and must not be able to cancel it.
    overlaps = (laplacians * patches).sum(axis=(1, 2)) / (
        np.square(patches).sum(axis=(1, 2)) + 1e-6
    )
    directions.append(0.3 * (laplacians - overlaps[:, None, None] * patches))
    tangents = np.stack(directions, axis=1).reshape(len(patches), len(directions), -1)
    edge_energies = (dy**2 + dx**2).sum(axis=(1, 2)) + 1e-3
    ridges = _TANGENT_RIDGE * edge_energies[:, None, None] * np.eye(len(directions))
    whitening = np.linalg.inv(np.linalg.cholesky(tangents @ tangents.swapaxes(1, 2) + ridges))
    bases = whitening.astype(np.float32) @ tangents
    probes = np.concatenate([255 * patches.reshape(len(patches), 1, -1), bases], axis=1)
    return [
        GlyphQuery(glyph_probes.T.copy(), float(edge_energy), sample.gain_range)
        for glyph_probes, edge_energy in zip(probes, edge_energies, strict=True)
    ]


def _extract_patch(sample: GlyphSample, position: int, box: FloatArray) -> FloatArray:
    """Resample the ink labelled `position` to the size and blur of a thumbnail."""
    coverage, labels = sample.coverage, sample.labels
    left, top, right, bottom = box.tolist()
    scale = GLYPH_SIZE / max(right - left, bottom - top)
    start = min(max(int(left - 3 / scale), 0), coverage.shape[1] - 1)
    columns = slice(start, max(int(right + 3 / scale), start) + 1)
    sigma = max((BLUR_SIGMA**2 + 1 / 12) / scale**2 - max(sample.min_blur_sigma**2, 1), 0.1) ** 0.5
    ink = coverage[:, columns] * (labels[:, columns] == position)
    blurred = cv2.GaussianBlur(
        ink, (2 * int(2.5 * sigma) + 3,) * 2, sigma, borderType=cv2.BORDER_CONSTANT
    )
    centre = (THUMBNAIL_SIZE - 1) / 2
    shift_x = centre - scale * ((left + right - 1) / 2 - start)
    shift_y = centre - scale * (top + bottom - 1) / 2
    transform = np.array([[scale, 0, shift_x], [0, scale, shift_y]])
    return np.asarray(cv2.warpAffine(blurred, transform, (THUMBNAIL_SIZE,) * 2), np.float32)
