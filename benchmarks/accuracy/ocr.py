"""The accuracy of OCR on images of one word, ignoring case, accents and punctuation.

    python -m benchmarks.accuracy.ocr DIRECTORY [--ppocr MODEL_DIRECTORY] [--sample COUNT]

DIRECTORY holds the images and labels.tsv. The built-in engine is used unless --ppocr is given.
"""

import argparse
import time
import unicodedata
from pathlib import Path

from fontnet.imaging.decode import load_image
from fontnet.ocr.engine import OcrEngine, load_builtin_engine, load_ppocr_engine
from fontnet.ocr.lines import find_regions, read_region
from fontnet.recognition.labels_file import read_labels


def read_first_line(engine: OcrEngine, path: Path) -> str:
    pixels = load_image(path).pixels
    lines = (read_region(engine, pixels, region) for region in find_regions(engine, pixels))
    return next((line.text for line in lines if line), "")


def fold_text(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.lower())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--ppocr", type=Path)
    parser.add_argument("--sample", type=int)
    arguments = parser.parse_args()
    engine = load_ppocr_engine(arguments.ppocr) if arguments.ppocr else load_builtin_engine()
    rows = [*read_labels(arguments.directory / "labels.tsv")][: arguments.sample]
    correct_count, start_time = 0, time.perf_counter()
    for row in rows:
        text = read_first_line(engine, row.path)
        if fold_text(text) == fold_text(row.label):
            correct_count += 1
        else:
            print(f"{row.name}: {row.label!r} read as {text!r}")
    milliseconds = 1000 * (time.perf_counter() - start_time) / len(rows)
    print(
        f"{engine.name}: {correct_count / len(rows):.1%} of {len(rows)}, {milliseconds:.0f} ms each"
    )


if __name__ == "__main__":
    main()
