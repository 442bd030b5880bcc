import numpy as np
import pytest

from fontnet.network import baselines


def test_principal_components_match_a_full_decomposition():
    vectors = np.float32(np.random.default_rng(0).normal(size=(300, 150)) * 0.9 ** np.arange(150))
    left, singular_values, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    scores, variances = baselines.compute_principal_components(vectors)
    np.testing.assert_allclose(abs(scores[:, :2]), abs(left * singular_values)[:, :2], atol=1e-3)
    assert variances[:2] == pytest.approx(
        (singular_values**2 / (singular_values**2).sum())[:2], rel=1e-3
    )


def test_k_means_finds_separate_groups_and_numbers_them_by_size():
    expected = np.repeat([2, 0, 1], [5, 30, 12])
    points = np.random.default_rng(0).normal(size=(47, 3)) + 40 * np.eye(3)[expected]
    assert np.array_equal(baselines.run_k_means(points, 3), expected)


def test_k_means_makes_no_more_clusters_than_there_are_points():
    assert sorted(baselines.run_k_means(np.eye(3), 5)) == [0, 1, 2]


def test_counts_the_neighbours_that_a_layout_preserves():
    positions = np.array([[0, 0], [1, 0], [3, 0], [9, 0.0]])
    neighbours = np.array([1, 2, 1, 0])
    assert [baselines.count_preserved_neighbours(positions, neighbours, k) for k in (1, 2, 3)] == [
        2,
        3,
        4,
    ]
