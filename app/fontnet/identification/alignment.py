"""The fine stage: each face's glyphs are moved, scaled and sheared until they fit the image.

This is Gauss-Newton on greyscale pixels. The image's gradients stand in for each face's, so the
normal equations are solved once for all faces, and a rendering is reduced to a few inner products
for each glyph. The contrast, blur and background level that the line shares are then fitted to
those by iteratively reweighted least squares, so that a misread glyph does not disturb the rest.
"""

from enum import IntEnum
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.glyphs.model import SIZE, compute_ink_boxes
from fontnet.glyphs.polygons import PackedShapes
from fontnet.glyphs.rasterize import rasterize_shapes
from fontnet.identification.glyph_sample import GlyphSample
from fontnet.models.runtime import FloatArray

type Float64Array = NDArray[np.float64]

ERROR_FLOOR = 1e-3
"""Added to a squared edge distance in pixels before its logarithm is taken."""
_MARGIN = 3
"""Around each glyph's box, in pixels."""
_PADDING = 3
_DAMPING = 0.015 * np.array([0.2, 0.2, 1, 0.2, 0.2, 1])
_MAX_STEP_PIXELS = 2.0
_NUISANCE_RIDGE = 0.02
_GLYPH_GAIN_RIDGE = 0.3
_MAX_SIZE_DEVIATION, _MAX_ASPECT_DEVIATION = 0.2, 0.08
_MAX_BLUR_SIGMA = 4.0


class _Basis(IntEnum):
    """The images with which a rendering's inner products are taken."""

    TARGET = 0
    BLUR = 1
    BACKGROUND = 2
    STEM_WEIGHT = 3
    BAR_WEIGHT = 4


_FIXED_WEIGHT = slice(_Basis.BLUR, _Basis.STEM_WEIGHT)
_FREE_WEIGHT = slice(_Basis.BLUR, len(_Basis))


class Alignment(NamedTuple):
    """F faces fitted to N glyphs. Errors are mean squared distances between edges, in pixels."""

    transforms: Float64Array
    """(F, N, 2, 3) The affine transform from each glyph's bitmap to the line."""
    glyph_errors: Float64Array
    """(F, N)"""
    weight_invariant_errors: Float64Array
    """(F, N) The errors if all the line's strokes may be slightly thicker or thinner."""
    ink_ratios: Float64Array
    """(F,) The logarithm of the rendering's energy over the image's."""
    blur_sigmas: Float64Array
    """(F,) The blur that would suit each face best."""

    def sort_faces(self) -> NDArray[np.intp]:
        """Return the faces' indices, from the best fit to the worst."""
        errors = self.glyph_errors + self.weight_invariant_errors + ERROR_FLOOR
        return np.argsort(np.log(errors).sum(axis=1), kind="stable")


def fit_to_boxes(boxes: FloatArray, metrics: FloatArray) -> Float64Array:
    """Return the (F, N, 2, 3) transforms that put glyphs with (F, N, 5) `metrics` in `boxes`."""
    offsets, sizes = compute_ink_boxes(metrics)
    scales = (boxes[:, 2:] - boxes[:, :2]) / sizes
    # The width of a thin glyph's box is mostly blur, so its height sets both scales.
    reliability = (sizes / SIZE * 1.4).clip(0, 1) ** 2
    scales = scales**reliability * scales[..., ::-1] ** (1 - reliability)
    # A box is unreliable where a hairline has faded or letters join, so it cannot distort much.
    pixels_per_em = SIZE / (metrics[..., 2:4] - metrics[..., :2]).max(axis=2).clip(1e-4)
    log_ems, log_aspects = np.log([scales[..., 1] * pixels_per_em, scales[..., 0] / scales[..., 1]])
    y_scales = np.exp(_clip_about_median(log_ems, _MAX_SIZE_DEVIATION)) / pixels_per_em
    aspects = np.exp(_clip_about_median(log_aspects, _MAX_ASPECT_DEVIATION))
    scales = np.stack([y_scales * aspects, y_scales], axis=2)
    shifts = (boxes[:, :2] + boxes[:, 2:]) / 2 - scales * (offsets + sizes / 2)
    return np.concatenate([scales[..., None] * np.eye(2), shifts[..., None]], axis=3)


def _clip_about_median(values: Float64Array, radius: float) -> Float64Array:
    medians = np.median(values, axis=1, keepdims=True)
    return values.clip(medians - radius, medians + radius)


class AlignmentTarget:
    """The glyphs to which faces are fitted, in a strip without the line's other columns."""

    def __init__(self, sample: GlyphSample, smoothing: float) -> None:
        """`smoothing` blurs both images, which widens each step's radius and hides noise."""
        self._sample, self._smoothing = sample, max(smoothing, sample.min_blur_sigma)
        self._centres = (sample.boxes[:, :2] + sample.boxes[:, 2:]) / 2
        self._sizes = (sample.boxes[:, 2:] - sample.boxes[:, :2]).max(axis=1)
        coverage, labels, corners, self._shifts = _cut_strip(sample)
        self.shape = coverage.shape
        image = np.asarray(cv2.GaussianBlur(coverage, (0, 0), self._smoothing), np.float32)
        dy, dx = np.gradient(image)
        magnitude = np.hypot(dx, dy) + np.float32(1e-6)
        laplacian = cv2.Laplacian(image, -1)
        basis = np.array(
            [image, laplacian, np.ones_like(image), dx**2 / magnitude, dy**2 / magnitude]
        )

        self._windows = [np.s_[top:bottom, left:right] for left, top, right, bottom in corners]
        self._masks: list[FloatArray] = []
        jacobians, bases = [], []
        for glyph, (rows, columns) in enumerate(self._windows):
            mask = (labels[rows, columns] == sample.positions[glyph]) | (labels[rows, columns] < 0)
            centre_x, centre_y = self._centres[glyph] + self._shifts[glyph] - 0.5
            x = (np.arange(columns.start, columns.stop) - centre_x) / self._sizes[glyph]
            y = (np.arange(rows.start, rows.stop)[:, None] - centre_y) / self._sizes[glyph]
            gradients = dx[rows, columns] * mask, dy[rows, columns] * mask
            terms = [gradient * term for gradient in gradients for term in (x, y, 1)]
            jacobians.append(np.array(terms, np.float32).reshape(6, -1))
            bases.append((basis[:, rows, columns] * mask).reshape(len(_Basis), -1))
            self._masks.append(mask.ravel().astype(np.float32))
        self.hessians = np.array([jacobian @ jacobian.T for jacobian in jacobians], np.float64)
        """(N, 6, 6) The squared error that a change in each glyph's transform would cause."""
        self.edge_energies = self.hessians[:, 2, 2] + self.hessians[:, 5, 5] + 1e-2
        """(N,) The sum of the squared gradient over each glyph."""
        damped = self.hessians + self.edge_energies[:, None, None] * np.diag(_DAMPING)
        self._whitening = np.linalg.inv(np.linalg.cholesky(damped))

        # The other basis images derive from the target, so they must be made orthogonal to it.
        overlaps = np.sum([images @ images[0] for images in bases], axis=0)
        overlaps = np.append(0, overlaps[1:] / (overlaps[0] + 1e-6)).astype(np.float32)[:, None]
        self._probes: list[FloatArray] = []
        """For each glyph, (pixels, 11): the basis images, then the whitened tangents."""
        for images, jacobian, whitening in zip(bases, jacobians, self._whitening, strict=True):
            tangents = whitening.astype(np.float32) @ jacobian
            self._probes.append(np.concatenate([images - overlaps * images[0], tangents]).T.copy())
        products = np.array([probes.T @ probes[:, : len(_Basis)] for probes in self._probes], float)
        self._basis_tangents = products[:, len(_Basis) :]
        self._gram = products[:, : len(_Basis)] - self._basis_tangents.mT @ self._basis_tangents

    def align_shapes(
        self, shapes: PackedShapes, transforms: Float64Array, blur_sigma: float
    ) -> Alignment:
        """Render the F × N `shapes` once, and improve their (F, N, 2, 3) `transforms` by a step.

        The errors are those predicted after the step.
        """
        strip_transforms = transforms.copy()
        strip_transforms[..., 2] += self._shifts
        sigma = float(np.hypot(blur_sigma, self._smoothing))
        rendered = rasterize_shapes(shapes, strip_transforms, self.shape, sigma)
        products = np.empty((*transforms.shape[:2], len(_Basis) + 6))
        squares = np.empty(transforms.shape[:2])
        for glyph, (rows, columns) in enumerate(self._windows):
            pixels = rendered[:, rows, columns].reshape(len(rendered), -1)
            products[:, glyph] = pixels @ self._probes[glyph]
            squares[:, glyph] = np.square(pixels) @ self._masks[glyph]
        tangents = products[..., len(_Basis) :]
        products = (
            products[..., : len(_Basis)] - (tangents[:, :, None] @ self._basis_tangents)[:, :, 0]
        )
        squares -= np.square(tangents).sum(axis=2)

        weights = np.broadcast_to(1 / self.edge_energies, squares.shape)
        # A Gaussian blur of variance v adds v / 2 times the Laplacian.
        min_blur = (self._sample.min_blur_sigma**2 - blur_sigma**2) / 2
        fit = partial(self._fit_photometry, products, squares, min_blur)
        errors, *_ = fit(weights, _FIXED_WEIGHT)
        weights = weights / (errors + np.median(errors, axis=1, keepdims=True) + ERROR_FLOOR)
        errors, gains, coefficients = fit(weights, _FIXED_WEIGHT)
        invariant_errors, *_ = fit(weights, _FREE_WEIGHT)

        energies = (gains[:, None] ** 2 * squares.clip(0) + 1e-3) / (self._gram[:, 0, 0] + 1e-3)
        ink_ratios = np.median(np.log(energies), axis=1)

        residuals = self._basis_tangents[..., _Basis.TARGET] - gains[:, None, None] * tangents
        steps = -(residuals[:, :, None] @ self._whitening).reshape(transforms.shape)
        steps = steps.clip(-_MAX_STEP_PIXELS, _MAX_STEP_PIXELS)
        centred = transforms - self._centres[:, :, None] * [0, 0, 1]
        transforms = transforms + steps[..., :2] @ centred / self._sizes[:, None, None]
        transforms[..., 2] += steps[..., 2]
        variances = (blur_sigma**2 + 2 * coefficients[:, 0]).clip(1e-2, _MAX_BLUR_SIGMA**2)
        return Alignment(transforms, errors, invariant_errors, ink_ratios, np.sqrt(variances))

    def _fit_photometry(
        self,
        products: Float64Array,
        squares: Float64Array,
        min_blur: float,
        weights: Float64Array,
        terms: slice,
    ) -> tuple[Float64Array, Float64Array, Float64Array]:
        """Fit target ≈ gain × rendering + Σ coefficient × basis image, over the basis `terms`.

        `products` (F, N, basis) and `squares` (F, N) are the renderings' inner products with the
        basis and with themselves, and `min_blur` bounds the BLUR coefficient.
        Returns the (F, N) errors, (F,) gains and (F, terms) coefficients.
        """
        gram, overlaps = self._gram, products[..., _Basis.TARGET]
        gains = (weights * overlaps).sum(axis=1) / ((weights * squares).sum(axis=1) + 1e-9)
        gains = gains.clip(*self._sample.gain_range)[:, None]
        residual_products = gram[:, _Basis.TARGET] - gains[..., None] * products
        totals = gram[:, 0, 0] - 2 * gains * overlaps + gains**2 * squares
        normal = np.tensordot(weights, gram[:, terms, terms], 1)
        normal += np.eye(normal.shape[1]) * (_NUISANCE_RIDGE * normal + 1e-9)
        right_sides = (weights[:, None] @ residual_products[..., terms]).mT
        coefficients = np.linalg.solve(normal, right_sides)[..., 0]
        coefficients[:, 0] = coefficients[:, 0].clip(min_blur)
        fitted = np.tensordot(coefficients, gram[:, terms], (1, 1))
        totals -= ((2 * residual_products - fitted)[..., terms] * coefficients[:, None]).sum(axis=2)
        # Each glyph's contrast may also differ a little from the line's.
        contrast = (residual_products - fitted)[..., _Basis.TARGET]
        totals -= contrast**2 / ((1 + _GLYPH_GAIN_RIDGE) * gram[:, 0, 0] + 1e-6)
        return totals.clip(0) / self.edge_energies, gains[:, 0], coefficients


def _cut_strip(
    sample: GlyphSample,
) -> tuple[FloatArray, NDArray[np.intp], list[list[int]], Float64Array]:
    """Return the coverage and labels around the sample's glyphs, each glyph's window in them as
    left, top, right and bottom, and the (N, 2) shifts from line to strip coordinates."""
    border = _MARGIN + _PADDING
    limits = np.tile(sample.coverage.shape[::-1], 2)
    boxes = sample.boxes.clip(0, limits - [1, 1, 0, 0]).astype(np.intp) + border
    corners = np.add(boxes, (-_MARGIN, -_MARGIN, _MARGIN + 1, _MARGIN + 1))
    is_kept = np.zeros(limits[0] + 2 * border + 1, np.bool_)
    for left, _, right, _ in corners:
        is_kept[left - 1 : right + 1] = True
    rows = slice(corners[:, 1].min() - _PADDING, corners[:, 3].max() + _PADDING)
    padding = (border, border + 1)
    coverage = np.pad(sample.coverage, padding)[rows].compress(is_kept, axis=1)
    labels = np.pad(sample.labels, padding, constant_values=-1)[rows].compress(is_kept, axis=1)
    removed = np.column_stack([np.cumsum(~is_kept)[corners[:, 0]], np.full(len(boxes), rows.start)])
    return (
        coverage,
        labels,
        (corners - np.tile(removed, 2)).tolist(),
        border - removed.astype(float),
    )
