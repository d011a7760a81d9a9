"""The disk cache for compiled functions: one immutable file for each specialisation.

numba's cache misses a change to a callee in another file, and updates its index without a lock.
Here a file's name is the hash of all that its content depends on, so there is no index.
"""

import hashlib
import os
import pickle
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, cast
lazy import fcntl
lazy import tempfile

import numpy as np
import platformdirs

from antichain.compiling.code_digest import compute_code_digest

# Increase it when a change to this package alters the entries.
_FORMAT_VERSION = 2
_LOCK_TIMEOUT_SECONDS = 10


def get_cache_directory() -> Path:
    """Return `ANTICHAIN_CACHE`, or else the user's cache directory."""
    return Path(os.environ.get("ANTICHAIN_CACHE") or platformdirs.user_cache_dir("antichain"))


class CompileCache:
    """Implements `numba.core.caching._Cache` for one dispatcher.

    An entry that cannot be read or written costs a compilation, and is never an error.
    """

    def __init__(self, numba: Any, dispatcher: Any) -> None:
        self._numba, self._dispatcher = numba, dispatcher

    @property
    def cache_path(self) -> str:
        return str(get_cache_directory())

    def load_overload(self, signature: object, target_context: Any) -> object:
        """Return the cached compile result for `signature`, or None."""
        target_context.refresh()
        payload = self._read(self._get_path("overload", signature))
        return payload and self._numba.core.compiler.CompileResult._rebuild(
            target_context, *payload
        )

    def save_overload(self, signature: object, result: Any) -> None:
        """Store a compile result, unless it holds addresses that are valid only in this process."""
        if not (result.lifted or result.library.has_dynamic_globals or _has_address(signature)):
            self._write(self._get_path("overload", signature), result._reduce())

    def flush(self) -> None:
        """Do nothing: an entry is never stale."""

    def load_or_build[T](
        self, kind: str, signature: object, build: Callable[[], T | None]
    ) -> T | None:
        """Return the entry of this `kind` for `signature`. If it is missing, store `build()`.

        If another process is building the same entry, this one waits for its result.
        """
        if _has_address(signature):
            return build()
        path = self._get_path(kind, signature)
        if (entry := self._read(path)) is None:
            with _lock_entry(path):
                if (entry := self._read(path)) is None and (entry := build()) is not None:
                    self._write(path, entry)
        return cast("T | None", entry)

    def has_entry(self, kind: str, signature: object) -> bool:
        """Return whether an entry of this `kind` is stored for `signature`."""
        return os.path.isfile(self._get_path(kind, signature))

    def compute_key(self, signature: object) -> str:
        """Return the hash of all that the code for `signature` depends on."""
        config = self._numba.config
        versions = self._numba.__version__, np.__version__, sys.version, _FORMAT_VERSION
        settings = int(config.OPT), config.BOUNDSCHECK, config.DEBUGINFO_DEFAULT
        # magic_tuple() names the target triple, the CPU and its features.
        processor = self._dispatcher.targetctx.codegen().magic_tuple()
        key = list(_iter_type_names(signature)), processor, versions, settings
        digest = hashlib.sha256(compute_code_digest(self._dispatcher) + repr(key).encode())
        return digest.hexdigest()[:32]

    def _get_path(self, kind: str, signature: object) -> Path:
        name = f"{self._dispatcher.__name__.strip('<>')}-{self.compute_key(signature)}.{kind}"
        return get_cache_directory() / str(self._dispatcher.__module__) / name

    def _read(self, path: Path) -> Any:
        try:
            return pickle.loads(zlib.decompress(path.read_bytes()))  # the checksum detects damage
        except OSError, zlib.error, ImportError, AttributeError:
            return None

    def _write(self, path: Path, entry: object) -> None:
        data = zlib.compress(self._numba.core.serialize.dumps(entry), 1)
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as directory:
                (temporary_path := Path(directory, path.name)).write_bytes(data)
                temporary_path.replace(path)


def _has_address(signature: object) -> bool:
    return " at 0x" in str(signature)


@contextmanager
def _lock_entry(path: Path) -> Iterator[None]:
    """Hold an advisory lock for `path`, if one can be had within the timeout.

    The lock only saves work. The timeout covers a holder that has been suspended.
    """
    lock_path = path.with_name(f".{path.name}.lock")
    with ExitStack() as stack:
        if sys.platform != "win32":
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                file = stack.enter_context(lock_path.open("a"))
                deadline = time.monotonic() + _LOCK_TIMEOUT_SECONDS
                while time.monotonic() < deadline:
                    with suppress(BlockingIOError):
                        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        stack.callback(lock_path.unlink, missing_ok=True)
                        break
                    time.sleep(0.005)
        yield


def _iter_type_names(numba_type: object) -> Iterator[str]:
    """Yield the type's name, and the class and field names of each named tuple within it."""
    yield str(numba_type)
    if instance_class := getattr(numba_type, "instance_class", None):
        yield f"{instance_class} {getattr(instance_class, '_fields', '')}"
    for item in numba_type if isinstance(numba_type, tuple) else getattr(numba_type, "types", ()):
        yield from _iter_type_names(item)
