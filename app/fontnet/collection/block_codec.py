"""The binary columns of a collection: glyph blocks, kerning and Unicode coverage.

One character's glyphs from many faces share a block, because they compress twice as well together.
docs/formats.md gives the layouts.
"""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np

from fontnet.collection.database import make_damage_error
from fontnet.core.errors import FontnetError
from fontnet.glyphs.coverage import Coverage
from fontnet.glyphs.model import Glyph, Kerning, Metrics

FACES_PER_BLOCK = 128
_COMPRESSION_LEVEL = 4
"""zlib's default level takes three times as long, to save a tenth of the size."""
_UNITS_PER_EM = 4096
_COLUMN_COUNT = 2 + len(Metrics._fields)
"""The face number's delta, the shape's length, and the metrics."""


@contextmanager
def translate_decode_errors(path: Path) -> Iterator[None]:
    """Report a value of the collection at `path` that cannot be decoded as damage to the file."""
    try:
        yield
    except FontnetError:
        raise
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        raise make_damage_error(path, error) from error


def pack_glyphs(glyphs: Mapping[int, Glyph]) -> bytes:
    """Return the block for `glyphs`, which is keyed by face number."""
    numbers = sorted(glyphs)
    shapes = [glyphs[number].shape for number in numbers]
    ems = np.fromiter(chain.from_iterable(glyphs[number].metrics for number in numbers), float)
    metrics = np.round(ems.reshape(len(numbers), -1) * _UNITS_PER_EM)
    table = np.column_stack([np.diff(numbers, prepend=0), [*map(len, shapes)], metrics])
    byte_planes = np.ascontiguousarray(table, "<i4").view(np.uint8).T
    payload = len(numbers).to_bytes(4, "little") + byte_planes.tobytes() + b"".join(shapes)
    return zlib.compress(payload, _COMPRESSION_LEVEL)


def unpack_glyphs(data: bytes) -> dict[int, Glyph]:
    """Return a block's glyphs by face number."""
    payload = zlib.decompress(data)
    glyph_count = int.from_bytes(payload[:4], "little")
    byte_planes = np.frombuffer(payload, np.uint8, 4 * _COLUMN_COUNT * glyph_count, offset=4)
    table = np.ascontiguousarray(byte_planes.reshape(-1, glyph_count).T).view("<i4")
    shape_ends = (4 + byte_planes.size + np.cumsum(table[:, 1])).tolist()
    return {
        number: Glyph(payload[end - length : end], Metrics(*metrics))
        for number, end, length, metrics in zip(
            np.cumsum(table[:, 0]).tolist(),
            shape_ends,
            table[:, 1].tolist(),
            (table[:, 2:] / _UNITS_PER_EM).tolist(),
            strict=True,
        )
    }


def pack_kerning(kerning: Kerning) -> bytes:
    units = np.round(kerning.ems * _UNITS_PER_EM).clip(-(2**15), 2**15 - 1)
    return zlib.compress(units.astype("<i2").tobytes(), _COMPRESSION_LEVEL)


def unpack_kerning(chars: str, data: bytes) -> Kerning:
    units = np.frombuffer(zlib.decompress(data), "<i2")
    return Kerning(chars, units.reshape(len(chars), len(chars)) / _UNITS_PER_EM)


@lru_cache(64)
def pack_coverage(coverage: Coverage) -> bytes:
    """Cached, because the styles of a family usually share one coverage."""
    deltas = np.diff(np.frombuffer(coverage.data, "<u4"), prepend=0)
    return zlib.compress(deltas.astype("<u4").tobytes())


def unpack_coverage(data: bytes) -> Coverage:
    deltas = np.frombuffer(zlib.decompress(data), "<u4")
    return Coverage(np.cumsum(deltas).astype("<u4").tobytes())
