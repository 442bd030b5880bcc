import io

import numpy as np
import pytest
from fontTools.ttLib import TTCollection, TTFont, newTable
from fontTools.ttLib.tables._k_e_r_n import KernTable_format_0

from fontnet.core.errors import FontnetError
from fontnet.fonts.reader import read_font, read_font_glyphs
from fontnet.glyphs.codec import decode_shapes
from fontnet.glyphs.model import FontFile
from tests.support.fonts import (
    NOTDEF,
    make_box,
    make_builder,
    make_font,
    make_letters,
    make_variable_font,
    save_font,
)


def read_face(data, chars="AHL"):
    (parsed,) = read_font(data, chars, "fallback")
    return parsed


def get_bitmap(parsed, char):
    return decode_shapes([parsed.glyphs[char].shape])[0]


def test_a_glyph_is_cropped_scaled_and_centred():
    expected = np.zeros((200, 200), bool)
    expected[:, 40:60] = expected[180:, 40:160] = True
    parsed = read_face(make_font(make_letters(70)))
    assert np.array_equal(get_bitmap(parsed, "L"), expected)
    assert parsed.glyphs["L"].metrics == pytest.approx((0.05, 0, 0.47, 0.7, 0.7), abs=1e-4)
    assert parsed.face.space_advance == pytest.approx(0.3, abs=1e-4)


def test_a_wide_glyph_with_an_odd_height_rounds_its_offset_down():
    rows = np.flatnonzero(
        get_bitmap(read_face(make_font({"-": [make_box(0, 300, 800, 400)]}), "-"), "-").all(axis=1)
    )
    assert (rows[0], len(rows)) == (87, 25)


@pytest.mark.parametrize("font_format", [{"cff": True}, {"flavor": "woff"}, {"flavor": "woff2"}])
def test_every_container_gives_the_same_glyphs(font_format):
    plain, other = (
        read_face(make_font(make_letters(), kerning={"HL": -50}, **options))
        for options in ({}, font_format)
    )
    assert {c: g.shape for c, g in other.glyphs.items()} == {
        c: g.shape for c, g in plain.glyphs.items()
    }
    assert other.kerning.get_adjustment("H", "L") == -0.05


def test_each_member_of_a_font_collection_is_a_face():
    members, stream = TTCollection(), io.BytesIO()
    members.fonts = [
        TTFont(io.BytesIO(make_font(make_letters(stem), f"Stem {stem}"))) for stem in (50, 150)
    ]
    members.save(stream)
    for parsed, stem in zip(read_font(stream.getvalue(), "AHL", ""), (50, 150), strict=True):
        assert (parsed.face.family, parsed.glyphs) == (
            f"Stem {stem}",
            read_face(make_font(make_letters(stem))).glyphs,
        )


def test_each_named_instance_is_a_face():
    light, black = read_font(make_variable_font(), "AHL", "")
    assert [(r.face.name, r.face.declared.weight) for r in (light, black)] == [
        ("Vary Light", 300),
        ("Vary Black", 900),
    ]
    assert light.glyphs == read_face(make_font(make_letters(60))).glyphs
    assert black.glyphs == read_face(make_font(make_letters(200))).glyphs
    assert light.face.id != black.face.id


def test_a_character_that_is_missing_empty_or_a_copy_of_notdef_has_no_glyph():
    builder = make_builder(make_letters() | {"B": [], "C": NOTDEF})
    for table in builder.font["cmap"].tables:
        table.cmap[ord("D")] = ".notdef"
    assert set(read_face(save_font(builder), "ABCDE").glyphs) == {"A"}


def test_a_stray_point_does_not_stretch_the_box():
    anchored = {"L": [*make_letters()["L"], [(300, 950), (300, 951), (300, 950)]]}
    difference = get_bitmap(read_face(make_font(anchored)), "L") ^ get_bitmap(
        read_face(make_font(make_letters())), "L"
    )
    assert difference.mean() < 0.01


def test_a_symbol_encoded_font_gives_its_letters():
    builder = make_builder(
        {chr(0xF000 + ord(char)): shape for char, shape in make_letters().items()}
    )
    builder.font["cmap"].tables = [
        table for table in builder.font["cmap"].tables if table.platformID == 3
    ]
    builder.font["cmap"].tables[0].platEncID = 0
    assert read_face(save_font(builder)).glyphs == read_face(make_font(make_letters())).glyphs


def test_the_id_comes_from_the_face_and_not_from_its_container_or_the_characters_asked_for():
    face_id = read_face(make_font(make_letters())).face.id
    assert 0 < face_id < 10**15
    assert read_face(make_font(make_letters(), flavor="woff2"), "H").face.id == face_id
    assert (
        read_face(make_font(make_letters() | {"L": make_letters(101)["L"]}), "H").face.id != face_id
    )
    assert read_face(make_font(make_letters(), "Other")).face.id != face_id


def test_the_id_never_changes():
    assert read_face(make_font(make_letters())).face.id == 315930473917446


def test_kerning_is_read_for_every_pair_from_either_table():
    pairs = {"AA": 10, "AH": -20, "HA": -31, "LH": 40, "LL": -5}
    legacy = make_builder(make_letters())
    legacy.font["kern"], table = newTable("kern"), KernTable_format_0()
    table.coverage, table.kernTable = (
        1,
        {tuple(f"u{ord(c):04X}" for c in p): v for p, v in pairs.items()},
    )
    legacy.font["kern"].version, legacy.font["kern"].kernTables = 0, [table]
    for data in (make_font(make_letters(), kerning=pairs), save_font(legacy)):
        kerning = read_face(data).kerning
        actual = {a + b: round(1000 * kerning.get_adjustment(a, b)) for a in "AHL?" for b in "AHL?"}
        assert {pair: units for pair, units in actual.items() if units} == pairs


def test_names_and_notices_are_kept():
    terms = "Licensed under the SIL Open Font License"
    data = make_font(
        make_letters(), {"ja": "明朝"}, "Bold", copyright="© Someone", licenseDescription=terms
    )
    face = read_face(data).face
    assert (face.name, face.credit, face.terms, face.licence) == (
        "明朝 Bold",
        "© Someone",
        terms,
        "OFL-1.1",
    )


def test_glyphs_overrule_a_default_that_they_contradict_but_not_a_declared_weight():
    traits = read_face(make_font(make_letters(190, slant=0.25))).face.traits
    assert traits.weight > 800
    assert traits.slant == pytest.approx(14, abs=1)
    assert read_face(make_font(make_letters(190), weight=300)).face.traits.weight == 300


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b"plain words " * 9, "not a font"), (b"wOF2" + bytes(99), "damaged WOFF2")],
)
def test_what_is_no_font_is_rejected_with_the_cause(data, cause):
    with pytest.raises(FontnetError, match=cause):
        read_face(data)


def test_the_content_digest_covers_every_glyph_and_not_the_container():
    filler = {chr(0x400 + index): make_letters()["L"] for index in range(200)}
    original, edited = (make_letters() | filler | {"ß": make_letters(s)["H"]} for s in (80, 81))
    first, second = (read_face(make_font(shapes)).face for shapes in (original, edited))
    assert first.id == second.id
    assert first.content_digest != second.content_digest
    for options in ({"flavor": "woff"}, {"flavor": "woff2"}):
        assert read_face(make_font(original, **options)).face == first


def test_the_coverage_is_the_font_s_whatever_is_rendered():
    face = read_face(make_font(make_letters() | {"𠮷": NOTDEF[:1]}), "A").face
    assert ("".join(face.coverage), face.glyph_count) == (" AHL𠮷", 6)


def test_glyphs_can_be_read_from_one_instance():
    _, black = read_font(make_variable_font(), "AH", "")
    font_file = FontFile(make_variable_font(), black.font_index, black.coordinates)
    assert read_font_glyphs(font_file, "AHZ") == black.glyphs


def test_postscript_escapes_in_a_notice_are_resolved():
    data = make_font(make_letters(), copyright=r"Copyright \050c\051 \251 \(URW\\)")
    assert read_face(data).face.credit == "Copyright (c) © (URW)"


@pytest.mark.parametrize(
    ("family", "expected"), [("KpMath", True), ("Font Awesome 6", True), ("Mathilde", False)]
)
def test_icon_and_mathematics_fonts_are_flagged_by_name(family, expected):
    assert read_face(make_font(make_letters(), family)).face.borrows_letters == expected
