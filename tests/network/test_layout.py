import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.layout_quality import count_crossings, measure_evenness
from fontnet.network.layout import compute_layout
from fontnet.network.tree import Tree, get_sorted_edges

NODES = np.arange(1500)
SHAPES = {
    "chain": NODES - 1,
    "star": NODES * 0,
    "two stars": np.minimum(NODES % 2, NODES - 1),
    "binary": (NODES - 1) // 2,
    "spider": np.maximum(NODES - 150, 0),
    "broom": np.minimum(NODES - 1, 750),
    "caterpillar": (NODES - 1) // 10 * 10,
    "random": (np.random.default_rng(0).random(1500) * NODES).astype(int),
}


def make_tree(parent, seed=0):
    nodes = np.arange(len(parent))
    return Tree(np.where(nodes, parent, -1), np.random.default_rng(seed).random(len(nodes)), nodes)


def test_the_reference_counts_crossings():
    square = np.array([[0, 0], [1, 1], [0, 1], [1, 0.0]])
    assert count_crossings(square, np.array([0, 2, 1]), np.array([1, 3, 2])) == 1


@pytest.mark.parametrize("shape", SHAPES)
def test_hard_trees_are_planar_and_even(shape):
    tree = make_tree(SHAPES[shape])
    positions = compute_layout(tree)
    assert count_crossings(positions, *get_sorted_edges(tree)[:2]) == 0
    assert measure_evenness(positions) >= 0.23


@given(st.integers(2, 300), st.floats(0.1, 6), st.integers(0, 999))
def test_any_tree_is_planar_with_its_nodes_apart(count, bushiness, seed):
    tree = make_tree(
        (np.random.default_rng(seed).random(count) ** bushiness * np.arange(count)).astype(int)
    )
    positions = compute_layout(tree)
    assert count_crossings(positions, *get_sorted_edges(tree)[:2]) == 0
    assert len(np.unique(positions.round(2), axis=0)) == count


def test_the_same_tree_gives_the_same_drawing():
    assert np.array_equal(*(compute_layout(make_tree(SHAPES["random"])) for _ in range(2)))


@pytest.mark.parametrize("count", [0, 1])
def test_the_smallest_trees_sit_at_the_origin(count):
    assert compute_layout(make_tree(NODES[:count])).tolist() == [[0, 0]] * count
