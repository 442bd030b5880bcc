import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fontnet.glyphs.codec import encode_shape
from fontnet.glyphs.coverage import Coverage
from fontnet.glyphs.model import (
    Face,
    Glyph,
    Metrics,
    Traits,
    centre_ink,
    compute_bitmap_to_em,
    compute_fitted_size,
    compute_ink_boxes,
    find_ink_slices,
)
from tests.support.fonts import HOSTILE_NAME, make_random_bitmaps


@given(st.floats(0.01, 2), st.floats(0.01, 2))
def test_the_transform_maps_the_centred_ink_onto_its_metrics(width, height):
    metrics = Metrics(0.1, -0.2, 0.1 + width, -0.2 + height, 1)
    size = compute_fitted_size(metrics.right - metrics.left, metrics.top - metrics.bottom)
    rows, columns = find_ink_slices(centre_ink(np.ones(size[::-1], bool)))
    assert np.array_equal(compute_ink_boxes(metrics), [(columns.start, rows.start), size])
    corners = np.array([[columns.start, rows.stop, 1], [columns.stop, rows.start, 1]])
    assert (corners @ compute_bitmap_to_em(metrics).T).ravel() == pytest.approx(metrics[:4])


def test_a_glyph_converts_to_its_bitmap_and_displays_itself():
    bitmaps = make_random_bitmaps(2)
    glyphs = [Glyph(encode_shape(bitmap), Metrics(0, 0, 0.5, 0.7, 0.6)) for bitmap in bitmaps]
    assert np.array_equal(np.asarray(glyphs), bitmaps)
    assert np.asarray(glyphs[0], np.float32).dtype == np.float32
    assert repr(glyphs[0]) == "<Glyph 0.50 × 0.70 em, advance 0.60>"
    assert ' d="M' in glyphs[0]._repr_svg_()


def test_a_face_has_a_short_repr_and_an_escaped_display():
    assert repr(Face(7, "Lato", "Bold", terms="x" * 5000)) == "<Face 'Lato Bold' id=7>"
    display = Face(7, HOSTILE_NAME, HOSTILE_NAME, url=HOSTILE_NAME)._repr_html_()
    assert "<img" not in display
    assert "&lt;img" in display


@pytest.mark.parametrize(
    ("family", "style", "declared", "measured", "expected"),
    [
        ("Any", "Bold", 400, 480, 700),
        ("Any", "BoldItalic", None, 300, 700),
        ("Any", "Bold", 200, 300, 700),
        ("Any", "Bold", 600, 300, 600),
        ("Any Bold", "Medium", None, 400, 700),
        ("Any", "Medium", None, 380, 380),
        ("Any", "Semi Bold", 400, 400, 600),
        ("Black Forest", "Regular", 400, 420, 400),
        ("Any", "Regular", 400, 850, 850),
    ],
)
def test_the_weight_reconciles_the_name_the_declaration_and_the_glyphs(
    family, style, declared, measured, expected
):
    face = Face(1, family, style, declared=Traits(declared), measured=Traits(measured))
    assert face.traits.weight == expected


def test_a_google_fonts_family_has_a_link_and_css_for_its_style():
    face = Face(1, "DM Sans", "Bold Italic", google_fonts_family="DM Sans")
    assert face.google_fonts_url == "https://fonts.google.com/specimen/DM+Sans"
    assert "family=DM+Sans:700i&" in face.google_fonts_css
    assert 'font-family: "DM Sans", sans-serif;' in face.google_fonts_css
    assert Face(1, "Other", "").google_fonts_css == Face(1, "Other", "").google_fonts_url == ""


@given(st.sets(st.integers(0, 60)))
def test_a_coverage_is_the_set_of_its_code_points(code_points):
    coverage = Coverage(Coverage.from_code_points(code_points).data)
    assert [*map(ord, coverage)] == sorted(code_points)
    assert len(coverage) == len(code_points)
    assert {point for point in range(62) if chr(point) in coverage} == code_points


def test_a_coverage_ignores_spaces_and_composes_marks():
    coverage = Coverage.from_code_points(map(ord, "ace\u0301"))
    assert coverage.find_missing("é ça\n€ç") == "ç€"
    assert coverage.covers_text("e\u0301 á\u200d")
    assert not coverage.covers_text("b")
