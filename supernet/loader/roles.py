"""Which of a table's columns hold the sources, targets, weights, layers and times."""

from dataclasses import dataclass

from supernet.loader.columns import given, is_number, key, quoted, usual
from supernet.loader.options import Layering
from supernet.loader.table import Table
from supernet.model.errors import InputError, listing
from supernet.model.graph import Relation

_GEPHI = {"directed", "undirected", "mutual"}
DIRECTIONS = {word: word in ("directed", "true", "1") for word in (*_GEPHI, "true", "false", "1", "0")}


@dataclass(frozen=True)
class Roles:
    """Positions of columns, and a note on those that were guessed or are not used."""

    source: int
    target: int
    weight: int | None
    layer: int | None
    direction: int | None
    time: int | None
    notes: list[str]


def roles(table: Table, options: Layering, relation: Relation | None = None, layered: bool = False) -> Roles:
    """The columns of a relation's pairs or, without one, of ties, which may be `layered` by a column."""
    if len(table.names) < 2:
        raise InputError(
            f'{table.file} has one column, "{(table.values(0) or table.names)[0][:60]}", and pairs need two. '
            "Check the separator (--separator)."
        )
    found = {role: given(table, options.get(role)) for role in ("source", "target", "weight", "time")}  # type: ignore[arg-type]
    found["layer"] = given(table, options.get("layer_column"))
    stated = [column for column in found.values() if column is not None]
    if len(set(stated)) < len(stated):
        raise InputError(f"{table.file}: one column is given for two purposes.")
    found["direction"] = direction_column(table)
    notes = _by_name(table, found, relation, layered)
    free = [at for at, name in enumerate(table.names) if name and at not in found.values()]
    notes += _by_position(table, found, free, layered)
    if options.get("unweighted"):
        found["weight"] = None
    if not any(options.get(option) is not None for option in ("since", "until", "window")):
        found["time"] = None
    elif found["time"] is None:
        raise InputError(f"{table.file}: name its column of times with time (--time): {_columns(table)}.")
    kind = usual(table, "layer", found.values()) if free and not relation else None
    if unused := [at for at in free if table.names[at] != "layer" or len(set(table.values(at))) > 1]:
        weights = " Each row counts 1 (--weight)." if found["weight"] is None else ""
        kinds = "" if kind is None else f' "{table.names[kind]}" could name layers (--layer-column).'
        notes.append(f"Not used: {listing(quoted(table, unused))}.{weights}{kinds}")
    return Roles(**found, notes=notes)  # type: ignore[arg-type]


def direction_column(table: Table) -> int | None:
    """A column "directed", or Gephi's "Type"."""
    for at, name in enumerate(table.names):
        values = {value.lower() for value in table.values(at)}
        if key(name) == "directed" or (key(name) == "type" and values and values <= _GEPHI):
            return at
    return None


def holds_times(values: list[str]) -> bool:
    """Whether these numbers look like seconds or milliseconds since 1970."""
    return bool(values) and all(value.isdecimal() and len(value) in (9, 10, 12, 13) for value in values)


def _by_name(table: Table, found: dict[str, int | None], relation: Relation | None, layered: bool) -> list[str]:
    """Give the open roles to columns with usual names."""

    def take(role: str, names: str) -> bool:
        column = usual(table, names, found.values()) if found[role] is None else None
        found[role] = found[role] if column is None else column
        return column is not None

    if relation:
        take("target", relation.target_label)
        if usual(table, "source") is None or found["target"] is not None:
            take("source", relation.source_label)
    take("source", "source")
    take("target", "target")
    if not relation and found["target"] is not None:
        take("source", "Entity")
    if len(table.names) == 2:
        return []
    take("time", "time")
    if layered:
        take("layer", "layer")
    if take("weight", "weight") and key(name := table.names[found["weight"] or 0]) != "weight":
        return [f'Took "{name}" as the weight.']
    return []


def _by_position(table: Table, found: dict[str, int | None], free: list[int], layered: bool) -> list[str]:
    """Give the roles that are still open to the free columns, where their order leaves no doubt."""
    ends = [role for role in ("source", "target") if found[role] is None]
    open_roles = ends + (["layer"] if layered and found["layer"] is None else [])
    spare = len(free) - len(open_roles)
    if len(free) < len(ends) or (ends and spare > (0 if table.header else 2)):
        raise InputError(
            f"{table.file}: which columns hold the pairs? It has {_columns(table)}. "
            f"Name {' and '.join(f'{role} (--{role})' for role in ends)}, or pass matrix (--matrix)."
        )
    for role in ends:
        found[role] = free.pop(0)
    texts = [at for at in free if table.values(at) and not any(map(is_number, table.values(at)))]
    if "layer" in open_roles:
        choices = texts or (free if table.header else [])
        if len(choices) != 1:
            raise InputError(
                f"{table.file}: which column names the layers? It has {_columns(table)}. "
                "Name layer_column (--layer-column), or load it as edges."
            )
        found["layer"] = choices[0]
        free.remove(choices[0])
    if not table.header:
        for at in [at for at in free if found["time"] is None and holds_times(table.values(at))][:1]:
            found["time"] = at
            free.remove(at)
            ends.append("time")
        if len(free) == 1 and free[0] not in texts and found["weight"] is None:
            found["weight"] = free.pop()
            ends.append("weight")
    if not ends or len(table.names) == 2:
        return []
    return [f"Took {', '.join(f'{table.names[found[role] or 0]} as the {role}' for role in ends)}."]


def _columns(table: Table) -> str:
    return listing(quoted(table, range(len(table.names))), 12)
