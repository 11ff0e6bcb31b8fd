"""Putting a dataset together from tables and networks."""

from dataclasses import replace

import numpy as np
import pandas as pd

from supernet.loader import matrices, spellings
from supernet.loader.checking import Findings
from supernet.loader.columns import usual
from supernet.loader.formats.stackexchange import Site
from supernet.loader.layers import layers, uncounted
from supernet.loader.nodes import nodes
from supernet.loader.options import Checking, Dump, Layering, Pairs, Reading
from supernet.loader.pairs import Gathered, gather
from supernet.loader.reading import Opened
from supernet.loader.roles import roles
from supernet.loader.table import Network, Table
from supernet.model import cells
from supernet.model.dataset import Account, Dataset, LayerTable
from supernet.model.errors import InputError
from supernet.model.graph import RELATIONS, Nodes, Relation
from supernet.model.ids import union


class Builder:
    """Gathers the parts of one load, and reports its bad rows together at the end."""

    def __init__(self, file: str, options: Checking) -> None:
        self.file = file
        self.findings = Findings(options.get("skip_bad_rows", False))
        self.accounts: list[Account] = []
        self.allocations: pd.DataFrame | None = None
        self._nodes: dict[str, Nodes] = {}
        self._layers: list[LayerTable] = []
        self._relations: dict[str, pd.DataFrame] = {}
        self._ids: dict[str, list[pd.Index]] = {}

    def add_layers(self, source: Opened, name: str | None, options: Layering, layered: bool = False) -> None:
        """Add ties as the layer `name`, or as a layer for each value of a column."""
        network = _network(source.content, options, None)
        if network.two_mode:
            raise InputError(f"{source.name} is a two-mode network. Load it as interests or groups.")
        table = network.ties
        if isinstance(source.content, Network) or table is not source.content:
            kinds = layered and usual(table, "layer") is not None
            layered = kinds or "layer" in table.names
        elif name is None:
            layered = layered or "layer" in map(str.lower, table.names)
        found = roles(table, options, None, layered)
        ties = gather(table, found, options, self.findings, one_mode=True)
        base = name or network.name or source.stem
        names = list(ties.layers) or [base]
        if name:
            names = [f"{name} {value}" for value in names] if len(names) > 1 else [name]
        made = layers(ties, names, network.directed, options, self.findings.notes)
        self._layers += [layer for layer, _ in made]
        self.accounts += [account for _, account in made]
        self._account(len(self.accounts) - len(made), base, ties.rejected, ties.left_out)
        self._add_ends(network, "Entity", "Entity", ties, options)

    def add_relation(self, content: Table | Network, key: str, options: Pairs) -> None:
        """Add pairs as one of `RELATIONS`."""
        relation, how = RELATIONS[key], Layering(**options)
        network = _network(content, how, relation)
        ties = gather(network.ties, roles(network.ties, how, relation), how, self.findings, one_mode=False)
        source, target = ties.arrays["source"], ties.arrays["target"]
        weight = ties.arrays.get("weight", np.ones(len(source)))
        matrix = cells.merge(source, target, weight, (len(ties.sources), len(ties.targets)))
        if matrix.nnz:
            self._relations[key] = cells.to_frame(matrix, ties.sources, ties.targets)
        self.accounts.append(Account(key, len(source), matrix.nnz, len(source) - matrix.nnz))
        self._account(len(self.accounts) - 1, key, ties.rejected, ties.left_out)
        self._add_ends(network, relation.source_label, relation.target_label, ties, options)
        for mark in ";|," if not options.get("split") else "":
            lists = ties.targets[ties.targets.str.contains(mark, regex=False)]
            if 5 * len(lists) > len(ties.targets):
                self.findings.notes.append(
                    f'"{lists[0][:60]}" was read as one id. If it is a list, pass split (--split "{mark}").'
                )

    def add_site(self, site: Site, options: Dump) -> None:
        """Add a Stack Exchange site. Windows cut its layers, and a period bounds all that has a time."""
        for name, part in (site.layers | site.relations | site.nodes).items():
            before = len(self.accounts)
            if name in site.layers:
                source = Opened(Network(part.table), part.table.file, name)
                self.add_layers(source, name, Layering(**options, explicit=False))
            elif name in site.relations:
                period = Pairs(since=options.get("since"), until=options.get("until"))
                self.add_relation(Network(part.table), name, period if "time" in part.table.names else {})
            elif part.table.sample:
                self.add_nodes(*nodes(part.table, name, {}, self.findings))
            self._account(before, name, 0, part.left_out)
        self.findings.notes += [
            *site.notes,
            "Rows of the site's bot, of deleted users and on deleted posts were left out.",
        ]

    def add_nodes(self, found: Nodes, account: Account | None = None) -> None:
        if earlier := self._nodes.get(found.label):
            frame = pd.concat([earlier.frame, found.frame]).drop_duplicates("id")
            found = Nodes(found.label, frame.sort_values("id", ignore_index=True))
        self._nodes[found.label] = found
        self._ids.setdefault(found.label, []).append(pd.Index(found.frame["id"]))
        self.accounts += [account] if account else []

    def finish(self) -> Dataset:
        """The dataset, or one error for all its bad rows."""
        empty = not any(account.loaded for account in self.accounts)
        rejected = self.findings.settle(nothing_left=empty)
        if empty:
            raise InputError(" ".join([f"{self.file} has no rows to load.", *self.findings.notes]))
        notes = self.findings.notes + uncounted(self._layers)
        for indexes in self._ids.values():
            ids = indexes[0] if len(indexes) == 1 else union(indexes)
            notes += spellings.lookalikes(ids) + spellings.suspects(ids)
        return Dataset(
            file=self.file,
            nodes=tuple(self._nodes.values()),
            layers=tuple(self._layers),
            relations=self._relations,
            allocations=self.allocations,
            accounts=tuple(self.accounts),
            rejected=rejected,
            notes=tuple(dict.fromkeys(notes)),
        )

    def _account(self, first: int, name: str, rejected: int, left_out: int) -> None:
        """Count further rows with the accounts from `first` on; if those are several, in one of their own."""
        if not rejected and not left_out:
            return
        own, rest = self.accounts[first:], f"{name} (in no layer)"
        if not own or (len(own) > 1 and own[-1].table != rest):
            self.accounts.append(Account(rest if own else name, 0, 0))
        last = self.accounts[-1]
        self.accounts[-1] = replace(
            last,
            read=last.read + rejected + left_out,
            rejected=last.rejected + rejected,
            left_out=last.left_out + left_out,
        )

    def _add_ends(self, network: Network, first: str, second: str, ties: Gathered, options: Reading) -> None:
        self.findings.notes += network.notes
        self._ids.setdefault(first, []).append(ties.sources)
        if ties.targets is not ties.sources:
            self._ids.setdefault(second, []).append(ties.targets)
        listed = [(network.nodes, first), (network.others, second)]
        for table, label in listed if network.two_mode or first == second else ():
            if table and table.sample:
                self.add_nodes(*nodes(table, label, options, self.findings, id=1))
        if len(ties.alone):
            self.add_nodes(Nodes(first, pd.DataFrame({"id": ties.alone})))
            self.findings.notes.append(f"{len(ties.alone):,} ids have an empty list, and were kept as nodes.")


def _network(content: Table | Network, options: Pairs, relation: Relation | None) -> Network:
    if isinstance(content, Network):
        return content
    if matrices.is_matrix(content, options, relation):
        return matrices.network(content, options, two_mode=relation is not None)
    undirected = any(comment.lower().startswith("undirected graph") for comment in content.comments)
    return Network(content, directed=not undirected)
