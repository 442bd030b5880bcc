"""Compiling kernels with numba, and caching their machine code in the user's cache directory.

Kernels release the GIL and run on plain threads. numba's own `parallel=True` is avoided because
its portable threading layer aborts when two requests enter it at once.

numba has no public way to choose a cache directory or key for one library's kernels, so this
module subclasses its cache classes, and pyproject.toml allows one minor version of numba.
"""

import hashlib
import logging
import os
import pickle
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator
from numba.core.runtime import rtsys

from fontnet.core.paths import get_cache_directory, get_package_path

_MAX_CACHED_MODULE_VERSIONS = 200
_IMPORT_PATTERN = re.compile(r"from fontnet\.([\w.]+) import (\([^)]*|.*)")
_dispatchers: list[Any] = []


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` on first use, unless its machine code is already cached."""
    dispatcher = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    with suppress(RuntimeError):  # The cache directory is not writable.
        dispatcher._cache = _KernelCache(function)
    _dispatchers.append(dispatcher)
    return cast(Function, dispatcher)


def count_kernels(package: str) -> tuple[int, int]:
    """Return how many of the imported kernels of `package` are compiled, and their total."""
    selected = [item for item in _dispatchers if item.__module__.startswith(package)]
    return sum(bool(item.overloads) for item in selected), len(selected)


class _KernelLocator(UserProvidedCacheLocator):  # type: ignore[misc]
    """The only locator, so that numba never falls back to writing beside the source."""

    def get_cache_path(self) -> str:
        return str(_prepare_kernel_directory(get_cache_directory(), Path(self._py_file)))

    @classmethod
    def from_function(cls, function: Callable[..., Any], source_path: str) -> Any:
        with suppress(OSError):
            locator = cls(function, source_path)
            locator.ensure_cache_path()
            return locator
        return None


class _KernelCacheImpl(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_KernelLocator,)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """A cache for which a corrupt file or a full disk only means compiling again."""

    _impl_class = _KernelCacheImpl

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The base method first imports all that compiling needs, doubling a command's time.
            rtsys.initialize(context)
            if overload := self._load_overload(signature, context):
                return overload
        except Exception:  # Unpickling a corrupt file raises errors of many types.
            with suppress(OSError):
                self.flush()
        logging.getLogger(__name__).info("Compiling, for the first run only")
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError, pickle.UnpicklingError, EOFError):
            super().save_overload(*arguments)


@cache
def _prepare_kernel_directory(cache_directory: Path, source_path: Path) -> Path:
    """Create the directory for one module's kernels, and evict the least recently used ones.

    numba notices edits to a kernel's own file only, not to the constants and kernels that it
    imports, and stale machine code corrupts memory. So the key covers every imported module.
    """
    digest = hashlib.sha256()
    for path in sorted(_find_dependencies(source_path)):
        digest.update(path.read_bytes())
    directory = cache_directory / "kernels" / f"{source_path.stem}-{digest.hexdigest()[:16]}"
    with suppress(OSError):
        directory.mkdir(parents=True, exist_ok=True)
        os.utime(directory)
        by_age = sorted(directory.parent.iterdir(), key=os.path.getmtime, reverse=True)
        for unused in by_age[_MAX_CACHED_MODULE_VERSIONS:]:
            shutil.rmtree(unused)
    return directory


def _find_dependencies(source_path: Path) -> set[Path]:
    """Return `source_path` and the fontnet source files that it imports, directly or not."""
    found, pending = set(), [source_path]
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += _find_direct_imports(path)
    return found


@cache
def _find_direct_imports(source_path: Path) -> list[Path]:
    candidates = []
    for module, names in _IMPORT_PATTERN.findall(source_path.read_text("utf-8")):
        base = get_package_path(module.replace(".", "/"))
        candidates += [base.with_suffix(".py"), base / "__init__.py"]
        candidates += [base / f"{name}.py" for name in re.findall(r"\w+", names)]
    return [path for path in candidates if path.is_file()]
