"""Identifying the fonts in an uploaded image, and classifying its character."""

from collections.abc import Iterator
from itertools import batched
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, UploadFile
from fastapi.responses import StreamingResponse

from fontnet.api import images
from fontnet.api.results import ImageResult
from fontnet.core.limits import MAX_TEXT_LENGTH
from fontnet.core.options import Method
from fontnet.web.dependencies import IMAGE_SLOT, CurrentState, Registry, Top
from fontnet.web.responses import returns_json
from fontnet.web.routes.examples import ReadableExamplesPath
from fontnet.web.streaming import stream_results
lazy from fontnet.identification.results import Identification, IdentifiedLine
lazy from fontnet.recognition.results import Classification

router = APIRouter(tags=["Images"])

# An alias is evaluated on first use, which keeps these imports out of the server's start-up.
type _Identification = Identification
type _IdentifiedLine = IdentifiedLine
type _Classification = Classification

_POINT_PATTERN = r"-?[0-9]{1,6}(\.[0-9]+)?,-?[0-9]{1,6}(\.[0-9]+)?"
_POLYGON_PATTERN = rf"^{_POINT_PATTERN}(,{_POINT_PATTERN}){{3,199}}$"

Explain = Annotated[bool, Query(description="Add the data that the page draws to show why.")]
KnownText = Annotated[
    str | None, Query(max_length=MAX_TEXT_LENGTH, description="The text of the image, if known.")
]


async def _parse_crop(
    crop: Annotated[
        str | None, Query(description="X,Y,WIDTH,HEIGHT: the part of the image to search.")
    ] = None,
) -> tuple[int, int, int, int] | None:
    return None if crop is None else images.parse_crop(crop)


async def _parse_polygon(
    polygon: Annotated[
        str,
        Query(pattern=_POLYGON_PATTERN, description="X,Y,X,Y,…: a line's `polygon`, flattened."),
    ],
) -> list[list[float]]:
    return [[*point] for point in batched(map(float, polygon.split(",")), 2, strict=True)]


Crop = Annotated[tuple[int, int, int, int] | None, Depends(_parse_crop)]
Polygon = Annotated[list[list[float]], Depends(_parse_polygon)]


@router.post("/identify", dependencies=[IMAGE_SLOT])
@returns_json
def identify_image(
    state: CurrentState,
    image: UploadFile,
    crop: Crop,
    text: KnownText = None,
    top: Top = 10,
    explain: Explain = False,
) -> ImageResult[_Identification]:
    """Each line of the image in the file field `image`, and the faces that draw it most alike."""
    result = images.identify(image.file.read(), state.collection, text, top, crop=crop)
    return ImageResult(image.filename or "", result)


@router.post("/identify/lines", response_class=StreamingResponse)
async def stream_lines(
    request: Request,
    registry: Registry,
    state: CurrentState,
    image: UploadFile,
    crop: Crop,
    text: KnownText = None,
    top: Top = 10,
    explain: Explain = False,
) -> StreamingResponse:
    """The same `lines` as newline-delimited JSON: the primary one first, and each as soon as it is
    ready. An error after the first line is sent as a last row with the key `detail`."""

    def generate_lines() -> Iterator[IdentifiedLine]:
        yield from images.identify_lines(image.file.read(), state.collection, text, top, crop=crop)

    return await stream_results(generate_lines, registry.image_limit.acquire(request), explain)


@router.post("/identify/region", dependencies=[IMAGE_SLOT])
@returns_json
def identify_region(
    state: CurrentState,
    image: UploadFile,
    polygon: Polygon,
    text: KnownText = None,
    top: Top = 10,
    explain: Explain = False,
) -> _IdentifiedLine:
    """The one line inside `polygon`, matched again with its corrected `text`."""
    return images.identify_region(image.file.read(), polygon, state.collection, text, top)


@router.post("/classify", dependencies=[IMAGE_SLOT])
@returns_json
def classify_image(
    registry: Registry,
    examples_path: ReadableExamplesPath,
    image: UploadFile,
    script: Annotated[
        images.ScriptOrTaught, Query(description="Taught characters always count.")
    ] = "auto",
    method: Method = "combined",
    top: Top = 5,
    explain: Explain = False,
) -> ImageResult[_Classification]:
    """The character that the image in the file field `image` shows."""
    classifier = registry.classifiers.get_classifier(examples_path)
    result = images.classify(image.file.read(), script, classifier, top, method, explain)
    return ImageResult(image.filename or "", result)


@router.post("/preview", dependencies=[IMAGE_SLOT])
@returns_json
def create_preview(image: UploadFile) -> images.Preview:
    """An image in a format that every browser displays."""
    return images.create_preview(image.file.read())
