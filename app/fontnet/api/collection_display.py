"""How a collection is displayed in a notebook."""

from fontnet.collection.protocol import GlyphSource
from fontnet.collection.query import SearchIndex
from fontnet.core.markup import escape_markup

_SAMPLE_COUNT = 12


def render_collection_html(name: str, source: GlyphSource) -> str:
    """Return the collection's counts, and one glyph each from an even sample of its families."""
    family_faces = [
        face for _, face in sorted(source.get_index(SearchIndex).plainest_faces.items())
    ]
    char = "A" if "A" in source.chars else source.chars[:1]
    glyphs = source.read_char_glyphs(char)
    faces = [
        face
        for face in family_faces
        if face.id in glyphs and char not in source.excluded_chars.get(face.id, "")
    ]
    figures = "".join(
        '<figure style="margin:0;width:100px;text-align:center;font-size:11px">'
        f"{glyphs[face.id]._repr_svg_()}<figcaption>{escape_markup(face.name)}</figcaption></figure>"
        for face in faces[:: max(1, len(faces) // _SAMPLE_COUNT)][:_SAMPLE_COUNT]
    )
    return (
        f"<p><b>{escape_markup(name)}</b>: {len(source.faces):,} faces in {len(family_faces):,}"
        f" families, {len(source.chars):,} characters</p>"
        f'<div style="display:flex;flex-wrap:wrap;gap:16px">{figures}</div>'
    )
