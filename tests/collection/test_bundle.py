import re
import sqlite3
import string
from contextlib import closing

import numpy as np
import pytest
from scipy.ndimage import label

import fontnet
from benchmarks.layout_quality import count_crossings, measure_evenness
from fontnet.analysis.specimen import Typesetter
from fontnet.collection.compaction import compact_collection
from fontnet.core.disk_cache import unpack_arrays
from fontnet.network.mst.prim import compute_prim_tree
from fontnet.network.tree import get_sorted_edges
from fontnet.recognition.legibility import LegibilityFilter


def find_family(bundled, family):
    return [face for face in bundled.faces.values() if face.family == family]


def test_holds_enough_within_its_size_limit(bundled):
    assert bundled.path.stat().st_size <= 48e6
    assert len(bundled.network("A")) >= 2700


@pytest.mark.parametrize("name", ["Poppins Regular", "Oswald Bold", "Alegreya Italic"])
def test_a_face_sets_ascii_and_western_european_text(bundled, face_id_by_name, name):
    latin_1 = "".join(filter(str.isalpha, map(chr, range(0xC0, 0x100))))
    text = string.ascii_letters + string.digits + string.punctuation + latin_1
    text += "Œœ\u2018\u2019“”\u2013—€"
    specimen = Typesetter(bundled).typeset_face(face_id_by_name(name), text)
    assert (len(specimen.glyphs), specimen.lacks, specimen.not_stored) == (len(text), "", "")


def test_an_accented_letter_has_its_base_and_its_accent(bundled, face_id_by_name):
    glyphs = bundled.read_face_glyphs(face_id_by_name("Poppins Regular"), "eéë")
    assert [label(np.asarray(glyphs[char]))[1] for char in "eéë"] == [1, 2, 3]


def test_what_the_font_lacks_is_distinguished_from_what_is_not_bundled(bundled, face_id_by_name):
    specimen = Typesetter(bundled).typeset_face(face_id_by_name("Poppins Regular"), "क永")
    assert (specimen.not_stored, specimen.lacks) == ("क", "永")


def test_names_are_unique_and_not_file_codes(bundled):
    faces = bundled.faces.values()
    assert len({face.name.casefold() for face in faces}) == len(faces)
    assert not any(face.qualifier for face in faces)
    assert [face.name for face in faces if re.match(r"[a-z]+\d|0swald|Crlt|Bttr", face.name)] == []
    assert {"Medium", "Black Italic"} <= {face.style for face in find_family(bundled, "Lato")}


@pytest.mark.parametrize("family", ["Oswald", "Lobster Two", "DM Sans", "Source Sans 3", "Ubuntu"])
def test_a_google_fonts_family_links_to_its_page(bundled, family):
    urls = {face.google_fonts_url for face in find_family(bundled, family)}
    assert urls == {f"https://fonts.google.com/specimen/{family.replace(' ', '+')}"}


@pytest.mark.parametrize(
    ("face_id", "name"), [(376856476893694, "Carlito Bold"), (559209389908448, "Bitter Bold")]
)
def test_the_id_of_a_folded_clone_resolves_to_its_original(bundled, face_id, name):
    assert face_id not in bundled.faces
    assert bundled.face(face_id).name == name


def test_every_face_named_bold_is_bold(bundled):
    faces = [face for face in bundled.faces.values() if "Bold" in face.style.split()]
    assert [face.name for face in faces if face.traits.weight < 600] == []


def test_icon_and_mathematics_fonts_are_flagged(bundled):
    flags = {face.family: face.borrows_letters for face in bundled.faces.values()}
    assert flags["Font Awesome 5 Free"]
    assert flags["Fira Math"]
    assert not flags["Fira Sans"]


def test_every_face_has_a_licence_an_unescaped_credit_and_a_url(bundled):
    faces = bundled.faces.values()
    assert all(face.licence and face.credit and face.url.startswith("http") for face in faces)
    assert [face.name for face in faces if re.search(r"\\[0-3()]", face.credit)] == []


@pytest.mark.parametrize(
    ("family", "expected"),
    [
        ("DejaVu Sans", {"Bitstream Vera"}),
        ("Arev Sans", {"Bitstream Vera"}),
        ("PT Sans", {"ParaType Free Font License"}),
        ("Utopia", {"Adobe Utopia"}),
        ("ESSTIX-Thirteen", set()),
        ("Courier", set()),
    ],
)
def test_a_family_has_its_own_licence_or_is_left_out(bundled, family, expected):
    assert {face.licence for face in find_family(bundled, family)} == expected


def test_its_sources_have_relative_paths_hashes_and_the_current_filter(bundled):
    with closing(sqlite3.connect(f"{bundled.path.as_uri()}?mode=ro", uri=True)) as database:
        rows = database.execute("SELECT path, sha256, judge FROM source").fetchall()
    assert {(path[:1] == b"/", len(digest), name) for path, digest, name in rows} == {
        (False, 32, LegibilityFilter.name)
    }


def test_the_network_of_a_is_precomputed_exact_planar_and_even(bundled):
    network = bundled.network("A")
    assert unpack_arrays(bundled.read_stored_network(network.cache_key))
    assert np.array_equal(
        get_sorted_edges(network.tree), get_sorted_edges(compute_prim_tree(network.matrix()))
    )
    assert (
        count_crossings(network.load_arrays()["positions"], *get_sorted_edges(network.tree)[:2])
        == 0
    )
    assert measure_evenness(network.load_arrays()["positions"]) >= 0.4


@pytest.mark.parametrize(
    ("name", "is_included"),
    [
        ("QTDingBits", False),
        ("Semafor", False),
        ("QTFraktur", True),
        ("QTMerryScript", True),
        ("QTMilitary", True),
    ],
)
def test_symbols_are_excluded_and_blackletter_script_and_stencil_stay(bundled, name, is_included):
    assert (fontnet.find_faces(bundled, name)[0].id in bundled.network("A")) == is_included


def test_the_filter_excludes_a_group_of_symbols_or_one_wrong_letter(bundled, face_id_by_name):
    plain, symbols = (
        bundled.read_face_glyphs(face_id_by_name(n)) for n in ("Nunito Bold", "QTDingBits Regular")
    )
    capitals = {char: glyph for char, glyph in symbols.items() if char.isupper()}
    assert LegibilityFilter()(plain) == LegibilityFilter()({}) == {}
    assert LegibilityFilter()(plain | capitals) == dict.fromkeys(
        capitals, "its capitals do not read as A–Z"
    )
    assert LegibilityFilter()(plain | {"A": plain["K"]}) == {
        "A": "its A is more like K, though the rest are plain"
    }


def test_restoring_a_face_does_not_modify_the_installed_file(bundled, tmp_path, monkeypatch):
    monkeypatch.setenv("FONTNET_DATA", str(tmp_path / "data"))
    face_id, before = (
        fontnet.find_faces(bundled, "QTDingBits")[0].id,
        bundled.path.stat().st_mtime_ns,
    )
    fontnet.Collection().restore(face_id)
    assert face_id in fontnet.Collection().network("A")
    assert face_id not in fontnet.Collection().restore(face_id, False).network("A")
    assert bundled.path.stat().st_mtime_ns == before


def test_compaction_shrinks_a_collection_and_keeps_its_glyphs(small, tmp_path):
    path = small.path.copy(tmp_path / "copy.fontnet")
    compact_collection(path)
    assert path.stat().st_size < small.path.stat().st_size
    assert fontnet.Collection(path).read_char_glyphs("A") == small.read_char_glyphs("A")
