"""Teaching characters: adding labelled images to an examples file, and editing that file."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

lazy from numpy.typing import ArrayLike

from fontnet.api.paths import expand_home
from fontnet.core.errors import FontnetError, NotFoundError
from fontnet.core.progress import ProgressCallback, ignore_progress
lazy from fontnet.api.collection import PathLike
lazy from fontnet.imaging.decode import ImageSource
lazy from fontnet.recognition.examples_file import (
    TaughtExample,
    add_examples,
    make_example,
    read_examples,
    relabel_example,
    remove_example,
    serialize_examples,
)
lazy from fontnet.recognition.labels_file import read_labels

type Labels = PathLike | Iterable[tuple[ImageSource, str]]
"""A labels file, or pairs of an image and its label."""
type _Image = ImageSource
"""Defers the import of the image decoder, which a field's annotation would trigger."""


class LabelledImage(NamedTuple):
    name: str
    image: _Image
    label: str


@dataclass
class LearnResult:
    labels: int
    """The number of distinct labels in the examples file."""
    samples: int
    """The number of examples in the file."""
    skipped: list[tuple[str, str]]
    """The name of each image that could not be used, and the error message."""


@dataclass
class ExampleSummary:
    id: str
    label: str
    png: bytes
    """The ink, black on white."""

    @classmethod
    def from_example(cls, example: TaughtExample) -> Self:
        return cls(example.id, example.label, example.png)


def learn(
    labels: Labels, output: PathLike, progress: ProgressCallback = ignore_progress
) -> LearnResult:
    """Add labelled images to an examples file, creating it if necessary.

    Parameters
    ----------
    labels
        A labels file, or pairs of an image and its label.
    output
        The examples file. Any other existing file is an error, and is left unchanged.
    progress
        Called with the stage, the steps done and the total.
    """
    path = expand_home(output)
    read_examples(path, missing_ok=True)  # Rejects another kind of file before the slow part.
    rows, examples, skipped = read_labelled_images(labels), [], []
    for index, (name, image, label) in enumerate(rows):
        progress("Learning", index, len(rows))
        try:
            examples.append(make_example(label, image))
        except FontnetError as error:
            skipped.append((name, str(error)))
    if not examples:
        cause = ": ".join(skipped[0]) if skipped else "none was given"
        raise FontnetError(f"no image could be used; {cause}")
    stored = add_examples(path, examples)
    return LearnResult(len({example.label for example in stored}), len(stored), skipped)


def read_labelled_images(labels: Labels) -> list[LabelledImage]:
    """List the images of a labels file, or of (image, label) pairs, each with a display name."""
    if isinstance(labels, str | os.PathLike):
        return [
            LabelledImage(row.name, row.path, row.label) for row in read_labels(expand_home(labels))
        ]
    return [
        LabelledImage(
            str(image) if isinstance(image, str | os.PathLike) else f"image {number}", image, label
        )
        for number, (image, label) in enumerate(labels, 1)
    ]


def list_examples(path: Path | None) -> list[ExampleSummary]:
    """List the examples in a file, oldest first. A missing file, or None, has none."""
    return [*map(ExampleSummary.from_example, _read_optional_examples(path))]


def export_examples(path: Path | None) -> bytes:
    """Return the contents of an examples file. A missing file, or None, has no examples."""
    return serialize_examples(_read_optional_examples(path))


def _read_optional_examples(path: Path | None) -> list[TaughtExample]:
    return read_examples(path, missing_ok=True) if path else []


def teach_example(
    path: Path, image: ImageSource, label: str, strokes: Sequence[ArrayLike] | None = None
) -> ExampleSummary:
    """Add one example to the file `path`. `strokes` are the pen's paths of [x, y] points."""
    example = make_example(label, image, strokes)
    add_examples(path, [example])
    return ExampleSummary.from_example(example)


def change_example_label(path: Path, example_id: str, label: str) -> ExampleSummary:
    """Give one example in the file `path` a new label, which also changes its id."""
    return ExampleSummary.from_example(relabel_example(path, example_id, label))


def delete_example(path: Path, example_id: str) -> None:
    """Remove one example from the file `path`."""
    if not remove_example(path, example_id):
        raise NotFoundError(f"no taught example has the id {example_id!r}")
