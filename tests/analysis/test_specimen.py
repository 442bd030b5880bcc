import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from fontTools.pens.areaPen import AreaPen
from fontTools.svgLib.path import parse_path

import fontnet
from fontnet.analysis.specimen import Typesetter
from tests.support import font_formats
from tests.support.fonts import (
    HOSTILE_NAME,
    make_box,
    make_builder,
    make_font,
    make_letters,
    make_variable_font,
    save_font,
)

BEH, KA, VOWEL_I, ACUTE = "\u0628", "\u0915", "\u093f", "\u0301"
LIGATURE, INITIAL_BEH = "\ue000", "\ue001"
# Each of these is a box whose width identifies it.
WIDTHS = {char: 100 + 10 * i for i, char in enumerate(BEH + KA + VOWEL_I + ACUTE + "\ue000\ue001")}
FEATURES = """
languagesystem DFLT dflt; languagesystem latn dflt; languagesystem arab dflt;
languagesystem dev2 dflt;
markClass u0301 <anchor 0 0> @TOP;
feature liga { sub u004C u004C by uE000; } liga;
feature init { sub u0628 by uE001; } init;
feature kern { pos u0048 u004C -50; } kern;
feature mark { pos base u0048 <anchor 300 750> mark @TOP; } mark;
"""


def build_collection(directory, fonts):
    (directory / "fonts").mkdir()
    for name, data in fonts.items():
        (directory / "fonts" / name).write_bytes(data)
    fontnet.build(directory / "fonts", directory / "fonts.fontnet", chars="AHL", keep_all=True)
    return fontnet.Collection(directory / "fonts.fontnet")


def make_shaping_font():
    boxes = {char: [make_box(0, 0, width, 100)] for char, width in WIDTHS.items()}
    builder = make_builder(make_letters() | boxes | {"B": []}, HOSTILE_NAME)
    builder.addOpenTypeFeatures(FEATURES)
    return save_font(builder)


@pytest.fixture(scope="module")
def typeset(tmp_path_factory):
    directory = tmp_path_factory.mktemp("specimens")
    collection = build_collection(directory, {"a.ttf": make_shaping_font()})
    typesetter, (face_id,) = Typesetter(collection), collection.faces
    return lambda text, width=None: typesetter.typeset_face(face_id, text, width)


def measure_area(path):
    pen = AreaPen()
    parse_path(path, pen)
    return abs(pen.value)


def identify_boxes(specimen):
    chars = {width * 100: char for char, width in WIDTHS.items()}
    areas = [measure_area(specimen.outlines[index]) for index, _, _ in specimen.glyphs]
    return "".join(chars.get(area, "?") for area in areas)


def test_a_font_file_gives_kerning_ligatures_and_marks(typeset):
    assert [x for _, x, _ in typeset("HL A").glyphs] == [0, 650, 1650]
    assert identify_boxes(typeset("LL")) == LIGATURE
    assert typeset("H" + ACUTE).glyphs == [(0, 0, 0), (1, 300, -750)]
    assert typeset("Á").lacks == ""


def test_arabic_joins_from_the_right_and_devanagari_is_reordered(typeset):
    arabic = typeset(f"{BEH}{BEH} A")
    assert (identify_boxes(arabic), arabic.rtl) == ("?" + BEH + INITIAL_BEH, True)
    assert identify_boxes(typeset(f"A {KA}{VOWEL_I}")) == "?" + VOWEL_I + KA


def test_a_paragraph_wraps_and_its_box_contains_every_line(typeset):
    specimen = typeset("AH AH AH", 3.2)
    assert [y for _, _, y in specimen.glyphs] == [0, 0, 0, 0, 1350, 1350]
    assert specimen.box == (0, -700, 3100, 1350)
    assert typeset(BEH, 3).glyphs == [(0, 2300, 0)]


def test_unmapped_and_blank_characters_are_reported_and_drawn_as_boxes(typeset):
    specimen = typeset("AZ\u200d\tB\ud800")
    assert (specimen.lacks, specimen.not_stored) == ("ZB", "")
    assert [index for index, _, _ in specimen.glyphs] == [0, 1, 1]
    texts = [element.text for element in ElementTree.fromstring(specimen.to_svg()).iter()]
    assert "The font lacks Z B." in texts


@pytest.mark.parametrize(("text", "width"), [("A" * 1001, None), ("A", 0), ("A", float("nan"))])
def test_a_long_text_or_an_invalid_width_is_rejected(typeset, text, width):
    with pytest.raises(fontnet.FontnetError, match=r"1000 characters|width must"):
        typeset(text, width)


def test_empty_text_draws_nothing(typeset):
    assert (typeset("").glyphs, typeset("", 5).box) == ([], (0, 0, 0, 0))


def test_without_its_file_a_face_is_set_from_stored_glyphs_and_says_what_is_not_stored(tmp_path):
    collection = build_collection(tmp_path, {"a.ttf": make_shaping_font()})
    typesetter, (face_id,) = Typesetter(collection), collection.faces
    shutil.move(tmp_path / "fonts", tmp_path / "away")
    stored = typesetter.typeset_face(face_id, f"HL Z{KA}")
    assert (stored.lacks, stored.not_stored) == ("Z", KA)
    assert [x for _, x, _ in stored.glyphs] == [0, 650, 1650, 2250]
    assert measure_area(stored.outlines[1]) == pytest.approx(100 * 700 + 320 * 100, rel=0.03)
    shutil.move(tmp_path / "away", tmp_path / "fonts")
    assert typesetter.typeset_face(face_id, KA).not_stored == ""


@pytest.fixture(scope="module")
def formats(tmp_path_factory):
    fonts = {
        "variable": make_variable_font(),
        "WOFF2": make_font(make_letters(70), "Packed", cff=True, flavor="woff2"),
        "Type 1": font_formats.make_type_1(make_letters(70)),
        "Mac Roman": font_formats.make_legacy_cmap_font(1, 0, {"L": 76}),
        "COLR": font_formats.make_colr_font(0),
        "BDF": font_formats.make_bdf(),
    }
    collection = build_collection(tmp_path_factory.mktemp("formats"), fonts)
    specimens = Typesetter(collection).typeset_faces(list(collection.faces), "L LZ")
    return lambda name: [item for item in specimens if collection.file_names[item.id] == name]


def test_each_instance_of_a_variable_font_has_its_own_outlines(formats):
    areas = [measure_area(specimen.outlines[0]) for specimen in formats("variable")]
    assert sorted(areas) == [60 * (700 + 420), 200 * (700 + 420)]


@pytest.mark.parametrize("name", ["WOFF2", "Type 1", "Mac Roman", "COLR", "BDF"])
def test_every_format_is_set_from_its_file(formats, name):
    (specimen,) = formats(name)
    assert (specimen.lacks, [index for index, _, _ in specimen.glyphs]) == ("Z", [0, 0, 1])
    assert measure_area(specimen.outlines[0]) == pytest.approx(76000, rel=0.05)
    assert np.diff([x for _, x, _ in specimen.glyphs]) == pytest.approx([970, 700], abs=40)
