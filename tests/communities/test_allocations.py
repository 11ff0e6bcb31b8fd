import numpy as np
import pandas as pd
import pytest

from supernet import InputError
from supernet.model.allocations import Allocations, as_allocations, members_graph
from tests.support import incidence


def sets_of(allocations):
    members = allocations.members()
    return sorted("".join(sorted(group)) for _, group in members.groupby(["allocation", "community"]).entity)


@pytest.mark.parametrize(
    "given",
    [
        [{"a", "b"}, {"c"}],
        (frozenset(part) for part in ["ab", "c"]),
        {"a": 1, "b": 1.0, "c": "x", "d": None},
        {"left": ["a", "b"], "right": ["c"]},
        {"mine": [{"a", "b"}, {"c"}]},
        pd.Series([5, 7, 7], index=list("cba")),
        pd.Series([-5, 10**12, 10**12], index=list("cba")),
        pd.DataFrame({"x": [1.0, np.nan, 2.0, 1.0]}, index=list("adcb")),
        pd.DataFrame({"entity": list("abc"), "community": [0, 0, 1]}),
        incidence({"a": "x", "b": "x", "c": "y", "d": ""}),
    ],
)
def test_every_form_gives_the_same_communities(given):
    allocations = as_allocations(given)
    assert sets_of(allocations) == ["ab", "c"]
    assert not allocations.covers


def test_overlap_is_kept_apart_from_partitions():
    both = as_allocations({"cover": [set("abc"), set("cd")], "plain": {"a": 0, "e": 1}})
    assert list(both.covers) == ["cover"]
    assert sets_of(both) == ["a", "abc", "cd", "e"]
    assert list(both.to_pandas().columns) == ["plain"]
    again = Allocations.from_members(both.members(), stored=True, mined=["plain"])
    assert (sets_of(again), again.stored, again.mined) == (sets_of(both), {"cover", "plain"}, {"plain"})


def test_no_members_are_no_allocations():
    nothing = pd.DataFrame(columns=["entity", "allocation", "community"], dtype="str")
    assert len(Allocations.from_members(nothing)) == 0


@pytest.mark.parametrize("given", [[0, 0, 1], "abc", 3, pd.Series([0, 1], index=["a", "a"])])
def test_what_names_no_entities_is_refused(given):
    with pytest.raises(InputError):
        as_allocations(given)


def test_slashes_cannot_make_two_communities_one():
    rows = [("u", "a/b", "c"), ("v", "a", "b/c"), ("w", "a", "b/c")]
    graph = members_graph(pd.DataFrame(rows, columns=["entity", "allocation", "community"]))
    sizes = graph.nodes[1].frame.set_index("id")["size"]
    assert sizes.to_dict() == {"a/b%2Fc": 2, "a/b/c": 1}
    assert graph.ties[0].frame.target.tolist() == ["a/b/c", "a/b%2Fc", "a/b%2Fc"]
