"""Files and DataFrames as checked datasets. `db.load`, `supernet load` and study files call these."""

from collections.abc import Sequence
from typing import Literal, Unpack

from supernet.loader import allocations as allocation_tables
from supernet.loader.building import Builder
from supernet.loader.formats import stackexchange as dumps
from supernet.loader.nodes import KINDS, nodes
from supernet.loader.options import Column, Dump, Layering, Pairs, Reading
from supernet.loader.reading import Data, Opened, path_of, read
from supernet.loader.table import Network
from supernet.model.dataset import Dataset
from supernet.model.errors import InputError
from supernet.model.result import analysis


@analysis
def edges(data: Data, *, layer: str | None = None, **options: Unpack[Layering]) -> Dataset:
    """Load ties between entities from a table, a matrix, an event log or a network file.

    Args:
        layer: The layer's name. By default the file's own, without its extension.
    """
    if layer is not None and not layer.strip():
        raise InputError("layer (--layer) is empty. Give the layer a name.")
    source = _pairs(data, options)
    builder = Builder(source.name, options)
    builder.add_layers(source, layer, options)
    return builder.finish()


@analysis
def multiplex(data: Data, **options: Unpack[Layering]) -> Dataset:
    """Load several layers from an .mpx or Pajek file, a multiplex folder, or a table with a layer column."""
    source = _pairs(data, options)
    builder = Builder(source.name, options)
    builder.add_layers(source, None, options, layered=True)
    return builder.finish()


@analysis
def stackexchange(data: Data, **options: Unpack[Dump]) -> Dataset:
    """Load a Stack Exchange dump, a folder or its .7z: five layers, tags, answered questions and badges."""
    path = path_of(data)
    site = dumps.read(path)
    builder = Builder(path.resolve().name, options)
    builder.add_site(site, options)
    return builder.finish()


@analysis
def entities(
    data: Data,
    *,
    of: Literal["entities", "actions", "interests", "hobbies", "groups"] = "entities",
    id: Column | None = None,
    name: Column | None = None,
    attributes: Sequence[Column] | None = None,
    **options: Unpack[Reading],
) -> Dataset:
    """Load entities, or other nodes, with their names and attributes.

    Args:
        of: What the rows describe.
        id: The column of ids. By default one with a usual name, such as id or user, or else the first.
        name: The column of captions. By default one with a usual name, such as name or label.
        attributes: The columns to keep as attributes. By default all the others.
    """
    source = read(data, options, [id, name, *(attributes or ())], pairs=False)
    table = source.content
    if isinstance(table, Network):
        listed = table.others if table.two_mode and of != "entities" else table.nodes
        if listed is None:
            raise InputError(f"{source.name} lists no nodes apart from its ties. Load it as edges.")
        table = listed
    builder = Builder(source.name, options)
    builder.add_nodes(*nodes(table, KINDS[of], options, builder.findings, id, name, attributes))
    return builder.finish()


@analysis
def actions(data: Data, **options: Unpack[Pairs]) -> Dataset:
    """Load which entity (source) performed which action (target)."""
    return _relation(data, "actions", options)


@analysis
def action_interests(data: Data, **options: Unpack[Pairs]) -> Dataset:
    """Load which action (source) reflects which interest (target)."""
    return _relation(data, "action-interests", options)


@analysis
def hobbies(data: Data, **options: Unpack[Pairs]) -> Dataset:
    """Load which interest (source) is part of which hobby (target)."""
    return _relation(data, "hobbies", options)


@analysis
def interests(data: Data, **options: Unpack[Pairs]) -> Dataset:
    """Load which entity (source) declared which interest (target)."""
    return _relation(data, "interests", options)


@analysis
def groups(data: Data, **options: Unpack[Pairs]) -> Dataset:
    """Load which entity (source) is a member of which group (target)."""
    return _relation(data, "groups", options)


@analysis
def allocations(
    data: Data,
    *,
    entity: Column | None = None,
    allocation: Column | None = None,
    community: Column | None = None,
    **options: Unpack[Reading],
) -> Dataset:
    """Load communities found elsewhere: a column for each allocation, or a row for each membership.

    Args:
        entity: The column of entity ids. By default one with a usual name, or else the first.
        allocation: In a long table, the column that names each row's allocation.
        community: The column of communities. By default all the other columns of a wide table.
    """
    source = read(data, options, [entity, allocation, community], pairs=False)
    if isinstance(source.content, Network):
        raise InputError(f"{source.name} is a network file, and allocations come from a table.")
    builder = Builder(source.name, options)
    builder.allocations, account = allocation_tables.allocations(
        source.content, source.stem, options, builder.findings, entity, allocation, community
    )
    builder.accounts.append(account)
    return builder.finish()


def _relation(data: Data, key: str, options: Pairs) -> Dataset:
    source = _pairs(data, options)
    builder = Builder(source.name, options)
    builder.add_relation(source.content, key, options)
    return builder.finish()


def _pairs(data: Data, options: Pairs) -> Opened:
    return read(data, options, map(options.get, ("source", "target", "weight", "time", "layer_column")))
