"""Streams UTF-8 text from and to files, gzip files and pipes."""

import codecs
import copy
import gzip
import io
import json
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import chain, count, islice
from pathlib import PurePath
from typing import cast

from attrs import frozen

from antichain.errors import InputError
from antichain.formatting import format_location
from antichain.protocols import Json

_BLOCK_BYTES = 1 << 16
_GZIP_MAGIC = b"\x1f\x8b"
MAX_LINE_BYTES = 1 << 28


def get_suffix(path: str | os.PathLike[str]) -> str:
    """Return the suffix of `path` in lower case, ignoring a final `.gz`."""
    return PurePath(os.fspath(path).lower().removesuffix(".gz")).suffix


@frozen
class FormatOption:
    """The value of `--format` for one file.

    Attributes:
        name: The name of the format.
        is_fallback: Whether it applies only if the file cannot be read without it.
    """

    name: str
    is_fallback: bool = False


class TextFile:
    """A stream of UTF-8 text with unlimited lookahead, which can be consumed once.

    A binary format reads `byte_blocks` instead, before any text is requested.

    Args:
        name: The name of the file in messages.
        stream: The decompressed bytes.
        format_option: The value of `--format`, if one applies.
    """

    def __init__(
        self, name: str, stream: io.BufferedIOBase, format_option: FormatOption | None = None
    ) -> None:
        self.name = name
        self.format_option = format_option
        self._stream = stream
        self._unread_blocks = self._decode_blocks()
        self._buffered_blocks: list[tuple[int, list[str]]] = []

    @property
    def suffix(self) -> str:
        return get_suffix(self.name)

    def error(self, line: int | None, cause: object) -> InputError:
        """Return an error that reports `cause` at `line` of this file."""
        return InputError(f"{format_location(self.name, line)}: {cause}")

    @cached_property
    def first_bytes(self) -> bytes:
        """The first block of the stream, which stays available to every reader."""
        return self._read_block(1)

    @property
    def is_binary(self) -> bool:
        """Whether the first block has a NUL byte."""
        return b"\0" in self.first_bytes

    def byte_blocks(self) -> Iterator[bytes]:
        """Yield the undecoded content in blocks."""
        return chain([self.first_bytes], iter(self._read_block, b""))

    def blocks(self) -> Iterator[tuple[int, list[str]]]:
        """Consume the lines in blocks as they arrive, each with its first line number."""
        while self._buffered_blocks:
            yield self._buffered_blocks.pop(0)
        yield from self._unread_blocks

    def lines(self) -> Iterator[tuple[int, str]]:
        """Consume the lines, each with its line number."""
        for first, block in self.blocks():
            yield from enumerate(block, first)

    def peek(self) -> Iterator[str]:
        """Yield the non-blank lines, stripped, without consuming them."""
        for _, block in self._peek_blocks():
            yield from filter(None, map(str.strip, block))

    def fork(self) -> TextFile:
        """Return a copy that can be read without consuming this file."""
        forked = copy.copy(self)
        forked._buffered_blocks, forked._unread_blocks = [], self._peek_blocks()
        return forked

    def _peek_blocks(self) -> Iterator[tuple[int, list[str]]]:
        for index in count():
            if index == len(self._buffered_blocks):
                if (block := next(self._unread_blocks, None)) is None:
                    return
                self._buffered_blocks.append(block)
            yield self._buffered_blocks[index]

    def peek_text(self) -> str:
        """Return all of the text, without consuming it."""
        self._buffered_blocks.extend(self._unread_blocks)
        return "\n".join(line for _, block in self._buffered_blocks for line in block)

    @cached_property
    def document(self) -> dict[str, Json] | None:
        """The JSON object that the file holds, or None if it does not begin like one."""
        # A graph6 line may begin with a brace too, but never holds a quotation mark.
        if self.is_binary:
            return None
        first_line = next(self.peek(), "")
        if first_line == "{":
            first_line = "".join(islice(self.peek(), 2))
        if not (first_line.startswith("{") and first_line[1:].lstrip().startswith('"')):
            return None
        try:
            return cast("dict[str, Json]", json.loads(self.peek_text()))
        except json.JSONDecodeError as error:
            raise self.error(error.lineno, f"invalid JSON: {error.msg}") from None
        except (RecursionError, ValueError) as error:
            raise self.error(None, f"invalid JSON: {error}") from None

    def _read_block(self, line: int | None = None) -> bytes:
        try:
            return self._stream.read1(_BLOCK_BYTES)
        except (OSError, EOFError, zlib.error) as error:
            raise self.error(line, f"read failed: {error}") from None

    def _decode_blocks(self) -> Iterator[tuple[int, list[str]]]:
        # A TextIOWrapper would block until a slow pipe has filled its buffer.
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")(), True)
        number = 1
        line_fragments: list[str] = []
        fragment_bytes = 0
        data = self.first_bytes
        while True:
            try:
                *lines, partial_line = decoder.decode(data, final=not data).split("\n")
            except UnicodeDecodeError as error:
                number += error.object[: error.start].count(b"\n")
                raise self.error(number, "this is not UTF-8 text; save it as UTF-8") from None
            if lines:
                lines[0] = "".join([*line_fragments, lines[0]])
                line_fragments, fragment_bytes = [], 0
                yield number, lines
                number += len(lines)
            line_fragments.append(partial_line)
            fragment_bytes += len(data)
            if fragment_bytes > MAX_LINE_BYTES:
                raise self.error(number, f"a line may have at most {MAX_LINE_BYTES >> 20} MiB")
            if not data:
                if last := "".join(line_fragments):
                    yield number, [last]
                return
            data = self._read_block(number)


@contextmanager
def open_text(path: str, format_option: FormatOption | None = None) -> Iterator[TextFile]:
    """Open `path`, or standard input for `-`, and decompress it if it is gzipped."""
    with ExitStack() as stack:
        try:
            raw = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        buffered = io.BufferedReader(cast("io.RawIOBase", raw)) if not hasattr(raw, "peek") else raw
        stream = cast("io.BufferedReader", buffered)
        is_gzipped = stream.peek(2).startswith(_GZIP_MAGIC)
        yield TextFile(
            "standard input" if path == "-" else path,
            gzip.GzipFile(fileobj=stream) if is_gzipped else stream,
            format_option,
        )


def write_text(path: str | os.PathLike[str], pieces: Iterable[str]) -> None:
    """Write `pieces` to `path` as UTF-8, gzipped if `path` ends in `.gz`."""
    write_bytes(path, (piece.encode(errors="replace") for piece in pieces))


def write_bytes(path: str | os.PathLike[str], pieces: Iterable[bytes]) -> None:
    """Write `pieces` to `path`. They are spooled first, because they may be read from `path`."""
    is_gzipped = os.fspath(path).lower().endswith(".gz")
    try:
        with tempfile.TemporaryFile() as spool, ExitStack() as stack:
            spool.writelines(pieces)
            spool.seek(0)
            file: io.BufferedIOBase = stack.enter_context(open(path, "wb"))
            if is_gzipped:  # with no name or time in the header, equal content gives equal bytes
                file = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
            shutil.copyfileobj(spool, file)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
