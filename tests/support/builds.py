"""Fixtures and helpers for tests that build collections."""

import io
import sqlite3
import zipfile
from contextlib import closing, nullcontext

import pytest

import fontnet
from fontnet.core.subprocess_pool import SubprocessPool
from fontnet.ingest import on_demand, parallel_reader


@pytest.fixture(scope="session")
def reader_pool():
    with SubprocessPool() as pool:
        yield pool


@pytest.fixture(autouse=True)
def data_directory(reader_pool, tmp_path, monkeypatch):
    """An empty data directory. All builds also share their reader processes, which start slowly."""
    monkeypatch.setattr(parallel_reader, "SubprocessPool", lambda: nullcontext(reader_pool))
    monkeypatch.setattr(on_demand, "SubprocessPool", lambda: reader_pool)
    monkeypatch.setenv("FONTNET_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def directory(tmp_path):
    (tmp_path / "fönts").mkdir()
    return tmp_path / "fönts"


@pytest.fixture
def output(tmp_path):
    """A collection's path, with characters that are special in a URI."""
    return tmp_path / "my #1 %20.fontnet"


def write_file(path, data):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_bytes(data)


def make_zip(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def read_chars_by_family(path):
    collection = fontnet.Collection(path)
    return {
        face.family: "".join(collection.read_face_glyphs(face.id))
        for face in collection.faces.values()
    }


def get_ids_by_family(collection):
    return {face.family: face.id for face in collection.faces.values()}


def execute_sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement, values).fetchall()
