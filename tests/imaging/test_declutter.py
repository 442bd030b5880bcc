import cv2
import numpy as np
import pytest

from fontnet.imaging.declutter import propose_decluttered
from tests.support.images import HAN_STROKES, draw_strokes


def compute_overlap(first, second):
    """Return the intersection over union of two coverages' ink, at the size of `first`."""
    first, second = first > 0.5, cv2.resize(second, first.shape[::-1]) > 0.5
    return (first & second).sum() / (first | second).sum()


@pytest.mark.parametrize(
    "region",
    [np.s_[8:10], np.s_[:, 128:130], np.s_[40:100, :7]],
    ids=["row", "column", "neighbour"],
)
def test_one_proposal_is_the_character_without_its_clutter(region):
    clean = draw_strokes(HAN_STROKES)
    cluttered = clean.copy()
    cluttered[region] = 1
    overlaps = [compute_overlap(proposal, clean) for proposal in propose_decluttered(cluttered)]
    assert max(overlaps) > 0.9 > compute_overlap(cluttered, clean)
