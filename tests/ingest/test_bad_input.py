"""Damaged, hostile and oversized input costs a build only the file at fault."""

import os
import random
import re
import subprocess
import sys
import zipfile
import zlib
from dataclasses import dataclass

import numpy as np
import pytest

import fontnet
from fontnet.core import limits
from fontnet.glyphs.codec import decode_shapes
from fontnet.ingest import parallel_reader
from fontnet.ingest.build import build_collection
from tests.support import font_formats
from tests.support.builds import (
    execute_sql,
    make_zip,
    read_chars_by_family,
    write_file,
)
from tests.support.fonts import encode_image, make_box, make_font, make_letters, make_variable_font

GLYPH = np.tri(200, dtype=bool)


def test_broken_files_are_named_with_their_cause_and_the_rest_are_built(directory, output):
    write_file(directory / "good.TTF", make_font(make_letters(), "Good"))
    write_file(directory / "deep/no-extension", make_font(make_letters(60), "Bare", cff=True))
    write_file(directory / "dash.ttf", make_font({"-": [make_box(0, 0, 900, 90)]}, "Dash"))
    for name, data in {
        "cut.ttf": make_font(make_letters())[:300],
        "empty.otf": b"",
        "bad.zip": b"PK",
        "bad.png": b"x",
    }.items():
        write_file(directory / name, data)
    for name in ("README.txt", "._good.ttf"):
        write_file(directory / name, b"not worth a word")
    report = fontnet.build(directory, output, keep_all=True)
    assert read_chars_by_family(output) == {"Good": "AHL", "Bare": "AHL"}
    assert (report.faces, report.read, len(report.without_chars)) == (2, 2, 1)
    causes = {file.removeprefix(f"{directory}{os.sep}"): cause for file, cause in report.skipped}
    assert sorted(causes) == ["bad.png", "bad.zip", "cut.ttf", "empty.otf"]
    assert causes["empty.otf"] == "the file is empty"


@dataclass(frozen=True)
class CrashingFilter:
    name: str = "crashing"
    probe_chars: str = ""

    def __call__(self, glyphs):
        return os._exit(1) if "B" in glyphs else {}


def test_a_font_that_kills_its_reader_is_the_only_one_skipped(directory, output):
    for index in range(11):
        write_file(directory / f"{index:02}.ttf", make_font(make_letters(50 + index)))
    write_file(directory / "05.ttf", make_font({"B": make_letters()["H"]}))
    report = build_collection([directory], output, None, CrashingFilter())
    assert report.faces == 10
    assert report.skipped == [(str(directory / "05.ttf"), "reading it crashed the font library")]


def test_nothing_to_build_writes_nothing(directory, output):
    with pytest.raises(fontnet.FontnetError, match="nothing to build"):
        fontnet.build(directory, output)
    with pytest.raises(fontnet.FontnetError, match="missing does not exist"):
        fontnet.build(directory / "missing", output)
    assert not output.exists()


@pytest.mark.parametrize(
    ("corrupt_file", "cause"),
    [
        (lambda path: path.write_text("My thesis. " * 99), "not a fontnet collection"),
        (lambda path: execute_sql(path, "PRAGMA application_id = 7"), "not a fontnet collection"),
        (
            lambda path: execute_sql(path, "PRAGMA user_version = 99"),
            "version 99, from a newer fontnet",
        ),
        (lambda path: path.write_bytes(path.read_bytes()[:6000]), "is damaged"),
    ],
)
def test_a_file_that_cannot_be_used_is_rejected_and_not_modified(
    directory, output, small, corrupt_file, cause
):
    write_file(directory / "a.ttf", make_font(make_letters()))
    output.write_bytes(small.path.read_bytes())
    corrupt_file(output)
    before = output.read_bytes()
    for operation in (lambda: fontnet.build(directory, output), lambda: fontnet.Collection(output)):
        with pytest.raises(fontnet.FontnetError, match=cause):
            operation()
    assert output.read_bytes() == before


def test_a_damaged_block_is_named(output, small):
    output.write_bytes(small.path.read_bytes())
    execute_sql(output, "UPDATE block SET data = substr(data, 1, 60)")
    with pytest.raises(fontnet.FontnetError, match="is damaged"):
        fontnet.Collection(output).network("A")


@dataclass(frozen=True)
class HangingFilter:
    name: str = "hanging"
    probe_chars: str = ""

    def __call__(self, glyphs):
        # A pattern that backtracks for ever holds the GIL, as a stuck rasteriser might.
        return re.match(r"(a+)+$", "a" * 99 + "b") if "B" in glyphs else {}


def test_a_font_that_hangs_its_reader_is_the_only_one_skipped(directory, output, monkeypatch):
    monkeypatch.setattr(parallel_reader, "FACE_TIMEOUT_SECONDS", 2)
    for index in range(5):
        write_file(directory / f"{index}.ttf", make_font(make_letters(50 + index)))
    write_file(directory / "2.ttf", make_font({"B": make_letters()["H"]}))
    report = build_collection([directory], output, "AB", HangingFilter())
    assert report.faces == 4
    assert report.skipped == [(str(directory / "2.ttf"), "reading it timed out after 2 s")]


def test_mutated_fonts_and_images_each_give_glyphs_or_one_line(directory, output):
    rng = random.Random(0)
    originals = {
        "ttf": [
            make_font(make_letters(), kerning={"HL": -9}),
            make_variable_font(),
            font_formats.make_sbix(),
            font_formats.make_cbdt(),
        ],
        "otf": [
            make_font(make_letters(), cff=True),
            font_formats.make_cff2(),
            font_formats.make_colr_font(1),
        ],
        "woff": [
            make_font(make_letters(), flavor="woff"),
            make_font(make_letters(), flavor="woff2"),
        ],
        "pfb": [font_formats.make_type_1(make_letters())],
        "dfont": [font_formats.make_dfont(make_font(make_letters()))],
        "bdf": [font_formats.make_bdf()],
        "png": [encode_image(GLYPH, kind) for kind in ("PNG", "JPEG", "GIF", "WEBP")],
        "zip": [make_zip({"a.ttf": make_font(make_letters())})],
    }
    count = 0
    for suffix, files in originals.items():
        for data in map(bytearray, 12 * files):
            for offset in rng.sample(range(len(data)), rng.choice([1, 3, 20])):
                data[offset] = rng.randrange(256)
            count += 1
            write_file(
                directory / f"{count}.{suffix}",
                data[: rng.choice([None, None, None, len(data) // 2])],
            )
    report = fontnet.build(directory, output, "L", keep_all=True)
    assert report.read + len(report.without_chars) + len(report.skipped) == count
    assert min(report.read, len(report.skipped)) > 20
    assert not [cause for _, cause in report.skipped if not cause or "\n" in cause]
    collection = fontnet.Collection(output)
    assert decode_shapes(collection.network("L").shapes[0]).any(axis=(1, 2)).all()


LIMITED_PROGRAM = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (450 * 10**6,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from fontnet.cli import main
main(sys.argv[1:])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the caps")
def test_input_over_a_limit_is_rejected_in_bounded_memory_and_time(directory, output):
    write_file(directory / "good.ttf", make_font(make_letters()))
    with (directory / "huge.ttf").open("wb") as sparse:
        sparse.truncate(limits.MAX_FONT_BYTES + 1)
    with zipfile.ZipFile(directory / "bomb.zip", "w") as archive:
        archive.writestr("a.ttf", b"x")
        archive.getinfo("a.ttf").file_size = limits.MAX_ZIP_BYTES + 1
    png = encode_image(GLYPH)
    header = b"IHDR" + 2 * (30_000).to_bytes(4) + png[24:29]
    write_file(
        directory / "vast.png", png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:]
    )
    command = [
        sys.executable,
        "-c",
        LIMITED_PROGRAM,
        "build",
        directory,
        "-o",
        output,
        "--keep-all",
    ]
    one_thread = os.environ | {"NUMBA_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    result = subprocess.run(command, env=one_thread, capture_output=True, text=True, check=True)
    assert [line.rpartition(": ")[2] for line in result.stderr.splitlines()] == [
        "it unpacks to more than 10 GB",
        "larger than 500 MB",
        "the image has more than 120 megapixels",
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_reader_cannot_allocate_all_memory(reader_pool):
    with pytest.raises(MemoryError):
        reader_pool.call(allocate_memory, limits.MAX_READER_MEMORY_BYTES, timeout=60)


def allocate_memory(size, reset_watchdog):
    return len(np.empty(size, np.uint8))
