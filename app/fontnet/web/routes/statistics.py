"""The analyses of the font-network paper."""

from typing import Annotated

from fastapi import APIRouter, Query

from fontnet.analysis.statistics_results import (
    Comparison,
    DegreeStatistics,
    ThresholdCurve,
    TypicalFaces,
)
from fontnet.api.map_data import compute_slider_stops
from fontnet.core.limits import MAX_K_MEANS_CLUSTERS
from fontnet.web.dependencies import HEAVY_READ_SLOT, CurrentState, NetworkSpec, Threshold, Top
from fontnet.web.responses import CachedResponse, returns_json

router = APIRouter(tags=["The paper's analyses"])


@router.get("/largest")
@returns_json
def get_largest_clusters(
    state: CurrentState, spec: NetworkSpec, td: Threshold = 0.3, top: Top = 5
) -> list[TypicalFaces]:
    """The largest clusters, each with its typical face by each centrality."""
    return state.get_study(state.get_network(spec)).typicals(td, top)


@router.get("/typicals")
@returns_json
def get_typical_faces(
    state: CurrentState, spec: NetworkSpec, td: Threshold = 0.3
) -> CachedResponse[list[TypicalFaces]]:
    """The same for every cluster of two or more that exists at `td` or at a stop of the slider."""
    stops = compute_slider_stops(state.get_network(spec))
    return state.get_response(
        spec,
        ("typicals", None if td in stops else td),
        lambda network: state.get_study(network).list_typicals_across([td, *stops]),
    )


@router.get("/curve")
@returns_json
def get_threshold_curve(state: CurrentState, spec: NetworkSpec) -> CachedResponse[ThresholdCurve]:
    """The number of clusters and the largest size, at each threshold where they change."""
    return state.get_response(spec, "curve", lambda network: state.get_study(network).curve())


@router.get("/degrees")
@returns_json
def get_degrees(state: CurrentState, spec: NetworkSpec) -> DegreeStatistics:
    """The degree histogram and the hubs."""
    return state.get_study(state.get_network(spec)).degrees()


@router.get("/comparison", dependencies=[HEAVY_READ_SLOT])
@returns_json
def get_comparison(
    state: CurrentState,
    spec: NetworkSpec,
    td: Threshold = 0.3,
    k: Annotated[int, Query(ge=1, le=MAX_K_MEANS_CLUSTERS)] = 5,
) -> Comparison:
    """The network beside K-means and a scatter plot of principal components."""
    return state.get_study(state.get_network(spec)).comparison(td, k)
