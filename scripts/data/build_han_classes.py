"""List the Han classifier's classes, each with its frequency in Chinese and Japanese text.

    python -m scripts.data.build_han_classes WORK_DIRECTORY

The classes are the labels of the bundled stroke templates. The frequencies are derived from the
word lists of `wordfreq` (Robyn Speer; CC BY-SA 4.0), on the Zipf scale: log10 of the occurrences
in 10^9 characters.
"""

import gzip
import math
import subprocess
import sys
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgpack

from fontnet.models.han_classifier import CLASSES_PATH
from fontnet.strokes.bundled import load_bundled_templates

_JAPANESE_WEIGHT, _TRADITIONAL_WEIGHT = 0.3, 0.1
"""The amounts of Japanese and of traditional Chinese text, relative to simplified Chinese."""
_MAX_KANA_FREQUENCY = 4.5
"""Kana dominate Japanese text, but are seldom looked up."""
_HOMOGLYPHS = (
    "力カ",
    "口ロ",
    "工エ",
    "二ニ",
    "夕タ",
    "卜ト",
    "八ハ",
    "へヘ",
    "べベ",
    "ぺペ",
    "叱𠮟",
)
"""Pairs that are written alike. The second of each is made less frequent than the first."""


def read_wordfreq_data(work_directory: Path, name: str) -> Any:
    wheel_path = work_directory / "wordfreq-3.1.1-py3-none-any.whl"
    if not wheel_path.exists():
        command = [sys.executable, "-m", "pip", "download", "--no-deps", "wordfreq==3.1.1"]
        subprocess.run(command, cwd=work_directory, check=True)
    with zipfile.ZipFile(wheel_path) as wheel:
        data = gzip.decompress(wheel.read(f"wordfreq/data/{name}.msgpack.gz"))
    return msgpack.unpackb(data, strict_map_key=False)


def count_characters(work_directory: Path, language: str) -> dict[str, float]:
    """Return each character's fraction of the text in `language`."""
    counts: dict[str, float] = defaultdict(float)
    _, *buckets = read_wordfreq_data(work_directory, f"large_{language}")
    for centibels, words in enumerate(buckets):
        for char in "".join(words):
            counts[char] += 10 ** (-centibels / 100)
    total = sum(counts.values())
    return {char: count / total for char, count in counts.items()}


def compute_frequencies(work_directory: Path, labels: list[str]) -> dict[str, float]:
    chinese, japanese = (count_characters(work_directory, language) for language in ("zh", "ja"))
    simplified_forms = read_wordfreq_data(work_directory, "_chinese_mapping")
    frequencies = {}
    for char in labels:
        fraction = chinese.get(char, 0) + _JAPANESE_WEIGHT * japanese.get(char, 0)
        fraction += _TRADITIONAL_WEIGHT * chinese.get(simplified_forms.get(ord(char)), 0)
        frequencies[char] = math.log10(1 + 1e9 * fraction)
        if "\u3040" <= char <= "\u30ff":
            frequencies[char] = min(frequencies[char], _MAX_KANA_FREQUENCY)
    for first, second in map(tuple, _HOMOGLYPHS):
        frequencies[second] = min(frequencies[second], frequencies[first] - 1)
    return frequencies


def main(work_directory: Path) -> None:
    labels = [label for label in load_bundled_templates().labels if not label.isascii()]
    frequencies = compute_frequencies(work_directory, labels)
    rows = (f"{label}\t{frequency:.1f}\n" for label, frequency in frequencies.items())
    CLASSES_PATH.write_text("".join(rows), "utf-8", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
