"""How far fitted glyphs are from where their face would typeset them, in one perspective view."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.glyphs.model import SIZE, compute_ink_boxes
from fontnet.models.runtime import FloatArray

_CONSTRAINED = [0, 1, 3, 4, 5]
"""The entries of a flattened 2 × 3 transform that the view predicts: all but the x translation."""
_DRIFT_RIDGE = 2e-3
_GAP_TOLERANCE_EMS = 0.008


class _View(IntEnum):
    """The parameters of a view of a line. A drift is the change from one end to the other."""

    WIDTH = 0
    WIDTH_DRIFT = 1
    SLANT = 2
    SLANT_DRIFT = 3
    HEIGHT = 4
    HEIGHT_DRIFT = 5
    ROTATION = 6
    BASELINE = 7
    BASELINE_DRIFT = 8


class LayoutFit(NamedTuple):
    """How N glyphs are laid out, compared with each of F faces."""

    errors: NDArray[np.float64]
    """(F, N) The squared pixel error added by setting each glyph at its proper size and level."""
    spacing: NDArray[np.float64]
    """The mean Cauchy loss of the gaps' deviations from the face's own, kerned or not."""
    tracking: NDArray[np.float64]
    """The median extra gap, in ems."""
    stretch: NDArray[np.float64]
    """The logarithm of the horizontal scale over the vertical."""
    slant: NDArray[np.float64]
    em_size: NDArray[np.float64]
    """In pixels."""


def fit_layout(
    transforms: NDArray[np.float64],
    hessians: NDArray[np.float64],
    metrics: FloatArray,
    kerning: FloatArray,
    is_adjacent: NDArray[np.bool_],
    inlier_weights: NDArray[np.float64],
) -> LayoutFit:
    """Fit one view to the N aligned glyphs of each of F faces, by weighted least squares.

    Parameters
    ----------
    transforms : (F, N, 2, 3) From each glyph's bitmap to the image.
    hessians : (N, 6, 6) The pixel error that a change in each glyph's transform causes.
    metrics : (F, N, 5) In ems.
    kerning : (F, N - 1) Between each glyph and the next, in ems.
    is_adjacent : (N - 1,) Whether each glyph and the next are neighbours in one word.
    inlier_weights : (F, N) Near 0 for a glyph that the face does not match, else 1.
    """
    face_count = len(transforms)
    extents = (metrics[..., 2:4] - metrics[..., :2]).clip(1e-4).max(axis=2)
    levels = -(metrics[..., 1] + metrics[..., 3]) / 2
    offsets, sizes = compute_ink_boxes(metrics)
    centres = (transforms[..., :2] @ (offsets + sizes / 2)[..., None])[..., 0] + transforms[..., 2]
    observed = np.concatenate([SIZE * transforms[..., :2], centres[..., None]], axis=3)
    observed = observed.reshape(*extents.shape, 6)[..., _CONSTRAINED]
    positions = centres[..., 0] - centres[..., 0].mean(axis=1, keepdims=True)
    glyph_heights = SIZE * transforms[..., 1, 1].max(axis=1, keepdims=True).clip(1e-3)
    positions /= np.ptp(positions, axis=1, keepdims=True) + glyph_heights

    design = _build_design_matrix(extents, levels, positions)
    # The Schur complement leaves each glyph free to move along x.
    weights = hessians[:, _CONSTRAINED][:, :, _CONSTRAINED] - (
        hessians[:, _CONSTRAINED, 2, None] * hessians[:, None, 2, _CONSTRAINED]
    ) / (hessians[:, 2, 2, None, None] + 1e-3)
    weighted = inlier_weights[..., None, None] * (weights @ design)
    weighted = weighted.reshape(face_count, -1, len(_View)).swapaxes(1, 2)
    normal = weighted @ design.reshape(face_count, -1, len(_View))
    is_drift = np.isin([*_View], [_View.WIDTH_DRIFT, _View.SLANT_DRIFT, _View.HEIGHT_DRIFT])
    ridge = _DRIFT_RIDGE * normal[:, _View.HEIGHT, _View.HEIGHT, None, None] * np.diag(is_drift)
    ridge += 1e-6 * np.eye(len(_View))
    view = np.linalg.solve(normal + ridge, weighted @ observed.reshape(face_count, -1, 1))
    residuals = observed - (design @ view[:, None])[..., 0]
    errors = (residuals[..., None, :] @ weights @ residuals[..., None])[..., 0, 0].clip(0)
    width, height = view[:, _View.WIDTH].clip(1e-3), view[:, _View.HEIGHT].clip(1e-3)

    slants = view[:, _View.SLANT] + view[:, _View.SLANT_DRIFT] * positions
    upright_x = centres[..., 0] - slants * levels
    midpoints = (positions[:, 1:] + positions[:, :-1]) / 2
    scales = width * (1 + 2 * view[:, _View.HEIGHT_DRIFT] / height * midpoints).clip(0.2)
    expected_steps = metrics[:, :-1, 4] + np.diff(metrics[..., 0] + metrics[..., 2]) / 2
    extra_gaps = (np.diff(upright_x) / scales - expected_steps)[:, is_adjacent]
    spacing = tracking = np.zeros(face_count)
    if is_adjacent.any():
        variants = np.array([extra_gaps - kerning[:, is_adjacent], extra_gaps])
        gap_weights = (inlier_weights[:, 1:] * inlier_weights[:, :-1])[:, is_adjacent]
        gap_weights /= gap_weights.sum(axis=1, keepdims=True)
        medians = np.median(variants, axis=2, keepdims=True)
        losses = np.log1p(((variants - medians) / _GAP_TOLERANCE_EMS) ** 2) / 2
        losses = (losses * gap_weights).sum(axis=2)
        spacing, tracking = losses.min(axis=0), np.choose(losses.argmin(axis=0), medians[..., 0])
    slant = (view[:, _View.SLANT] + view[:, _View.ROTATION]) / height
    return LayoutFit(
        errors, spacing, tracking, np.log(width / height)[:, 0], slant[:, 0], height[:, 0]
    )


def _build_design_matrix(
    extents: FloatArray, levels: FloatArray, positions: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return the (F, N, 5, 9) derivatives of the constrained transform entries by the view."""
    design = np.zeros((*extents.shape, len(_CONSTRAINED), len(_View)))
    for row, parameter in ((0, _View.WIDTH), (1, _View.SLANT), (3, _View.HEIGHT)):
        design[..., row, parameter] = extents
        design[..., row, parameter + 1] = extents * positions
    design[..., 2, _View.ROTATION] = extents
    design[..., 4, _View.HEIGHT] = levels
    design[..., 4, _View.HEIGHT_DRIFT] = levels * positions
    design[..., 4, _View.BASELINE] = 1
    design[..., 4, _View.BASELINE_DRIFT] = positions
    return design
