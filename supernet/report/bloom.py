"""A Bloom perspective for the graph at hand, with search phrases and scene actions from the query library."""

import json
import re
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from supernet.model.errors import InputError
from supernet.model.outline import Outline
from supernet.queries import SCENE, Query, queries
from supernet.report.figures.style import NULL_COLOUR, PALETTE
from supernet.report.files import replacing

_CREATED = 1_700_000_000_000  # fixed, so that the same graph gives the same file
_DATA_TYPES = {"STRING": "string", "INTEGER": "bigint", "FLOAT": "number", "BOOLEAN": "boolean", "DATE": "Date"}
_LABEL_COLOURS = (
    "#A5ABB6",
    "#F79767",
    "#8DCC93",
    "#569480",
    "#C990C0",
    "#57C7E3",
    "#D9C8AE",
    "#FFC454",
    "#ECB5C9",
    "#DA7194",
)
_PARAMETER_LABELS = {
    "id": "Entity",
    "a": "Entity",
    "b": "Entity",
    "group": "Group",
    "community": "Community",
    "layer": "Layer",
    "allocation": "Allocation",
}


def write_perspective(path: Path, outline: Outline) -> None:
    with replacing(path) as stream:
        stream.write(json.dumps(perspective(outline), indent=1, ensure_ascii=False).encode())


def perspective(outline: Outline) -> dict[str, Any]:
    """Categories with captions, colour by community, size by degree, and each layer in a colour of its own."""
    if not outline.labels:
        raise InputError("The database is empty, so there is nothing to show in Bloom. Load some data first.")
    categories = {label: _category(number, label, outline) for number, label in enumerate(outline.labels, 1)}
    types: dict[str, dict[str, str]] = {}
    for relation, properties in outline.relations.items():
        types.setdefault(relation.type, {}).update(properties)
    colours = {name: PALETTE[number % len(PALETTE)] for number, name in enumerate(outline.layers)}
    usable = [query for query in queries().values() if query.phrase and set(_labels(query)) <= categories.keys()]
    return {
        "name": "supernet",
        "id": _uuid(repr(outline)),
        "version": "2.7.0",
        "createdAt": _CREATED,
        "lastEditedAt": _CREATED,
        "categories": list(categories.values()),
        "labels": {label: _keys(label, properties) for label, properties in outline.labels.items()},
        "relationshipTypes": [
            {
                "id": name,
                "name": name,
                "properties": _keys(name, properties),
                "color": colours.get(name, NULL_COLOUR),
                "size": 1,
                "captionKeys": ["0_REL_TYPE_CAPTION_KEY"],
            }
            for name, properties in types.items()
        ],
        "palette": {"colors": list(_LABEL_COLOURS), "currentIndex": 0},
        "templates": [_search_phrase(query) for query in usable],
        "sceneActions": [_scene_action(query, categories) for query in usable if len(_required(query)) == 1],
        "hiddenRelationshipTypes": [],
        "hiddenCategories": [],
        "hideUncategorisedData": True,
        "isAuto": False,
        "parentPerspectiveId": False,
        "metadata": {
            "pathSegments": [
                {"source": found.source_label, "relationshipType": found.type, "target": found.target_label}
                for found in outline.relations
            ],
            "indexes": [
                {
                    "label": label,
                    "type": "native",
                    "propertyKeys": [{"key": key, "metadataProp": False} for key in ("id", "name")],
                }
                for label in outline.labels
            ],
            "stats": {
                "labels": {label: outline.counts[label] for label in outline.labels},
                "relationshipTypes": {name: outline.counts[name] for name in types},
            },
        },
    }


def _category(number: int, label: str, outline: Outline) -> dict[str, Any]:
    properties = outline.labels[label]
    return {
        "id": number,
        "name": label,
        "labels": [label],
        "properties": [
            {"name": key, "exclude": False, "dataType": _data_type(kind)} for key, kind in properties.items()
        ],
        "createdAt": _CREATED,
        "lastEditedAt": _CREATED,
        "color": _LABEL_COLOURS[number - 1],
        "size": 1,
        "icon": "no-icon",
        "captionKeys": ["name"],
        "styleRules": list(_entity_rules(outline)) if label == "Entity" else [],
    }


def _entity_rules(outline: Outline) -> Iterator[dict[str, Any]]:
    def rule(name: str, key: str, **settings: Any) -> dict[str, Any]:
        return {
            "id": f"rule:{name}",
            "basedOn": f"{key}_{_data_type(outline.labels['Entity'][key])}",
            "size": 1,
            "minSize": 1,
            "maxSize": 4,
            "minPoint": "unprocessed",
            "maxPoint": "unprocessed",
            "color": NULL_COLOUR,
            "minColor": "#D5EEE2",
            "midColor": "#81CCA8",
            "maxColor": "#428C6A",
            "applyColor": False,
            "applySize": False,
            "applyCaption": False,
            "captionKeys": [],
            "valuesMapper": [],
            "existingValues": [],
            "rangeValue": None,
        } | settings

    for number, (community, colour) in enumerate(zip(outline.communities, PALETTE, strict=False)):
        equals = {"condition": "equals", "conditionValue": str(community)}
        yield rule(f"community{number}", "community", type="single", applyColor=True, color=colour, **equals)
    if outline.degrees:
        low, high = outline.degrees
        yield rule("degree", "degree", type="range", applySize=True, minPoint=low, maxPoint=max(high, low + 1))


def _search_phrase(query: Query) -> dict[str, Any]:
    return {
        "name": query.summary,
        "id": f"tmpl:{query.name}",
        "createdAt": _CREATED,
        "text": query.phrase,
        "cypher": f"CALL () {{\n{_body(query, {})}}}\nUNWIND {SCENE} AS element\nRETURN element",
        "isUpdateQuery": False,
        "params": [
            {
                "name": f"${name}",
                "dataType": "String",
                "collapsed": False,
                "suggestionLabel": _PARAMETER_LABELS[name],
                "suggestionProp": "id",
                "suggestionBoolean": False,
                "cypher": None,
            }
            for name in _required(query)
        ],
        "hasCypherErrors": False,
    }


def _scene_action(query: Query, categories: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    (name,), (label,) = _required(query), _labels(query)
    start = f"MATCH (picked:{label}) WHERE elementId(picked) IN $nodes\nCALL (picked) {{\n"
    return {
        "name": re.sub(r" (of|for|to) \$\w+", "", str(query.phrase)).capitalize(),
        "id": _uuid(query.name),
        "createdAt": _CREATED,
        "cypher": f"{start}{_body(query, {name: 'picked.id'})}}}\nUNWIND {SCENE} AS element\nRETURN element",
        "isUpdateQuery": False,
        "categories": [categories[label]["id"]],
        "relationshipTypes": None,
        "hasCypherErrors": False,
    }


def _body(query: Query, expressions: Mapping[str, str]) -> str:
    """The query without its comments, with defaults and these expressions in place of parameters."""
    values = {found.name: found.default for found in query.parameters if found.default} | dict(expressions)
    text = re.sub(r"^//.*\n", "", query.text, flags=re.MULTILINE)
    return re.sub(r"\$(\w+)", lambda found: values.get(found[1], found[0]), text)


def _required(query: Query) -> list[str]:
    return [found.name for found in query.parameters if not found.default]


def _labels(query: Query) -> list[str]:
    return [_PARAMETER_LABELS[name] for name in _required(query)]


def _keys(owner: str, properties: Mapping[str, str]) -> list[dict[str, str]]:
    return [{"propertyKey": key, "type": owner, "dataType": _data_type(kind)} for key, kind in properties.items()]


def _data_type(cypher_type: str) -> str:
    return "array" if cypher_type.startswith("LIST") else _DATA_TYPES.get(cypher_type, "string")


def _uuid(text: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"supernet {text}"))
