import numpy as np

from fontnet.imaging.components import find_components, remove_outlying_specks, remove_specks


def test_statistics_exclude_the_background():
    components = find_components(np.array([[1, 1, 0, 0], [0, 0, 0, 1], [0, 0, 0, 1]], bool))
    assert components.area.tolist() == [2, 2]
    assert components.right.tolist() == [2, 4]
    assert components.bottom.tolist() == [1, 3]


def test_specks_are_removed_but_never_the_largest_component():
    mask = np.array([[1, 0, 1, 1, 0, 1, 1, 1]], bool)
    assert remove_specks(mask, 2).tolist() == [[0, 0, 1, 1, 0, 1, 1, 1]]
    assert remove_specks(mask, 100).tolist() == [[0, 0, 0, 0, 0, 1, 1, 1]]
    assert not remove_specks(np.zeros((3, 3), bool), 2).any()


def test_only_specks_outside_the_character_are_outliers():
    expected = np.zeros((60, 60), np.float32)
    expected[10:50, 10:15] = expected[45:50, 10:40] = expected[20, 30] = 1
    coverage = expected.copy()
    coverage[2, 55] = 1
    assert np.array_equal(remove_outlying_specks(coverage), expected)
