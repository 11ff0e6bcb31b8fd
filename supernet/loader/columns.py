"""The usual names of columns, and finding a column by name or position."""

import re
from collections.abc import Collection, Sequence

from supernet.loader.options import Column
from supernet.loader.table import Table
from supernet.model.errors import InputError, unknown

_ENTITY = "entity user actor person member node vertex account author customer student participant"
_ACTION = "action item artist product movie song track post question page video book event"
_INTEREST = "interest tag genre topic hashtag keyword"

USUAL = {
    role: names.split()
    for role, names in {
        "source": "source from src sender caller ego follower fromnode fromuser sourcenode sourceuser "
        "node1 nodea user1 usera actor1 person1 id1 vertex1",
        "target": "target to dst dest destination recipient receiver callee alter followee followed tonode "
        "touser targetnode targetuser node2 nodeb user2 userb actor2 person2 id2 vertex2 friend",
        "weight": "weight weights count strength frequency freq value plays",
        "time": "time timestamp datetime date createdat created creationdate ts unixts when",
        "layer": "layer relation relationship type edgetype kind interaction network labele",
        "name": "name label displayname fullname screenname username title nodelabel tagvalue",
        "allocation": "allocation partition",
        "community": "community cluster module",
        "Entity": f"{_ENTITY} id username",
        "Action": _ACTION,
        "Interest": f"{_INTEREST} interests tags genres topics hashtags keywords",
        "Hobby": "hobby hobbies category",
        "Group": "group groups club badge team community",
    }.items()
}
_ALL = {name for names in USUAL.values() for name in names}
_NUMBER = re.compile(r"[+-]?(\d[\d.,]*|\.\d+)([eE][+-]?\d+)?")


def key(name: str) -> str:
    """A column's name without letter case, punctuation and a closing "id".

    >>> key("User_ID"), key(" From "), key("Id")
    ('user', 'from', 'id')
    """
    return _letters(name).removesuffix("id") or _letters(name)


def is_usual(name: str) -> bool:
    return key(name) in _ALL and name[0] not in "@#"


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def usual(table: Table, role: str, taken: Collection[int | None] = ()) -> int | None:
    """The free column that has the most usual name for this role."""
    keys = [None if at in taken else key(name) for at, name in enumerate(table.names)]
    for name in USUAL[role] if table.header else ():
        if name in keys:
            return _only(table, [at for at, found in enumerate(keys) if found == name])
    return None


def given(table: Table, column: Column | None) -> int | None:
    """The column of this name, in any letter case, or at this position from 1."""
    if column is None:
        return None
    if isinstance(column, str):
        for spelling in (str.strip, str.casefold, _letters):
            same = [at for at, name in enumerate(table.names) if spelling(name) == spelling(column)]
            if same and spelling(column):
                return _only(table, same)
        if not column.isdecimal() or len(column) > 9:
            raise InputError(f"{table.file}: {unknown('column', column, table.names)}")
    if not 1 <= int(column) <= len(table.names):
        raise InputError(f"{table.file} has columns 1 to {len(table.names)}, and no column {column}.")
    return int(column) - 1


def quoted(table: Table, columns: Sequence[int]) -> list[str]:
    return [f'"{table.names[column]}"' for column in columns]


def _only(table: Table, same: list[int]) -> int:
    if len(same) > 1:
        raise InputError(
            f"{table.file}: columns {same[0] + 1} and {same[1] + 1} are both named "
            f'"{table.names[same[0]]}". Rename one, or give the column by its position.'
        )
    return same[0]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
