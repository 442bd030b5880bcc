"""`Collection`, the public facade over a collection file."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, cast, get_args

from fontnet.api.paths import expand_home
from fontnet.collection.protocol import GlyphSource
from fontnet.collection.records import decode_file_name, merge_chars
from fontnet.collection.store import CollectionStore
from fontnet.core.errors import FontnetError, NotFoundError
from fontnet.core.memory_cache import ComputeOnceCache
from fontnet.core.options import Metric
from fontnet.core.paths import get_data_directory, get_package_path
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.core.text import extract_visible_chars, normalize_text
from fontnet.glyphs.coverage import Coverage
from fontnet.glyphs.model import Face, FontFile, Glyph, Kerning
lazy from fontnet.analysis.font_network import FontNetwork
lazy from fontnet.analysis.specimen import Specimen, Typesetter
lazy from fontnet.api.collection_display import render_collection_html
lazy from fontnet.collection import writer
lazy from fontnet.collection.duplicates import DuplicateGroup, find_duplicate_files
lazy from fontnet.collection.integrity import verify_collection
lazy from fontnet.collection.union import CollectionUnion
lazy from fontnet.collection.user_collections import translate_write_errors
lazy from fontnet.ingest.font_files import FontFiles
lazy from fontnet.ingest.on_demand import OnDemandReader, UnreadSources
lazy from fontnet.ingest.stored_fonts import claim_files
lazy from fontnet.similarity.index import StyleIndex

type PathLike = str | os.PathLike[str]
type CollectionLike = Collection | PathLike | None
"""An open collection, its file, or None for the bundled one."""

_CACHED_NETWORK_GLYPHS = 160_000
"""The total over the networks that are kept in memory, at about 2 kB a glyph."""
_MAX_CACHED_NETWORKS = 16
_MAX_CACHED_INDEXES = 64
_RECORD_FIELDS = (
    *("id", "name", "family", "style", "version", "category", "designer", "licence", "url"),
    "glyph_count",
)


def open_collection(collection: CollectionLike) -> Collection:
    return collection if isinstance(collection, Collection) else Collection(collection)


class Collection(GlyphSource):
    """The faces that a collection file had when it was opened. It is thread-safe.

    An instance never changes: the methods that write return a new one.

    Parameters
    ----------
    path
        A collection file, or None for the collection that is bundled with fontnet.
    others
        A second collection whose faces are included too. See `among`.
    """

    def __init__(
        self, path: PathLike | CollectionStore | None = None, others: Collection | None = None
    ) -> None:
        self.store = path if isinstance(path, CollectionStore) else _open_store(path)
        self.others = others
        self._source = source = CollectionUnion(self.store, others) if others else self.store
        self.faces, self.alias_targets = source.faces, source.alias_targets
        self.chars, self.built_chars = source.chars, source.built_chars
        self.file_names, self.excluded_chars = source.file_names, source.excluded_chars
        self.cache_key = source.cache_key
        self.path = self.store.path
        self.is_bundled = _is_bundle_path(self.path) and not others
        self._networks: ComputeOnceCache[FontNetwork] = ComputeOnceCache(_CACHED_NETWORK_GLYPHS)
        self._indexes: ComputeOnceCache[Any] = ComputeOnceCache(_MAX_CACHED_INDEXES)

    def __reduce__(self) -> tuple[type[Collection], tuple[Path, Collection | None]]:
        """Another process opens the file again."""
        return Collection, (self.path.absolute(), self.others)

    def __repr__(self) -> str:
        among = f" among {self.others.name!r}" if self.others else ""
        counts = f"{len(self.faces):,} faces, {len(self.chars):,} characters"
        return f"<Collection {self.name!r}{among}: {counts}>"

    def _repr_html_(self) -> str:
        return render_collection_html(self.name, self)

    def to_records(self) -> list[dict[str, Any]]:
        """Return a flat dict for each face, as `pandas.DataFrame` accepts."""
        return [
            {
                **{field: getattr(face, field) for field in _RECORD_FIELDS},
                **face.traits._asdict(),
                "file": self.file_names[face.id],
            }
            for face in self.faces.values()
        ]

    @property
    def name(self) -> str:
        return "Bundled fonts" if _is_bundle_path(self.path) else decode_file_name(self.path.stem)

    @cached_property
    def on_demand_reader(self) -> OnDemandReader:
        return OnDemandReader()

    @cached_property
    def unread_sources(self) -> UnreadSources:
        return UnreadSources(self.store)

    @cached_property
    def _font_files(self) -> FontFiles:
        return FontFiles(self.store)

    @cached_property
    def user_faces(self) -> Mapping[int, Face]:
        """The faces that are neither bundled nor from `others`."""
        if _is_bundle_path(self.path):
            return {}
        return {face_id: self.faces[face_id] for face_id in self.store.faces}

    @cached_property
    def set_aside(self) -> Mapping[int, Mapping[str, str]]:
        """For each face that has illegible glyphs, the characters under each reason."""
        inherited = self.others.set_aside.items() if self.others else ()
        return {
            face_id: reasons for face_id, reasons in inherited if face_id not in self.store.faces
        } | self.store.exclusions

    @cached_property
    def restored_ids(self) -> set[int]:
        """The faces whose illegible glyphs the user has chosen to include."""
        inherited = self.others.restored_ids - self.store.faces.keys() if self.others else set()
        return self.store.restored_ids | inherited

    def read_char_glyphs(self, char: str) -> dict[int, Glyph]:
        return self._source.read_char_glyphs(char)

    def read_face_glyphs(self, face_id: int, chars: str | None = None) -> dict[str, Glyph]:
        return self._source.read_face_glyphs(face_id, chars)

    def read_kerning(self, face_id: int) -> Kerning:
        return self._source.read_kerning(face_id)

    def read_stored_network(self, key: str) -> bytes | None:
        return self._source.read_stored_network(key)

    def read_glyphs(self, face_ids: Iterable[int], chars: str) -> dict[int, dict[str, Glyph]]:
        face_ids = list(face_ids)
        glyphs = self._font_files.read_glyphs(filter(self._is_in_store, face_ids), chars)
        if self.others:
            glyphs |= self.others.read_glyphs([i for i in face_ids if i not in glyphs], chars)
        return {face_id: glyphs[face_id] for face_id in face_ids}

    def read_font_file(self, face_id: int) -> FontFile | None:
        if self.others and not self._is_in_store(face_id):
            return self.others.read_font_file(face_id)
        return self._font_files.read_font_file(face_id)

    def read_coverages(self) -> dict[int, Coverage]:
        inherited = self.others.read_coverages() if self.others else {}
        return inherited | self._font_files.read_coverages()

    def get_categories(self) -> Mapping[int, str]:
        """Return each face's declared category, or else its predicted one, by face id."""
        return self.style_index.categories_by_id

    @property
    def style_index(self) -> StyleIndex:
        """The faces' style descriptors, which are computed on first use and cached on disk."""
        return self.load_style_index()

    def load_style_index(self, progress: ProgressCallback = ignore_progress) -> StyleIndex:
        """Return `style_index`, reporting progress if faces have to be described."""

        def load_index() -> StyleIndex:
            if not self.others:
                return StyleIndex.from_source(self.store, progress)
            parts = [
                StyleIndex.from_source(self.store, progress),
                self.others.load_style_index(progress),
            ]
            return StyleIndex.from_parts(self, parts)

        return cast(StyleIndex, self._indexes.get_or_compute(StyleIndex, load_index))

    def typeset_specimen(self, face_id: int, text: str, width: float | None = None) -> Specimen:
        """Return `text` set in a face. With `width`, in ems, it is wrapped into a paragraph."""
        return self.get_index(Typesetter).typeset_face(face_id, text, width)

    def find_duplicate_files(self) -> list[DuplicateGroup]:
        """Return the groups of the user's font files that are copies or versions of one font."""
        return find_duplicate_files(self.store)

    def network(self, text: str = "A", metric: Metric = "chamfer") -> FontNetwork:
        """Return the network of a text. Its tree is computed when first needed, and cached.

        With the "style" metric, the distances are between whole faces, and `text` only decides
        which faces take part and what their nodes show.
        """
        if metric not in get_args(Metric):
            raise FontnetError(f"metric must be one of {get_args(Metric)}, got {metric!r}")
        chars = extract_visible_chars(normalize_text(text))
        if missing_chars := [char for char in chars if char not in self.chars]:
            raise NotFoundError(f"no face in the collection has a glyph for {missing_chars[0]!r}")
        weight = max(len(chars) * len(self.faces), _CACHED_NETWORK_GLYPHS // _MAX_CACHED_NETWORKS)

        def create_network() -> FontNetwork:
            if metric == "style":
                return FontNetwork(self, chars, face_metric=self.style_index)
            return FontNetwork(self, chars)

        return self._networks.get_or_compute((chars, metric), create_network, weight)

    def get_index[Index](self, factory: Callable[[Collection], Index]) -> Index:
        """Return `factory(self)`, which is computed once for this instance and that factory.

        The factory is the cache key, so pass a class or a module-level function.
        """
        return cast(Index, self._indexes.get_or_compute(factory, lambda: factory(self)))

    def find_unread_chars(self, text: str) -> str:
        """Return the characters of `text` that some font file may have and was not read for."""
        chars = extract_visible_chars(normalize_text(text))
        inherited = self.others.find_unread_chars(text) if self.others else ""
        return merge_chars(inherited, *set(self.unread_sources.find_unread(chars).values()))

    def among(self, others: Collection | None = None) -> Collection:
        """Return these faces together with those of `others`; by default, the bundled ones."""
        others = others or Collection()
        return self._derive_collection(
            self.store, self.others.among(others) if self.others else others
        )

    def restore(self, face_id: int, restored: bool = True) -> Collection:
        """Include a face's illegible glyphs, or exclude them again. Returns the new collection."""
        if self.others and not self._is_in_store(face_id):
            return self._derive_collection(self.store, self.others.restore(face_id, restored))
        face = self.store.face(face_id)
        with translate_write_errors():
            self.store.changes_path.parent.mkdir(parents=True, exist_ok=True)
        writer.set_restored(self.store.changes_path, face, restored)
        return self.reload_file()

    def remove(self, ids: int | Iterable[int]) -> Collection:
        """Remove faces, without deleting their font files. Returns the new collection."""
        ids = ids if isinstance(ids, Iterable) else [ids]
        writer.remove_faces(self.path, self.resolve_removable_ids(ids))
        return self.reload_file()

    def resolve_removable_ids(self, ids: Iterable[int]) -> list[int]:
        """Return the distinct face ids of `ids`. Raises FontnetError unless all are the user's."""
        if _is_bundle_path(self.path):
            raise FontnetError("the bundled fonts cannot be removed")
        return list(dict.fromkeys(self.store.face(face_id).id for face_id in ids))

    def reload_file(self) -> Collection:
        """Return the collection as its file is now."""
        return self._derive_collection(
            self.store.reopen_file(), self.others and self.others.reload_if_changed()
        )

    def reload_if_changed(self) -> Collection:
        """Return this instance, or a new one if a file has been written since it was opened."""
        if self.store.has_changed():
            return self.reload_file()
        others = self.others and self.others.reload_if_changed()
        return self if others is self.others else self._derive_collection(self.store, others)

    def _derive_collection(self, store: CollectionStore, others: Collection | None) -> Collection:
        collection = Collection(store, others)
        collection.on_demand_reader = self.on_demand_reader
        return collection

    def _is_in_store(self, face_id: int) -> bool:
        return self.face(face_id).id in self.store.faces


def _get_bundle_path() -> Path:
    return get_package_path("data/bundled.fontnet")


def _is_bundle_path(path: Path) -> bool:
    return path.resolve() == _get_bundle_path().resolve()


def _open_store(path: PathLike | None) -> CollectionStore:
    path = _get_bundle_path() if path is None else expand_home(path)
    if _is_bundle_path(path):
        return CollectionStore(path, get_data_directory() / "bundled-changes.fontnet")
    verify_collection(path)
    claim_files(path)
    return CollectionStore(path)
