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
