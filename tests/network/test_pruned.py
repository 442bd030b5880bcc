"""The pruned tree is the tree of the whole matrix. Small groups make many windows."""

import numpy as np
import pytest

from fontnet.network.distance.boundary_runs import extract_boundary_runs, extract_runs_from_shapes
from fontnet.network.distance.chamfer import compute_text_matrix, iterate_matrix_bands
from fontnet.network.mst import pruned
from fontnet.network.mst.kruskal import (
    EdgeList,
    build_bottleneck_index,
    merge_edge_lists,
    query_bottleneck,
)
from fontnet.network.mst.prim import compute_prim_tree
from tests.support.fonts import make_random_bitmaps


def assert_exact(characters, group_size):
    tree = pruned.compute_pruned_tree(characters, group_size=group_size)
    for actual, expected in zip(
        tree, compute_prim_tree(compute_text_matrix(characters)), strict=True
    ):
        assert np.array_equal(actual, expected)


@pytest.mark.parametrize(("text", "count", "group_size"), [("A", 700, 2), ("Rg", 400, 1)])
def test_real_fonts(bundled, text, count, group_size):
    assert_exact(
        [extract_runs_from_shapes(shapes[:count]) for shapes in bundled.network(text).shapes],
        group_size,
    )


@pytest.mark.parametrize("count", [2, 64, 65, 127, 129])
def test_counts_around_a_window(count):
    assert_exact([extract_boundary_runs(make_random_bitmaps(count, seed=count))], 1)


def test_ties_and_zeros_everywhere_in_many_rounds_and_tasks(monkeypatch):
    monkeypatch.setattr(pruned, "_MAX_PENDING_PAIRS", 300)
    monkeypatch.setattr(pruned, "_SOURCES_PER_TASK", 100)
    glyphs = np.zeros((300, 200, 200), bool)
    for glyph, (y, x) in zip(
        glyphs, np.random.default_rng(0).integers(0, 14, (300, 2)), strict=True
    ):
        glyph[15 * y : 15 * y + 2, 15 * x : 15 * x + 2] = True
    assert_exact([extract_boundary_runs(glyphs)], 1)


def test_nearly_all_pairs_are_ruled_out_unmeasured(bundled, monkeypatch):
    measured, measure = [], pruned._measure_pairs
    monkeypatch.setattr(
        pruned,
        "_measure_pairs",
        lambda c, p, *rest: measured.append(len(p)) or measure(c, p, *rest),
    )
    pruned.compute_pruned_tree(
        [extract_runs_from_shapes(bundled.network("A").shapes[0][:1000])], group_size=4
    )
    assert 0 < sum(measured) < 0.1 * 1000**2 / 2


def test_a_bottleneck_is_the_heaviest_edge_on_the_path():
    rng, count = np.random.default_rng(1), 37
    child = np.arange(1, count)
    tree = EdgeList(child, rng.integers(0, child), rng.integers(0, 9, count - 1).astype(np.float32))
    heaviest = np.zeros((count, count))
    for node, parent, weight in zip(*tree, strict=True):
        heaviest[node, :node] = heaviest[:node, node] = np.maximum(heaviest[parent, :node], weight)
    positions, table = build_bottleneck_index(merge_edge_lists([tree], np.arange(count)))
    assert [
        [query_bottleneck(table, a, b) for a in positions] for b in positions
    ] == heaviest.tolist()


def test_a_matrix_in_bands_is_the_matrix():
    characters = [extract_boundary_runs(make_random_bitmaps(90, seed)) for seed in range(2)]
    assert np.array_equal(
        np.concatenate([*iterate_matrix_bands(characters, 70)]), compute_text_matrix(characters)
    )
