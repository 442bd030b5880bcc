"""Rasterizing an SVG image or the first page of a PDF file.

Both run in a worker process: a small file can take any amount of time and memory to draw, and
PDFium is not thread-safe.
"""

import base64
import io
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image
lazy import pypdfium2
lazy import resvg_py
lazy from fontTools.ttLib import TTFont

from fontnet.core.errors import FontnetError, TooLargeError
from fontnet.core.subprocess_pool import SubprocessPool, WorkerCrashedError, WorkerTimeoutError

type Rendering = tuple[Image.Image, tuple[int, int]]
"""The pixels, and the width and height of the document's own coordinate system."""

DOCUMENT_SUFFIXES = frozenset({".pdf", ".svg"})
RENDERED_SIDE = 2048
"""The longer side in pixels. Text of 9 points on an A4 page is then 22 pixels high."""
_TIMEOUT_SECONDS = 8
_NO_FONT = "no such font"
"""Replaces resvg's fallback family, which would be identified in place of a missing font."""
_HEADER_LENGTH = 1024
_SVG_START = re.compile(rb"\s*(<\?xml|<!--|<!DOCTYPE\s+svg|<(\w+:)?svg)")
_SVG_ROOT = re.compile(rb"<(\w+:)?svg[\s>]")
_SVG_NAMESPACE = "http://www.w3.org/2000/svg"
_EMBEDDED_RASTER = re.compile(r"data:image/(png|jpe?g|gif|webp)[;,]")
_GENERIC_SERIF = re.compile(r"(?<![\w-])serif")
_FONT_FACE = re.compile(r"@font-face\s*\{([^}]*)\}")
_FONT_FAMILY = re.compile(r"""font-family\s*[:=]\s*["']*([^"';,}]+)""")
_PIXELS_PER_UNIT = {
    "": 1,
    "px": 1,
    "pt": 4 / 3,
    "pc": 16,
    "mm": 96 / 25.4,
    "cm": 96 / 2.54,
    "in": 96,
}


def rasterize_document(data: bytes) -> Rendering | None:
    """Draw `data` with a longer side of RENDERED_SIDE, or return None if it is not PDF or SVG."""
    header = data[:_HEADER_LENGTH].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    if _SVG_START.match(header) and _SVG_ROOT.search(data.replace(b"\0", b"")):
        name, rasterize = "SVG", _rasterize_svg
    elif b"%PDF-" in header:
        name, rasterize = "PDF", _rasterize_pdf
    else:
        return None
    try:
        with SubprocessPool() as pool:
            return pool.call(rasterize, data, timeout=_TIMEOUT_SECONDS)
    except WorkerTimeoutError as error:
        raise TooLargeError(f"the {name} file takes over {_TIMEOUT_SECONDS} s to draw") from error
    except WorkerCrashedError as error:
        raise FontnetError(f"the {name} file is damaged, or too complex to draw") from error


def _rasterize_pdf(data: bytes, reset_watchdog: Callable[[], None]) -> Rendering:
    open_document = pypdfium2.PdfDocument  # The import does not count towards the timeout.
    reset_watchdog()
    try:
        page = open_document(data)[0]
        image = page.render(scale=RENDERED_SIDE / max(page.get_size())).to_pil().convert("RGB")
    except pypdfium2.PdfiumError as error:
        if "password" in str(error):
            raise FontnetError("the PDF file is protected by a password") from None
        raise FontnetError(f"damaged PDF file: {error}") from None
    return image, image.size


def _rasterize_svg(data: bytes, reset_watchdog: Callable[[], None]) -> Rendering:
    render = resvg_py.svg_to_bytes
    reset_watchdog()
    try:
        root = ElementTree.fromstring(data)
        _remove_external_references(root)
        if not root.tag.startswith("{"):
            root.set("xmlns", _SVG_NAMESPACE)
        markup = ElementTree.tostring(root, "unicode")
        has_text = any(_get_local_name(element.tag) == "text" for element in root.iter())
        allows_fallback = "font-family" not in markup or _GENERIC_SERIF.search(markup)
        with tempfile.TemporaryDirectory() as directory:
            png = render(
                markup,
                width=RENDERED_SIDE,
                height=RENDERED_SIDE,
                dpi=96,
                skip_system_fonts=not has_text,
                font_files=_extract_embedded_fonts(markup, Path(directory)),
                serif_family=None if allows_fallback else _NO_FONT,
            )
    except (ElementTree.ParseError, ValueError) as error:
        raise FontnetError(f"damaged SVG file: {error}") from None
    reset_watchdog()
    image = Image.open(io.BytesIO(png)).convert("RGBA")
    if has_text and _is_blank(image):
        families = ", ".join(dict.fromkeys(_FONT_FAMILY.findall(markup))) or "a default font"
        raise FontnetError(
            f"the SVG file's text is set in {families[:200]}, which is not embedded or installed"
        )
    return image, _read_intrinsic_size(root) or image.size


def _remove_external_references(root: ElementTree.Element) -> None:
    """Delete each link but those to an element or to embedded pixels, so that no file is read."""
    for element in root.iter():
        for name, value in [*element.attrib.items()]:
            is_fragment = value.startswith("#") and _get_local_name(element.tag) not in (
                "image",
                "feImage",
            )
            if _get_local_name(name) == "href" and not (
                is_fragment or _EMBEDDED_RASTER.match(value)
            ):
                del element.attrib[name]


def _get_local_name(name: str) -> str:
    return name.rpartition("}")[2]


def _extract_embedded_fonts(markup: str, directory: Path) -> list[str]:
    """Write each `@font-face` data URL as a file that has the rule's family name."""
    paths: list[str] = []
    for rule in _FONT_FACE.findall(markup):
        family, encoded = _FONT_FAMILY.search(rule), re.search(r"base64,([\w+/=\s]+)", rule)
        if family and encoded:
            font = TTFont(io.BytesIO(base64.b64decode(encoded[1])))
            font.flavor = None
            for name_id in (1, 16):
                font["name"].removeNames(nameID=name_id)
                font["name"].setName(family[1].strip(), name_id, 3, 1, 0x409)
            font["name"].setName(f"embedded{len(paths)}", 6, 3, 1, 0x409)
            paths.append(str(directory / f"{len(paths)}.ttf"))
            font.save(paths[-1])
    return paths


def _is_blank(image: Image.Image) -> bool:
    return image.crop(image.getbbox()).getcolors(1) is not None


def _read_intrinsic_size(root: ElementTree.Element) -> tuple[int, int] | None:
    """Return the width and height in CSS pixels, if the root element states both."""
    sides = []
    for name in ("width", "height"):
        match = re.fullmatch(r"\s*(\d+\.?\d*)([a-z]*)\s*", root.get(name, ""))
        if match and match[2] in _PIXELS_PER_UNIT:
            sides.append(float(match[1]) * _PIXELS_PER_UNIT[match[2]])
    if not sides:
        sides = [*map(float, re.findall(r"\d*\.?\d+", root.get("viewBox", ""))[2:])]
    if len(sides) != 2 or min(sides) < 1:
        return None
    return round(sides[0]), round(sides[1])
