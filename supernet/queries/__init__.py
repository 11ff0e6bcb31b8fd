"""The named Cypher: `projection/` turns the graph into matrices, and `library/` answers analysts' questions.

Each file runs as it stands in any client. Its leading comment says what it returns, then a line for each
parameter: `// $name (type): meaning`, or `// $name (type, default): meaning`.
A line `// Bloom: PHRASE` offers it as a search phrase. Such a query also returns the column `scene`: the
nodes and relationships behind each row, for clients that draw them.
"""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from supernet.model.errors import InputError, unknown

SCENE = "scene"

_PARAMETER = re.compile(r"// \$(\w+) \((\w+)(?:, (.+?))?\): (.+)")
_TYPES = {"text": str, "integer": int, "number": float, "list": list}


@dataclass(frozen=True)
class Parameter:
    """`default` is JSON, or None where the parameter is required."""

    name: str
    type: type
    default: str | None
    meaning: str


@dataclass(frozen=True)
class Query:
    name: str
    text: str

    @property
    def summary(self) -> str:
        return self.text.splitlines()[0].removeprefix("// ")

    @property
    def phrase(self) -> str | None:
        found = re.search(r"^// Bloom: (.+)$", self.text, re.MULTILINE)
        return found[1] if found else None

    @property
    def parameters(self) -> list[Parameter]:
        found = _PARAMETER.findall(self.text)
        return [Parameter(name, _TYPES[kind], default or None, meaning) for name, kind, default, meaning in found]

    @property
    def defaults(self) -> dict[str, Any]:
        return {found.name: json.loads(found.default) for found in self.parameters if found.default}

    def naming(self, **names: str) -> str:
        """The text with each `$($name)` as a fixed label or type, so that the planner can use its index."""
        return re.sub(r"\$\(\$(\w+)\)", lambda found: quoted(names[found[1]]), self.text)


@cache
def queries(folder: str = "library") -> dict[str, Query]:
    files = sorted((Path(__file__).parent / folder).glob("*.cypher"))
    return {file.stem: Query(file.stem, file.read_text(encoding="utf-8")) for file in files}


def library_query(text: str) -> Query | None:
    """The query of that name; None for Cypher."""
    if not re.fullmatch(r"[\w-]+", text):
        return None
    if (name := text.replace("-", "_")) not in queries():
        raise unknown("query", text, queries())
    return queries()[name]


def quoted(name: str) -> str:
    """A label, type or property name for a statement. Users' text never comes this way: it is a parameter."""
    if not re.fullmatch(r"\w+", name):
        raise InputError(f"{name!r} cannot be a name in Cypher: use letters, digits and underscores.")
    return f"`{name}`"
