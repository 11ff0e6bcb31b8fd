"""multinet's .mpx format, streamed."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from supernet.model.dataset import LayerTable
from supernet.report.formats.content import Entities, joined, lines, refuse_property, refuse_text, texts_of, tie_batches
from supernet.report.tables import BATCH, quoted

_TYPES = {"string": "STRING", "boolean": "STRING", "long": "INTEGER", "double": "NUMERIC"}
_MISSING = "NA"
_NEEDS_QUOTES = r'[",]|^(#|--|\s|\x{FEFF})|\s$'


def mpx(entities: Entities, layers: Sequence[LayerTable]) -> Iterator[str]:
    refuse_text(r"[\r\n\x00]", "a line break or a null, which .mpx cannot hold", entities, layers)
    for found in entities.properties:
        if pc.any(pc.equal(found.texts, _MISSING)).as_py():
            raise refuse_property(found.name, f'holds "{_MISSING}", which .mpx reads as missing', "graphml")
    names = _field(texts_of(*(layer.name for layer in layers)))
    yield "#TYPE\nmultiplex\n\n#LAYERS\n" + lines(names, ",", texts_of(*map(_kind, layers)))
    if entities.properties:
        yield "\n#ACTOR ATTRIBUTES\n"
        for found in entities.properties:
            yield lines(_field(texts_of(found.name)), ",", _TYPES[found.type])
    yield "\n#EDGE ATTRIBUTES\n" + lines(names, ",weight,NUMERIC") + "\n#ACTORS\n"
    for start in range(0, len(entities.ids), BATCH):
        values = (_field(found.texts.slice(start, BATCH)).fill_null(_MISSING) for found in entities.properties)
        yield lines(_field(entities.ids.slice(start, BATCH)), *(joined(",", texts) for texts in values))
    yield "\n#EDGES\n"
    for layer, name in zip(layers, names.to_pylist(), strict=True):
        for sources, targets, weights in tie_batches(layer, _field):
            yield lines(sources, ",", targets, f",{name},", weights)


def _kind(layer: LayerTable) -> str:
    loops = (layer.frame["source"] == layer.frame["target"]).any()
    return ("DIRECTED" if layer.directed else "UNDIRECTED") + (",LOOPS" if loops else "")


def _field(texts: pa.Array) -> pa.Array:
    return quoted(texts, _NEEDS_QUOTES)
