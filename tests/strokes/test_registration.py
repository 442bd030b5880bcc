import numpy as np
import pytest

from fontnet.strokes.geometry import get_ranges, subdivide_lines
from fontnet.strokes.registration import (
    PIECE_LENGTH,
    Drawings,
    Pieces,
    compute_weighted_sums,
    describe_lines,
    register_drawings,
)

GRID = np.array(
    [[(-0.4, y), (0.4, y)] for y in (-0.4, 0, 0.4)] + [[(x, -0.4), (x, 0.4)] for x in (-0.4, 0.4)],
    np.float32,
)


def make_drawing(lines):
    points = np.ascontiguousarray(lines.reshape(-1, 2).T)
    ranges, weights = np.array([[0, len(lines)]]), np.ones(len(lines), np.float32)
    return Drawings(points, 2 * ranges, 2 * np.arange(len(lines)), weights, ranges)


def test_weighted_sums_equal_the_reference_formula():
    rng = np.random.default_rng(0)
    query_counts, source_counts = np.array([1, 32, 70]), np.array([5, 0, 40])
    queries, sources = (
        Pieces(describe_lines(*rng.random((2, 2, counts.sum()), np.float32)), get_ranges(counts))
        for counts in (query_counts, source_counts)
    )
    values = rng.random((2, source_counts.sum()), np.float32)
    first, second = queries.table[:, :, None], sources.table[:, None]
    nearness = np.maximum(1 - np.square(first[:2] - second[:2]).sum(axis=0) / 0.4**2, 0)
    parallel = (1 + (first[2:4] * second[2:4]).sum(axis=0)) / 2
    is_paired = np.arange(3).repeat(query_counts)[:, None] == np.arange(3).repeat(source_counts)
    weights = nearness**3 * parallel**2 * second[4] * is_paired
    expected = np.vstack([weights.sum(axis=1), values @ weights.T])
    assert compute_weighted_sums(queries, sources, 0.4, values) == pytest.approx(expected, abs=1e-5)


def test_registration_recovers_slant_and_aspect_ratio():
    source = subdivide_lines(GRID, PIECE_LENGTH)[0]
    target = make_drawing(source @ np.array([[0.8, -0.2], [-0.15, 1.15]], np.float32))
    initial = make_drawing(source)
    results = register_drawings(initial, target.describe_pieces(), np.zeros(1, np.intp))
    errors = [np.abs(drawing.points - target.points).mean() for drawing in (initial, *results)]
    assert max(errors[1:]) < 0.25 * errors[0]
