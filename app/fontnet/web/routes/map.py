"""The data that the page needs to draw a map, in forms that are quick to send and to use."""

from fastapi import APIRouter, Response

from fontnet.api.map_data import (
    CategoricalColumn,
    MapData,
    build_category_column,
    build_map_data,
    pack_node_shapes,
)
from fontnet.api.results import Progress
from fontnet.web.dependencies import CurrentState, NetworkSpec, Registry
from fontnet.web.responses import CachedResponse, returns_json

router = APIRouter(tags=["Drawing the map"])


@router.get("/map")
@returns_json
def get_map(state: CurrentState, spec: NetworkSpec) -> CachedResponse[MapData]:
    """The tree, its layout and every clustering of it."""
    return state.get_response(spec, "map", build_map_data)


@router.get("/categories")
@returns_json
def get_categories(state: CurrentState, spec: NetworkSpec) -> CachedResponse[CategoricalColumn]:
    """The category of each node. A collection's first request waits for them to be predicted."""
    state.ensure_style_index(spec)
    return state.get_response(spec, "categories", build_category_column)


@router.get("/shapes", response_class=Response)
def get_shapes(state: CurrentState, spec: NetworkSpec) -> Response:
    """Each node's shape code for the first character of the text. All the lengths come first, as
    32-bit little-endian integers, and then the codes."""
    return state.get_response(spec, "shapes", pack_node_shapes)


@router.get("/progress")
@returns_json
async def get_progress(state: CurrentState, spec: NetworkSpec) -> Progress | None:
    """The progress of a network, or null if it is not being computed."""
    return state.get_progress(spec)


@router.get("/warmup")
@returns_json
async def get_warm_up_progress(registry: Registry) -> list[Progress]:
    """The progress of each unfinished start-up task, such as compiling."""
    return [*registry.warm_up_progress.values()]
