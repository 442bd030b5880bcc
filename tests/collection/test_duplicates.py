import os

import pytest

import fontnet
from tests.support.builds import make_zip, write_file
from tests.support.fonts import make_box, make_font, make_letters, make_variable_font


def list_groups(directory, output):
    fontnet.build(directory, output, keep_all=True)
    groups = fontnet.Collection(output).find_duplicate_files()
    return {(group.kind, group.name): sorted(f.file for f in group.files) for group in groups}


def test_copies_containers_and_versions_are_listed_by_file(directory, output):
    cyrillic = {char: [make_box(0, 0, 500, 700)] for char in "АБВГ"}
    files = {
        "a/copy.ttf": make_font(make_letters(), "Copied"),
        "web.ttf": make_font(make_letters(), "Web"),
        "web.woff2": make_font(make_letters(), "Web", flavor="woff2"),
        "web.otf": make_font(make_letters(), "Web", cff=True),
        "old.ttf": make_font(make_letters(50), "Revised", version="Version 1.000;x"),
        "new.ttf": make_font(make_letters(55), "Revised", version="Version 2.100"),
        "latin.ttf": make_font(make_letters(), "Subset"),
        "cyrillic.ttf": make_font(cyrillic, "Subset"),
        "same letters.ttf": make_font(make_letters(), "Web Lao"),
        "v1.ttf": make_variable_font(),
    }
    files |= {"b.zip": make_zip({"x/zipped.ttf": files["a/copy.ttf"]}), "v2.ttf": files["v1.ttf"]}
    for name, data in files.items():
        write_file(directory / name, data)
    assert list_groups(directory, output) == {
        ("identical", "Copied Regular"): ["copy.ttf", "zipped.ttf"],
        ("identical", "Vary"): ["v1.ttf", "v2.ttf"],
        ("containers", "Web Regular"): ["web.otf", "web.ttf", "web.woff2"],
        ("versions", "Revised Regular"): ["new.ttf", "old.ttf"],
    }
    copied, revised, *_ = fontnet.Collection(output).find_duplicate_files()
    assert [file.directory for file in copied.files] == [
        str(directory / "a"),
        str(directory / "b.zip/x"),
    ]
    assert [(file.name, file.version, file.glyph_count) for file in revised.files] == [
        ("Revised Regular (v2.100)", "Version 2.100", 5),
        ("Revised Regular (v1.000)", "Version 1.000;x", 5),
    ]


@pytest.mark.skipif(os.name == "nt", reason="making a link needs privileges")
def test_a_link_or_a_deleted_file_is_not_a_copy(directory, output):
    write_file(directory / "font.ttf", make_font(make_letters()))
    write_file(directory / "copy.ttf", (directory / "font.ttf").read_bytes())
    (directory / "a link.ttf").symlink_to(directory / "font.ttf")
    assert [*list_groups(directory, output).values()] == [["copy.ttf", "font.ttf"]]
    (directory / "copy.ttf").unlink()
    assert list_groups(directory, output) == {}
