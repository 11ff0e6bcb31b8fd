"""KONECT's out.* files: from, to, and perhaps a weight and a time."""

from dataclasses import replace

from supernet.loader.files import File
from supernet.loader.formats import delimited
from supernet.loader.options import Reading
from supernet.loader.table import Network
from supernet.model.errors import InputError


def is_konect(file: File) -> bool:
    return file.name.startswith("out.") and file.suffix not in (".csv", ".tsv", ".txt", ".json", ".xml")


def read(file: File, options: Reading) -> Network:
    table = delimited.read(file, options | {"header": False, "separator": "space"})
    kind = "".join(" ".join(table.comments).split()[:1])
    if kind not in ("sym", "asym", "bip") or not 2 <= len(table.names) <= 4:
        raise InputError(
            f'{file.name} is named as a KONECT file, which starts with "% sym", "% asym" or "% bip" and has '
            "two to four columns. If it is a plain table, rename it."
        )
    names = ["source", "target", "weight", "time"][: len(table.names)]
    return Network(
        replace(table, names=names, header=True),
        two_mode=kind == "bip",
        directed=kind != "sym",
        name=file.plain.name.removeprefix("out."),
    )
