"""Files on disk, compressed or in a zip, as streams of bytes."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

from supernet.loader import limits
from supernet.model.errors import InputError, listing, unknown

_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError
_HIDDEN = ".", "__MACOSX", "~$"
_OWN = "supernet.txt", ".written"
_TABLES = ".csv", ".tsv", ".xlsx", ".parquet", ".json", ".jsonl"
_PROSE = "readme", "license", "licence", "citation", "changelog"


@dataclass(frozen=True)
class File:
    """A file on disk, or the `member` of a zip."""

    path: Path
    member: str | None = None

    @property
    def name(self) -> str:
        return PurePosixPath(self.member).name if self.member else self.path.name

    @property
    def plain(self) -> PurePosixPath:
        """Its name without the extension of its compression."""
        name = PurePosixPath(self.name)
        return PurePosixPath(name.stem) if name.suffix.lower() in _COMPRESSED else name

    @property
    def suffix(self) -> str:
        return self.plain.suffix.lower()

    @property
    def is_prose(self) -> bool:
        named = not set(re.split(r"[\W_]+", self.name.lower())).isdisjoint(_PROSE)
        return self.suffix in (".md", ".pdf", ".html") or (named and self.suffix not in _TABLES)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Its bytes, uncompressed."""
        with readable(self.name), ExitStack() as stack:
            stream: IO[bytes]
            if self.member:
                archive = stack.enter_context(zipfile.ZipFile(self.path))
                if archive.getinfo(self.member).flag_bits & 1:
                    raise InputError(f"{self.path.name} has a password. Unpack it first.")
                stream = stack.enter_context(archive.open(self.member))
            else:
                stream = stack.enter_context(self.path.open("rb"))
            if unpack := _COMPRESSED.get(PurePosixPath(self.name).suffix.lower()):
                stream = io.BufferedReader(_Bounded(stack.enter_context(unpack(stream)), self.path))
            yield stream

    def read(self) -> bytes:
        """All its bytes, for a format that is parsed whole."""
        with self.open() as stream:
            content = stream.read(limits.DOCUMENT + 1)
        check_document(self.name, len(content))
        return content

    def beside(self, name: str) -> "File | None":
        """The file of that name in the same folder."""
        if self.member:
            return members(self.path).get(str(PurePosixPath(self.member).with_name(name)))
        return File(self.path.with_name(name)) if self.path.with_name(name).is_file() else None


def find(path: Path, member: str | None) -> File:
    """The file at the path; of a folder or a zip, the named member or the only data set."""
    if not holds_files(path):
        return File(path)
    held = members(path)
    if member:
        named = [name for name, file in held.items() if member in (name, file.name)]
        if not named:
            raise unknown(f"file in {path.name} named", member, held)
    else:
        named = [name for name, file in held.items() if not file.is_prose]
        named = [name for name in named if name.endswith(".edges") or held[name].name[:4] == "out."] or named
    if not named:
        raise InputError(f"{path.name} holds no data file.")
    if len(named) > 1 and member not in held:
        raise InputError(f"{path.name} holds {listing(named, 10)}. Choose one with member (--member).")
    return held[member if member in held else named[0]]


def holds_files(path: Path) -> bool:
    with readable(path.name):
        if not path.exists():
            raise InputError(f"There is no file {path}.")
    return path.is_dir() or path.suffix.lower() == ".zip"


def members(path: Path) -> dict[str, File]:
    """The files in a folder or a zip by their paths there, without hidden ones."""
    with readable(path.name):
        if path.is_dir():
            held = {f.relative_to(path).as_posix(): File(f) for f in islice(_walk(path), limits.MEMBERS + 1)}
        else:
            with zipfile.ZipFile(path) as archive:
                check_expansion(path, sum(entry.file_size for entry in archive.infolist()))
                held = {name: File(path, name) for name in archive.namelist() if not name.endswith("/")}
    if len(held) > limits.MEMBERS:
        raise InputError(f"{path.name} holds more than {limits.MEMBERS:,} files. Name the one to read.")
    return {
        name: file
        for name, file in sorted(held.items())
        if not any(part.startswith(_HIDDEN) for part in PurePosixPath(name).parts)
    }


def _walk(folder: Path) -> Iterator[Path]:
    """Its files, without those in hidden folders or in supernet's databases and output below it."""
    for place, folders, names in os.walk(folder):
        if Path(place) != folder and any(name.startswith(_OWN) for name in names):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith(_HIDDEN)]
        yield from filter(Path.is_file, (Path(place, name) for name in names))


def check_expansion(path: Path, size: int) -> None:
    if size > limits.EXPANSION_FLOOR and size > limits.EXPANSION * path.stat().st_size:
        raise InputError(
            f"{path.name} expands to more than {limits.EXPANSION} times its size, which is the limit. "
            "If you trust it, unpack it first."
        )


def check_document(name: str, size: int) -> None:
    if size > limits.DOCUMENT:
        raise InputError(
            f"{name} holds more than {limits.DOCUMENT // limits.MIB} MiB, the limit for its format. "
            "Save it as CSV or Parquet."
        )


@contextmanager
def readable(name: str, *damage: type[Exception]) -> Iterator[None]:
    """Report what the system, a decompressor or a library with these errors says of a file."""
    caught: tuple[type[Exception], ...] = (*_DAMAGE, *damage)
    try:
        yield
    except InputError:
        raise
    except caught as error:
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise InputError(
            f"{name} cannot be read: {cause}. Check that it is whole, and what its extension says."
        ) from None


class _Bounded(io.RawIOBase):
    """A decompressing stream that stops at the limit of expansion."""

    def __init__(self, stream: io.BufferedIOBase, path: Path) -> None:
        self._stream, self._path, self._size = stream, path, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(memoryview(buffer)[: limits.MIB])
        self._size += count
        check_expansion(self._path, self._size)
        return count
