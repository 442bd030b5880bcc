"""Fonts that share a name, are replaced, are truncated, or are temporarily missing."""

import os
import shutil

import pytest

import fontnet
from fontnet.api.text_chars import can_add_text, describe_unread_faces
from tests.support.builds import get_ids_by_family, read_chars_by_family, write_file
from tests.support.fonts import make_box, make_font, make_letters


def make_font_with_sharp_s(width, family="Test", is_inked=True, **options):
    """The glyph count is large enough that a face's id does not depend on the ß."""
    padding = {chr(0x4E00 + index): [make_box(0, 0, 100, 100)] for index in range(200)}
    sharp_s = {"ß": [make_box(0, 0, width, 700)] if is_inked else []}
    return make_font(make_letters() | sharp_s | padding, family, **options)


def read_sharp_s_widths(path):
    glyphs = fontnet.Collection(path).read_char_glyphs("ß")
    return {face_id: round(glyph.metrics.right * 1000) for face_id, glyph in glyphs.items()}


def test_fonts_that_differ_only_outside_ascii_are_two_faces_with_stable_ids(directory, output):
    write_file(directory / "b.ttf", make_font_with_sharp_s(300))
    fontnet.build(directory, output, "Aß", keep_all=True)
    (first_id,) = read_sharp_s_widths(output)
    write_file(directory / "a.ttf", make_font_with_sharp_s(500))
    write_file(directory / "a.woff", make_font_with_sharp_s(500, flavor="woff"))
    fontnet.build(directory, output, "Aß", keep_all=True)
    widths = read_sharp_s_widths(output)
    assert (widths[first_id], sorted(widths.values())) == (300, [300, 500])
    for path in directory.iterdir():
        os.utime(path, (1, 1))
    fontnet.build(directory, output, "AHß", keep_all=True)
    assert read_sharp_s_widths(output) == widths
    assert {face.name for face in fontnet.Collection(output).faces.values()} == {
        "Test Regular (a.ttf)",
        "Test Regular (b.ttf)",
    }


def test_a_replaced_font_keeps_its_id_and_nothing_stale(directory, output):
    write_file(directory / "a.ttf", make_font_with_sharp_s(300, kerning={"HL": -50}))
    fontnet.build(directory, output, "HLß", keep_all=True)
    (face_id,) = read_sharp_s_widths(output)
    write_file(directory / "a.ttf", make_font_with_sharp_s(300, is_inked=False, copyright="New"))
    fontnet.build(directory, output, "H", keep_all=True)
    collection = fontnet.Collection(output)
    assert "".join(collection.read_face_glyphs(face_id)) == "HL"
    assert collection.read_kerning(face_id).get_adjustment("H", "L") == 0
    assert collection.face(face_id).credit == "New"


def test_a_mirror_keeps_its_faces_while_the_directory_is_empty(directory, tmp_path):
    for family in "ab":
        write_file(directory / f"{family}.ttf", make_font(make_letters(), family))
    mirror, _ = fontnet.build_folder(directory)
    directory.rename(tmp_path / "drive")
    directory.mkdir()
    _, report = fontnet.build_folder(directory)
    assert report.faces == 2
    assert [(file, "not mounted" in cause) for file, cause in report.skipped] == [
        (str(directory), True)
    ]
    (tmp_path / "drive/a.ttf").rename(directory / "a.ttf")
    assert fontnet.build_folder(directory)[1].unchanged == 1
    assert set(read_chars_by_family(mirror)) == {"a"}


def test_a_mirror_keeps_the_faces_of_an_unmounted_subdirectory(directory, monkeypatch):
    for name in ("a", "drive/b", "plain/c"):
        write_file(directory / f"{name}.ttf", make_font(make_letters(), name[-1]))
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: path == directory / "drive")
        mirror, _ = fontnet.build_folder(directory)
    (directory / "drive/b.ttf").unlink()
    (directory / "plain/c.ttf").unlink()
    for _ in range(2):
        fontnet.build_folder(directory)
        assert set(read_chars_by_family(mirror)) == {"a", "b"}


@pytest.mark.parametrize("fraction", [0, 0.1, 0.5, 0.7, 0.95])
def test_a_truncated_file_keeps_its_face(directory, fraction):
    data = make_font(make_letters(), "Cut")
    write_file(directory / "cut.ttf", data)
    mirror, _ = fontnet.build_folder(directory)
    expected = fontnet.Collection(mirror).faces
    write_file(directory / "cut.ttf", data[: int(len(data) * fraction)])
    _, report = fontnet.build_folder(directory)
    assert [file for file, _ in report.skipped] == [str(directory / "cut.ttf")]
    assert fontnet.Collection(mirror).faces == expected
    assert read_chars_by_family(mirror) == {"Cut": "AHL"}


def test_a_missing_directory_is_reported_and_read_when_it_returns(directory, output, tmp_path):
    for name in ("away/a", "b"):
        write_file(directory / f"{name}.ttf", make_font_with_sharp_s(300, name[-1]))
    write_file(directory / "away/c.ttf", make_font(make_letters(), "Lacks it"))
    fontnet.build(directory, output, "A", keep_all=True)
    (directory / "away").rename(tmp_path / "away")
    collection = fontnet.add_text(output, "ß")
    assert not can_add_text(collection, "ß")
    assert describe_unread_faces(collection, "ß").startswith("1 of 3 faces could not be read")
    (tmp_path / "away").rename(directory / "away")
    collection = fontnet.add_text(collection, "ß")
    assert len(collection.read_char_glyphs("ß")) == 2
    assert describe_unread_faces(collection, "ß") == ""


def test_a_broken_file_is_not_retried_until_it_changes(directory, output):
    write_file(directory / "a.ttf", make_font_with_sharp_s(300))
    fontnet.build(directory, output, "A", keep_all=True)
    write_file(directory / "a.ttf", b"broken")
    collection = fontnet.add_text(output, "ß")
    assert not can_add_text(collection, "ß")
    write_file(directory / "a.ttf", make_font_with_sharp_s(400))
    fontnet.add_text(collection, "ß")
    assert [*read_sharp_s_widths(output).values()] == [400]


def test_characters_added_for_a_text_are_not_built_chars_until_a_build_asks(directory, output):
    write_file(directory / "a.ttf", make_font_with_sharp_s(300))
    fontnet.build(directory, output, "A", keep_all=True)
    collection = fontnet.add_text(output, "Aß")
    assert (collection.chars, collection.built_chars) == ("Aß", "A")
    fontnet.build(directory, output, "ß", keep_all=True)
    assert collection.reload_if_changed().built_chars == "Aß"


def test_unbuilt_glyphs_are_read_from_the_font_files_without_writing(directory, output, tmp_path):
    for family, width in (("a", 300), ("b", 500)):
        write_file(directory / f"{family}.ttf", make_font_with_sharp_s(width, family))
    fontnet.build(directory, output, "A", keep_all=True)
    collection, before = fontnet.Collection(output), output.read_bytes()
    ids = get_ids_by_family(collection)
    original = shutil.copy(directory / "b.ttf", tmp_path)
    write_file(directory / "b.ttf", make_font_with_sharp_s(900, "Another"))
    glyphs = collection.read_glyphs(ids.values(), "AßЖ")
    assert (set(glyphs[ids["a"]]), set(glyphs[ids["b"]])) == ({"A", "ß"}, {"A"})
    assert collection.read_font_file(ids["b"]) is None
    shutil.copy(original, directory)
    assert collection.read_glyphs([ids["b"]], "ß")[ids["b"]]["ß"].metrics.right == pytest.approx(
        0.5
    )
    assert collection.read_font_file(ids["b"]).data == (directory / "b.ttf").read_bytes()
    assert output.read_bytes() == before
