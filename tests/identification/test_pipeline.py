import cv2
import numpy as np
import pytest
from PIL import Image, ImageFilter

import fontnet
from fontnet.glyphs.codec import decode_shape, decode_shapes
from fontnet.identification import image_search, pipeline
from fontnet.identification.thumbnail_index import ThumbnailIndex
from tests.support import reference
from tests.support.fonts import encode_image, make_box, make_font, make_letters
from tests.support.images import colorize, encode_coverage, make_variants, render_line


def read_bitmap(collection, face_id, char):
    return decode_shape(collection.read_glyph(face_id, char).shape)


@pytest.mark.parametrize(
    ("name", "char"), [("Alegreya Regular", "g"), ("Nunito Bold", "R"), ("Cinzel Bold", "5")]
)
def test_a_blurred_letter_gives_its_character_and_family(bundled, face_id_by_name, name, char):
    face = bundled.face(face_id_by_name(name))
    sharp = Image.fromarray(np.uint8(~np.pad(read_bitmap(bundled, face.id, char), 40)) * 255)
    blurred = sharp.reduce(2).filter(ImageFilter.GaussianBlur(0.8))
    result = fontnet.identify(encode_image(blurred, "JPEG"), bundled)
    assert (result.text, result.matches[0].family) == (char, face.family)


def test_a_letter_is_ranked_by_exact_distance_and_no_family_fills_the_list(small):
    network = small.network("H")
    glyphs = decode_shapes(network.shapes[0])
    expected = dict(zip(network.ids, reference.compute_chamfer_matrix(glyphs)[3], strict=True))
    image = encode_image(glyphs[3])
    few, many = (fontnet.identify(image, small, "H", top).matches for top in (4, 50))
    assert [match.id for match in many] == sorted(expected, key=expected.get)
    assert [match.distance for match in many] == pytest.approx(sorted(expected.values()), abs=2e-3)
    assert [match.family for match in few].count("Block") == 2
    assert few[0].distance == 0


@pytest.mark.parametrize("text", ["g", "Garden"])
@pytest.mark.parametrize("variant", make_variants(np.eye(200, dtype=np.float32)))
def test_every_image_variant_gives_the_same_text_and_family(
    bundled, face_id_by_name, variant, text
):
    coverage = render_line(bundled, face_id_by_name("Alegreya Bold"), text, 160)
    result = fontnet.identify(make_variants(coverage)[variant](), bundled)
    assert (result.text, result.matches[0].family) == (text, "Alegreya")


@pytest.mark.parametrize(
    ("name", "text", "tracking"),
    [
        ("Nunito Bold", "Garden Road", 0),
        ("Alegreya Italic", "fridge", -0.04),
        ("Miama Nueva Regular", "Garden", 0),
        ("Cinzel Bold", "GARDEN", 0.2),
    ],
)
def test_a_tilted_line_gives_its_text_and_face(bundled, face_id_by_name, name, text, tracking):
    coverage = render_line(bundled, face_id_by_name(name), text, 56, tracking)
    level = Image.fromarray(colorize(coverage, (250, 230, 90), (30, 60, 120)))
    image = encode_image(level.rotate(7, Image.BICUBIC, True, fillcolor=(30, 60, 120)), "JPEG")
    for given_text in (None, text):
        result = fontnet.identify(image, bundled, given_text)
        assert (result.text, result.matches[0].name) == (text, name)
    distances = [match.distance for match in result.matches]
    assert distances == sorted(distances)
    assert max(np.unique([match.family for match in result.matches], return_counts=True)[1]) <= 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Nunito Bold", "SH"),
        ("Nunito Bold", "LT"),
        ("Nunito Bold", "UP"),
        ("Alegreya Italic", "bo"),
        ("Cinzel Bold", "DI"),
    ],
)
def test_two_letters_are_read_level_and_as_two(bundled, face_id_by_name, name, text):
    image = encode_coverage(render_line(bundled, face_id_by_name(name), text))
    result = fontnet.identify(image, bundled)
    assert (result.text, result.matches[0].name) == (text, name)


@pytest.mark.parametrize("margin", [0, 15])
def test_a_box_around_a_letter_is_ignored(bundled, face_id_by_name, margin):
    coverage = render_line(bundled, face_id_by_name("Lato Bold"), "2", 90)
    boxed = np.pad(np.pad(coverage, 3, constant_values=1), margin)
    result = fontnet.identify(encode_coverage(boxed), bundled)
    assert (result.text, result.matches[0].family) == ("2", "Lato")
    assert result.lines[0].polygon[0] == pytest.approx([48 + margin] * 2, abs=3)


def test_a_large_broken_letter_is_identified(bundled, face_id_by_name):
    coverage = render_line(bundled, face_id_by_name("Nunito Bold"), "R", 900)
    result = fontnet.identify(make_variants(coverage)["broken up"](), bundled)
    assert (result.text, result.matches[0].family) == ("R", "Nunito")


def test_a_sign_is_found_in_a_scene(bundled, face_id_by_name):
    blocks = np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8)
    scene = cv2.resize(blocks, (1600, 1200), interpolation=cv2.INTER_NEAREST)
    scene = cv2.GaussianBlur(scene, (0, 0), 2)
    for text, size, top in (("Garden", 130, 300), ("fridge", 30, 800)):
        coverage = render_line(bundled, face_id_by_name("Nunito Bold"), text, size)
        sign = colorize(coverage, (245, 245, 235), (20, 90, 50))
        scene[top : top + sign.shape[0], 500 : 500 + sign.shape[1]] = sign
    image = encode_image(scene, "JPEG")
    result = fontnet.identify(image, bundled)
    assert (result.text, result.matches[0].name) == ("Garden", "Nunito Bold")
    assert fontnet.identify(image, bundled, "fridge").matches[0].family == "Nunito"


def test_given_text_overrides_the_reading_and_may_hold_missing_characters(bundled, face_id_by_name):
    coverage = render_line(bundled, face_id_by_name("Alegreya Bold"), "Garden")
    cv2.line(coverage, (168, 44), (175, 36), 1, 3)
    cv2.circle(coverage, (coverage.shape[1] - 22, 72), 4, 1, -1)
    result = fontnet.identify(encode_coverage(coverage), bundled, "Gardėn.")
    assert (result.text, result.matches[0].name) == ("Gardėn.", "Alegreya Bold")
    with pytest.raises(fontnet.NotFoundError, match="Ж"):
        fontnet.identify(encode_coverage(coverage), bundled, "Жук")


def test_given_text_is_matched_in_a_region_that_cannot_be_read(
    bundled, face_id_by_name, monkeypatch
):
    coverage = render_line(bundled, face_id_by_name("Nunito Bold"), "1979")
    image, (height, width) = encode_coverage(coverage), coverage.shape
    for module in (image_search, pipeline):
        monkeypatch.setattr(module, "read_region", lambda *arguments: None)
    polygon = [[20, 20], [width - 20, 20], [width - 20, height - 20], [20, height - 20]]
    for result in (
        fontnet.identify(image, bundled, "1979"),
        pipeline.identify_region(bundled.get_index(ThumbnailIndex), image, polygon, "1979"),
    ):
        assert (result.text, result.matches[0].name) == ("1979", "Nunito Bold")


def test_letters_of_many_colours_are_matched_by_their_silhouette(bundled, face_id_by_name):
    coverage = render_line(bundled, face_id_by_name("Alegreya Black"), "Garden", 120)
    colours = np.array([(250, 215, 120), (120, 10, 10), (10, 10, 110), (150, 225, 250)])
    pixels = 255 + coverage[..., None] * (colours[np.arange(coverage.shape[1]) // 5 % 4] - 255)
    assert fontnet.identify(pixels.astype(np.uint8), bundled).matches[0].name == "Alegreya Black"


def test_identical_faces_are_listed_as_aliases(small):
    copy = next(face for face in small.faces.values() if face.family == "Block Copy")
    image = encode_coverage(render_line(small, copy.id, "HALL"))
    best, *others = fontnet.identify(image, small, "HALL").matches
    assert {best.name, *best.aliases} == {copy.name, "Block W0"}
    assert not {match.name for match in others} & set(best.aliases)


@pytest.mark.parametrize("name", ["Nunito Bold", "Alegreya Italic", "Cinzel Bold"])
def test_a_present_font_is_called_likely(bundled, face_id_by_name, name):
    image = encode_coverage(render_line(bundled, face_id_by_name(name), "Garden"), "JPEG")
    result = fontnet.identify(image, bundled)
    assert (result.matches[0].name, result.likely_the_font) == (name, True)


def test_an_absent_font_is_not_called_likely(bundled, face_id_by_name, small):
    image = encode_coverage(render_line(bundled, face_id_by_name("Cinzel Bold"), "HALL"))
    result = fontnet.identify(image, small)
    assert (result.text, result.likely_the_font) == ("HALL", False)


def test_characters_of_any_script_are_found(tmp_path):
    cross = [make_box(0, 300, 700, 400), make_box(300, 0, 400, 700)]
    (tmp_path / "a.ttf").write_bytes(make_font(make_letters() | {"十": cross}))
    fontnet.build(tmp_path, tmp_path / "c", "AHL十")
    collection = fontnet.Collection(tmp_path / "c")
    image = encode_image(read_bitmap(collection, *collection.faces, "十"))
    assert fontnet.identify(image, collection).text == "十"


def make_ring(stem):
    return [make_box(0, 0, 700, 700), make_box(stem, stem, 700 - stem, 700 - stem)[::-1]]


def test_given_text_searches_fonts_added_after_its_character_was_read(tmp_path):
    fonts, path = tmp_path / "fonts", tmp_path / "c.fontnet"
    fonts.mkdir()
    (fonts / "a.ttf").write_bytes(make_font(make_letters(60) | {"口": make_ring(60)}, "First"))
    fontnet.build(fonts, path, "AHL", keep_all=True)
    fontnet.add_text(fontnet.Collection(path), "口")
    (tmp_path / "b.ttf").write_bytes(make_font(make_letters(140) | {"口": make_ring(140)}, "Later"))
    fontnet.build(tmp_path / "b.ttf", path, keep_all=True)
    ring = np.pad(np.pad(np.zeros((120, 120), bool), 40, constant_values=True), 30)
    assert fontnet.identify(encode_image(ring), path, "口").matches[0].family == "Later"


def test_a_result_does_not_depend_on_earlier_queries(tmp_path):
    (tmp_path / "a.ttf").write_bytes(make_font(make_letters() | {"口": make_ring(140)}))
    path = tmp_path / "c.fontnet"
    fontnet.build(tmp_path / "a.ttf", path, "AHL", keep_all=True)
    image = encode_image(np.pad(np.pad(np.zeros((120, 120), bool), 40, constant_values=True), 30))
    expected, stored = fontnet.identify(image, path), path.read_bytes()
    assert fontnet.identify(image, path, "口").text == "口"
    assert path.read_bytes() == stored
    fontnet.add_text(fontnet.Collection(path), "口")
    assert fontnet.identify(image, path) == expected


@pytest.mark.parametrize("seed", range(12))
def test_any_ink_is_matched_as_the_given_letter(small, seed):
    rng = np.random.default_rng(seed)
    degenerate = [np.eye(2), np.eye(1, 3000), np.eye(3000, 2), np.eye(300), np.eye(9, 900)]
    noise = cv2.resize(rng.random(rng.integers(2, 30, 2)), rng.integers(3, 300, 2).tolist())
    image = encode_coverage(np.float32(degenerate[seed] if seed < len(degenerate) else noise))
    result = fontnet.identify(image, small, "H")
    assert (result.text, len(result.matches)) == ("H", 10)
    assert np.isfinite([match.distance for match in result.matches]).all()
