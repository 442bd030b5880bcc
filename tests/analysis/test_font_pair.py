import io

import numpy as np
import ots
import pytest
from fontTools.ttLib import TTFont
from scipy.ndimage import label

import fontnet
from fontnet.fonts.reader import read_font
from fontnet.glyphs.codec import decode_shapes
from tests.support.fonts import make_builder, make_letters, save_font


@pytest.fixture(scope="module")
def pair(bundled, face_id_by_name):
    return fontnet.Pair(
        bundled, face_id_by_name("Alegreya Regular"), face_id_by_name("Nunito Bold")
    )


@pytest.fixture(scope="module")
def blended_font(pair):
    return pair.font(0.25, "Midway")


def test_the_difference_splits_the_ink_and_gives_the_network_s_distance(bundled, pair):
    actual = pair.difference("A")
    shared, first, second = decode_shapes([actual.shared, actual.source_only, actual.target_only])
    ends = decode_shapes([bundled.read_glyph(face.id, "A").shape for face in pair.faces])
    assert np.array_equal([shared | first, shared | second], ends)
    assert (
        np.float32(actual.distance) == bundled.network("A").matrix([f.id for f in pair.faces])[0, 1]
    )


def test_a_blend_moves_steadily_from_one_end_to_the_other_and_stays_in_one_piece(bundled, pair):
    ends = decode_shapes([bundled.read_glyph(face.id, "R").shape for face in pair.faces])
    blends = np.array([pair.between("R", share).field > 0 for share in np.linspace(0, 1, 5)])
    from_first, from_second = fontnet.chamfer_matrix(np.concatenate([ends, blends]))[:2, 2:]
    assert max(from_first[0], from_second[-1]) < 0.05
    assert (np.diff(from_first) > 0).all()
    assert (np.diff(from_second) < 0).all()
    assert [label(blend)[1] for blend in blends] == [1] * 5


def test_the_new_font_reads_back_with_its_shapes_spacing_and_both_licences(
    bundled, pair, blended_font
):
    (blended,) = read_font(blended_font, bundled.chars, "")
    assert (blended.face.name, len(blended.glyphs), blended.face.licence) == (
        "Midway Regular",
        len(set(bundled.chars) - set(pair.find_omitted_chars())),
        "OFL-1.1",
    )
    for parent in pair.faces:
        assert parent.credit in blended.face.credit
        assert parent.terms in blended.face.terms
    blend = pair.between("g", 0.25)
    assert (
        fontnet.chamfer_matrix([decode_shapes([blended.glyphs["g"].shape])[0], blend.field > 0])[
            0, 1
        ]
        < 0.1
    )
    assert blended.glyphs["g"].metrics == pytest.approx(blend.metrics, abs=0.01)
    kerning = np.dot(
        [0.75, 0.25],
        [bundled.read_kerning(face.id).get_adjustment("A", "V") for face in pair.faces],
    )
    assert blended.kerning.get_adjustment("A", "V") == pytest.approx(kerning, abs=1e-3)
    assert kerning < -0.02


@pytest.mark.parametrize("name", ["alegreya", "My Nunito Mix", "x" * 32, "bell\a"])
def test_the_new_font_needs_a_valid_name_of_its_own(pair, name):
    with pytest.raises(fontnet.FontnetError, match="name"):
        pair.font(0.5, name)


def make_pair(directory, fs_type=0, **names):
    for family, stem in (("First", 60), ("Second", 120)):
        shapes = make_letters(stem)
        builder = make_builder(
            shapes | dict.fromkeys("Ж" + family[0], shapes["L"]), family, **names
        )
        builder.font["OS/2"].fsType = fs_type if family == "Second" else 0
        (directory / f"{family}.ttf").write_bytes(save_font(builder))
    fontnet.build(directory, directory / "pair.fontnet", keep_all=True)
    collection = fontnet.Collection(directory / "pair.fontnet")
    return fontnet.Pair(collection, *collection.faces)


def test_a_reserved_font_name_is_rejected(tmp_path):
    pair = make_pair(tmp_path, copyright="© Adobe, with Reserved Font Name 'Source'.")
    for name in ("Source Mix", "MySourceMix", "source-2"):
        with pytest.raises(fontnet.FontnetError, match="'Source', a Reserved Font Name"):
            pair.font(0.5, name)
    assert (
        TTFont(io.BytesIO(pair.font(0.5, "Resourceful")))["name"].getDebugName(1) == "Resourceful"
    )


def test_a_parent_with_a_restricted_fs_type_is_rejected(tmp_path):
    with pytest.raises(fontnet.FontnetError, match="Second Regular has a restricted licence"):
        make_pair(tmp_path, fs_type=2).font()


def test_embedding_limits_are_inherited_and_postscript_names_are_distinct(tmp_path):
    pair = make_pair(tmp_path, fs_type=4)
    names = ("明朝 2", "黒体 2", "Mix", "Mïx", "Mx")
    fonts = [TTFont(io.BytesIO(pair.font(0.5, name))) for name in names]
    postscript_names = {font["name"].getDebugName(6) for font in fonts}
    assert len(postscript_names) == len(names)
    assert all(name.isascii() for name in postscript_names)
    assert fonts[0]["OS/2"].fsType == 4


def test_the_new_font_declares_its_heights_and_underline(pair, blended_font):
    font = TTFont(io.BytesIO(blended_font))
    for value, char in ((font["OS/2"].sxHeight, "x"), (font["OS/2"].sCapHeight, "H")):
        assert value / 2048 == pytest.approx(pair.between(char, 0.25).metrics.top, abs=1e-3)
    assert font["post"].underlinePosition == -205
    assert 80 < font["post"].underlineThickness == font["OS/2"].yStrikeoutSize < 200


def test_the_new_font_passes_the_opentype_sanitizer(blended_font, tmp_path):
    (tmp_path / "blend.ttf").write_bytes(blended_font)
    result = ots.sanitize(tmp_path / "blend.ttf", capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_unbuilt_characters_are_read_from_the_files_and_the_rest_are_listed(tmp_path):
    pair = make_pair(tmp_path)
    font = TTFont(io.BytesIO(pair.font()))
    assert "".join(map(chr, font.getBestCmap())) == " AHL\xa0Ж"
    assert pair.find_omitted_chars() == "FS"
    assert font["name"].getDebugName(10).endswith("Omitted: FS")
