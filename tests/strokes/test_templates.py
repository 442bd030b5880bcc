"""Extracting templates, the bundled ones, and the names of their strokes."""

import unicodedata

import numpy as np
import pytest

from fontnet.strokes.bundled import load_bundled_templates
from fontnet.strokes.segments import find_segments
from fontnet.strokes.stroke_names import NAME_BY_SYMBOL, name_stroke
from fontnet.strokes.stroke_types import STROKE_TYPES
from fontnet.strokes.template_extraction import extract_image_template
from fontnet.strokes.templates import assign_components
from tests.support.images import HAN_STROKES, draw_strokes


def test_pen_strokes_are_grouped_into_components():
    components = assign_components([np.array(stroke, np.float32) for stroke in HAN_STROKES])
    assert components[0] == components[1] != components[2]


def test_image_is_split_into_strokes_and_connected_components():
    strokes = [[(0, 50), (100, 50)], [(50, 0), (50, 100)], [(110, 0), (110, 100)]]
    template = extract_image_template("+", find_segments(draw_strokes(strokes, stroke_width=3)))
    assert (len(template.strokes), len(set(template.components))) == (3, 2)


def test_bundled_templates_cover_han_kana_and_latin():
    labels = load_bundled_templates().labels
    han_labels = [label for label in labels if not label.isascii()]
    assert len(han_labels) == len(set(han_labels)) == 9956
    assert labels[: len(han_labels)] == han_labels
    assert set("駅桜図気読働込あんアヴ") <= set(han_labels)
    assert min(map(labels.count, "ag")) > 1


def test_bundled_templates_share_their_radicals():
    templates = load_bundled_templates()
    group = templates.tie_groups[templates.stroke_offsets[templates.labels.index("河")]]
    assert templates.component_names[group] == "氵"
    assert np.count_nonzero(templates.tie_groups == group) > 20


@pytest.mark.parametrize(
    ("char", "expected"),
    [
        ("小", "SG P D"),
        ("丁", "H SG"),
        ("阿", "HPWG S H S HZ H SG"),
        ("水", "SG HP P N"),
        ("女", "PD P H"),
        ("心", "D BXG D D"),
        ("马", "HZ SZWG H"),
    ],
)
def test_strokes_have_their_unicode_symbols(char, expected):
    templates = load_bundled_templates()
    strokes = templates.get_template(templates.labels.index(char)).strokes
    symbols = [unicodedata.lookup(f"CJK STROKE {name}") for name in expected.split()]
    assert [name_stroke(stroke).symbol for stroke in strokes] == symbols


@pytest.mark.parametrize(
    ("expected", "path"),
    [
        ("horizontal", [(0, 0), (8, 0)]),
        ("left sweep", [(6, 0), (4, 4), (0, 7)]),
        ("dot", [(0, 0), (1, 1)]),
        ("horizontal, turning down", [(0, 0), (6, 0), (5.5, 7)]),
        ("vertical with a hook", [(4, 0), (4, 9), (2.5, 8)]),
        ("loop", [(0, 0), (5, 0), (5, 5), (0, 5), (0, 0)]),
        ("line", [(9, 9), (0, 0)]),
    ],
)
def test_drawn_strokes_are_named(expected, path):
    assert name_stroke(25 * np.array(path, np.float32)).name == expected


def test_every_named_symbol_belongs_to_one_stroke_type():
    assert sorted("".join(kind.symbols for kind in STROKE_TYPES)) == sorted(NAME_BY_SYMBOL)
