"""Identifying the fonts in an image, and classifying the character that it shows."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

lazy from PIL import Image

from fontnet.api.paths import expand_home
from fontnet.core.errors import FontnetError
from fontnet.core.options import Method, Script
lazy from fontnet.api.collection import CollectionLike, PathLike, open_collection
lazy from fontnet.identification import pipeline
lazy from fontnet.identification.results import Identification, IdentifiedLine
lazy from fontnet.identification.thumbnail_index import ThumbnailIndex
lazy from fontnet.imaging.decode import Crop, ImageSource, load_image
lazy from fontnet.recognition.classifier import Classifier, ClassifierCache
lazy from fontnet.recognition.results import Classification

ScriptOrTaught = Literal[Script, "taught"]

_MAX_PREVIEW_SIDE = 2048
_PREVIEW_QUALITY = 92


@dataclass
class Preview:
    jpeg: bytes
    width: int
    """Of the image itself, which polygons and crops refer to. The JPEG may be smaller."""
    height: int


def identify(
    image: ImageSource,
    collection: CollectionLike = None,
    text: str | None = None,
    top: int = 10,
    *,
    crop: Crop | None = None,
) -> Identification:
    """Read every line of text in an image, and find the faces that draw each most alike.

    Parameters
    ----------
    image
        A path, the bytes of an image, PDF or SVG file, a NumPy array or a PIL image.
    collection
        A collection, its path, or None for the bundled one.
    text
        The text of the primary line, if known.
    top
        The maximum number of matches per line.
    crop
        The x, y, width and height of the part to search, in pixels after EXIF orientation.
    """
    return pipeline.identify_image(_get_index(collection), image, text, top, crop)


def identify_lines(
    image: ImageSource,
    collection: CollectionLike = None,
    text: str | None = None,
    top: int = 10,
    *,
    crop: Crop | None = None,
) -> Iterator[IdentifiedLine]:
    """Yield the lines that `identify` returns, the primary one first, each when it is ready."""
    return pipeline.identify_lines(_get_index(collection), image, text, top, crop)


def identify_region(
    image: ImageSource,
    polygon: list[list[float]],
    collection: CollectionLike = None,
    text: str | None = None,
    top: int = 10,
) -> IdentifiedLine:
    """Identify the one line inside `polygon`, a list of [x, y] points, as `text` if given."""
    return pipeline.identify_region(_get_index(collection), image, polygon, text, top)


def _get_index(collection: CollectionLike) -> ThumbnailIndex:
    return open_collection(collection).get_index(ThumbnailIndex)


def parse_crop(text: str) -> Crop:
    """Convert "X,Y,WIDTH,HEIGHT" to the `crop` of `identify`."""
    try:
        x, y, width, height = (round(float(number)) for number in text.split(","))
    except (ValueError, OverflowError) as error:
        raise FontnetError(f"crop must be X,Y,WIDTH,HEIGHT in pixels, got {text!r}") from error
    if min(width, height) < 1:
        raise FontnetError(f"crop must have a positive width and height, got {text!r}")
    return x, y, width, height


def create_preview(image: ImageSource) -> Preview:
    """Render any image that `identify` accepts as a JPEG, which every browser displays."""
    loaded, stream = load_image(image, max_side=_MAX_PREVIEW_SIDE), io.BytesIO()
    Image.fromarray(loaded.pixels).save(stream, "JPEG", quality=_PREVIEW_QUALITY, subsampling=0)
    return Preview(stream.getvalue(), *loaded.size)


def classify(
    image: ImageSource,
    script: ScriptOrTaught | None = None,
    examples: PathLike | Classifier | None = None,
    top: int = 5,
    method: Method = "combined",
    explain: bool = False,
) -> Classification:
    """Recognize the one character that an image shows.

    Parameters
    ----------
    image
        As for `identify`.
    script
        The labels to choose among, beside those of `examples`: "latin", "han", "auto" for both,
        or "taught" for neither. The default is "taught" with `examples` and "auto" without.
    examples
        An examples file, or the classifier that `load_classifier` returned for one.
    top
        The maximum number of candidates.
    method
        "structural" matches strokes, "statistical" runs networks, and "combined" does both.
    explain
        Whether to add each candidate's stroke match and the stages of reading the image.
    """
    script = script or ("auto" if examples is None else "taught")
    classifier = examples if isinstance(examples, Classifier) else load_classifier(examples)
    return classifier.classify(image, None if script == "taught" else script, method, top, explain)


def load_classifier(examples: PathLike | None) -> Classifier:
    """Return the classifier of the bundled labels and of those in the file `examples`."""
    return _get_classifier_cache().get_classifier(
        None if examples is None else expand_home(examples)
    )


@cache
def _get_classifier_cache() -> ClassifierCache:
    """Lets a loop of `classify` calls read an examples file once. It follows the file's changes."""
    return ClassifierCache()
