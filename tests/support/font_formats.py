"""The rarer containers and glyph formats, each built in code from `make_letters()`."""

import io
import struct

import numpy as np
from fontTools.fontBuilder import FontBuilder
from fontTools.misc import eexec
from fontTools.misc.psCharStrings import T1CharString, T2CharString
from fontTools.ttLib import TTCollection, TTFont, newTable
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable
from fontTools.ttLib.tables.DefaultTable import DefaultTable
from fontTools.ttLib.tables.ttProgram import Program

from tests.support.fonts import ADVANCE, encode_image, make_builder, make_letters, save_font

PIXEL_L = np.zeros((10, 6), bool)
PIXEL_L[:, 0] = PIXEL_L[-1] = True
"""letters(70)["L"], at 70 units a pixel."""


def replace_tables(builder, without=(), **tables):
    font = TTFont(io.BytesIO(save_font(builder)), recalcBBoxes=False)
    for tag in without:
        del font[tag]
    for tag, data in tables.items():
        font[tag.ljust(4)] = table = DefaultTable(tag.ljust(4))
        table.data = data
    stream = io.BytesIO()
    font.save(stream)
    return stream.getvalue()


def make_ttc(*fonts):
    members, stream = TTCollection(), io.BytesIO()
    members.fonts = [TTFont(io.BytesIO(data), recalcBBoxes=False) for data in fonts]
    members.save(stream)
    return stream.getvalue()


def make_dfont(*fonts):
    """A Macintosh resource fork of sfnt resources, as a plain file."""
    blocks = [struct.pack(">I", len(data)) + data for data in fonts]
    starts = np.cumsum([0, *map(len, blocks)]).tolist()
    references = b"".join(
        struct.pack(">HhII", 128 + index, -1, starts[index], 0) for index in range(len(fonts))
    )
    types = struct.pack(">H4sHH", 0, b"sfnt", len(fonts) - 1, 10) + references
    header = struct.pack(">4I", 256, 256 + starts[-1], starts[-1], 28 + len(types))
    index = header + bytes(8) + struct.pack(">HH", 28, 28 + len(types)) + types
    return header.ljust(256, b"\0") + b"".join(blocks) + index


def make_eot(data, flags=0):
    header = struct.pack("<4I18x2s", 98 + len(data), len(data), 0x10000, flags, b"LP")
    return header.ljust(98, b"\0") + data


def _iterate_moves(contours):
    """Each point's move from the one before, and whether it starts a contour."""
    points = np.concatenate(contours)
    is_start = [index == 0 for contour in contours for index in range(len(contour))]
    return zip(np.diff(points, axis=0, prepend=[[0, 0]]).tolist(), is_start, strict=True)


def make_cff2():
    """Its Light is make_letters(60) and its Black is make_letters(200)."""
    light, black = make_letters(60), make_letters(200)
    programs = {".notdef": []}
    for char in light:
        programs[char] = program = []
        for (step, is_start), (bold, _) in zip(
            _iterate_moves(light[char]), _iterate_moves(black[char]), strict=True
        ):
            program += [*step, bold[0] - step[0], bold[1] - step[1], 2, "blend"]
            program.append("rmoveto" if is_start else "rlineto")
    builder = FontBuilder(1000, isTTF=False)
    builder.setupGlyphOrder(list(programs))
    builder.setupCharacterMap({ord(char): char for char in light})
    builder.setupNameTable({"familyName": "Vary", "styleName": "Regular"})
    instances = [
        {"stylename": n, "location": {"wght": w}} for n, w in (("Light", 300), ("Black", 900))
    ]
    builder.setupFvar([("wght", 300, 300, 900, "Weight")], instances)
    charstrings = {name: T2CharString(program=program) for name, program in programs.items()}
    builder.setupCFF2(charstrings, regions=[{"wght": (0, 1, 1)}])
    builder.setupHorizontalMetrics(dict.fromkeys(programs, (ADVANCE, 50)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupOS2()
    builder.setupPost()
    return save_font(builder)


def make_type_1(shapes, binary=True):
    entries = b""
    for name, contours in {".notdef": [], **shapes}.items():
        program = [0, ADVANCE, "hsbw"]
        for step, is_start in _iterate_moves(contours) if contours else ():
            program += ["closepath"] * (is_start and len(program) > 3)
            program += [*step, "rmoveto" if is_start else "rlineto"]
        charstring = T1CharString(program=[*program, *["closepath"] * bool(contours), "endchar"])
        charstring.compile()
        code = eexec.encrypt(bytes(4) + charstring.bytecode, 4330)[0]
        entries += b"/%s %d RD %s ND\n" % (name.encode(), len(code), code)
    clear = (
        b"%!PS-AdobeFont-1.0: Old 1\n11 dict begin\n"
        b"/FontInfo 2 dict dup begin /FamilyName (Old) def /FullName (Old Bold) def end def\n"
        b"/FontName /Old def /Encoding StandardEncoding def /PaintType 0 def /FontType 1 def\n"
        b"/FontMatrix [0.001 0 0 0.001 0 0] def /FontBBox {0 0 700 700} def\n"
        b"currentdict end\ncurrentfile eexec\n"
    )
    private = (
        b"zzzzdup /Private 8 dict dup begin\n2 index /CharStrings %d dict dup begin\n%send\nend\n"
    )
    encrypted = eexec.encrypt(
        private % (len(shapes) + 1, entries) + b"mark currentfile closefile\n", 55665
    )[0]
    tail = b"\n" + b"0" * 512 + b"\ncleartomark\n"
    if not binary:
        return clear + encrypted.hex().encode() + tail
    parts = ((1, clear), (2, encrypted), (1, tail))
    return b"".join(struct.pack("<BBI", 128, kind, len(p)) + p for kind, p in parts) + b"\x80\3"


AFM = b"""StartFontMetrics 2.0
StartKernData
StartKernPairs 1
KPX H L -50
EndKernPairs
EndKernData
EndFontMetrics
"""


def make_bdf():
    rows = "\n".join(row.tobytes().hex() for row in np.packbits(PIXEL_L, axis=1))
    return f"""STARTFONT 2.1
FONT -test-pixels-medium-r-normal--14-140-72-72-c-100-iso10646-1
SIZE 14 72 72
FONTBOUNDINGBOX 6 10 1 0
STARTPROPERTIES 6
FAMILY_NAME "Pixels"
PIXEL_SIZE 14
FONT_ASCENT 11
FONT_DESCENT 3
CHARSET_REGISTRY "ISO10646"
CHARSET_ENCODING "1"
ENDPROPERTIES
CHARS 1
STARTCHAR L
ENCODING 76
SWIDTH 714 0
DWIDTH 10 0
BBX 6 10 1 0
BITMAP
{rows}
ENDCHAR
ENDFONT
""".encode()


def _make_strike_tables(version, image_format, depth, em, image):
    """The index and data tables of one strike that holds glyph 2 alone."""
    line = struct.pack(">bbB9x", em * 8 // 10, -em // 5, em)
    size = (
        struct.pack(">4I", 56, 24, 1, 0) + 2 * line + struct.pack(">2H3Bb", 2, 2, em, em, depth, 1)
    )
    subtable = struct.pack(">2HI2HI2I", 2, 2, 8, 1, image_format, 4, 0, len(image))
    return struct.pack(">2HI", version, 0, 1) + size + subtable, struct.pack(
        ">2H", version, 0
    ) + image


def make_bitmap_font(empty_outlines=False):
    image = struct.pack(">2B2bB", 10, 6, 1, 10, 10) + np.packbits(PIXEL_L, axis=1).tobytes()
    index, data = _make_strike_tables(2, 1, 1, 14, image)
    without = () if empty_outlines else ("glyf", "loca")
    return replace_tables(make_builder({"L": []}), without, EBLC=index, EBDT=data)


def _encode_yellow_l():
    pixels = np.full((100, 60, 4), (255, 230, 0, 0), np.uint8)
    pixels[..., 3] = np.kron(PIXEL_L, np.full((10, 10), 255))
    return encode_image(pixels)


def make_cbdt():
    png = _encode_yellow_l()
    image = struct.pack(">2B2bBI", 100, 60, 7, 100, 100, len(png)) + png
    index, data = _make_strike_tables(3, 17, 32, 125, image)
    return replace_tables(make_builder({"L": []}), ("glyf", "loca"), CBLC=index, CBDT=data)


def make_sbix():
    image = struct.pack(">2h4s", 7, 0, b"png ") + _encode_yellow_l()
    strike = struct.pack(">2H4I", 125, 72, 20, 20, 20, 20 + len(image)) + image
    return replace_tables(make_builder({"L": []}), sbix=struct.pack(">2H2I", 1, 1, 1, 12) + strike)


def make_colr_font(version):
    stem, foot = make_letters(70)["L"]
    builder = make_builder({"L": [], "\ue000": [stem], "\ue001": [foot]})
    layers = [("uE000", 0), ("uE001", 1)]
    if version:
        solid = [{"Format": 2, "PaletteIndex": index, "Alpha": 1} for index in range(2)]
        paints = [{"Format": 10, "Glyph": name, "Paint": solid[index]} for name, index in layers]
        layers = {"Format": 1, "Layers": paints}
    builder.setupCOLR({"u004C": layers}, version)
    builder.setupCPAL([[(1, 0, 0, 1), (1, 1, 0.9, 1)]])
    return save_font(builder)


def make_svg_only_font():
    drawing = b'<svg xmlns="http://www.w3.org/2000/svg"><path id="glyph2" d="M0 0h9v9z"/></svg>'
    table = struct.pack(">HIIH2H2I", 0, 10, 0, 1, 2, 2, 14, len(drawing)) + drawing
    return replace_tables(make_builder({"L": []}), SVG=table)


def make_broken_hinting_font():
    """Its font program loops for ever, and each glyph's pops an empty stack."""
    builder = make_builder(make_letters(70))
    for name in ("u0041", "u0048", "u004C"):
        builder.font["glyf"][name].program = Program()
        builder.font["glyf"][name].program.fromBytecode(b"\x21" * 9 + b"\x2b")
    return replace_tables(builder, fpgm=b"\xb8\xff\xfd\x1c", prep=b"\xff" * 8)


def make_legacy_cmap_font(platform, encoding, codes):
    """`codes` gives the code under which each letter is found."""
    builder, table = make_builder(make_letters(70)), CmapSubtable.newSubtable(4)
    table.platformID, table.platEncID, table.language = platform, encoding, 0
    table.cmap = {code: f"u{ord(char):04X}" for char, code in codes.items()}
    builder.font["cmap"] = newTable("cmap")
    builder.font["cmap"].tableVersion, builder.font["cmap"].tables = 0, [table]
    builder.font["OS/2"].updateFirstAndLastCharIndex = lambda _: None
    return save_font(builder)


def make_font_with_damaged_h():
    data = bytearray(save_font(make_builder(make_letters(70))))
    font = TTFont(io.BytesIO(data))
    start = font.reader.tables["glyf"].offset + font["loca"][font.getGlyphID("u0048")]
    data[start : start + 2] = b"\x70\0"
    return bytes(data)
