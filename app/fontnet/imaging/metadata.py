"""Removing the metadata of JPEG and PNG files, whose defects make Pillow reject valid pixels."""

import struct

_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
_JPEG_START_OF_SCAN = 0xDA
_JPEG_METADATA_MARKERS = range(0xE1, 0xEE)
"""APP1 to APP13. APP0 and APP14 stay, because they define the colour transform."""
_EXIF_PREFIX = b"Exif\0\0"
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_METADATA_CHUNKS = (b"iTXt", b"zTXt", b"tEXt", b"iCCP")
_PNG_CHUNK_OVERHEAD = 12
"""Bytes of length, type and checksum."""


def strip_metadata(data: bytes) -> tuple[bytes, bytes]:
    """Return the image file `data` without metadata, and any EXIF block that was removed."""
    if data.startswith(_JPEG_START):
        return _strip_jpeg_segments(data)
    return _strip_png_chunks(data) if data.startswith(_PNG_SIGNATURE) else data, b""


def _strip_jpeg_segments(data: bytes) -> tuple[bytes, bytes]:
    stripped, exif, offset = bytearray(_JPEG_START), b"", len(_JPEG_START)
    while offset + 4 <= len(data):
        prefix, marker, length = struct.unpack_from(">BBH", data, offset)
        if prefix != 0xFF or marker in (0xFF, _JPEG_START_OF_SCAN):
            break
        segment = data[offset : offset + 2 + length]
        if marker not in _JPEG_METADATA_MARKERS:
            stripped += segment
        elif not exif and segment.startswith(_EXIF_PREFIX, 4):
            exif = segment[4:]
        offset += len(segment)
    # The end marker may be missing. Decoding stops at the first, so a second is harmless.
    return b"".join([stripped, data[offset:], _JPEG_END]), exif


def _strip_png_chunks(data: bytes) -> bytes:
    stripped, offset = bytearray(_PNG_SIGNATURE), len(_PNG_SIGNATURE)
    while offset + _PNG_CHUNK_OVERHEAD <= len(data):
        length, chunk_type = struct.unpack_from(">I4s", data, offset)
        end = offset + length + _PNG_CHUNK_OVERHEAD
        if length and chunk_type not in _PNG_METADATA_CHUNKS:
            stripped += data[offset:end]
        offset = end
    return bytes(stripped)
