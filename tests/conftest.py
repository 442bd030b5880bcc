import os
import shutil
import tempfile

import pytest
from hypothesis import settings

# Before fontnet is imported: tests must never touch the user's own directories.
_HOME = tempfile.mkdtemp(prefix="fontnet-tests-")
# The processes that run the tests inherit this one's cache, so each kernel is compiled once.
os.environ["FONTNET_CACHE"] = os.environ.setdefault("FONTNET_TEST_CACHE", f"{_HOME}/cache")
os.environ["FONTNET_DATA"] = f"{_HOME}/data"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_unconfigure():
    shutil.rmtree(_HOME, ignore_errors=True)


@pytest.fixture(scope="session")
def bundled():
    import fontnet

    return fontnet.Collection()


@pytest.fixture(scope="session")
def face_id_by_name(bundled):
    """A function from the name of a bundled face to its id."""
    return {face.name: face.id for face in bundled.faces.values()}.__getitem__


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """Twelve weights of one face, a copy of the first, and a face with a hostile name."""
    import fontnet
    from tests.support.fonts import HOSTILE_NAME, make_font, make_letters

    directory = tmp_path_factory.mktemp("fonts")
    for index in range(12):
        stem = 40 + index * (5 + index)
        data = make_font(
            make_letters(stem), "Block", f"W{index}", kerning={"HL": -50}, weight=100 + 70 * index
        )
        (directory / f"block{index}.ttf").write_bytes(data)
    (directory / "copy.ttf").write_bytes(make_font(make_letters(40), "Block Copy"))
    (directory / "hostile.ttf").write_bytes(
        make_font(make_letters(70, slant=0.25), HOSTILE_NAME, url="javascript:alert(1)")
    )
    (directory / "only-h.ttf").write_bytes(make_font({"H": make_letters(99)["H"]}, "Only H"))
    fontnet.build(directory, directory / "small.fontnet", keep_all=True)
    return fontnet.Collection(directory / "small.fontnet")
