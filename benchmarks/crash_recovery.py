"""Builds killed at seeded points: between SQL statements, during a write, and by a full disk.

python -m benchmarks.crash_recovery [FAULT_COUNT [FONT_DIRECTORY...]]
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import fontnet
from benchmarks.faulty_build import Fault, read_contents, run_faulty_build
from benchmarks.fixtures import copy_font_sample
from benchmarks.measurement import describe_machine

FONT_COUNT = 24
FAULTS: tuple[Fault, ...] = ("statement", "write", "full")
MAX_STATEMENT_COUNT = 1200
MAX_GROWTH_BYTES = 250_000


def main(work_directory: Path, fault_count: int, font_directories: list[str]) -> None:
    fonts = copy_font_sample(font_directories, FONT_COUNT, work_directory / "fonts")
    fontnet.build(fonts, work_directory / "reference", keep_all=True)
    expected = read_contents(work_directory / "reference")
    rng, output = random.Random(0), work_directory / "output"
    fault_counts: Counter[str] = Counter()
    finished_count = previous_face_count = 0
    while fault_counts.total() < fault_count:
        fault, size = rng.choice(FAULTS), output.stat().st_size if output.exists() else 0
        if fault == "statement":
            point = rng.randrange(MAX_STATEMENT_COUNT)
        else:
            point = size + rng.randrange(1, MAX_GROWTH_BYTES)
        has_failed = run_faulty_build(fonts, output, fault, point).returncode != 0
        contents = read_contents(output)
        assert len(contents) >= previous_face_count
        assert all(expected[face] == stored for face, stored in contents.items())
        fault_counts[fault] += has_failed
        previous_face_count = len(contents)
        if not has_failed:
            assert contents == expected
            output.unlink()
            finished_count, previous_face_count = finished_count + 1, 0
    fontnet.build(fonts, output, keep_all=True)
    assert read_contents(output) == expected
    print(describe_machine())
    print(
        f"Intact after all {fault_count} faults: {fault_counts['statement']} kills at a statement,"
        f" {fault_counts['write']} during a write and {fault_counts['full']} full disks,"
        f" over {finished_count + 1} finished collections"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory), int(sys.argv[1]) if len(sys.argv) > 1 else 20, sys.argv[2:])
