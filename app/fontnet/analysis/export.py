"""Writing a network for other programs. A font's name stays text in every format."""

import csv
import io
import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, BinaryIO, Literal, NamedTuple

import numpy as np
lazy import networkx

from fontnet.analysis.font_network import FontNetwork, join_alias_names
from fontnet.analysis.svg_map import draw_map
from fontnet.core.markup import replace_invalid_xml_chars

ExportFormatName = Literal["json", "csv", "graphml", "gexf", "svg", "npy"]

_CELLS_PER_BAND = 5 * 10**7
_FORMULA_START = re.compile(r"[\t\r]|\s*[-=+@]")


class ExportFormat(NamedTuple):
    write: Callable[[FontNetwork, float | None, BinaryIO], None]
    """Takes the network, the optional threshold T_D, and the stream to write to."""
    media_type: str


def encode_csv(rows: Sequence[Mapping[str, Any]]) -> bytes:
    """Return CSV that Excel reads as UTF-8, and in which no text can run as a formula."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows(row.keys() for row in rows[:1])
    writer.writerows(map(_escape_formula, row.values()) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _escape_formula(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA_START.match(cell) else cell


def _write_json(network: FontNetwork, td: float | None, stream: BinaryIO) -> None:
    stream.write(json.dumps(network.to_dict(td)).encode())


def _write_npy(network: FontNetwork, td: float | None, stream: BinaryIO) -> None:
    header = {"descr": "<f4", "fortran_order": False, "shape": (len(network), len(network))}
    np.lib.format.write_array_header_1_0(stream, header)
    for band in network.metric.iterate_bands(max(1, _CELLS_PER_BAND // max(1, len(network)))):
        stream.write(band.astype("<f4", copy=False).ravel().data)


def _write_csv(network: FontNetwork, td: float | None, stream: BinaryIO) -> None:
    """Write a row a node, with the edge to its parent, so that one table holds the whole tree."""
    nodes, tree = network.to_records(td), network.tree
    for node, parent, weight in zip(nodes, tree.parent.tolist(), tree.weight.tolist(), strict=True):
        node["aliases"] = join_alias_names(node["aliases"])
        node["parent"] = network.ids[parent] if parent >= 0 else None
        node["distance"] = weight if parent >= 0 else None
    stream.write(encode_csv(nodes))


def _build_xml_graph(network: FontNetwork, td: float | None) -> Any:
    graph = network.to_networkx(td)
    for attributes in (graph.graph, *graph.nodes.values()):
        attributes |= {
            key: replace_invalid_xml_chars(value)
            for key, value in attributes.items()
            if isinstance(value, str)
        }
    return graph


def _write_graphml(network: FontNetwork, td: float | None, stream: BinaryIO) -> None:
    networkx.write_graphml_xml(_build_xml_graph(network, td), stream, named_key_ids=True)


def _write_gexf(network: FontNetwork, td: float | None, stream: BinaryIO) -> None:
    graph = _build_xml_graph(network, td)
    for node in graph.nodes.values():
        position = {"x": node["x"], "y": -node["y"], "z": 0}
        node |= {"label": node["name"], "viz": {"position": position}}
    networkx.write_gexf(graph, stream)


def _write_svg(network: FontNetwork, td: float | None, stream: BinaryIO) -> None:
    stream.write(draw_map(network, td).encode())


EXPORT_FORMATS: Mapping[str, ExportFormat] = {
    "json": ExportFormat(_write_json, "application/json"),
    "csv": ExportFormat(_write_csv, "text/csv"),
    "graphml": ExportFormat(_write_graphml, "application/graphml+xml"),
    "gexf": ExportFormat(_write_gexf, "application/gexf+xml"),
    "svg": ExportFormat(_write_svg, "image/svg+xml"),
    "npy": ExportFormat(_write_npy, "application/octet-stream"),
}
