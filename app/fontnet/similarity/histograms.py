"""Histograms of outline samples. Each is square-rooted, so that Euclidean distance is Hellinger's.

A turn is the change of the outline's direction across a sample, positive around ink. Measured over
several spans, turns tell sharp corners from round ones and serifs from plain terminals.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.core.jit import kernel
from fontnet.similarity.outline_samples import OutlineSamples

SPAN_COUNT = 4
"""Turns are measured over 1, 2, 4 and 8 samples to either side."""
_TURN_EDGES_DEGREES = (-110, -60, -25, -8, 8, 25, 60, 110, 160)
_TURN_BIN_OF_DEGREE = np.searchsorted(_TURN_EDGES_DEGREES, np.arange(-180, 181), "right")
_BIN_COUNT = 12
_WIDTH_BINS_PER_OCTAVE, _THICK_WIDTH_BIN = 3, 7
_ROW_COUNT = 6
_GRID_SIZE, _DIRECTION_COUNT = 4, 8
_NEXT_TURN, _SHORTER_TURN, _ORIENTATION, _WIDTH, _ROW, _PAIRING_COUNT = range(6)


class Histograms(NamedTuple):
    pooled: NDArray[np.float32]
    """Over all glyphs: each span's turn against the next turn, the turn over the shorter span,
    orientation, stroke width and height; and orientation against stroke width."""
    directions: NDArray[np.float32]
    """A row a glyph: its outline's directions in each cell of a 4 × 4 grid."""
    turns: NDArray[np.float32]
    """A row a glyph: its turns over each span."""


def compute_histograms(samples: OutlineSamples, glyph_count: int, thick_width: float) -> Histograms:
    """Stroke widths are binned relative to `thick_width`, in cap heights."""
    turn_bins = np.empty((SPAN_COUNT, len(samples.glyph)), np.intp)
    _quantize_turns(samples.contour_lengths, samples.direction, _TURN_BIN_OF_DEGREE, turn_bins)
    octaves = np.log2(samples.stroke_width / np.float32(thick_width))
    width_bins = (octaves * _WIDTH_BINS_PER_OCTAVE + _THICK_WIDTH_BIN + 0.5).clip(0, _BIN_COUNT - 1)
    pooled = np.zeros((SPAN_COUNT * _PAIRING_COUNT + 1, _BIN_COUNT, _BIN_COUNT), np.float32)
    grids = np.zeros((glyph_count, _GRID_SIZE + 1, _GRID_SIZE + 1, _DIRECTION_COUNT), np.float32)
    turns = np.zeros((glyph_count, SPAN_COUNT, _BIN_COUNT), np.float32)
    _count_turns(*samples[:2], *samples[3:5], turn_bins, width_bins.astype(np.intp), pooled, turns)
    _count_directions(samples.glyph, samples.x, samples.y, samples.direction, grids)
    return Histograms(
        _convert_to_hellinger(pooled).ravel(),
        _convert_to_hellinger(grids[:, :-1, :-1]),
        _convert_to_hellinger(turns),
    )


def _convert_to_hellinger(counts: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the square roots of the frequencies in each row."""
    rows = counts.reshape(len(counts), -1)
    return np.asarray(np.sqrt(rows / np.maximum(rows.sum(axis=1, keepdims=True), 1)))


@kernel
def _quantize_turns(
    contour_lengths: NDArray[np.intp],
    directions: NDArray[np.float32],
    bin_of_degree: NDArray[np.intp],
    turn_bins: NDArray[np.intp],
) -> None:
    start = 0
    for length in contour_lengths:
        for sample in range(length):
            turn, ahead, behind = 0.0, sample, sample
            for span in range(SPAN_COUNT):
                for _ in range(max(1, 1 << span >> 1)):
                    following = ahead + 1 if ahead + 1 < length else 0
                    preceding = behind - 1 if behind else length - 1
                    for first, second in ((ahead, following), (preceding, behind)):
                        change = float(directions[start + first] - directions[start + second])
                        turn += change - math.tau * ((change > math.pi) - (change < -math.pi))
                    ahead, behind = following, preceding
                degree = min(max(turn * (180 / math.pi) + 180, 0.0), 360.0)
                turn_bins[span, start + sample] = bin_of_degree[int(degree)]
        start += length


@kernel
def _count_turns(
    contour_lengths: NDArray[np.intp],
    glyphs: NDArray[np.intp],
    y: NDArray[np.float32],
    directions: NDArray[np.float32],
    turn_bins: NDArray[np.intp],
    width_bins: NDArray[np.intp],
    pooled: NDArray[np.float32],
    turns: NDArray[np.float32],
) -> None:
    start = 0
    for length in contour_lengths:
        for sample in range(start, start + length):
            orientation = int((directions[sample] / math.pi + 2) * _BIN_COUNT + 0.5) % _BIN_COUNT
            row, width = min(int(y[sample] * _ROW_COUNT), _ROW_COUNT - 1), width_bins[sample]
            pooled[-1, orientation, width] += 1
            for span in range(SPAN_COUNT):
                turn, table = turn_bins[span, sample], span * _PAIRING_COUNT
                following = sample + (2 << span)
                while following >= start + length:
                    following -= length
                pooled[table + _NEXT_TURN, turn, turn_bins[span, following]] += 1
                pooled[table + _SHORTER_TURN, turn, turn_bins[span - 1, sample]] += 1
                pooled[table + _ORIENTATION, turn, orientation] += 1
                pooled[table + _WIDTH, turn, width] += 1
                pooled[table + _ROW, turn, row] += 1
                turns[glyphs[sample], span, turn] += 1
        start += length


@kernel
def _count_directions(
    glyphs: NDArray[np.intp],
    x: NDArray[np.float32],
    y: NDArray[np.float32],
    directions: NDArray[np.float32],
    grids: NDArray[np.float32],
) -> None:
    """Share each sample among the eight nearest bins, linearly in x, y and direction."""
    for sample in range(len(glyphs)):
        column, row = x[sample] * (_GRID_SIZE - 1), y[sample] * (_GRID_SIZE - 1)
        angle = (directions[sample] / math.tau + 1) * _DIRECTION_COUNT
        for row_bin in range(int(row), int(row) + 2):
            for column_bin in range(int(column), int(column) + 2):
                weight = (1 - abs(row - row_bin)) * (1 - abs(column - column_bin))
                for angle_bin in range(int(angle), int(angle) + 2):
                    grids[glyphs[sample], row_bin, column_bin, angle_bin % _DIRECTION_COUNT] += (
                        weight * (1 - abs(angle - angle_bin))
                    )
