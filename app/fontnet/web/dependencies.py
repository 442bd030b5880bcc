"""The parameters and dependencies that many endpoints share."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Query, Request
from fastapi.concurrency import run_in_threadpool

from fontnet.api.faces import FaceFilter
from fontnet.collection.query import Category, Pitch, Slant, Wanted, Weight, Width
from fontnet.collection.user_collections import MAX_NAME_LENGTH
from fontnet.core.errors import TooLargeError
from fontnet.core.limits import MAX_IDS_PER_REQUEST, MAX_PARAGRAPH_LENGTH, MAX_TEXT_LENGTH, MAX_TOP
from fontnet.core.options import Metric
from fontnet.core.text import extract_visible_chars, normalize_text
from fontnet.web.collection_state import CollectionState, NetworkKey
from fontnet.web.registry import SERVED_KEY, CollectionRegistry

CollectionKey = Annotated[
    str,
    Query(
        max_length=MAX_NAME_LENGTH,
        description="A key from /api/collections; by default the served collection.",
    ),
]
Text = Annotated[
    str,
    Query(min_length=1, max_length=MAX_TEXT_LENGTH, description="The characters of the network."),
]
Char = Annotated[str, Query(min_length=1, max_length=1, description="One character.")]
_THRESHOLD_QUERY = Query(
    ge=0, allow_inf_nan=False, description="T_D: edges no longer than this join a cluster."
)
Threshold = Annotated[float, _THRESHOLD_QUERY]
OptionalThreshold = Annotated[float | None, _THRESHOLD_QUERY]
FaceId = Annotated[int, Query(description="A face's id.")]
Top = Annotated[int, Query(ge=1, le=MAX_TOP, description="The maximum number of results.")]


async def _get_registry(request: Request) -> CollectionRegistry:
    registry: CollectionRegistry = request.app.state.registry
    return registry


Registry = Annotated[CollectionRegistry, Depends(_get_registry)]


async def _get_state(
    registry: Registry,
    collection: CollectionKey = SERVED_KEY,
    among: Annotated[bool, Query(description="Join it with the free fonts.")] = False,
) -> CollectionState:
    if collection == SERVED_KEY and not among:
        return registry.served
    return await run_in_threadpool(registry.get_state, collection, among)


CurrentState = Annotated[CollectionState, Depends(_get_state)]


async def _parse_network_key(
    text: Text = "A",
    metric: Annotated[
        Metric,
        Query(description="The distance between the glyphs, or between whole fonts' styles."),
    ] = "chamfer",
) -> NetworkKey:
    return NetworkKey(extract_visible_chars(normalize_text(text)), metric)


NetworkSpec = Annotated[NetworkKey, Depends(_parse_network_key)]


async def _parse_face_ids(
    ids: Annotated[
        str, Query(pattern=r"^\d{1,16}(,\d{1,16})*$", description="Comma-separated face ids.")
    ],
) -> list[int]:
    if ids.count(",") >= MAX_IDS_PER_REQUEST:
        raise TooLargeError(f"ids may list at most {MAX_IDS_PER_REQUEST} faces")
    return [*map(int, ids.split(","))]


FaceIds = Annotated[list[int], Depends(_parse_face_ids)]


async def _parse_filter(
    weight: Annotated[tuple[Weight, ...], Query()] = (),
    width: Annotated[tuple[Width, ...], Query()] = (),
    slant: Annotated[tuple[Slant, ...], Query()] = (),
    pitch: Annotated[tuple[Pitch, ...], Query()] = (),
    licence: Annotated[tuple[str, ...], Query()] = (),
    category: Annotated[tuple[Category, ...], Query()] = (),
    language: Annotated[tuple[str, ...], Query(description="An id from /api/languages.")] = (),
    covers: Annotated[
        str, Query(max_length=MAX_PARAGRAPH_LENGTH, description="Characters that the font has.")
    ] = "",
    own: Annotated[bool, Query(description="With `among`, leave out the free fonts.")] = False,
) -> FaceFilter:
    return FaceFilter(Wanted(weight, width, slant, pitch, licence, category, language, covers), own)


Filter = Annotated[FaceFilter, Depends(_parse_filter)]


async def _hold_image_slot(request: Request, registry: Registry) -> AsyncIterator[None]:
    async with registry.image_limit.acquire(request):
        yield


async def _hold_heavy_read_slot(request: Request, registry: Registry) -> AsyncIterator[None]:
    async with registry.heavy_read_limit.acquire(request):
        yield


# The slot is released when the endpoint returns, so a client that reads slowly holds none.
IMAGE_SLOT = Depends(_hold_image_slot, scope="function")
HEAVY_READ_SLOT = Depends(_hold_heavy_read_slot, scope="function")
