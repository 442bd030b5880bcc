"""Computing the style descriptors of a collection's faces, and caching them.

Faces are split into buckets by id, and each bucket is cached under a hash of its glyphs. So adding
or removing a font recomputes one bucket, and a collection can store the buckets in its own file.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import batched
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fontnet.collection.protocol import GlyphSource
from fontnet.core import disk_cache
from fontnet.core.executors import map_in_threads
from fontnet.core.progress import ProgressCallback, ignore_progress
from fontnet.glyphs.model import Face, Glyph
from fontnet.similarity.features import LETTERS, FaceFeatures, compute_features
from fontnet.similarity.model import (
    DESCRIPTOR_SIZE,
    RESOLUTION,
    Matrix,
    compute_model_digest,
    load_style_model,
)

_BUCKET_COUNT = 16
_FACES_PER_TASK = 32
_MIN_LETTER_COUNT = 6
"""A face with fewer of LETTERS is described by a sample of its other glyphs."""


class FaceSample(NamedTuple):
    """A face and the glyphs that describe it, of which there may be none."""

    face: Face
    glyphs: Mapping[str, Glyph]


def select_glyphs(glyphs: Mapping[str, Glyph]) -> Mapping[str, Glyph]:
    """Return the glyphs that describe a face, from all that it has."""
    letters = {char: glyphs[char] for char in LETTERS if char in glyphs}
    if len(letters) >= _MIN_LETTER_COUNT:
        return letters
    chars = sorted(filter(str.isalpha, glyphs)) or sorted(glyphs)
    return {char: glyphs[char] for char in chars[:: max(1, -(-len(chars) // len(LETTERS)))]}


def read_samples(source: GlyphSource) -> list[FaceSample]:
    """Return a sample of every face, in order of id. Characters read on demand are ignored."""
    by_char = {c: source.read_char_glyphs(c) for c in LETTERS if c in source.built_chars}
    glyphs = {
        face_id: {char: by_face[face_id] for char, by_face in by_char.items() if face_id in by_face}
        for face_id in sorted(source.faces)
    }
    if sparse_ids := [i for i, letters in glyphs.items() if len(letters) < _MIN_LETTER_COUNT]:
        glyphs |= source.read_glyphs(sparse_ids, source.built_chars)
    return [FaceSample(source.faces[i], select_glyphs(glyphs[i])) for i in glyphs]


def compute_sample_features(samples: Sequence[FaceSample]) -> list[FaceFeatures]:
    return [compute_features(glyphs, face.measured) for face, glyphs in samples]


def describe_samples(samples: Sequence[FaceSample]) -> Matrix:
    """Return the (samples, DESCRIPTOR_SIZE) descriptors. A face with no glyph gets zeros."""
    descriptors = np.zeros((len(samples), DESCRIPTOR_SIZE), np.float32)
    indices = [index for index, sample in enumerate(samples) if sample.glyphs]
    if indices:
        tasks = batched((samples[index] for index in indices), _FACES_PER_TASK, strict=False)
        batches = map_in_threads(compute_sample_features, tasks)
        features = [face_features for batch in batches for face_features in batch]
        descriptors[indices] = load_style_model().compute_descriptors(features)
    return descriptors


def load_descriptors(
    source: GlyphSource, progress: ProgressCallback = ignore_progress
) -> tuple[NDArray[np.int64], Matrix]:
    """Return the ids of all faces and their descriptors, computing those that are not cached."""

    def compute_arrays() -> disk_cache.Arrays:
        buckets = []
        for _, arrays in _load_buckets(source):
            buckets.append(arrays)
            progress("Describing styles", len(buckets), _BUCKET_COUNT)
        return _join_buckets(buckets)

    arrays = _read_stored_descriptors(source) or disk_cache.load_or_compute_arrays(
        _compute_source_key(source), compute_arrays
    )
    return arrays["ids"], arrays["steps"] * np.float32(RESOLUTION)


def describe_faces(source: GlyphSource, face_ids: Sequence[int]) -> Matrix:
    """Return the descriptors of a few faces, without describing the rest of the collection."""
    if stored := source.get_index(_read_stored_descriptors):
        rows = [np.flatnonzero(stored["ids"] == face_id)[0] for face_id in face_ids]
        return np.asarray(stored["steps"][rows] * np.float32(RESOLUTION))
    glyphs = source.read_glyphs(face_ids, "".join(c for c in LETTERS if c in source.built_chars))
    return describe_samples(
        [FaceSample(source.face(i), select_glyphs(glyphs[i])) for i in face_ids]
    )


def pack_stored_descriptors(source: GlyphSource) -> list[tuple[str, bytes]]:
    """Return the keys and data under which a collection file can store its descriptors.

    The last row lists the buckets' keys, so that loading them need not hash any glyph.
    """
    rows = [(key, disk_cache.pack_arrays(arrays)) for key, arrays in _load_buckets(source)]
    return [*rows, (_compute_source_key(source), " ".join(key for key, _ in rows).encode())]


def _compute_source_key(source: GlyphSource) -> str:
    return disk_cache.compute_cache_key([compute_model_digest(), source.cache_key])


def _read_stored_descriptors(source: GlyphSource) -> disk_cache.Arrays | None:
    key_list = source.read_stored_network(_compute_source_key(source)) or b""
    keys = key_list.decode("ascii", "replace").split()
    buckets = [*filter(None, (_read_stored_bucket(source, key) for key in keys))]
    return _join_buckets(buckets) if len(buckets) == _BUCKET_COUNT else None


def _read_stored_bucket(source: GlyphSource, key: str) -> disk_cache.Arrays | None:
    return disk_cache.unpack_arrays(source.read_stored_network(key) or b"")


def _join_buckets(buckets: Sequence[disk_cache.Arrays]) -> disk_cache.Arrays:
    return {name: np.concatenate([bucket[name] for bucket in buckets]) for name in buckets[0]}


def _load_buckets(source: GlyphSource) -> Iterator[tuple[str, disk_cache.Arrays]]:
    samples = read_samples(source)
    for remainder in range(_BUCKET_COUNT):
        bucket = [sample for sample in samples if sample.face.id % _BUCKET_COUNT == remainder]
        key = disk_cache.compute_cache_key(
            [compute_model_digest(), *map(_serialize_sample, bucket)]
        )
        stored = _read_stored_bucket(source, key)
        yield (
            key,
            stored or disk_cache.load_or_compute_arrays(key, partial(_describe_bucket, bucket)),
        )


def _serialize_sample(sample: FaceSample) -> bytes:
    face, glyphs = sample
    header = repr((face.id, face.measured.slant, face.measured.monospace, *glyphs)).encode()
    metrics = np.array([glyph.metrics for glyph in glyphs.values()], "<f4").tobytes()
    return b"".join([header, metrics, *(glyph.shape for glyph in glyphs.values())])


def _describe_bucket(samples: Sequence[FaceSample]) -> disk_cache.Arrays:
    return {
        "ids": np.array([sample.face.id for sample in samples], np.int64),
        "steps": (describe_samples(samples) / RESOLUTION).astype(np.int16),
    }
