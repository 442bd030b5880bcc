"""Recognising unrelated files from their first bytes, so that a build never reads them in full.

A collection stores nothing about such a file, so this runs for each of them in every build.
"""

import re

from fontnet.collection.records import Source
from fontnet.fonts.formats import FONT_SUFFIXES, may_be_font
from fontnet.ingest.archives import SourceFetcher

_HEADER_BYTES = 64
_RASTER_SUFFIXES = frozenset(
    {
        *(".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".gif", ".webp", ".bmp", ".tif"),
        *(".tiff", ".heic", ".heif", ".avif", ".pbm", ".pgm", ".ppm", ".pnm"),
    }
)
_RASTER_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|BM....\0\0\0\0|II\*\0|MM\0\*"
    rb"|....ftyp(hei[cx]|m[is]f1|avif)|P[1-6]\s",
    re.DOTALL,
)


def is_unrelated_file(source: Source, fetcher: SourceFetcher) -> bool:
    """Return whether `source` neither is nor claims to be a font or a raster image.

    A file that the user named is never unrelated. A PDF or an SVG is, unless it was named.
    """
    suffix = source.inner_path.suffix.lower()
    if source.depth == 0 or suffix in FONT_SUFFIXES:
        return False
    if source.may_be_image and suffix in _RASTER_SUFFIXES:
        return False
    header = fetcher.fetch_bytes(source, _HEADER_BYTES)
    return not (may_be_font(header) or (source.may_be_image and _RASTER_SIGNATURE.match(header)))
