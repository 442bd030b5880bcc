import logging
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fontnet.core import jit
from fontnet.core.paths import get_cache_directory, get_package_path


def double_number(number):
    return 2 * number


def test_kernels_made_on_several_threads_all_use_the_cache_directory():
    with ThreadPoolExecutor(4) as pool:
        kernels = [*pool.map(jit.kernel, [double_number] * 12)]
    for kernel in kernels:
        assert Path(kernel.stats.cache_path).is_relative_to(get_cache_directory())


def test_compiling_is_logged_only_the_first_time(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("FONTNET_CACHE", str(tmp_path))
    with caplog.at_level(logging.INFO, jit.__name__):
        assert [jit.kernel(double_number)(4) for _ in range(2)] == [8, 8]
    assert len(caplog.records) == 1


def test_an_unwritable_cache_does_not_send_kernels_to_the_source_directory(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FONTNET_CACHE", str(tmp_path / "file/cache"))
    kernel = jit.kernel(double_number)
    assert kernel(4) == 8
    assert kernel.stats.cache_path is None


def test_the_cache_key_covers_modules_imported_from_other_packages():
    dependencies = jit._find_dependencies(get_package_path("network/distance/chamfer.py"))
    expected = ["core/bits.py", "glyphs/codec.py", "glyphs/model.py", "network/distance/simd.py"]
    assert dependencies >= set(map(get_package_path, expected))
