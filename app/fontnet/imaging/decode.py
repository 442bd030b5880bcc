"""Decoding an image file, array or PIL image to upright, opaque RGB pixels.

Metadata is read only for the orientation. As in a browser, a defect elsewhere in the metadata or a
missing end marker does not make an image unreadable.
"""

import io
import os
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError
from pillow_heif import register_heif_opener

from fontnet.core.cancellation import raise_if_cancelled
from fontnet.core.errors import FontnetError, TooLargeError
from fontnet.core.limits import MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS
from fontnet.imaging.metadata import strip_metadata
from fontnet.imaging.transparency import flatten_alpha
lazy from fontnet.imaging.documents import rasterize_document

register_heif_opener()
# MAX_IMAGE_PIXELS replaces Pillow's size warning, and defective EXIF tags are ignored. These are
# permanent filters because `warnings.catch_warnings` is not thread-safe.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin")

type ImageSource = bytes | str | os.PathLike[str] | NDArray[Any] | Image.Image
"""The contents of an image file, its path, a NumPy array or a PIL image."""
type Pixels = NDArray[np.float32]
"""Height × width × RGB, from 0 to 1."""
type Crop = tuple[int, int, int, int]
"""X, y, width and height in the pixels of the source image, after EXIF orientation."""

IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "HEIF", "AVIF", "PPM")
MAX_PAGE_SIDE = 4096
"""The longer side to which an image is reduced before it is searched for lines of text."""
MAX_CHARACTER_SIDE = 2048
"""The same for an image of one character."""

_TRANSPOSE_BY_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_AXIS_SWAPPING_ORIENTATIONS = (5, 6, 7, 8)


class NotAnImageError(FontnetError):
    """The data is in no image format, as opposed to being a damaged image."""


class LoadedImage(NamedTuple):
    """Decoded pixels, and where they lie in the source image."""

    pixels: NDArray[np.uint8]
    """Height × width × RGB."""
    size: tuple[int, int]
    """Width and height of the whole source image, after EXIF orientation."""
    crop: Crop
    """The part of the source image that `pixels` show."""

    def to_source(self, points: NDArray[Any]) -> NDArray[np.float32]:
        """Map (..., 2) x, y coordinates in `pixels` to the source image."""
        scale = np.divide(self.crop[2:], self.pixels.shape[1::-1])
        return np.asarray(points * scale + self.crop[:2], np.float32)


def is_image_suffix(suffix: str) -> bool:
    """Whether a lower-case file name `suffix`, with its dot, is that of a raster image format."""
    return Image.registered_extensions().get(suffix) in IMAGE_FORMATS


def decode_image(source: ImageSource) -> Pixels:
    """Return the pixels that `load_image` gives for an image of one character, from 0 to 1."""
    pixels = load_image(source, max_side=MAX_CHARACTER_SIDE).pixels
    return np.asarray(pixels / np.float32(255), np.float32)


def load_image(
    source: ImageSource, crop: Crop | None = None, max_side: int = MAX_PAGE_SIDE
) -> LoadedImage:
    """Decode an image, apply its EXIF orientation, crop it, reduce it and flatten its alpha.

    Parameters
    ----------
    source
        Of a PDF file, the first page is drawn.
        An array has shape (height, width) or (height, width, channels), with grey, grey and alpha,
        RGB or RGBA channels. Floats run from 0 to 1 or to 255. In a boolean array, true is ink.
    crop
        The rectangle to keep. It is clipped to the image.
    max_side
        A larger result is reduced by the smallest integer factor that makes it fit.

    Raises
    ------
    NotAnImageError, TooLargeError, FontnetError
        If the format is unknown, a limit is exceeded, or the image is damaged or outside `crop`.
    """
    if isinstance(source, str | os.PathLike):
        source = _read_file(Path(source))
    if not isinstance(source, bytes | np.ndarray | Image.Image):
        raise TypeError(
            f"image must be a path, bytes, an array or a PIL image, got {type(source).__name__}"
        )
    try:
        image, size = _open_upright(source, crop, max_side)
        raise_if_cancelled()
        crop = _clip_crop(crop, size)
        if crop[2:] != size:
            corners = np.array([crop[:2], np.add(crop[:2], crop[2:])]) * image.size / size
            image = image.crop((*np.floor(corners[0]), *np.ceil(corners[1])))
        return LoadedImage(_convert_to_rgb(image, max_side), size, crop)
    except FontnetError:
        raise
    except UnidentifiedImageError as error:
        message = "not a PNG, JPEG, WebP, GIF, BMP, TIFF, HEIC, AVIF, SVG or PDF image"
        raise NotAnImageError(message if source else "the file is empty") from error
    except Image.DecompressionBombError as error:
        raise _make_pixel_limit_error() from error
    except Exception as error:  # Each of Pillow's decoders raises its own exception types.
        raise_if_cancelled()
        raise FontnetError(f"damaged image: {error}") from error


def encode_jpeg(pixels: Pixels) -> bytes:
    """Return `pixels` as the contents of a JPEG file."""
    return cv2.imencode(".jpg", cv2.convertScaleAbs(pixels[..., ::-1], alpha=255))[1].tobytes()


def _read_file(path: Path) -> bytes:
    """Read at most one byte more than the limit, which is enough to reject a larger file."""
    try:
        with path.expanduser().open("rb") as file:
            return file.read(MAX_IMAGE_BYTES + 1)
    except OSError as error:
        raise FontnetError(f"cannot read {path}: {error.strerror}") from error


def _make_pixel_limit_error() -> TooLargeError:
    return TooLargeError(f"the image has more than {MAX_IMAGE_PIXELS // 10**6} megapixels")


def _open_upright(
    source: bytes | NDArray[Any] | Image.Image, crop: Crop | None, max_side: int
) -> tuple[Image.Image, tuple[int, int]]:
    """Return the oriented image, which may already be resized, and its own size."""
    if isinstance(source, bytes):
        if len(source) > MAX_IMAGE_BYTES:
            raise TooLargeError(f"the image is larger than {MAX_IMAGE_BYTES // 10**6} MB")
        try:
            image = _open_bytes(source)
        except UnidentifiedImageError:
            if rendering := rasterize_document(source):
                return rendering
            raise
    else:
        image = source if isinstance(source, Image.Image) else _convert_array(source)
    width, height = image.size
    if width * height > MAX_IMAGE_PIXELS:
        raise _make_pixel_limit_error()
    if not width * height:
        raise FontnetError(f"the image is empty: it has {width} × {height} pixels")
    if isinstance(source, bytes) and crop is None:
        factor = -(-max(width, height) // max_side)
        image.draft(None, (max(1, width // factor), max(1, height // factor)))
    image.load()
    orientation = _read_orientation(image)
    if orientation in _TRANSPOSE_BY_ORIENTATION:
        image = image.transpose(_TRANSPOSE_BY_ORIENTATION[orientation])
    return image, (height, width) if orientation in _AXIS_SWAPPING_ORIENTATIONS else (width, height)


def _open_bytes(data: bytes) -> Image.Image:
    data, exif = strip_metadata(data)
    image = Image.open(io.BytesIO(data), formats=IMAGE_FORMATS)
    if exif:
        image.info["exif"] = exif
    return image


def _convert_array(array: NDArray[Any]) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if not (array.ndim == 2 or (array.ndim == 3 and 2 <= array.shape[2] <= 4)):
        raise FontnetError(
            "an image array must have shape (height, width) or (height, width, 1 to 4), "
            f"got {array.shape}"
        )
    if array.dtype.kind not in "buif":
        raise FontnetError(f"an image array must be boolean or numeric, got dtype {array.dtype}")
    if array.shape[0] * array.shape[1] > MAX_IMAGE_PIXELS:
        raise _make_pixel_limit_error()
    if array.dtype == np.bool_:
        array = ~array
    return Image.fromarray(array if array.dtype == np.uint8 else _scale_to_uint8(array))


def _scale_to_uint8(samples: NDArray[Any]) -> NDArray[np.uint8]:
    """Map 0 to the maximum onto 0 to 255: the range of deep or float samples is not recorded."""
    values = np.nan_to_num(samples.astype(np.float32), copy=False, posinf=0, neginf=0)
    values.clip(0, out=values)
    values *= 255 / (values.max(initial=0) or 1)
    return values.round(out=values).astype(np.uint8)


def _read_orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Unparsable EXIF data raises many types, and means no orientation.
        return 1


def _clip_crop(crop: Crop | None, size: tuple[int, int]) -> Crop:
    x, y, width, height = crop or (0, 0, *size)
    left, top = max(x, 0), max(y, 0)
    right, bottom = min(x + width, size[0]), min(y + height, size[1])
    if right <= left or bottom <= top:
        raise FontnetError(
            f"crop {x},{y},{width},{height} contains no pixel of the {size[0]} × {size[1]} image"
        )
    return left, top, right - left, bottom - top


def _convert_to_rgb(image: Image.Image, max_side: int) -> NDArray[np.uint8]:
    if image.mode.startswith(("I", "F")):  # Pillow's conversion would clip these to white.
        image = Image.fromarray(_scale_to_uint8(np.asarray(image)))
    has_alpha = image.has_transparency_data
    mode = "RGBA" if has_alpha else "L" if image.mode in ("1", "L") else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    image = image.reduce(-(-max(image.size) // max_side))
    return flatten_alpha(np.asarray(image)) if has_alpha else np.asarray(image.convert("RGB"))
