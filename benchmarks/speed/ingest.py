"""Faces read per second, and the time that an unchanged directory takes. Both include start-up.

python -m benchmarks.speed.ingest [--sample FILE_COUNT] [DIRECTORY...]   default: installed fonts
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import fontnet
from benchmarks.fixtures import copy_font_sample
from benchmarks.measurement import describe_machine, measure_median_seconds

UNCHANGED_FILE_COUNT = 5000


def time_build(*arguments: object) -> float:
    start_time = time.perf_counter()
    command = [sys.executable, "-m", "fontnet", "build", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start_time


def main(work_directory: Path, directories: list[str], file_count: int) -> None:
    print(describe_machine())
    fonts = copy_font_sample(directories, file_count, work_directory / "fonts")
    smallest_font = min(fonts.iterdir(), key=lambda path: path.stat().st_size)
    time_build(min(fonts.iterdir()), "-o", work_directory / "warm-up")
    for name, options in (("default", []), ("with --keep-all", ["--keep-all"])):
        seconds = time_build(fonts, "-o", work_directory / name, *options)
        face_count = len(fontnet.Collection(work_directory / name).faces)
        rate = face_count / seconds
        print(f"{face_count:,} faces, 62 characters, {name}: {seconds:.1f} s, {rate:.0f} a second")

    (copies := work_directory / "copies").mkdir()
    for index in range(UNCHANGED_FILE_COUNT):
        (copies / f"{index}.ttf").hardlink_to(smallest_font)
    arguments = copies, "-o", work_directory / "default", "--chars", "-", "--keep-all"
    time_build(*arguments)
    seconds = measure_median_seconds(lambda: time_build(*arguments), 3)
    print(f"{UNCHANGED_FILE_COUNT:,} unchanged files, in that collection: {seconds:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", nargs="*")
    parser.add_argument("--sample", type=int, default=1500)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory), options.directories, options.sample)
