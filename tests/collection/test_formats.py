"""Files of every released format open whole. Those in tests/formats were written by releases."""

import hashlib
import os
import re
import shutil
import sqlite3
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import fontnet
from benchmarks.faulty_build import read_contents
from fontnet.api.user_fonts import remove_faces, undo_removal
from fontnet.collection import database, schema, user_collections, writer
from fontnet.glyphs.coverage import Coverage
from tests.support.builds import execute_sql, get_ids_by_family, read_chars_by_family, write_file
from tests.support.fonts import make_font, make_letters

FORMATS = Path(__file__).parents[1] / "formats"
WORK_IDS = {"First": 144793402246932, "Second": 560081294973680}


def read_version(path):
    return execute_sql(path, "PRAGMA user_version")[0][0]


@pytest.fixture
def old_collections(tmp_path):
    """The format 1 data directory, with its paths and times changed as if it were made here."""
    shutil.copytree(FORMATS / "data-1", tmp_path, dirs_exist_ok=True)
    paths = {path.stem: path for path in tmp_path.rglob("*.fontnet")}
    for path in paths.values():
        for source_id, old_path in execute_sql(path, "SELECT id, path FROM source"):
            new_path = tmp_path.joinpath(*os.fsdecode(old_path).split("/")[3:])
            if new_path.exists():
                statement = "UPDATE source SET path = ?, modified = ? WHERE id = ?"
                modified = new_path.stat().st_mtime_ns
                execute_sql(path, statement, os.fsencode(new_path), modified, source_id)
    return paths


@pytest.mark.parametrize("version", range(1, schema.VERSION + 1))
def test_a_collection_of_each_format_opens_and_can_be_added_to(version, directory, tmp_path):
    path = Path(shutil.copy(FORMATS / f"collection-{version}.fontnet", tmp_path))
    assert read_version(path) == version
    collection = fontnet.Collection(path)
    ids = {face.name: face.id for face in collection.faces.values()}
    assert ids == {
        "Kept Regular": 203017960632414,
        "Kept Bold": 438921868057915,
        "drawn": 310969159134644,
    }
    expected_l = np.zeros((200, 200), bool)
    expected_l[:, 40:60] = expected_l[180:, 40:160] = True
    assert np.array_equal(collection.read_glyph(ids["Kept Regular"], "L"), expected_l)
    kerning = collection.read_kerning(ids["Kept Regular"])
    assert kerning.get_adjustment("H", "L") == pytest.approx(-0.05, abs=2e-4)
    assert collection.set_aside == {ids["Kept Bold"]: {"a test": "A"}}

    before = read_contents(path)
    write_file(directory / "a.ttf", make_font(make_letters()))
    assert fontnet.build(directory, path, keep_all=True).faces == 4
    assert read_version(path) == schema.VERSION
    assert {face: read_contents(path)[face] for face in before} == before


def test_reading_format_1_writes_nothing(old_collections, monkeypatch):
    connect = sqlite3.connect
    # Permissions would not stop root, which CI may be.
    monkeypatch.setattr(
        sqlite3, "connect", lambda name, **options: connect(re.sub("rwc?$", "ro", name), **options)
    )
    assert user_collections.list_names() == ["Work"]
    collection = fontnet.Collection(user_collections.get_collection_path("Work"))
    assert get_ids_by_family(collection) == WORK_IDS
    assert collection.face(WORK_IDS["First"]).coverage is None
    assert len(fontnet.find_faces(collection, wanted=fontnet.Wanted(covers="é"))) == 2
    assert set(collection.read_glyphs(WORK_IDS.values(), "Aé")[WORK_IDS["Second"]]) == {"A", "é"}
    with pytest.raises(fontnet.FontnetError, match=r"cannot write Work.fontnet: .* read-only"):
        collection.remove([WORK_IDS["First"]])


def test_format_1_keeps_its_ids_files_and_removals_through_writes(old_collections, tmp_path):
    collection = fontnet.add_text(old_collections["Work"], "é")
    assert (collection.chars, collection.built_chars) == ("AHLé", "AHL")
    collection = undo_removal(remove_faces(collection, [WORK_IDS["First"]]), [WORK_IDS["First"]])
    assert collection.read_font_file(WORK_IDS["First"]) is not None
    report = fontnet.build(tmp_path / "data/fonts", collection.path)
    assert (report.read, report.unchanged) == (0, 2)
    collection = collection.reload_if_changed()
    assert get_ids_by_family(collection) == WORK_IDS
    assert "".join(collection.face(WORK_IDS["First"]).coverage) == " AHLé"
    assert read_chars_by_family(collection.path) == {"First": "AHLé", "Second": "AHLé"}
    assert len(execute_sql(collection.path, "SELECT * FROM removed")) == 1


def test_a_face_that_format_1_misread_keeps_its_id(old_collections, tmp_path):
    path = old_collections["Downloads"]
    execute_sql(path, "UPDATE face SET id = 7, family = 'Mojibake'")
    fontnet.build(tmp_path / "Downloads", path)
    assert get_ids_by_family(fontnet.add_text(path, "é")) == {"Mirrored": 7}


def test_restorations_of_bundled_faces_are_kept(old_collections):
    [(face_id,)] = execute_sql(old_collections["bundled-changes"], "SELECT * FROM restored")
    collection = fontnet.Collection()
    assert collection.restored_ids == {collection.face(face_id).id}
    assert collection.restore(face_id, False).restored_ids == set()


def test_the_next_write_purges_unrelated_files_from_the_bytes(old_collections):
    path = old_collections["Downloads"]
    secrets = [b"medical-report", b"private-letter", hashlib.sha256(b"%PDF-1.4 private").digest()]
    assert all(secret in path.read_bytes() for secret in secrets)
    collection = fontnet.Collection(path)
    collection.restore(*collection.faces)
    assert not any(secret in path.read_bytes() for secret in secrets)
    assert read_chars_by_family(path) == {"Mirrored": "AHL"}


def test_every_field_of_a_face_round_trips_and_alias_ids_resolve(small, output):
    shutil.copy(small.path, output)
    face = replace(
        next(iter(small.faces.values())),
        coverage=Coverage.from_code_points([65, 66, 0x1F600]),
        glyph_count=9,
        fs_type=2,
        designer="A. Designer",
        category="slab",
        tags=("/Slab/Humanist", "/Expressive/Calm"),
        google_fonts_family="Block",
        borrows_letters=True,
        alias_ids=(5, 6),
    )
    writer.update_faces(output, [face])
    collection = fontnet.Collection(output)
    assert collection.face(face.id) == collection.face(6) == face
    assert collection.read_glyph(5, "A") == small.read_glyph(face.id, "A")
    assert collection.restore(5).restored_ids == {face.id}


def test_the_placeholder_byte_of_a_macos_fat_volume_is_an_empty_file(directory, output):
    write_file(directory / "a.ttf", make_font(make_letters()))
    output.write_bytes(b"x")
    with pytest.raises(fontnet.FontnetError, match="is not a fontnet collection"):
        fontnet.build(directory, output)
    output.write_bytes(b"S")
    assert fontnet.build(directory, output, keep_all=True).faces == 1


def test_no_statement_needs_a_newer_sqlite_than_python_does():
    newer_syntax = r"RETURNING \w|ON CONFLICT|sqlite_schema|pragma_\w+\(| OVER \(| FILTER \(|iif\("
    for path in Path(database.__file__).parent.glob("*.py"):
        source = path.read_text("utf-8").replace("RETURNING clause", "")
        assert re.findall(newer_syntax, source) == [], path.name
