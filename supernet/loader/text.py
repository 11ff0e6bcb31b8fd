"""A file as text, in blocks of whole lines."""

import io
from collections.abc import Iterator

from supernet.loader import limits
from supernet.loader.files import File
from supernet.model.errors import InputError

BLOCK = 2 * limits.MIB


def blocks(file: File, encoding: str | None, longest: int = limits.LINE) -> Iterator[tuple[int, str]]:
    """Each block with the number of its first line. Line ends stay as they are."""
    encoding, line = encoding or "utf-8", 1
    with file.open() as stream:
        try:
            reader = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
        except (LookupError, ValueError):
            raise InputError(f'There is no encoding "{encoding}". Try latin-1, cp1252 or utf-16.') from None
        try:
            while block := reader.read(BLOCK):
                rest = reader.readline(longest)
                block += rest
                if "\0" in block:
                    raise _undecodable(file.name, encoding)
                if len(rest) == longest:
                    raise InputError(
                        f"{file.name} line {line + count_lines(block):,} is longer than "
                        f"{longest:,} characters, which is the limit."
                    )
                block.encode()  # fails at the first byte that was not decoded
                yield line, block.removeprefix("\ufeff").replace("\n\ufeff", "\n")
                line += count_lines(block)
        except UnicodeEncodeError as error:
            line += count_lines(error.object[: error.start])
            raise _undecodable(f"{file.name} line {line:,}", encoding) from None
        except UnicodeError:
            raise _undecodable(file.name, encoding) from None


def lines(file: File, encoding: str | None) -> Iterator[tuple[int, str]]:
    """Each line with its number, without outer spaces."""
    for first, block in blocks(file, encoding):
        yield from enumerate(map(str.strip, split_lines(block)), first)


def split_lines(block: str) -> list[str]:
    return io.StringIO(block, newline="").readlines()


def count_lines(block: str) -> int:
    return block.count("\n") + (block.count("\r") - block.count("\r\n") if "\r" in block else 0)


def _undecodable(where: str, encoding: str) -> InputError:
    return InputError(
        f"{where} is not {encoding.upper()} text. Name its encoding (--encoding): files from Windows are "
        'often cp1252 or latin-1, and Excel\'s "Unicode Text" is utf-16.'
    )
