import os
import stat

import pytest

from fontnet.core.atomic_write import open_atomically, write_atomically

posix_only = pytest.mark.skipif(os.name == "nt", reason="it needs POSIX modes and links")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "file").write_bytes(b"old")
    return tmp_path / "file"


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o666])
def test_the_mode_is_kept(path, mode):
    path.chmod(mode)
    write_atomically(path, b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", mode)


def test_a_read_only_file_is_not_replaced(path):
    path.chmod(0o444)
    with pytest.raises(PermissionError):
        write_atomically(path, b"new")
    assert path.read_bytes() == b"old"


@posix_only
def test_a_symbolic_link_is_followed(path):
    (link := path.with_name("link")).symlink_to(path)
    write_atomically(link, b"new")
    assert (link.is_symlink(), path.read_bytes()) == (True, b"new")


def test_an_exception_leaves_only_the_old_file(path):
    with pytest.raises(ZeroDivisionError), open_atomically(path) as stream:
        stream.write(bytes(1 // stream.tell()))
    assert [(file, file.read_bytes()) for file in path.parent.iterdir()] == [(path, b"old")]
