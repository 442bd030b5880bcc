"""The network of a collection's faces, shown as their glyphs for a text."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, NotRequired, TypedDict, cast, override

import numpy as np
lazy import networkx

from fontnet.analysis.graph import Network
from fontnet.analysis.metrics import ChamferMetric, FaceMetric
from fontnet.analysis.network_results import Neighbour
from fontnet.collection.protocol import GlyphSource
from fontnet.collection.qualifiers import get_unqualified_name
from fontnet.core import disk_cache
from fontnet.core.errors import NotFoundError
from fontnet.glyphs.model import Face


class AliasData(TypedDict):
    id: int
    name: str


class NodeData(TypedDict):
    id: int
    name: str
    family: str
    style: str
    x: float
    y: float
    aliases: list[AliasData]
    cluster: NotRequired[int]
    closeness: NotRequired[float | None]
    eccentricity: NotRequired[float | None]
    betweenness: NotRequired[int]


class EdgeData(TypedDict):
    source: int
    target: int
    distance: float


class OmittedCounts(TypedDict):
    """The faces that lack a character of the text, and those in which one is illegible."""

    lacking: int
    set_aside: int


class NetworkData(TypedDict):
    """A network as JSON."""

    text: str
    td: float | None
    left_out: OmittedCounts
    nodes: list[NodeData]
    edges: list[EdgeData]


class FontNetwork(Network):
    """The faces of `source` that have a legible glyph for each of `chars`.

    The metric is the Chamfer distance over `chars`, unless `face_metric` is given.
    Faces at distance zero share a node, which takes the id of one
    of them; the others are its aliases, whose ids work wherever the node's does.
    """

    def __init__(
        self,
        source: GlyphSource,
        chars: str,
        face_metric: FaceMetric | None = None,
    ) -> None:
        self.source, self.chars = source, chars
        glyphs_by_char = [source.read_char_glyphs(char) for char in chars]
        complete_ids = set(glyphs_by_char[0]).intersection(*glyphs_by_char[1:])
        legible_ids = complete_ids - {
            face_id
            for face_id, excluded in source.excluded_chars.items()
            if not set(excluded).isdisjoint(chars)
        }
        self.missing_count = len(source.faces) - len(complete_ids)
        """The number of faces that are omitted because they lack one of the characters."""
        self.excluded_count = len(complete_ids) - len(legible_ids)
        """The number that are omitted because one of the characters is illegible."""

        identical: dict[Hashable, list[Face]] = defaultdict(list)
        for face in map(source.faces.__getitem__, legible_ids):
            if face_metric is None:
                identical[tuple(glyphs[face.id].shape for glyphs in glyphs_by_char)].append(face)
            else:
                identical[face_metric.get_fingerprint(face.id)].append(face)
        for group in identical.values():
            if len(group) > 1:
                group.sort(key=get_name_sort_key)
        groups = sorted(identical.values(), key=lambda group: group[0].id)
        self.faces = [group[0] for group in groups]
        self.aliases = [group[1:] for group in groups]
        ids = [face.id for face in self.faces]
        shapes = [[glyphs[face_id].shape for face_id in ids] for glyphs in glyphs_by_char]
        metric = face_metric.create_metric(ids) if face_metric else ChamferMetric(shapes)
        super().__init__(ids, [face.name for face in self.faces], metric, shapes)
        self._indices = {face.id: index for index, group in enumerate(groups) for face in group}

    def __repr__(self) -> str:
        metric = "Chamfer distance" if isinstance(self.metric, ChamferMetric) else "style"
        return f"<FontNetwork of {self.chars!r} by {metric}: {len(self):,} nodes>"

    @override
    def get_node_index(self, node_id: int) -> int:
        face = self.source.face(node_id)
        if face.id not in self._indices:
            glyphs = self.source.read_face_glyphs(face.id, self.chars)
            missing = [char for char in self.chars if char not in glyphs]
            reason = f"has no glyph for {missing[0]!r}" if missing else "is set aside as illegible"
            raise NotFoundError(f"{face.name} is not in the network of {self.chars!r}: it {reason}")
        return self._indices[face.id]

    @override
    def _load_stored_arrays(self) -> disk_cache.Arrays | None:
        stored = self.source.read_stored_network(self.cache_key) or b""
        return disk_cache.unpack_arrays(stored) or super()._load_stored_arrays()

    @override
    def nearest(
        self,
        face_id: int,
        top: int = 10,
        other_families: bool = False,
        within: GlyphSource | None = None,
        *,
        allowed_ids: Iterable[int] | None = None,
    ) -> list[Neighbour]:
        """Return the `top` nodes nearest to a face, whether or not the tree joins them.

        Parameters
        ----------
        other_families : bool
            Omit every node that has a face of the query's family.
        within : Collection, optional
            Return only faces of this collection, which may be aliases of the query itself.
        allowed_ids : iterable of int, optional
            Return only these faces. An alias is returned if its node's own face is not allowed.
        """
        index, face_id = self.get_node_index(face_id), self.source.face(face_id).id
        candidate_ids = self._indices.keys() - {face_id}
        if within is not None:
            candidate_ids &= within.faces.keys()
        if allowed_ids is not None:
            candidate_ids &= set(allowed_ids)
        is_allowed = np.zeros(len(self), bool)
        is_allowed[[self._indices[candidate_id] for candidate_id in candidate_ids]] = True
        is_allowed[index] &= within is not None
        if other_families:
            families = {face.family.casefold() for face in self._list_node_faces(index)}
            for other_id, other_index in self._indices.items():
                if self.source.faces[other_id].family.casefold() in families:
                    is_allowed[other_index] = False

        def get_candidate_id(node_id: int) -> int:
            faces = self._list_node_faces(self._indices[node_id])
            return next(face.id for face in faces if face.id in candidate_ids)

        return [
            Neighbour(get_candidate_id(node_id), distance)
            for node_id, distance in self._find_nearest(index, is_allowed, top)
        ]

    def _list_node_faces(self, index: int) -> list[Face]:
        return [self.faces[index], *self.aliases[index]]

    @override
    def _describe_node(self, index: int, x: float, y: float) -> dict[str, Any]:
        face = self.faces[index]
        names = {"id": face.id, "name": face.name, "family": face.family, "style": face.style}
        aliases = [{"id": alias.id, "name": alias.name} for alias in self.aliases[index]]
        return names | {"x": x, "y": y, "aliases": aliases}

    def to_dict(self, td: float | None = None) -> NetworkData:
        """Return the nodes and edges as JSON data. With `td`, add clusters and centralities."""
        return NetworkData(
            text=self.chars,
            td=td,
            left_out=OmittedCounts(lacking=self.missing_count, set_aside=self.excluded_count),
            nodes=cast(list[NodeData], self.to_records(td)),
            edges=cast(list[EdgeData], self.list_edges()),
        )

    @override
    def to_networkx(self, td: float | None = None) -> networkx.Graph:
        graph = super().to_networkx(td)
        graph.graph["text"] = self.chars
        for node in graph.nodes.values():
            node["aliases"] = join_alias_names(node["aliases"])
        return graph


def join_alias_names(aliases: Iterable[AliasData]) -> str:
    """Return a node's aliases as one string, for formats that have no lists."""
    return "; ".join(alias["name"] for alias in aliases)


def get_name_sort_key(face: Face) -> tuple[bool, int, int, str, int]:
    """Sort the shortest name first, so that "Noto Sans" represents "Noto Sans Lao", and put
    fonts that borrow their letters last."""
    return (
        face.borrows_letters,
        len(face.family),
        len(face.style),
        get_unqualified_name(face),
        face.id,
    )
