"""Reading the outline of the graph."""

from supernet.model.graph import LABELS, Relation
from supernet.model.outline import Outline
from supernet.queries import quoted
from supernet.store.catalog import stored_relations
from supernet.store.connection import Connection
from supernet.store.projection import Catalog

_TYPES = (
    "UNWIND keys(x) AS key WITH key, x WHERE NOT key STARTS WITH '_' RETURN key, min(valueType(x[key])) ORDER BY key"
)


def read_outline(connection: Connection, catalog: Catalog) -> Outline:
    def properties(match: str) -> dict[str, str]:
        return {key: kind.removesuffix(" NOT NULL") for key, kind in connection.read(f"{match} {_TYPES}")}

    def pattern(relation: Relation) -> str:
        return f"(:{relation.source_label})-[x:{quoted(relation.type)}]->(:{relation.target_label})"

    relations = {
        found: properties(f"MATCH {pattern(found)} WITH x LIMIT 1000") for found in stored_relations(catalog.values())
    }
    patterns = {label: f"(:{label})" for label in LABELS} | {
        found.type: f"()-[:{quoted(found.type)}]->()" for found in relations
    }
    counts = {name: connection.read(f"MATCH {text} RETURN count(*)")[0][0] for name, text in patterns.items()}
    communities = connection.read(
        "MATCH (e:Entity) WHERE e.community IS NOT NULL "
        "RETURN e.community AS community, count(*) AS size ORDER BY size DESC, community LIMIT 1000"
    )
    low, high = connection.read("MATCH (e:Entity) RETURN min(toFloatOrNull(e.degree)), max(toFloatOrNull(e.degree))")[0]
    return Outline(
        labels={label: properties(f"MATCH (x:{label})") for label in LABELS if counts[label]},
        relations={relation: found for relation, found in relations.items() if counts[relation.type]},
        counts={name: count for name, count in counts.items() if count},
        layers=[record.type for record in catalog.values() if record.type],
        communities=[row["community"] for row in communities],
        degrees=None if low is None else (low, high),
    )
