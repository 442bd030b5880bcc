"""What a build stores, and how later builds add to it."""

import io
import json

import numpy as np
import pytest
from fontTools.ttLib import TTFont

import fontnet
from fontnet.glyphs.codec import decode_shapes
from tests.support.builds import (
    get_ids_by_family,
    read_chars_by_family,
    write_file,
)
from tests.support.fonts import encode_image, make_box, make_font, make_letters

GLYPH = np.tri(200, dtype=bool)


def test_names_kerning_and_metrics_round_trip(directory, output):
    write_file(
        directory / "a.ttf",
        make_font(make_letters(), kerning={"HL": -50}, weight=700, copyright="Mine"),
    )
    fontnet.build(directory, output, keep_all=True)
    collection = fontnet.Collection(output)
    (face,) = collection.faces.values()
    assert (face.name, face.declared.weight, face.credit) == ("Test Regular", 700, "Mine")
    assert collection.file_names == {face.id: "a.ttf"}
    assert collection.read_kerning(face.id).get_adjustment("H", "L") == pytest.approx(
        -0.05, abs=2e-4
    )
    assert collection.read_glyph(face.id, "L").metrics == pytest.approx(
        (0.05, 0, 0.47, 0.7, 0.7), abs=2e-4
    )


def test_building_again_adds_replaces_and_loses_nothing(directory, output):
    for name, stem in (("kept", 50), ("changed", 60), ("gone", 70), ("corrupt", 80)):
        write_file(directory / f"{name}.ttf", make_font(make_letters(stem), name))
    fontnet.build(directory, output, "AH", keep_all=True)
    first = fontnet.Collection(output)
    before = first.read_char_glyphs("A")
    write_file(directory / "changed.ttf", make_font(make_letters(65), "changed again"))
    write_file(directory / "corrupt.ttf", b"oops")
    (directory / "gone.ttf").unlink()
    report = fontnet.build(directory, output, "AH", keep_all=True)
    assert (report.read, report.unchanged, len(report.skipped)) == (1, 1, 1)
    fontnet.build(directory, output, "L", keep_all=True)
    assert read_chars_by_family(output) == {
        "kept": "AHL",
        "changed again": "AHL",
        "gone": "AH",
        "corrupt": "AH",
    }
    assert len(before.items() & first.reload_if_changed().read_char_glyphs("A").items()) == 3


def test_more_faces_than_a_block_holds(directory, output):
    glyphs = [
        np.tri(200, k=index - 3, dtype=bool) | GLYPH.T[::-1] & GLYPH[::-1, ::-1].T
        for index in range(300)
    ]
    for index, glyph in enumerate(glyphs):
        write_file(directory / f"{index}.png", encode_image(glyph))
    fontnet.build(directory, output, "A", keep_all=True)
    collection = fontnet.Collection(output)
    stored = {
        int(collection.face(i).family): glyph.shape
        for i, glyph in collection.read_char_glyphs("A").items()
    }
    assert np.array_equal(decode_shapes([stored[index] for index in range(300)]), glyphs)


def test_images_take_their_character_from_their_directory_and_their_face_from_their_stem(
    directory, output
):
    for name in ("A/one.png", "U+0061/one.png", "U+963F/two.png", "loose.png"):
        write_file(directory / name, encode_image(GLYPH))
    report = fontnet.build(directory, output, keep_all=True)
    assert read_chars_by_family(output) == {"one": "Aa", "two": "阿"}
    assert ["U+0041" in cause for _, cause in report.skipped] == [True]
    fontnet.build(directory, output, "B", keep_all=True)
    assert read_chars_by_family(output) == {"one": "Aa", "two": "阿", "loose": "B"}


def test_the_given_character_outranks_the_name_of_the_given_directory(directory, output):
    write_file(directory / "a/one.png", encode_image(GLYPH))
    fontnet.build(directory / "a", output, "A", keep_all=True)
    assert read_chars_by_family(output) == {"one": "A"}


def test_two_images_cannot_claim_one_glyph(directory, output):
    write_file(directory / "serif/1.png", encode_image(GLYPH))
    write_file(directory / "sans/1.png", encode_image(GLYPH.T))
    (skipped,) = fontnet.build(directory, output, "A", keep_all=True).skipped
    assert "is already the 'A' of '1'" in skipped.cause


def test_characters_are_added_on_demand_from_the_files_still_there(directory, output):
    han = {"永": [make_box(0, 0, 900, 90)]}
    for name, stem in (("one", 50), ("two", 60), ("gone", 70)):
        write_file(
            directory / f"{name}.ttf",
            make_font(make_letters(stem) | han, name, kerning={"HL": -50}),
        )
    write_file(directory / "han.ttf", make_font(han, "han"))
    fontnet.build(directory, output, "H", keep_all=True)
    (directory / "gone.ttf").unlink()
    collection = fontnet.add_text(output, "L永")
    assert read_chars_by_family(output) == {"one": "HL永", "two": "HL永", "gone": "H", "han": "永"}
    assert collection.read_kerning(collection.network("L").ids[0]).get_adjustment("H", "L") < -0.049
    with pytest.warns(UserWarning, match="1 of 4 faces could not be read"):
        fontnet.export(directory / "a.json", output, "A")
    assert len(json.loads((directory / "a.json").read_bytes())["nodes"]) == 2
    assert fontnet.build(directory, output, "H", keep_all=True).unchanged == 3


def test_a_removed_face_stays_out_until_its_file_is_named(directory, output):
    for name in ("kept", "removed"):
        write_file(directory / f"{name}.ttf", make_font(make_letters(), name))
    fontnet.build(directory, output, "A", keep_all=True)
    collection = fontnet.Collection(output)
    collection.remove(face.id for face in fontnet.find_faces(collection, "removed"))
    fontnet.build(directory, output, "H", keep_all=True)
    fontnet.add_text(output, "L")
    assert read_chars_by_family(output) == {"kept": "AHL"}
    fontnet.build(directory / "removed.ttf", output, "A", keep_all=True)
    fontnet.add_text(output, "L")
    assert read_chars_by_family(output) == {"kept": "AHL", "removed": "AHL"}


@pytest.mark.parametrize(
    ("font_chars", "expected"), [("АБжѣ", "АБж"), ("永国龘", "国永"), ("龘", "龘"), ("7Ж", "7Ж")]
)
def test_a_font_with_no_latin_letters_is_built_by_default(directory, output, font_chars, expected):
    shapes = {char: [make_box(0, 0, 300 + 50 * i, 700)] for i, char in enumerate(font_chars)}
    write_file(directory / "a.ttf", make_font(shapes, "Other"))
    write_file(directory / "b.ttf", make_font(make_letters() | shapes, "Latin"))
    fontnet.build(directory, output, keep_all=True)
    assert read_chars_by_family(output)["Other"] == expected
    assert read_chars_by_family(output)["Latin"].lstrip("7") == "AHL"
    assert fontnet.build(directory, output, keep_all=True).unchanged == 2
    assert len(fontnet.add_text(output, expected[-1]).read_char_glyphs(expected[-1])) == 2


def test_a_moved_directory_replaces_its_old_path(directory, output):
    for name in ("kept", "deleted", "removed"):
        write_file(directory / f"{name}.ttf", make_font(make_letters(), name))
    fontnet.build(directory, output, keep_all=True)
    ids = get_ids_by_family(collection := fontnet.Collection(output))
    collection.remove([ids["removed"]])
    moved = directory.rename(directory.with_name("moved"))
    fontnet.build(moved, output, keep_all=True)
    (moved / "deleted.ttf").unlink()
    fontnet.build(moved, output, keep_all=True, prune=True)
    assert list(fontnet.Collection(output).faces) == [ids["kept"]]
    fontnet.build(moved / "removed.ttf", output, keep_all=True)
    assert set(read_chars_by_family(output)) == {"kept", "removed"}


def test_a_font_that_maps_no_character_is_not_called_damaged(directory, output):
    font = TTFont(io.BytesIO(make_font(make_letters())))
    font["cmap"].tables = []
    font["post"].formatType = 3  # With glyph names, FreeType would guess a character map.
    font.save(directory / "empty.ttf")
    write_file(directory / "a.ttf", make_font(make_letters(), "Other"))
    report = fontnet.build(directory, output, keep_all=True)
    assert (report.skipped, len(report.without_chars)) == ([], 1)
