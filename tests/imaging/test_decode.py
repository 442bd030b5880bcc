import io
import struct
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageOps, PngImagePlugin

from fontnet.core.errors import FontnetError, TooLargeError
from fontnet.imaging.binarize import compute_darkness, extract_dark_ink
from fontnet.imaging.decode import decode_image, load_image
from fontnet.imaging.normalize import normalize_coverage, normalize_glyph
from tests.support.fonts import encode_image
from tests.support.images import colorize

GLYPH = np.zeros((200, 200), bool)
GLYPH[:, 40:70] = GLYPH[170:, 40:160] = GLYPH[80:100, 40:120] = True
INK = np.pad(GLYPH.repeat(2, axis=0).repeat(2, axis=1), ((30, 70), (90, 10)))
PLAIN = Image.fromarray(colorize(INK))
ORIENTATION_TAG, X_RESOLUTION_TAG = 0x0112, 0x011A


def encode_sideways(resolution_type=5, resolution=b"\x48\0\0\0\1\0\0\0"):
    """Return a JPEG file that EXIF orientation 6 makes upright, with a raw XResolution tag."""
    count = len(resolution) if resolution_type == 2 else 1
    exif = (
        b"Exif\0\0II*\0\x08\0\0\0\2\0"
        + struct.pack("<HHII", ORIENTATION_TAG, 3, 1, 6)
        + struct.pack("<HHII", X_RESOLUTION_TAG, resolution_type, count, 38)
        + b"\0\0\0\0"
        + resolution
    )
    return encode_image(PLAIN.rotate(90, expand=True), "JPEG", exif=exif)


def encode_with_large_xmp():
    metadata = PngImagePlugin.PngInfo()
    metadata.add_itxt("XML:com.adobe.xmp", "<rdf:li/>" * 500_000, zip=True)
    return encode_image(PLAIN, pnginfo=metadata)


def make_panel(ink, background, corner_side):
    pixels = colorize(INK, (*ink, 255), (*background, 255))
    pixels[:corner_side, :corner_side] = pixels[-corner_side:, :corner_side] = 0
    return pixels


def make_two_colours_on_transparent():
    pixels = colorize(INK, (255, 255, 255, 255), (0, 0, 0, 0))
    pixels[300:, :, 1:3] = 80
    return pixels


VARIANTS = {
    **{
        name: lambda name=name: encode_image(PLAIN, name)
        for name in ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "HEIF", "AVIF")
    },
    "one bit": lambda: encode_image(PLAIN.convert("1")),
    "CMYK": lambda: encode_image(PLAIN.convert("CMYK"), "JPEG"),
    "sixteen bits": lambda: encode_image(np.where(INK, 9000, 60000).astype(np.uint16)),
    "black on transparent": lambda: encode_image(colorize(INK, [0, 0, 0, 255], [0, 0, 0, 0])),
    "white on transparent": lambda: encode_image(colorize(INK, [255] * 4, [255, 255, 255, 0])),
    "two colours on transparent": lambda: encode_image(make_two_colours_on_transparent()),
    "one transparent pixel": lambda: encode_image(make_panel([190] * 3, [215] * 3, 1)),
    "transparent corners": lambda: encode_image(make_panel([0] * 3, [255] * 3, 20)),
    "dark with transparent corners": lambda: encode_image(make_panel([90] * 3, [20] * 3, 20)),
    "light on dark": lambda: encode_image(colorize(INK, [250, 240, 200], [10, 20, 60])),
    "equally bright": lambda: encode_image(colorize(INK, [200, 60, 60], [40, 140, 70])),
    "faint": lambda: encode_image(colorize(INK, [170] * 3, [215] * 3)),
    "rotated by EXIF": encode_sideways,
    "negative resolution": lambda: encode_sideways(10, struct.pack("<ii", -72, 1)),
    "resolution as text": lambda: encode_sideways(2, b"72 dpi\0"),
    "truncated EXIF": lambda: encode_sideways(5, b""),
    "unparsable EXIF": lambda: encode_image(PLAIN, exif=b"Exif\0\0garbage"),
    "large XMP": encode_with_large_xmp,
    "JPEG without end marker": lambda: encode_image(PLAIN, "JPEG")[:-2],
    "PNG without end marker": lambda: encode_image(PLAIN)[:-12],
    "GIF without end marker": lambda: encode_image(PLAIN, "GIF")[:-1],
    "cropped tight": lambda: encode_image(GLYPH[:, 40:160]),
    "small": lambda: encode_image(PLAIN.reduce(10)),
    "large": lambda: encode_image(PLAIN.convert("L").resize((4500, 4500))),
    "PIL image": lambda: PLAIN,
    "PIL image with EXIF": lambda: Image.open(io.BytesIO(encode_sideways())),
    "RGB array": lambda: np.asarray(PLAIN),
    "RGBA array": make_two_colours_on_transparent,
    "boolean array": lambda: INK,
    "float array": lambda: 1.0 - INK,
    "integer array": lambda: 255 * (~INK)[..., None],
}


@pytest.mark.filterwarnings("ignore::UserWarning:PIL.*")
@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_gives_the_same_glyph(name):
    assert np.count_nonzero(normalize_glyph(VARIANTS[name]()) ^ GLYPH) < 0.02 * GLYPH.sum()


def test_a_path_gives_the_same_pixels_as_its_contents(tmp_path):
    PLAIN.save(path := tmp_path / "glyph.png")
    for source in (path, str(path)):
        assert np.array_equal(load_image(source).pixels, PLAIN)


@pytest.mark.parametrize("image_format", ["PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_agrees_with_pillow(image_format, orientation):
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = orientation
    data = encode_image(PLAIN.resize((30, 20)), image_format, exif=exif)
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    image = load_image(data)
    assert image.size == expected.size
    assert np.array_equal(image.pixels, expected)


def test_a_crop_is_clipped_and_taken_before_the_reduction():
    image = load_image(PLAIN, (450, 100, 90, 40), max_side=50)
    assert np.array_equal(image.pixels, np.asarray(PLAIN)[100:140, 450:])
    assert image.to_source(np.array([50, 40])).tolist() == [500, 140]


def test_points_of_a_reduced_image_map_to_the_source():
    image = load_image(encode_sideways(), max_side=125)
    assert image.to_source(np.array(image.pixels.shape[1::-1])).tolist() == [500, 500]


def test_a_crop_outside_the_image_is_rejected():
    with pytest.raises(FontnetError, match="500,0,10,10 contains no pixel of the 500 × 500"):
        load_image(PLAIN, (500, 0, 10, 10))


def test_a_logo_of_dark_and_light_panels_keeps_both_visible():
    pixels = np.zeros((100, 300, 4), np.uint8)
    pixels[10:90, 10:50], pixels[10:90, 250:290] = (0, 0, 0, 255), (255, 255, 255, 255)
    pixels[20:80:4, 20:40, :3] = pixels[20:80:4, 260:280, :3] = (200, 30, 30)
    row = load_image(pixels).pixels[12, :, 0].astype(int)
    assert min(abs(row[30] - row[150]), abs(row[270] - row[150])) > 100


def test_concurrent_decoding_leaves_the_warning_filters_unchanged():
    before, data = list(warnings.filters), encode_image(PLAIN)
    with ThreadPoolExecutor(8) as executor:
        list(executor.map(decode_image, [data] * 32))
    assert warnings.filters == before


def test_a_normalized_image_is_unchanged_even_with_a_lost_tip():
    blunt = GLYPH.copy()
    blunt[:2] = False
    for glyph in (GLYPH, blunt):
        coverage = extract_dark_ink(decode_image(encode_image(glyph)))
        assert np.array_equal(normalize_coverage(coverage), glyph)


def test_a_small_letter_on_a_glyph_sized_canvas_is_enlarged():
    assert np.count_nonzero(normalize_glyph(np.pad(GLYPH[::2, ::2], 50)) ^ GLYPH) < 10


def test_a_glyph_image_that_is_all_ink_is_a_bar():
    coverage = extract_dark_ink(decode_image(np.ones((100, 10), bool)))
    assert normalize_coverage(coverage).sum() == 200 * 20


def test_hairlines_in_a_large_image_leave_some_ink():
    assert normalize_coverage(np.eye(1500, dtype=np.float32)).any()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"", "empty"),
        (b"plain text", "not a PNG"),
        (encode_image(PLAIN)[:400], "damaged image"),
        (encode_image(np.zeros((40, 40), bool)), "blank"),
        (encode_image(np.zeros((1, 1), bool)), "blank"),
        (encode_image(np.zeros((40, 40, 4), np.uint8)), "blank"),
        ("no-such-file.png", "cannot read no-such-file.png"),
        (np.zeros((0, 5)), "empty"),
        (np.zeros((4, 4, 7)), r"got \(4, 4, 7\)"),
        (np.array([["a"]]), "dtype <U1"),
    ],
    ids=range(10),
)
def test_an_unusable_image_is_rejected_with_the_cause(source, message):
    with pytest.raises(FontnetError, match=message):
        compute_darkness(decode_image(source))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_too_many_pixels_are_rejected_before_decoding():
    with pytest.raises(TooLargeError, match="120 megapixels"):
        decode_image(encode_image(Image.new("1", (12000, 11000)))[:200])
