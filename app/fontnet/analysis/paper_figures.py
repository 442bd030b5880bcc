"""The figures of the font-network paper (Nakamoto et al.), drawn for any network."""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from fontnet.analysis.figure import Figure
from fontnet.analysis.font_network import FontNetwork
from fontnet.analysis.graph import CENTRALITIES, Network
from fontnet.analysis.statistics import Study
from fontnet.analysis.svg_map import (
    CLUSTER_COLOURS,
    CUT_EDGE_COLOUR,
    TEXT_COLOUR,
    draw_map,
    measure_clearances,
    trace_polygons,
)
from fontnet.core.errors import FontnetError
from fontnet.core.options import FigureName
from fontnet.glyphs.codec import decode_shape
from fontnet.glyphs.model import SIZE
from fontnet.network.distance.chamfer import compute_distance_map
from fontnet.network.tree import get_sorted_edges

_COLUMN_COUNT = 10
_CELL_INCHES = 1.0
_CELL_HEIGHT, _GLYPH_SIZE, _HEADING_HEIGHT = 1.2, 0.66, 0.45
"""In cell widths."""
_MAX_CAPTION_LENGTH = 18
_MAX_GRID_CELLS = 200
_SAMPLE_COUNT, _HUB_COUNT = 30, 20
_DRAWN_CLUSTER_COUNT, _MAX_DRAWN_CLUSTER_SIZE = 4, 40


class FigureOptions(NamedTuple):
    td: float = 0.3
    k: int = 5
    ends: tuple[int, int] | None = None
    """The ids of the two nodes of the `path` and `distance` figures."""


class _Cell(NamedTuple):
    shape: bytes | None
    caption: str


type _Section = tuple[str, Sequence[_Cell]]


def draw_paper_figure(study: Study, name: FigureName, options: FigureOptions) -> Figure:
    """Draw one figure of the network of `study`."""
    if name == "map":
        return Figure(name, draw_map(study.network, options.td))
    if name not in _DRAWERS:
        raise FontnetError(f"the figure must be one of {('map', *_DRAWERS)}, got {name!r}")
    if not len(study.network):
        raise FontnetError("the network has no nodes to draw")
    stream = io.StringIO()
    _DRAWERS[name](study, options).savefig(stream, format="svg", metadata={"Date": None})
    # The XML declaration and the doctype are dropped, so that the figure can be inlined in HTML.
    return Figure(name, "".join(stream.getvalue().partition("<svg")[1:]))


def _draw_samples(study: Study, options: FigureOptions) -> Canvas:
    network = study.network
    ids = network.get_ids(network.load_arrays()["prominence"][:_SAMPLE_COUNT])
    sections = [("Normalized glyphs", _list_cells(network, ids))]
    if isinstance(network, FontNetwork):
        source, char = network.source, network.chars[0]
        cells = [
            _make_cell(glyph.shape, source.face(face_id).name)
            for face_id, glyph in source.read_char_glyphs(char).items()
            if char in source.excluded_chars.get(face_id, "")
        ]
        step = max(1, len(cells) // _COLUMN_COUNT)
        sections.append(("Excluded as illegible", cells[::step][:_COLUMN_COUNT]))
    return _draw_grid(sections)


def _draw_distance(study: Study, options: FigureOptions) -> Canvas:
    network, ends = study.network, _choose_ends(study.network, options)
    canvas = Canvas((10, 3), layout="constrained")
    for axes, cell in zip(
        canvas.subplots(1, 4).reshape(2, 2), _list_cells(network, ends), strict=True
    ):
        if cell.shape is None:
            raise FontnetError("the distance figure needs a network of glyphs")
        bitmap = decode_shape(cell.shape)
        axes[0].imshow(bitmap, cmap="Greys")
        axes[0].set_title(cell.caption, fontsize=9, parse_math=False)
        canvas.colorbar(axes[1].imshow(compute_distance_map(bitmap)), shrink=0.6)
        axes[1].set_title("Pixels to the nearest ink", fontsize=9)
        for panel in axes:
            panel.set(xticks=[], yticks=[])
    canvas.suptitle(f"Distance {network.matrix(ends)[0, 1]:.3g}")
    return canvas


def _draw_clusters(study: Study, options: FigureOptions) -> Canvas:
    network, canvas = study.network, Canvas((10, 10), layout="constrained")
    positions, edges = network.load_arrays()["positions"], get_sorted_edges(network.tree)
    clusters = [c for c in network.clusters(options.td) if c.size <= _MAX_DRAWN_CLUSTER_SIZE]
    for index, axes in enumerate(canvas.subplots(2, _DRAWN_CLUSTER_COUNT // 2).flat):
        axes.set_axis_off()
        if index < len(clusters):
            cluster, colour = clusters[index], CLUSTER_COLOURS[index]
            nodes = [*map(network.get_node_index, cluster.members)]
            is_inside = np.isin(edges.lower, nodes) & (edges.weight <= options.td)
            segments = positions[np.column_stack(edges[:2])[is_inside]]
            axes.add_collection(LineCollection([*segments], colors=CUT_EDGE_COLOUR, zorder=0))
            size = 0.7 * float(np.median(measure_clearances(positions[nodes])))
            for (x, y), cell in zip(
                positions[nodes], _list_cells(network, cluster.members), strict=True
            ):
                _draw_glyph(axes, cell.shape, x, y, size, colour)
            low, high = positions[nodes].min(axis=0) - size, positions[nodes].max(axis=0) + size
            axes.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]), aspect="equal")
            typical_name = _list_cells(network, [cluster.typical])[0].caption
            axes.set_title(
                f"{cluster.size} nodes around\n{typical_name}", size=10, parse_math=False
            )
    return canvas


def _draw_comparison(study: Study, options: FigureOptions) -> Canvas:
    comparison, canvas = (
        study.comparison(options.td, options.k),
        Canvas((10, 5), layout="constrained"),
    )
    partitions = {
        f"The network at $T_D$ = {options.td:g}": study.network.compute_clustering(
            options.td
        ).cluster,
        f"K-means with K = {options.k}": np.array(comparison.k_means_cluster),
    }
    for axes, (title, labels) in zip(canvas.subplots(1, 2), partitions.items(), strict=True):
        colours = np.array(CLUSTER_COLOURS)[labels % len(CLUSTER_COLOURS)]
        colours[np.bincount(labels)[labels] == 1] = CUT_EDGE_COLOUR
        axes.scatter(comparison.x, comparison.y, 6, colours, linewidths=0)
        axes.set_title(f"{title}: {labels.max() + 1:,} clusters")
        axes.set(xlabel="First principal component", ylabel="Second principal component")
    return canvas


def _draw_path(study: Study, options: FigureOptions) -> Canvas:
    path = study.network.path(*_choose_ends(study.network, options))
    distances = np.cumsum([0, *path.steps])
    cells = [
        cell._replace(caption=f"{cell.caption}\n{distance:.2f}")
        for cell, distance in zip(_list_cells(study.network, path.nodes), distances, strict=True)
    ]
    stride = -(-len(cells) // _MAX_GRID_CELLS)
    heading = f"A path of {len(path.steps)} steps, with the distance along it"
    return _draw_grid([(heading, [*cells[:-1:stride], cells[-1]])])


def _draw_degrees(study: Study, options: FigureOptions) -> Canvas:
    histogram, canvas = study.degrees().histogram, Canvas((7, 4.5), layout="constrained")
    degrees, axes = np.flatnonzero(histogram), canvas.subplots()
    axes.bar_label(axes.bar(degrees, np.array(histogram)[degrees], color=CLUSTER_COLOURS[0]))
    axes.set(xlabel="Degree", ylabel="Nodes", xticks=degrees)
    axes.spines[["top", "right"]].set_visible(False)
    return canvas


def _draw_hubs(study: Study, options: FigureOptions) -> Canvas:
    statistics = study.degrees()
    degrees = np.flatnonzero(statistics.histogram)[::-1]
    return _draw_grid(
        [
            (f"Degree {degree}", _list_cells(study.network, ids[:_HUB_COUNT]))
            for degree, ids in zip(degrees, (statistics.hubs, statistics.runners_up), strict=False)
        ]
    )


def _draw_curve(study: Study, options: FigureOptions) -> Canvas:
    curve, canvas = study.curve(), Canvas((7, 4.5), layout="constrained")
    axes = canvas.subplots()
    series = {"Number of clusters": curve.clusters, "Size of the largest": curve.largest}
    for (label, values), colour in zip(series.items(), CLUSTER_COLOURS, strict=False):
        axes.step(curve.td, values, where="post", label=label, color=colour)
    if len(curve.td) > 2:
        axes.set_xscale("log")
    axes.set(xlabel="Threshold $T_D$", ylabel="Count")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return canvas


def _draw_typicals(study: Study, options: FigureOptions) -> Canvas:
    clusters = study.typicals(options.td, _COLUMN_COUNT)
    sections = []
    for centrality in CENTRALITIES:
        cells = _list_cells(study.network, [getattr(cluster, centrality) for cluster in clusters])
        captioned = [
            cell._replace(caption=f"{cell.caption}\nof {cluster.size:,}")
            for cell, cluster in zip(cells, clusters, strict=True)
        ]
        sections.append((f"Typical of the largest clusters, by {centrality}", captioned))
    return _draw_grid(sections)


def _choose_ends(network: Network, options: FigureOptions) -> tuple[int, int]:
    """Return the requested ends, or else two dissimilar ones of the most prominent nodes."""
    ids = network.get_ids(network.load_arrays()["prominence"][:_SAMPLE_COUNT])
    return options.ends or (ids[0], ids[network.matrix(ids)[0].argmax()])


def _make_cell(shape: bytes | None, name: str) -> _Cell:
    # Matplotlib copies text into XML comments, which cannot hold control characters.
    return _Cell(shape, "".join(filter(str.isprintable, name)))


def _list_cells(network: Network, ids: Sequence[int]) -> list[_Cell]:
    return [
        _make_cell(network.shapes[0][index] if network.shapes else None, network.names[index])
        for index in map(network.get_node_index, ids)
    ]


def _draw_grid(sections: Sequence[_Section]) -> Canvas:
    """Draw headed rows of captioned glyphs. An empty section is omitted."""
    canvas, top = Canvas(), 0.1
    axes = canvas.add_axes((0, 0, 1, 1))
    for heading, cells in filter(lambda section: section[1], sections):
        axes.text(0.15, top + _HEADING_HEIGHT / 2, heading, va="center")
        top += _HEADING_HEIGHT
        for index, (shape, caption) in enumerate(cells):
            row, column = divmod(index, _COLUMN_COUNT)
            x, y = column + 0.5, top + row * _CELL_HEIGHT + _GLYPH_SIZE / 2
            _draw_glyph(axes, shape, x, y, _GLYPH_SIZE, TEXT_COLOUR)
            text = "\n".join(map(_shorten_caption, caption.split("\n")))
            axes.text(
                x, y + 0.6 * _GLYPH_SIZE, text, size=6, ha="center", va="top", parse_math=False
            )
        top += -(-len(cells) // _COLUMN_COUNT) * _CELL_HEIGHT
    axes.set(xlim=(0, _COLUMN_COUNT), ylim=(top, 0))
    axes.set_axis_off()
    canvas.set_size_inches(_COLUMN_COUNT * _CELL_INCHES, top * _CELL_INCHES)
    return canvas


def _shorten_caption(line: str) -> str:
    is_long = len(line) > _MAX_CAPTION_LENGTH
    return f"{line[: _MAX_CAPTION_LENGTH - 1]}…" if is_long else line


def _draw_glyph(
    axes: Axes, shape: bytes | None, x: float, y: float, size: float, colour: str
) -> None:
    """Draw a glyph, or a dot in place of None, centred on (x, y) in axes whose y points down."""
    if shape is None:
        path = Path.circle((x, y), size / 4)
    else:
        polygons = (
            p / SIZE * size + (x - size / 2, y - size / 2) for p in trace_polygons([shape])[0]
        )
        path = Path.make_compound_path(*(Path([*p, p[0]], closed=True) for p in polygons))
    axes.add_artist(PathPatch(path, color=colour, linewidth=0.2))


_DRAWERS: Mapping[str, Callable[[Study, FigureOptions], Canvas]] = {
    "samples": _draw_samples,
    "distance": _draw_distance,
    "clusters": _draw_clusters,
    "comparison": _draw_comparison,
    "path": _draw_path,
    "degrees": _draw_degrees,
    "hubs": _draw_hubs,
    "curve": _draw_curve,
    "typicals": _draw_typicals,
}
