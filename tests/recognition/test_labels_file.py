import csv
import io
import tracemalloc
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fontnet
from fontnet.recognition.labels_file import read_labels

ROWS = [
    ("a.png", "阿"),
    ("sub/é b.png", 'say "hi", 1;2'),
    ("c.png", '"'),
    ("d.png", "007"),
    ("e.png", '"'),
]


def encode_rows(rows=ROWS, encoding="utf-8", **dialect):
    stream = io.StringIO()
    csv.writer(stream, **{"delimiter": "\t"} | dialect).writerows(rows)
    return stream.getvalue().encode(encoding)


@pytest.fixture(scope="module")
def read_pairs(tmp_path_factory):
    """A function from a labels file's bytes to its relative paths and labels."""
    directory = tmp_path_factory.mktemp("labels")
    (directory / "sub").mkdir()
    for name, _ in ROWS:
        (directory / name).touch()

    def read(content):
        (directory / "labels.tsv").write_bytes(content)
        rows = read_labels(directory / "labels.tsv")
        return [(row.path.relative_to(directory).as_posix(), row.label) for row in rows]

    return read


VARIANTS = {
    "typed": "\n".join(map("\t".join, ROWS)).encode(),
    "byte order mark": encode_rows(encoding="utf-8-sig"),
    "UTF-16": encode_rows(encoding="utf-16"),
    "carriage returns": encode_rows(lineterminator="\r"),
    "all quoted": encode_rows(quoting=csv.QUOTE_ALL),
    "commas": encode_rows(delimiter=","),
    "semicolons": encode_rows(delimiter=";"),
    "title and header": encode_rows([("Scans, 2026", ""), ("", ""), ("File", "Label"), *ROWS]),
    "title only": encode_rows([("Scans, 2026", ""), *ROWS, ("", "")]),
    "unknown headings": encode_rows([("Datei", "Zeichen"), *ROWS]),
    "repeated header": encode_rows([("path", "label"), *ROWS[:2], ("path", "label"), *ROWS[2:]]),
    "id column": encode_rows([("path", "id", "label"), *((p, 7, label) for p, label in ROWS)]),
    "label first": encode_rows([("Class", "n", "File name"), *((b, 1, a) for a, b in ROWS)]),
    "notes": encode_rows([(*row, "", "a note") for row in ROWS]),
    "empty first column": encode_rows([("", *row) for row in ROWS]),
    "backslashes": encode_rows([(name.replace("/", "\\"), label) for name, label in ROWS]),
    "no-break spaces": encode_rows([(a, b.replace(" ", "\xa0")) for a, b in ROWS]),
    "decomposed": unicodedata.normalize("NFD", encode_rows().decode()).encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_gives_the_same_rows(read_pairs, variant):
    assert read_pairs(VARIANTS[variant]) == ROWS


@given(st.lists(st.text('ab\t\n",; ', max_size=6), max_size=4), st.sampled_from("\t,;"))
def test_quoted_delimiters_and_line_breaks_round_trip(read_pairs, middles, delimiter):
    rows = [(f"{index}.png", f"<{middle}>") for index, middle in enumerate(["", *middles])]
    assert read_pairs(encode_rows(rows, delimiter=delimiter)) == rows


@pytest.mark.parametrize("header", [[], [("path", "label")]])
@pytest.mark.parametrize("row", [("b.pgn", "kite"), ("scan1", "kite"), ("a", "kite"), ("q", "x")])
def test_a_leading_row_with_a_bad_path_is_kept(read_pairs, header, row):
    assert read_pairs(encode_rows([*header, row, *ROWS])) == [row, *ROWS]


def test_a_later_row_for_the_same_image_corrects_its_label(read_pairs):
    assert read_pairs(encode_rows([*ROWS, ("./a.png", "啊")])) == [("a.png", "啊"), *ROWS[1:]]


@pytest.mark.parametrize("blank_row", [b"\n", b"\t\t\r\n", b",,,\n"])
def test_blank_rows_take_little_memory(read_pairs, blank_row):
    content = b"a.png\tx\n" + blank_row * (10**7 // len(blank_row)) + b"c.png\ty\n"
    tracemalloc.start()
    try:
        assert read_pairs(content) == [("a.png", "x"), ("c.png", "y")]
        assert tracemalloc.get_traced_memory()[1] < 5 * len(content)
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (encode_rows(ROWS[:1], "gbk"), "line 1: not Unicode"),
        (b'a.png\t"x\ny"\n\nb.png\n', "line 4: there is no label"),
        (b"a.png\tx\n\ty\n", "line 2: there is no path"),
        (b"path\twriter\tkanji\na.png\t1\tx\n", "line 1: .* names one of them 'label'"),
        (b"path\tlabel\n", "no row below its header"),
        (b"", "no row"),
        (b"a.png x", "no row"),
    ],
)
def test_an_unreadable_file_is_rejected_with_the_cause(read_pairs, content, message):
    with pytest.raises(fontnet.FontnetError, match=message):
        read_pairs(content)
