import numpy as np
from scipy import ndimage

from fontnet.imaging.skeleton import NEIGHBOR_OFFSETS, encode_neighborhoods, skeletonize
from tests.support.fonts import make_random_bitmaps


def count_components_and_holes(mask):
    return ndimage.label(mask, np.ones((3, 3)))[1], ndimage.label(~np.pad(mask, 1))[1]


def test_skeleton_is_thin_and_preserves_components_and_holes():
    for ink in make_random_bitmaps(20):
        skeleton = skeletonize(ink)
        assert not (skeleton & ~ink).any()
        assert not ndimage.binary_erosion(skeleton, np.ones((3, 3))).any()
        assert count_components_and_holes(skeleton) == count_components_and_holes(ink)


def test_neighborhood_bits_follow_the_offsets():
    for bit, (dy, dx) in enumerate(NEIGHBOR_OFFSETS):
        mask = np.zeros((3, 3), np.uint8)
        mask[1 + dy, 1 + dx] = 1
        assert encode_neighborhoods(mask)[1, 1] == 1 << bit
