"""Checking a study file."""

import pytest

import supernet as sn
from supernet.study.file import read_study


def study(tmp_path, text, encoding="utf-8"):
    (tmp_path / "ties.csv").write_text("source,target\na,b\n")
    (tmp_path / "study.toml").write_bytes(text.encode(encoding))
    return read_study(tmp_path / "study.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('titel = "x"', 'Did you mean "title"'),
        ("[corelate]", 'Did you mean "correlate"'),
        ("[correlate]\nn_resample = 9", r'\[correlate\].*Did you mean "n_resamples"'),
        ("[correlate]\nn_resamples = -1", "n_resamples is -1"),
        ('[[load.edge]]\nfile = "ties.csv"', 'Did you mean "load.edges"'),
        ('[[load.edges]]\nfiles = "ties.csv"', 'Did you mean "file"'),
        ('[[load.edges]]\nfile = "ties.csv"\n[[load.edges]]\nlayer = "x"', "number 2: `file` is needed"),
        ('[[load.edges]]\nfile = "other.csv"', "no file .*other.csv.*--data"),
        ('[[load]]\nfile = "ties.csv"', r"\[\[load.edges\]\]"),
        ("[[similar]]\n[[similar]]", 'named "similar"'),
        ('[explain]\na = "x"', "b is needed"),
        ("[derive.friends]", "threshold is needed"),
        ("describe = true", r"line \[describe\]"),
        ("title = “x”", "line 1.*straight quotes"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(sn.InputError, match=f"study.toml.*{message}"):
        study(tmp_path, text)


def test_a_file_as_windows_and_people_save_it(tmp_path):
    text = "Title = 'Été'\r\n[Load.Edges]\r\nFile = '.\\ties.csv'\r\nsince = 2020-01-31\r\n"
    text += "[Path_Lengths]\r\nlayers = 'ties'\r\n"
    found = study(tmp_path, text, "utf-8-sig")
    assert (found.title, found.loads[0].files, found.loads[0].options) == (
        "Été",
        [tmp_path / "ties.csv"],
        {"since": "2020-01-31"},
    )
    assert [(task.name, task.options) for task in found.analyses] == [("path-lengths", {"layers": ["ties"]})]
    with pytest.raises(sn.InputError, match="Save it as UTF-8"):
        study(tmp_path, text, "utf-16")
