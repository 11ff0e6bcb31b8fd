"""Small inputs that many tests share."""

import pandas as pd

from supernet import Incidence, Layer

BARBELL = "ab bc ac cd de ef df"
PATH = "ab bc cd"


def layer(ties, name="layer", directed=False):
    """A layer from text such as "ab bc cd:3", where a weight follows the colon."""
    return Layer.from_pandas(table(ties), name=name, directed=directed)


def incidence(rows, name="incidence", column_label="Interest"):
    """An incidence from {"u": "xy"} or {"u": {"x": 3}}; a row may be empty."""
    weights = {row: items if isinstance(items, dict) else dict.fromkeys(items, 1) for row, items in rows.items()}
    frame = pd.DataFrame(list(weights.values()), index=list(weights), dtype=float).fillna(0)
    return Incidence.from_scipy(
        frame.to_numpy(), rows=frame.index, columns=frame.columns, name=name, column_label=column_label
    )


def table(ties):
    """A DataFrame of ties from text such as "ab bc cd:3"."""
    rows = [(tie[0], tie[1], float(tie[3:] or 1)) for tie in ties.split()]
    return pd.DataFrame(rows, columns=["source", "target", "weight"])


def text(found):
    """A layer's or an incidence's cells as such text."""
    rows = found.to_pandas().itertuples(index=False)
    return " ".join(f"{a}{b}" + (f":{weight:g}" if weight != 1 else "") for a, b, weight in rows)
