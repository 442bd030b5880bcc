"""Accuracy from one example, after EM, and amid clutter.

    python -m benchmarks.accuracy.recognition OMNIGLOT_DIRECTORY LABELS.tsv

OMNIGLOT_DIRECTORY contains Omniglot's alphabets. LABELS.tsv lists clean Han characters, to which
clutter is added.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import get_args

import cv2
import numpy as np
from numpy.random import Generator

import fontnet
from fontnet.core.options import Method
from fontnet.glyphs.model import find_ink_slices
from fontnet.imaging.binarize import Coverage, compute_darkness, extract_ink
from fontnet.imaging.decode import decode_image
from fontnet.recognition.classifier import Classifier
from fontnet.recognition.examples_file import TaughtExample, make_example
from fontnet.recognition.few_shot import FewShotModel
from fontnet.recognition.hypotheses import CharacterImage
from fontnet.recognition.labels_file import read_labels

CLUTTER_KINDS = ("none", "lines", "specks", "grid", "neighbours")
TRIAL_COUNT, CLASS_COUNT, WRITER_COUNT = 20, 20, 20
CLUTTERED_IMAGE_COUNT = 150
_IMAGE_SIZE, _MARGIN = 150, 25

type LabelledImages = list[tuple[str, Path]]


def generate_trials(omniglot_directory: Path, writer_count: int) -> Iterator[list[LabelledImages]]:
    """Yield, for each of `writer_count` writers, the same characters of one alphabet."""
    rng = np.random.default_rng(0)
    alphabets = sorted(path for path in omniglot_directory.iterdir() if path.is_dir())
    for trial in range(TRIAL_COUNT):
        directories = sorted(alphabets[trial % len(alphabets)].iterdir())
        characters = [sorted(directory.glob("*.png")) for directory in directories]
        indices = rng.permutation(len(characters))[:CLASS_COUNT]
        yield [
            [(str(index), characters[index][writer]) for index in indices]
            for writer in rng.permutation(WRITER_COUNT)[:writer_count]
        ]


def make_examples(*writers: LabelledImages) -> list[TaughtExample]:
    return [make_example(label, path) for images in writers for label, path in images]


def measure_accuracy(
    examples: Sequence[TaughtExample], queries: LabelledImages, method: Method
) -> float:
    classifier = Classifier(examples)
    return fmean(
        classifier.classify(path, None, method).candidates[0].char == label
        for label, path in queries
    )


def report_one_example(omniglot_directory: Path) -> None:
    methods = get_args(Method)
    accuracies = [
        [measure_accuracy(make_examples(taught), queries, method) for method in methods]
        for taught, queries in generate_trials(omniglot_directory, 2)
    ]
    for method, accuracy in zip(methods, np.mean(accuracies, axis=0), strict=True):
        print(f"20-way, one example, {method}: {accuracy:.1%} of {CLASS_COUNT * TRIAL_COUNT}")


def report_refinement(omniglot_directory: Path) -> None:
    """Match one example of each character, before and after EM on five more."""
    accuracies, log_likelihoods = [], []
    for first, *others, queries in generate_trials(omniglot_directory, 7):
        examples, training_examples = make_examples(first), make_examples(*others)
        models = FewShotModel(examples), FewShotModel(examples, None, training_examples)
        characters = [(label, CharacterImage(read_ink(path))) for label, path in queries]
        row = [
            fmean(
                model.rank_labels(ink, "structural", 1)[0].label == label
                for label, ink in characters
            )
            for model in models
        ]
        row.append(measure_accuracy(examples + training_examples, queries, "combined"))
        accuracies.append(row)
        refined = map(models[1].get_refined_matcher, range(len(examples)))
        log_likelihoods += [matcher.log_likelihoods for matcher in refined]
    before, after, six_examples = np.mean(accuracies, axis=0)
    print(f"EM on five more examples: {before:.1%} before, {after:.1%} after")
    print(f"log likelihood of a stroke, by step: {np.mean(log_likelihoods, axis=0).round(2)}")
    print(f"six examples, default method: {six_examples:.1%}", flush=True)


def read_ink(path: Path) -> Coverage:
    return extract_ink(compute_darkness(decode_image(path)))


def add_clutter(rng: Generator, ink: Coverage, neighbour_ink: Coverage, kind: str) -> bytes:
    """Return a PNG of `ink` with one of CLUTTER_KINDS."""
    size, content_size = _IMAGE_SIZE, (_IMAGE_SIZE - 2 * _MARGIN,) * 2
    content, neighbour = (
        cv2.resize(image[find_ink_slices(image >= 0.5)], content_size, interpolation=cv2.INTER_AREA)
        for image in (ink, neighbour_ink)
    )
    clutter, darkness = np.zeros((size, size), np.float32), rng.uniform(0.4, 1)
    if kind == "lines":
        for _ in range(rng.integers(1, 3)):
            start, end = rng.integers(15, size - 15, 2).tolist()
            ends = ((0, start), (size, end)) if darkness < 0.8 else ((start, 0), (end, size))
            cv2.line(clutter, ends[0], ends[1], darkness, int(rng.integers(1, 3)))
    elif kind == "specks":
        for x, y in rng.integers(0, size, (25, 2)).tolist():
            cv2.circle(clutter, (x, y), int(rng.integers(1, 3)), 1, -1)
    elif kind == "grid":
        low, middle, high = 8, size // 2, size - 8
        cv2.rectangle(clutter, (low, low), (high, high), darkness, 2)
        guide_lines = [
            ((low, middle), (high, middle)),
            ((middle, low), (middle, high)),
            ((low, low), (high, high)),
            ((low, high), (high, low)),
        ]
        for start, end in guide_lines[: rng.choice([2, 4])]:
            cv2.line(clutter, start, end, darkness, 1)
    elif kind == "neighbours":
        left_width, right_width = rng.integers(8, 18, 2)
        clutter[_MARGIN:-_MARGIN, :left_width] = neighbour[:, -left_width:]
        clutter[_MARGIN:-_MARGIN, -right_width:] = neighbour[:, :right_width]
    coverage = np.maximum(clutter, np.pad(content, _MARGIN))
    return cv2.imencode(".png", (255 - 255 * coverage).astype(np.uint8))[1].tobytes()


def report_clutter(labels_path: Path) -> None:
    rng, rows = np.random.default_rng(0), read_labels(labels_path)[:CLUTTERED_IMAGE_COUNT]
    inks = [read_ink(row.path) for row in rows]
    for kind in CLUTTER_KINDS:
        images = [
            (add_clutter(rng, inks[index], inks[index - 1], kind), row.label)
            for index, row in enumerate(rows)
        ]
        default, statistical = (
            fontnet.evaluate(images, "han", method=method) for method in ("combined", "statistical")
        )
        print(f"clutter, {kind}: {default.accuracy:.1%} in {default.milliseconds:.0f} ms")
        print(f"  by the network alone: {statistical.accuracy:.1%}", flush=True)


if __name__ == "__main__":
    report_one_example(Path(sys.argv[1]))
    report_refinement(Path(sys.argv[1]))
    report_clutter(Path(sys.argv[2]))
