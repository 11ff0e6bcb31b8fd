from dataclasses import replace
from types import SimpleNamespace

import pandas as pd
import pytest

import supernet as sn
from supernet.generation.site import generate_site


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A generated site with display names, in which u0001 has friends and nothing else."""
    files = {path.stem: pd.read_csv(path) for path in generate_site(tmp_path_factory.mktemp("site"), users=200)}
    names = files["entities"].set_index("id")["name"]

    def mapping(name, label):
        found = sn.Incidence.from_pandas(files[name].query("source != 'u0001'"), name=name, column_label=label)
        return replace(found, row_names=found.rows.map(names), column_names=found.columns.str.upper())

    friends = sn.Layer.from_pandas(files["friend"], name="friend", directed=False)
    return SimpleNamespace(
        names=names,
        friends=replace(friends, names=friends.ids.map(names)),
        replies=sn.Layer.from_pandas(files["reply"], name="reply"),
        groups=mapping("groups", "Group"),
        interests=mapping("interests", "Interest"),
        actions=mapping("actions", "Action"),
    )
