"""Finding where a line changes font, by circular binary segmentation (Olshen et al., 2004).

An interval of glyphs is split off if one face for it and another for the rest fit much better than
any single face does.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fontnet.identification.shortlist import Shortlist
from fontnet.models.runtime import FloatArray

_MIN_GLYPHS = 3
_MAX_EXCESS = 2.0
"""A glyph's cost above its best face's is capped, so that one outlier cannot split a line."""
_SPLIT_COST, _COST_PER_GLYPH = 1.8, 0.45
"""What a split must gain, in total and for each glyph of the smaller part. Even a line in one
absent font gains a little per glyph, because its parts have different nearest faces."""
_MID_WORD_COST = 2.5


def find_split_positions(shortlist: Shortlist, word_starts: NDArray[np.intp]) -> list[int]:
    """Return the positions in the line's letters at which a new font starts, in order.

    `word_starts` has the position of each word's first letter.
    """
    sample, costs = shortlist.sample, shortlist.glyph_costs
    excesses = np.minimum(costs - costs.min(axis=1, keepdims=True), _MAX_EXCESS)
    # A bar such as l fits unrelated faces by chance.
    excesses *= sample.information.clip(None, 1)[:, None]
    is_word_start = np.diff(sample.word_indices, prepend=-1, append=-1) != 0
    return [
        int(word_starts[sample.word_indices[row]] if is_word_start[row] else sample.positions[row])
        for row in _find_segment_starts(excesses, is_word_start)
    ]


def _find_segment_starts(excesses: FloatArray, is_word_start: NDArray[np.bool_]) -> list[int]:
    """Return the rows of (N, C) `excesses` that start a segment. `is_word_start` is (N + 1,)."""
    count = len(excesses)
    if count < 2 * _MIN_GLYPHS:
        return []
    starts, stops = np.triu_indices(count + 1, _MIN_GLYPHS)
    is_valid = (
        (stops < count) & ((starts == 0) | (starts >= _MIN_GLYPHS)) & (count - stops >= _MIN_GLYPHS)
    )
    starts, stops = starts[is_valid], stops[is_valid]
    sums = np.cumsum(np.pad(excesses, ((1, 0), (0, 0))), axis=0)
    inside = sums[stops] - sums[starts]
    gains = sums[-1].min() - inside.min(axis=1) - (sums[-1] - inside).min(axis=1)
    gains -= _SPLIT_COST + _COST_PER_GLYPH * np.minimum(stops - starts, count - stops + starts)
    gains -= _MID_WORD_COST * (~is_word_start[starts] & (starts > 0))
    gains -= _MID_WORD_COST * ~is_word_start[stops]
    if gains[best := gains.argmax()] <= 0:
        return []
    bounds = sorted({0, int(starts[best]), int(stops[best]), count})
    rows = []
    for start, stop in pairwise(bounds):
        inner = _find_segment_starts(excesses[start:stop], is_word_start[start : stop + 1])
        rows += [start, *(start + row for row in inner)]
    return rows[1:]
