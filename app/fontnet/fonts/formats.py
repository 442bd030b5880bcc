"""Recognising font files by suffix and signature. Imports no font library."""

from fontnet.core.errors import FontnetError

FONT_SUFFIXES = frozenset(
    {
        *(".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2", ".eot", ".dfont"),
        *(".pfb", ".pfa", ".otb", ".bdf", ".pcf", ".fon"),
    }
)
"""A file with one of these suffixes is reported if it is not a font. Others are read too."""
METRICS_SUFFIXES = (".afm", ".AFM", ".pfm", ".PFM")
"""The files beside a Type 1 font that hold its kerning."""

# The final zero is the high byte of the table count.
SFNT_SIGNATURES = (b"\0\1\0\0\0", b"OTTO\0", b"true\0", b"typ1\0")
_SIGNATURES = (
    *SFNT_SIGNATURES,
    *(b"ttcf", b"wOFF", b"wOF2", b"STARTFONT", b"\1fcp"),
    *(b"\x80\1", b"%!PS-AdobeFont", b"%!FontType1"),
)
# Gzipped PCF, Windows FON, other PostScript fonts, BDF that opens with a comment, and bare CFF.
_AMBIGUOUS_SIGNATURES = (b"\x1f\x8b", b"MZ", b"%!", b"COMMENT", b"\1\0\4")
_RESOURCE_DATA_OFFSET = 256


class NotAFontError(FontnetError):
    """The data is in no font format, as opposed to being a damaged font."""


def has_font_signature(head: bytes) -> bool:
    """Return whether `head`, at least the first 64 bytes of a file, is certainly a font's."""
    return head.startswith(_SIGNATURES) or is_eot(head) or _is_resource_fork(head)


def may_be_font(head: bytes) -> bool:
    """Return whether `head` is a font's, or in a format that fonts share with other files."""
    return has_font_signature(head) or head.startswith(_AMBIGUOUS_SIGNATURES)


def is_type_1(head: bytes) -> bool:
    """Return whether `head` may start a Type 1 font, whose kerning is in a separate file."""
    return head.startswith((b"\x80\1", b"%!"))


def is_eot(head: bytes) -> bool:
    """Return whether `head` has the magic number and a version of Embedded OpenType."""
    return head[34:36] == b"LP" and head[10:12] in (b"\1\0", b"\2\0")


def _is_resource_fork(head: bytes) -> bool:
    data_offset, map_offset, data_length = (int.from_bytes(head[i : i + 4]) for i in (0, 4, 8))
    return data_offset == _RESOURCE_DATA_OFFSET and map_offset == data_offset + data_length
