"""Reading the faces of a font file: their metadata, glyphs and kerning."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import freetype

from fontnet.core.errors import FontnetError
from fontnet.fonts.containers import (
    ESSENTIAL_TABLES,
    find_truncated_tables,
    is_truncated_type_1,
    unwrap_container,
)
from fontnet.fonts.formats import NotAFontError, has_font_signature
from fontnet.fonts.freetype_face import FontFace, count_fonts
from fontnet.fonts.instances import find_private_axes, list_instances, read_declared_traits
from fontnet.fonts.kerning import read_kerning
from fontnet.fonts.licences import detect_licence
from fontnet.fonts.name_table import NameId, clean_name, unescape_postscript
from fontnet.glyphs.model import (
    DEFAULT_SPACE_ADVANCE,
    Face,
    FontFile,
    Glyph,
    Kerning,
    ParsedFace,
    compute_face_id,
)
from fontnet.glyphs.style_names import split_words
from fontnet.glyphs.traits import MEASURED_LETTERS, measure_traits

type ErrorCallback = Callable[[str], None]

_SUBTABLE_COUNT = slice(2, 4)
"""In the cmap table."""
_SYMBOL_FONT_WORDS = frozenset(("Math", "Symbol", "Symbols", "Icons", "Awesome", "Emoji"))


def _raise_error(message: str) -> None:
    raise FontnetError(message)


def read_font(
    data: bytes,
    chars: str,
    fallback_name: str,
    *,
    metrics_data: bytes = b"",
    extra_kerning_chars: str = "",
    on_error: ErrorCallback = _raise_error,
) -> Iterator[ParsedFace]:
    """Yield each font of a file, and each named instance of a variable font, as a face.

    Parameters
    ----------
    data
        A font file in any supported container.
    chars
        The characters to render. Those that a face lacks are omitted from its glyphs.
    fallback_name
        The family name of a font that has none.
    metrics_data
        The AFM or PFM file of a Type 1 font.
    extra_kerning_chars
        Characters to include in the kerning without rendering them.
    on_error
        Called with a message for each damaged font or glyph. If it returns, the rest are read.

    Raises
    ------
    NotAFontError
        If `data` is in no font format.
    FontnetError
        If the whole file is damaged.
    """
    if not data:
        raise NotAFontError("the file is empty")
    data = unwrap_container(data)
    try:
        font_count = count_fonts(data)
    except freetype.FT_Exception as error:
        if not has_font_signature(data):
            raise NotAFontError("not a font") from error
        raise FontnetError(_describe_damage("the font", error)) from error
    if is_truncated_type_1(data):
        on_error("the font is cut short (it ends before its trailer)")
    for font_index in range(font_count):
        subject = f"its member {font_index + 1}" if font_count > 1 else "the font"
        try:
            if truncated := find_truncated_tables(data, font_index):
                tags = ", ".join(sorted(truncated))
                on_error(f"{subject} is cut short (it ends before these tables do: {tags})")
                if truncated & ESSENTIAL_TABLES:
                    continue
            font = FontFace(data, font_index, metrics_data)
            if not font.face.num_charmaps and any(font.tables["cmap"][_SUBTABLE_COUNT]):
                raise FontnetError(f"{subject} is damaged or cut short (its cmap is unreadable)")
            for face, coordinates in iterate_faces(font, fallback_name):
                rendered = render_chars(font, chars + MEASURED_LETTERS, on_error)
                glyphs = {char: rendered[char] for char in chars if char in rendered}
                kerned = "".join([*glyphs, *filter(font.get_glyph_index, extra_kerning_chars)])
                yield ParsedFace(
                    replace(face, measured=measure_traits(rendered)),
                    glyphs,
                    read_kerning(font, kerned) if glyphs else Kerning(),
                    font_index=font_index,
                    coordinates=coordinates,
                )
        except freetype.FT_Exception as error:
            on_error(_describe_damage(subject, error))
        except FontnetError as error:
            on_error(str(error))


def open_font(font_file: FontFile) -> FontFace:
    """Open the face that `font_file` names. Raises FontnetError if it is damaged."""
    try:
        return FontFace.from_file(font_file)
    except freetype.FT_Exception as error:
        raise FontnetError(_describe_damage("the font", error)) from error


def read_font_glyphs(font_file: FontFile, chars: str) -> dict[str, Glyph]:
    """Return the glyphs of those of `chars` that one face has, skipping damaged ones."""
    return render_chars(open_font(font_file), chars, lambda _: None)


def iterate_faces(font: FontFace, fallback_name: str) -> Iterator[tuple[Face, tuple[float, ...]]]:
    """Select each instance of `font` in turn, and yield its unmeasured face and coordinates."""
    names = font.names
    family = names.get_name(NameId.TYPOGRAPHIC_FAMILY, NameId.FAMILY)
    family = family or clean_name(font.face.family_name)
    if font.face.is_sfnt:
        version, notice = names.get_name(NameId.VERSION), names.get_name(NameId.COPYRIGHT)
    else:
        version, notice = font.postscript_info.version, font.postscript_info.notice
    terms = _join_lines(names.get_name(NameId.LICENCE), names.get_name(NameId.LICENCE_URL))
    designer, manufacturer = names.get_name(NameId.DESIGNER), names.get_name(NameId.MANUFACTURER)
    fingerprint = font.compute_fingerprint()
    template = Face(
        id=0,
        family=family or fallback_name,
        style="",
        version=version,
        licence=detect_licence(terms) or detect_licence(notice),
        terms=terms,
        credit=_join_lines(notice, *(m for m in (designer, manufacturer) if m not in notice)),
        url=names.get_name(NameId.VENDOR_URL, NameId.DESIGNER_URL),
        content_digest=font.compute_content_digest(),
        glyph_count=font.face.num_glyphs,
        fs_type=font.fs_type,
        coverage=font.coverage,
        designer=designer,
        borrows_letters=is_symbol_font_name(family),
    )
    instances = list_instances(font)
    private_axes = find_private_axes(font, instances)
    space = font.character_map.get(ord(" "))
    for coordinates, declared_style, style in instances:
        font.set_coordinates(coordinates)
        face = replace(
            template,
            id=compute_face_id(family, declared_style, version, fingerprint, *coordinates),
            style=f"{style} {font.strike_ppem} px" if font.strike_ppem else style,
            declared=read_declared_traits(font, style, private_axes),
            space_advance=font.get_advance(space) if space else DEFAULT_SPACE_ADVANCE,
        )
        yield face, coordinates


def is_symbol_font_name(name: str) -> bool:
    """Return whether `name` is that of an icon or mathematics font, by its words."""
    return not _SYMBOL_FONT_WORDS.isdisjoint(split_words(name))


def _join_lines(*lines: str) -> str:
    return unescape_postscript("\n".join(filter(None, dict.fromkeys(lines))))


def render_chars(font: FontFace, chars: str, on_error: ErrorCallback) -> dict[str, Glyph]:
    """Render those of `chars` whose glyphs have ink and are not copies of .notdef."""
    try:
        # BDF and PCF have no .notdef: their glyph 0 is a copy of some real one.
        notdef = font.render_glyph(0) if font.face.is_sfnt or not font.strike_ppem else None
    except freetype.FT_Exception:
        notdef = None
    mapped_chars = [char for char in dict.fromkeys(chars) if ord(char) in font.character_map]
    rendered, errors = {}, []
    for char in mapped_chars:
        try:
            glyph = font.render_char(char)
        except freetype.FT_Exception as error:
            errors.append(_describe_damage(f"its {char!r}", error))
            continue
        if glyph and glyph != notdef:
            rendered[char] = glyph
    if errors:
        on_error(errors[0] + f", and so are {len(errors) - 1} more" * (len(errors) > 1))
    elif mapped_chars and not rendered and "SVG " in font.tables:
        on_error("its glyphs are SVG drawings with no outlines, which fontnet cannot draw")
    return rendered


def _describe_damage(subject: str, error: freetype.FT_Exception) -> str:
    return f"{subject} is damaged or cut short ({str(error).rpartition('(')[2].rstrip(')')})"
