import gzip
import zipfile

import py7zr
import pytest

from supernet import InputError
from supernet.loader import limits, load


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("n.csv", lambda: "a,b / " + "x" * 2 * limits.LINE, "line 2 is longer than"),
        ("n.csv", lambda: "a," * limits.COLUMNS + "a", "columns, which is the limit"),
        ("n.graphml", lambda: '<!DOCTYPE g [<!ENTITY a "aaaa">]><graphml>&a;</graphml>', "XML entity"),
        ("n.gexf", lambda: '<!DOCTYPE g [<!ENTITY a SYSTEM "other.txt">]><gexf>&a;</gexf>', "XML entity"),
        ("n.csv", lambda: "from,to" + ",x" * 9_999 + " / a" * 6_000, "cells, which is the limit"),
        ("n.csv", lambda: "from,to" + ' / a","b' * 50_000, "50,000 bad rows"),
        ("n.graphml", lambda: "<a>" * 100, "nested more than 64"),
        ("n.graphml", lambda: '<a b="' + "x" * 3 * limits.LINE, "a tag is longer"),
        ("n.json", lambda: "[" * 100_000, "nested too deeply"),
        ("n.net", lambda: "*Vertices 99999999999", "from 1 to 1,000,000"),
        ("n.dl", lambda: "dl n=99999999999 data:", "1 to 1,000,000"),
        ("n.csv", lambda: "from,to,layer / " + " / ".join(f"a,b,{n}" for n in range(1001)), "limit is 1,000"),
    ],
)
def test_past_a_limit(write, name, content, cause):
    with pytest.raises(InputError, match=cause):
        load.edges(write(content(), name))


def test_archives_that_expand_too_far(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FLOOR", 1000)
    content = b"a,b\n" * 250_000
    (tmp_path / "n.csv.gz").write_bytes(gzip.compress(content))
    for name in ("n.zip", "n.xlsx"):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("n.csv", content)
    with py7zr.SevenZipFile(tmp_path / "n.7z", "w") as archive:
        archive.writestr(content, "Posts.xml")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="more than 200 times"):
            (load.stackexchange if path.suffix == ".7z" else load.edges)(path)
