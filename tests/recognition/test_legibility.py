import fontnet
from tests.support.fonts import make_box, make_font, make_letters


def test_a_face_of_symbols_is_excluded_with_its_reason_unless_all_are_kept(tmp_path):
    symbols = {
        char: [make_box(0, 0, 300 + 15 * index, 300), make_box(400, 400, 700, 700)]
        for index, char in enumerate("ABCDEGHLMN十")
    }
    (tmp_path / "symbols.ttf").write_bytes(make_font(symbols, "Symbols"))
    (tmp_path / "letters.ttf").write_bytes(make_font(make_letters(), "Letters"))
    path = tmp_path / "out.fontnet"
    assert fontnet.build(tmp_path, path, "A十").set_aside == 1
    collection = fontnet.Collection(path)
    assert [*collection.set_aside.values()] == [{"its capitals do not read as A–Z": "A"}]
    assert [face.family for face in collection.network("A").faces] == ["Letters"]
    assert len(collection.network("十")) == 1
    fontnet.build(tmp_path, path, "A十", keep_all=True)
    assert len(fontnet.Collection(path).network("A")) == 2
