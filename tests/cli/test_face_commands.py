import json
import shutil

import pytest

from tests.support.fonts import make_font, make_letters


@pytest.fixture
def build_fonts(run_command, tmp_path):
    """Build c.fontnet from two fonts and a copy of one, and return a function that rebuilds it."""
    (tmp_path / "fonts").mkdir()
    for stem_width, family in ((50, "Åland"), (90, "Åland Wide")):
        font = make_font(make_letters(stem_width), family)
        (tmp_path / f"fonts/{stem_width}.ttf").write_bytes(font)
    shutil.copy(tmp_path / "fonts/50.ttf", tmp_path / "fonts/copy.ttf")

    def build_fonts(*options):
        return run_command("build", "fonts", "-o", "c.fontnet", "--keep-all", *options).stdout

    build_fonts()
    return build_fonts


def list_families(run_command, *words):
    lines = run_command("faces", *words, "-c", "c.fontnet", "--json").stdout.splitlines()
    return [json.loads(line)["family"] for line in lines]


def test_faces_lists_and_searches(run_command, build_fonts):
    assert list_families(run_command) == ["Åland", "Åland Wide"]
    assert list_families(run_command, "wide", "aland") == ["Åland Wide"]
    assert "1 of 2 faces" in run_command("faces", "wide", "-c", "c.fontnet").stdout


def test_duplicates_gives_the_full_paths(run_command, build_fonts, tmp_path):
    assert run_command("duplicates", "-c", "c.fontnet").stdout.splitlines() == [
        "Åland Regular: identical files",
        f"  {tmp_path / 'fonts/50.ttf'}",
        f"  {tmp_path / 'fonts/copy.ttf'}",
        "c.fontnet has 1 group of duplicate files.",
    ]


def test_remove_takes_only_full_names_and_outlasts_a_build(run_command, build_fonts):
    status, _, stderr = run_command("remove", "Åland", "wide", "-c", "c.fontnet")
    assert (status, list_families(run_command)) == (1, ["Åland", "Åland Wide"])
    assert "did you mean 'Åland Wide Regular'?" in stderr
    assert run_command("remove", "a\u030aland", "-c", "c.fontnet").status == 0
    build_fonts()
    assert list_families(run_command) == ["Åland Wide"]


def test_only_prune_drops_the_faces_of_deleted_files(build_fonts, tmp_path):
    for name in ("90.ttf", "copy.ttf"):
        (tmp_path / "fonts" / name).unlink()
    assert "holds 2 faces" in build_fonts()
    assert "holds 1 face" in build_fonts("--prune")
