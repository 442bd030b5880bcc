"""Choosing a background for an image with transparency, so that its text stays visible.

There are three cases:

- a panel, such as a screenshot with rounded corners, whose text is in its colours. The panel's edge
  colour is extended into the transparent area;
- letters cut out of transparency, in any colours. The alpha channel is the ink;
- anything else, such as a logo. It is composited on black or white, whichever contrasts more.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

_MIN_PANEL_SOLIDITY = 0.85
"""The fraction of its convex hull that the opaque area of a panel fills."""
_MIN_COLOUR_STEP = 10
"""The smallest difference in a channel, out of 255, that is more than rounding."""
_MIN_EDGE_STEP = 40
_MAX_CUT_OUT_EDGE_RATIO = 0.25
"""Cut-out letters have at most this many colour edge pixels per alpha edge pixel."""


def flatten_alpha(rgba: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return height × width × RGB for height × width × RGBA with straight alpha."""
    colour, alpha = np.ascontiguousarray(rgba[..., :3]), np.ascontiguousarray(rgba[..., 3])
    if alpha.min() == alpha.max() > 0:
        return colour
    square = np.ones((3, 3), np.uint8)
    opaque = (alpha > alpha.max() // 2).view(np.uint8)
    interior = cv2.erode(opaque, square).view(np.bool_)
    edge_colours = colour[opaque > interior]
    gradient = cv2.morphologyEx(colour, cv2.MORPH_GRADIENT, square)
    colour_steps = np.maximum.reduce(cv2.split(gradient))[interior]

    if colour_steps.max(initial=0) >= _MIN_COLOUR_STEP and _is_panel(opaque):
        background = np.median(edge_colours if len(edge_colours) else colour[0], axis=0)
    elif (colour_steps >= _MIN_EDGE_STEP).sum() <= _MAX_CUT_OUT_EDGE_RATIO * len(edge_colours):
        return np.asarray(cv2.cvtColor(255 - alpha, cv2.COLOR_GRAY2RGB), np.uint8)
    else:
        background = _choose_contrasting_grey(edge_colours)
    weights = alpha / np.float32(255)
    backdrop = np.full_like(colour, np.round(background))
    return np.asarray(cv2.blendLinear(colour, backdrop, weights, 1 - weights), np.uint8)


def _is_panel(opaque: NDArray[np.uint8]) -> bool:
    rows = np.flatnonzero(opaque.any(axis=1))
    first_columns = opaque[rows].argmax(axis=1)
    last_columns = opaque.shape[1] - 1 - opaque[rows, ::-1].argmax(axis=1)
    row_ends = np.column_stack([np.append(first_columns, last_columns), np.tile(rows, 2)])
    hull_area = cv2.contourArea(cv2.convexHull(row_ends.astype(np.int32)))
    return bool(np.count_nonzero(opaque) >= _MIN_PANEL_SOLIDITY * hull_area)


def _choose_contrasting_grey(edge_colours: NDArray[np.uint8]) -> int:
    """Return the grey level that hides the fewest of the (count, 3) `edge_colours`."""
    levels = edge_colours.mean(axis=1)
    return max((255, 0, 128), key=lambda grey: np.sqrt(np.abs(levels - grey)).mean())
