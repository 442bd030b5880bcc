"""Fonts for the browser tests."""

from tests.support.fonts import make_box, make_font


def make_legible_font(stem, family):
    """Return a font whose A passes the legibility filter."""
    left = [(0, 0), (300, 700), (300 + stem, 700), (stem, 0)]
    right = [(600, 0), (300, 700), (300 + stem, 700), (600 + stem, 0)]
    crossbar, hyphen = make_box(150, 180, 500, 180 + stem), make_box(0, 300, 500, 300 + stem)
    return make_font({"A": [left, right, crossbar], "-": [hyphen]}, family)
