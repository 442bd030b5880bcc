"""Building from glyph images that are in memory: NumPy arrays and PIL images.

Each is stored as if it were the file images/U+XXXX/NAME.png. The path is relative, so it is never
looked for on disk.
"""

import io
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
lazy from PIL import Image

from fontnet.collection.records import Source, SourceKey
from fontnet.core.errors import FontnetError
lazy from fontnet.imaging.decode import MAX_CHARACTER_SIDE, load_image

DEFAULT_CHAR = "A"
_MAX_CHANNEL_COUNT = 4

type NamedImage = tuple[str | None, str, Any]
"""A face's name, or None to number it; the character; and the image."""


def split_sources(sources: Any, chars: str | None) -> tuple[list[Path], list[NamedImage]]:
    """Return the paths and the images among the `sources` argument of `fontnet.build`."""
    paths: list[Path] = []
    images: list[NamedImage] = []
    if isinstance(sources, Mapping):
        for name, value in sources.items():
            by_char = value if isinstance(value, Mapping) else {_get_only_char(chars): value}
            for char, image in by_char.items():
                if not (isinstance(char, str) and len(char) == 1):
                    raise FontnetError(f"the keys of {name!r} must be characters, got {char!r}")
                images.append((str(name), char, image))
        return paths, images
    for item in [sources] if _is_path(sources) or _is_one_image(sources) else sources:
        if _is_path(item):
            paths.append(Path(item))
        else:
            images.append((None, _get_only_char(chars), item))
    return paths, images


def encode_images(
    images: Iterable[NamedImage], stored_checksums: Mapping[SourceKey, int]
) -> Iterator[tuple[Source, bytes]]:
    """Yield each image as a source and its PNG bytes.

    An unnamed image keeps its number if it is already stored. Otherwise it takes the lowest
    number that has no image of that character, so the nth "A" and the nth "B" form one face.
    """
    stored_paths: dict[tuple[Path, int], list[Path]] = defaultdict(list)
    for key, checksum in stored_checksums.items():
        path = Source.from_key(key).path
        if not path.is_absolute() and path.stem.isdecimal():
            stored_paths[path.parent, checksum].append(path)
    numbers: dict[str, Iterator[int]] = defaultdict(count)
    for index, (name, char, image) in enumerate(images):
        try:
            data = _encode_png(image)
        except FontnetError as error:
            raise FontnetError(f"image {index if name is None else name!r}: {error}") from error
        checksum, directory = zlib.crc32(data), Path("images", f"U+{ord(char):04X}")
        if name is not None:
            path = directory / f"{name.replace('/', '\u2215').replace('\\', '\u2216')}.png"
        elif stored_paths[directory, checksum]:
            path = stored_paths[directory, checksum].pop(0)
        else:
            candidates = (directory / f"{number}.png" for number in numbers[char])
            path = next(path for path in candidates if Source(path).key not in stored_checksums)
        yield Source(path, "", len(data), checksum), data


def _is_path(item: object) -> bool:
    return isinstance(item, str) or hasattr(item, "__fspath__")


def _is_one_image(item: object) -> bool:
    """An array with three axes is a stack of images, unless its last axis is of channels."""
    if isinstance(item, np.ndarray):
        return item.ndim < 3 or (item.ndim == 3 and item.shape[2] <= _MAX_CHANNEL_COUNT)
    return hasattr(item, "__array__") or not isinstance(item, Iterable) or isinstance(item, bytes)


def _get_only_char(chars: str | None) -> str:
    if chars is not None and len(chars) != 1:
        raise FontnetError(
            f"chars must be the one character that the images show, got {chars!r};"
            " for several, pass {name: {character: image}}"
        )
    return chars or DEFAULT_CHAR


def _encode_png(image: Any) -> bytes:
    source = np.asarray(image) if hasattr(image, "__array__") else image
    pixels = load_image(source, max_side=MAX_CHARACTER_SIDE).pixels
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG", compress_level=1)
    return stream.getvalue()
