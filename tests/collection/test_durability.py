"""Kills, full disks, concurrent builds and damage lose nothing."""

import os
import random
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import pytest

import fontnet
from benchmarks.faulty_build import read_contents, run_faulty_build
from fontnet.collection.database import get_journal_path, is_missing_or_empty
from fontnet.ingest import batching
from tests.support.builds import execute_sql
from tests.support.fonts import make_font, make_letters

FONT_COUNT = 24
requires_posix = pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")


@pytest.fixture(scope="module")
def fonts(tmp_path_factory):
    directory = tmp_path_factory.mktemp("fonts")
    for index in range(FONT_COUNT):
        notice = f"{index}" * 2000  # So that the file grows with every face.
        letters = make_letters(40 + index)
        data = make_font(letters, f"F{index}", kerning={"HL": -index}, copyright=notice)
        (directory / f"{index:02}.ttf").write_bytes(data)
    return directory


@pytest.fixture
def expected(fonts, tmp_path):
    fontnet.build(fonts, tmp_path / "expected", keep_all=True)
    return read_contents(tmp_path / "expected")


def count_intact_faces(path, expected):
    contents = read_contents(path)
    assert all(expected[face] == stored for face, stored in contents.items())
    return len(contents)


@requires_posix
def test_a_killed_build_leaves_intact_faces_and_the_next_one_resumes(fonts, expected, output):
    rng, face_counts = random.Random(0), [0]
    for fault in ("write", "statement", "write", "statement"):
        size = output.stat().st_size if output.exists() else 0
        point = size + rng.randrange(5000, 9000) if fault == "write" else rng.randrange(230, 300)
        assert run_faulty_build(fonts, output, fault, point).returncode < 0
        assert fault != "write" or get_journal_path(output).exists()
        face_counts.append(count_intact_faces(output, expected))
    assert face_counts == sorted(face_counts)
    report = fontnet.build(fonts, output, keep_all=True)
    assert (report.unchanged, report.read) == (face_counts[-1], FONT_COUNT - face_counts[-1])
    assert 0 < report.unchanged < FONT_COUNT
    assert read_contents(output) == expected


@requires_posix
def test_a_full_disk_is_reported_in_one_line_and_loses_nothing(fonts, expected, output):
    result = run_faulty_build(fonts, output, "full", 150_000)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert f"cannot write {output.name}: the disk is full" in result.stderr
    assert 0 < count_intact_faces(output, expected) < FONT_COUNT
    fontnet.build(fonts, output, keep_all=True)
    assert read_contents(output) == expected


def test_two_builds_and_a_reader_run_concurrently(fonts, expected, output, monkeypatch):
    monkeypatch.setattr(batching, "_MAX_BATCH_FACES", 2)
    with ThreadPoolExecutor() as pool:
        builds = [pool.submit(fontnet.build, fonts, output, chars, True) for chars in ("AH", "HL")]
        while wait(builds, 0.02).not_done:
            if not is_missing_or_empty(output):
                collection = fontnet.Collection(output)
                assert collection.read_char_glyphs("H").keys() == collection.faces.keys()
    assert [build.result().faces for build in builds] == [FONT_COUNT] * 2
    assert {face: glyphs for face, (glyphs, _) in read_contents(output).items()} == {
        face: glyphs for face, (glyphs, _) in expected.items()
    }
    assert fontnet.Collection(output).find_unread_chars("AHL") == ""


def test_a_corrupt_block_is_detected_on_opening_and_nothing_is_written(fonts, small, tmp_path):
    data = bytearray(small.path.read_bytes())
    [(block,)] = execute_sql(small.path, "SELECT data FROM block LIMIT 1")
    data[data.index(block[:40]) + 30] ^= 1
    (path := tmp_path / "corrupt").write_bytes(data)
    for operation in (lambda: fontnet.Collection(path), lambda: fontnet.build(fonts, path)):
        with pytest.raises(fontnet.FontnetError, match="corrupt is damaged"):
            operation()
    assert path.read_bytes() == data


def test_a_mutated_collection_works_or_is_rejected_by_name(small, tmp_path):
    data, rng, messages = small.path.read_bytes(), random.Random(0), {}
    used_offsets = np.flatnonzero(np.frombuffer(data, np.uint8)).tolist()
    for index in range(150):
        mutated = bytearray(data)
        for offset in rng.sample(used_offsets, 2):
            mutated[offset] = rng.randrange(256)
        (path := tmp_path / f"{index}.fontnet").write_bytes(mutated)
        try:
            collection = fontnet.Collection(path)
            assert collection.file_names.keys() == collection.faces.keys()
            assert all(face.name and face.traits for face in collection.faces.values())
            assert len(read_contents(path)) == len(collection.faces)
            assert collection.find_unread_chars("é") in ("", "é")
        except fontnet.FontnetError as error:
            messages[path.name] = str(error)
        assert path.read_bytes() == mutated
    assert all(message.startswith(name) for name, message in messages.items())
    assert len(messages) > 60
