"""Which files a build finds, in directories and zips."""

import os
import sys
import zipfile

import numpy as np
import pytest

import fontnet
from fontnet.api import building
from tests.support import font_formats
from tests.support.builds import (
    execute_sql,
    make_zip,
    read_chars_by_family,
    write_file,
)
from tests.support.fonts import encode_image, make_font, make_letters

GLYPH = np.tri(200, dtype=bool)


def test_a_zip_is_a_directory_and_a_font_found_twice_is_one_face(directory, output):
    write_file(directory / "a.ttf", make_font(make_letters(), "Twice"))
    with zipfile.ZipFile(directory / "more.zip", "w") as archive:
        archive.writestr("x/a.woff", make_font(make_letters(), "Twice", flavor="woff"))
        archive.writestr("x/b.ttf", make_font(make_letters(50), "Zipped"))
        archive.writestr("__MACOSX/x/._b.ttf", "junk")
    report = fontnet.build(directory, output, keep_all=True)
    assert (report.faces, report.skipped) == (2, [])
    assert set(read_chars_by_family(output)) == {"Twice", "Zipped"}


@pytest.mark.skipif(os.name == "nt", reason="making a link needs privileges")
def test_a_loop_of_links_is_walked_once(directory, output):
    write_file(directory / "a.ttf", make_font(make_letters()))
    (directory / "loop").symlink_to(directory)
    assert fontnet.build(directory, output, keep_all=True).read == 1


def test_zips_nest_have_any_name_and_hold_type_1_metrics(directory, output):
    inner = make_zip(
        {"é/OLD.PFB": font_formats.make_type_1(make_letters()), "é/OLD.AFM": font_formats.AFM}
    )
    too_deep = make_zip({"b.zip": make_zip({"c.zip": inner})})
    write_file(
        directory / "download",
        make_zip({"inner.ZIP": inner, "a.zip": too_deep, "x.bin": make_font(make_letters())}),
    )
    report = fontnet.build(directory, output, keep_all=True)
    collection = fontnet.Collection(output)
    assert read_chars_by_family(output) == {"Old": "AHL", "Test": "AHL"}
    assert (
        min(collection.read_kerning(face).get_adjustment("H", "L") for face in collection.faces)
        < -0.049
    )
    assert [cause for _, cause in report.skipped] == ["zips are opened only 3 deep"]
    assert fontnet.build(directory, output, keep_all=True).unchanged == 2


def test_an_unreadable_directory_is_named_and_a_mirror_keeps_its_faces(
    directory, output, monkeypatch
):
    for name in ("locked/a", "b", "c"):
        write_file(directory / f"{name}.ttf", make_font(make_letters(), name[-1]))
    mirror, _ = fontnet.build_folder(directory)
    write_file(output.with_name("elsewhere.ttf"), make_font(make_letters(), "added"))
    fontnet.build(output.with_name("elsewhere.ttf"), mirror)
    listdir = os.listdir

    def deny_locked(path):  # Permissions would not stop root, which CI may be.
        if os.fspath(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return listdir(path)

    monkeypatch.setattr(os, "listdir", deny_locked)
    (directory / "c.ttf").unlink()
    same_mirror, report = fontnet.build_folder(directory)
    assert (same_mirror, set(read_chars_by_family(mirror))) == (mirror, {"a", "b", "added"})
    assert report.skipped == [(str(directory / "locked"), "Permission denied")]
    assert fontnet.Collection(mirror).name == "fönts"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' names are always text")
def test_a_name_that_is_not_text_is_read_and_kept(directory, output):
    write_file(directory / os.fsdecode(b"caf\xe9.ttf"), make_font(make_letters()))
    fontnet.build(directory, output, keep_all=True)
    assert [*fontnet.Collection(output).file_names.values()] == ["caf\ufffd.ttf"]
    assert fontnet.build(directory, output, keep_all=True).unchanged == 1


def test_installed_fonts_are_built_without_the_images_among_them(directory, output, monkeypatch):
    write_file(directory / "A/a.ttf", make_font(make_letters(), "Installed"))
    write_file(directory / "A/sample.png", encode_image(GLYPH))
    monkeypatch.setattr(building, "find_system_fonts", lambda: [directory, directory / "A/a.ttf"])
    report = fontnet.build([], output, keep_all=True, system=True)
    assert (read_chars_by_family(output), report.read, report.skipped) == (
        {"Installed": "AHL"},
        1,
        [],
    )


def test_zip_members_may_have_utf8_names_without_the_flag(directory, output):
    # The placeholders have the lengths of the real names in UTF-8, and leave the flag unset.
    data = make_zip({"JJ/one.png": encode_image(GLYPH), "x/QQQ.ttf": make_font(make_letters())})
    data = data.replace(b"JJ/one", "Ж/one".encode()).replace(b"QQQ.ttf", "永.ttf".encode())
    write_file(directory / "a.zip", data)
    report = fontnet.build(directory, output, keep_all=True)
    assert (report.skipped, read_chars_by_family(output)) == ([], {"one": "Ж", "Test": "AHL"})
    assert set(fontnet.Collection(output).file_names.values()) == {"one.png", "永.ttf"}


@pytest.mark.parametrize("chars", [None, "A"])
def test_nothing_is_stored_about_unrelated_files(directory, output, chars):
    write_file(directory / "a.ttf", make_font(make_letters()))
    write_file(directory / "diagnosis.pdf", encode_image(GLYPH, "PDF"))
    write_file(directory / "diagnosis.ps", b"%!PS-Adobe-3.0")
    write_file(directory / "diagnosis.docx", make_zip({"word/document.xml": b"<private/>"}))
    report = fontnet.build(directory, output, chars, keep_all=True)
    assert (report.read, report.skipped) == (1, [])
    assert execute_sql(output, "SELECT name FROM source") == [("a.ttf",)]
    assert b"diagnosis" not in output.read_bytes()
