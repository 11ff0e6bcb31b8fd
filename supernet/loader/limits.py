"""How much the loader takes. Past a limit it refuses at once."""

MIB = 2**20

LINE = 4 * MIB
"""Characters in a line of text, and bytes in a tag of XML."""

DOCUMENT = 512 * MIB
"""Bytes in a file that is parsed whole: a JSON document, or the parts of a workbook."""

EXPANSION = 200
"""How many times its own size a compressed file may hold, once that is past `EXPANSION_FLOOR`."""

EXPANSION_FLOOR = 32 * MIB

MEMBERS = 10_000
"""Files in an archive or a folder."""

DEPTH = 64
"""XML elements inside each other."""

COLUMNS = 50_000

CELLS = 50_000_000
"""Cells in a sheet, or in a chunk of rows that are padded to their table's width."""

DECLARED_NODES = 1_000_000
"""Nodes that a network file may announce without listing them."""

LAYERS = 1_000
"""Layers from one file, windows included."""

REJECTED = 1_000_000
"""Bad rows that may be set aside."""
