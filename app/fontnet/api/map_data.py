"""A network in the columnar form that the explorer draws."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

import numpy as np

from fontnet.analysis.font_network import FontNetwork, OmittedCounts
from fontnet.collection.query import Category, Slant, Weight, Width, classify_traits

_STOPS_PER_DECADE = 80
_FIRST_STOP_PERCENTILE = 3
_MIN_STOP = 1e-5
_ARRAY_COLUMNS = ("parent", "weight", "order", "sequence", "gaps", "hue", "prominence")


@dataclass
class CategoricalColumn:
    values: list[str]
    indices: list[int]
    """For each node, an index into `values`, or -1 if its value is unknown."""


@dataclass
class MapData:
    """Columns with one entry per node. Nodes refer to each other by index."""

    chars: str
    left_out: OmittedCounts
    ids: list[int]
    names: list[str]
    aliases: dict[int, int]
    """The node index of each alias, by face id."""
    alias_names: dict[int, str]
    x: list[float]
    y: list[float]
    parent: list[int]
    weight: list[float]
    order: list[int]
    """Each node after its parent."""
    sequence: list[int]
    """An order in which every cluster is one run."""
    gaps: list[float]
    """The T_D at which each node of `sequence` joins the next."""
    hue: list[int]
    """The colour of a cluster whose run starts at the node."""
    prominence: list[int]
    """The most representative nodes first."""
    stops: list[float]
    """The thresholds of the slider."""
    kinds: dict[str, CategoricalColumn]
    """The weight, width and slant of each node."""


def compute_slider_stops(network: FontNetwork) -> list[float]:
    """Return zero, then a geometric series of thresholds whose last joins every node."""
    weights = network.tree.weight[network.tree.order[1:]]
    low, high = np.percentile(weights, [_FIRST_STOP_PERCENTILE, 100]) if len(weights) else (0.1, 1)
    first, last = np.log10([max(min(low, high / 10), _MIN_STOP), high]) * _STOPS_PER_DECADE
    exponents = np.arange(np.floor(first), np.ceil(last) + 2) / _STOPS_PER_DECADE
    return [0.0, *(float(f"{stop:.3g}") for stop in 10**exponents)]


def build_map_data(network: FontNetwork) -> MapData:
    """Return the tree, its layout, its dendrogram and the kind of each node."""
    arrays = network.load_arrays()
    x, y = arrays["positions"].round(3).T.tolist()
    traits = [*map(classify_traits, network.faces)]
    return MapData(
        chars=network.chars,
        left_out={"lacking": network.missing_count, "set_aside": network.excluded_count},
        ids=network.ids,
        names=[face.name for face in network.faces],
        aliases={face.id: index for index, faces in enumerate(network.aliases) for face in faces},
        alias_names={face.id: face.name for faces in network.aliases for face in faces},
        x=x,
        y=y,
        stops=compute_slider_stops(network),
        kinds={
            "weight": _encode_column(get_args(Weight), (classes.weight for classes in traits)),
            "width": _encode_column(get_args(Width), (classes.width for classes in traits)),
            "slant": _encode_column(get_args(Slant), (classes.slant for classes in traits)),
        },
        **{name: arrays[name].tolist() for name in _ARRAY_COLUMNS},
    )


def build_category_column(network: FontNetwork) -> CategoricalColumn:
    """Return each node's category. This needs the style descriptors, which the map does not."""
    categories = network.source.get_categories()
    return _encode_column(get_args(Category), map(categories.get, network.ids))


def _encode_column(values: tuple[str, ...], cells: Iterable[str | None]) -> CategoricalColumn:
    return CategoricalColumn([*values], [values.index(c) if c in values else -1 for c in cells])


def pack_node_shapes(network: FontNetwork) -> bytes:
    """Concatenate each node's shape code for the network's first character, after their lengths."""
    shapes = network.shapes[0]
    return b"".join([np.array([*map(len, shapes)], "<u4").tobytes(), *shapes])
