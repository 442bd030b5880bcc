"""The cluster colours of the page and of exported maps."""

import itertools
import re

import cv2
import numpy as np
import pytest

from fontnet.analysis.svg_map import CLUSTER_COLOURS, SINGLETON_COLOUR
from fontnet.core.paths import get_package_path
from fontnet.network.dendrogram import HUE_COUNT

LIGHT, DARK = range(2)
# Protanopia, deuteranopia and tritanopia on linear RGB (Machado, Oliveira and Fernandes, 2009).
VISION_MATRICES = [
    np.eye(3),
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
]


def read_theme_colours(theme):
    """Return the background, the singletons' colour and the hues."""
    css = get_package_path("static/styles/theme.css").read_text("utf-8")
    pairs = re.findall(r"--(?:background|singleton|hue-\d): light-dark\((#\w+), (#\w+)\)", css)
    assert len(pairs) == HUE_COUNT + 2
    return [pair[theme] for pair in pairs]


def test_exported_maps_have_the_colours_of_the_light_theme():
    assert read_theme_colours(LIGHT)[1:] == [SINGLETON_COLOUR, *CLUSTER_COLOURS]


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_cluster_colours_differ_from_the_background_and_each_other_for_all_colour_vision(theme):
    srgb = np.array([[*bytes.fromhex(colour[1:])] for colour in read_theme_colours(theme)]) / 255
    linear = np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    background, *luminances = linear @ [0.2126, 0.7152, 0.0722] + 0.05
    assert all(max(value / background, background / value) >= 3 for value in luminances)
    for matrix in VISION_MATRICES:
        simulated = np.float32([linear @ np.transpose(matrix)]).clip(0, 1)
        (lab,) = cv2.cvtColor(simulated, cv2.COLOR_LRGB2Lab)
        assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(lab, 2)) > 14
