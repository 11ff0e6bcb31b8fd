"""Guessing how to load the files in a folder. Each guess is tried before it is offered."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from supernet.loader import files, load, matrices
from supernet.loader.columns import is_number, usual
from supernet.loader.files import File
from supernet.loader.formats import muxviz, workbook
from supernet.loader.reading import read_file
from supernet.loader.roles import direction_column, holds_times
from supernet.loader.table import Network, Table
from supernet.model.dataset import Dataset
from supernet.model.errors import InputError
from supernet.model.graph import RELATIONS

_TRIED = 64 * 2**20
"""Larger files are judged by their first rows only."""
_OTHER = ".toml", ".yaml", ".yml", ".cff", ".py", ".r", ".ipynb", ".png", ".jpg", ".svg", ".log", ".docx"
_WORDS = {
    "allocations": "allocation partition communit cluster",
    "hobbies": "hobb",
    "groups": "group club member badge team affiliation",
    "interests": "interest tag genre topic keyword",
    "actions": "action artist item listen purchase product",
}


@dataclass(frozen=True)
class Guess:
    """A call of the load function `kind` on `file`, which is relative to the folder."""

    kind: str
    file: str
    options: dict[str, Any]
    reason: str


@dataclass(frozen=True)
class Draft:
    """Guesses that load together, and why each other file was passed over."""

    guesses: list[Guess] = field(default_factory=list)
    passed_over: dict[str, str] = field(default_factory=dict)


def draft(folder: str | Path) -> Draft:
    """How to load what is in the folder. No two guesses fill the same layer or relation."""
    folder = Path(folder).expanduser()
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    found = Draft()
    filled: dict[str, str] = {}
    held = _files(folder, found.passed_over)
    for name, file in sorted(held.items(), key=lambda item: not muxviz.is_multiplex(item[1])):
        try:
            tried = [_tried(folder, guess, file) for guess in _guesses(folder, file)]
        except InputError as error:
            found.passed_over[name] = str(error).splitlines()[0]
            continue
        for guess, fills in tried:
            if clash := next((part for part in fills if part in filled), None):
                found.passed_over[name] = f"It would load as {guess.kind}, but {filled[clash]} gives {clash}."
            else:
                filled.update(dict.fromkeys(fills, name))
                found.guesses.append(guess)
    found.guesses.sort(key=lambda guess: guess.kind != "entities")
    return found


def _files(folder: Path, passed_over: dict[str, str]) -> dict[str, File]:
    """The files that may hold data, those in zips included."""
    held = {}
    for name, file in files.members(folder).items():
        try:
            inside = files.members(file.path) if file.suffix == ".zip" else {"": file}
        except InputError as error:
            passed_over[name] = str(error)
            continue
        held.update({f"{name}/{member}".rstrip("/"): found for member, found in inside.items()})
    reasons = {}
    for file in held.values():
        for companion in muxviz.companions(file) if muxviz.is_multiplex(file) else ():
            reasons[companion] = f"It is read with {file.name}."
        for other in held.values() if file.name == "Posts.xml" else ():
            if other != file and other.suffix == ".xml" and other.beside(file.name) == file:
                reasons[other] = "It is part of the Stack Exchange dump."
        if file.is_prose or file.suffix in _OTHER or file.name.startswith("meta."):
            reasons[file] = "It is not data."
    passed_over.update({name: reasons[file] for name, file in held.items() if file in reasons})
    return {name: file for name, file in held.items() if file not in reasons}


def _guesses(folder: Path, file: File) -> list[Guess]:
    path = file.path.relative_to(folder).as_posix()
    if file.suffix == ".7z" or file.name == "Posts.xml":
        dump = path if file.suffix == ".7z" or file.member else str(PurePosixPath(path).parent)
        return [Guess("stackexchange", dump, {}, "It looks like a Stack Exchange dump.")]
    options: dict[str, Any] = {"member": file.member} if file.member else {}
    widths = workbook.sheets(file) if file.suffix in (".xlsx", ".xlsm") else {}
    sheets = [sheet for sheet, width in widths.items() if width > 1]
    if len(widths) < 2 or not sheets:
        return _by_content(path, file, options, file.plain.name)
    guesses = (guess for sheet in sheets for guess in _by_content(path, file, options | {"sheet": sheet}, sheet))
    return [replace(g, options=g.options | {"layer": g.options["sheet"]}) if g.kind == "edges" else g for g in guesses]


def _by_content(path: str, file: File, options: dict[str, Any], title: str) -> list[Guess]:
    words = re.findall(r"[a-z]+", title.lower())
    named = next((k for k, stems in _WORDS.items() if any(w.startswith(tuple(stems.split())) for w in words)), None)
    lists = not {"nodes", "entities", "users", "people", "actors", "attributes"}.isdisjoint(words)
    content = read_file(file, options, [], pairs=not lists)  # type: ignore[arg-type]
    if isinstance(content, Network):
        found = [_of_network(content, named)]
    elif len(content.names) == 1 or (lists and not named):
        found = [_of_list(content, named, "It lists ids")]
    else:
        found = _of_table(content, named)
    return [Guess(kind, path, options | more, reason) for kind, more, reason in found]


_Found = tuple[str, dict[str, Any], str]


def _of_network(network: Network, named: str | None) -> _Found:
    if network.two_mode:
        return (named if named in ("interests", "actions") else "groups"), {}, "It is a two-mode network."
    layer = usual(network.ties, "layer", [direction_column(network.ties)])
    if layer is None:
        return "edges", {}, "It is a network file with one kind of tie."
    return "multiplex", {}, "It is a network file that names each tie's layer."


def _of_list(table: Table, named: str | None, reason: str) -> _Found:
    if len(table.names) == 1 and any(len(value) > 80 for value in table.values(0)):
        raise InputError("It looks like prose.")
    if named == "allocations" and len(table.names) > 1:
        return named, {}, f"{reason}, and its name suggests communities."
    kind = named if named != "allocations" else None
    return "entities", {"of": kind} if kind else {}, f"{reason}, taken as {kind or 'entities'}."


def _of_table(table: Table, named: str | None) -> list[_Found]:
    column = {role: usual(table, role) for role in ("source", "target", "layer", "name", "community")}
    column |= {label: usual(table, label) for label in ("Entity", "Action", "Interest", "Hobby", "Group")}
    first = table.values(0)
    listing = len(set(first)) == len(first)
    if matrices.is_matrix(table, {}, None):
        return [("edges", {"matrix": True}, "It is a matrix with the same labels on rows and columns.")]
    if named == "allocations" or (column["community"] and listing):
        return [_of_list(table, "allocations", "It has a row for each entity")]
    if column["target"] is None and listing and (column["name"] or table.names[0].lower() == "id"):
        return [_of_list(table, named, "It has a row for each id")]
    fitting = [
        key
        for key, relation in RELATIONS.items()
        if column[relation.source_label] is not None and column[relation.target_label] is not None
    ]
    if "interests" in fitting and "action-interests" in fitting:
        fitting.remove("actions")  # a log of tagging: its users did not act on the items otherwise
    if fitting and column["target"] is None:
        return [_of_pairs(table, key, "Its columns' names suggest") for key in fitting]
    if len(table.names) > 2 and matrices.is_matrix(table, {}, RELATIONS["groups"]):
        return [(named or "groups", {"matrix": True}, "It is a two-mode matrix.")]
    if named:
        return [_of_pairs(table, named, "Its name suggests")]
    if table.header and column["target"] is None and column["Entity"] == 0 and listing:
        return [_of_list(table, None, "It has a row for each entity")]
    texts = len(table.names) > 2 and not any(map(is_number, table.values(len(table.names) - 1)))
    if (column["layer"] not in (None, direction_column(table))) or (not table.header and texts):
        return [("multiplex", {}, "It lists ties, with a column that names each one's layer.")]
    timed = usual(table, "time") is not None or (len(table.names) > 2 and holds_times(table.values(2)))
    if timed:
        return [("edges", {"explicit": False}, "It is a log of events; a window would cut it into layers.")]
    return [("edges", {}, "It lists pairs, taken as ties between entities.")]


def _of_pairs(table: Table, key: str, why: str) -> _Found:
    column = usual(table, RELATIONS[key].target_label) or 1
    marks = [mark for mark in ";|" if 5 * sum(mark in cell for cell in table.values(column)) > len(table.sample)]
    return key.replace("-", "_"), {"split": marks[0]} if marks else {}, f"{why} {key}."


def _tried(folder: Path, guess: Guess, file: File) -> tuple[Guess, list[str]]:
    """The guess as mended by loading it, and what it fills."""
    if file.path.stat().st_size > _TRIED:
        reason = f"{guess.reason} It is large, so it was not tried."
        return replace(guess, reason=reason), []
    options, reason = dict(guess.options), guess.reason
    function = getattr(load, guess.kind)
    has_layers = guess.kind in ("edges", "multiplex")
    dataset: Dataset = function(folder / guess.file, **options, **({"signed": True} if has_layers else {}))
    if has_layers:
        if any(layer.name.endswith(" negative") for layer in dataset.layers):
            options["signed"] = True
            reason += " Some weights are negative, so it makes two layers."
        else:
            dataset = function(folder / guess.file, **options)
        if guess.kind == "edges" and (why := _why_undirected(dataset, file)):
            options["undirected"] = True
            dataset = function(folder / guess.file, **options)
            reason += f" It was taken as undirected, because {why}."
    fills = [f'the layer "{layer.name}"' for layer in dataset.layers] + [f"the {key}" for key in dataset.relations]
    if len(dataset.layers) == 1:
        layer = dataset.to_layers()[0]
        fills.append(f"the same {layer.n_edges:,} ties ({layer.fingerprint})")
    return replace(guess, options=options, reason=reason), fills


def _why_undirected(dataset: Dataset, file: File) -> str | None:
    for layer in dataset.to_layers()[:1]:
        if not layer.directed or not layer.n_edges:
            return None
        if not (layer.matrix != layer.matrix.T).nnz:
            return "every tie stands both ways"
        plain = file.suffix in (".csv", ".tsv", ".txt", ".dat") and layer.weight == layer.n_edges
        if plain and layer.n_edges >= 100 and not layer.matrix.multiply(layer.matrix.T).nnz:
            return "no pair stands both ways, as when each tie is listed once"
    return None
