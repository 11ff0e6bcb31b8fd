"""Which database a command or a call means."""

import os
from pathlib import Path

from supernet.model.errors import InputError

DEFAULT_FOLDER = "supernet-db"


def locate(target: str | os.PathLike[str] | None = None, default: str | Path = DEFAULT_FOLDER) -> Path | str:
    """A folder as a path, or a server's URI as text: `target`, else SUPERNET_DB, NEO4J_URI or the default."""
    if target == "":
        raise InputError("The database's name is empty. Give a folder or a URI.")
    found = target or os.environ.get("SUPERNET_DB") or os.environ.get("NEO4J_URI") or default
    if isinstance(found, str) and "://" in found:
        return found
    if not target and not os.environ.get("SUPERNET_DB") and os.environ.get("NEO4J_URI"):
        raise InputError("NEO4J_URI needs a scheme, as in bolt://host:7687.")
    return Path(found)
