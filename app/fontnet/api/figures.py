"""Drawing the font-network paper's figures."""

from pathlib import Path

from fontnet.analysis.figure import Figure
from fontnet.analysis.font_network import FontNetwork
from fontnet.analysis.graph import Network
from fontnet.analysis.statistics import Study
from fontnet.api.collection import CollectionLike, PathLike
from fontnet.api.networks import open_network
from fontnet.api.outputs import open_output
from fontnet.api.paths import expand_home
from fontnet.collection.query import find_face_by_name
from fontnet.core.errors import FontnetError
from fontnet.core.options import FigureName, Metric
from fontnet.core.progress import ProgressCallback, ignore_progress
lazy from fontnet.analysis.paper_figures import FigureOptions, draw_paper_figure


def draw_figure(
    name: FigureName,
    collection: CollectionLike | Network = None,
    text: str = "A",
    *,
    metric: Metric = "chamfer",
    td: float = 0.3,
    k: int = 5,
    path: tuple[int | str, int | str] | None = None,
    output: PathLike | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Figure:
    """Draw one of the font-network paper's figures.

    Parameters
    ----------
    name
        "samples", "map", "distance", "clusters", "comparison", "path", "degrees", "hubs", "curve"
        or "typicals": the paper's figures 2 to 11.
    collection
        A collection, its path, None for the bundled one, or a network.
    text, metric
        They choose the collection's network.
    td, k
        The threshold T_D, and the number of clusters of the K-means baseline.
    path
        The ids or names of the two faces of the "path" and "distance" figures.
    output
        A .svg or .png file to save the figure as.
    """
    if output is not None and Path(output).suffix.lower() not in (".svg", ".png"):
        raise FontnetError(f"{Path(output).name} must end in .svg or .png")
    if isinstance(collection, Network):
        network = collection
    else:
        network = open_network(collection, text, progress, metric)
    network.load_arrays(progress)
    ends = path and (_resolve_id(network, path[0]), _resolve_id(network, path[1]))
    figure = draw_paper_figure(Study(network), name, FigureOptions(td, k, ends))
    if output is not None:
        with open_output(expand_home(output)) as stream:
            stream.write(figure.png() if Path(output).suffix.lower() == ".png" else figure.svg())
    return figure


def _resolve_id(network: Network, node: int | str) -> int:
    if not isinstance(node, str):
        return node
    if isinstance(network, FontNetwork):
        return find_face_by_name(network.source, node).id
    if node not in network.names:
        raise FontnetError(f"the network has no node called {node!r}")
    return network.ids[network.names.index(node)]
