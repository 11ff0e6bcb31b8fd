"""GraphML and GEXF, streamed. Each edge names its layer and says whether that is directed."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from supernet.model.dataset import LayerTable
from supernet.model.errors import InputError
from supernet.report.formats.content import Entities, joined, lines, refuse_text, texts_of, tie_batches
from supernet.report.tables import BATCH

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{FFFE}\x{FFFF}]"
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def graphml(entities: Entities, layers: Sequence[LayerTable]) -> Iterator[str]:
    _check(entities, layers)
    yield _DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for number, found in enumerate(entities.properties):
        yield f'<key id="p{number}" for="node" attr.name="{_one(found.name)}" attr.type="{found.type}"/>\n'
    for name, kind in ("weight", "double"), ("layer", "string"), ("directed", "boolean"):
        yield f'<key id="{name}" for="edge" attr.name="{name}" attr.type="{kind}"/>\n'
    yield f'<graph edgedefault="{_default(layers)}">\n'
    for ids, values in _entity_batches(entities):
        data = (_optional(f'<data key="p{number}">', texts, "</data>") for number, texts in enumerate(values))
        yield lines('<node id="', ids, '">', *data, "</node>")
    for layer in layers:
        data_end = (
            f'</data><data key="layer">{_one(layer.name)}</data>'
            f'<data key="directed">{str(layer.directed).lower()}</data></edge>'
        )
        for sources, targets, weights in tie_batches(layer, _escaped):
            yield lines('<edge source="', sources, '" target="', targets, '"><data key="weight">', weights, data_end)
    yield "</graph>\n</graphml>\n"


def gexf(entities: Entities, layers: Sequence[LayerTable]) -> Iterator[str]:
    _check(entities, layers)
    yield _DECLARATION + '<gexf xmlns="http://gexf.net/1.3" version="1.3">\n'
    yield f'<graph defaultedgetype="{_default(layers)}">\n<attributes class="node">\n'
    names = [found.name for found in entities.properties]
    for number, found in enumerate(entities.properties):
        yield f'<attribute id="p{number}" title="{_one(found.name)}" type="{found.type}"/>\n'
    yield (
        '</attributes>\n<attributes class="edge">\n<attribute id="layer" title="layer" type="string"/>\n'
        '<attribute id="directed" title="directed" type="boolean"/>\n</attributes>\n<nodes>\n'
    )
    for ids, values in _entity_batches(entities):
        label = _optional(' label="', values[names.index("name")], '"') if "name" in names else ""
        data = (_optional(f'<attvalue for="p{number}" value="', texts, '"/>') for number, texts in enumerate(values))
        yield lines('<node id="', ids, '"', label, "><attvalues>", *data, "</attvalues></node>")
    yield "</nodes>\n<edges>\n"
    count = 0
    for layer in layers:
        name = _one(layer.name)  # as `kind`, it keeps Gephi from merging the layers' parallel edges
        end = (
            f'" kind="{name}"><attvalues><attvalue for="layer" value="{name}"/>'
            f'<attvalue for="directed" value="{str(layer.directed).lower()}"/></attvalues></edge>'
        )
        for sources, targets, weights in tie_batches(layer, _escaped):
            numbers = pa.array(np.arange(count, count := count + len(weights))).cast(pa.string())
            yield lines('<edge id="', numbers, '" source="', sources, '" target="', targets, '" weight="', weights, end)
    yield "</edges>\n</graph>\n</gexf>\n"


def _check(entities: Entities, layers: Sequence[LayerTable]) -> None:
    refuse_text(_NOT_XML, "a control character, which XML cannot hold", entities, layers)
    for layer in layers:
        if layer.frame.empty:
            raise InputError(f'The layer "{layer.name}" has no ties, so this format cannot name it. Leave it out.')


def _default(layers: Sequence[LayerTable]) -> str:
    return "directed" if any(layer.directed for layer in layers) else "undirected"


def _entity_batches(entities: Entities) -> Iterator[tuple[pa.Array, list[pa.Array]]]:
    for start in range(0, len(entities.ids), BATCH):
        values = [_escaped(found.texts.slice(start, BATCH)) for found in entities.properties]
        yield _escaped(entities.ids.slice(start, BATCH)), values


def _optional(before: str, texts: pa.Array, after: str) -> pa.Array:
    return joined(before, texts, after).fill_null("")


def _escaped(texts: pa.Array) -> pa.Array:
    for character, escape in _ESCAPES.items():
        texts = pc.replace_substring(texts, character, escape)
    return texts


def _one(text: str) -> str:
    return _escaped(texts_of(text))[0].as_py()
