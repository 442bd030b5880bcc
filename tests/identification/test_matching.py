"""The matching of one line, and its robustness."""

import cv2
import numpy as np
import pytest

import fontnet
from fontnet.glyphs.codec import encode_shape
from fontnet.glyphs.polygons import pack_shapes
from fontnet.glyphs.rasterize import rasterize_shapes
from fontnet.identification import fine_ranking
from fontnet.identification.alignment import AlignmentTarget
from fontnet.identification.glyph_sample import GlyphSample
from fontnet.identification.pipeline import identify_region
from fontnet.identification.ranking import Candidate
from fontnet.identification.results import IdentifiedLine
from fontnet.identification.thumbnail_distance import prepare_queries
from fontnet.identification.thumbnail_index import ThumbnailIndex
from tests.support.fonts import HOSTILE_NAME, make_box, make_font, make_letters
from tests.support.images import colorize, encode_coverage, make_disc, render_line


def make_sample(coverage):
    """Return a sample whose one glyph is all of `coverage`'s ink."""
    x, y, width, height = cv2.boundingRect(np.uint8(coverage >= 0.5))
    box, zero = np.float32([[x, y, x + width, y + height]]), np.zeros(1, np.intp)
    return GlyphSample(
        coverage, np.zeros(coverage.shape, np.intp), zero, zero, box, [{}], np.ones(1)
    )


def test_thumbnail_distances_equal_a_direct_computation(bundled, face_id_by_name):
    thumbnails = bundled.get_index(ThumbnailIndex).load_thumbnails("g")["g"]
    coverage = render_line(bundled, face_id_by_name("Alegreya Bold"), "g", 50)
    (query,) = prepare_queries(make_sample(coverage))
    target, basis = query.probes[:, 0].astype(float), query.probes[:, 1:].astype(float)
    metric, expected = np.eye(len(target)) - basis @ basis.T, []
    for pixels in thumbnails.pixels[:300].astype(float):
        gain = np.clip(pixels @ metric @ target / (pixels @ metric @ pixels), *query.gain_range)
        residual = target - gain * pixels
        norms = np.sqrt([target @ metric @ target, gain**2 * pixels @ metric @ pixels])
        expected.append((residual @ metric @ residual + np.ptp(norms) ** 2) / 255**2)
    actual = query.compute_distances(thumbnails, np.arange(300)) * query.edge_energy
    assert actual == pytest.approx(expected, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_alignment_recovers_a_perturbed_transform(seed):
    ring = np.pad(np.pad(np.zeros((120, 80), bool), 40, constant_values=True), ((0, 0), (20, 20)))
    shapes, expected = pack_shapes([encode_shape(ring)]), np.array([[[[0.2, 0, 9], [0, 0.2, 8]]]])
    target = AlignmentTarget(make_sample(rasterize_shapes(shapes, expected, (60, 60), 0.7)[0]), 1)
    transforms = expected + np.random.default_rng(seed).normal(0, (0.003, 0.003, 0.4), (2, 3))
    for _ in range(4):
        transforms = (alignment := target.align_shapes(shapes, transforms, 0.7)).transforms
    assert np.abs((transforms - expected) * (200, 200, 1)).max() < 0.05
    assert alignment.glyph_errors.max() < 1e-3


def test_one_letter_from_another_font_does_not_change_the_match(bundled, face_id_by_name):
    parts = [("Nunito Bold", "Dra"), ("Alegreya Bold", "g"), ("Nunito Bold", "onfly")]
    coverage = np.zeros((160, 420), np.float32)
    for (name, text), left, top in zip(parts, (0, 103, 137), (10, 26, 10), strict=True):
        part = render_line(bundled, face_id_by_name(name), text)
        coverage[top : top + len(part), left : left + part.shape[1]] += part
    result = fontnet.identify(encode_coverage(coverage.clip(0, 1)), bundled)
    assert (result.matches[0].name, len(result.lines)) == ("Nunito Bold", 1)


def test_text_with_a_wrong_letter_still_finds_the_face(bundled, face_id_by_name):
    image = encode_coverage(render_line(bundled, face_id_by_name("Alegreya Bold"), "Garden"))
    result = fontnet.identify(image, bundled, "Gxrden")
    assert (result.text, result.matches[0].name) == ("Gxrden", "Alegreya Bold")


def test_a_weight_between_two_styles_finds_the_family(bundled, face_id_by_name):
    coverage = render_line(bundled, face_id_by_name("Alegreya Regular"), "Morning bakery", 200)
    image = encode_coverage(cv2.dilate(coverage, make_disc(1)))
    assert fontnet.identify(image, bundled).matches[0].family == "Alegreya"


@pytest.mark.parametrize("name", ["Lato Light", "Lato Regular", "Lato Bold", "Alegreya Regular"])
def test_small_text_gets_its_true_weight(bundled, face_id_by_name, name):
    coverage = render_line(bundled, face_id_by_name(name), "Opening hours and directions", 15)
    assert fontnet.identify(encode_coverage(coverage), bundled).matches[0].name == name


@pytest.mark.parametrize("name", ["Lato Regular", "Nunito Regular"])
def test_small_light_text_that_a_screen_blends_gets_its_true_weight(bundled, face_id_by_name, name):
    coverage = render_line(bundled, face_id_by_name(name), "Opening hours and directions", 14)
    pixels = colorize(coverage ** (1 / 1.7), (235, 235, 235), (22, 24, 29))
    assert fontnet.identify(pixels, bundled).matches[0].name == name


def test_one_glyph_among_other_lines_is_not_called_the_font(bundled):
    index, image = bundled.get_index(ThumbnailIndex), np.full((100, 100, 3), 255, np.uint8)
    cv2.circle(image, (50, 50), 36, (0, 0, 0), 3, cv2.LINE_AA)
    polygon = [[12, 12], [88, 12], [88, 88], [12, 88]]
    assert not identify_region(index, image, polygon, "o").likely_the_font


def test_a_long_line_fits_no_more_glyphs_than_a_short_one(bundled, face_id_by_name, monkeypatch):
    glyph_counts = []

    def record_target(sample, smoothing):
        glyph_counts.append(len(sample))
        return AlignmentTarget(sample, smoothing)

    monkeypatch.setattr(fine_ranking, "AlignmentTarget", record_target)
    for text in (
        "The quick brown fox",
        "The quick brown fox jumps over the lazy dog and runs home",
    ):
        image = encode_coverage(render_line(bundled, face_id_by_name("Nunito Bold"), text, 30))
        result = fontnet.identify(image, bundled)
        assert (result.text, result.matches[0].name) == (text, "Nunito Bold")
    assert len(set(glyph_counts)) == 1


def test_look_alikes_of_an_absent_bold_sans_are_bold_and_upright(bundled, face_id_by_name):
    coverage = render_line(bundled, face_id_by_name("Lato Bold"), "Station Road", 90)
    stretched = cv2.resize(cv2.dilate(coverage, make_disc(2)), None, fx=1.12, fy=1)
    for match in fontnet.identify(encode_coverage(stretched), bundled, top=5).matches:
        traits = bundled.face(match.id).measured
        assert (traits.weight >= 650, abs(traits.slant) < 4) == (True, True), match


def test_unbuilt_characters_separate_faces_that_share_the_built_ones(tmp_path):
    marks = {
        "Low": [make_box(50, 0, 610, 100), make_box(280, 0, 380, 700)],
        "High": [make_box(50, 600, 610, 700), make_box(280, 0, 380, 700)],
    }
    for family, contours in marks.items():
        (tmp_path / f"{family}.ttf").write_bytes(
            make_font(make_letters() | {"T": contours}, family)
        )
    fontnet.build(tmp_path, tmp_path / "all.fontnet", "AHLT", keep_all=True)
    fontnet.build(tmp_path, tmp_path / "some.fontnet", "AHL", keep_all=True)
    complete = fontnet.Collection(tmp_path / "all.fontnet")
    face = next(face for face in complete.faces.values() if face.family == "High")
    image = encode_coverage(render_line(complete, face.id, "HTLT"))
    result = fontnet.identify(image, tmp_path / "some.fontnet", "HTLT")
    assert [(match.family, match.aliases) for match in result.matches] == [
        ("High", []),
        ("Low", []),
    ]


def test_a_scaled_copy_has_the_same_design_and_another_weight_has_not(bundled, face_id_by_name):
    index = bundled.get_index(ThumbnailIndex)
    tables = index.load_thumbnails("age").values()

    def make_candidate(name, scale=1.0):
        row = index.face_ids.index(face_id_by_name(name))
        thumbnails = [table.pixels[table.shape_indices[row]] for table in tables]
        metrics = scale * np.array([table.metrics[row] for table in tables])
        return Candidate([row], "age", [], thumbnails, metrics)

    original, copy = make_candidate("Lato Regular"), make_candidate("Lato Regular", 0.9)
    assert (original.has_design_of(copy), original.looks_like(copy)) == (True, False)
    assert not original.has_design_of(make_candidate("Lato Bold"))


def test_a_notebook_display_escapes_text():
    line = IdentifiedLine(HOSTILE_NAME, [], False, [], 0, b"", "A", b"")
    assert "<img src=x" not in line._repr_html_()
    assert "&lt;img src=x" in line._repr_html_()
