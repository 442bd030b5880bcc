"""The results of queries on a network. Nodes are given by id."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from fontnet.core.markup import escape_markup
from fontnet.glyphs.model import SIZE
lazy from fontnet.glyphs.codec import format_shape_path


class Cluster(NamedTuple):
    """A cluster's size, the ids of its nodes, and the id of its most central node."""

    size: int
    members: list[int]
    typical: int

    def __repr__(self) -> str:
        return f"<Cluster of {self.size}, typical={self.typical}>"


class Neighbour(NamedTuple):
    """A node's id and its distance from the query."""

    id: int
    distance: float


class NetworkPath(NamedTuple):
    """The ids of the nodes along the tree between two nodes, and the total distance."""

    nodes: list[int]
    length: float
    steps: list[float]
    """The distance from each node to the next."""


class LabelledPath(NetworkPath):
    """A path that knows its nodes' names and glyphs, and so can show itself."""

    _names: Sequence[str]
    _shapes: Sequence[bytes]

    def attach_labels(self, names: Sequence[str], shapes: Sequence[bytes]) -> Self:
        """Set a name for each node, and either a shape code for each or none."""
        self._names, self._shapes = names, shapes
        return self

    def to_records(self) -> list[dict[str, Any]]:
        """Return each node with its distance from the one before, as `pandas.DataFrame` accepts."""
        rows = zip(self.nodes, self._names, [None, *self.steps], strict=True)
        return [{"id": node_id, "name": name, "step": step} for node_id, name, step in rows]

    def __repr__(self) -> str:
        return (
            f"<Path from {self._names[0]!r} to {self._names[-1]!r}:"
            f" {len(self.steps)} steps, length {self.length:.3g}>"
        )

    def _repr_html_(self) -> str:
        drawings = [
            f'<svg viewBox="0 0 {SIZE} {SIZE}" width="56" height="56">'
            f'<path fill="currentColor" d="{format_shape_path(shape)}"/></svg><br>'
            for shape in self._shapes
        ]
        cells = "".join(
            f'<div style="width:7em;text-align:center">{drawing}{escape_markup(name)}</div>'
            for drawing, name in zip(drawings or [""] * len(self.nodes), self._names, strict=True)
        )
        return f'<div style="display:flex;flex-wrap:wrap;gap:1em;font-size:11px">{cells}</div>'
