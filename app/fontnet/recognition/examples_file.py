"""The file of taught examples, which docs/formats.md specifies.

It stores only the user's input, so that any later model can learn from it.
"""

import base64
import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

lazy import cv2
lazy import numpy as np
lazy from filelock import FileLock
lazy from numpy.typing import ArrayLike

from fontnet.core.atomic_write import write_atomically
from fontnet.core.errors import FontnetError, NotFoundError, TooLargeError
from fontnet.core.limits import MAX_DRAWING_POINTS, MAX_DRAWING_STROKES, MAX_TEXT_LENGTH
lazy from fontnet.imaging.binarize import Coverage, compute_darkness, extract_ink
lazy from fontnet.imaging.decode import ImageSource, decode_image
lazy from fontnet.imaging.resample import resize_image

FORMAT_NAME, FORMAT_VERSION = "fontnet examples", 1
_FORMAT_PATTERN = re.compile(rf'\s*\{{.*"format"\s*:\s*"{FORMAT_NAME}"', re.DOTALL)
_SIGNATURE_BYTES = 4096
_MAX_IMAGE_SIDE = 512
_MAX_COORDINATE = 1e6

type PenStrokes = list[list[list[float]]]
"""Strokes, each a list of [x, y] points."""


class TaughtExample(NamedTuple):
    label: str
    png: bytes
    """The ink, black on white."""
    strokes: PenStrokes | None = None
    """The pen's paths, if the example was drawn."""

    @property
    def id(self) -> str:
        return hashlib.sha256(self.label.encode() + b"\0" + self.png).hexdigest()[:16]

    def decode_coverage(self) -> Coverage:
        buffer = np.frombuffer(self.png, np.uint8)
        grey = cv2.imdecode(buffer, cv2.IMREAD_GRAYSCALE) if self.png else None
        if grey is None or grey.min() == 255:
            raise FontnetError(f"the stored ink of {self.label!r} is damaged")
        return (255 - grey.astype(np.float32)) / np.float32(255)


def make_example(
    label: str, image: ImageSource, strokes: Sequence[ArrayLike] | None = None
) -> TaughtExample:
    """Validate `label` and `strokes`, and reduce `image` to its ink."""
    label = _normalize_label(label)
    coverage = extract_ink(compute_darkness(decode_image(image)))
    if (scale := _MAX_IMAGE_SIDE / max(coverage.shape)) < 1:
        coverage = resize_image(coverage, coverage.shape[1] * scale, coverage.shape[0] * scale)
    grey = (255 - 255 * coverage / coverage.max()).round().astype(np.uint8)
    return TaughtExample(label, cv2.imencode(".png", grey)[1].tobytes(), _validate_strokes(strokes))


def is_examples_file(path: Path) -> bool:
    """Return whether `path` starts like an examples file of any version, even a damaged one."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        head = stream.read(_SIGNATURE_BYTES)
    return bool(_FORMAT_PATTERN.match(head.decode(json.detect_encoding(head), "ignore")))


def read_examples(path: Path, missing_ok: bool = False) -> list[TaughtExample]:
    """Return the examples, oldest first. An empty file has none, as has an allowed missing one."""
    try:
        if (missing_ok and not path.exists()) or not (data := path.read_bytes()):
            return []
        document = json.loads(data)
        if document["format"] != FORMAT_NAME:
            raise KeyError("format")
        if document["version"] <= FORMAT_VERSION:
            return [*map(_parse_example, document["samples"])]
    except OSError as error:
        raise FontnetError(f"cannot read {path.name}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise FontnetError(f"{path.name} is not a fontnet examples file, or is damaged") from error
    raise FontnetError(f"{path.name} is from a newer fontnet; upgrade to open it")


def serialize_examples(examples: Iterable[TaughtExample]) -> bytes:
    rows = [
        {"label": label, "ink": base64.b64encode(png).decode(), "strokes": strokes}
        for label, png, strokes in examples
    ]
    return json.dumps({"format": FORMAT_NAME, "version": FORMAT_VERSION, "samples": rows}).encode()


def add_examples(path: Path, examples: Iterable[TaughtExample]) -> list[TaughtExample]:
    """Append `examples`, and return all that the file then contains.

    An image that is already in the file, or is repeated in `examples`, gets its last label.
    """
    new_by_png = {example.png: example for example in examples}
    with _edit_examples(path) as stored:
        stored[:] = [example for example in stored if example.png not in new_by_png]
        stored += new_by_png.values()
    return stored


def remove_example(path: Path, example_id: str) -> bool:
    """Remove an example, and return whether it was in the file."""
    with _edit_examples(path) as stored:
        original_count = len(stored)
        stored[:] = [example for example in stored if example.id != example_id]
    return len(stored) < original_count


def relabel_example(path: Path, example_id: str, label: str) -> TaughtExample:
    """Change the label of one example, and return the example, which has a new id."""
    label = _normalize_label(label)
    with _edit_examples(path) as stored:
        ids = [example.id for example in stored]
        if example_id not in ids:
            raise NotFoundError(f"no example has the id {example_id!r}")
        index = ids.index(example_id)
        stored[index] = relabelled = stored[index]._replace(label=label)
    return relabelled


def rename_label(path: Path, old_label: str, new_label: str) -> int:
    """Give every example of `old_label` the label `new_label`, and return their number.

    If `new_label` is in use, the two labels are merged.
    """
    old_label, new_label = _normalize_label(old_label), _normalize_label(new_label)
    with _edit_examples(path) as stored:
        indices = [index for index, example in enumerate(stored) if example.label == old_label]
        if not indices:
            raise NotFoundError(f"no example has the label {old_label!r}")
        for index in indices:
            stored[index] = stored[index]._replace(label=new_label)
    return len(indices)


@contextmanager
def _edit_examples(path: Path) -> Iterator[list[TaughtExample]]:
    """Yield the examples and write them back, under a lock shared by threads and processes."""
    real_path = path.resolve()
    try:
        with FileLock(real_path.with_name(f".{real_path.name}.lock")):
            examples = read_examples(path, missing_ok=True)
            yield examples
            # A label change can make two examples identical, and ids must be unique.
            unique = {example.id: example for example in examples}
            write_atomically(real_path, serialize_examples(unique.values()))
    except OSError as error:
        raise FontnetError(f"cannot write {path.name}: {error.strerror}") from error


def _parse_example(row: dict[str, Any]) -> TaughtExample:
    png = base64.b64decode(row["ink"], validate=True)
    return TaughtExample(str(row["label"]), png, _validate_strokes(row["strokes"]))


def _normalize_label(label: str) -> str:
    label = unicodedata.normalize("NFC", label.strip())
    if not 0 < len(label) <= MAX_TEXT_LENGTH:
        raise FontnetError(f"a label must be 1 to {MAX_TEXT_LENGTH} characters, got {len(label)}")
    if any(unicodedata.category(char) == "Cs" for char in label):
        raise FontnetError(f"a label must be valid Unicode, got {label!a}")
    return label


def _validate_strokes(strokes: Sequence[ArrayLike] | None) -> PenStrokes | None:
    """Return `strokes` as lists, rounded to 0.1 pixel."""
    if strokes is None:
        return None
    try:
        paths = [np.array(stroke, float) for stroke in strokes]
    except ValueError, TypeError, OverflowError:
        paths = []
    if not paths or not all(
        path.shape[1:] == (2,) and (abs(path) < _MAX_COORDINATE).all() for path in paths
    ):
        raise FontnetError("strokes must be lists of [x, y] points")
    if len(paths) > MAX_DRAWING_STROKES or sum(map(len, paths)) > MAX_DRAWING_POINTS:
        raise TooLargeError(
            f"a drawing may have {MAX_DRAWING_STROKES} strokes and {MAX_DRAWING_POINTS:,} points"
        )
    return [path.round(1).tolist() for path in paths]
