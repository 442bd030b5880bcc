"""Explore fonts as an exact network of their letter shapes.

Names are imported when first used, so that `import fontnet` and `fontnet --help` are instant.
"""

from fontnet.core.errors import FontnetError, NotFoundError, TooLargeError
lazy from fontnet.analysis.custom_network import build_network
lazy from fontnet.analysis.font_pair import Pair
lazy from fontnet.analysis.statistics import Study
lazy from fontnet.api.building import build, build_folder
lazy from fontnet.api.collection import Collection
lazy from fontnet.api.downloads import download_google_fonts
lazy from fontnet.api.evaluation import evaluate
lazy from fontnet.api.examples import learn
lazy from fontnet.api.faces import find_faces
lazy from fontnet.api.figures import draw_figure
lazy from fontnet.api.images import classify, identify
lazy from fontnet.api.networks import export, tables
lazy from fontnet.api.similarity import find_similar
lazy from fontnet.api.text_chars import add_text
lazy from fontnet.collection.query import Wanted
lazy from fontnet.imaging.normalize import normalize_glyph
lazy from fontnet.network.distance.chamfer import chamfer_matrix
lazy from fontnet.strokes.stages import (
    extract_candidate_strokes,
    extract_segments,
    extract_skeleton,
)
lazy from fontnet.web.server import serve

__all__ = [
    "Collection",
    "FontnetError",
    "NotFoundError",
    "Pair",
    "Study",
    "TooLargeError",
    "Wanted",
    "add_text",
    "build",
    "build_folder",
    "build_network",
    "chamfer_matrix",
    "classify",
    "download_google_fonts",
    "draw_figure",
    "evaluate",
    "export",
    "extract_candidate_strokes",
    "extract_segments",
    "extract_skeleton",
    "find_faces",
    "find_similar",
    "identify",
    "learn",
    "normalize_glyph",
    "serve",
    "tables",
]
