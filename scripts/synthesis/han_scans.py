"""Write two test sets of synthetic pen scans, one tidy and one fast, for `fontnet evaluate`.

    python -m scripts.synthesis.han_scans WORK_DIRECTORY OUTPUT_DIRECTORY [IMAGE_COUNT]

The images are thin, grey, grainy and tightly cropped. The characters are level 1 of GB 2312, and
the frequent ones, which have few strokes, are the most likely. They come from the synthesis that
the Han classifier is trained on, so they overstate its accuracy on real handwriting.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fontnet.models.han_classifier import read_han_classes
from scripts.synthesis.han_dataset import HanDataset, simulate_scan

_FREQUENCY_EXPONENT = 0.5


class Style(NamedTuple):
    speed_range: tuple[float, float]
    deformation: float
    font_fraction: float
    """The fraction that is drawn from held-out font glyphs instead of stroke templates."""


STYLES = {"tidy": Style((0.1, 0.6), 0.9, 0.2), "fast": Style((0.8, 1.4), 1.25, 0.2)}


def sample_scan(dataset: HanDataset, label: str, style: Style) -> NDArray[np.uint8]:
    """Return a grey image of `label`, dark on white and cropped to its ink."""
    rng = dataset.rng
    if dataset.has_glyph(label) and rng.random() < style.font_fraction:
        image = dataset.render_glyph(label, style.deformation)
    else:
        image = dataset.render_strokes(label, rng.uniform(*style.speed_range), style.deformation)
    coverage = simulate_scan(rng, image) * rng.uniform(0.4, 0.85)
    left, top, width, height = cv2.boundingRect((coverage > 0.05).view(np.uint8))
    return (255 - 255 * coverage[top : top + height, left : left + width]).astype(np.uint8)


def sample_labels(rng: np.random.Generator, count: int) -> list[str]:
    labels, frequencies = read_han_classes()
    is_level_1 = [b"\xb0" <= label.encode("gb2312", "ignore")[:1] <= b"\xd7" for label in labels]
    weights = 10 ** (_FREQUENCY_EXPONENT * frequencies.astype(float)) * is_level_1
    return [labels[index] for index in rng.choice(len(labels), count, p=weights / weights.sum())]


def main(work_directory: Path, output_directory: Path, image_count: int) -> None:
    dataset = HanDataset(work_directory, seed=100, held_out=True)
    for name, style in STYLES.items():
        directory, rows = output_directory / name, []
        directory.mkdir(parents=True, exist_ok=True)
        for index, label in enumerate(sample_labels(dataset.rng, image_count)):
            image = sample_scan(dataset, label, style)
            cv2.imencode(".png", image)[1].tofile(directory / f"{index:04}.png")
            rows.append(f"{index:04}.png\t{label}\n")
        (directory / "labels.tsv").write_text("".join(rows), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if len(sys.argv) > 3 else 600)
