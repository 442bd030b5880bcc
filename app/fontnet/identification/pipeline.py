"""From an image to its lines of text and the faces that draw each of them most alike."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fontnet.core.errors import FontnetError, NotFoundError
from fontnet.core.text import normalize_text
from fontnet.identification.grouping import GroupedLine, LineGrouper
from fontnet.identification.image_search import NO_TEXT, ImageSearch, require_candidates
from fontnet.identification.line_search import LineSearch
from fontnet.identification.reporting import report_line
from fontnet.identification.results import Identification, IdentifiedLine, NoTextError
from fontnet.identification.thumbnail_index import ThumbnailIndex
from fontnet.imaging.decode import Crop, ImageSource, LoadedImage, load_image
from fontnet.ocr.engine import OcrEngine, load_engine
from fontnet.ocr.given_text import assume_text
from fontnet.ocr.lines import read_region
from fontnet.ocr.protocols import TextRegion
lazy from fontnet.identification.look_alikes import order_look_alikes

_CANDIDATES_PER_MATCH = 3
"""More faces are ranked than are listed, because aliases and further styles are then skipped."""
_MIN_CANDIDATES = 30


def identify_image(
    index: ThumbnailIndex,
    image: ImageSource,
    text: str | None = None,
    top: int = 10,
    crop: Crop | None = None,
    *,
    engine: OcrEngine | None = None,
) -> Identification:
    """Return every line of `image` with its matches. The parameters are `identify_lines`'s."""
    return Identification.from_lines(
        [*identify_lines(index, image, text, top, crop, engine=engine)]
    )


def identify_lines(
    index: ThumbnailIndex,
    image: ImageSource,
    text: str | None = None,
    top: int = 10,
    crop: Crop | None = None,
    *,
    engine: OcrEngine | None = None,
) -> Iterator[IdentifiedLine]:
    """Yield the primary line of `image`, then the others as they are ready.

    Parameters
    ----------
    index
        The faces to search.
    text
        What the primary line says. It chooses that line and corrects its reading.
    top
        The maximum number of matches for each line.
    crop
        The part of the image to search. Polygons are still in the whole image's pixels.
    engine
        By default PP-OCRv6 if it is installed, else the built-in engine.

    Raises
    ------
    NoTextError
        If the image holds no text.
    NotFoundError
        If no face has the characters of `text`, or of any line.
    """
    text, count = _validate_text(index, text), _count_candidates(top)
    loaded = load_image(image, crop)
    lines = ImageSearch(index, engine or load_engine(), loaded.pixels, count).rank_lines(text)
    yield _report_primary(index, loaded, next(lines), top, text)
    for line in lines:
        yield report_line(index, loaded, line, top)


def identify_region(
    index: ThumbnailIndex,
    image: ImageSource,
    polygon: Sequence[Sequence[float]],
    text: str | None = None,
    top: int = 10,
    *,
    engine: OcrEngine | None = None,
) -> IdentifiedLine:
    """Return the one line inside `polygon`, which is as in `IdentifiedLine.polygon`.

    The other parameters are `identify_lines`'s.
    """
    text, count = _validate_text(index, text), _count_candidates(top)
    loaded = load_image(image)
    points = _validate_polygon(polygon, loaded.size)
    points *= np.divide(loaded.pixels.shape[1::-1], loaded.size)
    region = TextRegion(points.astype(np.float32), 1.0)
    search = LineSearch(index, count)
    if line := read_region(engine or load_engine(), loaded.pixels, region):
        ranking = search.rank_with_text(line, text) if text else search.rank_line(line)
    elif text and (line := assume_text(loaded.pixels, region, text)):
        ranking = search.rank_line(line)
    else:
        raise NoTextError(f"{NO_TEXT} inside the given polygon")
    require_candidates(ranking)
    return _report_primary(index, loaded, LineGrouper(index).add_lines([ranking])[0], top, text)


def _report_primary(
    index: ThumbnailIndex, image: LoadedImage, line: GroupedLine, top: int, text: str
) -> IdentifiedLine:
    # A lone letter keeps the order of its exact Chamfer distances.
    if line.log_odds <= 0 and line.ranking.sample and line.ranking.best_distance > 0:
        line = line._replace(ranking=order_look_alikes(index, line.ranking))
    return report_line(index, image, line, top, text)


def _count_candidates(top: int) -> int:
    if top < 1:
        raise FontnetError(f"top must be at least 1, not {top}")
    return max(_MIN_CANDIDATES, _CANDIDATES_PER_MATCH * top)


def _validate_text(index: ThumbnailIndex, text: str | None) -> str:
    """Return `text` in NFC with single spaces, or "". Some face must have one of its characters."""
    text = " ".join(normalize_text(text or "").split())
    if text and not any(map(index.has_char, dict.fromkeys(text.replace(" ", "")))):
        raise NotFoundError(f"no face in the collection has a glyph for {text[0]!r}")
    return text


def _validate_polygon(
    polygon: Sequence[Sequence[float]], size: tuple[int, int]
) -> NDArray[np.float64]:
    if len(polygon) < 4 or len(polygon) % 2 or any(len(point) != 2 for point in polygon):
        raise FontnetError("polygon must be an even number of [x, y] points, and at least 4")
    points = np.array(polygon, float)
    margin = max(size)
    is_near = np.isfinite(points).all() and -margin < points.min() and points.max() < 2 * margin
    if not is_near or (points.min(axis=0) >= size).any() or (points.max(axis=0) <= 0).any():
        raise FontnetError(f"polygon must lie in the image, which is {size[0]} × {size[1]} pixels")
    if np.ptp(points, axis=0).min() < 1:
        raise FontnetError("polygon must be at least 1 pixel wide and high")
    return points
