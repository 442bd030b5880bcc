"""The font-network paper's figures, as files."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from fontnet.core.limits import MAX_K_MEANS_CLUSTERS
from fontnet.core.options import FigureName
from fontnet.web.dependencies import HEAVY_READ_SLOT, CurrentState, NetworkSpec, Threshold
from fontnet.web.responses import create_download
lazy from fontnet.analysis.paper_figures import FigureOptions, draw_paper_figure

router = APIRouter(tags=["The paper's analyses"])

End = Annotated[int | None, Query(description="A face of the `path` or `distance` figure.")]


@router.get("/figure", response_class=Response, dependencies=[HEAVY_READ_SLOT])
def get_figure(
    state: CurrentState,
    spec: NetworkSpec,
    name: FigureName = "map",
    file_format: Annotated[Literal["svg", "png"], Query(alias="format")] = "svg",
    td: Threshold = 0.3,
    k: Annotated[int, Query(ge=1, le=MAX_K_MEANS_CLUSTERS)] = 5,
    source: End = None,
    target: End = None,
) -> Response:
    """The file that `fontnet figure` writes."""
    ends = None if source is None or target is None else (source, target)
    study = state.get_study(state.get_network(spec))
    figure = draw_paper_figure(study, name, FigureOptions(td, k, ends))
    if file_format == "png":
        return create_download(figure.png(), f"fontnet-{name}.png", "image/png")
    return create_download(figure.svg(), f"fontnet-{name}.svg", "image/svg+xml")
