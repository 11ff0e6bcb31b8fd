"""Where a table starts in rows of text: below titles, and with or without a header."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from supernet.loader.columns import USUAL, is_number, is_usual, key
from supernet.loader.table import numbered

_TITLES = 12


@dataclass(frozen=True)
class Layout:
    """The columns' names, and the first row of data among the rows given."""

    names: list[str]
    header: bool
    start: int
    sample: list[list[str]]
    notes: list[str]


def layout(rows: Sequence[list[str]], header: bool | None, asked: Collection[str]) -> Layout:
    """Lay out the first rows that are not blank. `asked` are the names of columns that the user gave."""
    rows = [_without_empty_end(row) for row in rows]
    at = None if header is False else _header_row(rows, {name.casefold() for name in asked})
    if at is None and header:
        at = 0
    notes = []
    if at is None:
        widths = Counter(map(len, rows))
        names = numbered(max(widths.most_common(1)[0][0], min(max(widths), 3)))
        if header is None and _might_be_header(rows):
            notes.append(
                f"The first row ({', '.join(rows[0])[:80]}) was read as data. "
                "If it names the columns, pass header (--header)."
            )
    else:
        names, body = rows[at], rows[at + 1 :]
        if body and names[:1] != [""] and _has_row_names(names, body):
            names = ["", *names]
        if at:
            notes.append(f'Passed over {at} rows above the header, from "{" ".join(rows[0])[:60].strip()}".')
        if header is None and not asked and names[0] and not any(map(is_usual, names)):
            notes.append(
                f"The first row ({', '.join(names)[:80]}) was read as the header. "
                "If it is data, set header to false (--no-header)."
            )
    start = 0 if at is None else at + 1
    sample = [(row + [""] * len(names))[: len(names)] for row in rows[start:] if row != names]
    return Layout(names, at is not None, start, sample, notes)


def names_columns(row: list[str], body: Sequence[list[str]]) -> bool:
    """Whether a row is a header: by its usual names, or by being unlike the rows below it."""
    body = [other for other in body if other != row]
    if _labels_matrix(row, body):
        return True
    columns = [[other[at] for other in body if at < len(other) and other[at]] for at in range(len(row))]
    usual = [_is_name(cell, body) and cell not in column for cell, column in zip(row, columns, strict=True)]
    last_is_id = usual[-1] and key(row[-1]) in USUAL["Entity"]
    if usual[0] or last_is_id or sum(usual) >= 2 or (not row[0] and all(row[1:]) and all(other[0] for other in body)):
        return True
    if any(map(is_number, row)) or not set(row).isdisjoint(cell for column in columns for cell in column):
        return False
    return any(
        all(map(is_number, column))
        or (len(column) >= 3 and all(map(_has_digit, column)) and not any(map(_has_digit, row)))
        for cell, column in zip(row, columns, strict=True)
        if cell and column
    )


def _header_row(rows: Sequence[list[str]], asked: set[str]) -> int | None:
    filled = [sum(map(bool, row)) for row in rows]
    typical = Counter(reversed(filled)).most_common(1)[0][0]
    for at, row in enumerate(rows[:_TITLES]):
        if typical > 1 and filled[at] == 1:
            continue
        if asked and asked <= {cell.casefold() for cell in row}:
            return at
        others = [other for other in rows if other != row]
        known = {cell for cell in row if _is_name(cell, others)}
        if at and (len(known) >= 2 or _labels_matrix(row, rows[at + 1 :])):
            is_title = max(filled[:at]) < filled[at] or len(known) == filled[at]
            if is_title and not any(is_number(above[0]) or above == row for above in rows[:at]):
                return at
        elif len(known) >= 2:
            break
    at = next(at for at, count in enumerate(filled) if count >= min(2, typical))
    return at if at < _TITLES and names_columns(rows[at], rows[at + 1 :]) else None


def _is_name(cell: str, others: Sequence[list[str]]) -> bool:
    """Whether it is a usual name of a column, and not one of a family of ids such as user1, user2, user3."""
    numbered_alike = (_has_digit(value) and key(value) == key(cell) for other in others for value in other)
    return is_usual(cell) and not (_has_digit(cell) and any(numbered_alike))


def _labels_matrix(row: list[str], body: Sequence[list[str]]) -> bool:
    labels = [other[0] for other in body]
    return (
        len(labels) > 1
        and not is_number(row[0])
        and len(set(labels)) == len(labels)
        and set(labels) <= set(row)
        and all(is_number(cell) or cell in ("", "NA") for other in body for cell in other[1:])
    )


def _has_row_names(names: list[str], body: Sequence[list[str]]) -> bool:
    """R writes a name before each row, and nothing above those names."""
    labels = [row[0] for row in body]
    counted = labels == [str(number) for number in range(1, len(body) + 1)]
    return all(len(row) == len(names) + 1 for row in body) and (counted or set(labels) <= set(names))


def _might_be_header(rows: Sequence[list[str]]) -> bool:
    below = {cell for row in rows[1:] for cell in row}
    unlike = below.isdisjoint(rows[0]) and not any(map(_has_digit, rows[0]))
    return bool(below) and (unlike or all(map(is_usual, rows[0])))


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _without_empty_end(row: list[str]) -> list[str]:
    return row[: max((at + 1 for at, cell in enumerate(row) if cell), default=1)]
