"""Font identification on a directory of labelled posters or words.

    python -m benchmarks.accuracy.identification DIRECTORY [-c COLLECTION] [--ppocr DIRECTORY]

DIRECTORY holds labels.tsv, whose rows are a file name and its family; sibling families count as
one. scripts/synthesis/word_dataset.py adds the face id and the text. With those, a face that draws
the text identically also counts as right. With `--labels text`, the second column is the text.

The built-in engine is used unless `--ppocr` names a directory with PP-OCRv6's det/ and rec/.
"""

import argparse
import csv
import re
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from fontnet.api.collection import Collection
from fontnet.core.errors import FontnetError
from fontnet.glyphs.model import LETTERS_AND_DIGITS
from fontnet.identification.pipeline import identify_lines
from fontnet.identification.results import IdentifiedLine
from fontnet.identification.thumbnail_index import ThumbnailIndex
from fontnet.ocr.engine import load_builtin_engine, load_ppocr_engine
from scripts.synthesis.word_dataset import are_sibling_families, is_correct_face


def score_font(index: ThumbnailIndex, row: list[str], line: IdentifiedLine) -> dict[str, bool]:
    """Return the outcomes for the primary `line` of the image whose labels are `row`."""
    if len(row) > 2:
        hits = [is_correct_face(index.source, int(row[2]), m.id, row[3]) for m in line.matches[:5]]
    else:
        hits = [are_sibling_families(match.family, row[1]) for match in line.matches[:5]]
    return {
        "family first": hits[0],
        "among five": any(hits),
        "labelled family itself first": line.matches[0].family == row[1],
        "likely and right": line.likely_the_font and hits[0],
        "likely and wrong": line.likely_the_font and not hits[0],
    }


def fold_text(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("directory", type=Path)
    parser.add_argument("-c", "--collection", type=Path)
    parser.add_argument("--ppocr", type=Path)
    parser.add_argument("--labels", choices=["family", "text"], default="family")
    parser.add_argument("--sample", type=int, help="use this many images, evenly spaced")
    parser.add_argument(
        "--all-lines", action="store_true", help="time all lines, not only the first"
    )
    parser.add_argument("--give-text", action="store_true", help="pass the fourth column as text")
    parser.add_argument("--failures", action="store_true", help="list the images that are wrong")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    index = ThumbnailIndex(Collection(arguments.collection))
    index.load_thumbnails(filter(index.source.built_chars.__contains__, LETTERS_AND_DIGITS))
    engine = load_ppocr_engine(arguments.ppocr) if arguments.ppocr else load_builtin_engine()
    with (arguments.directory / "labels.tsv").open(encoding="utf-8", newline="") as labels:
        rows = [*csv.reader(labels, delimiter="\t", quoting=csv.QUOTE_NONE)]
    sample_size = min(arguments.sample or len(rows), len(rows))
    rows = [rows[position * len(rows) // sample_size] for position in range(sample_size)]
    counts, seconds = defaultdict[str, int](int), defaultdict[str, list[float]](list)
    for row in rows:
        image, start = (arguments.directory / row[0]).read_bytes(), time.perf_counter()
        lines = identify_lines(index, image, row[3] if arguments.give_text else None, engine=engine)
        try:
            primary = next(lines)
        except FontnetError as error:
            print(f"{row[0]} ({row[1]}): {error}")
            continue
        seconds["primary line"].append(time.perf_counter() - start)
        if arguments.all_lines:
            list(lines)
            seconds["all lines"].append(time.perf_counter() - start)
        if arguments.labels == "text":
            outcomes = {"read": fold_text(primary.text) == fold_text(row[1])}
        else:
            outcomes = score_font(index, row, primary)
        for name, outcome in outcomes.items():
            counts[name] += outcome
        if arguments.failures and not next(iter(outcomes.values())):
            print(f"{row[0]} ({row[1]}): {primary}")
    print(f"{len(rows)} images, {len(index.faces)} faces, {engine.name} engine")
    for name, count in counts.items():
        print(f"  {name}: {count / len(rows):.1%} ({count})")
    for name, values in seconds.items():
        print(f"  {name}: median {np.median(values):.2f} s, slowest {max(values):.2f} s")


if __name__ == "__main__":
    main()
