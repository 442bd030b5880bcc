import pytest

from fontnet.fonts.licences import combine_fs_types, detect_licence, find_reserved_names


@pytest.mark.parametrize(
    ("notice", "expected"),
    [
        ("under the Apache License, Version 2.0", "Apache-2.0"),
        ("You may not use this file except under the Apache License", "Apache-2.0"),
        ("GNU Lesser General Public License", "LGPL"),
        ("This font is in the public domain.", "Public domain"),
        ("Public Domain", "Public domain"),
        ("This font is not in the public domain.", ""),
        ("This is not a public domain font", ""),
        ("Based on a public domain specimen. All rights reserved.", ""),
        ("Not licensed under the Open Font License", ""),
        ("© 2003 Bitstream, Inc.\nDejaVu changes are in public domain", "Bitstream Vera"),
        ("All rights reserved.", ""),
    ],
)
def test_a_licence_is_named_only_when_it_is_granted(notice, expected):
    assert detect_licence(notice) == expected


@pytest.mark.parametrize(
    ("notice", "expected"),
    [
        ("© 2010 Someone (a@b.pl) with Reserved Font Name Lato. Licensed under the OFL.", ["Lato"]),
        ('© ParaType, with Reserved Font Names "PT Sans" and "ParaType".', ["PT Sans", "ParaType"]),
        (
            "© Red Hat\nwith Reserved Font Names Arimo, Tinos and Cousine",
            ["Arimo", "Tinos", "Cousine"],
        ),
        ("© Adobe, with Reserved Font Name \u2018Source\u2019.", ["Source"]),
        ("No Modified Version may use the Reserved Font Name(s) unless permitted.", []),
        ('"Reserved Font Name" refers to any names specified as such.', []),
    ],
)
def test_reserved_font_names_are_found(notice, expected):
    assert find_reserved_names(notice) == expected


@pytest.mark.parametrize(
    ("fs_types", "expected"), [((0, 0), 0), ((0, 8), 8), ((4, 8), 4), ((12, 0x100), 0x108)]
)
def test_the_most_restrictive_fs_type_applies(fs_types, expected):
    assert combine_fs_types(fs_types) == expected
