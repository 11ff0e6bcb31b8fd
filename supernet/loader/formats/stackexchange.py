"""Stack Exchange's data dumps: a folder, a zip, the .7z or its folder, streamed, with only the fields that are used."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
import pyarrow as pa

from supernet.loader import files, limits
from supernet.loader.markup import Element, Parser
from supernet.loader.table import CHUNK, Table, decoded, from_arrays
from supernet.model.errors import InputError

_FIELDS = {
    "Posts.xml": "Id PostTypeId ParentId AcceptedAnswerId OwnerUserId CreationDate Title Tags",
    "Comments.xml": "PostId UserId CreationDate",
    "Votes.xml": "PostId UserId CreationDate",
    "PostHistory.xml": "PostId UserId CreationDate",
    "Badges.xml": "UserId Name Date",
    "Users.xml": "Id DisplayName Reputation",
}
_KINDS = {"Votes.xml": ("VoteTypeId", {"5"}), "PostHistory.xml": ("PostHistoryTypeId", {"4", "5", "6"})}
_BOT = "-1"


@dataclass(frozen=True)
class Part:
    """A table, and how many more rows were left out because they name the bot or someone who is gone."""

    table: Table
    left_out: int


@dataclass(frozen=True)
class Site:
    """Layers by name, relations by key, and nodes by label."""

    layers: dict[str, Part]
    relations: dict[str, Part]
    nodes: dict[str, Part]
    notes: list[str]


def read(path: Path) -> Site:
    """Ties go from the actor to the post's owner, and `accept` from the asker to the answerer."""
    found = _frames(path)
    posts = found["Posts.xml"]
    if posts.empty:
        raise InputError(f"{path.name} holds no Posts.xml with rows, so it is no Stack Exchange dump.")
    by_id = posts.drop_duplicates("Id").set_index("Id")
    questions, answers = (posts[posts["PostTypeId"] == kind] for kind in "12")
    accepting = questions[questions["AcceptedAnswerId"].notna()]
    accepting = accepting.assign(CreationDate=_of(by_id["CreationDate"], accepting["AcceptedAnswerId"]))
    layers = {}
    for name, file, rows, actor, post in (
        ("answer", "Posts.xml", answers, "OwnerUserId", "ParentId"),
        ("accept", "Posts.xml", accepting, "OwnerUserId", "AcceptedAnswerId"),
        ("comment", "Comments.xml", found["Comments.xml"], "UserId", "PostId"),
        ("favorite", "Votes.xml", found["Votes.xml"], "UserId", "PostId"),
        ("edit", "PostHistory.xml", found["PostHistory.xml"], "UserId", "PostId"),
    ):
        owner = _user(_of(by_id["OwnerUserId"], rows[post]))
        layers[name] = _part(file, source=_user(rows[actor]), target=owner, time=rows["CreationDate"])
    asked = questions.assign(tag=questions["Tags"].str.findall(r"[^<>|]+")).explode("tag").dropna(subset="tag")
    answered = answers["ParentId"].where(answers["ParentId"].isin(questions["Id"]))
    acted_on = questions[questions["Id"].isin(answered[_user(answers["OwnerUserId"]).notna()])]
    reflected = asked[asked["Id"].isin(acted_on["Id"])]
    badges, users = found["Badges.xml"], found["Users.xml"]
    relations = {
        "interests": _part(
            "Posts.xml", source=_user(asked["OwnerUserId"]), target=asked["tag"], time=asked["CreationDate"]
        ),
        "actions": _part(
            "Posts.xml", source=_user(answers["OwnerUserId"]), target=answered, time=answers["CreationDate"]
        ),
        "action-interests": _part("Posts.xml", source=reflected["Id"], target=reflected["tag"]),
        "groups": _part("Badges.xml", source=_user(badges["UserId"]), target=badges["Name"], time=badges["Date"]),
    }
    nodes = {
        "Entity": _part("Users.xml", id=_user(users["Id"]), name=users["DisplayName"], reputation=users["Reputation"]),
        "Action": _part("Posts.xml", id=acted_on["Id"], name=acted_on["Title"]),
    }
    notes = [f"The dump has no rows to use in {file}." for file, frame in found.items() if frame.empty]
    return Site(layers, relations, nodes, notes)


def _of(values: pd.Series, keys: pd.Series) -> pd.Series:
    return values.reindex(keys).set_axis(keys.index)


def _user(ids: pd.Series) -> pd.Series:
    return ids.where(ids != _BOT)


def _part(file: str, **columns: pd.Series) -> Part:
    """The rows that have their ids. The columns share an index of line numbers."""
    keep = np.logical_and.reduce([c.notna() for n, c in columns.items() if n in ("id", "source", "target")])
    arrays = {name: decoded(pa.array(c[keep], pa.large_string())) for name, c in columns.items()}
    lines = next(iter(columns.values())).index.to_numpy()[keep]
    return Part(from_arrays(file, arrays, lines), int((~keep).sum()))


class _Rows:
    """Is fed one file's bytes, and keeps its rows' fields in Arrow's compact arrays."""

    def __init__(self, file: str) -> None:
        self._fields = _FIELDS[file].split()
        self._kind = _KINDS.get(file)
        self._rows: list[list[str | None]] = []
        self._lines: list[int] = []
        self._frames: list[pd.DataFrame] = []
        self._parser = Parser(file, {"row"}, self._add)
        self._started = False

    def feed(self, data: bytes | bytearray) -> None:
        self._started = True
        self._parser.feed(data)

    def finish(self) -> pd.DataFrame:
        self._parser.feed(b"", last=self._started)
        self._pack()
        return pd.concat(self._frames)

    def _add(self, row: Element) -> None:
        if self._kind is None or row.attributes.get(self._kind[0]) in self._kind[1]:
            self._rows.append([row.attributes.get(name) for name in self._fields])
            self._lines.append(row.line)
            if len(self._rows) == CHUNK:
                self._pack()

    def _pack(self) -> None:
        index = pd.Index(self._lines, dtype="int64")
        self._frames.append(pd.DataFrame(self._rows, index, self._fields, dtype="str"))
        self._rows, self._lines = [], []


def _frames(path: Path) -> dict[str, pd.DataFrame]:
    rows = {file: _Rows(file) for file in _FIELDS}
    held = files.members(path) if files.holds_files(path) else {path.name: files.File(path)}
    if wanted := _wanted(path, list(held)):
        for name in wanted:
            with held[name].open() as stream:
                while data := stream.read(limits.MIB):
                    rows[held[name].name].feed(data)
    else:
        archives = [file.path for file in held.values() if file.suffix == ".7z" and not file.member]
        if len(archives) > 1:
            raise InputError(f"{path.name} holds several archives. Name the one of the site, or unpack its parts.")
        for archive in archives:
            _stream_7z(archive, {file: found.feed for file, found in rows.items()})
    return {file: found.finish() for file, found in rows.items()}


def _wanted(path: Path, names: list[str]) -> list[str]:
    wanted = [name for name in names if PurePosixPath(name).name in _FIELDS]
    if len({PurePosixPath(name).parent for name in wanted}) > 1:
        raise InputError(f"{path.name} holds several sites. Name the folder of one.")
    return wanted


def _stream_7z(path: Path, feeds: dict[str, Callable[[bytes | bytearray], None]]) -> None:
    """Decompress into the parsers; nothing is written to disk."""
    import py7zr
    from py7zr.io import NullIO, WriterFactory

    class Feeder(NullIO):
        def __init__(self, name: str) -> None:
            self._feed = feeds[PurePosixPath(name).name]

        def write(self, data: bytes | bytearray) -> int:
            self._feed(data)
            return len(data)

    class Factory(WriterFactory):
        def create(self, filename: str) -> NullIO:
            return Feeder(filename)

    # py7zr reports a damaged archive with errors of many kinds. Given a stream, it uses no threads.
    with files.readable(path.name, Exception), path.open("rb") as stream, py7zr.SevenZipFile(stream) as archive:
        files.check_expansion(path, sum(entry.uncompressed for entry in archive.list()))
        archive.extract(targets=_wanted(path, archive.getnames()), factory=Factory())
