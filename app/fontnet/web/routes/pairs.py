"""Comparing two faces, and interpolating between them."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Response

from fontnet.core.limits import MAX_TEXT_LENGTH
from fontnet.web.dependencies import HEAVY_READ_SLOT, Char, CurrentState, FaceId
from fontnet.web.responses import create_download, returns_json
lazy from fontnet.analysis.font_pair import Difference

router = APIRouter(tags=["Two faces"])

# An alias is evaluated on first use, which keeps the import out of the server's start-up.
type _Difference = Difference

Fraction = Annotated[float, Query(ge=0, le=1, description="0 is the source and 1 the target.")]


@dataclass
class InterpolatedGlyph:
    path: str
    """SVG path data in a 200 × 200 box."""
    name: str
    """The default name of a font saved at this share."""
    omitted_chars: str | None
    """With `omitted`, the characters that such a font lacks because only one face has them."""


@router.get("/difference")
@returns_json
def get_difference(
    state: CurrentState, source: FaceId, target: FaceId, char: Char = "A"
) -> _Difference:
    """The ink that two glyphs share, the ink that each has alone, and the distance each way."""
    return state.get_pair(source, target).difference(char)


@router.get("/between")
@returns_json
def get_interpolated_glyph(
    state: CurrentState,
    source: FaceId,
    target: FaceId,
    share: Fraction = 0.5,
    char: Char = "A",
    omitted: Annotated[bool, Query(description="Also list `omitted_chars`.")] = False,
) -> InterpolatedGlyph:
    """A shape between two glyphs."""
    pair = state.get_pair(source, target)
    return InterpolatedGlyph(
        pair.between(char, share).to_svg_path(),
        pair.get_default_name(share),
        pair.find_omitted_chars() if omitted else None,
    )


@router.get("/between.svg", response_class=Response)
def download_interpolated_svg(
    state: CurrentState, source: FaceId, target: FaceId, share: Fraction = 0.5, char: Char = "A"
) -> Response:
    """That shape as an SVG file."""
    blend = state.get_pair(source, target).between(char, share)
    return create_download(blend.svg(), "between.svg", "image/svg+xml")


@router.get("/between.png", response_class=Response)
def download_interpolated_png(
    state: CurrentState, source: FaceId, target: FaceId, share: Fraction = 0.5, char: Char = "A"
) -> Response:
    """That shape as a PNG file."""
    blend = state.get_pair(source, target).between(char, share)
    return create_download(blend.png(), "between.png", "image/png")


@router.get("/between.ttf", response_class=Response, dependencies=[HEAVY_READ_SLOT])
def download_interpolated_font(
    state: CurrentState,
    source: FaceId,
    target: FaceId,
    share: Fraction = 0.5,
    name: Annotated[
        str | None, Query(max_length=MAX_TEXT_LENGTH, description="The family name.")
    ] = None,
) -> Response:
    """A font of every character that both faces have, with their credits and licences in it."""
    pair = state.get_pair(source, target)
    file_name = f"{name or pair.get_default_name(share)}.ttf"
    return create_download(pair.font(share, name), file_name, "font/ttf")
