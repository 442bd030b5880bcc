import pytest

from tests.support.servers import create_client


@pytest.fixture(autouse=True)
def data_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("FONTNET_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def client(small):
    with create_client(small) as client:
        yield client


@pytest.fixture
def endpoints(small):
    """The `source` and `target` parameters for two faces."""
    return dict(zip(("source", "target"), small.network("A").ids, strict=False))
