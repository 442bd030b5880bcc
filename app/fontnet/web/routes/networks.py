"""The network of a text: its nodes, clusters, paths and distances."""

import io
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Response

from fontnet.analysis.export import EXPORT_FORMATS, ExportFormatName
from fontnet.analysis.font_network import NetworkData
from fontnet.analysis.graph import Centrality
from fontnet.analysis.network_results import NetworkPath
from fontnet.api import networks
from fontnet.core.errors import TooLargeError
from fontnet.core.limits import MAX_SERVED_MATRIX_NODES
from fontnet.web.dependencies import (
    HEAVY_READ_SLOT,
    CurrentState,
    FaceId,
    FaceIds,
    Filter,
    NetworkSpec,
    OptionalThreshold,
    Registry,
    Threshold,
    Top,
)
from fontnet.web.responses import CachedResponse, create_download, returns_json
lazy from fontnet.api.text_chars import describe_unread_faces

router = APIRouter(tags=["The network"])


@router.get("/network")
@returns_json
def get_network(
    state: CurrentState, spec: NetworkSpec, td: OptionalThreshold = None
) -> CachedResponse[NetworkData]:
    """Nodes and edges. With `td`, each node also has its cluster and centralities."""
    return state.get_response(spec, ("network", td), lambda network: network.to_dict(td))


@router.get("/clusters")
@returns_json
def get_clusters(
    state: CurrentState,
    spec: NetworkSpec,
    td: Threshold = 0.3,
    centrality: Centrality = "closeness",
) -> CachedResponse[networks.ClusterList]:
    """The clusters at a threshold, largest first, each with its typical face."""
    return state.get_response(
        spec,
        ("clusters", td, centrality),
        lambda network: networks.ClusterList(network.clusters(td, centrality)),
    )


@router.get("/path")
@returns_json
def get_path(state: CurrentState, spec: NetworkSpec, source: FaceId, target: FaceId) -> NetworkPath:
    """The path along the tree from one face to another."""
    return state.get_network(spec).path(source, target)


@router.get("/matrix", dependencies=[HEAVY_READ_SLOT])
@returns_json
def get_matrix(state: CurrentState, spec: NetworkSpec, ids: FaceIds) -> networks.DistanceMatrix:
    """The distances between some faces."""
    return networks.compute_distance_matrix(state.open_network(spec), ids)


@router.get("/nearest")
@returns_json
def get_nearest(
    registry: Registry,
    state: CurrentState,
    spec: NetworkSpec,
    face_filter: Filter,
    face_id: Annotated[int, Query(alias="id", description="A face's id.")],
    top: Top = 10,
    other_families: Annotated[bool, Query(description="Leave out the face's own family.")] = False,
    bundled: Annotated[bool, Query(description="With `among`, only the free fonts.")] = False,
) -> networks.NearestFaces:
    """The nodes nearest to a face by true distance, among those that pass the filter."""
    collection = state.ensure_chars(spec.chars)
    return networks.find_nearest_faces(
        collection,
        collection.network(*spec),
        face_id,
        top,
        face_filter,
        other_families=other_families,
        others_only=bundled and not registry.is_free(collection),
    )


@router.get("/export", response_class=Response, dependencies=[HEAVY_READ_SLOT])
def download_export(
    state: CurrentState,
    spec: NetworkSpec,
    format_name: Annotated[ExportFormatName, Query(alias="format")] = "json",
    td: OptionalThreshold = None,
) -> Response:
    """The network as a file. If faces are left out because their font files cannot be read, the
    header `X-Warning` says so, percent-encoded."""
    network, export_format = state.get_network(spec), EXPORT_FORMATS[format_name]
    if format_name == "npy" and len(network) > MAX_SERVED_MATRIX_NODES:
        raise TooLargeError(
            f"the server sends a matrix of at most {MAX_SERVED_MATRIX_NODES:,} nodes, "
            f"and this network has {len(network):,}"
        )
    stream = io.BytesIO()
    export_format.write(network, td, stream)
    file_name = f"fontnet.{format_name}"
    response = create_download(stream.getvalue(), file_name, export_format.media_type)
    if warning := describe_unread_faces(state.collection, spec.chars):
        response.headers["X-Warning"] = quote(warning)
    return response
