"""Uploaded font files stay for as long as a collection refers to them."""

import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fontnet
from benchmarks.faulty_build import read_contents
from fontnet.api import user_fonts
from fontnet.api.user_fonts import add_uploads, delete_collection, remove_faces, undo_removal
from fontnet.collection.user_collections import get_collection_path
from fontnet.core.paths import get_data_directory
from fontnet.ingest import trash
from tests.support import font_formats
from tests.support.builds import execute_sql, get_ids_by_family, read_chars_by_family, write_file
from tests.support.fonts import encode_image, make_box, make_font, make_letters


def make_named_font(family):
    shapes = make_letters() | {"é": [make_box(0, 0, 400, 500)]}
    return make_font(shapes, family, kerning={"HL": -50})


def write_upload(*families):
    upload_directory = get_data_directory() / "incoming" / secrets.token_hex(4)
    for family in families:
        write_file(upload_directory / f"{family}.ttf", make_named_font(family))
    return upload_directory


def upload(name, *families, **options):
    add_uploads(write_upload(*families), get_collection_path(name), **options)
    return fontnet.Collection(get_collection_path(name))


def remove_family(collection, family):
    return remove_faces(collection, [get_ids_by_family(collection)[family]])


def list_stored_files(subdirectory="fonts"):
    paths = (get_data_directory() / subdirectory).rglob("*")
    return sorted(path.name for path in paths if path.is_file())


def test_a_renamed_collection_keeps_its_files():
    upload("Work", "a", "b").path.rename(get_collection_path("Old"))
    remove_family(upload("Work", "c", "d"), "c")
    assert list_stored_files() == ["a.ttf", "b.ttf", "d.ttf"]
    delete_collection(get_collection_path("Work"))
    assert (list_stored_files(), list_stored_files("trash")) == (["a.ttf", "b.ttf"], [])
    assert len(fontnet.add_text(get_collection_path("Old"), "é").read_char_glyphs("é")) == 2


def test_deleting_a_renamed_collection_deletes_its_files():
    path = upload("Work", "a", "b").path.rename(get_collection_path("Old"))
    remove_family(fontnet.Collection(path), "a")
    assert (list_stored_files(), list_stored_files("removed-fonts")) == (["b.ttf"], ["a.ttf"])
    delete_collection(path)
    assert list_stored_files() == list_stored_files("removed-fonts") == []


def test_a_copy_elsewhere_regains_the_file_of_a_removed_face(output, monkeypatch):
    collection = upload("Work", "a", "b")
    shutil.copy(collection.path, output)
    remove_family(collection, "a")
    monkeypatch.setattr(trash, "RETENTION_SECONDS", -1)
    user_fonts.delete_orphaned_uploads()
    assert list_stored_files() == ["b.ttf"]
    assert len(fontnet.add_text(output, "é").read_char_glyphs("é")) == 2


def test_a_copy_elsewhere_that_was_opened_outlives_the_original(output):
    collection = upload("Work", "a", "b")
    copy = fontnet.Collection(shutil.copy(collection.path, output))
    remove_family(collection, "a")
    delete_collection(collection.path)
    assert all(map(copy.read_font_file, copy.faces))


def test_deleting_a_copy_keeps_the_files_of_an_original_that_was_moved(output):
    add_uploads(write_upload("a"), output)
    get_collection_path("Copy").parent.mkdir()
    shutil.copy(output, get_collection_path("Copy"))
    moved_path = output.rename(output.with_name("moved.fontnet"))
    delete_collection(get_collection_path("Copy"))
    assert len(fontnet.add_text(moved_path, "é").read_char_glyphs("é")) == 1


@pytest.mark.parametrize("copy_name", ["Copy.fontnet", "Work.backup"])
def test_a_copied_collection_keeps_its_files(copy_name):
    collection = upload("Work", "a", "b")
    shutil.copy(collection.path, collection.path.with_name(copy_name))
    remove_family(collection, "a")
    delete_collection(collection.path)
    assert list_stored_files() == ["a.ttf", "b.ttf"]


def test_an_unreadable_collection_protects_only_the_files_that_precede_it():
    collection = upload("Work", "a")
    newer_path = Path(shutil.copy(collection.path, get_collection_path("Newer")))
    execute_sql(newer_path, "PRAGMA user_version = 99")
    upload_directory = write_upload("b")
    write_file(upload_directory / "notes.txt", b"private")
    os.utime(upload_directory / "notes.txt", (0, newer_path.stat().st_mtime + 1))
    add_uploads(upload_directory, collection.path)
    remove_family(collection, "a")
    assert list_stored_files() == ["a.ttf", "b.ttf"]


def test_a_removal_leaves_the_files_of_an_upload_in_progress():
    collection = upload("Work", "a", "b")
    pending_removals = ["a"]

    def remove_during_upload(stage, done, total):
        if pending_removals:
            remove_family(collection, pending_removals.pop())
            user_fonts.delete_orphaned_uploads()

    upload("Work", "c", progress=remove_during_upload)
    assert list_stored_files() == ["b.ttf", "c.ttf"]
    assert set(read_chars_by_family(collection.path)) == {"b", "c"}


@pytest.mark.skipif(os.name == "nt", reason="making a link needs privileges")
@pytest.mark.parametrize("other_spelling", ["link", "../data"])
def test_the_data_directory_may_be_given_by_another_path(
    data_directory, other_spelling, monkeypatch
):
    upload("Work", "a", "b")
    (data_directory / "link").symlink_to(data_directory)
    monkeypatch.chdir(data_directory)
    monkeypatch.setenv("FONTNET_DATA", other_spelling)
    remove_family(upload("Work", "c"), "a")
    assert list_stored_files() == ["b.ttf", "c.ttf"]


KILLED_UPLOAD = """
import os, pathlib, sys
from fontnet.api.user_fonts import add_uploads
add_uploads(*map(pathlib.Path, sys.argv[1:]), lambda *progress: os._exit(9))
"""


def test_the_files_of_a_killed_upload_are_deleted():
    collection = upload("Work", "a")
    command = [sys.executable, "-c", KILLED_UPLOAD, write_upload("orphan"), collection.path]
    assert subprocess.run(command, check=False).returncode == 9
    assert "orphan.ttf" in list_stored_files()
    user_fonts.delete_orphaned_uploads()
    assert list_stored_files() == ["a.ttf"]


def test_undo_brings_back_faces_and_files_in_any_order():
    upload_directory = write_upload("kept")
    ttc = font_formats.make_ttc(make_named_font("first"), make_named_font("second"))
    write_file(upload_directory / "both.ttc", ttc)
    for char in "AB":
        write_file(upload_directory / char / "drawn.png", encode_image(np.tri(99, dtype=bool)))
    add_uploads(upload_directory, path := get_collection_path("Work"))
    collection, expected, expected_files = (
        fontnet.Collection(path),
        read_contents(path),
        list_stored_files(),
    )
    ids = get_ids_by_family(collection)
    for family in ("first", "second", "drawn"):
        collection = remove_faces(collection, [ids[family]])
    assert list_stored_files() == ["kept.ttf"]
    collection = undo_removal(collection, [ids["first"]])
    assert set(get_ids_by_family(collection)) == {"kept", "first"}
    assert collection.read_font_file(ids["first"]).font_index == 0
    removed_faces = user_fonts.list_removed_faces(collection)
    assert [face.id for face in removed_faces] == [ids["drawn"], ids["second"]]
    undone = undo_removal(collection, [ids["second"], ids["drawn"]])
    assert (read_contents(path), list_stored_files()) == (expected, expected_files)
    assert undone.read_font_file(ids["second"]).font_index == 1


def test_an_undone_face_gets_the_characters_added_since_and_needs_no_font_file(directory, output):
    for family in "abc":
        write_file(directory / f"{family}.ttf", make_named_font(family))
    fontnet.build(directory, output, "A", keep_all=True)
    ids = get_ids_by_family(collection := fontnet.Collection(output))
    collection = fontnet.add_text(remove_faces(collection, [ids["a"], ids["b"]]), "é")
    (directory / "b.ttf").unlink()
    fontnet.add_text(undo_removal(collection, [ids["a"], ids["b"]]), "é")
    assert read_chars_by_family(output) == {"a": "Aé", "b": "A", "c": "Aé"}


def test_the_trash_expires(monkeypatch):
    ids = get_ids_by_family(collection := upload("Work", "a", "b"))
    collection = remove_family(collection, "a")
    monkeypatch.setattr(trash, "RETENTION_SECONDS", -1)
    with pytest.raises(fontnet.NotFoundError, match="removed in the last day"):
        undo_removal(collection, [ids["a"]])
    assert list_stored_files("trash") == []


def test_an_unwritable_data_directory_is_reported(bundled, data_directory):
    data_directory.write_bytes(b"")  # Permissions would not stop root, which CI may be.
    with pytest.raises(fontnet.FontnetError, match="cannot write to fontnet's data directory"):
        fontnet.Collection().restore(next(iter(bundled.set_aside)))
    with pytest.raises(fontnet.FontnetError, match="cannot write to fontnet's data directory"):
        add_uploads(Path("missing"), get_collection_path("Work"))
