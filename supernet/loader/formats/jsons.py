"""JSON Lines, a JSON list of records, and a JSON map from each id to its list."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from supernet.loader import limits, text
from supernet.loader.files import File, check_document
from supernet.loader.options import Reading
from supernet.loader.table import Table, from_records, from_rows, numbered
from supernet.model.errors import InputError


def read_lines(file: File, options: Reading, pairs: bool) -> Table:
    lines = text.lines(file, options.get("encoding"))
    return _records(file, ((line, _parsed(file, line, row)) for line, row in lines if row), "line", pairs)


def read(file: File, options: Reading, pairs: bool) -> Table:
    """A map's values are lists of targets, maps from target to weight or, for nodes, maps of attributes."""
    blocks, size = [], 0
    for _, block in text.blocks(file, options.get("encoding"), limits.DOCUMENT):
        size += len(block)
        check_document(file.name, size)
        blocks.append(block)
    document = _parsed(file, 1, "".join(blocks))
    if isinstance(document, list):
        return _records(file, enumerate(document, 1), "item", pairs)
    if not isinstance(document, dict) or not document:
        raise InputError(f"{file.name} should hold a list of records, or a map from each id to a list.")
    entries = list(enumerate(document.items(), 1))
    nested = [isinstance(value, dict) for value in document.values()]
    if not pairs:
        records = (
            (at, (value if isinstance(value, dict) else {file.plain.stem: value}) | {"id": id})
            for at, (id, value) in entries
        )
        return from_records(file.name, ["id"], records, unit="item", typed=True)
    if all(nested):
        cells = ((at, (id, *cell)) for at, (id, weights) in entries for cell in weights.items())
        return from_rows(file.name, ["source", "target", "weight"], cells, unit="item")
    lists = [(at, (id, value if isinstance(value, list) else [value])) for at, (id, value) in entries]
    for _, (id, items) in lists:
        if any(isinstance(item, list | dict) for item in items):
            raise InputError(f'{file.name}: "{id[:60]}" should hold a list of ids, as in {{"ann": ["jazz"]}}.')
    return from_rows(file.name, ["source", "target"], lists, unit="item")


def _records(file: File, values: Iterable[tuple[int, Any]], unit: str, pairs: bool) -> Table:
    """Records that are lists have numbered columns."""

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for line, value in values:
            if not isinstance(value, dict | list):
                raise InputError(f'{file.name} {unit} {line} should be a record, such as {{"id": "ann"}}.')
            yield (line, value if isinstance(value, dict) else dict(zip(numbered(len(value)), value, strict=True)))

    table = from_records(file.name, [], records(), unit=unit, typed=not pairs)
    if not table.names:
        raise InputError(f"{file.name} has no rows.")
    return table


def _parsed(file: File, line: int, source: str) -> Any:
    try:
        return _DECODER.decode(source)
    except json.JSONDecodeError as error:
        hint = " If it has a record on each line, rename it to .jsonl." if error.msg == "Extra data" else ""
        raise InputError(f"{file.name} line {line + error.lineno - 1} is not JSON: {error.msg}.{hint}") from None
    except RecursionError:
        raise InputError(f"{file.name} line {line}: the JSON is nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{file.name} line {line}: {error}.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f'the key "{key[:60]}" stands twice in one map, so one value would be lost')
        found[key] = value
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)
