"""Naming a stroke after the character of Unicode's CJK Strokes block that it resembles.

The stroke types accept every path that a stroke could be, so several accept each path. A name has
to be the one best answer, and is that of the nearest of a few hundred prototypes, which
`scripts.data.build_stroke_prototypes` fits to strokes that KanjiVG labels.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.core.paths import get_package_path
from fontnet.strokes.geometry import FloatArray, IndexArray, compute_lengths, resample_polylines
from fontnet.strokes.templates import TEMPLATE_SIZE, Stroke

PROTOTYPES_PATH = get_package_path("data/stroke_prototypes.npz")
NAME_BY_SYMBOL = {
    "㇔": "dot",  # noqa: RUF001
    "㇐": "horizontal",
    "㇑": "vertical",
    "㇀": "rise",
    "㇒": "left sweep",
    "㇏": "right sweep",
    "㇚": "vertical with a hook",
    "㇁": "curve with a hook",
    "㇂": "slant with a hook",
    "㇃": "flat curve with a hook",
    "㇖": "horizontal with a hook",
    "㇇": "horizontal, then left sweep",
    "㇕": "horizontal, turning down",
    "㇆": "horizontal, turning down, with a hook",
    "㇙": "vertical, then rise",
    "㇗": "vertical, turning right",
    "㇄": "vertical, bending right",
    "㇟": "vertical, bending right, with a hook",
    "㇜": "left sweep, turning right",
    "㇛": "left sweep, then dot",
    "㇊": "horizontal, down, then rise",
    "㇅": "horizontal, down, turning right",
    "㇍": "horizontal, down, bending right",
    "㇈": "horizontal, down, bending right, with a hook",
    "㇠": "horizontal, slant, bending right, with a hook",
    "㇞": "vertical, right, turning down",
    "㇉": "vertical, right, turning down, with a hook",
    "㇋": "horizontal, two turns, then left sweep",
    "㇌": "horizontal, left sweep, then curve with a hook",
    "㇎": "horizontal with three turns",
    "㇡": "horizontal with three turns and a hook",
}

_DIRECTION_COUNT = 16
_LENGTH_WEIGHT = 2.5
_TYPICAL_BOW = 0.05
_END_WEIGHT = 1.6
"""The weight of the last two directions, where a hook is."""
_MAX_PROTOTYPE_DISTANCE = 2.5
"""A stroke farther than this from every prototype is not a CJK stroke."""
_MAX_LOOP_CHORD, _MIN_LINE_CHORD = 0.15, 0.95
"""As fractions of the stroke's length."""


class StrokeName(NamedTuple):
    name: str
    symbol: str
    """A character of the CJK Strokes block, or "" for a loop, a curve or a line of no CJK shape."""


def describe_strokes(points: FloatArray, offsets: IndexArray) -> FloatArray:
    """Return a row for each polyline: its directions at equal arc lengths, its length and bow."""
    resampled, lengths = resample_polylines(points, offsets, _DIRECTION_COUNT + 1)
    directions = np.diff(resampled, axis=1)
    directions /= compute_lengths(directions)[..., None] + 1e-6
    directions[:, -2:] *= _END_WEIGHT
    log_lengths = _LENGTH_WEIGHT * np.log(lengths / TEMPLATE_SIZE + 0.05)
    # A long dot and a right sweep differ mainly in the side to which they bow.
    chords, middles = resampled[:, -1] - resampled[:, 0], resampled.mean(axis=1) - resampled[:, 0]
    bows = (chords[:, 0] * middles[:, 1] - chords[:, 1] * middles[:, 0]) / (lengths**2 + 1e-6)
    columns = directions.reshape(len(lengths), -1), log_lengths, np.tanh(bows / _TYPICAL_BOW)
    return np.column_stack(columns).astype(np.float32)


@cache
def _load_prototypes() -> tuple[FloatArray, NDArray[np.str_]]:
    with np.load(PROTOTYPES_PATH) as stored:
        return stored["descriptors"].astype(np.float32), stored["symbols"]


def name_stroke(stroke: Stroke) -> StrokeName:
    """Name a template's stroke: N × (x, y), in a character that is TEMPLATE_SIZE across."""
    prototypes, symbols = _load_prototypes()
    descriptor = describe_strokes(stroke, np.array([0, len(stroke)]))
    distances = np.linalg.norm(prototypes - descriptor, axis=1)
    if distances.min() < _MAX_PROTOTYPE_DISTANCE:
        symbol = str(symbols[distances.argmin()])
        return StrokeName(NAME_BY_SYMBOL[symbol], symbol)
    chord, length = (
        np.hypot(*(stroke[-1] - stroke[0])),
        compute_lengths(np.diff(stroke, axis=0)).sum(),
    )
    if chord >= _MIN_LINE_CHORD * length:
        return StrokeName("line", "")
    return StrokeName("loop" if chord < _MAX_LOOP_CHORD * length else "curve", "")
