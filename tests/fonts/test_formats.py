"""Every format in which people have fonts gives the right glyphs, or its cause."""

from pathlib import Path

import numpy as np
import pytest

from fontnet.collection.records import Source
from fontnet.core.errors import FontnetError, TooLargeError
from fontnet.fonts.formats import has_font_signature, may_be_font
from fontnet.fonts.reader import read_font
from fontnet.fonts.system_fonts import find_system_fonts
from fontnet.glyphs.codec import decode_shapes
from fontnet.ingest.parse import parse_source
from tests.support import font_formats
from tests.support.fonts import (
    make_box,
    make_builder,
    make_font,
    make_letters,
)

L = np.zeros((200, 200), bool)
L[:, 40:60] = L[180:, 40:160] = True

FORMATS = {
    "TTF": lambda: make_font(make_letters(70)),
    "OTC": lambda: font_formats.make_ttc(make_font(make_letters(70), cff=True)),
    "dfont": lambda: font_formats.make_dfont(make_font(make_letters(70))),
    "CFF in WOFF2": lambda: make_font(make_letters(70), cff=True, flavor="woff2"),
    "EOT": lambda: font_formats.make_eot(make_font(make_letters(70))),
    "PFB": lambda: font_formats.make_type_1(make_letters(70)),
    "PFA": lambda: font_formats.make_type_1(make_letters(70), binary=False),
    "BDF": font_formats.make_bdf,
    "embedded bitmaps": font_formats.make_bitmap_font,
    "bitmaps over empty outlines": lambda: font_formats.make_bitmap_font(empty_outlines=True),
    "CBDT": font_formats.make_cbdt,
    "sbix": font_formats.make_sbix,
    "COLR layers": lambda: font_formats.make_colr_font(0),
    "COLR paints": lambda: font_formats.make_colr_font(1),
    "broken hinting": font_formats.make_broken_hinting_font,
    "Mac Roman": lambda: font_formats.make_legacy_cmap_font(1, 0, {"L": 76}),
    "a contour drawn twice": lambda: make_font({"L": 2 * make_letters(70)["L"]}),
    "reversed contours": lambda: make_font(
        {"L": [contour[::-1] for contour in make_letters(70)["L"]]}
    ),
}


def get_shapes(parsed):
    return {char: glyph.shape for char, glyph in parsed.glyphs.items()}


@pytest.mark.parametrize("font_format", FORMATS)
def test_each_format_gives_the_exact_glyph_and_metrics(font_format):
    (parsed,) = read_font(FORMATS[font_format](), "LZ", "")
    assert list(parsed.glyphs) == ["L"]
    assert np.array_equal(decode_shapes([parsed.glyphs["L"].shape])[0], L)
    assert parsed.glyphs["L"].metrics == pytest.approx((0.05, 0, 0.47, 0.7, 0.7), abs=0.11)


def test_each_named_instance_of_cff2_is_a_face():
    light, black = read_font(font_formats.make_cff2(), "AHL", "")
    assert (light.face.name, black.face.name) == ("Vary Light", "Vary Black")
    for parsed, stem in ((light, 60), (black, 200)):
        assert get_shapes(parsed) == get_shapes(
            *read_font(make_font(make_letters(stem)), "AHL", "")
        )


def test_each_resource_of_a_dfont_is_a_face():
    data = font_formats.make_dfont(
        make_font(make_letters(50), "Thin"), make_font(make_letters(150), "Fat")
    )
    assert [parsed.face.family for parsed in read_font(data, "A", "")] == ["Thin", "Fat"]


def test_type_1_has_its_names_and_takes_kerning_from_its_metrics():
    (parsed,) = read_font(
        font_formats.make_type_1(make_letters()), "HL", "", metrics_data=font_formats.AFM
    )
    assert (parsed.face.name, parsed.kerning.get_adjustment("H", "L")) == ("Old Bold", -0.05)


def test_a_bitmap_font_is_named_with_its_size():
    assert next(read_font(font_formats.make_bdf(), "L", "")).face.name == "Pixels Regular 14 px"


@pytest.mark.parametrize(("encoding", "codec"), [(2, "cp932"), (3, "gbk"), (4, "cp950")])
def test_han_is_found_in_east_asian_encodings(encoding, codec):
    data = font_formats.make_legacy_cmap_font(
        3, encoding, {"L": int.from_bytes("山".encode(codec)), "H": ord("水")}
    )
    (parsed,) = read_font(data, "山水", "")
    assert list(parsed.glyphs) == ["山"]
    assert np.array_equal(decode_shapes([parsed.glyphs["山"].shape])[0], L)


def test_any_script_and_plane_is_read():
    shapes = {char: [make_box(0, 0, 900, 90 * index)] for index, char in enumerate("永жक𠮷", 1)}
    (parsed,) = read_font(make_font(shapes), "永жक𠮷", "")
    assert [bitmap.sum() for bitmap in decode_shapes([*get_shapes(parsed).values()])] == [
        4000,
        8000,
        12000,
        16000,
    ]


@pytest.mark.parametrize("names", [{"without": ["name"]}, {"name": b"\0\0\xff"}])
def test_a_font_with_no_usable_names_is_named_after_its_file(names):
    (parsed,) = read_font(
        font_formats.replace_tables(make_builder(make_letters()), **names), "A", "Stem"
    )
    assert (parsed.face.name, list(parsed.glyphs)) == ("Stem Regular", ["A"])


def test_a_damaged_glyph_or_member_does_not_affect_the_others():
    source = Source(Path("a.ttc"))
    result = parse_source(source, font_formats.make_font_with_damaged_h(), "AHL")
    assert [list(parsed.glyphs) for parsed in result.faces] == [["A", "L"]]
    assert result.error.startswith("its 'H' is damaged")
    data = bytearray(
        font_formats.make_ttc(make_font(make_letters(), "Good"), make_font(make_letters(50), "Bad"))
    )
    data[16:20] = b"\0\0\0\1"
    result = parse_source(source, bytes(data), "A")
    assert [parsed.face.family for parsed in result.faces] == ["Good"]
    assert result.error.startswith("its member 2 is damaged")


def test_what_cannot_be_drawn_says_why():
    with pytest.raises(FontnetError, match="SVG drawings"):
        next(read_font(font_formats.make_svg_only_font(), "L", ""))
    with pytest.raises(FontnetError, match="damaged or cut short"):
        next(
            read_font(
                font_formats.replace_tables(make_builder(make_letters()), ["glyf", "loca"]), "L", ""
            )
        )
    with pytest.raises(FontnetError, match="compressed or encrypted EOT"):
        next(read_font(font_formats.make_eot(b"packed", flags=4), "L", ""))
    packed = make_font(make_letters(), flavor="woff2")
    with pytest.raises(TooLargeError, match="unpacks to more than"):
        next(read_font(packed[:16] + b"\xff" * 4 + packed[20:], "L", ""))


@pytest.mark.parametrize(
    ("system", "directories"),
    [
        ("linux", ["share/fonts", "home/.local/share/fonts", "home/.fonts"]),
        ("darwin", ["home/Library/Fonts"]),
        ("win32", ["windows/Fonts", "home/AppData/Local/Microsoft/Windows/Fonts"]),
    ],
)
def test_each_system_s_font_directories_are_found(system, directories, tmp_path, monkeypatch):
    for name in ("XDG_DATA_HOME", "LOCALAPPDATA", "APPDATA", "PATH"):
        monkeypatch.setenv(name, "")
    variables = {
        "HOME": "home",
        "USERPROFILE": "home",
        "WINDIR": "windows",
        "XDG_DATA_DIRS": "share",
    }
    for name, directory in variables.items():
        monkeypatch.setenv(name, str(tmp_path / directory))
    for directory in directories:
        (tmp_path / directory).mkdir(parents=True)
    actual = [path for path in find_system_fonts(system) if path.is_relative_to(tmp_path)]
    assert actual == [tmp_path / directory for directory in directories]


@pytest.mark.parametrize(
    "name", ["OTC", "dfont", "CFF in WOFF2", "EOT", "PFB", "PFA", "BDF", "TTF"]
)
def test_a_truncated_font_is_reported_as_damaged_or_gives_correct_glyphs(name):
    data = FORMATS[name]()
    for length in range(64, len(data), 7):
        errors = []
        try:
            faces = list(read_font(data[:length], "L", "", on_error=errors.append))
        except FontnetError as error:
            faces, errors = [], [str(error)]
        if not any(parsed.glyphs for parsed in faces):
            assert errors, length
            assert "cut short" in errors[0] or "damaged" in errors[0], length
        for parsed in faces:
            assert all(np.array_equal(glyph, L) for glyph in parsed.glyphs.values()), length


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_recognised_from_its_first_bytes(name):
    assert has_font_signature(FORMATS[name]()[:64])


@pytest.mark.parametrize("head", [b"true or false", b"\0\1\0\0Standard Jet DB", b"\0\0\1\0\1\0"])
def test_other_files_are_not_taken_for_fonts(head):
    assert not may_be_font(head.ljust(64, b" "))
