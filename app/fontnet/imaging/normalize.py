"""Normalizing the ink of one character to the bitmap on which glyph distances are defined."""

import cv2
import numpy as np

from fontnet.glyphs.model import SIZE, Bitmap, centre_ink, compute_fitted_size, find_ink_slices
from fontnet.imaging.binarize import Coverage, compute_darkness, extract_ink
from fontnet.imaging.decode import ImageSource, decode_image

_NORMALIZED_TOLERANCE = 4
"""Pixels by which thresholding can shorten a normalized glyph that ends in a fine point."""
_MAX_UPSAMPLING = 16
_UPSAMPLING_MARGIN = 2


def normalize_glyph(image: ImageSource) -> Bitmap:
    """Return the glyph of an image of one character, as fontnet stores and compares it.

    The ink is cropped to its bounding box, scaled so that its longer side is 200 pixels, centred
    and thresholded at half coverage. Normalizing the result again does not change it.

    Parameters
    ----------
    image
        A path, the contents of an image file, a PIL image or an array. The ink may have any colour:
        the background is whatever occupies the border. In a two-dimensional boolean array, true is
        ink.

    Returns
    -------
    ndarray of bool, shape (200, 200)
        True for ink. Rows run from top to bottom.

    Raises
    ------
    FontnetError
        If the image cannot be decoded or is blank.
    """
    if isinstance(image, np.ndarray) and image.dtype == bool and image.ndim == 2 and image.any():
        return normalize_coverage(image.astype(np.float32))
    return normalize_coverage(extract_ink(compute_darkness(decode_image(image))))


def normalize_coverage(coverage: Coverage) -> Bitmap:
    """Crop `coverage` to its ink, fit that to SIZE × SIZE and threshold it at one half.

    At least one pixel of `coverage` must reach one half.
    """
    ink = coverage >= 0.5
    rows, columns = find_ink_slices(ink)
    ink_side = max(ink[rows, columns].shape)
    centre_offset = max(abs(span.start + span.stop - SIZE) for span in (rows, columns))
    if ink.shape == (SIZE, SIZE) and max(SIZE - ink_side, centre_offset) <= _NORMALIZED_TOLERANCE:
        return ink
    if ink_side < SIZE and ((coverage > 0) & (coverage < 1)).any():
        # Anti-aliasing locates the box to a fraction of a pixel, which enlargement magnifies.
        window = np.pad(coverage, _UPSAMPLING_MARGIN)[
            rows.start : rows.stop + 2 * _UPSAMPLING_MARGIN,
            columns.start : columns.stop + 2 * _UPSAMPLING_MARGIN,
        ]
        factor = min(2 * SIZE // ink_side, _MAX_UPSAMPLING)
        upsampled = cv2.resize(window, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC)
        if (upsampled >= 0.5).any():
            coverage = np.asarray(upsampled, np.float32)
    cropped = coverage[find_ink_slices(coverage >= 0.5)]
    size = compute_fitted_size(cropped.shape[1], cropped.shape[0])
    interpolation = cv2.INTER_AREA if max(cropped.shape) >= SIZE else cv2.INTER_LINEAR
    fitted = cv2.resize(cropped, size, interpolation=interpolation)
    # Lines under half a pixel thick would otherwise vanish.
    return centre_ink(fitted >= (0.5 if fitted.max() >= 0.5 else fitted.max() / 2))
