"""The options that several loaders share. A key that is absent has the default that its line states."""

from collections.abc import Sequence
from typing import Literal, TypedDict

Column = str | int


class Checking(TypedDict, total=False):
    """What becomes of bad rows.

    Attributes:
        skip_bad_rows: Load the good rows and set the bad ones aside. By default one bad row stops the load.
    """

    skip_bad_rows: bool


class Reading(Checking, total=False):
    """How a file becomes a table.

    Attributes:
        member: The file to read, in a zip or a folder that holds several.
        encoding: The text's encoding, such as latin-1, cp1252 or utf-16. UTF-8 by default.
        separator: The character between cells, or "tab" or "space". By default the first lines show it.
        header: Whether the first row names the columns. By default its cells show it.
        sheet: A workbook's sheet, by name. Needed if several have rows.
        missing: Cells that stand for no value, such as NA. By default only empty ones do.
        decimal: The decimal mark. By default the numbers show it.
    """

    member: str | None
    encoding: str | None
    separator: str | None
    header: bool | None
    sheet: str | None
    missing: Sequence[str]
    decimal: Literal[".", ","] | None


class Period(TypedDict, total=False):
    """Which events count.

    Attributes:
        since: Keep events from this moment on: an ISO date or time, or seconds in a log of seconds.
        until: Keep events before this moment.
    """

    since: str | float | None
    until: str | float | None


class Windows(Period, total=False):
    """How a log is cut into layers.

    Attributes:
        window: Make a layer for each year, month, week or day, or for each span such as 7d, 12h or 2w.
    """

    window: str | None


class Pairs(Reading, Period, total=False):
    """Where a table holds its pairs. A column is given by its name, or by its position from 1.

    Attributes:
        source: The column of each pair's first id. By default a usual name, such as source, from or user.
        target: The column of each pair's second id. By default a usual name, such as target, to or tag.
        weight: The column of weights. By default a usual name, such as weight or count; without one, 1.
        unweighted: Count each row as 1, whatever weights it has.
        split: The character between several targets in one cell, as in rock;jazz.
        matrix: Whether the table is a matrix, its rows the sources. By default its labels show it.
        time: The column of times. By default a usual name, such as time or date.
        time_format: A pattern such as %d/%m/%Y, or epoch, epoch-ms, epoch-us, epoch-ns, excel, or seconds
            (from the study's start). By default the times show it, and ambiguous ones are refused.
    """

    source: Column | None
    target: Column | None
    weight: Column | None
    unweighted: bool
    split: str | None
    matrix: bool | None
    time: Column | None
    time_format: str | None


class Layering(Pairs, Windows, total=False):
    """How pairs become layers.

    Attributes:
        undirected: Ties have no direction. By default they have one, unless the file says otherwise.
        explicit: Whether users declared these ties, as friends do, or they are traces of behaviour.
        layer_column: The column that names each tie's layer.
        signed: Put positive and negative weights into two layers. By default a negative weight is a bad row.
    """

    undirected: bool
    explicit: bool | None
    layer_column: Column | None
    signed: bool


class Dump(Checking, Windows, total=False):
    """The options of a site's dump."""
