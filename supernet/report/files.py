"""Output files: written whole or not at all, under names that every system accepts."""

import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from supernet.model.errors import InputError

Place = str | PathLike[str]

WRITTEN = ".written"
"""The start of the name of a list of the files that supernet wrote in a folder."""

_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # no file names on Windows


@contextmanager
def replacing(path: Place) -> Iterator[BinaryIO]:
    """A stream whose content takes the file's place once the block ends without an error."""
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"{path} exists and is not a file. Give the path of a file to write.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            yield stream
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def listed(listing: Path) -> set[Path]:
    """The files that an earlier `keep_only` put on that list."""
    names = listing.read_text(encoding="utf-8").splitlines() if listing.exists() else []
    return {
        path for name in names if (path := listing.parent / name).resolve().is_relative_to(listing.parent.resolve())
    }


def keep_only(listing: Path, paths: Iterable[Path]) -> None:
    """List these files as supernet's own, and remove those that were on the list and are not among them."""
    kept = set(paths)
    for path in listed(listing) - kept:
        path.unlink(missing_ok=True)
    if kept or listing.exists():
        with replacing(listing) as stream:
            stream.write("\n".join(sorted(path.relative_to(listing.parent).as_posix() for path in kept)).encode())


def stems(names: Iterable[str]) -> list[str]:
    """A file name without extension for each name; no two are equal, in any letter case.

    >>> stems(["reply", "Reply", "../a b", "?", "con"])
    ['reply', 'Reply-2', 'a-b', 'unnamed', 'con-2']
    """
    taken: dict[str, str] = {}
    for name in names:
        stem = base = re.sub(r"\W+", "-", name).strip("-")[:60] or "unnamed"
        number = 1
        while stem.casefold() in taken or _DEVICES.fullmatch(stem):
            number += 1
            stem = f"{base}-{number}"
        taken[stem.casefold()] = stem
    return list(taken.values())
