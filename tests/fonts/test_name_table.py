"""The name table's parser, against fontTools'."""

from fontTools.ttLib import newTable
from fontTools.ttLib.tables._n_a_m_e import makeName
from hypothesis import given
from hypothesis import strategies as st

from fontnet.fonts.name_table import NameTable, clean_name

ENCODED_NAMES = st.one_of(
    st.text().map(lambda text: text.encode("utf_16_be")),
    st.text("Abc ").map(lambda text: text.encode("utf_16_be")[1:]),
    st.text("Abc ").map(lambda text: text.encode("utf_16_be").decode().encode("utf_16_be")),
    st.binary(),
)


def compile_table(records):
    table = newTable("name")
    table.names = records
    return table.compile(None)


@given(ENCODED_NAMES, st.sampled_from([(0, 3, 0), (1, 0, 0), (3, 1, 0x409)]))
def test_a_record_is_decoded_as_fonttools_does(data, encoding):
    record = makeName(data, 1, *encoding)
    try:
        expected = clean_name(record.toUnicode())
    except UnicodeError:
        expected = ""
    record.toBytes = lambda: data
    assert NameTable(compile_table([record])).get_name(1) == expected


def test_a_truncated_table_keeps_its_complete_records():
    data = compile_table([makeName("Family", 1, 3, 1, 0x409), makeName("Bold", 2, 3, 1, 0x409)])
    names = {
        (table.get_name(1), table.get_name(2))
        for table in (NameTable(data[:length]) for length in range(len(data) + 1))
    }
    assert names == {("", ""), ("Family", ""), ("Family", "Bold")}
