from itertools import combinations

import numpy as np
import pytest

from fontnet.ocr.ctc import align_labels, decode_columns

ALPHABET = " loO"


def decode_text(columns):
    """Decode a string with one character for each column, where - is the blank."""
    probabilities = np.eye(5, dtype=np.float32)[[("-" + ALPHABET).index(c) for c in columns]]
    return decode_columns(probabilities, ALPHABET, np.arange(len(columns), dtype=np.float32))


def test_repeats_merge_unless_a_blank_separates_them():
    reading = decode_text(" -ll-lo - oo ")
    assert reading.text == "llo o"
    assert reading.positions.tolist() == [2, 5, 6, 10]
    assert decode_text("- -").text == ""


def test_doubt_about_case_does_not_lower_the_confidence():
    probabilities = np.array([[0.1, 0, 0, 0.5, 0.4]], np.float32)
    reading = decode_columns(probabilities, ALPHABET, np.zeros(1, np.float32))
    assert [*reading.alternatives[0]][:2] == ["o", "O"]
    assert reading.confidences == pytest.approx([0.9])


@pytest.mark.parametrize("seed", range(10))
def test_alignment_agrees_with_exhaustive_search(seed):
    # With labels that are costly in every column, the best path spends one column on each.
    rng = np.random.default_rng(seed)
    blank, labels = -rng.random(9, np.float32), -2 - 30 * rng.random((9, 3), np.float32)

    def score_path(columns):
        gains = labels[columns, range(3)] - blank[[*columns]]
        return gains.sum() - np.count_nonzero(np.diff(columns) == 1)

    assert align_labels(blank, labels).tolist() == [*max(combinations(range(9), 3), key=score_path)]


def test_more_labels_than_columns_cannot_be_aligned():
    assert align_labels(np.zeros(2, np.float32), np.zeros((2, 3), np.float32)) is None
